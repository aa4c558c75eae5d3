"""Compare: which tracker or setting is better?"""

import streamlit as st

from tracking import ui
from tracking.ui import experiments

with ui.controls("compare", horizontal=True, gap="xsmall"):
    view = experiments.views("view", {"runs": "Runs", "benchmark": "Benchmark"})
    recipes = experiments.pick_runs() if view == "runs" else []

if view == "benchmark":
    experiments.benchmark()
elif not recipes and ui.current_box() is None:
    ui.empty_state("This page compares runs, and this clip has no start box yet.", "Draw a start box", "track")
elif not recipes:
    st.info("Choose runs above, or add a tracker.")
elif runs := ui.ensure_runs(recipes, key="compared"):
    left, right = st.columns([5, 4], gap="medium")
    with left:
        experiments.comparison_player(runs)
    with right:
        experiments.comparison_charts(runs)
    experiments.comparison_table(runs)

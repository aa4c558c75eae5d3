"""Compare: which tracker or setting is better?"""

import streamlit as st

from tracking import ui
from tracking.ui import experiments, state

with ui.controls("compare", horizontal=True, gap="xsmall"):
    view = experiments.views("view", {"runs": "Runs", "benchmark": "Benchmark"})
    recipes = experiments.pick_runs() if view == "runs" else []
    tools = st.container(horizontal=True, gap="xsmall", width="content")

if view == "benchmark":
    with tools:
        experiments.saved_experiments()
    experiments.benchmark()
elif not recipes and state.view().box is None:
    ui.empty_state("This page compares runs, and this clip has no start box yet.", "Draw a start box", "track")
elif not recipes:
    st.info("Choose runs above, or add a tracker.")
elif runs := ui.ensure_runs(recipes, key="compared"):
    with tools:
        experiments.comparison_downloads(runs)
    left, right = st.columns([8, 5], gap="medium")
    with left:
        experiments.comparison_player(runs)
    with right:
        experiments.comparison_charts(runs)
    experiments.comparison_table(runs)

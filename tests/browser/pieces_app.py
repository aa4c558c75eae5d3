"""An app whose pages show the player's and the charts' features alone, for test_player.py."""

import numpy as np
import streamlit as st

import tracking
from tracking import ui
from tracking.figures import style
from tracking.figures.shapes import ColorBar, Dots, Heatmap, Layer, Mark, Rect, Regions
from tracking.geometry import Box
from tracking.ui import server, shell, state
from tracking.ui.correcting import correcting_player

HOSTILE = "<img src=x onerror=hacked()> **bold** :red[x] www.example.com :smile: $x$"


def note(*values):
    st.session_state["note"] = " ".join(f"{value:.0f}" for value in values)


def stripe(frame):
    """A layer that tells which frame it was made for, by where it is."""
    yield Heatmap([[1.0]], Box(10 * frame, 150, 10, 30), ("#000000", "#FF00FF"), 0, 1)
    yield Dots([(10 * frame, 140), (np.nan, 0)], values=[0.5, 1])


def track():
    run = tracking.track(state.sequence(), "pf")
    other = tracking.track(state.sequence(), "pf", seed=1)
    frames = np.arange(len(run))
    left, right = st.columns([3, 2])
    with left:
        ui.player(
            [run, other],
            labels=[HOSTILE, "Other"],
            marks=[Mark(10, 20, "An episode")],
            shapes=[
                Rect(Box(250, 100, 40, 40), "#00FFFF", "here", fill=1),
                Regions(np.array([[0, 1]]), Box(0, 60, 100, 50), ["left half", "right half"]),
            ],
            legends=[("This frame's map", ColorBar(style.MAGNITUDE, 0, 7))],
            layers=[Layer("stripe", "Stripe", stripe, ColorBar(style.SIGNED, -1, 1, "background", "object"))],
            on_click=note,
        )
    with right:
        line = {"type": "scatter", "x": frames, "y": frames * 2.0, "name": style.label("=A1<b>")}
        ui.chart(lambda: style.figure(line), key="line", time=True, cache=len(run))
        grid = {"type": "heatmap", "z": np.eye(2), "x": [10, 20], "y": [30, 40]}
        ui.chart(style.figure(grid, height=150), key="grid", on_click=lambda point: note(point["x"], point["y"]))
        st.text(f"frame {state.frame()} note {st.session_state.get('note')}")
        st.markdown(ui.plain(HOSTILE))


def drift():
    correcting_player(None)
    st.text(f"labelled {state.sequence().labelled.sum()}")


def main():
    shell.show({page.__name__: st.Page(page, title=page.__name__.capitalize()) for page in (track, drift)})


app = st.App(main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)

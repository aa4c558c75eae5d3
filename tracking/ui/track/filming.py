"""The Track page's live camera."""

import streamlit as st

from tracking import limits
from tracking.figures.shapes import Json
from tracking.ui import state
from tracking.ui.camera import CameraOf
from tracking.ui.components import mount
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.page import open_remembered
from tracking.ui.published import publish
from tracking.ui.queries import HOME_SOURCE
from tracking.ui.track.editing import settings
from tracking.ui.visitors import history, library, visitor

CAMERA = "camera"
"""The link's option, and the name of the choice among the sequences."""


def is_filming() -> bool:
    return bool(state.linked(CAMERA))


def choose_camera() -> None:
    """Settings belong to a clip, so the camera's sit on the first demo, which is nobody's own."""
    st.session_state["camera-chosen"] = True
    state.show(state.view().on(library().open(HOME_SOURCE), library().start_box(HOME_SOURCE)), camera=1, panel="")


def camera() -> None:
    """A link alone never turns the camera on."""
    now, owner = settings(), visitor()
    data = {
        "url": publish(CAMERA, owner, lambda: CameraOf(owner))[0],
        "settings": {"tracker": now.tracker, "preset": now.preset, "seed": now.seed, "changes": dict(now.changes)},
        "chosen": st.session_state.get("camera-chosen", False),
        "mostFrames": limits.CAMERA_FRAMES,
    }
    show_refusal(CAMERA)
    mount("Camera", CAMERA, data, kept=guarded(CAMERA, _open_kept))


def _open_kept(event: Json) -> None:
    if item := history().get(event["key"]):
        open_remembered(item)
        state.show(state.view(), 0, play=True, camera="", earlier="")

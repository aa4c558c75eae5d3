"""The pieces of the Sequences page."""

from tracking.ui.sequences.clip import clip_view
from tracking.ui.sequences.gallery import gallery
from tracking.ui.sequences.tabs import page_tabs
from tracking.ui.sequences.uploading import uploaders

__all__ = ["clip_view", "gallery", "page_tabs", "uploaders"]

"""Sequences: how do I bring in my own clip, or build a scene?"""

from tracking.ui import sequences
from tracking.ui.scene_builder import scene_builder

gallery, clip, scene = sequences.page_tabs()
if gallery.open:
    with gallery:
        sequences.uploaders()
        sequences.gallery()
elif clip.open:
    with clip:
        sequences.clip_view()
else:
    with scene:
        scene_builder()

"""Generated scenes with exact ground truth, made from the public-domain photographs in scikit-image."""

from tracking.sequences.scenes.scene import DEMOS, Demo, Scene, open_scene, read_scene

__all__ = ["DEMOS", "Demo", "Scene", "open_scene", "read_scene"]

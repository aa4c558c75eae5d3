"""Frames and ground truth: videos, images, annotation files, generated scenes and the stored library."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

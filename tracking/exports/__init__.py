"""Runs as files: video, GIF, a picture of one frame, and a report that opens offline."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The built-in trackers' own views, which come through the same door as a plug-in's. Names load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

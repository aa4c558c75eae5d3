"""Generated scenes with exact ground truth, made from the public-domain photographs in scikit-image."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The pieces that pages are made of. This is the only subpackage that imports Streamlit. Names load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

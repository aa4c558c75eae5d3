"""TrackLens: run a visual tracker, and see why it works or fails.

Public names load on first use, so that `import tracking` stays instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

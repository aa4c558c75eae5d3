"""Plotly figures as plain functions, for the app and for notebooks. Names load on first use."""

import importlib
from typing import Any

import lazy_loader

_general, _, _names = lazy_loader.attach_stub(__name__, __file__)
_particular = importlib.import_module("tracking.explanations")
__all__ = sorted([*_names, *_particular.__all__])


def __getattr__(name: str) -> Any:
    """The built-in trackers' own figures can be had here too."""
    return getattr(_particular, name) if name in _particular.__all__ else _general(name)


def __dir__() -> list[str]:
    return __all__

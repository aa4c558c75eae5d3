"""Plotly's script, arranged so that a browser can start it while a video plays."""

import re
from functools import cache

from tracking.figures.player import plotly_script

_REGISTRATION = re.compile(r"\.register\(\[((?:[\w$]+\(\),?){30,})\]\)")


@cache
def quick_plotly() -> bytes:
    """As it comes, Plotly holds a page up for about a second: to compile, and to set up some fifty kinds of trace.

    The first line has Chromium compile it on another thread. The kinds are left as `Plotly.unregistered`, from which
    chart.js takes those that a figure needs. A release of Plotly that lists them in another way just starts slowly.
    """
    script = plotly_script().read_text("utf-8")
    script = _REGISTRATION.sub(lambda kinds: f".unregistered=[{kinds[1].replace('()', '')}]", script, count=1)
    return f"//# allFunctionsCalledOnLoad\n{script}".encode()

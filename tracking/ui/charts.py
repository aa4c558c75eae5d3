"""Plotly charts that share the video's cursor, and offer their data."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from tracking.figures.player import CHART_HEIGHT
from tracking.ui.components import mount
from tracking.ui.notices import guarded, show_refusal
from tracking.ui.published import Document, publish
from tracking.ui.routes import script_address

if TYPE_CHECKING:
    import plotly.graph_objects as go


def chart(
    figure: "go.Figure | Callable[[], go.Figure]",
    *,
    key: str,
    name: str = "",
    time: bool = False,
    cache: object = None,
    stretch: bool = False,
    on_click: Callable[[dict[str, Any]], object] | None = None,
) -> None:
    """Show a figure. On a `time` chart x is the source's frame number: the cursor moves on it, and a click seeks.

    With `cache`, whose repr identifies the content among charts of this `key`, the figure is built and sent once.
    With `stretch`, its height follows the window's. `on_click` gets the point's x, y, curve, index and customdata.
    `name` is for its saved files, and defaults to the key.
    """

    def build() -> Document:
        built = figure() if callable(figure) else figure
        return Document(built.to_json(validate=False), built.layout.height or CHART_HEIGHT)

    url, document = (None, build()) if cache is None else publish("document", (key, cache), build)
    spec = {
        "url": url,
        "figure": None if url else document.text,
        "height": document.height,
        "plotly": script_address("plotly.js"),
        "time": time,
        "stretch": stretch,
        "clickable": on_click is not None,
        "name": name or key,
    }
    if on_click:
        show_refusal(key)
    mount("Chart", key, spec, click=guarded(key, lambda event: on_click and on_click(event["point"])))

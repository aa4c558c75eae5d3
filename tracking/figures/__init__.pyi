import typing

from . import style as style
from .compare import agreement_over_time as agreement_over_time
from .compare import center_error_over_time as center_error_over_time
from .compare import confidence_over_time as confidence_over_time
from .compare import overlap_over_time as overlap_over_time
from .curves import precision_plot as precision_plot
from .curves import success_plot as success_plot
from .drift.causes import cause_figure as cause_figure
from .drift.fixes import fix_figure as fix_figure
from .drift.marks import episode_marks as episode_marks
from .drift.moments import episode_filmstrip as episode_filmstrip
from .drift.updates import update_examples as update_examples
from .drift.updates import update_timeline as update_timeline
from .inspection.board import Board as Board
from .inspection.catalog import view_figure as view_figure
from .inspection.explanation import Explanation as Explanation
from .inspection.explanation import Gauge as Gauge
from .inspection.explanation import LayerKind as LayerKind
from .inspection.explanation import Live as Live
from .inspection.explanation import View as View
from .inspection.layers import map_layer as map_layer
from .inspection.maps import heatmap as heatmap
from .inspection.panel import Card as Card
from .inspection.panel import Focus as Focus
from .inspection.panel import Panel as Panel
from .inspection.probe import score_map as score_map
from .inspection.shown import shown_figure as shown_figure
from .inspection.timelines import series_over_time as series_over_time
from .inspection.timelines import signals_over_time as signals_over_time
from .shapes import Dots as Dots
from .shapes import Line as Line
from .shapes import Rect as Rect
from .sweep import sweep_figure as sweep_figure

def __getattr__(name: str) -> typing.Any: ...

from . import style as style
from .compare import agreement_over_time as agreement_over_time
from .compare import center_error_over_time as center_error_over_time
from .compare import confidence_over_time as confidence_over_time
from .compare import overlap_over_time as overlap_over_time
from .compare import precision_plot as precision_plot
from .compare import success_plot as success_plot
from .sweep import sweep_figure as sweep_figure

from .charts import chart as chart
from .notices import plain as plain
from .page import controls as controls
from .page import empty_state as empty_state
from .page import require_run as require_run
from .parameters import parameter_widgets as parameter_widgets
from .playback import player as player
from .progress import ensure_runs as ensure_runs

from .clips import export_frame as export_frame
from .clips import export_video as export_video
from .outputs import check_output as check_output
from .outputs import saving as saving
from .overlays import Overlays as Overlays
from .report import export_report as export_report
from .report import notebook_html as notebook_html
from .results import boxes_text as boxes_text

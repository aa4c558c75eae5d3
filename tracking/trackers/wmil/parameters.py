from dataclasses import dataclass

from tracking.trackers.parameters import Parameters


@dataclass(frozen=True)
class WmilParameters(Parameters):
    pass

from dataclasses import dataclass

from tracking.trackers.parameters import Parameters


@dataclass(frozen=True)
class MkbParameters(Parameters):
    pass

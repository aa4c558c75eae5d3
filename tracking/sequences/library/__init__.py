"""The stored library: uploads, the data folder, and what each user has noted about a sequence."""

from tracking.sequences.library.access import Entry, Library
from tracking.sequences.library.ids import SequenceId
from tracking.sequences.library.targets import Target

__all__ = ["Entry", "Library", "SequenceId", "Target"]

"""A reader's fingerprint stands for the files that it opened, so it must deliver nothing from later ones."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tracking.errors import InputError
from tracking.sequences.files import File


@contextmanager
def unchanged(file: File, stamp: tuple[int, ...]) -> Iterator[None]:
    """Refuses what the block has read, or failed to read, if the file is no longer the same afterwards."""
    try:
        yield
    finally:
        now = None
        with suppress(InputError):
            now = file.stamp
        if now != stamp:
            what = "been deleted or moved" if now is None else "changed"
            raise InputError(f"{file.name} has {what} since it was opened. Open it again.") from None

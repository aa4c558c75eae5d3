"""Writing a file that a user has named: never over an input, and never in part."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tracking.errors import InputError
from tracking.sequences import Sequence, is_input
from tracking.storage import atomic, cache_folder
from tracking.trackers.custom import named_files


def check_output(path: str | os.PathLike[str], sequences: Iterable[Sequence], run_csv: bool = False) -> None:
    """Refuse a file that cannot be written, or that is or would become an input. A run's CSV is never read as truth."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name.")
    if _is_stream(path):
        return
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path} cannot be written, because {folder} is not a folder that you may write to.")
    if path.resolve() in map(Path.resolve, named_files()):
        raise InputError(f"{path} is one of the inputs. Save under another name.")
    for sequence in sequences:
        if is_input(sequence, path, run_csv=run_csv):
            cause = "is one of the inputs" if path.exists() else f"would be read as part of {sequence.name}"
            raise InputError(f"{path} {cause}. Save under another name, or in another folder.")


@contextmanager
def saving(path: str | os.PathLike[str], sequences: Iterable[Sequence], run_csv: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which becomes `path` at the end. It lies elsewhere, so that a kill leaves no litter."""
    path = Path(path)
    if path.is_relative_to(cache_folder()):  # The cache guards its own files, and deletes them with their clip.
        yield path
        return
    try:
        check_output(path, sequences, run_csv)
        with TemporaryDirectory(prefix="tracklens-") as folder:
            yield (written := Path(folder) / f"export{path.suffix}")
            if _is_stream(path):
                path.write_bytes(written.read_bytes())
            else:
                with atomic(path.resolve()) as draft:
                    shutil.move(written, draft)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} could not be saved: {error.strerror or error}.") from error


def _is_stream(path: Path) -> bool:
    """A pipe, or standard output."""
    return path.exists() and not path.is_file()

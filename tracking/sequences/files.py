"""Files on disk and files inside a zip, behind one interface.

An archive is read in place. No name in it ever becomes a path, so none can escape a folder.
"""

import os
import re
import shutil
import unicodedata
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.derived import derived_path
from tracking.storage import atomic

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}
NO_FILE = zipfile.ZipInfo()
CHUNK = limits.MEGABYTE


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key under which 2 comes before 10, in any letter case."""
    parts = re.split(r"(\d+)", unicodedata.normalize("NFC", name).casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], name


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER


class File(ABC):
    """A file or a folder."""

    path: Path
    """Inside an archive, the archive's path and then the member's."""

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name)[1].lower()  # noqa: PTH122

    @property
    @abstractmethod
    def parent(self) -> "File": ...

    @property
    @abstractmethod
    def size(self) -> int: ...

    @property
    @abstractmethod
    def stamp(self) -> tuple[int, ...]:
        """Cheap to get, and changes when the content does."""

    @abstractmethod
    def is_folder(self) -> bool: ...

    @cached_property
    @abstractmethod
    def children(self) -> list["File"]:
        """What a folder holds, in natural order and without what operating systems leave behind."""

    @abstractmethod
    def checksum(self) -> int: ...

    @abstractmethod
    def on_disk(self) -> Path:
        """A path at which a decoder can seek in the file."""

    @abstractmethod
    def _open(self) -> IO[bytes]: ...

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open() as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise InputError(f"{self.name} is damaged in its archive. Zip it again.") from error
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from error

    def read(self, limit: int) -> bytes:
        with self.open() as stream:
            limits.check(self.name, self.size, limit, "bytes")
            return stream.read(self.size)

    def tail(self, length: int) -> bytes:
        with self.open() as stream:
            stream.seek(max(self.size - length, 0))
            return stream.read()

    def find(self, *names: str) -> "File | None":
        """The file at a path below this folder, in any letter case."""
        found = next((child for child in self.children if child.name.lower() == names[0].lower()), None)
        return found.find(*names[1:]) if found and names[1:] else found


class DiskFile(File):
    def __init__(self, path: Path, parent: File | None = None) -> None:
        self.path, self._parent = path, parent

    @property
    def parent(self) -> File:
        return self._parent or DiskFile(self.path.parent)

    @property
    def size(self) -> int:
        return self.stamp[0]

    @property
    def stamp(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror}.") from error
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def is_folder(self) -> bool:
        return self.path.is_dir()

    @cached_property
    def children(self) -> list[File]:
        try:
            names = [name for name in os.listdir(self.path) if not is_clutter(name)]  # noqa: PTH208
        except OSError:
            return []
        limits.check(self.name, len(names), limits.FILES, "files")
        return [DiskFile(self.path / name, self) for name in sorted(names, key=natural)]

    def checksum(self) -> int:
        value = 0
        with self.open() as stream:
            while chunk := stream.read(CHUNK):
                value = zlib.crc32(chunk, value)
        return value

    def on_disk(self) -> Path:
        return self.path

    def _open(self) -> IO[bytes]:
        return self.path.open("rb")


class ZipMember(File):
    def __init__(self, name: str, archive: zipfile.ZipFile, parent: File | None = None) -> None:
        self._name, self.archive, self._parent = name, archive, parent
        self.info = NO_FILE
        self.members: dict[str, ZipMember] = {}

    @property
    def name(self) -> str:
        return self._name

    @cached_property
    def path(self) -> Path:  # type: ignore[override]
        return self._parent.path / self._name if self._parent else Path(self.archive.filename or "")

    @property
    def parent(self) -> File:
        return self._parent or self

    @property
    def size(self) -> int:
        return self.info.file_size

    @property
    def stamp(self) -> tuple[int, ...]:
        return self.size, self.checksum()

    def is_folder(self) -> bool:
        return bool(self.members) or self._parent is None

    @cached_property
    def children(self) -> list[File]:
        return [self.members[name] for name in sorted(self.members, key=natural)]

    def checksum(self) -> int:
        return self.info.CRC

    def on_disk(self) -> Path:
        path = derived_path("unpacked", (str(self.path), self.stamp), "file")
        if not path.exists() or _checksum(path, DiskFile(path).stamp) != self.checksum():
            try:
                with atomic(path) as draft, draft.open("wb") as copy, self.open() as stream:
                    shutil.copyfileobj(stream, copy, CHUNK)
            except OSError as error:
                raise InputError(f"{self.name} cannot be unpacked: {error.strerror}.") from error
        return path

    def _open(self) -> IO[bytes]:
        Path(self.archive.filename or "").stat()  # A deleted archive is still open here, and must give nothing more.
        return self.archive.open(self.info)


@lru_cache(maxsize=16)
def _checksum(path: Path, stamp: tuple[int, ...]) -> int:
    return DiskFile(path).checksum()


def path_parts(name: str, holder: str) -> list[str]:
    """The steps of a relative path that came from a user."""
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
    # On Windows, joining a step that starts with a drive starts the path afresh, and ".. " is "..".
    if name.startswith(("/", "\\")) or any(re.match(r"[A-Za-z]:|\.\.[. ]*$", part) for part in parts):
        raise InputError(f"{holder} holds a path that leads outside its folder: {name!r}.")
    limits.check(f"A path in {holder}", len(parts), limits.DEPTH, "levels")
    return parts


def _check_directory_size(file: File) -> None:
    """Refuse an archive with too many members from its last bytes, before its directory is loaded."""
    tail = file.tail(2**16 + 100)
    record = tail.rfind(b"PK\x06\x06")
    if record >= 0 and tail[record + 56 : record + 60] == b"PK\x06\x07":
        limits.check(file.name, int.from_bytes(tail[record + 32 : record + 40], "little"), limits.FILES, "files")


@lru_cache(maxsize=8)
def _archive(path: Path, stamp: tuple[int, ...], process: int) -> ZipMember:
    """The tree inside a zip. A forked process opens its own, as it must not share a position in the file."""
    _check_directory_size(DiskFile(path))
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InputError(f"{path.name} is not a zip archive, or is damaged or cut short.") from error
    members = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    limits.check(path.name, len(members), limits.FILES, "files")
    limits.check(f"Unpacked, {path.name}", sum(info.file_size for info in members), limits.UNPACKED_BYTES, "bytes")
    frames = Counter((info.filename.rpartition("/")[0], info.filename[-4:]) for info in members)
    limits.check(f"A folder in {path.name}", max(frames.values(), default=0), limits.FRAMES, "frames")
    root = ZipMember(path.name, archive)
    for info in members:
        parts = path_parts(_member_name(info), path.name)
        if not parts or any(map(is_clutter, parts)):
            continue
        if info.flag_bits & 1:
            raise InputError(f"{path.name} is protected by a password. Zip it again without one.")
        # The other methods inflate a block without bound, whatever size the archive declares.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"{path.name} uses an unusual compression method. Zip it again with the usual one, Deflate."
            )
        node = root
        for part in parts:
            if part not in node.members:
                node.members[part] = ZipMember(part, archive, node)
            node = node.members[part]
        if node.info is not NO_FILE:
            raise InputError(f"{path.name} holds two files named {info.filename}.")
        node.info = info
    return root


def _member_name(info: zipfile.ZipInfo) -> str:
    """macOS and Linux write names in UTF-8 without setting the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def entered(file: File) -> File:
    """A zip on disk as the folder that it holds. Anything else as it is."""
    if isinstance(file, DiskFile) and file.suffix == ".zip" and not file.is_folder():
        return _archive(file.path, file.stamp, os.getpid())
    return file


def locate(path: str | os.PathLike[str]) -> File:
    """The file or folder at a path, which may lead into a zip: "OTB.zip/Woman"."""
    whole = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
    base = next(place for place in (whole, *whole.parents) if os.path.exists(place))  # noqa: PTH110
    file = entered(DiskFile(base))
    for part in whole.relative_to(base).parts:
        if not isinstance(file, ZipMember) or part not in file.members:
            raise InputError(f"There is no file or folder at {os.fspath(path)}.")
        file = file.members[part]
    return file

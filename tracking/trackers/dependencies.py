"""The files that decide what a user's tracker does.

Its source is read for imports and for the names of files, which finds what compiled libraries open. While it runs, it
is watched for the files that Python opens, and those are noted on disk for other processes.
"""

import ast
import hashlib
import importlib.util
import json
import os
import re
import sys
import sysconfig
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tracking.storage import atomic, cache_folder

LARGEST_READ = 64 * 2**20
"""A larger file is known by its size and time."""
LARGEST_FOLDER = 50
"""A named folder of up to this many files is taken for a saved model."""
_FILE_NAME = re.compile(r"[^\n\0]{0,200}\w\.[A-Za-z]\w{0,11}")
_NOT_READING = re.compile(r"write|save|dump|export|^to_|^(print|open_sequence|track|sweep|benchmark|parameter)$", re.I)
_NOT_THEIRS = (
    Path(__file__).resolve().parents[1],
    Path(sysconfig.get_path("stdlib")),
    *map(Path, ("/proc", "/sys", "/dev")),
)

_opened = threading.local()


class Dependencies:
    """The files of one tracker, each with its digest when it was first seen."""

    def __init__(self, source: Path | None, salt: str = "") -> None:
        """`salt` stands for code that is in no file."""
        self.source, self.salt = source and source.resolve(), salt
        self.digests: dict[Path, str] = {}
        self.written: set[Path] = set()
        self.code: list[Path] = []
        """The user's own Python files."""
        if self.source:
            self._read(self.source, self.source)
        self.name = _hashed([salt, str(self.source), *(self.digests[path] for path in self.code)])
        self._noted = ""
        self._recall()
        self.first_revision = self.revision

    @property
    def revision(self) -> str:
        self._recall()
        files = [(path.name, found) for path, found in self.digests.items() if found and path not in self.written]
        return _hashed([self.salt, sorted(files)])

    def changed(self) -> bool:
        self._recall()
        return any(_digest(path) != found for path, found in self.digests.items() if path not in self.written)

    def add(self, paths: Iterable[Path]) -> None:
        self.digests = {path: _digest(path) for path in paths if path not in self.digests} | self.digests

    def add_named(self, values: Iterable[object]) -> None:
        """Follow the files that any of these values is the path of."""
        paths = (Path(value) for value in values if isinstance(value, Path | str) and _FILE_NAME.fullmatch(str(value)))
        self.add(path.resolve() for path in paths if os.path.isfile(path) and _theirs(path.resolve()))  # noqa: PTH113

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Note the files that this thread opens meanwhile."""
        _listen()
        outer, _opened.files = getattr(_opened, "files", None), []
        try:
            yield
        finally:
            opened, _opened.files = _opened.files, outer
            if opened:
                self._note(opened)

    def _note(self, opened: list[tuple[str, bool]]) -> None:
        files = {(Path(name).resolve(), writing) for name, writing in opened}
        files = {(path, writing) for path, writing in files if _theirs(path) and path.is_file()}
        written = {path for path, writing in files if writing} - self.written
        read = {path for path, _ in files} - self.digests.keys() - self.written - written
        if not (read or written):
            return
        self._recall()
        self._learn(read, written)
        with suppress(OSError), atomic(self._notes) as draft:
            draft.write_text(json.dumps([list(self.digests), list(self.written)], default=str), "utf-8")

    def _learn(self, read: set[Path], written: set[Path]) -> None:
        self.code = self.code + [path for path in read - set(self.code) if path.suffix == ".py" and _theirs(path)]
        self.written = self.written | written
        self.add(read)

    @property
    def _notes(self) -> Path:
        return cache_folder() / "plugins" / f"{self.name}.json"

    def _recall(self) -> None:
        if (noted := _digest(self._notes)) != self._noted:
            with suppress(OSError, ValueError):
                read, written = json.loads(self._notes.read_bytes())
                self._learn(set(map(Path, read)), set(map(Path, written)))
            self._noted = noted

    def _read(self, path: Path, source: Path) -> None:
        self.add([path])
        self.code.append(path)
        with suppress(OSError, SyntaxError, ValueError):  # Running the file reports these.
            tree = ast.parse(path.read_bytes())
            self.add(_named_files(list(_strings(tree)), [path.parent, source.parent, Path.cwd()]))
            for module in _imported_files(tree, path, source.parent):
                own = _theirs(module) or (
                    module.is_relative_to(source.parent) and source.with_name("__init__.py").exists()
                )
                if own and module.suffix == ".py" and module not in self.code:
                    self._read(module, source)
                elif own or "site-packages" in module.parts:
                    self.add([module, *module.parent.glob("*version*.py")])


def _theirs(path: Path) -> bool:
    """Whether a file is the user's, and not Python's, a library's, the system's or ours."""
    return {"site-packages", "dist-packages", "__pycache__"}.isdisjoint(path.parts) and not any(
        map(path.is_relative_to, (*_NOT_THEIRS, cache_folder()))
    )


def _imported_files(tree: ast.AST, path: Path, home: Path) -> Iterator[Path]:
    """The files behind every import statement, wherever it stands."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module, level = (node.module or "", node.level) if isinstance(node, ast.ImportFrom) else ("", 0)
            for alias in node.names:
                parts = f"{module}.{alias.name}".strip(".").split(".")
                for root in [path.parents[level - 1]] if level else [home, *_import_roots(parts[0])]:
                    for depth in range(1, len(parts) + 1):
                        place = root.joinpath(*parts[:depth])
                        files = (
                            place / "__init__.py",
                            place.with_suffix(".py"),
                            *place.parent.glob(f"{place.name}.*.so"),
                        )
                        yield from (file.resolve() for file in files if file.is_file())


def _import_roots(name: str) -> list[Path]:
    """The folders in which Python finds this top-level module."""
    with suppress(ImportError, ValueError):
        if name != "tracking" and (spec := importlib.util.find_spec(name)):
            places = spec.submodule_search_locations or ([spec.origin] if spec.has_location and spec.origin else [])
            return [Path(place).parent for place in places]
    return []


def _strings(node: ast.AST) -> Iterator[str]:
    """The text constants, less those that are plainly not about something that a tracker reads."""
    match node:
        case ast.Constant(value=str(text)):
            yield text
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            pass
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if _NOT_READING.search(name):
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _strings(child)


def _named_files(texts: list[str], bases: list[Path]) -> set[Path]:
    """What these texts may name, alone or after one that names a folder. A file may be yet to appear."""
    places = {Path(os.path.normpath(base / text)) for base in bases for text in texts if "\0" not in text}
    folders = {place for place in places if os.path.isdir(place)}  # noqa: PTH112
    files = {base / text for base in (*bases, *folders) for text in texts if _FILE_NAME.fullmatch(text)}
    for folder in folders:
        with suppress(OSError):
            inside = list(folder.iterdir())
            if len(inside) <= LARGEST_FOLDER and not any(base.is_relative_to(folder) for base in bases):
                files.update(inside)
    return set(filter(_theirs, map(Path.resolve, files)))


@cache
def _listen() -> None:
    sys.addaudithook(_heard)


def _heard(event: str, details: tuple[Any, ...]) -> None:
    if event in ("open", "exec") and (files := getattr(_opened, "files", None)) is not None:
        if event == "exec":
            files.append((getattr(details[0], "co_filename", ""), False))
        # Python files count when they run. Libraries also open their callers', to quote them.
        elif not isinstance(details[0], int) and not (name := os.fsdecode(details[0])).endswith(".py"):
            files.append((name, bool(details[2] & (os.O_WRONLY | os.O_RDWR))))


def _digest(path: Path) -> str:
    """Empty for what is not a readable file."""
    try:
        status = path.stat()
        return _content(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return ""


@lru_cache(maxsize=4096)
def _content(path: Path, size: int, modified: int, changed: int) -> str:
    if not path.is_file():
        return ""
    return f"{size}-{modified}" if size > LARGEST_READ else hashlib.sha256(path.read_bytes()).hexdigest()


def _hashed(values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]

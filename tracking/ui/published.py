"""What the browser fetches by address, so that a rerun need not send it again.

An address is unguessable. One that is made while an upload is on screen is one visitor's own, and answers only for as
long as that visitor may open the upload.
"""

import hmac
import json
import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache

from tracking.sequences import SequenceId
from tracking.ui import state
from tracking.ui.addresses import root
from tracking.ui.visitors import library_of, visitor

T = TypeVar("T")

CAPACITY = 128 * 2**20
LEAST_WEIGHT = 2**16
"""What any item counts for, in bytes, since a clip or a layer holds things whose size is unknown."""


class Published(NamedTuple):
    item: Any
    weight: int
    owner: str
    uploads: tuple[str, ...]

    def verify(self) -> None:
        for upload in self.uploads:
            library_of(self.owner).verify(upload)


_secret = secrets.token_bytes(32)
_items: LRUCache[str, Published] = LRUCache(CAPACITY, lambda published: min(published.weight, CAPACITY))
_lock = threading.Lock()


@dataclass(frozen=True)
class Document:
    """JSON text, and anything about it that its publisher needs on later reruns."""

    text: str
    height: int = 0

    @classmethod
    def of(cls, data: Any) -> "Document":
        return cls(json.dumps(data, separators=(",", ":")))


@dataclass(frozen=True)
class Download:
    path: Path
    name: str


@dataclass(frozen=True)
class Live:
    """JSON that is made afresh for each request."""

    make: Callable[[], Any]


def address(*parts: str) -> str:
    return "/".join([root(), "tracklens", *parts])


def publish(kind: str, key: object, make: Callable[[], T], weight: int = LEAST_WEIGHT) -> tuple[str, T]:
    """The address of what `key` identifies, and the thing itself. It is made only if it is not yet published."""
    clips = {SequenceId.parse(source).base for source in state.view().sources if source}
    uploads = tuple(sorted(str(clip) for clip in clips if clip.kind in ("upload", "shared")))
    owner = visitor() if uploads else ""
    token = hmac.new(_secret, repr((kind, key, owner, uploads)).encode(), "sha256").hexdigest()[:32]
    if (published := find(token)) is None:
        item = make()
        published = Published(item, max(weight, len(item.text) if isinstance(item, Document) else 0), owner, uploads)
        with _lock:
            _items[token] = published
    return address(kind, token), published.item


def find(token: str) -> Published | None:
    """None if it never was published, or has made room for others."""
    with _lock:
        return _items.get(token)


def publish_file(path: Path, name: str) -> str:
    """An address from which a browser saves this file under `name`, without the server reading it into memory."""
    return publish("file", (path, name), lambda: Download(path, name))[0]

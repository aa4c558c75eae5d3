"""What the browser fetches by address, so that a rerun need not send it again.

An address is unguessable, and is given only to a visitor who may see what lies behind it.
"""

import hmac
import json
import secrets
import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tracking.ui.addresses import root

T = TypeVar("T")

CAPACITY = 128 * 2**20
LEAST_WEIGHT = 2**16
"""What any item counts for, in bytes, since a clip or a layer holds things whose size is unknown."""

_secret = secrets.token_bytes(32)
_items: OrderedDict[str, tuple[object, int]] = OrderedDict()
_weight = 0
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
    global _weight
    token = hmac.new(_secret, repr((kind, key)).encode(), "sha256").hexdigest()[:32]
    item = find(token)
    if item is None:
        item = make()
        weight = max(weight, len(item.text) if isinstance(item, Document) else 0)
        with _lock:
            _weight += weight - _items.get(token, (None, 0))[1]
            _items[token] = item, weight
            while _weight > CAPACITY and len(_items) > 1:
                _weight -= _items.popitem(last=False)[1][1]
    return address(kind, token), item


def find(token: str) -> Any:
    """A published item, or None if it never was or has made room for others."""
    with _lock:
        if token not in _items:
            return None
        _items.move_to_end(token)
        return _items[token][0]


def publish_file(path: Path, name: str) -> str:
    """An address from which a browser saves this file under `name`, without the server reading it into memory."""
    return publish("file", (path, name), lambda: Download(path, name))[0]

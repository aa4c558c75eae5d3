"""The names by which links refer to sequences, such as "data:Jogging@target=2,start=10,stop=200"."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

from tracking.errors import InputError

KINDS = ("demo", "scene", "data", "sample", "upload", "shared")
OPTIONS = ("target", "first", "origin", "columns", "start", "stop")
TEXT_OPTIONS = ("target", "columns")


@dataclass(frozen=True)
class SequenceId:
    kind: str
    path: str
    target: str | None = None
    first: int | None = None
    """The frame that the ground truth's first row belongs to."""
    origin: int | None = None
    columns: str | None = None
    """What the columns of the ground truth's table are."""
    start: int | None = None
    stop: int | None = None

    @classmethod
    def parse(cls, text: str) -> "SequenceId":
        base, _, options = text.partition("@")
        kind, _, path = base.partition(":")
        try:
            pairs = dict(option.split("=") for option in options.split(",") if option)
            values: dict[str, Any] = {
                key: unquote(value) if key in TEXT_OPTIONS else int(value) for key, value in pairs.items()
            }
            if kind in KINDS:
                return cls(kind, unquote(path, errors="surrogateescape"), **values)
        except (TypeError, ValueError):
            pass
        raise InputError(f"{text[:80]!r} does not name a sequence. The link may be incomplete.")

    def __str__(self) -> str:
        chosen = {key: getattr(self, key) for key in OPTIONS}
        options = ",".join(f"{key}={quote(str(value), safe='')}" for key, value in chosen.items() if value is not None)
        return f"{self.kind}:{quote(self.path, safe='/=,', errors='surrogateescape')}" + (options and f"@{options}")

    @property
    def base(self) -> "SequenceId":
        return SequenceId(self.kind, self.path)

    def changed(self, **options: Any) -> "SequenceId":
        return replace(self, **options)

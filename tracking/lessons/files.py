"""Lessons and students' work as JSON, which is checked whenever it is read."""

import json
from dataclasses import asdict
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from tracking.errors import InputError

T = TypeVar("T")

FORMAT = 1


def file_text(kind: str, value: Any) -> str:
    """A dataclass as a file that says what it is."""
    return json.dumps({"kind": f"tracklens {kind}", "format": FORMAT, **asdict(value)}, indent=1, ensure_ascii=False)


def read_file(kind: str, shape: type[T], data: bytes) -> T:
    try:
        content = json.loads(data)
        is_ours, is_newer = content["kind"] == f"tracklens {kind}", content["format"] > FORMAT
    except json.JSONDecodeError as error:
        raise InputError(f"This is not a TrackLens {kind} file, or it is damaged on line {error.lineno}.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        is_ours = False
    if not is_ours:
        raise InputError(f"This is not a TrackLens {kind} file, or it is damaged.")
    if is_newer:
        raise InputError(f"This {kind} file comes from a newer TrackLens. Upgrade to open it.")
    return checked(kind, shape, content)


def checked(kind: str, shape: type[T], content: object) -> T:
    try:
        return _adapter(shape).validate_python(content)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"This {kind} is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None


@cache
def _adapter(shape: type[T]) -> TypeAdapter[T]:
    return TypeAdapter(shape)

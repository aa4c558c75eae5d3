"""Ground truth and result files. A format makes `Rows` of a file, and those become objects on a clip's frames."""

import re
from functools import lru_cache

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.annotations.documents import coco_rows, xml_rows
from tracking.sequences.annotations.formats import table_rows
from tracking.sequences.annotations.objects import AnnotatedObject, objects_from
from tracking.sequences.annotations.picture import Picture
from tracking.sequences.annotations.regions import is_vot, mask_rows, vot_rows, yolo_rows
from tracking.sequences.annotations.rows import Rows, UnclearColumns
from tracking.sequences.annotations.table import read_table, text_of
from tracking.sequences.files import File, locate

__all__ = ["AnnotatedObject", "Picture", "UnclearColumns", "parse_rows", "per_frame_files", "read_objects"]


def parse_rows(name: str, data: bytes, columns: str | None = None) -> Rows:
    limits.check(name, len(data), limits.ANNOTATION_BYTES, "bytes")
    opening = _opening(name, data)
    if not columns and not opening and is_vot(data):
        return vot_rows(name, text_of(name, data))
    if not opening:
        return table_rows(read_table(name, data), columns)
    if columns:
        raise InputError(f"{name} is no table, so it has no columns to name.")
    return xml_rows(name, data) if opening == "<" else coco_rows(name, text_of(name, data))


def read_objects(file: File, picture: Picture | None = None, columns: str | None = None) -> list[AnnotatedObject]:
    """The objects in a file, or in a folder with a file for each frame."""
    stamps = [(each.name, each.stamp) for each in (per_frame_files(file) if file.is_folder() else [file])]
    return _objects(str(file.path), tuple(stamps), picture, columns)


def per_frame_files(folder: File) -> list[File]:
    """YOLO's labels, or else masks."""
    numbered = [file for file in folder.children if re.search(r"\d", file.name)]
    return [file for file in numbered if file.suffix == ".txt"] or [file for file in numbered if file.suffix == ".png"]


@lru_cache(maxsize=8)
def _objects(path: str, stamps: object, picture: Picture | None, columns: str | None) -> list[AnnotatedObject]:
    file = locate(path)
    if not file.is_folder():
        rows = parse_rows(file.name, file.read(limits.ANNOTATION_BYTES), columns)
    elif files := per_frame_files(file):
        rows = yolo_rows(files) if files[0].suffix == ".txt" else mask_rows(files)
    else:
        raise InputError(f"{file.name} is a folder that holds neither YOLO's labels nor masks.")
    return objects_from(file.name, rows, picture)


def _opening(name: str, data: bytes) -> str:
    """Gives "<" for XML, "{" for JSON other than a plain list of boxes, and "" for rows of text."""
    start = data[:1000].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(b"<") or name.lower().endswith(".xml"):
        return "<"
    return "{" if re.match(rb"(\[\s*)?\{", start) or (name.lower().endswith(".json") and start[:1] != b"[") else ""

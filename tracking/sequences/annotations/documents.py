"""Boxes in XML and JSON. XML entities and external references are refused."""

import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, ParseError

import numpy as np
from defusedxml import DefusedXmlException, ElementTree
from numpy.typing import ArrayLike

from tracking import limits
from tracking.errors import InputError
from tracking.geometry import Box, corners
from tracking.sequences.annotations.rows import NO_BOX, Rows, boxes_of

Entry = tuple[str, int, ArrayLike]


def xml_rows(name: str, data: bytes) -> Rows:
    entries: list[Entry] = []
    labels: dict[str, str] = {}
    images: dict[int, str] = {}
    complete, size = range(limits.FRAMES), None
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(data.lstrip())):
            if element.tag == "meta":
                complete, size = _cvat_task(element)
                entries += [("", frame, NO_BOX) for frame in complete[-1:] if frame < limits.FRAMES - 1]
            elif element.tag == "track":
                labels[element.attrib["id"]] = element.get("label", "")
                entries += [(element.attrib["id"], int(shape.attrib["frame"]), box) for shape, box in _cvat(element)]
            elif element.tag == "image":
                frame = int(element.attrib["id"])
                images[frame] = element.get("name", "")
                entries += [
                    ("", frame, NO_BOX),
                    *((shape.attrib["label"], frame, box) for shape, box in _cvat(element)),
                ]
            elif element.tag == "frame":
                entries += _caviar(element)
            if element.tag in ("track", "image", "frame"):
                element.clear()
    except DefusedXmlException as error:
        raise InputError(f"{name} declares XML entities, which are not allowed.") from error
    except ParseError as error:
        raise InputError(f"{name} is not well-formed XML: {error}.") from error
    except (LookupError, ValueError, OverflowError) as error:
        raise InputError(f"{name} has a missing or unreadable value: {error}.") from error
    if element.tag not in ("annotations", "dataset") or not any(id for id, _, _ in entries):
        raise InputError(f"{name} holds no boxes in the XML of CVAT or CAVIAR.")
    format = "CVAT" if element.tag == "annotations" else "CAVIAR"
    rows = Rows.of(format, entries, "frames", base=0, labels=labels, complete=complete, size=size, stored_pixels=True)
    # CVAT may number images in the order of their names as text, in which 10 comes before 2.
    files = [images.get(frame, "") for _, frame, _ in entries]
    return replace(rows, files=files) if all(files) else rows


def _cvat_task(meta: Element) -> tuple[range, tuple[float, float] | None]:
    """The frames that were annotated, and their size."""
    first, count = int(meta.findtext("*/start_frame") or 0), int(meta.findtext("*/size") or 0)
    step = int(re.sub(r"\D", "", meta.findtext("*/frame_filter") or "") or 1)
    width, height = (float(meta.findtext(f".//original_size/{side}") or 0) for side in ("width", "height"))
    return range(first, first + count * step if count else limits.FRAMES, step), (width, height) if width else None


def _cvat(parent: Element) -> Iterator[tuple[Element, ArrayLike]]:
    """The shapes of a track or an image (docs.cvat.ai, XML annotation format 1.1), each with the box around it."""
    for shape in parent:
        if shape.tag == "box":
            box = boxes_of("corners", [float(shape.attrib[side]) for side in ("xtl", "ytl", "xbr", "ybr")])
            if angle := float(shape.get("rotation", 0)):
                box = boxes_of("polygon", corners(Box(*box), angle).ravel())
        elif shape.tag == "polygon":
            box = boxes_of("polygon", [*map(float, re.split("[,;]", shape.attrib["points"]))])
        else:
            continue
        yield shape, NO_BOX if shape.get("outside", "").strip().lower() in ("1", "true") else box


def _caviar(frame: Element) -> Iterator[Entry]:
    """The individuals in a frame, by centre and size (List and Fisher, CVML, ICPR 2004). Groups are left out."""
    number = int(frame.attrib["number"])
    yield "", number, NO_BOX
    for person in frame.iterfind("objectlist/object"):
        for box in person.iterfind("box"):
            values = [float(box.attrib[key]) for key in ("xc", "yc", "w", "h")]
            yield person.attrib["id"], number, boxes_of("centred", values)


def coco_rows(name: str, text: str) -> Rows:
    """`bbox` is x, y, w, h from 0 (cocodataset.org, Data format). An object is a track, or else a category."""
    try:
        document = json.loads(text)
        images = {image["id"]: image for image in document["images"]}
        categories = {category["id"]: str(category["name"]) for category in document.get("categories") or []}
        entries: list[tuple[str, str, ArrayLike]] = [("", str(each["file_name"]), NO_BOX) for each in images.values()]
        labels = {}
        for found in document["annotations"]:
            track, category = _coco_track(found), categories.get(found.get("category_id"), "")
            id = (category or str(found.get("category_id", 1))) if track is None else str(track)
            labels[id] = "" if track is None else category
            x, y, w, h = map(float, found["bbox"])
            if not found.get("iscrowd"):
                entries.append((id, str(images[found["image_id"]]["file_name"]), (x, y, w, h)))
        sizes = {(float(each.get("width") or 0), float(each.get("height") or 0)) for each in images.values()}
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not well-formed JSON: {error}.") from error
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{name} is not COCO's JSON of images and annotations, or lacks a value: {error}.") from error
    size = next(iter(sizes)) if len(sizes) == 1 and np.all(list(sizes)) else None
    return Rows.of("COCO", entries, "files", labels=labels, size=size)


def _coco_track(annotation: dict[str, Any]) -> object:
    """CVAT keeps a track's id among the attributes, and COCO's video dialects beside the box."""
    values = {**(annotation.get("attributes") or {}), **annotation}
    return values.get("track_id", values.get("instance_id"))

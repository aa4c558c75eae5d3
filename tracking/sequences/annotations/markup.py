"""The XML of CVAT and of CAVIAR. Entities and external references are refused."""

import io
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from tracking.errors import InputError
from tracking.geometry import Box, corners
from tracking.sequences.annotations.objects import AnnotatedObject, objects_from

Row = tuple[str, str, float, tuple[float, ...]]
"""Object id, label, frame and box."""
ABSENT = (float("nan"),) * 4


def read_xml(name: str, data: bytes) -> list[AnnotatedObject]:
    rows: list[Row] = []
    first = length = 0
    try:
        for _, element in ElementTree.iterparse(io.BytesIO(data.lstrip())):
            if element.tag == "meta":
                first, length = int(element.findtext("*/start_frame") or 0), int(element.findtext("*/size") or 0)
                if element.findtext("*/frame_filter"):
                    length = int(element.findtext("*/stop_frame") or 0) + 1 - first
            elif element.tag in ("track", "image", "frame"):
                if element.tag == "frame":
                    length = max(length, int(element.attrib["number"]) + 1)
                rows.extend(_caviar_frame(element) if element.tag == "frame" else _cvat_boxes(element))
                element.clear()
    except DefusedXmlException as error:
        raise InputError(f"{name} declares XML entities, which are not allowed.") from error
    except ParseError as error:
        raise InputError(f"{name} is not well-formed XML: {error}.") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{name} has a missing or unreadable value: {error}.") from error
    if element.tag not in ("annotations", "dataset") or not rows:
        raise InputError(f"{name} holds no boxes in the XML of CVAT or CAVIAR.")
    ids, labels, frames, boxes = zip(*rows, strict=True)
    format = "CVAT" if element.tag == "annotations" else "CAVIAR"
    objects = objects_from(name, list(ids), frames, boxes, format=format, origin=0, length=first + length)
    label_of = dict(zip(ids, labels, strict=True))
    return [replace(found, anchored=True, stored_pixels=True, label=label_of[found.id]) for found in objects]


def _cvat_boxes(parent: Element) -> Iterator[Row]:
    """A track's boxes, or an image's, whose objects are told apart by their labels."""
    for box in parent.iterfind("box"):
        left, top, right, bottom = (float(box.attrib[side]) for side in ("xtl", "ytl", "xbr", "ybr"))
        if angle := float(box.get("rotation", 0)):
            points = corners(Box(left, top, right - left, bottom - top), angle)
            (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
        values = ABSENT if box.get("outside") == "1" else (left, top, round(right - left, 9), round(bottom - top, 9))
        if parent.tag == "track":
            yield parent.attrib["id"], parent.get("label", ""), int(box.attrib["frame"]), values
        else:
            yield box.attrib["label"], "", int(parent.attrib["id"]), values


def _caviar_frame(frame: Element) -> Iterator[Row]:
    """The individuals in a frame. Groups of them are left out."""
    for person in frame.iterfind("objectlist/object"):
        for box in person.iterfind("box"):
            values = Box.around(*(float(box.attrib[key]) for key in ("xc", "yc", "w", "h")))
            yield person.attrib["id"], "", int(frame.attrib["number"]), values

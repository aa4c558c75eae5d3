"""What the titles of a table's columns mean."""

import re
import unicodedata
from collections.abc import Iterable

SPELLINGS = {
    "frame": "frame frames frameid frameno framenr framenum framenumber frameindex frameidx",
    "file": "file filename filepath image imagename imagefile imagepath img path",
    "id": "id trackid track objectid object objid targetid target",
    "name": "name label class",
    "absent": "absent absence outside outofview",
    "left": "left xmin minx xtl tlx topleftx bx",
    "top": "top ymin miny ytl tly toplefty by",
    "right": "right xmax maxx xbr brx bottomrightx",
    "bottom": "bottom ymax maxy ybr bry bottomrighty",
    "w": "w width",
    "h": "h height",
    "cx": "cx xc centerx centrex xcenter xcentre",
    "cy": "cy yc centery centrey ycenter ycentre",
    **{axis + digit: axis + digit for axis in "xy" for digit in ("", *"01234")},
}
MEANINGS = {spelling: meaning for meaning, spellings in SPELLINGS.items() for spelling in spellings.split()}
SHAPES = {
    "x1 y1 x2 y2 x3 y3 x4 y4": "polygon",
    "x y x2 y2 x3 y3 x4 y4": "polygon",
    "left top right bottom": "corners",
    "x1 y1 x2 y2": "corners",
    "x0 y0 x1 y1": "corners",
    "x y right bottom": "corners",
    "x y x1 y1": "corners",
    "x y x2 y2": "corners",
    "left top w h": "sized",
    "x1 y1 w h": "sized",
    "x0 y0 w h": "sized",
    "x y w h": "sized",
    "cx cy w h": "centred",
}
"""The columns that make a box. Where a table has several, the first wins: beside `left`, an `x` is something else."""
PLAIN_COLUMNS = {
    "polygon": "x y x2 y2 x3 y3 x4 y4",
    "corners": "x y x2 y2",
    "sized": "x y w h",
    "centred": "cx cy w h",
}


def word_of(title: str) -> str:
    """A title without its case, punctuation and unit."""
    return re.sub(r"[(\[].*|[\W_]", "", unicodedata.normalize("NFKC", title).lower())


def meaning_of(title: str) -> str:
    """What a column holds. A title that is not known stands for itself."""
    word = word_of(title)
    return MEANINGS.get(re.sub(r"^(bbox|box|bb|gt)|(px|pixels)$", "", word), word)


def box_columns(meanings: Iterable[str]) -> str | None:
    """The key in SHAPES that these columns fill."""
    present = set(meanings)
    return next((columns for columns in SHAPES if present >= set(columns.split())), None)

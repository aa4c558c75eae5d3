"""What data sets keep beside their boxes: absence, the annotated range, attributes and cover."""

import re
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.annotations import AnnotatedObject, Picture
from tracking.sequences.annotations.table import text_of
from tracking.sequences.base import Sequence
from tracking.sequences.files import File
from tracking.sequences.layouts import found_at, places_apart
from tracking.sequences.reader import SCENE_PREFIXES
from tracking.sequences.sources import Clip

SIGNS = {
    "GOT-10k": r"absence\.label|cover\.label|meta_info\.ini",
    "LaSOT": r"full_occlusion\.txt|out_of_view\.txt",
    "VOT": r"sequence|camera_motion\.(tag|label)",
    "Temple-Color": r".*_frames\.txt",
    "MOTChallenge": r"seqinfo\.ini",
    "OTB": r"groundtruth_rect(\.\d+)?\.txt",
}
"""The files by which a sequence's folder shows its data set."""
FLAG_FILES = ("absence.label", "full_occlusion.txt", "out_of_view.txt")
ATTRIBUTES = {
    "ARC": "Aspect ratio change",
    "BC": "Background clutter",
    "CM": "Camera motion",
    "DEF": "Deformation",
    "FM": "Fast motion",
    "FOC": "Full occlusion",
    "IPR": "In-plane rotation",
    "IV": "Illumination variation",
    "LR": "Low resolution",
    "MB": "Motion blur",
    "OCC": "Occlusion",
    "OPR": "Out-of-plane rotation",
    "OV": "Out of view",
    "POC": "Partial occlusion",
    "ROT": "Rotation",
    "SOB": "Similar object",
    "SV": "Scale variation",
    "VC": "Viewpoint change",
}
ATTRIBUTE_FLAGS = {
    "UAV123": "SV ARC LR FM FOC POC OV BC IV VC CM SOB",
    "LaSOT": "IV POC DEF MB CM ROT BC VC SV FOC FM OV LR ARC",
}
"""The order of the flags in att/NAME.txt, as each data set's toolkit reads them."""


@dataclass(frozen=True)
class Dataset:
    name: str = ""
    attributes: tuple[str, ...] = ()
    cover: NDArray[np.int64] | None = None
    """GOT-10k's level of visibility on each frame, from 0, which is none, to 8."""


def dataset_of(sequence: Sequence) -> Dataset:
    """What the files around a sequence's frames say about it."""
    if sequence.reader.source.startswith(SCENE_PREFIXES) or not (file := found_at(Path(sequence.reader.source))):
        return Dataset()
    clip = Clip(file)
    home, anno = clip.home, clip.home.path
    name = _name_of(home)
    for dataset, path in places_apart(clip) if not name else ():
        if dataset not in ("", "YOLO", "COCO") and found_at(path.parent if dataset == "UAV123" else path):
            name, anno = dataset, path.parent
    cover = None
    if name == "GOT-10k" and (levels := home.find("cover.label")):
        cover = _values(levels, sequence.reader.count, "cover levels", range(9))[sequence.start : sequence.stop]
    return Dataset(name, _attributes(name, home, anno, sequence.name), cover)


def with_side_files(file: File, found: AnnotatedObject, picture: Picture | None) -> AnnotatedObject:
    """An object of a file with a row for each frame, as its data set means it."""
    home = file.parent
    dataset, flag_files = _name_of(home), [home.find("absent", file.name)]
    if re.fullmatch(r"groundtruth(_\d+)?\.txt", file.name, re.IGNORECASE):
        flag_files += map(home.find, FLAG_FILES)
        found = replace(found, format="VOT", origin=0) if dataset == "VOT" else found
    for flags in filter(None, flag_files):
        found = found.without(_values(flags, found.length, "absence flags", range(2)) == 1)
    # The test sets of GOT-10k and TrackingNet give the first frame's box alone.
    if found.length == 1 and (file.name.lower() == "groundtruth.txt" or home.name == "anno"):
        return replace(found, first=0)
    if picture is None:
        return found
    if found.format == "NfS":
        return _nfs(found, picture.count)
    if file.name.endswith("_gt.txt") and (span := home.find(file.name.removesuffix("gt.txt") + "frames.txt")):
        return _between(span, re.findall(r"\d+", _text(span)), found, picture)
    if home.parent.name == "anno" and found.length != picture.count:
        return _uav123_part(file, found, picture)
    return found


def _name_of(home: File) -> str:
    names = [file.name.lower() for file in home.children if file.suffix not in (".jpg", ".png")]
    signed = (name for name, sign in SIGNS.items() if any(re.fullmatch(sign, each) for each in names))
    return next(signed, "GOT-10k" if home.name.startswith("GOT-10k_") else "")


def _nfs(found: AnnotatedObject, count: int) -> AnnotatedObject:
    """NfS annotates at 240 frames a second, also beside the frames at 30, and its counts may be off by one."""
    values = found.values[:: 8 if abs(found.length / count - 8) < 1 else 1]
    if abs(len(values) - count) > 1:
        return found
    length = min(len(values), count)
    return replace(found, rows=np.arange(length), values=values[:length], length=length, first=0)


def _uav123_part(file: File, found: AnnotatedObject, picture: Picture) -> AnnotatedObject:
    """configSeqs.m gives the frames of each part."""
    config, name = file.parent.parent.parent.find("configSeqs.m"), file.path.stem
    entry = rf"'name', *'{re.escape(name)}',[^\n]*?'startFrame', *(\d+), *'endFrame', *(\d+)"
    spans = re.findall(entry, _text(config)) if config else []
    span = next((span for span in spans if int(span[1]) - int(span[0]) + 1 == found.length), None)
    return replace(_between(config, span, found, picture) if config and span else found, part=name)


def _between(file: File, span: list[str], found: AnnotatedObject, picture: Picture) -> AnnotatedObject:
    """Lay the rows from one image's number to another's, as Temple-Color and UAV123 give them."""
    if len(span) != 2 or int(span[1]) - int(span[0]) + 1 != found.length:
        raise InputError(f"{file.name} must give the first and the last of the {found.length} annotated frames.")
    return replace(
        found, first=picture.numbers.get(int(span[0]), 0 if found.length == picture.count else int(span[0]) - 1)
    )


def _attributes(dataset: str, home: File, anno: Path, name: str) -> tuple[str, ...]:
    if dataset == "VOT":
        tags = [file for file in home.children if file.suffix in (".tag", ".label") and "1" in _text(file)]
        return tuple(file.path.stem.replace("_", " ").capitalize() for file in tags)
    if dataset in ATTRIBUTE_FLAGS:
        keys = ATTRIBUTE_FLAGS[dataset].split()
        places = (found_at(folder / "att" / f"{name}.txt") for folder in (anno, *anno.parents[:2]))
        file = next(filter(None, places), None)
        codes = [*compress(keys, _values(file, len(keys), "attribute flags", range(2)))] if file else []
    else:
        files = [file for file in home.children if re.fullmatch(r"attrs\.txt|cfg\.json|.*_att\.txt", file.name)]
        codes = [code for file in files for code in re.findall(r"\b[A-Z]{2,3}\b", _text(file))]
    return tuple(sorted({ATTRIBUTES[code] for code in codes if code in ATTRIBUTES}))


def _text(file: File) -> str:
    return text_of(file.name, file.read(limits.ANNOTATION_BYTES))


def _values(file: File, count: int, what: str, allowed: range) -> NDArray[np.int64]:
    values = re.findall(r"[^\s,]+", _text(file))
    if len(values) != count or not set(values) <= set(map(str, allowed)):
        raise InputError(f"The {what} in {file.name} must be {count} whole numbers from 0 to {allowed[-1]}.")
    return np.array(values, np.int64)

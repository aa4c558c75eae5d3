"""Finding the clips that a file, folder or archive holds, and opening their frames."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.files import File, entered, locate
from tracking.sequences.reader import SCENE_PREFIXES, Reader, digest_of

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".avi", ".mkv", ".webm", ".gif"),
    *(".mpg", ".mpeg", ".m1v", ".ts", ".mts", ".m2ts", ".wmv", ".flv", ".ogv", ".y4m"),
}
UNREAD_IMAGE_SUFFIXES = {".heic", ".heif", ".avif", ".jp2", ".jxl", ".exr", ".tga", ".dng"}
"""Taken as frames too, so that they are refused by name rather than left out."""
FRAME_FOLDERS = {"img", "img1", "imgs", "images", "color", "frames"}
"""Datasets keep the frames in a folder with such a name, and the ground truth beside it."""
TRUTH_NAME = re.compile(r"ground.?truth|(^|[\W_])(gt|truth|labels?|annotations?)($|[\W_\d])|\dgt$", re.IGNORECASE)
NAMELESS = {"video", "vid", "movie"}


@dataclass(frozen=True)
class Clip:
    """A video, an image file, or a folder of images."""

    file: File

    @cached_property
    def home(self) -> File:
        """The folder in which to look for its ground truth."""
        inner = not self.file.is_folder() or self.file.name.lower() in FRAME_FOLDERS
        return self.file.parent if inner else self.file

    @cached_property
    def name(self) -> str:
        """A video that a data set calls just "video" is named after its folder."""
        if not self.file.is_folder():
            stem = self.file.path.stem
            beside = self.home.children if stem.lower() in NAMELESS else []
            alone = sum(file.suffix in VIDEO_SUFFIXES for file in beside) == 1
            if not (alone and any(TRUTH_NAME.search(file.path.stem) for file in beside)):
                return stem
        return self.home.path.stem if self.home.suffix == ".zip" else self.home.name

    def images(self) -> list[File]:
        return _in_order(_images(self.file.children if self.file.is_folder() else [self.file]))

    def reader(self) -> Reader:
        stamp = digest_of([(file.name, file.stamp) for file in self.images() or [self.file]])
        return _reader(str(self.file.path), stamp, os.getpid())


def _images(files: list[File]) -> list[File]:
    return [file for file in files if file.suffix in IMAGE_SUFFIXES or file.suffix in UNREAD_IMAGE_SUFFIXES]


def _in_order(images: list[File]) -> list[File]:
    """Names that hold a time go by its value, so that 0.15 precedes 0.2. But 1.9 and 1.10 hold a counter."""
    if not any(file.name.count(".") > 1 for file in images):
        return images
    stems = [file.name.rpartition(".")[0] for file in images]
    times = [found for stem in stems if (found := re.fullmatch(r"(.*?)(\d+)(?:\.(\d+))?(\D*)", stem))]
    if len(times) < len(images) or len({(time[1], time[4]) for time in times}) > 1:
        return images
    fractions = [time[3] or "0" for time in times]
    counts = [int(fraction) for fraction in fractions if fraction == str(int(fraction))]
    is_counter = len(counts) == len(times) > 2 and len({after - before for before, after in pairwise(counts)}) == 1
    if is_counter or any(re.fullmatch(r"\d+0", fraction) for fraction in fractions):
        return images
    values = [Decimal(f"{time[2]}.{time[3] or 0}") for time in times]
    return [images[place] for place in sorted(range(len(images)), key=values.__getitem__)]


@lru_cache(maxsize=4)
def _reader(source: str, stamp: str, process: int) -> Reader:
    """Recent readers stay open with their decoders' positions, for as long as their files are unchanged."""
    clip = Clip(locate(source))
    if images := clip.images():
        from tracking.sequences.images import ImageReader

        return ImageReader(source, clip.name, images)
    from tracking.sequences.video.reader import VideoReader

    return VideoReader(source, clip.name, clip.file)


def open_reader(source: str) -> Reader:
    """The reader whose `source` this is."""
    if source.startswith(SCENE_PREFIXES):
        from tracking.sequences.scenes.reader import SceneReader

        return SceneReader(source)
    return Clip(locate(source)).reader()


def find_clips(file: File, *, skip_damaged: bool = False) -> list[Clip]:
    """Every clip at or below a file or folder, in natural order. Zips are entered."""
    seen: set[str] = set()

    def walk(folder: File, depth: int) -> Iterator[Clip]:
        place = os.path.realpath(folder.path)
        if place in seen or depth > limits.DEPTH:
            return
        seen.add(place)
        children = folder.children
        if images := _images(children):
            yield Clip(images[0] if len(images) == 1 and images[0].suffix in (".tif", ".tiff") else folder)
        has_masks = folder.find("JPEGImages")
        for child in children:
            if has_masks and child.name.lower().startswith("annotations"):
                continue
            if child.suffix in VIDEO_SUFFIXES and not child.is_folder():
                yield Clip(child)
            elif child.suffix not in IMAGE_SUFFIXES:
                try:
                    if (inner := entered(child)).is_folder():
                        yield from walk(inner, depth + 1)
                except InputError:
                    if not skip_damaged:
                        raise

    return list(walk(file, 0)) if file.is_folder() else [Clip(file)]


def only_clip(file: File) -> Clip:
    """The clip that a path stands for. A dataset's frame folder wins over previews and masks beside it."""
    clips = find_clips(file)
    if not clips:
        raise InputError(f"{file.name} holds no images and no video." if file.children else f"{file.name} is empty.")
    framed = [clip for clip in clips if clip.file.name.lower() in FRAME_FOLDERS]
    if len(framed) == 1 and all(clip.file.path.is_relative_to(framed[0].home.path) for clip in clips):
        return framed[0]
    if len(clips) > 1:
        example = file.name / clips[-1].file.path.relative_to(file.path)
        names = ", ".join(clip.name for clip in clips[:6]) + (", …" if clips[6:] else "")
        raise InputError(f"{file.name} holds {len(clips)} sequences: {names}. Name one, as in {example}.")
    return clips[0]

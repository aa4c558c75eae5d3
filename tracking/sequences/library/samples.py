"""Real footage that is fetched on request, from OpenCV's test data. One copy serves every visitor."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tracking.errors import InputError
from tracking.sequences.files import DiskFile
from tracking.sequences.library.records import locked
from tracking.sequences.sources import Clip
from tracking.storage import home

COMMIT = "cb09893cc0d1147787b254597cb78c5ae854185a"
ADDRESS = f"https://raw.githubusercontent.com/opencv/opencv_extra/{COMMIT}/testdata/cv/tracking"
CREDIT = "From OpenCV's test data, with the boxes of the Object Tracking Benchmark (Wu, Lim and Yang)."
PATIENCE_SECONDS = 20


class Remote(NamedTuple):
    path: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Sample:
    summary: str
    video: Remote
    truth: Remote
    cover: int = 0
    """The frame on its card."""

    @property
    def size(self) -> int:
        return self.video.size + self.truth.size


SAMPLES = {
    "David": Sample(
        "A face goes from a dark room into the light. Filmed by Ross, Lim, Lin and Yang.",
        Remote("david/data/david.webm", 3_917_558, "4bbe69b7d097379af4d7ad128f02692820dc57a6d8275ea2b9e7eef4399a3e61"),
        Remote("david/gt.txt", 6_101, "8e46f079b39f7877f9650bcf2fc42879b03f22d77ef832ca1d3e1ed258269588"),
        cover=580,
    ),
    "FaceOcc2": Sample(
        "A face tilts, and hides behind a book and a hat. Filmed by Babenko, Yang and Belongie.",
        Remote(
            "faceocc2/data/faceocc2.webm", 4_134_756, "5ffedeca4fb3acfd65e6f6aa71f016f748628727be1e24914fde2198b42089c5"
        ),
        Remote("faceocc2/gt.txt", 10_509, "7d7b2dc7251e20fbb2fedfc36356ffbc7146ce59f49c21dfe251b8714b87ab88"),
    ),
}


def is_fetched(name: str) -> bool:
    return name in SAMPLES and _video(name).exists()


def clip_of(name: str) -> Clip:
    if not is_fetched(name):
        raise InputError(f"{_known(name)} is not on this server yet. Fetch it in the gallery, on the Sequences page.")
    return Clip(DiskFile(_video(name)))


def fetch(name: str, progress: Callable[[float], object] = lambda share: None) -> None:
    """Download a sample, unless it is here. It arrives whole and checked, or not at all."""
    sample, video = SAMPLES[_known(name)], _video(name)
    with locked(video.parents[1]):
        if is_fetched(name):
            return
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=video.parents[1]) as drafts:
            draft = Path(drafts) / name
            _download(name, sample.truth, draft / "groundtruth_rect.txt", lambda share: None)
            _download(name, sample.video, draft / video.name, progress)
            video.parent.mkdir(exist_ok=True)
            for path in sorted(draft.iterdir(), key=lambda path: path.name == video.name):
                path.replace(video.with_name(path.name))


def _known(name: str) -> str:
    if name not in SAMPLES:
        raise InputError(f"There is no sample named {name[:80]!r}. There are {' and '.join(SAMPLES)}.")
    return name


def _video(name: str) -> Path:
    return home() / "samples" / name / f"{name}.webm"


@dataclass
class _Meter:
    """The progress bar that pooch drives. It also ends a download that outgrows its file."""

    size: int
    report: Callable[[float], object]
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        if self.done > 2 * self.size + 2**17:
            raise ValueError("too long")
        self.report(min(self.done / self.size, 1))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass


def _download(name: str, remote: Remote, path: Path, progress: Callable[[float], object]) -> None:
    import pooch
    import requests

    address = f"{(os.environ.get('TRACKLENS_SAMPLES_URL') or ADDRESS).rstrip('/')}/{remote.path}"
    downloader = pooch.HTTPDownloader(_Meter(remote.size, progress), chunk_size=2**16, timeout=PATIENCE_SECONDS)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(address, f"sha256:{remote.sha256}", path.name, path.parent, downloader=downloader)
    except requests.HTTPError as error:
        raise InputError(f"{name} was not fetched: its source answered {str(error).partition(' ')[0]}.") from error
    except requests.RequestException as error:
        raise InputError(f"{name} was not fetched: this server has no connection to its source.") from error
    except ValueError as error:
        raise InputError(f"{name} was not kept: its source sent another file than the expected one.") from error

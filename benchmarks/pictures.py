"""Take the manual's pictures from the real app: `python -m benchmarks.pictures OTB_FOLDER`."""

import argparse
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.browser_driver import App, chromium, serve

FOLDER = Path(__file__).parents[1] / "docs" / "images"
ANIMATION_SIZE = (1024, 576)
STEP_MS, REST_MS = 180, 1600

# The page, its link, and the frames that the animation steps through. A still is of the middle one.
SHOTS = (
    ("track", {"tracker": "mkb"}, range(96, 164, 6)),
    ("inspect", {"tracker": "wmil", "view": "superpixels"}, range(44, 64, 4)),
    ("drift", {"tracker": "mkb", "preset": "paper"}, range(104, 144, 8)),
)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.pictures", description=__doc__)
    parser.add_argument("folder", type=Path, help="with the sequence Woman")
    data = parser.parse_args().folder.absolute()
    with tempfile.TemporaryDirectory() as home, serve(Path(home), data=data) as server, chromium() as browser:
        (first, *rest), durations = zip(*_tour(App(browser, server)), strict=True)
        _worked_case(App(browser, server))
    first.save(FOLDER / "tracklens.webp", append_images=rest, duration=durations, quality=60, minimize_size=True)


def _tour(app: App) -> Iterator[tuple[Image.Image, int]]:
    """Save the stills, and yield the animation's pictures, each with its milliseconds."""
    for page, link, frames in SHOTS:
        app.open(page, sequence="data:Woman", **link).wait_for_run().wait_for_video()
        for frame in frames:
            picture = _picture(app.seek(frame))
            if page != "drift" and frame == frames[len(frames) // 2]:
                picture.save(FOLDER / f"tour-{page}.webp", quality=85)
            yield picture.resize(ANIMATION_SIZE, Image.Resampling.LANCZOS), REST_MS if frame == frames[-1] else STEP_MS


def _worked_case(app: App) -> None:
    app.open("drift", sequence="demo:occlusion", tracker="mkb", preset="paper").wait_for_run()
    _picture(app).save(FOLDER / "drift-cause.webp", quality=85)
    app.press("Find a fix").page.get_by_text("Keep this fork").wait_for()
    _picture(app.wait_for_run().seek(110)).save(FOLDER / "drift-fix.webp", quality=85)


def _picture(app: App) -> Image.Image:
    app.page.get_by_test_id("stProgress").first.wait_for(state="detached")
    return Image.open(io.BytesIO(app.settle().page.screenshot())).convert("RGB")


if __name__ == "__main__":
    main()

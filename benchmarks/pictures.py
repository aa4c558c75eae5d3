"""Take the README's and the tour's pictures from the real app: `python -m benchmarks.pictures`."""

import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.browser_driver import App, chromium, serve

FOLDER = Path(__file__).parents[1] / "docs" / "images"
ANIMATION_SIZE = (1024, 576)
STEP_MS, REST_MS = 180, 1600

# The picture's name, its page and link, and the frames that the animation steps through. The still is the middle one.
SHOTS = (
    ("track", "track", {"tracker": "mkb"}, range(70, 138, 6)),
    ("inspect", "inspect", {"tracker": "wmil", "view": "superpixels"}, range(44, 64, 4)),
    ("drift", "drift", {"tracker": "wmil", "preset": "paper"}, range(72, 112, 8)),
)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, serve(Path(home)) as server, chromium() as browser:
        (first, *rest), durations = zip(*_pictures(App(browser, server)), strict=True)
    first.save(FOLDER / "tracklens.webp", append_images=rest, duration=durations, quality=60, minimize_size=True)


def _pictures(app: App) -> Iterator[tuple[Image.Image, int]]:
    """Save the stills, and yield the animation's pictures, each with its milliseconds."""
    for name, page, link, frames in SHOTS:
        app.open(page, sequence="demo:occlusion", **link).wait_for_run().wait_for_video()
        app.page.get_by_test_id("stProgress").first.wait_for(state="detached")
        for frame in frames:
            picture = Image.open(io.BytesIO(app.seek(frame).page.screenshot())).convert("RGB")
            if frame == frames[len(frames) // 2]:
                picture.save(FOLDER / f"tour-{name}.webp", quality=85)
            yield picture.resize(ANIMATION_SIZE, Image.Resampling.LANCZOS), REST_MS if frame == frames[-1] else STEP_MS


if __name__ == "__main__":
    main()

"""Drive the real app in Chromium, for the browser tests, the benchmarks and the manual's pictures."""

import copy
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

import numpy as np
from playwright.sync_api import Browser, Locator, sync_playwright

from tracking.figures.player import APP_FOLDER
from tracking.geometry import Frame

TIMEOUT_SECONDS = int(os.environ.get("BROWSER_TIMEOUT", "120"))
PROJECTOR = {"width": 1366, "height": 768}

_IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('.st-key-address') && !document.querySelector('[data-stale=true]')
    && !document.querySelector('[data-testid=stSkeleton]')
    && [...document.querySelectorAll('[data-testid^=stBidiComponent]')].every((component) =>
        component.querySelector('.tl-player, .tl-chart, .tl-camera, .tl-toy')
        || component.closest('.st-key-address, .st-key-live'))
    && [...document.querySelectorAll('.tl-chart[aria-busy=true]')].every((chart) => !chart.offsetWidth)
    && [...document.querySelectorAll('.tl-player')].every((node) => node.dataset.frame && node.dataset.runs)"""


NUMBER_BITS = 12
READ_NUMBER = f"""({{player: {{stage, footage: {{clip}}}}}}) => {{
    const [view, context] = [stage.views[0], stage.canvas.getContext('2d')];
    const y = (view.y + (clip.height - 4) * view.scale) * devicePixelRatio;
    const row = context.getImageData(0, y, stage.canvas.width, 1).data;
    const at = (bit) => (view.x + ((bit + 0.5) / {NUMBER_BITS}) * clip.width * view.scale) * devicePixelRatio;
    const bits = Array.from({{length: {NUMBER_BITS}}}, (_, bit) => (row[4 * Math.round(at(bit))] > 127) << bit);
    return bits.reduce((sum, bit) => sum + bit);
}}"""
"""Reads, from the pixels of a player's canvas, the number that `numbered` wrote."""


def numbered(frame: Frame, number: int) -> Frame:
    """Write a number along a frame's bottom edge, in black and white bits."""
    columns = np.arange(frame.shape[1]) * NUMBER_BITS // frame.shape[1]
    frame[-8:] = 255 * (number >> columns & 1)[:, None]
    return frame


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium(*arguments: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=arguments)
        try:
            yield browser
        finally:
            browser.close()


@dataclass(frozen=True)
class Server:
    url: str
    home: Path
    process: subprocess.Popen[bytes]

    @property
    def log(self) -> str:
        return (self.home / "server.log").read_text("utf-8")

    @property
    def host_link(self) -> str:
        return f"{self.url}/?host={(self.home / 'host-key').read_text()}"


@contextmanager
def serve(
    home: Path,
    port: int = 0,
    data: Path | None = None,
    base: str = "",
    script: Path = APP_FOLDER / "app.py",
    **environment: str,
) -> Iterator[Server]:
    """Start the app on loopback with `home` as its storage, under the path `base`, and wait until it answers."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", port))
        port = probe.getsockname()[1]
    home.mkdir(parents=True, exist_ok=True)
    options = [f"--server.port={port}", "--server.headless=true", f"--server.baseUrlPath={base}"]
    # A script elsewhere does not find the app's own configuration, and must still keep to this machine.
    options += ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    command = [sys.executable, "-m", "streamlit", "run", str(script), *options]
    environment = os.environ | {"TRACKLENS_HOME": str(home), "TRACKLENS_DATA": str(data or "")} | environment
    with (home / "server.log").open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=subprocess.STDOUT, cwd=home)
    server = Server(f"http://127.0.0.1:{port}/{base}".rstrip("/"), home, process)
    try:
        _wait_until_up(server)
        yield server
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        process.kill()


def _wait_until_up(server: Server) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), direct.open(f"{server.url}/_stcore/health", timeout=TIMEOUT_SECONDS):
            return
        time.sleep(0.05)
    raise RuntimeError(f"The server did not start:\n{server.log}")


class App:
    """One visitor, with cookies of their own. `options` are those of a Playwright context."""

    def __init__(self, browser: Browser, server: Server, **options: Any) -> None:
        self.server = server
        self.context = browser.new_context(**{"viewport": PROJECTOR, **options})
        self.context.set_default_timeout(TIMEOUT_SECONDS * 1000)
        self.errors: list[str] = []
        self.context.on("weberror", lambda event: self.errors.append(f"{event.error}\n{event.error.stack}"))
        self.page = self.context.new_page()

    def new_tab(self) -> "App":
        """The same visitor, in another tab."""
        other = copy.copy(self)
        other.page = self.context.new_page()
        return other

    def close(self) -> None:
        self.context.close()

    def open(self, page: str = "", **query: Any) -> "App":
        path = "" if page == "track" else page
        return self.follow(f"{self.server.url}/{path}?{urlencode(query, doseq=True)}".rstrip("?"))

    def follow(self, link: str) -> "App":
        self.page.goto(link)
        return self.settle()

    def reload(self) -> "App":
        self.page.reload()
        return self.settle()

    def back(self) -> "App":
        self.page.go_back()
        return self.settle()

    def share(self) -> str:
        """The link that Share gives, agreeing to share any upload on screen."""
        self.page.locator(".st-key-share button").first.click()
        panel = self.page.get_by_test_id("stPopoverBody")
        agree, link = panel.get_by_role("button", name="Make a link"), panel.locator("code").first
        agree.or_(link).first.wait_for()
        if agree.count():
            agree.click()
        text = link.filter(has_text="://").inner_text()
        self.page.keyboard.press("Escape")
        self.settle()
        return text

    def settle(self) -> "App":
        """Wait until the script has ended and every player and chart has drawn, and that has held for a moment."""
        self.page.wait_for_timeout(200)
        while True:
            self.page.wait_for_function(f"() => ({_IDLE})() || document.querySelector('[data-testid=stException]')")
            self.page.wait_for_timeout(120)
            self.check()
            if self.page.evaluate(_IDLE):
                return self

    def check(self) -> None:
        """Fail on a traceback in the page, or an error in its scripts."""
        shown = self.page.get_by_test_id("stException").all_inner_texts()
        if shown or self.errors:
            raise AssertionError("\n".join([*shown, *self.errors, self.server.log[-3000:]]))

    def goto(self, title: str) -> "App":
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()
        self.page.wait_for_function("(title) => document.title.startsWith(title)", arg=title)
        return self.settle()

    def press(self, name: str) -> "App":
        """Click the button or tab with exactly this label."""
        self.page.locator("button, [role=tab]").get_by_text(name, exact=True).filter(visible=True).first.click()
        return self.settle()

    def choose(self, label: str, option: str) -> "App":
        """Pick from a select box."""
        self.page.get_by_role("combobox", name=label).click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def upload(self, *files: Path) -> "App":
        """Add a clip on the Sequences page, and go on to track it."""
        self.open("sequences").page.locator("input[type=file]").first.set_input_files(files)
        self.player.wait_for()
        return self.settle().goto("Track")

    def wait_for_run(self) -> "App":
        """Wait until the player shows a run of the current settings."""
        self.page.wait_for_function(
            """() => document.querySelector('[data-testid=stException]')
                || !document.querySelector('.st-key-run-cancel')
                && [...document.querySelectorAll('.tl-player')].some((node) => node.dataset.runs > 0
                    && node.player.runs[0].label !== 'Earlier run')"""
        )
        return self.settle()

    def wait_for_video(self) -> "App":
        self.page.wait_for_function("() => document.querySelector('.tl-player')?.player.footage.ready")
        return self

    @property
    def player(self) -> Locator:
        return self.page.locator(".tl-player").filter(visible=True).first

    @property
    def address(self) -> str:
        return self.page.evaluate("location.href")

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.address).query))

    @property
    def text(self) -> str:
        """What the page says, without the joiners that keep users' text from becoming links."""
        return self.page.locator("body").inner_text().replace("\u2060", "")

    def frame(self) -> int:
        return int(self.player.get_attribute("data-frame") or -1)

    def wait_for_frame(self, frame: int) -> "App":
        self.page.locator(f".tl-player[data-frame='{frame}']").first.wait_for()
        return self

    def wait_past_frame(self, frame: int) -> "App":
        """For a playing video, which may show any one frame too briefly to be caught."""
        self.page.wait_for_function(f"() => document.querySelector('.tl-player').dataset.frame > {frame}")
        return self

    def seek(self, frame: int) -> "App":
        self.player.evaluate("(node, frame) => node.player.seek(frame)", frame)
        return self.wait_for_frame(frame).settle()

    def on_screen(self, x: float, y: float) -> tuple[float, float]:
        """Where a pixel of the frame lies in the window."""
        self.player.locator(".tl-stage").scroll_into_view_if_needed()
        script = """({player: {stage}}, [x, y]) => {
            const [view, corner] = [stage.views[0], stage.canvas.getBoundingClientRect()];
            return [corner.left + view.x + x * view.scale, corner.top + view.y + y * view.scale];
        }"""
        return tuple(self.player.evaluate(script, [x, y]))

    def click(self, x: float, y: float) -> "App":
        self.page.mouse.click(*self.on_screen(x, y))
        return self.settle()

    def drag(self, x0: float, y0: float, x1: float, y1: float) -> "App":
        self.page.mouse.move(*self.on_screen(x0, y0))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(x1, y1), steps=4)
        self.page.mouse.up()
        return self.settle()

    def seconds_until(self, action: Callable[[], object], condition: str, idle: bool = True) -> float:
        """By the page's own clock, from the click or key press that `action` makes until a script's condition holds.

        With `idle`, the rerun must also have ended, with every player and chart drawn.
        """
        done = f"({condition}) && ({_IDLE})()" if idle else condition
        self.page.evaluate(
            f"""() => {{
                let start = window.timed = 0;
                const begin = (event) => (start ||= event.timeStamp);
                for (const type of ['pointerup', 'keydown']) addEventListener(type, begin, {{capture: true}});
                const poll = () => {{
                    if (start && ({done})) window.timed = performance.now() - start;
                    else requestAnimationFrame(poll);
                }};
                poll();
            }}"""
        )
        action()
        return self.page.wait_for_function("window.timed", polling=50).json_value() / 1000

    def screenshot(self, path: Path | str) -> None:
        self.page.screenshot(path=path)

"""One server under a class of visitors, and under a thousand frame steps.

A simulated visitor speaks Streamlit's own protocol and fetches what the player would, with no browser.
"""

import json
import re
import statistics
import time
import urllib.request
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from benchmarks.browser_driver import TIMEOUT_SECONDS, Server, serve
from benchmarks.common import Context, Figure
from tracking.sequences import Library
from tracking.sequences.scenes import DEMOS
from tracking.storage import home
from tracking.ui.visitors import VISITOR_COOKIE

THINKING_SECONDS = 1.0


class Visitor:
    def __init__(self, server: Server) -> None:
        self.server, jar = server, CookieJar()
        handlers = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(jar)
        self.http = urllib.request.build_opener(*handlers)
        self.fetch("/")
        self.cookies = {cookie.name: cookie.value for cookie in jar}
        self.tab = ExitStack()
        self.heard = b""
        self.errors = 0
        self.player: dict[str, Any] = {}

    def fetch(self, path: str) -> bytes:
        with self.http.open(self.server.url + path, timeout=TIMEOUT_SECONDS) as response:
            return response.read()

    def open(self, page: str = "", **query: object) -> None:
        """Follow a link in a new tab."""
        self.close()
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items())}
        url = self.server.url.replace("http", "ws", 1) + "/_stcore/stream"
        options = {"proxy": None, "max_size": None, "open_timeout": TIMEOUT_SECONDS}
        self.socket = self.tab.enter_context(connect(url, additional_headers=headers, **options))
        self.page, self.query, self.player = page, urlencode(query), {}
        self.rerun()

    def close(self) -> None:
        self.tab.close()

    def wait_for_run(self) -> None:
        deadline = time.monotonic() + 5 * TIMEOUT_SECONDS
        while not (self.player.get("runs") or self.errors):
            if time.monotonic() > deadline:
                raise TimeoutError(f"No run came of {self.query}.")
            time.sleep(THINKING_SECONDS)
            self.rerun()
        self.fetch(self.player["runs"][0]["track"])

    def step(self, frame: int) -> None:
        cursor = {"frame": frame, "cue": self.player["cue"], "overlays": ["box"], "serial": time.time()}
        self.rerun({"cursor": cursor})
        self.errors += self.player["frame"] != frame

    def rerun(self, event: dict[str, Any] | None = None) -> None:
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        if event:
            request.rerun_script.widget_states.widgets.add(id=self.player["id"], json_value=json.dumps(event))
        self.socket.send(request.SerializeToString())
        while True:
            data = self.socket.recv(TIMEOUT_SECONDS)
            message = ForwardMsg.FromString(data)
            self.heard += b" ".join(re.findall(rb"pupil\d+x", data))
            element = message.delta.new_element
            self.errors += element.HasField("exception")
            if element.bidi_component.component_name == "tracklens_player":
                self.player = json.loads(element.bidi_component.json)["content"] | {"id": element.bidi_component.id}
            if message.HasField("script_finished") and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return


def measure(context: Context) -> Iterator[Figure]:
    with serve(home()) as server:
        yield from _steps(server, 20 if context.quick else 1000)
        yield from _lesson(server, 3 if context.quick else 30, context.short_clip().path)


def _megabytes(*processes: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in processes) / 1e6


def _steps(server: Server, count: int) -> Iterator[Figure]:
    visitor, process = Visitor(server), psutil.Process(server.process.pid)
    visitor.open("inspect")
    visitor.wait_for_run()
    frames, sizes = visitor.player["clip"]["count"], []
    for step in range(count):
        visitor.step((step + 1) % frames)
        sizes.append(_megabytes(process))
    visitor.close()
    # The first fifth fills the caches, which are bounded.
    early, late = (statistics.median(part) for part in np.array_split(sizes, 5)[1::3])
    subject = f"{count:,} steps on the Inspect page"
    yield Figure(
        "Growth of the server's memory", "app", subject, 100 * (late / early - 1), "%", 5, peer=f"at {late:.0f} MB"
    )


def _lesson(server: Server, size: int, clip: Path) -> Iterator[Figure]:
    visitors = [Visitor(server) for _ in range(size)]
    uploads = [_upload(visitor, f"pupil{number}x.mp4", clip) for number, visitor in enumerate(visitors)]
    times: dict[str, list[float]] = defaultdict(list)

    def attend(number: int) -> None:
        visitor = visitors[number]

        def timed(name: str, action: Any, *arguments: Any, **options: Any) -> None:
            started = time.perf_counter()
            action(*arguments, **options)
            times[name].append(time.perf_counter() - started)
            time.sleep(THINKING_SECONDS)

        time.sleep(5 * THINKING_SECONDS * number / size)
        timed("Open a demo", visitor.open, sequence=f"demo:{list(DEMOS)[number % 3]}", tracker="mkb")
        visitor.wait_for_run()
        for frame in range(1, 6):
            timed("Step a frame", visitor.step, frame)
        visitor.fetch(f"{visitor.player['clip']['stills']}/5")
        visitor.open(sequence=uploads[number], box="30,100,30,80", tracker=("mkb", "wmil")[number % 2], seed=number)
        timed("Wait for a run of one's own", visitor.wait_for_run)
        visitor.open("sequences", sequence=uploads[number - 1])  # A neighbour's address, which must not open.
        visitor.close()

    process, peak = psutil.Process(server.process.pid), 0.0
    with ThreadPoolExecutor(size) as pool:
        attending = [pool.submit(attend, number) for number in range(size)]
        while not all(future.done() for future in attending):
            peak = max(peak, _megabytes(process, *process.children(recursive=True)))
            time.sleep(0.5)
    for future in attending:
        future.result()

    names = [set(re.findall(rb"pupil\d+x", visitor.heard)) for visitor in visitors]
    wrong = sum(heard != {f"pupil{number}x".encode()} for number, heard in enumerate(names))
    subject = f"{size} visitors at once"
    yield Figure("Errors", "app", subject, sum(visitor.errors for visitor in visitors), "", 0)
    yield Figure("Visitors shown another's upload, or not their own", "app", subject, wrong, "", 0)
    for name, seconds in times.items():
        slowest = f"95th percentile {np.percentile(seconds, 95):.2f} s"
        yield Figure(name, "app", subject, statistics.median(seconds), "s", peer=slowest)
    yield Figure("Peak memory of the server and its workers", "app", subject, peak, "MB")


def _upload(visitor: Visitor, name: str, clip: Path) -> str:
    with clip.open("rb") as file:
        return Library(str(visitor.cookies[VISITOR_COOKIE])).add([(name, file)])[0].id

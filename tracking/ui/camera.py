"""The server's end of a live camera: a socket that answers each picture with the tracker's step.

The browser sends a picture only when the last one has been answered, and holds the pictures itself. The server stores
none, unless the browser sends them again to be kept.
"""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from anyio import from_thread
from starlette.concurrency import run_in_threadpool
from starlette.websockets import WebSocket, WebSocketDisconnect

from tracking import limits
from tracking.errors import InputError
from tracking.figures.inspection.live import live_json
from tracking.figures.shapes import Json
from tracking.runs import History, start_run
from tracking.runs.live import LiveRun, Settings
from tracking.runs.warmup import warm
from tracking.sequences.video.jpegs import JpegDecoder, write_jpegs
from tracking.ui.published import find
from tracking.ui.visitors import library_of

_places = threading.BoundedSemaphore(limits.CAMERAS)


@dataclass(frozen=True)
class CameraOf:
    """What a camera's address stands for."""

    owner: str


async def camera_socket(socket: WebSocket) -> None:
    published = find(socket.path_params["token"])
    if published is None or not isinstance(published.item, CameraOf):
        return await socket.close()
    await socket.accept()
    if not _places.acquire(blocking=False):
        return await socket.close(reason=f"This server already follows {limits.CAMERAS} cameras. Try again later.")
    try:
        session = _Session(published.item.owner, socket)
        with suppress(WebSocketDisconnect):
            while (message := await socket.receive())["type"] == "websocket.receive":
                if reply := await run_in_threadpool(session.answer, message.get("bytes") or message.get("text") or ""):
                    await socket.send_json(reply)
    finally:
        _places.release()


class _Session:
    def __init__(self, owner: str, socket: WebSocket) -> None:
        self.owner, self.socket, self.decode = owner, socket, JpegDecoder()
        self.run: LiveRun | None = None
        self.size = 0, 0

    def answer(self, message: bytes | str) -> Json | None:
        """A picture always gets an answer. Of the commands, only `keep` does, and any that fails."""
        try:
            return self._step(message) if isinstance(message, bytes) else self._obey(json.loads(message))
        except InputError as error:
            return {"error": str(error)}
        except (ValueError, KeyError, TypeError):
            return {"error": "The server did not understand the page. Reload it."}

    def _obey(self, command: dict[str, Any]) -> Json | None:
        if "settings" in command:
            settings = Settings.of(**command["settings"])
            warm(settings.entry.family)
            self.run = self.run or LiveRun(settings)
            self.run.settings = settings
        elif "box" in command:
            self._started().start_from(command["box"])
        else:
            return {"kept": self._keep(int(command["keep"]), list(map(int, command["times"])))}
        return None

    def _started(self) -> LiveRun:
        if self.run is None:
            raise InputError("Choose a tracker.")
        return self.run

    def _step(self, jpeg: bytes) -> Json:
        run, frame = self._started(), self.decode(jpeg)
        self.size = frame.shape[1], frame.shape[0]
        return live_json(run.settings.entry, run.step(frame), frame)

    def _keep(self, first: int, times: list[int]) -> str:
        """Store the frames from `first` on as an upload, start their run, and give its key."""
        run, library, start = self._started(), library_of(self.owner), self._started().first_sure(first)
        limits.check("The clip", len(times), limits.CAMERA_FRAMES, "frames")
        with TemporaryDirectory(prefix="tracklens-") as folder:
            pictures = self._fetched(range(start, first + len(times)), library.room())
            moments = (each - times[start - first] for each in times[start - first :])
            write_jpegs(path := Path(folder) / "camera.mov", zip(moments, pictures, strict=True), self.size)
            with path.open("rb") as file:
                (entry,) = library.add([(time.strftime("Camera %d %b %H.%M.%S.mov"), file)])
        recipe = run.recipe(library.open(entry.id), start)
        library.remember(entry.id, recipe.box)
        History(self.owner).add(recipe)
        start_run(recipe, self.owner)
        return recipe.key

    def _fetched(self, indices: range, room: int) -> Iterator[bytes]:
        for index in indices:
            from_thread.run(self.socket.send_json, {"want": index})
            jpeg = from_thread.run(self.socket.receive_bytes)
            if (room := room - len(jpeg)) < 0:
                raise InputError("You have no room for this clip. Delete an upload, or ask the host.")
            yield jpeg

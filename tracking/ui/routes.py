"""What the player and the charts fetch from the server."""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.types import Receive, Scope, Send

from tracking.errors import InputError
from tracking.exports.video import fitted_size, resized
from tracking.figures.player import player_script
from tracking.figures.plotly_bundle import quick_plotly
from tracking.figures.shapes import Layer
from tracking.sequences import Sequence
from tracking.ui import proxies
from tracking.ui.camera import camera_socket
from tracking.ui.published import Document, Download, Live, address, find

LAYER_CHUNK = 15
STILL_SIDE = 1920
VIDEO_PIECE = 2**20

_UNSTORED = {"Cache-Control": "no-store"}
_UNCHANGING = {"Cache-Control": "private, max-age=86400, immutable"}


def routes() -> list[BaseRoute]:
    return [
        Route(address("code", "{version}", "player.js"), _player),
        Route(address("code", "{version}", "plotly.js"), _plotly),
        Route(address("document", "{token}"), _serving(Document, _document)),
        Route(address("live", "{token}"), _serving(Live, lambda live: JSONResponse(live.make(), headers=_UNSTORED))),
        Route(address("file", "{token}"), _serving(Download, _download)),
        Route(address("clip", "{token}", "video"), _serving(Sequence, _video)),
        Route(address("clip", "{token}", "{number:int}"), _serving(Sequence, _still)),
        Route(address("layer", "{token}", "{number:int}"), _serving(tuple, _chunk)),
        WebSocketRoute(address("camera", "{token}"), camera_socket),
    ]


@cache
def script_address(name: str) -> str:
    """A script's address changes with its content, so a browser may keep it."""
    content = player_script() + str(len(quick_plotly()))
    return address("code", hashlib.sha256(content.encode()).hexdigest()[:12], name)


def _player(request: Request) -> Response:
    return Response(player_script(), media_type="text/javascript", headers=_UNCHANGING)


def _plotly(request: Request) -> Response:
    return Response(quick_plotly(), media_type="text/javascript", headers=_UNCHANGING)


def _serving(kind: type, respond: Callable[..., Response]) -> Callable[[Request], Response]:
    def endpoint(request: Request) -> Response:
        parameters: dict[str, Any] = dict(request.path_params)
        published = find(parameters.pop("token"))
        if published is None or not isinstance(published.item, kind):
            return PlainTextResponse("This is no longer on the server. Reload the page.", 404, _UNSTORED)
        try:
            published.verify()
        except InputError as error:
            return PlainTextResponse(str(error), 404, _UNSTORED)
        try:
            response = respond(published.item, **parameters)
        except InputError as error:
            return PlainTextResponse(str(error), 422)
        response.headers.update(_UNSTORED if published.uploads else {})  # Or a browser would outlast a deletion.
        return response

    return endpoint


def _document(document: Document) -> Response:
    return Response(document.text, media_type="application/json", headers=_UNCHANGING)


def _download(download: Download) -> Response:
    if not download.path.exists():
        raise InputError("This file has left the cache. Export it again.")
    return FileResponse(download.path, filename=download.name)


class _InPieces(FileResponse):
    """Answers a request for the rest of a file with one piece, and the browser asks again when it wants more.

    A paused video would otherwise hold its connection open. A browser has only six, and the server waits for them all
    before it stops.
    """

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = MutableHeaders(scope=scope)
        if rest := re.fullmatch(r"bytes=(\d{1,15})-", headers.get("range", "")):
            headers["range"] += str(int(rest[1]) + VIDEO_PIECE - 1)
        await super().__call__(scope, receive, send)


def _video(sequence: Sequence) -> Response:
    path = proxies.proxy(sequence)
    if path is None:
        return Response(status_code=204, headers=_UNSTORED)
    return _InPieces(path, media_type="video/mp4", headers=_UNSTORED)  # A browser's cache would undo the pieces.


def _still(sequence: Sequence, number: int) -> Response:
    import cv2

    if number >= len(sequence):
        raise InputError(f"There is no frame {sequence.start + number}.")
    frame = sequence[number]
    if max(sequence.size) > STILL_SIDE:
        frame = resized(frame, fitted_size(sequence.size, STILL_SIDE))
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(frame, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 90])[1]
    return Response(jpeg.tobytes(), media_type="image/jpeg", headers=_UNCHANGING)


def _chunk(published: tuple[Layer, int], number: int) -> Response:
    layer, count = published
    frames = range(count)[number * LAYER_CHUNK :][:LAYER_CHUNK]
    return JSONResponse([[shape.to_json() for shape in layer.shapes(frame)] for frame in frames], headers=_UNCHANGING)

"""A decoder that says which packet each frame came from.

Containers' timestamps may be missing, repeated or changed by a seek. So packets are numbered in file order,
and each is stamped with its number, which the decoder hands on to the frame.
"""

import itertools
import os
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from tracking import limits
from tracking.errors import InputError
from tracking.sequences.files import File

# Only formats that hold their own pictures. Playlists and the like, whatever their name, open other files.
# Sound formats are listed so that they can be refused for what they are.
FORMATS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,h264,hevc,m4v,gif,flv,asf,ogg,ivf,yuv4mpegpipe,wav,mp3,flac,aac"
MOST_THREADS = 4


def open_video(file: File) -> tuple[InputContainer, VideoStream]:
    if not file.size:
        raise InputError(f"{file.name} is empty.")
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file", "max_pixels": str(limits.PIXELS)}
    try:
        container = av.open(f"file:{file.on_disk()}", options=options)
    except av.FFmpegError as error:
        raise InputError(
            f"{file.name} cannot be read as a video: it is damaged, cut short or another kind of file."
        ) from error
    streams = [stream for stream in container.streams.video if not stream.disposition & stream.disposition.attached_pic]
    if not streams:
        raise InputError(f"{file.name} has no video stream" + (", only audio." if container.streams.audio else "."))
    if (codec := streams[0].codec_context) is None:
        raise InputError(f"{file.name} uses a video codec that cannot be decoded. Convert it to H.264.")
    limits.check(f"A frame of {file.name}", codec.width * codec.height, limits.PIXELS, "pixels")
    return container, streams[0]


def packets_of(container: InputContainer, *streams: VideoStream) -> Iterator[Any]:
    """The packets with any content, as far as the file can be read."""
    try:
        yield from (packet for packet in container.demux(*streams) if packet.size)
    except (av.FFmpegError, IndexError):
        return


class Decoder:
    def __init__(
        self, file: File, packet_count: int, palettes: Sequence[int] = (), threads: int = MOST_THREADS
    ) -> None:
        """Only the first `packet_count` packets are whole. `palettes` are those that bring new colours."""
        self._file, self._packet_count, self._palettes = file, packet_count, palettes
        self._threads = threads
        self._palette: Any = None
        self.damaged: list[int] = []
        """The packets at which decoding went wrong. Only with one thread is the list exact."""
        self._open()

    def _open(self) -> None:
        self._container, self._stream = open_video(self._file)
        self._codec = self._stream.codec_context
        self._codec.thread_type = "AUTO"
        self._codec.thread_count = min((os.cpu_count() or 1) + 1, self._threads)
        self._codec.options = {"max_pixels": str(limits.PIXELS)}
        self._packets = packets_of(self._container, self._stream)
        self.next_packet = 0

    def close(self) -> None:
        self._packets = iter(())
        self._container.close()

    def seek(self, keys: list[list[int]], key: int) -> None:
        """Go to one of an index's key packets, which is recognised by its place in the file."""
        _, number, position, size, stamp = keys[key]
        if earlier := bisect_right(self._palettes, number):
            self._skip_to(self._palettes[earlier - 1])
            self._palette = next(self._packets).get_sidedata("palette")
        for time in (stamp, keys[max(key - 2, 0)][-1]) if number and position >= 0 else ():
            try:
                self._container.seek(time, stream=self._stream)
            except av.FFmpegError:
                continue
            self._packets = packets_of(self._container, self._stream)
            for packet in self._packets:
                if (packet.pos, packet.size) == (position, size):
                    self._packets, self.next_packet = itertools.chain([packet], self._packets), number
                    return
                if (packet.pos or 0) > position:
                    break
        self._skip_to(number)

    def _skip_to(self, number: int) -> None:
        self.close()
        self._open()
        self._packets, self.next_packet = itertools.islice(self._packets, number, None), number

    def frames(self, wanted: Callable[[int], bool] = lambda number: True) -> Generator[VideoFrame, None, None]:
        """Frames in the order shown, each with its packet's number as `pts`. Damaged ones do not appear.

        Packets that are not `wanted` are skipped where the codec marks that no other frame depends on them.
        """
        for packet in itertools.islice(self._packets, self._packet_count - self.next_packet):
            packet.pts = packet.dts = self.next_packet
            if self._palette is not None:
                packet.set_sidedata(self._palette)
                self._palette = None
            if self._codec.name == "h264":
                self._codec.skip_frame = "DEFAULT" if wanted(self.next_packet) else "NONREF"
            self.next_packet += 1
            yield from self._decode(packet)
        yield from self._decode(None)

    def _decode(self, packet: Any) -> list[VideoFrame]:
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            self.damaged.append(self.next_packet - 1)
            return []
        self.damaged += [frame.pts for frame in frames if frame.is_corrupt and frame.pts is not None]
        return frames

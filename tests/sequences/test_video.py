import struct
import wave
import zipfile
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from tests.clips import mirror, moving_square, write_video
from tracking import InputError, limits, open_sequence
from tracking.sequences.video import decoder, reader

FRAMES, _ = moving_square(60)
GOP = {"g": "16", "bf": "3"}
X265 = {"x265-params": "keyint=16:log-level=none:pools=none"}
FASTSTART = {"movflags": "faststart"}


@pytest.fixture(autouse=True)
def no_frame_cache(monkeypatch):
    """Make every read a real seek."""
    monkeypatch.setattr(reader, "RECENT_BYTES", 1)
    monkeypatch.setattr(reader, "LOOK_BACK", 1)


def decoded(path):
    with av.open(path) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def assert_exact(path, expected=None):
    sequence, expected = open_sequence(path), expected or decoded(path)
    assert len(sequence) == len(expected)
    for index in [*np.random.default_rng(0).permutation(len(expected)), *range(len(expected))]:
        assert np.array_equal(sequence[index], expected[index]), index
    return sequence


def error_between(first, second):
    return np.abs(first.astype(float) - second).mean()


@pytest.mark.parametrize(
    ("name", "codec", "pixels", "options"),
    [
        ("a.mp4", "libx264", "yuv420p", GOP),
        ("open-gop.mp4", "libx264", "yuv420p", {"x264-params": "keyint=16:open-gop=1:b-adapt=0:scenecut=0"}),
        ("refresh.mp4", "libx264", "yuv420p", {"x264-params": "keyint=16:intra-refresh=1"}),
        ("a.MOV", "libx264", "yuv420p10le", GOP),
        ("a.mkv", "libx264", "yuv420p", GOP),
        ("h264.avi", "libx264", "yuv420p", GOP),
        ("a.ts", "libx264", "yuv420p", GOP),
        ("hevc.mp4", "libx265", "yuv420p", X265),
        ("hevc10.mov", "libx265", "yuv420p10le", X265),
        ("mpeg4.avi", "mpeg4", "yuv420p", GOP),
        ("opencv.avi", "mpeg4", "yuv420p", {"g": "12"}),
        ("mpeg4.mp4", "mpeg4", "yuv420p", GOP),
        ("mjpeg.avi", "mjpeg", "yuvj420p", {}),
        ("lossless.mkv", "ffv1", "bgr0", {}),
        ("png.mov", "png", "rgb24", {}),
        ("vp8.webm", "libvpx", "yuv420p", {"g": "16"}),
        ("vp9.webm", "libvpx-vp9", "yuv420p", {"g": "16", "cpu-used": "8"}),
        ("caviar.mpg", "mpeg1video", "yuv420p", {"g": "12", "bf": "2"}),
        ("видео 100%d.mp4", "libx264", "yuv420p", GOP),
    ],
)
def test_any_order_equals_decoding_from_the_start(tmp_path, name, codec, pixels, options):
    sequence = assert_exact(write_video(tmp_path / name, FRAMES, codec, pixels, options))
    assert (len(sequence), sequence.fps, sequence.notes) == (60, 25, ())


def test_vp8_frames_kept_only_for_reference_do_not_count(tmp_path):
    path = write_video(tmp_path / "a.webm", FRAMES, "libvpx", options={"g": "16"})
    with av.open(path) as container:
        packets = [bytes(packet) for packet in container.demux() if packet.size and not packet.is_keyframe]
    data = path.read_bytes()
    for packet in packets[3::20]:
        data = data.replace(packet, bytes([packet[0] & ~0x10]) + packet[1:], 1)
    path.write_bytes(data)
    sequence = assert_exact(path)
    assert (len(sequence), sequence.notes) == (57, ())


def test_gif_frames_build_on_those_before(tmp_path):
    images = [Image.fromarray(frame) for frame in FRAMES[:20]]
    images[0].save(tmp_path / "a.gif", save_all=True, append_images=images[1:], duration=100)
    sequence = assert_exact(tmp_path / "a.gif")
    assert (len(sequence), sequence.fps) == (20, 10)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_variable_frame_rate_neither_drops_nor_repeats(tmp_path, suffix):
    times = np.cumsum(np.random.default_rng(1).choice([5, 33, 40, 400], 60))
    sequence = assert_exact(write_video(tmp_path / f"a{suffix}", FRAMES, options=GOP, times=times))
    assert (len(sequence), sequence.notes) == (60, ())


def test_frames_before_an_edit_list_start_stay_hidden(tmp_path):
    path = write_video(tmp_path / "a.mov", FRAMES, options=GOP, times=np.arange(-5, 55) * 40)
    assert len(assert_exact(path)) == 55


def test_odd_sizes_are_kept(tmp_path):
    frames, _ = moving_square(5, (97, 65))
    assert assert_exact(write_video(tmp_path / "a.mp4", frames, pixels="yuv444p")).size == (97, 65)


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_phone_rotation_matches_opencv(tmp_path, degrees):
    path = write_video(tmp_path / "a.mp4", FRAMES[:3], prepare=lambda stream: stream.set_display_rotation(degrees))
    sequence, expected = open_sequence(path), cv2.VideoCapture(str(path)).read()[1][..., ::-1]
    assert sequence.size == expected.shape[1::-1] == ((96, 64) if degrees == 180 else (64, 96))
    assert error_between(sequence[0], expected) < 2


def test_a_mirrored_video_is_mirrored(tmp_path):
    path = write_video(
        tmp_path / "a.mp4", FRAMES[:3], prepare=lambda stream: stream.set_display_rotation(0, hflip=True)
    )
    assert np.array_equal(open_sequence(path)[0], decoded(path)[0][:, ::-1])


def test_wide_pixels_are_made_square_and_a_tools_boxes_follow(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    truth = tmp_path / "a.xml"
    truth.write_text(
        '<annotations><track id="0"><box frame="0" xtl="4" ytl="5" xbr="14" ybr="25"/></track></annotations>'
    )
    sequence = open_sequence(write_video(tmp_path / "a.mp4", FRAMES[:1], prepare=widen), truth)
    assert sequence.size == (192, 64)
    assert error_between(sequence[0], FRAMES[0].repeat(2, axis=1)) < 6
    assert sequence.truth.tolist() == [[8, 5, 20, 20]]
    assert "96×64 is shown as 192×64" in sequence.notes[0]


@pytest.mark.parametrize("claimed", [10, 500])
def test_the_headers_frame_count_is_not_trusted(tmp_path, claimed):
    path = write_video(tmp_path / "a.avi", FRAMES, "mjpeg", "yuvj420p")
    expected, data = decoded(path), bytearray(path.read_bytes())
    for marker, offset in ((b"avih", 24), (b"strh", 40)):
        struct.pack_into("<I", data, data.index(marker) + offset, claimed)
    path.write_bytes(data)
    assert_exact(path, expected)


@pytest.mark.parametrize("share", [0.63, 0.8])
@pytest.mark.parametrize(
    ("name", "codec", "muxer"),
    [
        ("a.mp4", "libx264", FASTSTART),
        ("a.mkv", "libx264", {}),
        ("a.avi", "mpeg4", {}),
        ("a.mpg", "mpeg1video", {}),
        ("a.gif", "gif", {}),
    ],
)
def test_a_truncated_file_keeps_its_good_frames_and_says_so(tmp_path, name, codec, muxer, share):
    grainy = np.array(FRAMES) // 2 + np.random.default_rng(0).integers(0, 99, (60, 64, 96, 1), np.uint8)
    path = write_video(tmp_path / name, grainy, codec, "rgb8" if codec == "gif" else "yuv420p", GOP, muxer=muxer)
    whole, data = decoded(path), path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    count = len(open_sequence(path))
    assert 5 < count < 60
    assert "truncated" in assert_exact(path, whole[:count]).notes[0]


def test_a_damaged_frame_is_named_and_does_not_shift_the_rest(tmp_path):
    path = write_video(tmp_path / "a.avi", FRAMES, "mjpeg", "yuvj420p")
    whole, data = decoded(path), bytearray(path.read_bytes())
    with av.open(path) as container:
        position, size = [(packet.pos, packet.size) for packet in container.demux()][30]
    data[position : position + size] = bytes(size)
    path.write_bytes(data)
    sequence = open_sequence(path)
    with pytest.raises(InputError, match=r"Frame 30 of a\.avi is damaged"):
        sequence[30]
    assert np.array_equal(sequence[31], whole[31])


def test_reading_in_order_decodes_each_packet_once(tmp_path, monkeypatch):
    sequence, calls = open_sequence(write_video(tmp_path / "a.mp4", FRAMES, options=GOP)), []
    decode = decoder.Decoder._decode
    monkeypatch.setattr(decoder.Decoder, "_decode", lambda self, packet: calls.append(packet) or decode(self, packet))
    assert len(list(sequence)) == sum(packet is not None for packet in calls) == 60


def test_threads_share_a_sequence(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES, options=GOP)
    order = np.random.default_rng(0).integers(0, 60, 100)
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(open_sequence(path).__getitem__, order)), np.array(decoded(path))[order])


def test_a_video_in_a_zip_equals_the_video(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES)
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(path, "holiday/a.mp4")
    assert assert_exact(tmp_path / "a.zip", decoded(path)).fingerprint == open_sequence(path).fingerprint


def test_audio_is_refused_as_audio(tmp_path):
    with wave.open(str(tmp_path / "song.mp4"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    with pytest.raises(InputError, match="no video stream, only audio"):
        open_sequence(tmp_path / "song.mp4")


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"not a video" * 99, "cannot be read as a video")])
def test_a_corrupt_file_is_named(tmp_path, content, cause):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(InputError, match=f"a.mp4 {cause}"):
        open_sequence(tmp_path / "a.mp4")


@pytest.mark.parametrize(("limit", "value"), [("FRAMES", 59), ("PIXELS", 96 * 64 - 1)])
@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_video_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, suffix):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=f"limit .* {value:,}"):
        open_sequence(write_video(tmp_path / f"a{suffix}", FRAMES))


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.m3u8"])
def test_a_playlist_reads_no_other_file_or_address(tmp_path, name):
    write_video(tmp_path / "private.ts", FRAMES)
    with mirror(tmp_path) as (address, requests):
        for other in ("private.ts", f"{address}/private.ts"):
            hls = f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\n{other}\n#EXT-X-ENDLIST\n"
            for playlist in (hls, f"ffconcat version 1.0\nfile {other}\n"):
                (tmp_path / name).write_text(playlist)
                with pytest.raises(InputError, match="cannot be read as a video"):
                    open_sequence(tmp_path / name)
    assert requests == []


def test_videos_that_rest_free_their_decoders_and_still_read(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "AWAKE_PIXELS", 96 * 64)
    first, second = (open_sequence(write_video(tmp_path / name, FRAMES, options=GOP)) for name in ("a.mp4", "b.mp4"))
    assert first[20].shape == second[20].shape
    assert not first.reader._cursors
    assert np.array_equal(first[21], decoded(tmp_path / "a.mp4")[21])


def test_a_title_that_is_not_utf8_does_not_keep_a_video_from_opening(tmp_path):
    path = write_video(tmp_path / "old.avi", FRAMES, "mpeg4")
    assert b"Lavf" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"Caf\xe9"))
    assert len(list(open_sequence(path))) == len(FRAMES)

"""Damage, truncation and timing. Every frame of these clips shows its own number."""

from pathlib import Path

import numpy as np
import pytest

from tests.clips import write_video
from tracking import InputError, open_sequence
from tracking.sequences.video import decoder

COUNT = 90
MPEG = {"g": "12", "bf": "2", "sc_threshold": "1000000000", "qmin": "12", "qmax": "12"}
X264 = {"g": "12", "bf": "2", "sc_threshold": "0", "preset": "superfast"}
KINDS = {
    "h264.mkv": ("libx264", X264),
    "vp8.webm": ("libvpx", {"g": "12", "cpu-used": "8"}),
    "h264.flv": ("libx264", X264),
    "h264.ts": ("libx264", X264),
    "mpeg2.ts": ("mpeg2video", MPEG),
    "mpeg4.avi": ("mpeg4", MPEG),
    "h264.avi": ("libx264", X264),
    "mpeg1.mpg": ("mpeg1video", MPEG),
    "mpeg2.mpg": ("mpeg2video", MPEG),
}


def numbered(index):
    frame = np.random.default_rng(index).integers(40, 160, (64, 128, 1), np.uint8).repeat(3, axis=2)
    frame[:32] = np.repeat([230 if index >> bit & 1 else 20 for bit in range(8)], 16)[:, None]
    return frame


def number_on(frame):
    return sum(int(frame[8:24, 16 * bit + 4 : 16 * bit + 12].mean() > 125) << bit for bit in range(8))


def write(path, times=None):
    codec, options = KINDS[path.name]
    muxer = {"cluster_time_limit": "400"} if path.suffix in (".mkv", ".webm") else None
    return write_video(path, [numbered(at) for at in range(COUNT)], codec, options=options, muxer=muxer, times=times)


@pytest.fixture(scope="module", params=KINDS)
def whole(request, tmp_path_factory):
    return write(tmp_path_factory.mktemp("whole") / request.param)


def test_a_sound_file_opens_without_being_decoded(whole, monkeypatch):
    calls, decode = [], decoder.Decoder._decode
    monkeypatch.setattr(decoder.Decoder, "_decode", lambda self, packet: calls.append(1) or decode(self, packet))
    sequence = open_sequence(whole)
    assert len(calls) < COUNT * 0.6
    assert (sequence.notes, sequence.fps) == ((), 25)
    assert [number_on(frame) for frame in sequence] == list(range(COUNT))
    np.testing.assert_allclose(sequence.times, np.arange(COUNT) / 25)


@pytest.mark.parametrize("filling", [bytes, np.random.default_rng(0).bytes, lambda length: b""])
def test_damage_in_the_middle_is_named_and_shifts_no_frame(whole, tmp_path, filling):
    data = whole.read_bytes()
    start, stop = int(len(data) * 0.45), int(len(data) * 0.58)
    (path := tmp_path / whole.name).write_bytes(data[:start] + filling(stop - start) + data[stop:])
    sequence = open_sequence(path)
    numbers = [number_on(frame) for frame in sequence]
    assert (numbers[:20], numbers[75:], sequence.fps) == (list(range(20)), list(range(75, COUNT)), 25)
    [note] = sequence.notes
    assert "is damaged" in note and "lost" in note


def test_a_cut_file_keeps_only_whole_frames_and_says_so(whole, tmp_path):
    data = whole.read_bytes()
    block = {".ts": 188, ".mpg": 2048}.get(whole.suffix, 1)
    for length in (int(len(data) * 0.71), int(len(data) * 0.62) // block * block):
        (path := tmp_path / f"{length}{whole.suffix}").write_bytes(data[:length])
        sequence = open_sequence(path)
        assert 30 < len(sequence) < 70
        assert all(map(np.array_equal, sequence, open_sequence(whole)))
        assert "truncated" in sequence.notes[0]


@pytest.mark.parametrize("name", ["h264.mkv", "h264.flv", "h264.ts"])
def test_a_pause_in_the_recording_is_no_damage_and_shows_in_the_times(tmp_path, name):
    times = 40 * np.arange(COUNT) + 600 * (np.arange(COUNT) >= 40)
    sequence = open_sequence(write(tmp_path / name, times))
    assert (len(sequence), sequence.notes) == (COUNT, ())
    np.testing.assert_allclose(sequence.trim(30).times, times[30:] / 1000)


@pytest.mark.parametrize("change", [lambda path: write_video(path, [numbered(7)] * 9), Path.unlink])
def test_an_open_video_delivers_nothing_once_its_file_has_changed(tmp_path, change):
    sequence = open_sequence(write_video(tmp_path / "a.mp4", [numbered(at) for at in range(9)]))
    assert number_on(sequence[3]) == 3
    change(tmp_path / "a.mp4")
    with pytest.raises(InputError, match="since it was opened"):
        sequence[3]

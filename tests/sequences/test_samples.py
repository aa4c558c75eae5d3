import hashlib
import socket

import numpy as np
import pytest

from tests.clips import mirror, moving_square, write_video
from tracking import InputError
from tracking.sequences import Library, format_boxes
from tracking.sequences.library import samples

FRAMES, BOXES = moving_square(12)


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The folder that a local server offers in place of the real address."""
    (folder := tmp_path / "source").mkdir()
    write_video(folder / "a.webm", FRAMES, "libvpx")
    (folder / "gt.txt").write_text(format_boxes(BOXES, "otb"))
    files = [(name, (folder / name).read_bytes()) for name in ("a.webm", "gt.txt")]
    remotes = [samples.Remote(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in files]
    monkeypatch.setattr(samples, "SAMPLES", {"Square": samples.Sample("", *remotes)})
    monkeypatch.setenv("TRACKLENS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with mirror(folder) as (address, _):
        monkeypatch.setenv("TRACKLENS_SAMPLES_URL", address)
        yield folder


def left_behind(source):
    return [path for path in (source.parent / "home/samples").rglob("*") if path.name != "lock"]


def test_a_sample_is_fetched_once_with_its_truth_and_serves_everyone(source):
    with pytest.raises(InputError, match="not on this server yet"):
        Library("ann").open("sample:Square")
    shares = []
    samples.fetch("Square", shares.append)
    (source / "a.webm").unlink()
    samples.fetch("Square")
    assert shares[-1] == 1
    assert [entry.id for entry in Library("bob").entries() if entry.kind == "sample"] == ["sample:Square"]
    assert np.array_equal(Library("bob").open("sample:Square").truth, BOXES)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-1] + b"?"), "another file"),
        (lambda path: path.write_bytes(bytes(2**20)), "another file"),
        (lambda path: path.unlink(), "answered 404"),
    ],
)
def test_a_changed_or_missing_file_leaves_nothing(source, spoil, cause):
    spoil(source / "a.webm")
    with pytest.raises(InputError, match=cause):
        samples.fetch("Square")
    assert left_behind(source) == []


def test_no_connection_is_named_and_leaves_nothing(source, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TRACKLENS_SAMPLES_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        with pytest.raises(InputError, match="no connection"):
            samples.fetch("Square")
    assert left_behind(source) == []


def test_only_the_listed_names_can_be_fetched_or_opened(source):
    for action in (samples.fetch, lambda name: Library("ann").open(f"sample:{name}")):
        with pytest.raises(InputError, match="no sample named"):
            action("../source/a.webm")

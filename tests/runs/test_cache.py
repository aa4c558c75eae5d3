import errno
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import tracking
from tracking.runs import cache
from tracking.runs.engine import Engine


def flip_a_byte(data):
    middle = len(data) * 2 // 3
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


DAMAGES = [flip_a_byte, lambda data: data[: len(data) // 2], lambda data: b""]


def damage_all(home, damage):
    for path in (home / "cache").rglob("*"):
        if path.is_file() and path.stat().st_size:
            path.write_bytes(damage(path.read_bytes()))


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_runs_and_checkpoints_are_computed_again(clip, empty_home, damage):
    run = tracking.track(clip, "pf")
    damage_all(empty_home, damage)
    assert run.tracker_at(45).internals.box == tuple(run.boxes[45])
    assert next(Engine(run.recipe, clip).steps(45, 46)).internals.index == 33
    assert tracking.runs.cached_run(run.recipe) is None
    assert tracking.track(clip, "pf").divergence(run) is None


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_file_is_made_again(damage):
    def make():
        return cache.file("videos", "key", ".bin", lambda path: path.write_bytes(b"picture" * 50))

    path = make()
    path.write_bytes(damage(path.read_bytes()))
    os.utime(path, (1, 1))
    assert cache.peek_file("videos", "key", ".bin") is None
    assert make().read_bytes() == b"picture" * 50


def test_a_file_survives_a_clear_while_it_is_written():
    attempts = []

    def write(path):
        path.write_bytes(b"whole")
        attempts.append(path)
        if len(attempts) == 1:
            cache.clear()

    assert cache.file("videos", "key", ".bin", write).read_bytes() == b"whole"


def test_a_full_disk_still_gives_the_run(clip, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        for name in ("write_bytes", "mkdir", "touch"):
            patch.setattr(Path, name, full)
        run = tracking.track(clip, "pf", seed=21)
        assert run.inspect(40).box == tuple(run.boxes[40])
    assert tracking.runs.cached_run(run.recipe) is None


def test_frames_that_change_under_an_open_sequence_are_not_tracked_as_the_old_ones(folder, tmp_path):
    sequence = tracking.open_sequence(shutil.copytree(folder, tmp_path / "copy"))
    Image.new("RGB", sequence.size).save(tmp_path / "copy/img/0030.png")
    with pytest.raises(tracking.InputError, match="changed"):
        tracking.track(sequence, "pf")
    assert tracking.track(folder, "pf").metrics["success_rate"] > 0.9


def test_two_people_starting_one_run_track_it_once(clip, updates):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: tracking.track(clip, "pf"), range(2))
    assert first.divergence(second) is None
    assert len(updates) == len(clip) - 1


def test_the_cache_keeps_to_its_bound_and_evicts_the_longest_unused(monkeypatch):
    monkeypatch.setenv("TRACKLENS_CACHE_GB", "0.001")
    random = np.random.default_rng(0)
    for key in range(30):
        cache.put("blobs", key, random.bytes(100_000))
        time.sleep(0.005)
        assert cache.peek("blobs", 0)
        assert cache.size() <= 1e6
    assert cache.peek("blobs", 1) is None
    assert cache.peek("blobs", 29)


def test_a_file_larger_than_the_bound_can_still_be_used(monkeypatch):
    monkeypatch.setenv("TRACKLENS_CACHE_GB", "0.00001")
    assert cache.file("videos", 1, ".bin", lambda path: path.write_bytes(bytes(50_000))).stat().st_size == 50_000
    assert cache.peek_file("videos", 1, ".bin")


def test_clearing_leaves_the_library_and_files_of_others(clip, empty_home):
    (empty_home / "cache/theirs/work").mkdir(parents=True)
    history = tracking.runs.History("me")
    history.add(tracking.track(clip, "pf").recipe)
    assert cache.size() > 0
    cache.clear()
    assert (cache.size(), len(history.list())) == (0, 1)
    assert (empty_home / "cache/theirs/work").exists()

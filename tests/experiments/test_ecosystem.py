import json
import subprocess
import sys

import numpy as np
import pandas as pd
import psutil
import pytest

import tracking
from tests.experiments.conftest import example_tracker, python_blocks
from tests.runs.waiting import gone, until
from tracking import InputError
from tracking.analysis.sweeps import plan, sweep
from tracking.runs import Recipe, cache, cached_run, start_run
from tracking.trackers.got10k import Got10kTracker


def python(script, cwd):
    (cwd / "script.py").write_text(script)
    return subprocess.run([sys.executable, "-B", "script.py"], cwd=cwd, check=True, stdout=subprocess.PIPE).stdout


@pytest.mark.parametrize("page", ["library.md", "experiments.md"])
def test_the_manuals_examples_run(page):
    namespace = {"__name__": "builtins"}
    for block in python_blocks(page):
        exec(block, namespace)
    assert namespace["run"].metrics["auc"] > 0.3 if page == "library.md" else len(namespace["table"]) == 9


def test_got10k_drives_a_tracker_to_the_same_boxes(clip, folder):
    origin = np.array([1, 1, 0, 0])
    boxes, _ = Got10kTracker("pf", seed=2).track(sorted(folder.glob("img/*")), clip.truth[0] + origin)
    np.testing.assert_allclose(boxes - origin, tracking.track(clip, "pf", seed=2).boxes, atol=1e-9)


def test_the_manuals_tracker_runs_forks_and_reaches_the_workers(clip, tmp_path, monkeypatch):
    (tmp_path / "my_tracker.py").write_text(example_tracker())
    monkeypatch.setenv("TRACKLENS_TRACKERS", str(tmp_path / "my_tracker.py"))
    run = start_run(Recipe.of(clip, "template", parameters={"reach": 8}), "me").result(60)
    assert run.metrics["mean_overlap"] > 0.9
    assert run.inspect(40).box == tuple(run.boxes[40])
    assert run.fork(20, rate=0.2).divergence(run) is None


def test_a_tracker_defined_in_a_script_is_swept_on_other_processes(folder, tmp_path):
    ending = f"""
from tracking.analysis.sweeps import sweep
print(sweep({str(folder)!r}, "template", {{"reach": [4, 8]}}, seeds=1, workers=2)["success_rate"].tolist())"""
    assert json.loads(python(example_tracker() + ending, tmp_path)) == [1, 1]


def test_editing_a_module_that_a_tracker_imports_gives_new_runs(folder, tmp_path):
    script = f"""
import tracking
from helper import shift
class Mover(tracking.Tracker):
    def start(self, frame, box, random):
        self.unpicklable = lambda: box
        return tracking.Step(box)
    def advance(self, frame, random):
        return tracking.Step(self.unpicklable()._replace(x=shift()))
tracking.register("mover", Mover)
run = tracking.track({str(folder)!r}, "mover")
print(run.boxes[40, 0], run.inspect(40).box.x)"""
    for shift in (7, 9):
        (tmp_path / "helper.py").write_text(f"def shift(): return {shift}.0")
        assert python(script, tmp_path).split() == [b"%d.0" % shift] * 2


@pytest.mark.parametrize(("name", "tracker"), [("mkb", tracking.Tracker), ("a:b", tracking.Tracker), ("fine", dict)])
def test_a_bad_registration_is_refused(name, tracker):
    with pytest.raises(InputError):
        tracking.register(name, tracker)


def test_no_worker_outlives_a_killed_sweep(folder):
    script = f"""
from tracking.analysis.sweeps import sweep
sweep({str(folder)!r}, "pf", {{"motion": None}}, seeds=500, workers=2, progress=lambda *_: print(flush=True))"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        children = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert len(children) >= 2
    until(lambda: all(gone(child.pid) for child in children))


def test_a_dask_cluster_gives_equal_results_though_a_worker_is_killed(clip, tmp_path):
    from distributed import Client, LocalCluster

    planned = plan(clip, "pf", {"motion": [0.05, 0.1, 0.2, 0.4]}, seeds=3)
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": {"TRACKLENS_HOME": str(tmp_path / "remote")}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
        with Client(cluster) as client:
            victim = next(iter(client.run(lambda: psutil.Process().pid).values()))

        def kill_midway(done, total):
            if done == 3:
                psutil.Process(victim).kill()

        remote = planned.run(scheduler=cluster.scheduler_address, progress=kill_midway)
        assert gone(victim)
    assert any((tmp_path / "remote").rglob("output.pkl"))
    assert all(map(cached_run, planned.recipes))
    cache.clear()
    pd.testing.assert_frame_equal(remote.drop(columns=["fps", "ms"]), planned.run(1).drop(columns=["fps", "ms"]))


def test_a_bad_scheduler_address_is_explained(clip):
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        sweep(clip, "pf", {"motion": None}, scheduler="nonsense://")

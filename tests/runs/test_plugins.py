import pickle
import subprocess
import sys

import cv2
import numpy as np
import pytest

import tracking
from tracking import InputError
from tracking.errors import ReplayError
from tracking.runs import Recipe, cached_run, clear_cache, snapshots, start_run
from tracking.runs.batch import run_all

SHOW = "self.map += 1; self.show('map', self.map, box=box); self.show('count', self.index)"
MAP = "self.map = np.zeros((64, 96))"


def test_what_is_shown_is_kept_as_it_was_and_named_by_its_shape(clip, plugin):
    others = "{'curve': [1, 2], 'mask': self.map > 9, 'picture': frame, 'box': box, 'candidates': [box] * 3}"
    plugin(f"{SHOW}; [self.show(*item) for item in {others}.items()]; self.map[0] = -1", MAP)
    run = tracking.track(clip, "mine")
    assert list(run.shown_names.values()) == ["map", "number", "curve", "mask", "picture", "boxes", "boxes"]
    seen = [run.inspect(frame) for frame in (20, 21, 5)]
    assert [(each.shown["map"][9, 9], each.shown["map"][0, 0], each.shown["count"]) for each in seen] == [
        (frame, 0, frame) for frame in (20, 21, 5)
    ]
    assert (seen[0].shown_boxes, seen[0].candidates.shape) == ({"map": run.recipe.box}, (3, 4))
    assert [each.shown["map"][9, 9] for _, each in run.replay(15, 18)] == [15, 16, 17]
    np.testing.assert_array_equal(run.series["count"], [np.nan, *range(1, 50)])


def test_an_array_is_left_alone_while_nobody_looks(clip, plugin):
    lazy = "class Lazy:\n    reads = 0\n    def __array__(self, **_): Lazy.reads += 1; return np.zeros((9, 9))"
    plugin("self.show('map', Lazy()); self.show('reads', Lazy.reads)", top=lazy)
    tracker = tracking.create("mine")
    tracker.init(clip[0], clip.truth[0])
    assert [tracker.update(frame).series["reads"] for frame in clip.frames(1, 5)] == [1] * 4


@pytest.mark.parametrize(
    ("advance", "message"),
    [
        ("box = (1, 1, -5, 5)", "no negative size"),
        ("box = (np.inf, 1, 5, 5)", "must be finite"),
        ("box = (1, 2, 3)", "four numbers"),
        ("return Step(box, 37)", "from 0 to 1, not 37"),
        ("return Step(box, 1, 'fine')", "'fine' is not a valid Status"),
        ("return box", "must return a tracking.Step"),
        ("self.show('note', 'text')", "'note' must be a number"),
        ("1 / 0", r"ZeroDivisionError: division by zero \(mine.py, line 17\)"),
        ("exit(3)", "SystemExit"),
    ],
)
def test_a_bad_step_is_refused_with_the_frame_of_the_source(clip, plugin, advance, message):
    plugin(advance)
    with pytest.raises(InputError, match=f"^Mine failed on frame 11: .*{message}"):
        tracking.track(clip.trim(10), "mine")


@pytest.mark.parametrize("box", ["[np.nan] * 4", "(0, 0, 0, 0)", "None"])
def test_a_step_without_a_box_is_lost(clip, plugin, box):
    plugin(f"box = {box}")
    run = tracking.track(clip, "mine")
    assert (run.statuses[1], run.confidences[1], run.metrics["center_error"]) == ("lost", 0, np.inf)


def test_a_tracker_that_raises_or_crashes_spoils_only_its_own_runs(clip, plugin):
    plugin("1 / self.seed; self.seed == 1 and os._exit(1)")
    outcomes = dict(run_all([Recipe.of(clip, "mine", seed=seed) for seed in range(3)], workers=2))
    assert "ZeroDivisionError" in str(outcomes[0])
    assert "process died" in str(outcomes[1])
    assert len(outcomes[2]) == 50


def save(path, shift):
    if path.suffix == ".png":
        cv2.imwrite(str(path), np.full((2, 2), shift, np.uint8))
    else:
        path.write_text(f"STEP = {shift}" if path.suffix == ".py" else str(shift))


@pytest.mark.parametrize(
    ("file", "top", "shift"),
    [
        ("consts.py", "from consts import STEP", "STEP"),
        ("consts.py", "def step():\n    import consts\n    return consts.STEP", "step()"),
        ("consts.py", "", "__import__('con' + 'sts').STEP"),
        ("shift.txt", "STEP = np.loadtxt(HERE / ('shift' + '.txt'))", "STEP"),
        ("shift3.txt", "", "int((HERE / f'shift{1 + 2}.txt').read_text())"),
        ("weights.png", "", "cv2.imread(str(HERE / 'weights.png'))[0, 0, 0]"),
    ],
)
def test_runs_follow_every_file_that_a_tracker_reads(clip, plugin, updates, file, top, shift):
    path = plugin(f"box = box._replace(x={shift}); open(HERE / 'log.txt', 'a').write('.')", top=top) / file
    for value in (7, 9):
        save(path, value)
        assert tracking.track(clip, "mine").boxes[9, 0] == value
        updates.clear()
        assert tracking.track(clip, "mine").tracker_at(17)
        assert updates == [17]


def test_workers_follow_an_edit_and_a_broken_one_harms_no_other_tracker(clip, plugin):
    folder = plugin("box = box._replace(x=int((HERE / ('x' + '.txt')).read_text()))")
    recipe = Recipe.of(clip, "mine")
    for value in (7, 9):
        (folder / "x.txt").write_text(str(value))
        assert cached_run(recipe) is None
        assert start_run(recipe, "me").result(60).boxes[9, 0] == cached_run(recipe).boxes[9, 0] == value
    plugin("pass", top="import missing")
    with pytest.raises(InputError, match=r"mine.py failed to load: ModuleNotFoundError.*line 7"):
        cached_run(recipe)
    assert start_run(Recipe.of(clip, "pf"), "me").result(60)
    plugin("box = box._replace(x=3)")
    assert start_run(recipe, "me").result(60).boxes[9, 0] == 3


def test_an_imported_tracker_follows_its_data_within_and_between_programs(folder, plugin, monkeypatch):
    home = plugin("box = box._replace(x=int(open('x' + '.txt').read()))")
    monkeypatch.delenv("TRACKLENS_TRACKERS")
    script = f"""
import pathlib, sys, mine, tracking
for value in sys.argv[1:]:
    pathlib.Path("x.txt").write_text(value)
    print(int(tracking.track({str(folder)!r}, "mine").boxes[9, 0]))"""
    for values in (["7", "8"], ["9"]):
        assert subprocess.check_output([sys.executable, "-c", script, *values], cwd=home, text=True).split() == values


@pytest.mark.parametrize(
    ("start", "advance", "members"),
    [
        ("self.lock = threading.Lock()", "", ""),
        ("", "time.sleep(0.03)", ""),
        ("", "box = box._replace(x=other.random())", "checkpoints = False"),
    ],
)
def test_a_tracker_that_is_hard_to_replay_is_recorded(clip, plugin, updates, start, advance, members):
    plugin(f"{SHOW}; {advance}", f"{MAP}; {start}", members=members)
    run = tracking.track(clip.trim(0, 12), "mine")
    updates.clear()
    assert [run.inspect(frame).shown["map"][0, 0] for frame in (11, 3, 2)] == [11, 3, 2]
    assert [each.box for _, each in run.replay()] == list(map(tuple, run.boxes))
    assert not updates


def test_a_recording_keeps_within_its_bound_by_growing_coarser(clip, plugin, monkeypatch, empty_home):
    monkeypatch.setattr(snapshots, "SHOWN_BYTES", 50 * 8000)
    plugin("self.show('map', random.random((64, 96))); self.show('curve', [1, 2])", members="checkpoints = False")
    internals = tracking.track(clip, "mine").inspect(30)
    assert (internals.shown["map"].shape, internals.shown_boxes["map"]) == ((16, 24), (0, 0, 96, 64))
    assert (internals.shown["curve"].tolist(), internals.note) == ([1, 2], snapshots.COARSER)
    assert sum(path.stat().st_size for path in empty_home.glob("cache/*/shown/*/*")) < 50 * 8000


def test_a_replay_that_differs_is_never_shown_as_the_run(clip, plugin):
    plugin(f"{SHOW}; box = box._replace(x=other.uniform(0, 1e6))", MAP)
    run = tracking.track(clip, "mine")
    clear_cache()
    internals = run.inspect(20)
    assert (internals.box, internals.shown) == (tuple(run.boxes[20]), {"count": 20})
    assert "does not repeat itself" in internals.note
    assert [each.box for _, each in run.replay()] == list(map(tuple, run.boxes))
    for call in (run.tracker_at, run.fork):
        with pytest.raises(ReplayError, match="differs from the run on frame 1"):
            call(20)


def test_a_checkpoint_holds_the_declared_state_and_not_the_weights(clip, plugin, updates):
    weights = "def __init__(self, *given): super().__init__(*given); self.weights = np.ones(10**6), threading.Lock()"
    plugin(
        "box = self.box = box._replace(x=box.x + self.weights[0][0])",
        members=f"state_attributes = ('box',)\n    {weights}",
    )
    run = tracking.track(clip, "mine")
    updates.clear()
    assert run.fork(40, seed=1).divergence(run) is None
    assert updates[0] == 33
    assert len(pickle.dumps(run.tracker_at(5))) < 1000


def test_a_plugin_runs_on_a_dask_cluster_that_was_started_without_it(clip, plugin, monkeypatch, tmp_path):
    from distributed import LocalCluster

    folder = plugin("box = box._replace(x=STEP / self.seed)", top="from consts import STEP")
    (folder / "consts.py").write_text("STEP = 6")
    monkeypatch.setitem(sys.modules, "__main__", type(sys)("__main__"))  # Its workers would run Streamlit's last page.
    env = {"TRACKLENS_HOME": str(tmp_path / "remote"), "TRACKLENS_TRACKERS": ""}
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50, "env": env}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        recipes = [Recipe.of(clip, "mine", seed=seed) for seed in range(3)]
        outcomes = dict(run_all(recipes, scheduler=cluster.scheduler_address))
    assert "ZeroDivisionError" in str(outcomes[0])
    assert [outcomes[seed].boxes[9, 0] for seed in (1, 2)] == [6, 3], outcomes
    assert all(map(cached_run, recipes[1:]))
    assert any(tmp_path.glob("remote/cache/*/runs/*"))

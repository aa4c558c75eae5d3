"""Each protocol against got10k's own experiment on the same files, or against a case worked from its source."""

import numpy as np
import pytest
from got10k.datasets import VOT
from got10k.experiments import ExperimentGOT10k, ExperimentVOT, vot

import tracking
from tests.clips import moving_square, write_images
from tracking import InputError
from tracking.analysis.protocols import PROTOCOLS
from tracking.analysis.reports import overall
from tracking.analysis.results import basis
from tracking.analysis.sweeps import plan_benchmark
from tracking.sequences import find_sequences

NO_BOX = [np.nan] * 4


def write_sequence(folder, count, origin=1, **side_files):
    frames, truth = moving_square(count)
    truth[:, :2] += origin
    write_images(folder, frames, pattern="{:08d}.jpg")
    np.savetxt(folder / "groundtruth.txt", truth, "%g", ",")
    for name, values in side_files.items():
        np.savetxt(folder / name, values, "%d")
    return truth


def mean(table, measure):
    return tracking.summarize(table, measure)["mean"][0]


def test_got10k_data_is_scored_as_got10k_scores_it(tmp_path, monkeypatch):
    random, names = np.random.default_rng(0), {"GOT-10k_Val_000001": 12, "GOT-10k_Val_000002": 40}
    for name, count in names.items():
        cover = np.append(8, random.integers(0, 4, count - 1))
        labels = {"cover.label": cover, "absence.label": cover * 0, "cut_by_image.label": cover * 0}
        truth = write_sequence(tmp_path / "val" / name, count, **labels)
        (tmp_path / "val" / name / "meta_info.ini").write_text("[METAINFO]\nresolution: (96, 64)")
        results = tmp_path / "results" / "GOT-10k" / "Rival" / name
        results.mkdir(parents=True)
        for repeat in (1, 2):
            boxes = truth + random.uniform(-1, 1, truth.shape) * random.choice([1, 4, 15], (count, 1))
            boxes[3, 2:] = 200  # Far past the picture.
            np.savetxt(results / f"{name}_00{repeat}.txt", boxes, "%.3f", ",")
        np.savetxt(results / f"{name}_time.txt", np.ones((count, 2)), delimiter=",")
    (tmp_path / "val" / "list.txt").write_text("\n".join(names))
    monkeypatch.setattr(ExperimentGOT10k, "plot_curves", lambda *_: None)
    experiment = ExperimentGOT10k(str(tmp_path), "val", str(tmp_path / "results"), str(tmp_path / "reports"))
    theirs = experiment.report(["Rival"])["Rival"]["overall"]

    table = tracking.benchmark(find_sequences(tmp_path / "val"), [], rivals=tmp_path / "results", seeds=2)
    ours = [mean(table, name) for name in ("mean_overlap", "success_rate", "success_rate_75")]
    assert ours == pytest.approx([theirs["ao"], theirs["sr"], theirs["succ_curve"][75]])
    [curve] = tracking.figures.success_plot(table).data
    np.testing.assert_allclose(curve.y, theirs["succ_curve"], atol=1e-6)
    assert curve.name == f"Rival [{theirs['ao']:.3f}]"
    assert overall(table).cells.columns.tolist()[:4] == ["Tracker", "AO", "SR at 0.5", "SR at 0.75"]
    assert basis(table).startswith("GOT-10k protocol, 2 sequences")


def test_lasot_divides_by_all_frames_and_normalises_the_error(clip):
    truth = [(10, 10, 20, 10)] * 5 + [NO_BOX, (-1, 10, 20, 10), NO_BOX]
    boxes = [
        (60, 40, 5, 5),  # The first frame is a hit whatever it holds.
        (13, 10, 20, 10),  # Overlap 17/23, and 0.15 of the width away.
        NO_BOX,  # Repeats the last.
        (10, 13, 20, 10),  # Overlap 7/13, and 0.3 of the height away.
        (40, 10, 20, 10),
        (10, 10, 20, 10),  # Absent: no hit, but in the divisor.
        (70, 40, 20, 10),  # The truth starts outside the picture: a miss for success, and a hit for precision.
        (10, 10, 20, 10),  # Unlabelled: nothing.
    ]
    sequence = clip.trim(0, 8).with_truth(truth, [True] * 7 + [False])
    scores = PROTOCOLS["lasot"].score(tracking.import_result(sequence, boxes))
    expected = {"auc": (20 + 15 + 15 + 11) / 21 / 7, "precision": 5 / 7, "norm_precision": 4 / 7, "scored": 7}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_lasot_data_gets_its_protocol_unless_it_is_mixed_with_other_data(tmp_path, clip):
    write_sequence(tmp_path / "cat-1", 6, **{"full_occlusion.txt": [0] * 6, "out_of_view.txt": [0] * 6})
    lasot = tracking.open_sequence(tmp_path / "cat-1")
    assert [plan_benchmark(clips, ["pf"]).protocol.name for clips in ([lasot], [lasot, clip])] == ["lasot", "otb"]
    with pytest.raises(InputError, match="no protocol 'ope'"):
        plan_benchmark(lasot, ["pf"], protocol="ope")


class Still(tracking.Tracker):
    """Stays where it starts, so the square leaves it every twenty frames or so."""

    def start(self, frame, box, random):
        self.place = box
        return tracking.Step(box)

    def advance(self, frame, random):
        return tracking.Step(self.place)


class TheirStill:
    name, is_deterministic = "Theirs", True

    def init(self, image, box):
        self.place = box

    def update(self, image):
        return self.place


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_vots_restarts_equal_got10ks_for_a_tracker_and_for_its_result_files(tmp_path, monkeypatch):
    for name, count in (("short", 30), ("long", 64)):
        write_sequence(tmp_path / "vot" / name, count, 0, **{"camera_motion.tag": [0] * count})
    (tmp_path / "vot" / "list.txt").write_text("short\nlong")
    monkeypatch.setattr(np, "NaN", np.nan, raising=False)
    monkeypatch.setattr(vot, "VOT", lambda *place, **options: VOT(*place, **options | {"download": False}))
    overlap = vot.poly_iou
    monkeypatch.setattr(vot, "poly_iou", lambda *pair, **bound: overlap(*pair, **bound)[0])  # For today's NumPy.
    folders = {"result_dir": str(tmp_path / "results"), "report_dir": str(tmp_path / "reports")}
    experiment = ExperimentVOT(str(tmp_path / "vot"), experiments="supervised", **folders)
    experiment.run(TheirStill())
    theirs = experiment.report(["Theirs"])["Theirs"]

    tracking.register("still", Still)
    clips = find_sequences(tmp_path / "vot")
    planned = plan_benchmark(clips, ["still"], rivals=tmp_path / "results", protocol="vot", seeds=1)
    table = planned.run(workers=1)
    assert tracking.summarize(table, "mean_overlap")["mean"].tolist() == pytest.approx([theirs["accuracy"]] * 2)
    assert table.groupby("tracker")["failures"].sum().to_dict() == dict.fromkeys(["still", "Theirs"], 3)
    assert theirs["robustness"] == 3
    assert [fork.frame for fork in planned.at_hand(0).recipe.interventions] == [26, 52]

    tracking.save_results(planned.runs(table[:2]), tmp_path / "saved")
    again = tracking.benchmark(clips, [], rivals=tmp_path / "saved", protocol="vot", seeds=1, workers=1)
    assert again["mean_overlap"].tolist() == pytest.approx(table["mean_overlap"][:2].tolist())


def test_a_one_pass_result_is_not_scored_as_if_it_had_been_restarted(clip):
    with pytest.raises(InputError, match="failure on frame 21, so it was not made with VOT's restarts"):
        PROTOCOLS["vot"].score(tracking.import_result(clip, [clip.truth[0]] * 50))

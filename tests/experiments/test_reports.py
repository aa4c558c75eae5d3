import io
import json
import shutil
import subprocess
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import tracking
from tests.clips import moving_square, write_images
from tracking import InputError, cli, figures
from tracking.analysis import reports, saved
from tracking.analysis.axes import restored_tracker, tracker_values
from tracking.analysis.noise import verdict
from tracking.analysis.papers import PublishedTable
from tracking.analysis.results import basis, failures
from tracking.analysis.rivals import read_rivals
from tracking.exports.tables import table_latex, table_markdown
from tracking.figures.inspection.catalog import experiments
from tracking.sequences import find_sequences

ODD_NAME = "[a]_R&D 50% {é} $x$ 日 #1"
SHIFTS = {"Near": {"Bolt": 1, "Deer": 2, "Woman": 9}, ODD_NAME: {"Bolt": 6, "Deer": 30, "Woman": 0}}
TRUTH = moving_square(12)[1]


def write_result(path, shift, rows=slice(None)):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, (TRUTH + np.array([1 + shift, 1, 0, 0]))[rows], "%g", ",")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("paper")
    for name, attributes in (("Bolt", "OCC, FM"), ("Deer", "FM"), ("Woman", "OCC")):
        (write_images(root / "otb" / name, *moving_square(12)) / "attrs.txt").write_text(attributes)
        for rival, shifts in SHIFTS.items():
            write_result(root / "rivals" / rival / f"{name}.txt", shifts[name])
    return root


@pytest.fixture
def clips(data):
    return find_sequences(data / "otb")


@pytest.fixture
def table(data, clips):
    return tracking.benchmark(clips, [], rivals=data / "rivals", seeds=1)


def test_one_command_gives_the_plots_and_a_table_that_compiles(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    options = ["--rivals", data / "rivals", "--tracker", "pf", "--seeds", 1, "--workers", 1, "--causes"]
    assert cli.main(list(map(str, ["benchmark", data / "otb", *options, "--report", "paper"]))) == 0
    assert "OTB protocol, 3 sequences, 36 scored frames, 1 seed." in capsys.readouterr().out
    paper, rows = tmp_path / "paper", pd.read_csv("benchmark.csv")
    for plot in ("success", "precision"):
        assert Image.open(paper / f"{plot}.png").size == (1280, 880)
        assert ElementTree.parse(paper / f"{plot}.svg").getroot().tag.endswith("svg")
    near = rows[rows["tracker"] == "Near"]["auc"].mean()
    assert f"Near [{near:.3f}]" in (paper / "success.svg").read_text("utf-8")
    assert f"Near & {near:.3f} &" in (paper / "overall.tex").read_text()
    assert pd.read_csv(paper / "causes.csv").set_index("Tracker")["Frames lost"][ODD_NAME] >= 11
    if not shutil.which("pdflatex"):
        pytest.skip("The rest needs pdflatex.")
    tables = "".join(rf"\input{{{name}.tex}}" for name in ("sequences", "attributes", "causes"))
    document = (paper / "results.tex").read_text().replace(r"\centering", tables)
    (paper / "all.tex").write_text(document)
    subprocess.run(["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"], cwd=paper, check=True)


def test_a_benchmark_never_writes_over_its_rivals(data, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for option, path in (("--results", data / "rivals"), ("--out", data / "rivals" / "Near" / "Deer.txt")):
        assert cli.main(list(map(str, ["benchmark", data / "otb", "--rivals", data / "rivals", option, path]))) == 2
        assert "could replace the rivals' results" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("patterns", "repeats"),
    [
        (["{t}/{s}.txt", "{t}/times/{s}_time.txt"], 1),
        (["{t}/{s}.txt", "{t}+2/{s}.txt"], 2),
        (["GOT/{t}/{s}/{s}_001.txt", "GOT/{t}/{s}/{s}_002.txt", "GOT/{t}/{s}/{s}_time.txt"], 2),
        (["{t}/baseline/{s}/{s}_001.txt"], 1),
        (["{t}_tracking_result/{s}.txt"], 1),
        (["{s}_{t}.txt"], 1),
    ],
)
@pytest.mark.parametrize("trackers", [["A"], ["A", "B"]])
def test_rivals_are_found_in_each_toolkits_layout(clips, tmp_path, patterns, repeats, trackers):
    for pattern in patterns:
        for shift, tracker in enumerate(trackers):
            write_result(tmp_path / "in" / pattern.format(t=tracker, s="jogging-2"), shift)
    for source in (tmp_path / "in", shutil.make_archive(tmp_path / "all", "zip", tmp_path / "in")):
        rivals = read_rivals(source, [clips[0].changed(name="Jogging.2")])
        found = {rival.name: [recipe.box.x for recipe in rival.results[0]] for rival in rivals}
        assert found == {tracker: [4 + shift] * repeats for shift, tracker in enumerate(trackers)}


def test_a_rival_that_lacks_a_sequence_is_named_and_not_ranked(clips, tmp_path):
    for name in ("Bolt", "Deer", "Woman"):
        write_result(tmp_path / "in" / "Whole" / f"{name}.txt", 5)
    write_result(tmp_path / "in" / "Picky" / "Bolt.txt", 0)
    (tmp_path / "in" / "Picky" / "Deer.txt").write_text("nonsense")
    table = tracking.benchmark(clips, [], rivals=tmp_path / "in", seeds=1)
    assert tracking.summarize(table).set_index("tracker")["verdict"].to_dict() == {"Picky": "failed", "Whole": "best"}
    assert failures(table)[1] == "Picky failed on Woman: It has no result file for this sequence."
    assert [curve.name[:5] for curve in figures.success_plot(table).data] == ["Whole"]
    with pytest.raises(InputError, match=r"no result for these sequences, such as TRACKER/Other\.txt"):
        read_rivals(tmp_path / "in", [clips[0].changed(name="Other")])


def test_the_plots_have_a_curve_for_each_tracker_from_runs_or_a_saved_table(clips, table):
    runs = [
        tracking.import_result(clip, TRUTH + np.array([shifts[clip.name], 0, 0, 0]), name)
        for name, shifts in SHIFTS.items()
        for clip in clips
    ]
    auc = np.mean([run.metrics["auc"] for run in runs[:3]])
    for results in (runs, table, pd.read_csv(io.StringIO(table.to_csv(index=False)))):
        near, _ = figures.success_plot(results).data
        assert (near.name, near.y.mean()) == (f"Near [{auc:.3f}]", pytest.approx(auc, abs=1e-6))
        assert figures.precision_plot(results).data[1].y[20] == pytest.approx(2 / 3)
    with pytest.raises(InputError, match="has no run on Woman"):
        figures.success_plot(runs[:-1])


def test_sequences_are_sorted_by_where_one_loses_and_scored_by_attribute(table):
    for measure in ("auc", "center_error"):
        cells = reports.by_sequence(table, measure, gap=("Near", ODD_NAME)).cells
        assert cells["Sequence"].tolist() == ["Woman", "Bolt", "Deer", "Mean"]
    attributes = reports.by_attribute(table, "center_error").cells
    assert attributes.to_numpy().tolist() == [["Fast motion", 2, 1.5, 18], ["Occlusion", 2, 5, 3]]


def test_an_estimated_path_is_called_one_and_ranks_no_tracker(data, clips):
    clips[1] = clips[1].with_truth(clips[1].truth, estimated=True)
    table = tracking.benchmark(clips, [], rivals=data / "rivals", seeds=1)
    assert tracking.summarize(table, "center_error")["mean"].tolist() == [5, 3]
    cells = reports.by_sequence(table, "center_error").cells
    assert cells[["Sequence", "Near"]].to_numpy().tolist()[1::2] == [["Deer (estimate)", 2], ["Mean", 5]]
    assert "Scores on Deer are estimates" in basis(table)
    assert verdict(table[table["estimated"]]) == "Trackers are not ranked on estimates alone."
    swept = tracking.sweep(clips[1], "pf", {"particles": [20, 30]}, seeds=1, workers=1)
    assert "highest estimated AUC" in verdict(swept)


def test_published_figures_stand_beside_ours_with_their_means(clips):
    printed = PublishedTable("Table", "center_error", ("pf", "IVT"), {"Deer": (10, 1), "Woman": (20, 2)})
    table = tracking.benchmark(clips, ["pf", "pf:bins=4"], seeds=1, workers=1)
    cells = reports.by_sequence(table, "center_error", [printed], rivals=True).cells
    assert cells.columns.tolist() == ["Sequence", "PF", "PF · bins 4", "PF (published)", "IVT (published)"]
    assert cells["PF (published)"].fillna(0).tolist() == [0, 10, 20, 0, 15]
    assert cells["PF"]["Mean of the 2 published"] == pytest.approx(cells["PF"][["Deer", "Woman"]].mean())


@pytest.mark.parametrize("name", experiments())
def test_each_paper_experiment_varies_what_it_names_under_the_paper_preset(clip, name):
    experiment = experiments()[name]
    planned = experiment.plan([clip], seeds=1)
    assert set(experiment.missing) <= {"oab"}
    assert experiment.reference in experiment.values
    assert all(len(row) == len(experiment.table.methods) for row in experiment.table.rows.values())
    assert all(recipe.preset == "paper" for recipe in planned.recipes if recipe.entry.paper)
    settings = {(recipe.entry.family, recipe.parameters_at(0)) for recipe in planned.recipes}
    assert len(settings) == len(experiment.values) - len(experiment.missing)


def test_a_stand_in_is_called_one_beside_the_published_figure(clip):
    experiment = experiments()["wmil-table3"]
    table = experiment.plan([clip.changed(name="Faceocc2")], seeds=1).table({})
    cells = reports.by_sequence(table, "success_rate", [experiment.table]).cells
    assert cells.columns.tolist()[3:5] == ["SPT paper (stand-in)", "SPT (published)"]
    assert cells["WMIL (published)"].tolist() == [0.81, 0.81]


def test_names_stay_text_in_markdown_and_latex():
    sheet = reports.Sheet("t", "50% <b>", pd.DataFrame({"Run": [r"a|b \input{x} ü"], "Error": [np.inf]}))
    assert table_markdown(sheet).splitlines()[2:] == [r"| a\|b \\input{x} ü | ∞ |", "", r"50% \<b\>"]
    assert r"a$|$b \textbackslash{}input\{x\} \"{u} & $\infty$ \\" in table_latex(sheet)


def test_every_chart_of_results_saves_from_python(clip, tmp_path):
    table = tracking.sweep(clip.trim(0, 8), "pf", {"motion": [0.1, 0.2], "bins": [4, 8]}, seeds=2, workers=1)
    charts = {
        "Bins": figures.sweep_figure(table),
        "Motion": figures.sweep_figure(table[table["bins"] == 4].drop(columns="bins")),
        "Overlap": figures.overlap_over_time([tracking.import_result(clip, clip.truth)]),
    }
    for label, figure in charts.items():
        tracking.save_chart(figure, tmp_path / "chart.svg")
        assert label in (tmp_path / "chart.svg").read_text("utf-8")
    with pytest.raises(InputError, match="must end in"):
        tracking.save_chart(charts["Bins"], tmp_path / "chart.jpg")


def test_saved_experiments_are_listed_and_go_with_their_clips_and_result_files():
    mine, theirs = saved.SavedExperiments("me"), saved.SavedExperiments("them")
    with zipfile.ZipFile(archive := io.BytesIO(), "w"):
        pass
    token = mine.keep_results("../rivals", archive.getvalue())
    first = saved.SavedExperiment("compare", ("upload:a", "demo:walk"), {"rivals": token}, time=1)
    second = saved.SavedExperiment("sweep", ("demo:walk",), {"x": "motion"}, time=2)
    for store, experiment in ((mine, first), (mine, second), (theirs, first)):
        store.add(experiment)
    (mine.folder / "later.json").write_text(json.dumps({"format": 2}))
    assert (mine.listed(), saved.kept_results(token).name) == ([second, first], "_rivals.zip")

    saved.forget_experiments(lambda source: source == "upload:a")
    assert (mine.listed(), theirs.listed()) == ([second], [])
    with pytest.raises(InputError, match="has been deleted"):
        saved.kept_results(token)
    theirs.adopt("me")
    assert (mine.listed(), theirs.listed()) == ([], [second])


def test_a_saved_tracker_keeps_its_values_when_its_preset_is_retuned():
    today = tracker_values("pf:bins=4")
    assert restored_tracker("pf:bins=4", today) == ("pf:bins=4", [])
    assert restored_tracker("pf:bins=4", today | {"particles": 77, "gone": 1}) == ("pf:bins=4:particles=77", ["gone"])

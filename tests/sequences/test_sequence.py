"""What a sequence knows about its frames survives trimming, pickling and references."""

import ast
import graphlib
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import tracking.sequences
from tracking import InputError, open_sequence
from tracking.sequences import SequenceRef
from tracking.sequences.scenes import DEMOS

BOX, NONE = [1, 2, 3, 4], [np.nan] * 4


@pytest.fixture(scope="module")
def clip():
    return open_sequence(f"demo:{next(iter(DEMOS))}").trim(10, 14)


def test_a_frame_has_a_box_or_is_absent_or_is_unlabelled(clip):
    marked = clip.with_truth([BOX, NONE, BOX, BOX], [True, True, False, True], estimated=True).trim(1)
    stored = SequenceRef.from_json(json.loads(json.dumps(marked.ref.to_json()))).open()
    for sequence in (marked, stored, pickle.loads(pickle.dumps(marked))):
        np.testing.assert_array_equal(sequence.truth, [NONE, NONE, BOX])
        assert sequence.labelled.tolist() == [True, False, True]
        assert sequence.estimated
        np.testing.assert_allclose(sequence.times, np.array([11, 12, 13]) / clip.fps)


def test_all_frames_are_labelled_unless_said_and_none_without_truth(clip):
    assert clip.labelled.all()
    assert clip.with_truth([BOX, NONE, BOX, BOX]).labelled.all()
    assert not clip.with_truth(None).ref.open().labelled.any()
    assert clip.with_truth(clip.truth, estimated=True).ref.open().estimated
    with pytest.raises(InputError, match="each of the 4 frames"):
        clip.with_truth(clip.truth, [0, 3])


def test_a_reference_of_format_1_opens(clip):
    stored = {"source": clip.ref.source, "name": "a", "fingerprint": clip.fingerprint, "start": 10, "stop": 12}
    sequence = SequenceRef.from_json(stored | {"id": "", "truth": "1.0,2.0,3.0,4.0 nan,nan,nan,nan"}).open()
    np.testing.assert_array_equal(sequence.truth, [BOX, NONE])
    assert sequence.labelled.all()
    assert not sequence.estimated


def test_the_package_has_no_circle_of_imports():
    """Imports inside functions count too. A name from a lazy package counts as all that the package offers."""
    root = Path(tracking.sequences.__file__).parent
    modules = {}
    for path in sorted(root.rglob("*.py*"), key=lambda path: path.suffix):
        if path.suffix in (".py", ".pyi"):
            parts = path.relative_to(root.parents[1]).with_suffix("").parts
            modules[".".join(parts).removesuffix(".__init__")] = ast.parse(path.read_text("utf-8"))
    needs = {name: set() for name in modules}
    for name, tree in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                needs[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                package = f"{name}.{node.module}" if node.level else node.module
                inner = (f"{package}.{alias.name}" for alias in node.names)
                needs[name] |= {module if module in modules else package for module in inner}
    assert "tracking.sequences.images" in needs["tracking.sequences.sources"]
    graphlib.TopologicalSorter(needs).prepare()

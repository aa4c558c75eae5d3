import hashlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

from tracking.errors import InputError
from tracking.geometry import centers, overlap
from tracking.sequences.scenes import DEMOS, Scene, open_scene, read_scene, reader
from tracking.sequences.scenes import settings as choices
from tracking.sequences.scenes.backdrops import BACKDROPS
from tracking.sequences.scenes.film import Film
from tracking.sequences.scenes.subjects import SUBJECTS

SLIDERS = [name for name, declaration in Scene.declarations().items() if declaration.high == 1]


def target_pixels(settings, index):
    """How much of each pixel the target covers, found by drawing it once in black and once in white."""
    film = Film(settings)
    subject, pictures = film.subject, []
    assert film.facts is not None
    for level in (0, 1):

        class Flat:
            @staticmethod
            def sprite(look, pose, level=level):
                alpha = subject.sprite(0, pose)[..., 3:]
                return np.dstack([alpha * (level if look == film.look else 0)] * 3 + [alpha])

        film.subject = Flat
        pictures.append(film.frame(index).astype(int))
    return (pictures[1] - pictures[0])[..., 1] / 255


def bounds(coverage):
    y, x = np.nonzero(coverage > 0.25)
    return np.array([x.min(), y.min(), x.max() + 1, y.max() + 1])


def edges(box):
    return np.array([*box[:2], *(box[:2] + box[2:])])


@pytest.mark.parametrize("resolution", [180, 360, 720])
@pytest.mark.parametrize("subject", ["ball", "drone", "cup", "coin", "shuttle"])
def test_truth_bounds_the_pixels_of_a_turning_growing_target(subject, resolution):
    settings = Scene(subject, "space", speed=0, scale=0.5, rotation=0.6, shake=0.1, resolution=resolution)
    for index in (0, 50, 130):
        seen, truth = bounds(target_pixels(settings, index)), edges(settings.facts.truth[index])
        assert seen == pytest.approx(truth, abs=1 + resolution / 360)


def test_a_walkers_box_bounds_its_whole_stride():
    settings = Scene(speed=0.15)
    seen = np.array([bounds(target_pixels(settings, i)) - edges(settings.facts.truth[i]) for i in range(50)])
    assert seen[:, :2].min(axis=0) == pytest.approx(0, abs=2)
    assert seen[:, 2:].max(axis=0) == pytest.approx(0, abs=2)
    assert np.ptp(seen[:, 2]) > 8, "the legs must move"


@pytest.mark.parametrize("obstacle", [{"occlusion": 0.7}, {"distractor": 1e-6}, {"leaving": 0.5}])
def test_visible_share_matches_the_pixels(obstacle):
    plain = Scene("cup", "table", frames=90)
    settings, whole = plain.changed(**obstacle), target_pixels(plain, 0).sum()
    seen = np.array([target_pixels(settings, index).sum() / whole for index in range(0, 90, 3)])
    assert seen.min() < 0.7
    assert seen == pytest.approx(settings.facts.visible[::3], abs=0.04)
    assert np.array_equal(np.isnan(settings.open().truth[:, 0]), settings.facts.visible == 0)


def test_only_a_wide_occluder_makes_the_target_absent():
    assert not np.isnan(Scene("coin", occlusion=0.4).facts.truth).any()
    assert np.isnan(Scene("coin", occlusion=0.6).facts.truth).any()
    assert np.isnan(Scene("coin", occlusion=0.6, frames=30).facts.truth).any()


def test_a_target_that_leaves_comes_back():
    visible = Scene("coin", leaving=0.5, frames=100).facts.visible
    assert (visible[35:56] == 0).all()
    assert visible[0] == visible[-1] == 1


def test_a_jump_lands_on_the_middle_frame():
    steps = np.linalg.norm(np.diff(centers(Scene(jump=0.8, frames=100).facts.boxes), axis=0), axis=1)
    assert steps[49] > 120
    assert np.delete(steps, 49).max() < 4


def test_the_distractor_starts_apart_and_overtakes_halfway():
    facts = Scene(distractor=1, frames=100).facts
    shared = overlap(facts.boxes, facts.distractor)
    assert (shared[0], shared.argmax(), shared[-1]) == (0, 50, 0)
    assert np.isnan(Scene().facts.distractor).all()


@pytest.mark.parametrize("name", SLIDERS)
def test_every_slider_changes_the_picture(name):
    base = Scene(frames=40, resolution=90)
    assert not np.array_equal(base.open()[20], base.changed(**{name: 0.8}).open()[20])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.builds(
        Scene,
        subject=st.sampled_from(choices.SUBJECTS),
        backdrop=st.sampled_from(choices.BACKDROPS),
        frames=st.sampled_from([1, 2, 3, 30, 90]),
        resolution=st.sampled_from([90, 91, 200]),
        seed=st.integers(0, 3),
        **dict.fromkeys(SLIDERS, st.sampled_from([0, 0.01, 0.5, 1])),
    )
)
def test_any_scene_renders_and_starts_with_the_target_in_view(settings):
    assert read_scene(settings.source) == settings
    sequence = settings.open()
    assert np.isfinite(settings.facts.boxes).all()
    assert settings.facts.visible[0] > 0.8
    for index in (0, len(sequence) // 2, -1):
        assert sequence[index].shape == (settings.resolution, sequence.size[0], 3)
        assert sequence[index].dtype == np.uint8


def test_frames_are_equal_in_any_order_on_any_thread_and_in_another_process():
    settings = Scene(frames=12, resolution=120, **dict.fromkeys(SLIDERS, 0.4))
    frames = list(settings.open())
    with ThreadPoolExecutor(4) as pool:
        backwards = list(pool.map(Film(settings).frame, range(11, -1, -1)))
    assert np.array_equal(frames, backwards[::-1])
    program = (
        f"import hashlib, tracking.sequences.scenes as s; clip = s.open_scene({settings.source!r});"
        "print(clip.fingerprint, hashlib.sha256(clip[7].tobytes()).hexdigest())"
    )
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [settings.open().fingerprint, hashlib.sha256(frames[7].tobytes()).hexdigest()]


def test_fingerprint_follows_the_settings_and_the_generators_code(tmp_path, monkeypatch):
    assert open_scene("demo:walk").fingerprint == DEMOS["walk"].scene.open().fingerprint
    assert Scene(seed=1).open().fingerprint != Scene().open().fingerprint
    monkeypatch.setattr(reader, "__file__", str(tmp_path / "reader.py"))
    monkeypatch.setattr(reader, "_generator_digest", reader._generator_digest.__wrapped__)
    fingerprints = set()
    for code in ("SHADOW = 1", "SHADOW = 2"):
        (tmp_path / "paint.py").write_text(code)
        fingerprints.add(Scene().open().fingerprint)
    assert len(fingerprints) == 2


def test_a_scene_is_named_after_its_demo_or_its_settings():
    assert DEMOS["fast"].scene.open().name == "A bouncing ball"
    assert Scene("cup", "table", blur=0.5).open().name == "Cup (table), blur 0.5"


def test_a_link_keeps_its_meaning():
    """A link leaves out what is at its default, so the defaults can never change."""
    defaults = {"subject": "walker", "backdrop": "street", "speed": 0.2, "frames": 180, "resolution": 360, "seed": 0}
    assert read_scene("scene:").values() == dict.fromkeys(SLIDERS, 0) | defaults
    assert read_scene("scene: Subject = Cup, blur=.50,").source == "scene:subject=cup,blur=0.5"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("demo:wlak", "no demo 'wlak'. Choose from walk"),
        ("scene:ocluson=1", "no setting 'ocluson'"),
        ("scene:self=1", "no setting 'self'"),
        ("scene:blur=2", "blur must be between 0 and 1"),
        ("scene:blur=0,5", "decimal point"),
        ("scene:blur=1,blur=0", "sets blur twice"),
        ("scene:frames=1e9", "frames must be between"),
        ("scene:subject=cat", "one of walker"),
    ],
)
def test_a_bad_source_names_its_fault(source, message):
    with pytest.raises(InputError, match=message):
        open_scene(source)


def test_the_choices_are_the_subjects_and_backdrops_that_exist():
    assert (tuple(SUBJECTS), tuple(BACKDROPS)) == (choices.SUBJECTS, choices.BACKDROPS)


def test_every_photograph_is_free_to_use_and_credited():
    code = "".join(path.read_text("utf-8") for path in Path(reader.__file__).parent.glob("*.py"))
    manual = (Path(__file__).parents[2] / "docs" / "scenes.md").read_text("utf-8")
    used = [path for path in Path(skimage.data.__file__).parent.iterdir() if f'"{path.name}"' in code]
    assert len(used) >= 6
    for path in used:
        notes = getattr(skimage.data, path.stem).__doc__
        assert any(terms in notes for terms in ("CC0", "public domain")), path.name
        assert f"`{path.name}`" in manual

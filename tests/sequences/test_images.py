import pickle
import shutil
import zipfile

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from tests.clips import moving_square, write_images, write_zip
from tracking import InputError, limits, open_sequence
from tracking.sequences import SequenceRef
from tracking.storage import cache_folder

FRAMES, BOXES = moving_square(12)


def test_names_sort_naturally_in_any_case_and_script(tmp_path):
    folder = tmp_path / "séquence 序列"
    folder.mkdir()
    for number, frame in enumerate(FRAMES, 1):
        Image.fromarray(frame).save(folder / (f"Кадр{number}.PNG" if number % 2 else f"кадр{number}.bmp"))
    sequence = open_sequence(folder)
    assert sequence.name == "séquence 序列"
    assert np.array_equal(list(sequence), FRAMES)


def test_jpeg_pixels_equal_opencvs(tmp_path):
    write_images(tmp_path, FRAMES[:1], pattern="{}.jpg")
    assert np.array_equal(open_sequence(tmp_path)[0], cv2.imread(str(tmp_path / "1.jpg"))[..., ::-1])


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA"])
def test_every_mode_becomes_rgb(tmp_path, mode, suffix):
    image = Image.fromarray(FRAMES[0]).convert(mode)
    image.save(tmp_path / f"1.{suffix}")
    assert np.array_equal(open_sequence(tmp_path)[0], image.convert("RGB"))


@pytest.mark.parametrize("channels", [(), (3,)])
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_sixteen_bits_are_scaled_once_for_the_whole_sequence(tmp_path, channels, suffix):
    for number, peak in enumerate([1000, 4000, 2000]):
        pixels = np.zeros((4, 4, *channels), np.uint16)
        pixels[0, :2] = np.reshape([800, peak], (2, *[1] * len(channels)))
        cv2.imwrite(str(tmp_path / f"{number}.{suffix}"), pixels)
    assert [frame[0, :2, 0].tolist() for frame in open_sequence(tmp_path)] == [[51, 64], [51, 255], [51, 128]]


def test_full_range_sixteen_bit_colour_keeps_its_values(tmp_path):
    cv2.imwrite(str(tmp_path / "1.png"), FRAMES[0][..., ::-1].astype(np.uint16) * 257)
    assert np.array_equal(open_sequence(tmp_path)[0], FRAMES[0])


@pytest.mark.parametrize("compression", [None, "tiff_lzw"])
def test_tiff_pages_are_frames(tmp_path, compression):
    images = [Image.fromarray(frame) for frame in FRAMES]
    images[0].save(tmp_path / "a.tif", save_all=True, append_images=images[1:], compression=compression)
    sequence = open_sequence(tmp_path / "a.tif")
    assert np.array_equal([sequence[index] for index in reversed(range(12))], FRAMES[::-1])


@pytest.mark.parametrize(("kind", "values"), [(np.uint16, [7000, 7100, 7500]), (np.float32, [-1, -0.6, 1])])
def test_a_deep_tiff_stack_shares_one_scale(tmp_path, kind, values):
    images = [Image.fromarray(np.full((4, 4), value, kind)) for value in values]
    images[0].save(tmp_path / "a.tif", save_all=True, append_images=images[1:])
    assert [frame[0, 0, 0] for frame in open_sequence(tmp_path / "a.tif")] == [0, 51, 255]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", [2, 3, 6, 8])
def test_exif_orientation_is_applied(tmp_path, suffix, orientation):
    image = Image.fromarray(FRAMES[0])
    image.getexif()[0x0112] = orientation
    image.save(tmp_path / f"1.{suffix}", exif=image.getexif(), quality=100, lossless=True)
    sequence, expected = open_sequence(tmp_path), ImageOps.exif_transpose(image)
    assert sequence.size == expected.size
    assert np.abs(sequence[0] - np.array(expected, float)).mean() < 3


def test_a_frame_of_another_size_is_named(tmp_path):
    write_images(tmp_path, [*FRAMES[:3], FRAMES[3][:50], *FRAMES[4:]])
    with pytest.raises(InputError, match=r"0004\.png is 96×50, but the first frame, 0001\.png, is 96×64"):
        open_sequence(tmp_path)


@pytest.mark.parametrize("suffix", ["jpg", "png"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.7])
def test_an_unreadable_frame_is_named(tmp_path, suffix, kept):
    write_images(tmp_path, FRAMES, pattern="{}." + suffix)
    data = (path := tmp_path / f"5.{suffix}").read_bytes()
    path.write_bytes(data[: int(len(data) * kept)])
    with pytest.raises(InputError, match=f"5.{suffix} cannot be read"):
        list(open_sequence(tmp_path))


def test_a_missing_number_is_pointed_out(tmp_path):
    (write_images(tmp_path, FRAMES) / "img/0007.png").unlink()
    assert open_sequence(tmp_path).notes == ("The file numbers skip 7.",)


def test_a_zip_with_a_wrapper_and_clutter_equals_its_folder(tmp_path):
    folder = write_images(tmp_path / "Walk", FRAMES, BOXES)
    with zipfile.ZipFile(write_zip(tmp_path / "a.ZIP", folder, "download/Walk/"), "a") as archive:
        for name in ("__MACOSX/Walk/img/0001.png", "download/Walk/img/._0001.png", "download/Walk/img/Thumbs.db"):
            archive.writestr(name, "clutter")
    sequence = open_sequence(tmp_path / "a.ZIP")
    assert (sequence.name, sequence.fingerprint) == ("Walk", open_sequence(folder).fingerprint)
    assert np.array_equal(list(sequence), FRAMES)
    assert np.array_equal(sequence.truth, BOXES)


def test_one_of_several_sequences_must_be_named(tmp_path):
    write_images(tmp_path / "all/Ann", FRAMES[:2])
    write_images(tmp_path / "all/Bob", FRAMES[:3], BOXES[:3])
    path = write_zip(tmp_path / "a.zip", tmp_path / "all")
    with pytest.raises(InputError, match="2 sequences: Ann, Bob"):
        open_sequence(path)
    assert len(open_sequence(path / "Bob").truth) == 3


@pytest.mark.parametrize("name", ["../1.png", "/tmp/1.png", "a/../../1.png", "..\\1.png", "C:\\1.png"])
def test_archive_paths_cannot_escape(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "x")
    with pytest.raises(InputError, match="outside its folder"):
        open_sequence(tmp_path / "a.zip")


def test_empty_damaged_and_missing_inputs_name_their_cause(tmp_path):
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    whole = write_zip(tmp_path / "whole.zip", write_images(tmp_path / "a", FRAMES)).read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[:-500])
    (tmp_path / "flipped.zip").write_bytes(whole[:2000] + bytes(20) + whole[2020:])
    causes = {"empty.zip": "is empty", "cut.zip": "cut short", "flipped.zip": "0001.png", "no.mp4": "no file or folder"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            list(open_sequence(tmp_path / name))


@pytest.mark.parametrize("limit", ["FRAMES", "FILES", "PIXELS", "UNPACKED_BYTES", "IMAGE_BYTES"])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    path = write_zip(tmp_path / "a.zip", write_images(tmp_path / "a", FRAMES))
    monkeypatch.setattr(limits, limit, 11)
    with pytest.raises(InputError, match="the limit is"):
        open_sequence(path)


def test_a_reference_opens_the_same_range_and_truth(tmp_path):
    truth = BOXES[2:9] / 3
    truth[1] = np.nan
    sequence = open_sequence(write_images(tmp_path, FRAMES)).trim(2, 9).with_truth(truth)
    for again in (SequenceRef.from_json(sequence.ref.to_json()).open(), pickle.loads(pickle.dumps(sequence))):
        assert np.array_equal(list(again), FRAMES[2:9])
        assert np.array_equal(again.truth, truth, equal_nan=True)
        assert again.fingerprint == sequence.with_truth(None).fingerprint != sequence.trim(1).fingerprint


def test_changed_pixels_are_never_served_under_the_old_fingerprint(tmp_path):
    before = open_sequence(write_images(tmp_path, FRAMES, pattern="{}.bmp"))
    shutil.copy2(tmp_path / "1.bmp", tmp_path / "6.bmp")
    assert open_sequence(tmp_path).fingerprint != before.fingerprint
    with pytest.raises(InputError, match="have changed"):
        before.ref.open()
    with pytest.raises(InputError, match=r"6\.bmp has changed since it was opened"):
        list(before)


def test_a_damaged_index_is_made_again(tmp_path):
    from tracking.sequences import sources

    fingerprint = open_sequence(write_images(tmp_path, FRAMES)).fingerprint
    for path in (cache_folder() / "images").glob("*/value"):
        path.write_bytes(path.read_bytes().replace(b"96", b"97"))
    sources._reader.cache_clear()
    assert (open_sequence(tmp_path).size, open_sequence(tmp_path).fingerprint) == ((96, 64), fingerprint)


def test_a_stray_image_is_pointed_out_and_a_twin_refused(tmp_path):
    write_images(tmp_path, FRAMES[:1], pattern="img/cover.png")
    assert "cover.png is named unlike" in open_sequence(write_images(tmp_path, FRAMES)).notes[0]
    with pytest.raises(InputError, match=r"0001\.jpg and 0001\.png would be the same frame"):
        open_sequence(write_images(tmp_path, FRAMES[:1], pattern="img/0001.jpg"))


@pytest.mark.parametrize("suffix", ["png", "webp"])
def test_an_animated_image_gives_all_its_frames(tmp_path, suffix):
    images = [Image.fromarray(frame) for frame in FRAMES]
    images[0].save(tmp_path / f"a.{suffix}", save_all=True, append_images=images[1:], lossless=True)
    sequence = open_sequence(tmp_path / f"a.{suffix}")
    assert np.array_equal([sequence[index] for index in (5, 2, 11, 0)], np.array(FRAMES)[[5, 2, 11, 0]])

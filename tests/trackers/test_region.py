import numpy as np
import pytest
from scipy import ndimage

from tracking.geometry import Box, corners, crop, overlap
from tracking.trackers.parts.planes import orientations
from tracking.trackers.parts.region import Region, Stencil, integral, pooled


def test_overlap_of_worked_boxes():
    others = [(0, 0, 10, 10), (5, 0, 10, 10), (10, 0, 10, 10), (np.nan,) * 4]
    assert overlap((0, 0, 10, 10), others) == pytest.approx([1, 1 / 3, 0, np.nan], nan_ok=True)


def test_angles_turn_clockwise_on_the_screen():
    assert corners(Box(0, 0, 4, 2), 90)[0] == pytest.approx((3, -1))


def test_a_crop_of_whole_pixels_is_those_pixels():
    frame = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
    assert (crop(frame, Box(5, 7, 12, 9), (12, 9)) == frame[7:16, 5:17]).all()
    assert (crop(frame, Box(5, 7, 8, 8), (8, 8), 90) == np.rot90(frame[7:15, 5:13])).all()


def test_reading_a_stencil_is_bilinear_interpolation_at_the_turned_points():
    random = np.random.default_rng(1)
    region = Region.around(np.zeros((200, 300, 3), np.uint8), np.array([150, 90, 60, 40, 20.0]), (30, 24), 0.5)
    rows, columns = (side // 2 for side in region.image.shape[:2])
    planes = random.random((3, rows, columns, 8), np.float32)
    stencil = Stencil(
        random.integers(0, 3, (5, 2)), random.random((5, 2, 2), np.float32) - 0.5, random.random((5, 2), "f")
    )
    pose = np.array([158, 84, 55, 44, 31.0])

    turn = np.radians(pose[4])
    points = stencil.points * pose[2:4] @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + pose[:2]
    x, y = np.moveaxis(region.locate(points) * (columns, rows) - 0.5, -1, 0)
    lanes = [ndimage.map_coordinates(planes[..., lane], [stencil.planes, y, x], order=1) for lane in range(8)]
    expected = (np.array(lanes) * stencil.weights).sum(axis=2).T
    assert region.read(planes, stencil, pose[None])[0] == pytest.approx(expected.ravel(), abs=1e-4)


def test_the_region_has_the_same_size_at_any_resolution():
    def shape(width, height):
        pose = np.array([width / 2, height / 2, width / 4, height / 3, 0])
        return Region.around(np.zeros((height, width, 3), np.uint8), pose, (40, 40), 1.0).image.shape

    assert shape(320, 240) == shape(1920, 1080)


def test_a_maps_mean_in_a_box_counts_what_lies_beyond_the_region_as_background():
    region = Region.around(np.zeros((99, 99, 3), np.uint8), np.array([50, 50, 20, 20, 0.0]), (36, 36), 0.5)
    ones = integral(np.ones(region.reduced().shape[:2], np.float32))
    edge = region.box.x + region.box.w
    poses = np.array([(x, 50, 20, 20, 0.0) for x in (50, edge - 5, edge, edge + 30)])
    assert region.means(ones, poses) == pytest.approx([1, 0.5, 0, -1], abs=1e-3)


def test_pooling_takes_a_share_of_a_pixel_that_is_partly_covered():
    assert pooled(np.float32([[0, 0, 8, 0, 0]]), 2, 1)[0].tolist() == [0, 2, 4, 2, 0]


@pytest.mark.parametrize(("across", "down", "edge", "slope"), [(3, 0, 0, 0), (-3, 0, 0, 4), (0, 3, 4, 2), (3, 3, 2, 1)])
def test_a_ramp_votes_for_its_own_orientation(across, down, edge, slope):
    y, x = np.mgrid[:12, :12]
    image = np.repeat((100 + across * x + down * y)[..., None], 3, axis=2).astype(np.uint8)
    edges, slopes = orientations(image)
    strength = 2 * np.hypot(across, down)
    assert edges[3, 3] == pytest.approx(np.eye(8)[edge] * strength, abs=0.02)
    assert slopes[3, 3] == pytest.approx(np.eye(8)[slope] * strength, abs=0.02)

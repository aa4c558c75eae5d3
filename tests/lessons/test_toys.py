import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracking.figures.inspection.catalog import toys

NAMES = pytest.mark.parametrize("name", ["boosting", "bags"])


@NAMES
@given(data=st.data())
def test_any_placing_of_the_points_can_be_drawn(name, data):
    toy = toys()[name]
    numbers = data.draw(
        st.lists(st.sampled_from([-5, 20, 50, 51, 200]), min_size=toy.points.size, max_size=toy.points.size)
    )
    chosen = [data.draw(st.sampled_from(list(row))) for row in toy.choices.values()]
    panel, drawn = toy.shown(toy.placed(",".join(map(str, numbers))), chosen)
    assert np.isfinite(panel.map.values).all()
    assert "nan" not in panel.equation
    assert all(0 < handle["radius"] < 10 and min(handle["at"]) > 0 for handle in drawn["handles"])


def test_boosting_mends_the_first_svms_mistakes_and_beta_follows_from_the_error():
    toy = toys()["boosting"]
    first, last = (toy.build(toy.placed("not numbers"), [number, "sum"])[0] for number in "15")
    assert ("4 of 18 wrong" in first.note, "0 of 18 wrong" in last.note) == (True, True)
    table = first.figure.layout.meta["table"]
    error = min(table["error"])
    assert max(table["beta"]) == pytest.approx(0.5 * np.log((1 - error) / error), abs=1e-3)


def test_the_bags_likelihood_is_its_weighted_sum():
    toy = toys()["bags"]
    panel = toy.build(toy.points, ["own", "3"])[0]
    table = panel.figure.layout.meta["table"]
    assert sum(table["weight"]) == pytest.approx(1)
    assert rf"\ln {np.dot(table['weight'], table['p']):.2f} +" in panel.equation

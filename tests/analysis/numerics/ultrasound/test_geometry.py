import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.numerics.ultrasound.geometry import fold, locate
from tests.scan_data import quiet_group


@pytest.mark.parametrize(
    ("skew_deg", "offset_mm", "ahead_mm"), [(90, 10, 0), (270, -50, 0), (0, -20, 30)]
)
def test_second_leg_is_folded_at_the_back_wall(skew_deg, offset_mm, ahead_mm):
    group = quiet_group(1, 1, angles_deg=np.array([45.0]), skew_deg=skew_deg)

    place = locate(group, 0, 30 * np.sqrt(2) / 0.2)

    assert (place.depth_mm, place.leg) == pytest.approx((10, 2))
    assert (place.offset_mm, place.ahead_mm) == pytest.approx((offset_mm, ahead_mm), abs=1e-9)


def test_tofd_depth_lies_midway_between_the_probes_and_does_not_fold():
    group = quiet_group(1, 1, technique="tofd", probe_separation_mm=80.0)

    assert locate(group, 0, [100, 250]).depth_mm == pytest.approx([0, 30])


@given(depth_mm=st.floats(0, 20), skips=st.integers(1, 5))
def test_a_reflector_has_one_depth_on_every_leg(depth_mm, skips):
    images_mm = 40 * skips + np.array([-depth_mm, depth_mm])

    assert fold(images_mm, 20) == pytest.approx([depth_mm] * 2, abs=1e-9)

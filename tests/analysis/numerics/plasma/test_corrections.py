import numpy as np

from analysis.numerics.plasma.corrections import describe_both


def test_two_spectrometers_with_the_same_range_are_told_apart_by_a_pixel():
    even, bent = np.array([200.0, 300, 400]), np.array([200.0, 304, 400])

    assert describe_both(even, bent) == ("pixel 2 at 300.0 nm", "pixel 2 at 304.0 nm")

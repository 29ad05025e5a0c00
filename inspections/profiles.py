"""Stored profiles, read back and placed on the seam."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inspections.alignment import Alignment, align
from inspections.measurements import FloatArray
from inspections.models import Profile, Recording
from inspections.recordings import outcome_of


@dataclass(frozen=True, eq=False)
class PlacedProfile:
    profile: Profile
    axis: FloatArray  # (n,) in the recording's own axis, profile.run.axis
    values: FloatArray  # (n,), NaN where there is none
    alignment: Alignment | None

    @property
    def position_mm(self) -> FloatArray | None:
        return self.alignment.to_mm(self.axis) if self.alignment else None


def profiles_of(recording: Recording) -> Iterator[PlacedProfile]:
    """The profiles of the recording's latest successful run, one in memory at a time."""
    if (run := recording.result) is None:
        return
    with outcome_of(run) as outcome:
        for profile in run.profiles.all():
            alignment = align(recording, run, profile.pass_index)
            yield PlacedProfile(profile, *outcome.series(profile.index), alignment)


def decimate(x: FloatArray, y: FloatArray, buckets: int) -> tuple[FloatArray, FloatArray]:
    """Thin a series to each bucket's lowest and highest point, which keeps every spike.

    A bucket's first NaN stays too, so that a gap is still drawn as one.
    """
    if y.size <= 2 * buckets:
        return x, y
    width = -(-y.size // buckets)
    rows = np.pad(y, (0, -y.size % width), mode="edge").reshape(-1, width)
    missing = np.isnan(rows)
    lowest = np.where(missing, np.inf, rows).argmin(axis=1)
    highest = np.where(missing, -np.inf, rows).argmax(axis=1)
    gap = np.where(missing.any(axis=1), missing.argmax(axis=1), lowest)
    picks = np.stack([lowest, highest, gap]) + width * np.arange(len(rows))
    kept = np.union1d(picks, [0, y.size - 1])
    return x[kept], y[kept]

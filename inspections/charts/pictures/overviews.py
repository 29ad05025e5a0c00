"""Read a scan's stored C-scans and B-scans, and place its positions on the seam."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inspections.evidence.alignment import align
from inspections.models import Recording
from inspections.storage.measurements import FloatArray, ScanGroup
from inspections.storage.outcomes import Gap
from inspections.storage.recordings import outcome_of

TITLES = {
    "top": ("C-scan", "Offset (mm)"),
    "beams": ("C-scan", "Beam number"),
    "side": ("B-scan", "Depth (mm)"),
    "bscan": ("B-scan", "Sound path (mm)"),
}


@dataclass(frozen=True, eq=False)
class View:
    title: str
    row_label: str
    span_mm: tuple[float, float]  # The outer edges of the first and last rows.
    percent: Any  # (n_columns, n_rows), on disk; NaN where no beam reaches


@dataclass(frozen=True, eq=False)
class Overview:
    column_starts: NDArray[np.intp]  # (n_columns,), the first position in each
    gate: NDArray[np.intp]  # (n_beams, 2), the first sample searched and the one after the last
    views: dict[str, View]
    treated: dict[str, Any]  # On disk: a TOFD group's B-scan again, by how it was treated.
    straightening: dict[str, Any]  # On disk: the arrays with which that was done.


@contextmanager
def overview_of(recording: Recording, group_index: int) -> Iterator[Overview | None]:
    """None until a run of the scan is done."""
    if recording.result is None:
        yield None
        return
    with outcome_of(recording.result) as outcome:
        if (stored := outcome.arrays.get(f"overviews/{group_index}")) is None:
            yield None
            return
        views = {
            name: View(*titles, tuple(view["span_mm"][()].tolist()), view["percent"])
            for name, titles in TITLES.items()
            if (view := stored.get(f"views/{name}")) is not None
        }
        treated = {
            name: view["percent"]
            for name, view in stored.get("views", {}).items()
            if name not in TITLES
        }
        straightening = dict(stored.get("tofd", {}))
        yield Overview(
            stored["column_starts"][()], stored["gate"][()], views, treated, straightening
        )


@dataclass(frozen=True, eq=False)
class TravelAxis:
    """Where the probe stood at each position of a group. Each array is (n_positions,)."""

    own: FloatArray | None  # In the run's axis; None if the group does not travel along that.
    shown: FloatArray  # What an inspector reads: millimetres on the seam wherever those are known.
    label: str
    unit: str


def travel_of(recording: Recording, group: ScanGroup) -> TravelAxis:
    run = recording.result
    frames = np.arange(group.amplitude.shape[0], dtype=np.float64)
    in_mm = run is not None and run.axis == "mm"
    own = None if in_mm else frames
    if group.position_mm is not None:
        if group.travel == "across":
            return TravelAxis(own, group.position_mm, "Across the weld", "mm")
        ahead_mm = 0.0 if group.along_mm is None else float(np.median(group.along_mm))
        if not in_mm:
            return TravelAxis(own, group.position_mm + ahead_mm, "Encoder", "mm")
        own = group.position_mm + ahead_mm
    alignment = align(recording, run) if run and run.segments else None
    if alignment is None or own is None or group.travel == "across":
        return TravelAxis(own, frames, "Frame", "")
    label = "On the seam, estimated" if alignment.estimated else "On the seam"
    return TravelAxis(own, alignment.to_mm(own), label, "mm")


def gaps_of(recording: Recording, index: int) -> list[Gap]:
    """The stretches that the group with this index did not inspect."""
    gaps = recording.result.gaps if recording.result else []
    return [gap for gap in gaps if gap.group == index]

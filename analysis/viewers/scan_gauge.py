"""What the scan viewer's cursors measure, in the figures that an indication is stored with."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from analysis.numerics.ultrasound.analysis import level_db
from analysis.numerics.ultrasound.cursors import Cursor, Gauge
from analysis.numerics.ultrasound.detection import is_clipped
from analysis.numerics.ultrasound.heights import USUAL_BEAM_DEG
from analysis.numerics.ultrasound.pulse_echo import HOW_SIZED
from analysis.numerics.ultrasound.results import Extent
from analysis.numerics.ultrasound.tofd_display import Straightening
from inspections.charts.pictures.overviews import overview_of
from inspections.evidence.alignment import align
from inspections.evidence.axis import Alignment
from inspections.models import Recording
from inspections.storage.measurements import FloatArray, ScanGroup
from inspections.storage.summaries import Peak, ScanSummary
from inspections.workflow.sizing import Sizes

LEAST_HEIGHT_MM = 1.0  # Two cursors that differ by less in depth are on one echo.
OVERHANG_MM = 2.0  # Beyond the last position, the beam still sees this far.
NOT_ALIGNED = Alignment(0.0, 0.0, 1.0, estimated=False)  # Places are then given in frames.


@dataclass(frozen=True, eq=False)
class ScanGauge:
    """One group of an analysed scan. Ends along the weld are in the run's own axis."""

    recording: Recording
    index: int
    gauge: Gauge

    @property
    def group(self) -> ScanGroup:
        return self.gauge.group

    @property
    def alignment(self) -> Alignment | None:
        run = self.recording.result
        return align(self.recording, run) if run else None

    @property
    def reference_percent(self) -> float | None:
        """The file's, or else the one that the analysis took from the WPS."""
        summary = self.recording.summary
        groups = summary.groups if isinstance(summary, ScanSummary) else ()
        used = groups[self.index].get("reference_percent") if self.index < len(groups) else None
        return used or self.group.reference_percent

    @property
    def in_mm(self) -> bool:
        return self.recording.result is not None and self.recording.result.axis == "mm"

    def along(self, cursor: Cursor) -> FloatArray:
        """For each position, the place along the weld that the cursor's beam and sample reach."""
        group = self.group
        if not self.in_mm or group.position_mm is None:
            return np.arange(group.amplitude.shape[0], dtype=np.float64)
        return group.position_mm * (group.travel == "along") + self.gauge.place(cursor).ahead_mm

    def measure(self, cursors: list[Cursor]) -> tuple[Sizes, str]:
        """Size an echo, and say how. Where two cursors differ, they are its ends or its tips."""
        gauge = self.gauge
        positions = sorted({each.position for each in cursors})
        if len(positions) > 1:
            peak, ends = gauge.highest(cursors, *positions), tuple(map(float, positions))
            said = ["Length between the cursors."]
        else:
            drop = gauge.drop(max(cursors, key=gauge.percent))
            peak, ends = drop.peak, (drop.first, drop.last)
            by_tofd = self.group.technique == "tofd"
            said = ["Length to where it fades." if by_tofd else "Length by the 6 dB drop."]
            said += ["The echo is still high at one end, and may go on."] * drop.is_open

        depths_mm = [mm for each in cursors if (mm := gauge.place(each).depth_mm) is not None]
        if depths_mm and np.ptp(depths_mm) >= LEAST_HEIGHT_MM:
            extent = Extent(min(depths_mm), max(depths_mm))
            said.append("Height between the cursors.")
        else:
            extent = gauge.extent(peak)
            how = (HOW_SIZED | {"tofd": "between two tip echoes"}).get(extent.sized_by)
            said.append(f"Height {how}." if how else "No height: set its top and bottom.")
        if is_clipped(self.group, gauge.percent(peak)):
            said.append("The echo is clipped: its true level is higher, and its length shorter.")
        along = self.along(peak)
        start, end = sorted(np.interp(ends, np.arange(along.size), along).tolist())
        sizes = self.at_peak(Sizes(start, end), peak)
        return self._through_wall(sizes, peak, extent), " ".join(said)

    def at_peak(self, sizes: Sizes, peak: Cursor) -> Sizes:
        """The same sizes, with the level of the echo at this peak."""
        percent = self.gauge.percent(peak)
        level = level_db(percent, self.reference_percent)
        stored = Peak(self.index, peak.position, peak.beam, round(peak.sample))
        return replace(
            sizes,
            amplitude_percent=round(percent, 2),
            level_db=None if level is None else round(level, 2),
            details={**sizes.details, **asdict(stored), "technique": self.group.technique},
            wall_mm=self.group.thickness_mm,
        )

    def peak_within(self, sizes: Sizes, peak: Cursor) -> Cursor:
        """The peak if it lies between the ends, or else the highest echo there at its depth."""
        along = self.along(peak)
        outside = np.maximum(sizes.start - along, along - sizes.end).clip(0)
        rows = np.flatnonzero(outside == outside.min())
        if peak.position in rows:
            return peak
        return self.gauge.highest([peak], int(rows[0]), int(rows[-1]))

    def part(self, sizes: Sizes, peak: Cursor) -> Sizes:
        """A part of a split indication. The one without the peak is measured at its own."""
        own = self.peak_within(sizes, peak)
        if own == peak:
            return sizes
        measured = self.at_peak(replace(sizes, details={}), own)
        if self.group.angles_deg.size == 1:  # It has no height of its own to measure.
            return measured
        return self._through_wall(measured, own, self.gauge.extent(own))

    def _through_wall(self, sizes: Sizes, peak: Cursor, extent: Extent) -> Sizes:
        place = self.gauge.place(peak)
        depth_mm = place.depth_mm if extent.height_mm is None else sum(extent.ends_mm) / 2
        figures = {
            "depth_mm": depth_mm,
            "height_mm": extent.height_mm,
            "offset_mm": place.offset_mm,
        }
        rounded: dict[str, Any] = {name: mm and round(mm, 2) for name, mm in figures.items()}
        return replace(sizes, **rounded)

    def holds(self, sizes: Sizes, peak: Cursor) -> bool:
        """Whether the ends lie on the scan. One that stays at one place along the weld has none."""
        along = self.along(peak)
        step = float(np.ptp(along)) / max(along.size - 1, 1)
        slack = max(step, OVERHANG_MM) if step else math.inf
        return bool(along.min() - slack <= sizes.start and sizes.end <= along.max() + slack)


def gauge_of(recording: Recording, index: int, group: ScanGroup) -> ScanGauge:
    with overview_of(recording, index) as stored:
        arrays = {name: array[()] for name, array in stored.straightening.items()} if stored else {}
    settings = recording.result.settings if recording.result else {}
    beam_deg = settings.get("beam_width_deg") or USUAL_BEAM_DEG
    return ScanGauge(
        recording, index, Gauge(group, Straightening(**arrays) if arrays else None, beam_deg)
    )

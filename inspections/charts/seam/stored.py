"""Build the seam charts of a weld from its stored recordings and indications."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

from inspections.charts.seam.model import Band, Chart, Source, in_own_axis
from inspections.evidence.arcs import layers_used
from inspections.evidence.axis import Extent
from inspections.evidence.coverage import placed_segments
from inspections.evidence.profiles import profiles_of
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, Recording, Run
from inspections.storage.outcomes import Axis, Series, Track


def charts_of(evidence: Evidence) -> list[Chart]:
    """The seam's chart, if anything lies on it, and then one for each recording that does not."""
    seam = Chart(length_mm=evidence.weld.length_mm)
    unplaced: dict[int | None, Chart] = {}
    kind_counts = Counter(recording.kind for recording in evidence.recordings)
    for recording in evidence.recordings:
        if (run := recording.result) is None:
            continue
        source = _source(recording, run)
        if source.segments:
            seam.add(source, _series(recording), named=kind_counts[recording.kind] > 1)
        elif getattr(recording.summary, "frames", None) != 1:  # One spectrum has no profile.
            source = replace(source, segments=in_own_axis(run.segments, run.gaps))
            chart = unplaced[recording.pk] = Chart(source.axis, unplaced=source)
            chart.add(source, _series(recording))

    for indication in evidence.indications:
        if indication.start_mm is not None and indication.end_mm is not None:
            seam.bands.append(_band(indication, (indication.start_mm, indication.end_mm)))
        elif own := unplaced.get(indication.recording_id):
            own.bands.append(_band(indication, (indication.start, indication.end)))
    return [chart for chart in (seam, *unplaced.values()) if chart.tracks]


def _source(recording: Recording, run: Run) -> Source:
    return Source(
        recording_id=recording.pk,
        name=recording.name,
        simulated=recording.simulated,
        axis=cast(Axis, run.axis),
        segments=list(placed_segments(recording)),
        segment_count=len(run.segments),
        settings=run.settings,
        arc_layers=layers_used(recording),
    )


def _series(recording: Recording) -> Iterator[Series]:
    for stored in profiles_of(recording):
        profile = stored.profile
        yield Series(
            name=profile.name,
            unit=profile.unit,
            track=cast(Track, profile.track),
            axis=stored.axis,
            values=stored.values,
            segment_index=profile.segment_index,
            usual_low=stored.usual_low,
            usual_high=stored.usual_high,
        )


def _band(indication: Indication, extent: Extent) -> Band:
    return Band(
        extent=extent,
        state="geometry" if indication.is_geometry else indication.state,
        indication_id=indication.pk,
        recording_id=indication.recording_id,
    )

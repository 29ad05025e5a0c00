"""Analyse every group of a scan into indications, traces, gaps and notes."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from analysis.numerics.ultrasound.coverage import find_gaps
from analysis.numerics.ultrasound.gate import side_deg
from analysis.numerics.ultrasound.pulse_echo import analyse_pulse_echo
from analysis.numerics.ultrasound.results import GroupResult, Reflector
from analysis.numerics.ultrasound.settings import ScanSettings
from analysis.numerics.ultrasound.sweep import sweep_of
from analysis.numerics.ultrasound.tofd import analyse_tofd
from inspections.storage.measurements import FloatArray, Scan, ScanGroup
from inspections.storage.outcomes import (
    Detection,
    Gap,
    Outcome,
    Progress,
    Segment,
    Series,
    no_progress,
)

if TYPE_CHECKING:  # It brings in SciPy, which an analysis without a model does not need.
    from analysis.numerics.ultrasound.classifier.model import ScanModel

PRINTED = (
    *("depth_mm", "offset_mm", "height_mm", "top_mm", "bottom_mm", "ligament_mm"),
    *("amplitude_percent", "level_db", "geometry", "defect", "confidence"),
)


def analyse_scan(
    scan: Scan,
    settings: ScanSettings = ScanSettings(),  # noqa: B008 (frozen)
    *,
    model: "ScanModel | None" = None,
    progress: Progress = no_progress,
) -> Outcome:
    """Detect, join, size and place the echoes of a scan; with a model, also suggest their types.

    Flaws come strongest first, and the echoes of root and cap after them.
    """
    on_seam = all(g.position_mm is not None or g.travel == "across" for g in scan.groups)
    series: list[Series] = []
    gaps: list[Gap] = []
    found: list[tuple[Detection, dict[str, Any]]] = []
    notes: list[str] = []
    summaries: list[dict[str, Any]] = []
    for index, group in enumerate(scan.groups):

        def report(share: float, done: int = index) -> None:
            progress((done + share) / len(scan.groups), "Searching for echoes")

        if group.technique == "tofd":
            result, reference_percent = analyse_tofd(group, settings, report), None
        else:
            result = analyse_pulse_echo(group, settings, model, report)
            reference_percent = group.reference_percent or settings.reference_percent
        listed = [each for each in result.reflectors if _listed(each, reference_percent, settings)]

        prefix = f"{group.name or f'Group {index + 1}'}: " if len(scan.groups) > 1 else ""
        trace, blind = _trace(group, result, on_seam)
        series.append(replace(trace, name=prefix + trace.name))
        gaps += [replace(gap, group=index, reason=prefix + gap.reason) for gap in blind]
        own_notes = (
            *result.notes,
            *_level_notes(group, settings, left_out=len(result.reflectors) - len(listed)),
            *_travel_notes(group),
        )
        notes += [prefix + note for note in own_notes]
        summaries.append(_group_summary(group, result, reference_percent))
        for reflector in listed:
            detection = _detection(group, result, reflector, reference_percent, on_seam)
            detection = replace(
                detection,
                evidence=prefix + detection.evidence,
                details={"group": index, **detection.details},
            )
            found.append((detection, _indication_summary(group, reflector, detection, on_seam)))

    notes += [f"{name} was not analysed: {why}" for name, why in scan.unsupported.items()]
    if any(detection.details["simulated_model"] for detection, _ in found):
        notes.append("Suggested types come from a model that was trained on simulated flaws.")
    found.sort(key=lambda pair: (pair[0].geometry, -pair[1]["amplitude_percent"]))
    detections = tuple(detection for detection, _ in found)
    ends = [float(end) for trace in series for end in trace.axis[[0, -1]]]
    inspected = any(np.isfinite(trace.values).any() for trace in series)
    inconclusive = "" if inspected else " ".join(dict.fromkeys(gap.reason for gap in gaps))
    return Outcome(
        axis="mm" if on_seam else "frame",
        segments=(Segment(min(ends), max(ends)),),
        summary={
            **{key: summaries[0][key] for key in ("positions", "beams", "samples", "thickness_mm")},
            "peak_percent": max(summary["peak_percent"] for summary in summaries),
            "indications": [line for _, line in found],
            "not_inspected": [
                {
                    "start_mm": round(gap.start, 2) if on_seam else None,
                    "end_mm": round(gap.end, 2) if on_seam else None,
                    "reason": gap.reason,
                }
                for gap in gaps
            ],
            "groups": summaries,
            "sweeps": [sweep for group in scan.groups if (sweep := sweep_of(group, settings))],
            "unsupported_groups": scan.unsupported,
        },
        series=tuple(series),
        detections=detections,
        gaps=tuple(gaps),
        inconclusive=inconclusive,
        notes=tuple(notes),
    )


def level_db(height_percent: float, reference_percent: float | None) -> float | None:
    """An echo's level from the reference reflector's, or None if there is no reference."""
    if not reference_percent or height_percent <= 0:
        return None
    return 20 * math.log10(height_percent / reference_percent)


def _listed(reflector: Reflector, reference_percent: float | None, settings: ScanSettings) -> bool:
    level = level_db(reflector.height_percent, reference_percent)
    if level is None or settings.recording_level_db is None:
        return True
    return reflector.planar or level >= settings.recording_level_db


def _axis(group: ScanGroup, result: GroupResult, on_seam: bool) -> FloatArray:
    if not on_seam:
        return np.arange(result.axis.size, dtype=np.float64)
    ahead_mm = 0.0 if group.along_mm is None else float(np.median(group.along_mm))
    # A probe that travels across the weld stays at one place on the seam.
    return result.axis * (group.travel == "along") + ahead_mm


def _trace(group: ScanGroup, result: GroupResult, on_seam: bool) -> tuple[Series, list[Gap]]:
    """The highest echo in the gate along the scan, and the stretches with none to give."""
    heights = np.where(np.any(list(result.blind.values()), axis=0), np.nan, result.height_percent)
    axis = _axis(group, result, on_seam)
    trace = Series(
        name="Echo height", unit="%", track="ultrasound", axis=axis, values=heights.astype(float)
    )
    return trace, find_gaps(axis, result.blind)


def _detection(
    group: ScanGroup,
    result: GroupResult,
    reflector: Reflector,
    reference_percent: float | None,
    on_seam: bool,
) -> Detection:
    ends, extent, suggestion = (
        (reflector.start, reflector.end),
        reflector.extent,
        reflector.suggestion,
    )
    if on_seam:
        start, end = np.multiply(ends, group.travel == "along") + reflector.ahead_mm
    else:
        start, end = np.interp(ends, result.axis, _axis(group, result, on_seam))
    evidence = reflector.evidence
    at_an_end = reflector.start <= result.axis[0] or reflector.end >= result.axis[-1]
    if at_an_end and result.axis.size > 1 and not reflector.geometry:
        evidence = [*evidence, "It reaches the end of the scan, and may go on beyond it."]
    return Detection(
        start=float(start),
        end=float(end),
        score=min(1.0, 0.5 + math.log10(reflector.excess) / 2),  # Full at 20 dB over the threshold.
        evidence=" ".join(evidence),
        cause=suggestion.why_not,
        defect=suggestion.defect,
        confidence=suggestion.confidence,
        depth_mm=_rounded(reflector.depth_mm),
        offset_mm=_rounded(reflector.offset_mm),
        amplitude_percent=_rounded(reflector.height_percent),
        level_db=_rounded(level_db(reflector.height_percent, reference_percent)),
        top_mm=_rounded(extent.top_mm),
        bottom_mm=_rounded(extent.bottom_mm),
        height_mm=_rounded(extent.height_mm),
        sized_by=extent.sized_by,
        ligament_mm=_rounded(_ligament_mm(reflector, group.thickness_mm)),
        geometry=reflector.geometry,
        skew_deg=side_deg(group),
        details={
            "technique": group.technique,
            "position": reflector.position,
            "beam": reflector.beam,
            "sample": reflector.sample,
            "simulated_model": suggestion.simulated,
            **suggestion.details,
        },
    )


def _ligament_mm(reflector: Reflector, thickness_mm: float | None) -> float | None:
    if reflector.geometry or reflector.depth_mm is None or thickness_mm is None:
        return None
    depths_mm = reflector.extent.ends_mm or [reflector.depth_mm]
    return max(min(min(depths_mm), thickness_mm - max(depths_mm)), 0.0)


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 2) + 0.0  # Never -0.0.


def _level_notes(group: ScanGroup, settings: ScanSettings, *, left_out: int) -> list[str]:
    if group.technique == "tofd":
        return []
    recording_db = settings.recording_level_db
    if not (reference_percent := group.reference_percent or settings.reference_percent):
        unused = "" if recording_db is None else " The recording level could not be applied."
        return [f"There is no reference, so levels are in percent of screen height.{unused}"]
    source = "file" if group.reference_percent else "WPS"
    note = f"Reference: {reference_percent:.0f} % of screen height, from the {source}."
    if recording_db is not None:
        note += f" Recording level: {recording_db:+g} dB."
    if left_out:
        echoes = "1 lower echo is" if left_out == 1 else f"{left_out} lower echoes are"
        note += f" {echoes} not listed, but can be seen in the viewer."
    return [note]


def _travel_notes(group: ScanGroup) -> list[str]:
    if group.travel == "across":
        return ["The probe travelled across the weld, so it saw one place on the seam."]
    if group.position_mm is None and group.amplitude.shape[0] > 1:
        return ["The scan has no encoder, so positions are frames and lengths are unknown."]
    return []


def _group_summary(
    group: ScanGroup, result: GroupResult, reference_percent: float | None
) -> dict[str, Any]:
    positions, beams, samples = group.amplitude.shape
    return {
        "name": group.name,
        "technique": group.technique,
        "positions": int(positions),
        "beams": int(beams),
        "samples": int(samples),
        "thickness_mm": group.thickness_mm,
        "peak_percent": round(result.peak_percent, 2),
        "skew_deg": side_deg(group),
        "probe_skew_deg": float(group.skew_deg),  # As the file gives it, with no side as well.
        "reference_percent": _rounded(reference_percent),
    }


def _indication_summary(
    group: ScanGroup, reflector: Reflector, detection: Detection, on_seam: bool
) -> dict[str, Any]:
    ends = (reflector.start, reflector.end)
    if on_seam and group.travel == "along":
        ends = (detection.start, detection.end)
    start_mm, end_mm = (None if group.position_mm is None else round(end, 2) for end in ends)
    return {
        "start_mm": start_mm,
        "end_mm": end_mm,
        **{key: getattr(detection, key) for key in PRINTED},
        "sized_by": detection.sized_by or None,
        "unclassified_because": detection.cause or None,
        "simulated_model": detection.details["simulated_model"],
        "group": detection.details["group"],
    }

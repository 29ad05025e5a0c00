"""The scan viewer's page, and the numbers that it draws: a position or an overview at a time."""

from dataclasses import asdict
from typing import Any

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from numpy.typing import NDArray

from analysis.methods.scan.overviews import MAX_COLUMNS, TOFD_VIEWS
from analysis.numerics.ultrasound.geometry import locate
from analysis.viewers.lookups import (
    describe_mark,
    index_from,
    marks_of,
    opening_place,
    recording_for,
    rights_over,
)
from analysis.viewers.scan_gauge import ScanGauge, gauge_of
from inspections.charts.pictures.overviews import gaps_of, overview_of, travel_of
from inspections.charts.pictures.plane import PALETTES, plane_of
from inspections.models import Defect, Indication, Kind, Recording
from inspections.storage.measurements import ScanGroup
from inspections.storage.recordings import measurement_of

NO_VALUE = -32_768


def viewer(
    request: HttpRequest, pk: int, template: str = "analysis/viewers/scan.html"
) -> HttpResponse:
    recording = recording_for(request, pk, Kind.SCAN)
    with measurement_of(recording) as scan:
        groups = [(group.name, _describe(group)) for group in scan.groups]
    context = {
        "recording": recording,
        "groups": groups,
        "may": rights_over(request, recording),
        "siblings": recording.weld.recordings.standing().filter(kind=Kind.SCAN).order_by("pk"),
        "defects": Defect.choices,
        "unsupported": scan.unsupported.items(),
        "opening": opening_place(request) | {"palettes": PALETTES},
    }
    return render(request, template, context)


def _describe(group: ScanGroup) -> str:
    low, high = group.angles_deg.min(), group.angles_deg.max()
    angles = f"{low:.3g}°" if high - low < 0.05 else f"{low:.3g}–{high:.3g}°"
    kind = "TOFD" if group.technique == "tofd" else f"{group.technique.capitalize()} {angles}"
    return f"{kind}, across the weld" if group.travel == "across" else kind


def group_layout(request: HttpRequest, pk: int) -> JsonResponse:
    """All that the viewer needs to know of one group, but for its amplitudes."""
    recording = recording_for(request, pk, Kind.SCAN)
    with measurement_of(recording) as scan:
        index = index_from(request, "group", len(scan.groups))
        group = scan.groups[index]
        layout = _beams(group) | {"travel": _travel(recording, group)}
        layout |= _scales(gauge_of(recording, index, group), layout["travel"]["index"])
    with overview_of(recording, index) as stored:
        if stored:
            layout["columnStarts"] = stored.column_starts.tolist()
            layout["gate"] = stored.gate.tolist()
        layout["views"] = [
            {"name": name, "title": view.title, "label": view.row_label, "span": view.span_mm}
            for name, view in (stored.views if stored else {}).items()
        ]
    layout["gaps"] = [asdict(gap) for gap in gaps_of(recording, index)]
    layout["run"] = recording.result_id
    layout["marks"] = list(map(_mark, marks_of(recording)))
    return JsonResponse(layout)


def _mark(indication: Indication) -> dict[str, Any]:
    mark = describe_mark(indication) | {
        "defect": indication.defect,
        "depth": indication.depth_mm,
        "height": indication.height_mm,
        "tips": [indication.top_mm, indication.bottom_mm],
        "offset": indication.offset_mm,
        "percent": indication.amplitude_percent,
        "level": indication.level_db,
    }
    if indication.is_geometry:
        mark["state"] = "geometry"
    return mark | (asdict(indication.peak) if indication.peak else {})


def _scales(gauge: ScanGauge, knots: list[int]) -> dict[str, Any]:
    """What turns a cursor into a place on the seam, a level in dB, and a depth in TOFD."""
    run, alignment = gauge.recording.result, gauge.alignment
    straightening = gauge.gauge.straightening
    return {
        "seam": alignment and asdict(alignment),
        "inMm": gauge.in_mm,
        "referencePercent": gauge.reference_percent,
        "recordingLevel": run.settings.get("recording_level_db") if run else None,
        "delays": straightening and straightening.delay[knots].round(2).tolist(),
    }


def _beams(group: ScanGroup) -> dict[str, Any]:
    positions, beams, samples = group.amplitude.shape
    plane = plane_of(group)
    first, second = (locate(group, np.arange(beams), sample) for sample in (0, 1))
    known = group.exit_mm is not None and group.technique != "tofd"
    usual_ahead_mm = 0.0 if group.along_mm is None else float(np.median(group.along_mm))
    return {
        "technique": group.technique,
        "signed": group.signed,
        "positions": positions,
        "samples": samples,
        "thickness": group.thickness_mm,
        "fullScale": group.full_scale_percent,
        "separation": group.probe_separation_mm,
        "velocity": group.velocity_m_s,
        "angles": group.angles_deg.tolist(),
        # Along each beam the offset is a straight line: at sample 0, and its step.
        "offsets": np.c_[first.offset_mm, second.offset_mm - first.offset_mm].tolist()
        if known
        else None,
        # So is the reach along the weld, from the probe's place as `travel` gives it.
        "aheads": np.c_[first.ahead_mm - usual_ahead_mm, second.ahead_mm - first.ahead_mm].tolist(),
        "usualAhead": usual_ahead_mm,
        "plane": {
            "x": plane.x_mm.tolist(),
            "sin": plane.sin.tolist(),
            "cos": plane.cos.tolist(),
            "firstPath": plane.first_path_mm.tolist(),
            "step": plane.step_mm,
            "label": plane.label,
            "acrossWeld": plane.across_weld,
            "outlines": [outline.tolist() for outline in plane.outlines_mm],
            "legs": plane.legs,
        },
    }


def _travel(recording: Recording, group: ScanGroup) -> dict[str, Any]:
    """The places of enough positions for the viewer to interpolate the rest."""
    travel = travel_of(recording, group)
    count = travel.shown.size
    knots = np.linspace(0, count - 1, min(count, 2 * MAX_COLUMNS)).round().astype(int)
    return {
        "index": knots.tolist(),
        "own": None if travel.own is None else travel.own[knots].tolist(),
        "shown": travel.shown[knots].tolist(),
        "label": travel.label,
        "unit": travel.unit,
        "across": group.travel == "across",
    }


def position(request: HttpRequest, pk: int) -> HttpResponse:
    recording = recording_for(request, pk, Kind.SCAN)
    with measurement_of(recording) as scan:
        index = index_from(request, "group", len(scan.groups))
        group = scan.groups[index]
        at = index_from(request, "position", group.amplitude.shape[0])
        percent = group.amplitude[at : at + 1][0].astype(np.float32)
    treatment = request.GET.get("treatment", "")
    if treatment in TOFD_VIEWS and (found := gauge_of(recording, index, group).gauge.straightening):
        percent = found.apply(np.nan_to_num(percent), at, remove_lateral=TOFD_VIEWS[treatment])
    if group.has_data is not None:
        percent[~group.has_data[at]] = np.nan
    return _packed(percent)


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    recording = recording_for(request, pk, Kind.SCAN)
    with overview_of(recording, index_from(request, "group", 2**16)) as stored:
        if stored is None or (view := stored.views.get(request.GET.get("view", ""))) is None:
            raise Http404("There is no such view.")
        return _packed(stored.treated.get(request.GET.get("treatment", ""), view.percent)[()])


def _packed(percent: NDArray[np.float32]) -> HttpResponse:
    """A float32 step, then int16 multiples of it: as fine as the instrument, and half the bytes."""
    missing = np.isnan(percent)
    step = np.float32(max(np.abs(percent).max(where=~missing, initial=0), 1e-6) / 32_767)
    counts = np.where(missing, NO_VALUE, np.rint(percent / step)).astype("<i2")
    content = step.astype("<f4").tobytes() + counts.tobytes()
    return HttpResponse(content, content_type="application/octet-stream")

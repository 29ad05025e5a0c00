"""The radiograph viewer's page, its 16-bit tiles, and what an inspector draws on them."""

import io
import math
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST
from PIL import ImageOps

from analysis.viewers.forms import MarkForm, ResizeForm, ScaleForm, error_response
from analysis.viewers.lookups import (
    describe_mark,
    film_for,
    index_from,
    marks_of,
    opening_place,
    recording_for,
    rights_over,
)
from analysis.viewers.review_list import as_seen
from inspections.charts.pictures.film import TILE_PX, film_of
from inspections.evidence.alignment import align
from inspections.models import Defect, Indication, Kind, Review, Role
from inspections.storage.measurements import FilmReport
from inspections.storage.recordings import measurement_of
from inspections.workflow import sizing
from inspections.workflow.recordings import realign
from inspections.workflow.reviews import add_indication

STRIP_PX = 1_600


def viewer(
    request: HttpRequest, pk: int, template: str = "analysis/viewers/radiograph.html"
) -> HttpResponse:
    recording = recording_for(request, pk, Kind.RADIOGRAPH)
    context: dict[str, Any] = {"recording": recording}
    if recording.is_film:
        with film_of(recording) as film:
            context |= {
                "film": film,
                "mark_form": MarkForm(size=film.size),
                "resize_form": ResizeForm(size=film.size),
                "scale_form": ScaleForm(size=film.size),
            }
        context["may"] = rights_over(request, recording)
        context["opening"] = opening_place(request)
        context["siblings"] = recording.weld.recordings.filter(
            result__axis="px", withdrawn_at=None
        ).order_by("start_mm", "id")
    else:
        with measurement_of(recording) as measurement:
            context["rows"] = measurement.results if isinstance(measurement, FilmReport) else ()
    return render(request, template, context)


def film_layout(request: HttpRequest, pk: int) -> JsonResponse:
    """What the viewer's script needs to ask for tiles, and the marks to draw over them."""
    recording = film_for(request, pk)
    assert recording.result is not None
    alignment = align(recording, recording.result)
    with film_of(recording) as film:
        layout = {
            "size": film.size,
            "tile": TILE_PX,
            "levels": film.level_count,
            "greys": film.grey_range,
            "window": film.radiograph.window,
            "pixelMm": recording.step_mm,
            "alignment": asdict(alignment) if alignment else None,
            "marks": [
                describe_mark(each) | {"across": each.details.get("across_px")}
                for each in marks_of(recording)
            ],
        }
    return JsonResponse(layout)


def tile(request: HttpRequest, pk: int) -> HttpResponse:
    """Little-endian 16-bit rows. The window is applied in the browser, at full depth."""
    with film_of(film_for(request, pk)) as film:
        level = index_from(request, "level", film.level_count)
        left, top = (
            TILE_PX * index_from(request, name, math.ceil(size / (TILE_PX << level)))
            for name, size in zip(("column", "row"), film.size, strict=True)
        )
        pixels = film.region(level, left, top, left + TILE_PX, top + TILE_PX)
    return HttpResponse(pixels.astype("<u2").tobytes(), content_type="application/octet-stream")


def strip(request: HttpRequest, pk: int) -> HttpResponse:
    """The whole film as a small picture, for its track on the weld page."""
    with film_of(film_for(request, pk)) as film:
        picture = film.picture(STRIP_PX)
    if request.GET.get("mirror") == "1":  # For a shot that runs against the seam.
        picture = ImageOps.mirror(picture)
    picture.save(png := io.BytesIO(), "PNG", compress_level=1)
    headers = {"Cache-Control": "private, max-age=600"}  # The weld page redraws it often.
    return HttpResponse(png.getvalue(), content_type="image/png", headers=headers)


@require_POST
def mark(request: HttpRequest, pk: int) -> HttpResponse:
    """Add the box that an inspector drew as a confirmed indication."""
    recording = film_for(request, pk, Role.INSPECTOR)
    with film_of(recording) as film:
        form = MarkForm(request.POST, size=film.size)
        if not form.is_valid():
            return error_response(form)
        details = film.measure_box(*form.box)
    values = form.cleaned_data
    indication = Indication(
        weld=recording.weld,
        recording=recording,
        start=values["x0"],
        end=values["x1"],
        defect=values["defect"],
        iso_code=values["iso_code"],
        evidence=f"Marked on {recording}. {values['remark']}".strip(),
        details=details,
    )
    try:
        add_indication(indication, request.user, basis=Review.Basis.RADIOGRAPH)
    except ValidationError as error:
        form.add_error(None, error)
        return error_response(form)
    return JsonResponse({"saved": f"Added: {indication}."})


@require_POST
def resize(request: HttpRequest, pk: int) -> HttpResponse:
    """Give the chosen indication the box that an inspector drew. Several are merged into it."""
    recording = film_for(request, pk, Role.INSPECTOR)
    with film_of(recording) as film:
        form = ResizeForm(request.POST, size=film.size)
        if not form.is_valid():
            return error_response(form)
        details = film.measure_box(*form.box)
    values = form.cleaned_data
    judgement = sizing.Judgement(values["defect"], Review.Basis.RADIOGRAPH, values["reason"])
    try:
        chosen = as_seen(recording, values["chosen"])
        if (judgement.defect or chosen[0].defect) == Defect.CLUSTERED_POROSITY:
            details |= _pores_of(chosen)
        sizes = sizing.Sizes(start=form.box[0], end=form.box[1], details=details)
        if len(chosen) == 1:
            indication = sizing.resize(chosen[0], sizes, request.user, judgement)
        else:
            indication = sizing.merge(chosen, sizes, request.user, judgement)
    except ValidationError as error:
        form.add_error(None, error.messages)
        return error_response(form)
    return JsonResponse({"saved": f"Confirmed: {indication}."})


def _pores_of(parts: list[Indication]) -> dict[str, float]:
    """The count and the largest pore of a cluster, if the search measured each of its parts."""
    details = [part.details for part in parts]
    if not all("count" in each for each in details):
        return {}
    return {
        "count": sum(each["count"] for each in details),
        "largest_px": max(each.get("largest_px", each["length_px"]) for each in details),
    }


@require_POST
def scale(request: HttpRequest, pk: int) -> HttpResponse:
    """Set the film's scale, and perhaps its place on the seam, from two points on it."""
    recording = film_for(request, pk, Role.OPERATOR)
    with film_of(recording) as film:
        form, length_px = ScaleForm(request.POST, size=film.size), film.size[0]
    if recording.withdrawn_at:
        form.add_error(None, f"{recording} is withdrawn.")
    if not form.is_valid():
        return error_response(form)
    values = form.cleaned_data
    step_mm = float(f"{values['distance_mm'] / values['distance_px']:.6g}")
    changes = {"step_mm": step_mm}
    if values["first_at_mm"] is not None:
        from_edge_mm = values["x0"] * (-step_mm if recording.reverse else step_mm)
        changes["start_mm"] = round(values["first_at_mm"] - from_edge_mm, 3)
    realign(recording, request.user, **changes)
    saved = f"The scale is now {step_mm:.4g} mm/px. The film is {length_px * step_mm:,.0f} mm long."
    return JsonResponse({"saved": saved})

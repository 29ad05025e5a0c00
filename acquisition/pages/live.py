"""The growing profiles of a capture under way."""

from datetime import timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from inspections.accounts.access import permitted
from inspections.charts import figures
from inspections.models import Weld
from inspections.models.intake import LiveView

SILENT_AFTER = timedelta(seconds=3)
GONE_AFTER = timedelta(minutes=10)


@require_safe
def panel(request: HttpRequest, pk: int) -> HttpResponse:
    return render(
        request, "acquisition/pages/live.html", {"weld": permitted(request.user, Weld, pk)}
    )


@require_safe
@never_cache
def latest(request: HttpRequest, pk: int) -> HttpResponse:
    weld = permitted(request.user, Weld, pk)
    now = timezone.now()
    view = LiveView.objects.filter(weld=weld, updated_at__gt=now - GONE_AFTER).first()
    if view is None:
        return HttpResponse(status=204)
    picture, silence = view.picture, now - view.updated_at
    if silence > SILENT_AFTER:
        state = (
            f"No data from the capture for {silence.total_seconds():.0f} s. "
            "What it has recorded is on its own disk, to be sent later."
        )
    elif picture["frames"]:
        state = f"Recording: {picture['elapsed_s']:.1f} s, {picture['frames']:,} spectra."
    else:
        state = "Waiting for the arc."
    return JsonResponse(
        {
            "state": f"{state} {picture['note']}".strip(),
            "instrument": picture["instrument"],
            "simulated": picture["simulated"],
            "figure": _figure(picture),
        }
    )


def _figure(picture: dict[str, Any]) -> figures.Figure:
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": figures.text(profile["name"]),
            "x": profile["time_s"],
            "y": profile["values"],
            "yaxis": "y2" if profile["unit"] == "K" else "y",
            "line": {"width": 1.3} | ({"color": figures.INK} if profile["unit"] == "K" else {}),
            "showlegend": profile["unit"] != "K",
        }
        for profile in picture["profiles"]
    ]
    has_temperature = any(trace["yaxis"] == "y2" for trace in traces)
    return figures.figure(
        traces,
        height=300 if has_temperature else 220,
        uirevision="live",
        showlegend=True,
        xaxis={
            "title": {"text": "Time since the arc struck (s)"},
            "range": [0, 5 * (picture["elapsed_s"] // 5 + 1)],  # In steps, so that it keeps still.
            "anchor": "y2" if has_temperature else "y",
        },
        yaxis={
            "title": {"text": "Participation"},
            "domain": [0.4 * has_temperature, 1],
            "rangemode": "tozero" if traces else "nonnegative",
        },
        yaxis2={"title": {"text": "Temp. (K)"}, "domain": [0, 0.32], "tickformat": ","},
    )

"""The pages of one recording of spectra: its heat map, and a frame with its fit."""

import math
from typing import Any

import numpy as np
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from analysis.methods.spectra.axis import SeamAxis
from analysis.numerics.plasma.frame import FrameFit, explain_frame
from analysis.numerics.plasma.model import PlasmaModel
from analysis.spectroscopy import figures
from inspections.accounts.access import permitted, rights
from inspections.charts.figures import Figure
from inspections.models import Kind, Recording
from inspections.pages.query_numbers import query_number
from inspections.storage.recordings import measurement_of, outcome_of

SPECTRA = Recording.objects.filter(kind=Kind.SPECTRA).select_related("weld__project", "result")


@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, SPECTRA, pk)
    axis, run, heat_map = SeamAxis.of(recording), recording.result, None
    indications = recording.indications.filter(current=True).order_by("start")
    change = request.GET.get("map") == "change"
    if run and run.summary.get("frames", 0) > 1:
        with outcome_of(run) as outcome:
            heat_map = figures.heat_map(outcome.arrays, axis, indications, change=change)
    context = {
        "recording": recording,
        "run": run,
        "at": query_number(request, "at"),
        "heat_map": heat_map,
        "change": change,
        "axis": {"origin": axis.time_s(0), "scale": axis.time_s(1) - axis.time_s(0)},
        "indications": indications,
        "may": rights(request.user, recording),
    }
    return render(request, "analysis/spectroscopy/page.html", context)


@require_safe
def frame(request: HttpRequest, pk: int) -> HttpResponse:
    """The viewer that the weld page shows under its tracks."""
    recording = permitted(request.user, SPECTRA, pk)
    context = {"recording": recording, "on_weld_page": True}
    return render(request, "analysis/spectroscopy/frame.html", context)


@require_safe
def fit(request: HttpRequest, pk: int) -> JsonResponse:
    """The frame with the number `frame`, or nearest the time `at`, or else in mid arc."""
    recording = permitted(request.user, SPECTRA, pk)
    run, model = recording.result, None
    with measurement_of(recording) as spectra:
        time_s, wavelength_nm = spectra.time_s, spectra.wavelength_nm
        if (number := query_number(request, "frame")) is not None:
            index = int(min(max(number, 0), time_s.size - 1))
        elif (at := query_number(request, "at")) is not None:
            index = int(abs(time_s - np.clip(at, time_s[0], time_s[-1])).argmin())
        else:
            middle = (run.segments[0].start + run.segments[0].end) / 2 if run else time_s[0]
            index = int(abs(time_s - middle).argmin())
        counts = spectra.counts[index].astype(float)
    if run:
        with outcome_of(run) as outcome:
            model = PlasmaModel.from_arrays(outcome.arrays) if "model" in outcome.arrays else None
    found = explain_frame(model, counts) if model else None

    axis, at = SeamAxis.of(recording), float(time_s[index])
    place = f"{axis.place(at):.1f} mm · " if axis.alignment else ""
    answer: dict[str, Any] = {
        "frame": index,
        "frames": time_s.size,
        "at": at,
        "place": axis.place(at),
        "title": f"{place}{at:.2f} s · frame {index + 1:,} of {time_s.size:,}",
        "notice": "",
        "facts": [],
        "figures": {"spectrum": figures.spectrum(wavelength_nm, counts, model, found)},
    }
    if model and found:
        answer["facts"] = _facts(model, found)
        answer["figures"] |= _checks(model, found)
    elif model:
        answer["notice"] = "This frame has no arc, or is broken, and was left out."
    else:
        answer["notice"] = run.inconclusive if run else "These spectra have not been analysed."
    return JsonResponse(answer)


def _facts(model: PlasmaModel, found: FrameFit) -> list[tuple[str, str]]:
    values = found.values
    facts = [("Explained", f"{values.explained[0] * 100:.1f} %")]
    if math.isfinite(values.temperature_k[0]):
        facts.append(("Temperature", f"{round(values.temperature_k[0], -1):,.0f} K"))
    shares = zip(model.fitted, values.shares[0], strict=True)
    return facts + [(name, f"{share * 100:.1f} %") for name, share in shares]


def _checks(model: PlasmaModel, found: FrameFit) -> dict[str, Figure]:
    checks = {"convergence": figures.convergence(model, found)}
    temperature_k = found.values.temperature_k[0]
    if model.thermometer and found.line_areas is not None and math.isfinite(temperature_k):
        checks["boltzmann"] = figures.boltzmann_plot(
            model.thermometer, found.line_areas, temperature_k
        )
    return checks

"""Analyse a recording of arc spectra: fit each frame, then find the indications in each arc."""

from dataclasses import replace
from typing import Any

import numpy as np

from analysis.numerics.passes import Passes, of_pass
from analysis.numerics.plasma.baseline import SpectraBaseline
from analysis.numerics.plasma.channels import ArcChannels
from analysis.numerics.plasma.fitting import fit_recording, progress_between, survey_recording
from analysis.numerics.plasma.indications import judge_arc
from analysis.numerics.plasma.levels import stretches
from analysis.numerics.plasma.model import NoFitError
from analysis.numerics.plasma.notes import habit_notes, method_notes
from analysis.numerics.plasma.profiles import Profiles
from analysis.numerics.plasma.settings import DEFAULTS, PlasmaSettings
from analysis.numerics.plasma.survey import Survey
from inspections.storage.measurements import FloatArray, Spectra
from inspections.storage.outcomes import (
    BASELINE_UNUSED,
    Detection,
    Gap,
    Outcome,
    Progress,
    Segment,
    Series,
    no_progress,
)

GAP_STEPS, MIN_GAP_S = 5, 0.5  # A shorter pause between frames is only the logger's jitter.
HEAT_MAP_COLUMNS = 420
NEEDS_BASELINE = (
    "Without a baseline, an arc is compared only with itself: a fault that lasts the whole seam "
    "is not found."
)

SpectraPasses = Passes[PlasmaSettings, SpectraBaseline]
_NO_PASSES = SpectraPasses()


def analyse_spectra(
    spectra: Spectra,
    settings: PlasmaSettings = DEFAULTS,
    *,
    progress: Progress = no_progress,
    dark: Spectra | None = None,
    response: Spectra | None = None,
    baseline: SpectraBaseline | None = None,
    passes: SpectraPasses = _NO_PASSES,
) -> Outcome:
    """Analyse a recording, going over its frames twice: once to calibrate, and once to fit.

    `dark` was taken with no light. `response` is the instrument's relative sensitivity at each
    wavelength. `baseline` comes from `learn_baseline`, on sound welds of the same procedure.
    With `passes`, each arc is judged against the baseline of its own pass.
    """
    overview = survey_recording(spectra, progress_between(progress, 0, 0.2))
    notes = []
    usable = {}  # By pass. That of the whole weld is under "".
    for key, one in {"": baseline, **passes.baselines}.items():
        if one and (
            misfit := one.misfit(spectra.wavelength_nm, response_known=response is not None)
        ):
            notes = [f"{BASELINE_UNUSED}: {misfit}."]
        elif one:
            usable[key] = one.for_recipe(settings.fit_key)
    expected = dict.fromkeys(name for one in usable.values() for name in one.species)
    try:
        fit = fit_recording(
            spectra,
            overview,
            settings,
            progress_between(progress, 0.2, 0.9),
            dark=dark,
            response=response,
            expected=tuple(expected),
        )
    except NoFitError as error:
        return _no_fit_outcome(spectra, overview, f"Nothing fits: {error}.")
    model, profiles = fit.profiler.model, fit.profiles

    progress(0.9, "Looking for disturbances")
    segments, series, detections, gaps, distances = [], [], [], [], []
    judged: dict[str, list[ArcChannels]] = {}  # By the key of their baseline.
    doubts = []
    if fit.whole_misfit:
        doubts.append(f"Only the recipe's windows could be judged: {fit.whole_misfit}.")
        usable = {}
    layers = passes.assign([arc.span_s for arc in fit.arcs])
    for index, (arc, layer) in enumerate(zip(fit.arcs, layers, strict=True)):
        start, end = span_s = arc.span_s
        baseline = usable.get(key := layer if layer in passes.baselines else "")
        segments.append(Segment(start, end))
        fitting = baseline if baseline and baseline.usual.fits(span_s) else None
        series += [fitting.with_band(one, span_s) if fitting else one for one in arc.series]
        if arc.channels is None:
            if end > start:
                reason = "This arc is too short to judge."
                gaps.append(Gap(start=start, end=end, segment_index=index, reason=reason))
            continue
        judged.setdefault(key, []).append(arc.channels)
        judgement = judge_arc(arc.channels, settings, fitting.usual if fitting else None, index)
        least_s = max(settings.min_duration_s, arc.channels.pulse_s)
        holes, outages = _interruptions(arc.time_s, arc.profiles, least_s, index)
        gaps += holes
        detections += [
            replace(each, evidence=of_pass(layer, each.evidence))
            for each in judgement.detections + outages
        ]
        doubts += filter(None, [of_pass(layer, judgement.inconclusive)])
        if judgement.baseline_distance is not None:
            distances.append(judgement.baseline_distance)
    detections.sort(key=lambda detection: detection.start)
    if not judged:
        doubts = ["There are too few frames with an arc to show a disturbance."]
    for key, one in usable.items():
        notes += [of_pass(key, note) for note in _baseline_notes(one, judged.get(key, []))]
    arcs = [arc for own in judged.values() for arc in own]
    if len(distances) < len(arcs):
        notes.append(NEEDS_BASELINE)
    notes += habit_notes(arcs, settings) + method_notes(fit.profiler, profiles)

    shares = np.median(profiles.shares[profiles.lit], axis=0)
    summary = _summary(spectra) | {
        "species": [name for name in model.fitted if name in model.found],
        "participation": dict(zip(model.fitted, shares.round(4).tolist(), strict=True)),
        "temperature_k": _median(profiles.temperature_k, ".0f"),
        "electron_density_m3": _median(profiles.electron_density_m3, ".2g"),
        "explained": _median(profiles.explained, ".4f"),
        "shift_nm": round(model.conditions.shift_nm[0], 3),
        "fwhm_nm": round(model.conditions.fwhm_nm, 3),
        "frames_fitted": int(profiles.lit.sum()),
        "baseline_distance": round(max(distances), 3) if distances else None,
        "indications": [
            {
                "start_s": round(found.start, 3),
                "end_s": round(found.end, 3),
                "score": round(found.score, 2),
                "evidence": found.evidence,
                "cause": found.cause,
            }
            for found in detections
        ],
    }
    if any(layers):
        summary["arc_layers"] = list(layers)
    return Outcome(
        axis="s",
        segments=tuple(segments),
        summary=summary,
        series=tuple(series),
        detections=tuple(detections),
        gaps=tuple(gaps),
        inconclusive=doubts[0] if doubts else "",
        notes=tuple(notes),
        arrays=model.to_arrays() | _heat_map(spectra, overview),
    )


def _baseline_notes(baseline: SpectraBaseline, arcs: list[ArcChannels]) -> list[str]:
    usual = baseline.usual
    notes = []
    if others := [arc for arc in arcs if not usual.fits(arc.span_s)]:
        which = "" if len(others) == len(arcs) else f" for {len(others)} of the {len(arcs)} arcs"
        notes.append(
            f"{BASELINE_UNUSED}{which}: its arcs last about {usual.time_s[-1]:.0f} s, and "
            f"an arc here lasts {np.ptp(others[0].span_s):.0f} s."
        )
    if len(others) < len(arcs):
        notes.append("Shares, temperature and flicker were compared with the baseline.")
        if not baseline.band_names:
            notes.append("The baseline was learned under another recipe, so its band is not drawn.")
    return notes


def _interruptions(
    time_s: FloatArray, profiles: Profiles, least_s: float, segment_index: int
) -> tuple[list[Gap], list[Detection]]:
    """Report where frames are missing or broken, and where the arc went out."""
    gaps, outages = [], []
    steps_s = np.diff(time_s)
    usual_s = float(np.median(steps_s[steps_s > 0]))
    for frame in np.flatnonzero(steps_s > max(GAP_STEPS * usual_s, least_s, MIN_GAP_S)):
        start, end = time_s[frame : frame + 2].tolist()
        gaps.append(
            Gap(
                start=start, end=end, segment_index=segment_index, reason="No frames were recorded."
            )
        )
    for first, stop in stretches(~profiles.lit):
        start, end = float(time_s[first - 1]), float(time_s[stop])
        if end - start - usual_s < least_s:
            continue
        if profiles.broken[first:stop].mean() > 0.5:
            reason = "The frames are overexposed or broken."
            gaps.append(Gap(start=start, end=end, segment_index=segment_index, reason=reason))
        else:
            outages.append(
                Detection(
                    start=start,
                    end=end,
                    segment_index=segment_index,
                    score=1.0,
                    evidence=f"No arc was seen for {end - start:.1f} s.",
                    cause="Arc interrupted, or the view of it blocked",
                )
            )
    return gaps, outages


def _summary(spectra: Spectra) -> dict[str, Any]:
    return {
        "frames": spectra.time_s.size,
        "pixels": spectra.wavelength_nm.size,
        "wavelength_nm": spectra.wavelength_nm[[0, -1]].round(3).tolist(),
        "integration_ms": spectra.integration_ms,
        "species": [],
        "participation": {},
        "temperature_k": None,
        "electron_density_m3": None,
        "explained": None,
        "shift_nm": None,
        "fwhm_nm": None,
        "frames_fitted": 0,
        "baseline_distance": None,
        "indications": [],
    }


def _median(values: FloatArray, precision: str) -> float | None:
    known = values[np.isfinite(values)]
    return float(format(np.median(known), precision)) if known.size else None


def _no_fit_outcome(spectra: Spectra, overview: Survey, reason: str) -> Outcome:
    time_s = spectra.time_s
    rms = np.sqrt(np.square(overview.means).mean(axis=1))
    axis = time_s[:: overview.group_frames]
    return Outcome(
        axis="s",
        segments=(Segment(float(time_s[0]), float(time_s[-1])),),
        summary=_summary(spectra),
        series=(Series(name="Signal RMS", unit="counts", track="plasma", axis=axis, values=rms),),
        inconclusive=reason,
        arrays=_heat_map(spectra, overview),
    )


def _heat_map(spectra: Spectra, overview: Survey) -> dict[str, Any]:
    """Shrink the survey for display. A column keeps its highest pixel, so no line is lost."""
    n_pixels, n_frames = spectra.wavelength_nm.size, spectra.time_s.size
    columns = np.arange(0, n_pixels, -(-n_pixels // HEAT_MAP_COLUMNS))
    rows = np.arange(0, n_frames, overview.group_frames)
    return {
        "heat_map": np.maximum.reduceat(overview.means, columns, axis=1).astype(np.float32),
        "heat_map_nm": np.add.reduceat(spectra.wavelength_nm, columns)
        / np.diff(columns, append=n_pixels),
        "heat_map_s": np.add.reduceat(spectra.time_s, rows) / np.diff(rows, append=n_frames),
    }

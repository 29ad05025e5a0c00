"""Learn a baseline from the spectra of sound welds, and measure its false-alarm rate."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from analysis.numerics.baselines import each_left_out, line_up
from analysis.numerics.passes import Assign, Learned, by_pass, no_passes
from analysis.numerics.plasma.baseline import MAX_LENGTH_RATIO, ArcLearner, SpectraBaseline
from analysis.numerics.plasma.channels import ArcChannels
from analysis.numerics.plasma.corrections import describe_both, same_pixels
from analysis.numerics.plasma.fitting import FittedArc, fit_recording, survey_recording
from analysis.numerics.plasma.indications import judge_arc
from analysis.numerics.plasma.model import NoFitError
from analysis.numerics.plasma.settings import DEFAULTS, PlasmaSettings
from inspections.storage.measurements import FloatArray, MeasurementError, Spectra
from inspections.storage.outcomes import Progress, no_progress

MAX_MEMBERS = 50  # The false-alarm rate costs the cube of their number.
MAX_ARCS_A_MEMBER = 4  # Of a weld with more, such as a row of stitches, the longest serve.
# The baseline's time axis. On a long seam only the ends, with warm-up and downslope, are so fine.
STEP_S, FINE_ENDS_S, MAX_MIDDLE_STEPS = 0.1, 15.0, 300
BAND_S = 2.0  # The band spans the profiles over this long, so that it holds a whole dab.
BANDED_TRACKS = ("participation", "temperature")

# A recording with its dark spectrum and the instrument's response, where it has them.
Corrected = tuple[Spectra, Spectra | None, Spectra | None]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Member:
    wavelength_nm: FloatArray
    response_known: bool
    species: tuple[str, ...]
    arcs: dict[ArcChannels, FittedArc]  # Longest first.

    @property
    def length_s(self) -> float:
        return float(np.ptp(next(iter(self.arcs)).span_s))


def learn_baseline(
    measurements: Iterable[Spectra | Corrected],
    settings: PlasmaSettings = DEFAULTS,
    *,
    progress: Progress = no_progress,
) -> SpectraBaseline:
    """Learn from recordings of one procedure and one spectrometer. Each is read once, in turn."""
    whole = ((each, no_passes) for each in measurements)
    return learn_by_pass(whole, settings, progress=progress)[""].baseline


def learn_by_pass(
    measurements: Iterable[tuple[Spectra | Corrected, Assign]],
    settings: PlasmaSettings = DEFAULTS,
    *,
    progress: Progress = no_progress,
) -> dict[str, Learned[SpectraBaseline]]:
    """Learn a baseline for each pass that the recordings' arcs belong to."""
    members: dict[str, dict[int, _Member]] = {}
    first = None
    for index, (measurement, assign) in enumerate(measurements):
        if index == MAX_MEMBERS:
            raise MeasurementError(f"A baseline takes at most {MAX_MEMBERS} welds. Give fewer.")
        corrected = measurement if isinstance(measurement, tuple) else (measurement, None, None)
        for layer, member in _members(corrected, assign, settings, first).items():
            members.setdefault(layer, {})[index] = member
            first = first or member
    if not members:
        raise MeasurementError("A baseline needs the spectra of at least one sound weld.")
    return {
        layer: Learned(_learn([*own.values()], settings, progress), [*own])
        for layer, own in members.items()
    }


def _learn(members: list[_Member], settings: PlasmaSettings, progress: Progress) -> SpectraBaseline:
    length_s = float(np.median([member.length_s for member in members]))
    time_s = time_axis(length_s)
    arcs = [
        [arc for arc in member.arcs if MAX_LENGTH_RATIO * np.ptp(arc.span_s) >= member.length_s]
        for member in members
    ]
    learner, everyone = ArcLearner(arcs, time_s), range(len(members))
    false_alarms = np.zeros(len(members), bool)
    for index, others in each_left_out(everyone):
        progress(index / len(members), "Judging each weld against the others")
        usual = learner.learn(others)
        judgements = (
            judge_arc(arc, settings, usual if usual.fits(arc.span_s) else None)
            for arc in members[index].arcs
        )
        false_alarms[index] = any(one.detections or one.inconclusive for one in judgements)

    typical = np.flatnonzero(~false_alarms | false_alarms.all())
    names, low, high = _bands([members[i].arcs[arc] for i in typical for arc in arcs[i]], time_s)
    shown = Counter(name for member in members for name in member.species)
    return SpectraBaseline(
        wavelength_nm=members[0].wavelength_nm,
        response_known=members[0].response_known,
        species=tuple(name for name, count in shown.items() if count > len(members) / 2),
        recipe=settings.fit_key,
        usual=learner.learn(everyone),
        band_names=names,
        band_low=low,
        band_high=high,
        false_alarms=false_alarms,
    )


def time_axis(length_s: float) -> FloatArray:
    if length_s <= 2 * FINE_ENDS_S + MAX_MIDDLE_STEPS * STEP_S:
        return np.linspace(0, length_s, max(round(length_s / STEP_S), 2))
    end_s = np.arange(0, FINE_ENDS_S, STEP_S)
    middle_s = np.linspace(FINE_ENDS_S, length_s - FINE_ENDS_S, MAX_MIDDLE_STEPS)
    return np.concatenate([end_s, middle_s, length_s - end_s[::-1]])


def _members(
    corrected: Corrected, assign: Assign, settings: PlasmaSettings, first: _Member | None
) -> dict[str, _Member]:
    """One recording, as a member of the baseline of each pass that it holds."""
    spectra, dark, response = corrected
    overview = survey_recording(spectra, no_progress)
    if first and not same_pixels(first.wavelength_nm, spectra.wavelength_nm):
        ours, theirs = describe_both(spectra.wavelength_nm, first.wavelength_nm)
        raise MeasurementError(
            f"These spectra have {ours}, but the baseline's first weld has {theirs}. "
            "Choose recordings from one spectrometer."
        )
    if first and first.response_known != (response is not None):
        raise MeasurementError(
            "An instrument response is attached to some of the spectra, and not to others. "
            "Attach it to all, or to none."
        )
    try:
        fit = fit_recording(spectra, overview, settings, no_progress, dark=dark, response=response)
    except NoFitError as error:
        raise MeasurementError(f"Nothing fits these spectra: {error}.") from error
    if fit.whole_misfit:
        raise MeasurementError(f"Nothing fits the whole of these spectra: {fit.whole_misfit}.")
    members = {}
    for layer, own in by_pass(assign([arc.span_s for arc in fit.arcs]), fit.arcs).items():
        longest = sorted(own, key=lambda arc: -np.ptp(arc.time_s))[:MAX_ARCS_A_MEMBER]
        if arcs := {arc.channels: arc for arc in longest if arc.channels}:
            members[layer] = _Member(
                wavelength_nm=np.array(spectra.wavelength_nm),
                response_known=response is not None,
                species=fit.species,
                arcs=arcs,
            )
    if not members:
        raise MeasurementError("These spectra hold no arc that is long enough to learn from.")
    return members


def _bands(
    arcs: list[FittedArc], time_s: FloatArray
) -> tuple[tuple[str, ...], FloatArray, FloatArray]:
    """Give the profiles' names, and their lowest and highest values: (n_times, n_names) each."""
    ranges: dict[str, list[list[FloatArray]]] = {}
    for arc in arcs:
        at_s = line_up(time_s, (0, time_s[-1]), (arc.time_s[0], arc.time_s[-1]))
        width = max(1, round(BAND_S / np.ptp(arc.time_s) * arc.time_s.size))
        for series in arc.series:
            if series.track in BANDED_TRACKS and (known := np.isfinite(series.values)).any():
                edges = (
                    uniform_filter1d(extreme(series.values[known], width), width)
                    for extreme in (minimum_filter1d, maximum_filter1d)
                )
                lined_up = [np.interp(at_s, series.axis[known], edge) for edge in edges]
                ranges.setdefault(series.name, []).append(lined_up)
    low = np.column_stack([np.min(own, axis=(0, 1)) for own in ranges.values()])
    high = np.column_stack([np.max(own, axis=(0, 1)) for own in ranges.values()])
    return tuple(ranges), low, high

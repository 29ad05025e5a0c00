"""An analysis's method and assumptions, in sentences for the page and the report."""

import numpy as np

from analysis.numerics.plasma.channels import ArcChannels
from analysis.numerics.plasma.model import PlasmaModel
from analysis.numerics.plasma.profiles import Profiler, Profiles
from analysis.numerics.plasma.settings import PlasmaSettings, format_windows
from analysis.numerics.plasma.survey import overlap_pixels

MIN_SLOPE_S = 0.3  # Beyond what is left out anyway. A shorter slope is not worth a sentence.


def habit_notes(arcs: list[ArcChannels], settings: PlasmaSettings) -> list[str]:
    """Say what was taken for a habit of the longest arc, and so for no fault."""
    if not arcs:
        return []
    arc = max(arcs, key=lambda arc: arc.time_s.size)
    notes = [f"The first and last {settings.settle_s:g} s of an arc are not judged."]
    if arc.pulse_s:
        notes.append(
            f"The current is pulsed. Profiles were judged as means over {arc.pulse_s:.2f} s."
        )
    if arc.rhythm > 1:
        notes.append(
            f"The arc swings steadily, as with filler dabs or a weave. Profiles were judged as "
            f"means over {arc.rhythm * arc.step_s:.1f} s, and by what passes the usual swing."
        )
    if (
        sloped_s := np.count_nonzero(arc.dimming) * arc.step_s
    ) > MIN_SLOPE_S + arc.rhythm * arc.step_s:
        notes.append(
            f"The arc is dim for {sloped_s:.1f} s at its ends, as in an upslope or a downslope. "
            "Only a gross change counts there."
        )
    if any(channel.windowed for channel in arc.channels):
        notes.append("The whole spectrum was judged as well as what the recipe fits.")
    return notes


def method_notes(profiler: Profiler, profiles: Profiles) -> list[str]:
    model, settings = profiler.model, profiler.model.settings
    strengths = (
        "NIST's relative intensities" if settings.lines == "nist" else "the fitted temperature"
    )
    where = (
        f"in {format_windows(settings.windows)} nm" if settings.windows else "over the whole range"
    )
    how = "particle swarms" if settings.start == "zero" else "least squares and particle swarms"
    notes = [
        f"Shares were fitted {where} by {how}, with line strengths from {strengths}. "
        f"Lines are {model.conditions.fwhm_nm:.2f} nm wide and shifted by "
        f"{model.conditions.shift_nm[0]:+.2f} nm.",
        _temperature_note(model),
    ]
    if profiler.saha:
        notes.append(
            f"Electron density is a Saha estimate from {profiler.saha.atom.name} and "
            f"{profiler.saha.ion.name}. It assumes one uniform, optically thin plasma in local "
            "thermodynamic equilibrium, and is an order of magnitude at best."
        )
    if missing := [name for name in settings.species if name not in model.fitted]:
        notes.append(f"Left out, with no lines in the range fitted: {', '.join(missing)}.")
    overlap = overlap_pixels(model.wavelength_nm) & ~model.calibrated
    for count, what in (
        (model.clipped.sum(), "Pixels masked as saturated"),
        (overlap.sum(), "Pixels masked where two detectors overlap"),
        (profiles.broken.sum(), "Frames left out as broken or overexposed"),
        ((~profiles.converged).sum(), "Frames whose swarm needed more iterations than allowed"),
    ):
        if count:
            notes.append(f"{what}: {count}.")
    return notes


def _temperature_note(model: PlasmaModel) -> str:
    if isinstance(thermometer := model.thermometry, str):
        return f"There is no temperature: {thermometer}."
    lines = thermometer.lines
    if thermometer.method != "boltzmann":
        variant = ", by the variant for arcs" if thermometer.method == "two_line_arc" else ""
        return f"Temperature is from the ratio of Ar II 460.96 and 487.99 nm{variant}."
    return (
        f"Temperature is from a Boltzmann plot of {lines.wavelength_nm.size} {lines.name} lines "
        f"(standard error {thermometer.uncertainty_k:.0f} K), with the instrument's response "
        f"{'as attached' if model.response_known else 'fitted as a smooth curve'}. "
        "It assumes local thermodynamic equilibrium."
    )

"""Judge a stored recording against a stored baseline, and say so in its notes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from zipfile import BadZipFile

from django.template.defaultfilters import pluralize

from analysis.methods.baselines.learning import learned
from analysis.methods.baselines.members import objections_to
from inspections.models import Layer, Recording
from inspections.models.baselines import Baseline
from inspections.storage.files import StorageError
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import BASELINE_UNUSED, Outcome


def against(
    baseline: Baseline | None, recording: Recording, analyse: Callable[[Any, Any], Outcome]
) -> Outcome:
    """Call `analyse` with what the baseline learned of whole welds, and of each pass.

    If that cannot be had, the outcome is inconclusive.
    """
    if baseline is None:
        return analyse(None, {})
    try:
        usual = learned(baseline)
    except (MeasurementError, StorageError, BadZipFile) as error:
        outcome = analyse(None, {})
        reason = f"It could not be compared with baseline {baseline.number}. {error}"
        return replace(outcome, inconclusive=outcome.inconclusive or reason)

    welds = dict(baseline.members.values_list("recording", "recording__weld"))
    count = len(set(welds.values()))
    simulated = " simulated" if baseline.simulated else ""
    notes = [
        f"The baseline is number {baseline.number} of {baseline.procedure}, learned from "
        f"{count}{simulated} weld{pluralize(count)}."
    ]
    if recording.pk in welds:
        notes.append("This recording is part of that baseline, so it lies close to it.")
    if objections := objections_to(baseline):
        notes.append(f"Not all of its welds are still sound: {' '.join(objections)}")
    is_by_pass = any(usual)
    outcome = analyse(usual.get(""), {each: usual.get(each) for each in Layer.values if is_by_pass})
    layers = set(outcome.summary.get("arc_layers", [""]))
    if is_by_pass:
        notes += [
            f"{BASELINE_UNUSED}: it holds no {f'{layer} pass' if layer else 'whole weld'}."
            for layer in sorted(layers - usual.keys())
        ]
    elif any(layers):
        notes.append("That baseline knows no passes. Build a new one to have each compared apart.")
    return replace(outcome, notes=(*outcome.notes, *notes))

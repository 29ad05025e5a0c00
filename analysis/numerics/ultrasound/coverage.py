"""Find the stretches that a scan did not inspect: no data, lost coupling or too much noise."""

import numpy as np

from analysis.numerics.ultrasound.survey import Survey
from inspections.storage.measurements import BoolArray, FloatArray, ScanGroup
from inspections.storage.outcomes import Gap

MOST_BEAMS_LOST = 0.1  # Neighbouring beams overlap, and cover for this share.
COUPLING_LOSS_DB = 9.0  # The fall of the grain noise when sound no longer enters the part.
REFERENCE_PERCENT = 80.0  # The height to which a reference reflector is usually set.
NOISY_PERCENT = REFERENCE_PERCENT / 8  # RMS. Under it, a high threshold is the user's own choice.
COUPLED_QUANTILE = 0.92  # Of the noise along the scan: still coupled if most of the scan is not.
LONGEST_STEP = 3.0  # In usual steps: beyond it, the encoder jumped.

NO_DATA = "No data was recorded."
OUT_OF_REACH = "No beam reaches the gate round the weld."
LOST_COUPLING = "Coupling was lost."
TOO_NOISY = "The noise would hide an echo of reference height."


def blind_positions(group: ScanGroup, survey: Survey) -> dict[str, BoolArray]:
    """Mark the positions that were not inspected, each under one reason."""
    if not survey.layout.gate.any():
        return {OUT_OF_REACH: np.ones(len(survey.recorded), dtype=bool)}
    missing = (~survey.recorded).mean(axis=1) > MOST_BEAMS_LOST
    noisy = ~missing & (survey.threshold_percent > REFERENCE_PERCENT)
    noisy &= survey.noise_percent > NOISY_PERCENT
    uncoupled = np.zeros_like(missing)
    if (heard := survey.noise_percent[~missing & ~noisy]).size:
        coupled_percent = np.quantile(heard, COUPLED_QUANTILE)
        uncoupled = survey.noise_percent < coupled_percent / 10 ** (COUPLING_LOSS_DB / 20)
    if group.synchronised is not None:
        uncoupled |= (~group.synchronised).mean(axis=1) > MOST_BEAMS_LOST
    return {NO_DATA: missing, TOO_NOISY: noisy, LOST_COUPLING: uncoupled & ~missing & ~noisy}


def usual_step(axis: FloatArray) -> float:
    steps = np.diff(axis)
    return float(np.median(steps[steps > 0])) if steps.any() else 1.0


def jumps(axis: FloatArray) -> BoolArray:
    """Mark the steps, (n_positions - 1,), over which positions are missing."""
    return np.diff(axis) > LONGEST_STEP * usual_step(axis)


def find_gaps(axis: FloatArray, blind: dict[str, BoolArray]) -> list[Gap]:
    """Join blind positions, given in the order of a rising axis, into stretches."""
    half_step = usual_step(axis) / 2
    gaps = [
        Gap(start=float(axis[at] + half_step), end=float(axis[at + 1] - half_step), reason=NO_DATA)
        for at in np.flatnonzero(jumps(axis))
    ]
    for reason, mask in blind.items():
        edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
        gaps += [
            Gap(
                start=float(max(axis[first] - half_step, axis[0])),
                end=float(min(axis[stop - 1] + half_step, axis[-1])),
                reason=reason,
            )
            for first, stop in edges.reshape(-1, 2)
        ]
    return sorted(gaps, key=lambda gap: gap.start)

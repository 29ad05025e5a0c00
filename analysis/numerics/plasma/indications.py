"""Find where an arc's profiles are disturbed, and say what that suggests."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter, uniform_filter1d

from analysis.numerics.plasma.levels import core, level, pulse_frames, stretches
from analysis.numerics.plasma.lines import NON_METALS, SHIELDING_GASES, element_of
from analysis.numerics.plasma.profiles import Profiles
from analysis.numerics.plasma.settings import PlasmaSettings
from inspections.measurements import FloatArray
from inspections.outcomes import Detection

VAPOUR, TEMPERATURE, LIGHT = "metal vapour", "temperature", "line emission"
EXPLAINED = "the share explained by the fit"
ELEMENT_NAMES = {
    "Ar": "argon", "He": "helium", "H": "hydrogen", "C": "carbon", "N": "nitrogen", "O": "oxygen",
    "Fe": "iron", "Cr": "chromium", "Ni": "nickel", "Mn": "manganese", "Mo": "molybdenum",
    "Nb": "niobium", "Ti": "titanium", "Al": "aluminium", "V": "vanadium", "Cu": "copper",
    "Mg": "magnesium", "Zn": "zinc", "Si": "silicon", "Co": "cobalt", "W": "tungsten",
}  # fmt: skip
# However quiet a profile is, a smaller change than this (in its logarithm) means nothing.
LEAST_CHANGE = {TEMPERATURE: 0.03, LIGHT: 0.35, EXPLAINED: 0.1}
LEAST_SHARE_CHANGE = 0.15
SHARE_FLOOR = 0.01  # Added before the logarithm, so that a trace cannot swing without bound.
JOIN_S = 0.5
MIN_FRAMES, MIN_SPANS = 12, 5
# Two sound welds differ more than one does along its length.
REFERENCE_LEAST_CHANGE = {TEMPERATURE: 0.08, EXPLAINED: 0.2}
REFERENCE_LEAST_SHARE_CHANGE = 0.5
REFERENCE_NOISE_RATIO = 1.8


@dataclass(frozen=True, eq=False, kw_only=True)
class Watch:
    """The logarithms of the profiles that are watched, over the steady part of one arc."""

    time_s: FloatArray
    step_s: float
    pulse_s: float  # 0 if the current is steady.
    span: int  # The frames over which a profile is smoothed.
    channels: dict[str, FloatArray]


def watch(
    time_s: FloatArray, profiles: Profiles, species: tuple[str, ...], settings: PlasmaSettings
) -> Watch | None:
    """Prepare one arc for judging, or give None if it is too short to have a level of its own."""
    settled = (time_s >= time_s[0] + settings.settle_s) & (time_s <= time_s[-1] - settings.settle_s)
    steady = profiles[settled & profiles.lit]
    if steady.lit.size < MIN_FRAMES:
        return None
    step_s = float(np.ptp(time_s[settled]) / (settled.sum() - 1))
    if not step_s:
        return None
    brightness = np.nan_to_num(profiles.emission[settled].sum(axis=1))
    period = pulse_frames(brightness, step_s)
    span = 2 * max(1, round(settings.min_duration_s / step_s)) + 1
    if steady.lit.size < MIN_SPANS * span:
        return None

    elements = np.array([element_of(name) for name in species])
    shares = steady.shares
    channels = {
        ELEMENT_NAMES[element]: shares[:, elements == element].sum(axis=1) + SHARE_FLOOR
        for element in dict.fromkeys(elements.tolist())
    }
    metal, gas = ~np.isin(elements, list(NON_METALS)), np.isin(elements, list(SHIELDING_GASES))
    if metal.any() and gas.any():
        vapour, shield = (shares[:, part].sum(axis=1) + SHARE_FLOOR for part in (metal, gas))
        channels[VAPOUR] = vapour / shield
    measured = np.isfinite(steady.temperature_k)
    if measured.mean() > 0.8:
        frames = np.arange(measured.size)
        channels[TEMPERATURE] = np.interp(frames, frames[measured], steady.temperature_k[measured])
    channels[LIGHT] = steady.emission.sum(axis=1)
    channels[EXPLAINED] = steady.explained + SHARE_FLOOR
    lit_frames = max(1, round(period * steady.lit.size / brightness.size))
    return Watch(
        time_s=time_s[settled & profiles.lit],
        step_s=step_s,
        pulse_s=period * step_s if period > 1 else 0.0,
        span=span,
        channels={
            name: _over_pulses(np.log(values), lit_frames) for name, values in channels.items()
        },
    )


def disturbances(arc: Watch, settings: PlasmaSettings, pass_index: int) -> list[Detection]:
    """Compare each profile with its own level. Stretches that overlap are one indication."""
    changes, limits = {}, {}
    disturbed = np.zeros(arc.time_s.size, bool)
    for name, values in arc.channels.items():
        # A running median keeps the edges of a disturbance, and drops any that is too short.
        smooth = median_filter(values, arc.span, mode="mirror")
        usual, scatter = level(smooth, arc.step_s)
        # A short arc shows too little of its scatter to be sure of it.
        scatter *= 1 + 3 * arc.span / values.size
        changes[name] = smooth - usual
        limits[name] = max(settings.threshold * scatter, LEAST_CHANGE.get(name, LEAST_SHARE_CHANGE))
        for excess in (changes[name] / limits[name], -changes[name] / limits[name]):
            for start, stop in stretches(excess > 0.55):
                long_enough = (stop - start + 0.5) * arc.step_s >= settings.min_duration_s
                if long_enough and excess[start:stop].max() > 1:
                    disturbed[start:stop] = True
    for start, stop in stretches(~disturbed):
        if start > 0 and stop < disturbed.size and (stop - start) * arc.step_s < JOIN_S:
            disturbed[start:stop] = True

    detections = []
    for start, stop in stretches(disturbed):
        during = {name: _plateau(change[start:stop]) for name, change in changes.items()}
        ratios = {name: change / limits[name] for name, change in during.items()}
        peak = max(abs(changes[name][start:stop]).max() / limits[name] for name in changes)
        clear = _clearest(during, ratios)
        detections.append(
            Detection(
                start=float(arc.time_s[start] - arc.step_s / 2),
                end=float(arc.time_s[stop - 1] + arc.step_s / 2),
                pass_index=pass_index,
                score=_score(peak),
                evidence=f"{_describe(clear)}, against the rest of the seam.",
                cause=_cause(clear),
            )
        )
    return detections


def against_reference(arc: Watch, reference: Watch, pass_index: int) -> list[Detection]:
    """Catch what lasts the whole seam, and so has no level of its own to stand out from."""
    changes, ratios, noisier = {}, {}, {}
    for name, values in arc.channels.items():
        # The distance to the fibre, and so the brightness, differs from one set-up to the next.
        if name == LIGHT or (name not in reference.channels and name not in ELEMENT_NAMES.values()):
            continue
        absent = np.full(2, math.log(SHARE_FLOOR))
        (centre, scatter), (sound, calm) = core(values), core(reference.channels.get(name, absent))
        changes[name] = centre - sound
        least = REFERENCE_LEAST_CHANGE.get(name, REFERENCE_LEAST_SHARE_CHANGE)
        ratios[name] = changes[name] / max(least, 3 * calm)
        # Only the main balance: the scatter of a trace is the detector's noise, not the arc's.
        if name == (VAPOUR if VAPOUR in arc.channels else next(iter(arc.channels))) and calm:
            noisier[name] = scatter / max(calm, 0.01)
    shift, (noisiest, noise) = max(map(abs, ratios.values())), max(noisier.items(), default=("", 0))
    if shift > 1:
        clear = _clearest(changes, ratios)
        evidence, cause = f"{_describe(clear)}, against the reference weld.", _cause(clear)
    elif noise > REFERENCE_NOISE_RATIO:
        evidence = (
            f"{noisiest.capitalize()} flickers {noise:.1f} times as much as in the reference weld."
        )
        cause = "Unsteady pool along the whole seam: misalignment or poor fit-up"
    else:
        return []
    score = _score(max(shift, noise / REFERENCE_NOISE_RATIO))
    start, end = float(arc.time_s[0]), float(arc.time_s[-1])
    return [
        Detection(
            start=start, end=end, pass_index=pass_index, score=score, evidence=evidence, cause=cause
        )
    ]


def _over_pulses(values: FloatArray, period: int) -> FloatArray:
    if period == 1:
        return values
    means = uniform_filter1d(values, period)
    inner = means[period // 2 : values.size - (period - 1) // 2]  # Those over a whole period.
    return np.pad(inner, (period // 2, (period - 1) // 2), "edge")


def _plateau(change: FloatArray) -> float:
    """Give the typical change where it is well developed."""
    return float(np.median(change[abs(change) >= abs(change).max() / 2]))


def _clearest(changes: dict[str, float], ratios: dict[str, float]) -> dict[str, float]:
    """Keep the changes worth naming, clearest first. Metals that move as one are the vapour."""
    least = min(0.6, max(map(abs, ratios.values())))
    names = sorted(
        (name for name in ratios if abs(ratios[name]) >= least), key=lambda name: -abs(ratios[name])
    )
    if VAPOUR in names:
        metals = {name for symbol, name in ELEMENT_NAMES.items() if symbol not in NON_METALS}
        names = [
            name
            for name in names
            if name not in metals
            or changes[name] > max(changes[VAPOUR], 0) + 2 * LEAST_SHARE_CHANGE
        ]
    return {name: changes[name] for name in names}


def _describe(changes: dict[str, float]) -> str:
    phrases = []
    for name, change in list(changes.items())[:4]:
        factor = math.exp(change)
        size = f"{factor:.1f}-fold" if factor >= 2 else f"{abs(factor - 1) * 100:.0f} %"
        phrases.append(f"{name} {'up' if change > 0 else 'down'} {size}")
    return ", ".join(phrases).capitalize()


def _cause(changes: dict[str, float]) -> str:
    risen = [name for name, change in changes.items() if change > 0]
    vapour = changes.get(VAPOUR, 0)
    if "tungsten" in risen:
        return "Electrode touching or eroding: risk of a tungsten inclusion"
    if "zinc" in risen:
        return "Zinc coating in the joint"
    # A trace that only keeps its strength gains share when the shielding gas dims.
    lost_gas = max(-changes.get("argon", 0), -changes.get("helium", 0), vapour, 0)
    if max(changes.get("hydrogen", 0), changes.get("carbon", 0)) > lost_gas:
        return "Contamination: oil, grease or moisture"
    if vapour > 0 or {"nitrogen", "oxygen"} & set(risen):
        return "Loss of shielding gas"
    if vapour < 0:
        return "Less metal melted: torch off the joint, or a gap"
    if set(changes) <= {LIGHT, EXPLAINED, TEMPERATURE}:
        return "Change of current or arc length, or the view of the arc blocked"
    return "Change in the plasma's composition"


def _score(ratio: float) -> float:
    return float(1 - 0.5 / ratio)

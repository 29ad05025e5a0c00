"""Compare the arcs of a power log with a baseline of sound welds.

Two things are compared, both in logarithms. The arc as a whole has a level and a roughness of
current and voltage, which must lie near those of the baseline's welds in Mahalanobis distance.
Along the arc, each level must then follow the course that those welds share.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.baselines import mahalanobis, resample
from analysis.numerics.heat_input import departures
from analysis.numerics.heat_input.gas import UsualFlow
from analysis.numerics.heat_input.profiles import ArcProfiles
from analysis.numerics.heat_input.stretches import Stretch, amount
from inspections.storage.measurements import BoolArray, FloatArray
from inspections.storage.outcomes import BASELINE_UNUSED, Detection, Series

LENGTH_FACTOR = 3.0  # An arc this many times longer or shorter is a tack, or another joint.
RATE_FACTOR = 1.5  # Roughness is a step between samples, so it needs about the same sample rate.
BAND_SIGMAS = 3.0  # The band drawn behind a profile holds nearly every sound weld.


@dataclass(frozen=True, eq=False, kw_only=True)
class PowerBaseline:
    """What sound welds look like. It has a pattern for each arc of a weld, or one for all arcs."""

    features: NDArray[np.str_]  # (n_features,) names, as in ArcProfiles.features
    sample_step_s: FloatArray  # (), NaN if the members' differ, in which case roughness is left out
    length_s: FloatArray  # (n_patterns,)
    usual: FloatArray  # (n_patterns, n_points, n_features), evenly spaced over length_s
    spread: FloatArray  # (n_patterns, n_points, n_features), within a weld, about its own level
    covariance: FloatArray  # (n_patterns, n_features, n_features), between welds
    threshold: FloatArray  # (), the Mahalanobis distance from which a whole arc is marked
    gas_flow: FloatArray  # (2,) the usual and the least sound flow; NaN if most welds show none
    gas_unit: NDArray[np.str_]  # ()
    false_alarms: BoolArray  # (n_members,), each judged against the others; empty for one


@dataclass(frozen=True, eq=False, kw_only=True)
class ArcComparison:
    distance: float  # Scaled so that 1 is the threshold.
    whole: Detection | None  # The arc as a whole is unlike the baseline.
    local: list[Detection]
    band: dict[str, tuple[FloatArray, FloatArray]]


@dataclass(frozen=True, kw_only=True)
class Comparison:
    arcs: dict[int, ArcComparison] = field(default_factory=dict)  # Those that fit, by their index.
    gas: UsualFlow | None = None
    misfit: str = ""  # Why the baseline was not used for the log, or for some of its arcs.

    def with_band(self, profiles: ArcProfiles) -> Iterator[Series]:
        band = dict(self.arcs[profiles.index].band) if profiles.index in self.arcs else {}
        if gas := self.gas:  # Only too little gas is a fault. The upper edge mirrors the lower.
            level = np.ones(profiles.time_s.size)
            band["Gas flow"] = gas.least * level, (2 * gas.mean - gas.least) * level
        for name, series in profiles.series.items():
            low, high = band.get(name, (None, None))
            yield replace(series, usual_low=low, usual_high=high)


def main_arcs(profiles: list[ArcProfiles]) -> list[ArcProfiles]:
    """Leave out the tacks and false starts."""
    longest_s = max(each.length_s for each in profiles)
    return [each for each in profiles if each.length_s * LENGTH_FACTOR >= longest_s]


def compare_log(
    profiles: list[ArcProfiles], sample_step_s: float, baseline: PowerBaseline | None
) -> Comparison:
    if baseline is None:
        return Comparison()
    arcs, patterns = main_arcs(profiles), baseline.length_s.size
    if reason := _misfit(arcs, sample_step_s, baseline):
        return Comparison(misfit=f"{BASELINE_UNUSED}: {reason}.")
    compared, misfit = {}, ""
    for position, each in enumerate(arcs):
        usual_s = baseline.length_s[pattern := position % patterns]
        if 1 / LENGTH_FACTOR <= each.length_s / usual_s <= LENGTH_FACTOR:
            compared[each.index] = _compare_arc(each, baseline, pattern)
        else:
            misfit = (
                f"{BASELINE_UNUSED}: arc {each.index + 1} lasts "
                f"{amount(each.length_s, 's')}, and the baseline's about {amount(usual_s, 's')}."
            )
    gas = arcs[0].series.get("Gas flow")
    has_gas = gas and gas.unit == baseline.gas_unit and np.isfinite(baseline.gas_flow).all()
    return Comparison(
        arcs=compared,
        gas=UsualFlow(*baseline.gas_flow.tolist()) if has_gas else None,
        misfit=misfit,
    )


def _misfit(arcs: list[ArcProfiles], sample_step_s: float, baseline: PowerBaseline) -> str:
    for name in baseline.features:
        if any(name not in each.features for each in arcs):
            return f"this log has no {name.lower()}"
    if abs(np.log(sample_step_s / baseline.sample_step_s)) > np.log(RATE_FACTOR):
        rates = (
            amount(1 / float(step_s), "Hz") for step_s in (baseline.sample_step_s, sample_step_s)
        )
        return "its welds were logged at {}, and this one at {}".format(*rates)
    if baseline.length_s.size not in (1, len(arcs)):
        return f"its welds have {baseline.length_s.size} arcs each, and this log has {len(arcs)}"
    return ""


def _compare_arc(profiles: ArcProfiles, baseline: PowerBaseline, pattern: int) -> ArcComparison:
    names, covariance = baseline.features.tolist(), baseline.covariance[pattern]
    usual_s = np.linspace(0, baseline.length_s[pattern], baseline.usual.shape[1])
    usual = resample(usual_s, baseline.usual[pattern], profiles.time_s)
    spread = resample(usual_s, baseline.spread[pattern], profiles.time_s)
    residuals = np.column_stack([profiles.features[name] for name in names]) - usual
    judged = profiles.stable

    local, ratios, band = [], [], {}
    for column, name in enumerate(names):
        if name not in departures.TOLERANCES:
            continue
        residual = residuals[:, column]
        least = np.log1p(departures.TOLERANCES[name])
        bound = np.maximum(least, departures.SCATTER_FACTOR * spread[:, column])
        deviation = residual - _sound_level(profiles, residual, float(np.median(bound)))
        for found in departures.find_departures(profiles, deviation, bound, judged):
            local.append(departures.describe(profiles, name, found, deviation, baseline=True))
            ratios.append(found.ratio)
        width = BAND_SIGMAS * np.sqrt(covariance[column, column] + spread[:, column] ** 2)
        band[name] = np.exp(usual[:, column] - width), np.exp(usual[:, column] + width)
    local += departures.unstable_stretches(profiles, dict(zip(names, usual.T, strict=True)))

    rest = judged.copy()
    for marked in local:
        rest &= (profiles.time_s < marked.start) | (profiles.time_s > marked.end)
    offset = np.median(residuals[rest if rest.any() else judged], axis=0)
    distance = float(mahalanobis(offset, covariance) / baseline.threshold)
    whole = None
    if distance > 1:
        level = np.median(usual[judged], axis=0)
        whole = _whole_arc(profiles, names, offset, level, covariance, float(baseline.threshold))
    return ArcComparison(
        distance=float(np.max([distance, *ratios])),
        whole=whole,
        local=local,
        band=band,
    )


def _sound_level(profiles: ArcProfiles, residual: FloatArray, bound: float) -> float:
    """Return the arc's own offset from the baseline. Of two levels, the nearer is the sound one."""
    middle = float(np.median(residual[profiles.stable]))
    nearest = min(departures.end_levels(profiles, residual, profiles.stable), key=abs)
    return nearest if abs(middle) - abs(nearest) > bound / 2 else middle


def _whole_arc(
    profiles: ArcProfiles,
    names: list[str],
    offset: FloatArray,
    level: FloatArray,
    covariance: FloatArray,
    threshold: float,
) -> Detection:
    """Say which features lie outside their band, or else which does not go with the others."""
    change, sigmas = offset, offset / np.sqrt(np.diag(covariance))
    columns, given = np.flatnonzero(np.abs(sigmas) > BAND_SIGMAS).tolist(), ""
    if not columns:
        factor = np.linalg.cholesky(covariance)
        sigmas = np.linalg.solve(factor, offset)  # Each feature, given those before it.
        change, columns = sigmas * np.diag(factor), [int(np.abs(sigmas).argmax())]
        if before := [name.lower() for name in names[: columns[0]] if name in profiles.series]:
            given = f" at this {' and '.join(before)}"
    values, clauses = np.exp(level + offset), []
    sides = ["above" if each > 0 else "below" for each in change]
    for column in columns:
        name, ratio = names[column], np.exp(change[column])
        if series := profiles.series.get(name):
            value, usual = (
                amount(*profiles.as_read(values[column] / by, series.unit)) for by in (1, ratio)
            )
            difference = f"{value}, {100 * abs(ratio - 1):.0f} % {sides[column]} the usual {usual}"
        else:
            difference = f"{ratio:.1f} times the usual"
        clauses.append(f"{name.lower()} is {difference}{given}")
    first = columns[0]
    distance = float(mahalanobis(offset, covariance)) / threshold
    return Stretch(0, -1, 0).detection(
        profiles,
        excess=(distance - 1) / 4,
        cause=f"{names[first]} {sides[first]} its baseline",
        evidence=f"Over the whole arc, {'; '.join(clauses)}.",
        profile=names[first],
        side=sides[first],
        value=float(values[first]),
        baseline=True,
    )

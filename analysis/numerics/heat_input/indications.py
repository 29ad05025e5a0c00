"""Gather the indications of a power log: from its limits, its gas, its own level and a baseline."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from analysis.numerics.heat_input import departures, gas
from analysis.numerics.heat_input.baseline import Comparison
from analysis.numerics.heat_input.profiles import ArcProfiles
from analysis.numerics.heat_input.settings import Limits, PowerSettings
from analysis.numerics.heat_input.stretches import find_stretches
from analysis.numerics.passes import of_pass
from inspections.standards.processes import find_process
from inspections.storage.outcomes import Detection

REPEAT_SHARE = 0.5  # A stretch that another covers by this much tells nothing new.
REPEAT_MARGIN_S = 0.5  # Smoothing spreads a stretch by this much at either end.
ELECTRICAL = {"Heat input", "Current", "Voltage"}


@dataclass(frozen=True, kw_only=True)
class Findings:
    detections: tuple[Detection, ...] = ()
    searched: bool = False
    inconclusive: str = ""
    baseline_distance: float | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of_passes(cls, parts: Mapping[str, "Findings"]) -> "Findings":
        """Join those of each pass. The log counts as searched only if every pass was."""
        detections = [
            replace(each, evidence=of_pass(layer, each.evidence))
            for layer, part in parts.items()
            for each in part.detections
        ]
        distances = [part.baseline_distance for part in parts.values()]
        doubts = (of_pass(layer, part.inconclusive) for layer, part in parts.items())
        notes = (
            note if all(note in each.notes for each in parts.values()) else of_pass(layer, note)
            for layer, part in parts.items()
            for note in part.notes
        )
        return cls(
            detections=tuple(sorted(detections, key=lambda each: (each.start, -each.score))),
            searched=all(part.searched for part in parts.values()) or bool(detections),
            inconclusive=next(filter(None, doubts), ""),
            baseline_distance=max((each for each in distances if each is not None), default=None),
            notes=tuple(dict.fromkeys(notes)),
        )


def find_indications(
    arcs: list[ArcProfiles], highest_flow: float, settings: PowerSettings, comparison: Comparison
) -> Findings:
    limits = settings.limits
    distances = [each.distance for each in comparison.arcs.values()]
    failed = not all(map(math.isfinite, distances))
    gas_losses, gas_note = _check_gas(arcs, highest_flow, settings, comparison)
    detections: list[Detection] = []
    doubts = [*_unchecked_limits(arcs, limits), *_undecided_heat_input(arcs, limits)]
    for profiles in arcs:
        found = [*gas_losses.get(profiles.index, ())]
        found += [
            beyond
            for beyond in _outside_limits(profiles, limits, settings.shortest_s)
            if beyond.details["profile"] != "Gas flow" or not _repeats(beyond, found)
        ]
        if compared := comparison.arcs.get(profiles.index):
            changes = compared.local
            detections += [compared.whole] if compared.whole else []
        else:
            changes, undecided = departures.leaves_own_level(profiles)
            changes = [change for change in changes if not _has_limit(change, limits)]
            changes += departures.unstable_stretches(profiles)
            # A WPS with limits says which levels are right, and may well call for two.
            if undecided and not ELECTRICAL & limits.keys():
                doubts.append(
                    f"In arc {profiles.index + 1}, {' and '.join(undecided)}. "
                    "Only limits or a baseline can tell which is right."
                )
        for change in (*departures.outages(profiles), *changes):
            if not _repeats(change, found):
                found.append(change)
        detections += found
    if failed:
        doubts.insert(0, "The comparison with the baseline failed. Build the baseline again.")
    return Findings(
        detections=tuple(sorted(detections, key=lambda each: (each.start, -each.score))),
        searched=bool(limits or distances or detections),
        inconclusive=doubts[0] if doubts else "",
        baseline_distance=round(max(distances), 3) if distances and not failed else None,
        notes=tuple(filter(None, (*_scope_notes(limits, comparison), gas_note))),
    )


def _scope_notes(limits: dict[str, Limits], comparison: Comparison) -> Iterator[str]:
    yield comparison.misfit
    if not limits:
        yield "No limits are set, so nothing was checked against them."
    if not comparison.arcs:
        yield "Each arc was compared with itself. A fault over the whole seam needs a baseline."


def _check_gas(
    arcs: list[ArcProfiles], highest_flow: float, settings: PowerSettings, comparison: Comparison
) -> tuple[dict[int, list[Detection]], str]:
    """Return each arc's losses of gas, or a note on why a logged flow was not checked."""
    needs_gas = find_process(settings.process).needs_gas if settings.process else None
    if "Gas flow" not in arcs[0].series or needs_gas is False:
        return {}, ""
    if not highest_flow and not comparison.gas:
        return {}, (
            "The gas flow reads nothing in the whole log. Either there was no gas or the meter is "
            "not connected: a baseline or a limit on the flow tells which."
        )
    under_arc = any((each.series["Gas flow"].values > gas.LEAST_FLOW).any() for each in arcs)
    if not (needs_gas or under_arc or comparison.gas):
        return {}, "No gas flows under the arc. Enter the process to have that judged."
    return {each.index: [*gas.gas_losses(each, highest_flow, comparison.gas)] for each in arcs}, ""


def _outside_limits(
    profiles: ArcProfiles, limits: dict[str, Limits], shortest_s: float
) -> Iterator[Detection]:
    """Yield the stretches beyond a limit, apart from the arc's warm-up and downslope."""
    for name, pair in limits.items():
        series = profiles.series.get(name)
        if series is None or series.unit != pair.unit:
            continue
        for limit, sign, side, bound in (
            (pair.low, -1, "below", "lower"),
            (pair.high, 1, "above", "upper"),
        ):
            if not limit:
                continue
            if (name, side) == ("Heat input", "below") and profiles.arc.restart_factor > 1:
                continue  # The estimate is only the least that it can be.
            judged = profiles.steady
            if name == "Gas flow":
                judged = gas.after_surge(profiles) if sign > 0 else gas.after_meter_lag(profiles)
            excess = sign * (series.values / limit - 1)
            for stretch in find_stretches(profiles.time_s, excess, judged, shortest_s):
                value = float(series.values[stretch.worst])
                (reached, unit), (allowed, _) = (
                    profiles.as_read(each, pair.unit) for each in (value, limit)
                )
                yield stretch.detection(
                    profiles,
                    excess=excess[stretch.worst],
                    cause=f"{name} {side} its limit",
                    evidence=(
                        f"{name} reaches {reached:.4g} {unit}, {side} the "
                        f"{bound} limit of {allowed:g} {unit}."
                    ),
                    profile=name,
                    limit=limit,
                    value=value,
                )


def _unchecked_limits(arcs: list[ArcProfiles], limits: dict[str, Limits]) -> Iterator[str]:
    missing = []
    for name, pair in limits.items():
        found = [each.series.get(name) for each in arcs]
        if any(series is None or all(map(math.isnan, series.values)) for series in found):
            missing.append(name.lower())
        elif found[0] and found[0].unit != pair.unit:
            yield f"The {name.lower()} has no known unit in this log, so its limits are unchecked."
    if missing:
        yield f"The {' and '.join(missing)} could not be found, so the limits are unchecked."


def _undecided_heat_input(arcs: list[ArcProfiles], limits: dict[str, Limits]) -> Iterator[str]:
    """Say so if only the unknown travel speed can tell whether an arc kept to its limits."""
    if not (pair := limits.get("Heat input")):
        return
    for each in arcs:
        if each.arc.restart_factor > 1 and (series := each.series.get("Heat input")):
            least = series.values[each.steady]
            most = least * each.arc.restart_factor
            if (least < (pair.low or 0)).any() or (most > (pair.high or math.inf)).any():
                yield (
                    "The arcs may be whole runs or parts of one, so the heat input cannot be "
                    "checked against its limits. Enter the travel speed."
                )
                return


def _has_limit(change: Detection, limits: dict[str, Limits]) -> bool:
    """Whether a limit already says how far this profile may go that way."""
    pair = limits.get(change.details["profile"])
    return bool(pair and (pair.high if change.details["side"] == "above" else pair.low))


def _repeats(new: Detection, found: list[Detection]) -> bool:
    """Whether a detection marks much the same stretch as one that was found before it."""
    return any(
        min(new.end, old.end + REPEAT_MARGIN_S) - max(new.start, old.start - REPEAT_MARGIN_S)
        > REPEAT_SHARE * (new.end - new.start)
        for old in found
    )

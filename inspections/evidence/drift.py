"""A WPS's control charts: one point a weld, for heat input, current, voltage and distance.

Where welds have passes, each pass has its own charts. A mean over a TIG root and a MAG fill would
say nothing, and would jump with every weld that is half done.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.db.models.functions import Coalesce, TruncDate

from inspections.models import Kind, Layer, Procedure, Recording, Weld, Welder
from inspections.models.baselines import Baseline
from inspections.standards import control_charts
from inspections.standards.control_charts import ControlLimits, Signal
from inspections.standards.processes import unit_for
from inspections.storage.measurements import FloatArray
from inspections.storage.summaries import PowerSummary, SignalSummary

MAX_WELDS = 200  # The latest so many are charted.
MAX_RECORDINGS = 5 * MAX_WELDS
FIRST_WELDS = 10  # Without a baseline, the WPS's first so many welds set the limits.
LEAST_REFERENCE = 5  # Fewer welds give no limits.
# A distance has its limit built in: 1 is the baseline's threshold, and sound welds lie near half
# of it. The EWMA signals after about three welds well beyond it, or many just at it.
DISTANCE_LIMITS = ControlLimits(centre=0.5, reach=0.5, ewma_reach=0.4, clip=1.0, upper_only=True)

_FIELDS = (
    *("kind", "simulated", "result__summary", "result__baseline"),
    *("weld__code", "weld__heat_input_estimated", "weld__specimen__code", "weld__welder__stamp"),
)
_ARC_FIGURES = {  # Each one's name in a run's summary, its label and its stored unit.
    "heat_input": ("heat_input_kj_mm", "Heat input", "kJ/mm"),
    "current": ("current_a", "Current", "A"),
    "voltage": ("voltage_v", "Voltage", "V"),
}


@dataclass(frozen=True)
class Quantity:
    key: str
    label: str
    unit: str = ""
    factor: float = 1  # From the stored unit to this one.
    baseline_kind: Kind | None = None  # Set for a distance from the baseline of that signal.

    def amount(self, value: float) -> str:
        return (
            f"{value:,.0f} {self.unit}".strip()
            if value >= 100
            else f"{value:#.3g} {self.unit}".strip()
        )


DISTANCES = (
    Quantity(Kind.POWER, "Distance from the baseline of power logs", baseline_kind=Kind.POWER),
    Quantity(Kind.SPECTRA, "Distance from the baseline of spectra", baseline_kind=Kind.SPECTRA),
)


@dataclass(frozen=True)
class Point:
    weld: Weld
    day: date
    values: Mapping[str, float]  # By Quantity.key, in the stored units.
    simulated: bool
    speed_estimated: bool


@dataclass(frozen=True)
class ControlChart:
    quantity: Quantity
    points: list[Point]
    limits: ControlLimits | None  # None while there are too few welds.
    source: str  # Where the limits come from.

    @cached_property
    def values(self) -> FloatArray:
        return _values(self.points, self.quantity)

    @cached_property
    def signal(self) -> Signal | None:
        return control_charts.find_signal(self.values, self.limits) if self.limits else None

    def value_of(self, point: Point) -> float | None:
        value = point.values.get(self.quantity.key)
        return None if value is None else self.quantity.factor * value

    @property
    def finding(self) -> str:
        """The signal in a sentence, or nothing."""
        if not (signal := self.signal) or not self.limits:
            return ""
        quantity, centre = self.quantity, self.limits.centre
        verb = {
            "shift": ("shifted down", "shifted up"),
            "trend": ("been falling", "been rising"),
        }[signal.kind][signal.rising]
        level = f"it now lies near {quantity.amount(signal.level)}"
        if quantity.baseline_kind:
            level += ", where 1 is the limit"
        else:
            side = "above" if signal.rising else "below"
            share = abs(signal.level / centre - 1)
            level += f", {100 * share:.0f} % {side} the usual {quantity.amount(centre)}"
        return f"{quantity.label} has {verb} since {self.points[signal.began].day}: {level}."


def control_charts_of(procedure: Procedure, welder: Welder | None = None) -> list[ControlChart]:
    """Chart each quantity that any weld has. One welder's welds keep the WPS's limits."""
    baselines = {each.kind: each for each in procedure.baselines.in_use()}
    recordings = Recording.objects.standing().filter(
        weld__in=procedure.welds.standing().filter(repair_of=None),
        kind__in=(Kind.POWER, Kind.SPECTRA),
        result__isnull=False,
    )
    everyone = _points(recordings, baselines)
    if not everyone:
        return []
    shown = _points(recordings.filter(weld__welder=welder), baselines) if welder else everyone
    logs = recordings.filter(kind=Kind.POWER)
    members = []
    if baseline := baselines.get(Kind.POWER):
        members = _points(logs.filter(baseline_members__baseline=baseline), baselines)
    first = everyone if len(everyone) < MAX_WELDS else _points(logs, baselines, latest=False)

    charts = []
    for quantity in (*_arc_quantities(procedure), *DISTANCES):
        if not (points := [point for point in shown if quantity.key in point.values]):
            continue
        limits: ControlLimits | None = None
        source = f"Limits need {FIRST_WELDS} welds, or {LEAST_REFERENCE} in a baseline in use."
        if quantity.baseline_kind:
            limits = DISTANCE_LIMITS
            source = f"{baselines[quantity.baseline_kind]} sets the limit."
        elif baseline and (reference := _values(members, quantity)).size >= LEAST_REFERENCE:
            limits = ControlLimits.of(reference, _values(everyone, quantity))
            source = f"Limits from the {reference.size} welds of baseline {baseline.number}."
        elif (reference := _values(first, quantity)[:FIRST_WELDS]).size == FIRST_WELDS:
            limits = ControlLimits.of(reference, _values(everyone, quantity))
            source = f"Limits from the first {FIRST_WELDS} welds. There is no baseline."
        charts.append(ControlChart(quantity, points, limits, source))
    return charts


def _arc_quantities(procedure: Procedure) -> Iterator[Quantity]:
    for layer in ("", *Layer.values):
        for key, (_, label, unit) in _ARC_FIGURES.items():
            label += f" of the {layer} pass" if layer else ""
            yield Quantity(_key(key, layer), label, *unit_for(procedure.process, unit))


def _key(figure: str, layer: str) -> str:
    return f"{layer}_{figure}" if layer else figure


def _values(points: Iterable[Point], quantity: Quantity) -> FloatArray:
    stored = [each.values[quantity.key] for each in points if quantity.key in each.values]
    return quantity.factor * np.array(stored)


def _points(
    recordings: QuerySet[Recording], baselines: Mapping[str, Baseline], *, latest: bool = True
) -> list[Point]:
    """Give the latest or the first welds, in the order of welding.

    A weld with no date takes that of its recording, or else of its upload.
    """
    dated = recordings.annotate(
        moment=Coalesce("recorded_at", "created_at"),
        day=Coalesce("weld__welded_on", TruncDate("moment")),
    )
    order = ("-day", "-moment", "-pk") if latest else ("day", "moment", "pk")
    days: dict[int, date] = {}
    by_weld: dict[int, list[int]] = {}
    for pk, weld_id, day in dated.order_by(*order).values_list("pk", "weld", "day")[
        :MAX_RECORDINGS
    ]:
        if weld_id in by_weld or len(by_weld) < MAX_WELDS:
            by_weld.setdefault(weld_id, []).append(pk)
            days[pk] = day
    found = (
        Recording.objects.select_related("weld__specimen", "weld__welder", "result")
        .only(*_FIELDS)
        .in_bulk(days)
    )
    points = [
        Point(
            weld=own[0].weld,
            day=days[own[0].pk],
            values=dict(_figures(own, baselines)),
            simulated=any(each.simulated for each in own),
            speed_estimated=own[0].weld.heat_input_estimated,
        )
        for own in ([found[pk] for pk in pks] for pks in by_weld.values())
    ]
    return points[::-1] if latest else points


def _figures(
    recordings: list[Recording], baselines: Mapping[str, Baseline]
) -> Iterator[tuple[str, float]]:
    """Yield a weld's means over its arc time, and its distance from each baseline in use."""
    by_pass: dict[str, list[Mapping[str, Any]]] = {}
    distances: dict[str, float] = {}
    for recording in recordings:
        summary, baseline = recording.summary, baselines.get(recording.kind)
        if isinstance(summary, PowerSummary):
            layers = summary.arc_layers or [""] * len(summary.passes)
            for arc, layer in zip(summary.passes, layers, strict=True):
                by_pass.setdefault(layer, []).append(arc)
        if baseline and recording.result and recording.result.baseline_id == baseline.pk:
            distance = summary.baseline_distance if isinstance(summary, SignalSummary) else None
            if distance is not None:
                distances[recording.kind] = max(distance, distances.get(recording.kind, 0))
    yield from distances.items()
    if any(by_pass):
        by_pass.pop("", None)  # Arcs that belong to no pass, such as a test strike.
    for (layer, arcs), (key, (name, _, _)) in product(by_pass.items(), _ARC_FIGURES.items()):
        if known := [arc for arc in arcs if arc.get(name) and arc.get("arc_time_s")]:
            total = sum(arc[name] * arc["arc_time_s"] for arc in known)
            yield _key(key, layer), total / sum(arc["arc_time_s"] for arc in known)

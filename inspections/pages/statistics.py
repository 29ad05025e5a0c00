"""The dashboard's figures. Each count carries the link to exactly the welds that it counts."""

import calendar
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, QuerySet

from inspections.models import Procedure, ReviewState, Weld, Welder, WeldStatus
from inspections.search.filters import DEFECTS, HEAT_INPUT, STANDING
from inspections.standards.natural_order import sort_key

from .counting import Counts, Outcomes
from .filter_bar import WeldLink

FEW_WELDS = 10  # With fewer, one weld moves a rate by more than ten points.


@dataclass(frozen=True)
class Tally:
    key: str
    label: str
    count: int
    url: str


@dataclass(frozen=True)
class Rate:
    """Of the original welds that have had a verdict, those ever sent for repair or rejected."""

    label: str
    sent_back: int
    judged: int
    sent_back_url: str
    judged_url: str
    simulated: bool

    @property
    def percent(self) -> float:
        return 100 * self.sent_back / self.judged

    @property
    def is_rough(self) -> bool:
        return self.judged < FEW_WELDS


@dataclass(frozen=True)
class DefectCount:
    """The welds with a type of indication. A weld may be in both counts."""

    label: str
    confirmed: Tally
    unreviewed: Tally
    simulated: bool


def status_counts(welds: QuerySet[Weld], link: WeldLink) -> list[Tally]:
    return status_tallies(
        dict(welds.order_by().values_list("status").annotate(count=Count("*"))), link
    )


def status_tallies(counts: Mapping[str, int], link: WeldLink) -> list[Tally]:
    return [
        Tally(status, status.label, counts[status], link(status=status))
        for status in WeldStatus
        if status in counts
    ]


def rates_by(outcomes: Outcomes, name: str, link: WeldLink) -> list[Rate]:
    """By "welder" or "procedure", the highest rate first.

    Each project has its own: the same stamp may be another person there.
    """
    model, column = (Welder, "stamp") if name == "welder" else (Procedure, "code")
    records = model.objects.filter(pk__in={pk for pk, _, _ in outcomes}).order_by()
    names = {pk: named for pk, *named in records.values_list("pk", column, "project__code")}
    several = len({project for _, project in names.values()}) > 1

    def describe(pk: int | None) -> tuple[str, dict[str, Any]]:
        if pk is None:
            return "No WPS" if name == "procedure" else "No welder", {"without": name}
        code, project = names[pk]
        return f"{code} ({project})" if several else code, {name: code, "project": project}

    rates = list(_rates(outcomes, describe, link).values())
    return sorted(rates, key=lambda rate: (-rate.percent, -rate.judged, sort_key(rate.label)))


def rates_by_month(
    outcomes: Outcomes, link: WeldLink, since: date | None, until: date | None
) -> list[Rate]:
    """By the month of welding, latest first. `since` and `until` may cut a month short."""

    def describe(first: date | None) -> tuple[str, dict[str, Any]]:
        if first is None:
            return "No date", {"without": "date"}
        last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
        days = {"welded_from": max(first, since or first), "welded_to": min(last, until or last)}
        return f"{first:%b %Y}", days

    rates = _rates(outcomes, describe, link)
    return [rates[first] for first in sorted(rates, key=lambda day: day or date.min, reverse=True)]


def overall(rates: list[Rate], link: WeldLink) -> Rate | None:
    if not rates:
        return None
    sent_back, judged = sum(r.sent_back for r in rates), sum(r.judged for r in rates)
    urls = link(outcome="sent_back"), link(outcome="judged")
    return Rate("All", sent_back, judged, *urls, any(rate.simulated for rate in rates))


def _rates(
    outcomes: Outcomes, describe: Callable[[Any], tuple[str, dict[str, Any]]], link: WeldLink
) -> dict[Any, Rate]:
    judged, sent_back, simulated = Counter[Any](), Counter[Any](), set()
    for (key, was_sent_back, is_simulated), count in outcomes.items():
        judged[key] += count
        sent_back[key] += count * was_sent_back
        if is_simulated:
            simulated.add(key)
    rates = {}
    for key, count in judged.items():
        label, group = describe(key)
        urls = link(outcome="sent_back", **group), link(outcome="judged", **group)
        rates[key] = Rate(label, sent_back[key], count, *urls, key in simulated)
    return rates


def defect_counts(counts: Counts, link: WeldLink) -> list[DefectCount]:
    def tally(defect: str, state: ReviewState) -> Tally:
        count = counts.defects[defect, state]
        return Tally(state, state.label, count, link(defect=defect, review=state))

    found, simulated = {defect for defect, _ in counts.defects}, +counts.simulated_defects
    rows = [
        DefectCount(label, tally(key, STANDING[0]), tally(key, STANDING[1]), key in simulated)
        for key, label in DEFECTS.items()
        if key in found
    ]
    return sorted(rows, key=lambda row: (-row.confirmed.count, -row.unreviewed.count))


def heat_input_counts(counts: Counter[str], link: WeldLink) -> list[Tally]:
    return [
        Tally(key, label, counts[key], link(heat_input=key))
        for key, (label, _) in HEAT_INPUT.items()
    ]

"""The dashboard's figures. Each count carries the link to exactly the welds that it counts."""

import calendar
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, Q, QuerySet

from inspections.models import Indication, ReviewState, Weld, WeldStatus
from inspections.search.filters import (
    DEFECTS,
    HEAT_INPUT,
    STANDING,
    UNCLASSIFIED,
)
from inspections.standards.natural_order import sort_key

from .filter_bar import WeldLink
from .rate_counts import Groups

Welds = QuerySet[Weld]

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


def status_counts(welds: Welds, link: WeldLink) -> list[Tally]:
    counts = dict(welds.order_by().values_list("status").annotate(count=Count("*")))
    return [
        Tally(status, status.label, counts[status], link(status=status))
        for status in WeldStatus
        if status in counts
    ]


def rates_by(groups: Groups, name: str, link: WeldLink) -> list[Rate]:
    """By "welder" or "procedure", the highest rate first.

    Each project has its own: the same stamp may be another person there.
    """
    several = len({project for code, project in groups if code}) > 1

    def describe(code: str | None, project: str) -> tuple[str, dict[str, Any]]:
        if code is None:
            return "No WPS" if name == "procedure" else "No welder", {"without": name}
        return f"{code} ({project})" if several else code, {name: code, "project": project}

    rates = _rates(groups, describe, link)
    return sorted(rates, key=lambda rate: (-rate.percent, -rate.judged, sort_key(rate.label)))


def rates_by_month(
    groups: Groups, link: WeldLink, since: date | None, until: date | None
) -> list[Rate]:
    """By the month of welding, latest first. `since` and `until` may cut a month short."""

    def describe(first: date | None) -> tuple[str, dict[str, Any]]:
        if first is None:
            return "No date", {"without": "date"}
        last = first.replace(day=calendar.monthrange(first.year, first.month)[1])
        days = {"welded_from": max(first, since or first), "welded_to": min(last, until or last)}
        return f"{first:%b %Y}", days

    latest_first = sorted(groups, key=lambda first: first or date.min, reverse=True)
    return _rates({(first,): groups[first] for first in latest_first}, describe, link)


def overall(rates: list[Rate], link: WeldLink) -> Rate | None:
    if not rates:
        return None
    sent_back, judged = sum(r.sent_back for r in rates), sum(r.judged for r in rates)
    urls = link(outcome="sent_back"), link(outcome="judged")
    return Rate("All", sent_back, judged, *urls, any(rate.simulated for rate in rates))


def _rates(
    groups: Groups, describe: Callable[..., tuple[str, dict[str, Any]]], link: WeldLink
) -> list[Rate]:
    rates = []
    for keys, (sent_back, judged, simulations) in groups.items():
        label, group = describe(*keys)
        urls = link(outcome="sent_back", **group), link(outcome="judged", **group)
        rates.append(Rate(label, sent_back, judged, *urls, simulations > 0))
    return rates


def defect_counts(welds: Welds, link: WeldLink, *, whole_shop: bool) -> list[DefectCount]:
    """With `whole_shop`, the welds are all but the void ones. Those few are quicker to name."""
    standing = Indication.objects.standing()
    if whole_shop:
        standing = standing.exclude(weld__in=Weld.objects.filter(removed_at__isnull=False))
    else:
        standing = standing.filter(weld__in=welds)
    groups = standing.values_list("defect", "state").annotate(
        welds=Count("weld", distinct=True), simulations=Count("weld", filter=Q(simulated=True))
    )
    counts, simulated = {}, set()
    for defect, state, count, simulations in groups:
        counts[defect or UNCLASSIFIED, state] = count
        if simulations:
            simulated.add(defect or UNCLASSIFIED)

    def tally(defect: str, state: ReviewState) -> Tally:
        count = counts.get((defect, state), 0)
        return Tally(state, state.label, count, link(defect=defect, review=state))

    found = {defect for defect, _ in counts}
    rows = [
        DefectCount(label, tally(key, STANDING[0]), tally(key, STANDING[1]), key in simulated)
        for key, label in DEFECTS.items()
        if key in found
    ]
    return sorted(rows, key=lambda row: (-row.confirmed.count, -row.unreviewed.count))


def heat_input_counts(welds: Welds, link: WeldLink) -> list[Tally]:
    counts = welds.aggregate(**{key: Count("pk", filter=q) for key, (_, q) in HEAT_INPUT.items()})
    return [
        Tally(key, label, counts[key], link(heat_input=key))
        for key, (label, _) in HEAT_INPUT.items()
    ]

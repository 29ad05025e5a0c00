"""The first page: what needs attention, and how the shop is doing."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inspections.accounts.access import Person, visible
from inspections.models import DriftCheck, Project, Role, Upload, Verdict, Weld, WeldStatus

from . import statistics
from .filter_bar import FilterBar
from .heat_chart import MAX_WELDS, heat_chart, latest_measured
from .kept_counts import counts_of

MENUS = ("project", "procedure", "simulated")
NEEDS_ATTENTION = (
    WeldStatus.TO_REVIEW,
    WeldStatus.REPAIR,
    WeldStatus.INCOMPLETE,
    WeldStatus.NEEDS_INPUT,
    WeldStatus.FAILED,
)


@dataclass(frozen=True)
class FirstSteps:
    """How far the user's projects have come on the way to their first verdict."""

    project: Project | None
    weld: Weld | None
    examined: Weld | None
    may_add: bool


@require_safe
def dashboard(request: HttpRequest) -> HttpResponse:
    steps = _first_steps(request.user)
    if steps and not steps.weld:
        return render(request, "inspections/pages/dashboard.html", {"steps": steps})

    bar = FilterBar(request, MENUS, accepted=(*MENUS, "welded_from", "welded_to"))
    welds, link = bar.welds, bar.link
    period = (bar.form.cleaned_data.get(name) for name in ("welded_from", "welded_to"))
    counts = counts_of(welds, bar.query.urlencode())
    statuses = {tally.key: tally for tally in statistics.status_tallies(counts.statuses, link)}
    by_month = statistics.rates_by_month(counts.by_month, link, *period)
    rates = {
        "Welder": statistics.rates_by(counts.by_welder, "welder", link),
        "WPS": statistics.rates_by(counts.by_procedure, "procedure", link),
        "Month": by_month,
    }
    defects = statistics.defect_counts(counts, link)
    is_measured = counts.heat_inputs["unknown"] < counts.statuses.total()
    measured = latest_measured(welds) if is_measured else []
    context = {
        "steps": steps,
        "bar": bar,
        "all": statistics.Tally("all", "All", counts.statuses.total(), link()),
        "attention": [
            statuses.pop(each, statistics.Tally(each, each.label, 0, link(status=each)))
            for each in NEEDS_ATTENTION
        ],
        "statuses": statuses.values(),
        "drifting": _drifting(request.user, bar),
        "inbox": visible(request.user, Upload.objects.in_inbox(), Role.OPERATOR).count(),
        "simulated": statistics.Tally(
            "simulated", "", counts.by_simulated[True], link(simulated="true")
        ),
        "rate": statistics.overall(by_month, link),
        "rates": rates,
        "highest_percent": max((r.percent for rows in rates.values() for r in rows), default=0),
        "few_welds": statistics.FEW_WELDS,
        "defects": defects,
        "simulated_defects": any(row.simulated for row in defects),
        "most_defects": max(
            (max(d.confirmed.count, d.unreviewed.count) for d in defects), default=0
        ),
        "heat_inputs": statistics.heat_input_counts(counts.heat_inputs, link),
        "heat_chart": heat_chart(measured) if measured else None,
        "heat_chart_limit": MAX_WELDS if len(measured) == MAX_WELDS else None,
    }
    return render(request, "inspections/pages/dashboard.html", context)


def _drifting(user: Person, bar: FilterBar) -> QuerySet[DriftCheck]:
    """The checks of procedures that drift, among those of the welds that the filters leave."""
    checks = visible(user, DriftCheck).filter(is_drifting=True, procedure__removed_at=None)
    if bar.narrows:
        checks = checks.filter(Exists(bar.welds.filter(procedure=OuterRef("procedure"))))
    return checks.select_related("procedure__project").order_by("-latest_day", "pk")


def _first_steps(user: Person) -> FirstSteps | None:
    if visible(user, Verdict).exists():
        return None
    welds = visible(user, Weld.objects.standing())
    return FirstSteps(
        visible(user, Project).first(),
        welds.first(),
        welds.exclude(status=WeldStatus.NOT_INSPECTED).first(),
        visible(user, Project, Role.OPERATOR).exists(),
    )

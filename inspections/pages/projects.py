"""Reading the register: projects, and their specimens, welders and procedures."""

from collections import Counter, defaultdict
from typing import Any, cast

from django.contrib.auth.models import User
from django.db.models import Case, Count, Q, QuerySet, When
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inspections.accounts.access import permitted, rights, visible
from inspections.evidence.welders import weld_counts
from inspections.models import (
    PASSED,
    Membership,
    Procedure,
    Project,
    Role,
    Specimen,
    Weld,
    WeldStatus,
)
from inspections.standards.natural_order import sort_key

from .filter_bar import WeldLink
from .paging import page_of
from .statistics import status_counts
from .welds import LISTED


def _add_progress(records: list[Any], link: str) -> None:
    """Give each project, specimen or WPS its numbers of welds: all, passed, and to review."""
    welds = Weld.objects.filter(**{f"{link}__in": records}).exclude(status=WeldStatus.VOID)
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for pk, status, count in welds.values_list(link, "status").annotate(count=Count("*")):
        counts[pk][status] = count
    for record in records:
        own = counts[record.pk]
        record.weld_count, record.to_review = own.total(), own[WeldStatus.TO_REVIEW]
        record.passed = sum(own[status] for status in PASSED)


def _in_use(request: HttpRequest, records: QuerySet[Any]) -> tuple[QuerySet[Any], dict[str, Any]]:
    """Those in use or, if asked for, the void or retired ones; and the link between the two."""
    shown = request.GET.get("removed") == "true"
    count = records.exclude(removed_at=None).count()
    link = {"shown": shown, "count": count, "word": records.model.removed_as}
    return records.filter(removed_at__isnull=not shown), link


@require_safe
def project_list(request: HttpRequest) -> HttpResponse:
    projects, removed = _in_use(request, visible(request.user, Project))
    page = page_of(request, projects)
    _add_progress(page.rows, "project")
    own = Membership.objects.filter(user=cast(User, request.user))
    roles = dict(own.values_list("project", "role"))
    rows = [(each, Role(roles[each.pk]).label if each.pk in roles else "") for each in page.rows]
    context = {"page": page, "rows": rows, "removed": removed}
    return render(request, "inspections/pages/projects.html", context)


def project_tab(request: HttpRequest, project: Project, tab: str, **context: Any) -> HttpResponse:
    context |= {
        "project": project,
        "tab": tab,
        "may": rights(request.user, project),
        "statuses": status_counts(project.welds.all(), WeldLink(project=project.code)),
    }
    return render(request, f"inspections/pages/project/{tab}.html", context)


@require_safe
def project(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk)
    specimens, removed = _in_use(request, project.specimens.all())
    if text := request.GET.get("q", "").replace("\0", "").strip():
        specimens = specimens.filter(Q(code__icontains=text) | Q(material__icontains=text))
        exact_first = Case(When(sort_key=sort_key(text), then=0), default=1)
        specimens = specimens.order_by(exact_first, "sort_key", "code")
    page = page_of(request, specimens)
    _add_progress(page.rows, "specimen")
    return project_tab(request, project, "specimens", page=page, text=text, removed=removed)


@require_safe
def welders(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk)
    welders, removed = _in_use(request, project.welders.all())
    counts = weld_counts(project.welds.standing())
    rows = [(welder, counts[welder.stamp]) for welder in welders]
    return project_tab(request, project, "welders", welders=rows, removed=removed)


@require_safe
def procedures(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk)
    listed, removed = _in_use(request, project.procedures.all())
    procedures = list(listed)
    _add_progress(procedures, "procedure")
    return project_tab(request, project, "procedures", procedures=procedures, removed=removed)


@require_safe
def specimen(request: HttpRequest, pk: int) -> HttpResponse:
    specimen = permitted(request.user, Specimen.objects.select_related("project"), pk)
    link = WeldLink(project=specimen.project.code, specimen=specimen.code)
    welds = LISTED.filter(specimen=specimen).order_by("sort_key", "pk")
    context = {
        "specimen": specimen,
        "may": rights(request.user, specimen),
        "statuses": status_counts(welds, link),
        "welds": _repairs_in_place(list(welds if specimen.is_void else welds.standing())),
    }
    return render(request, "inspections/pages/specimen.html", context)


def _repairs_in_place(welds: list[Weld]) -> list[Weld]:
    """Each repair under the weld that it mends, whatever it is called."""
    pks = {weld.pk for weld in welds}
    repairs = defaultdict(list)
    for weld in welds:
        repairs[weld.repair_of_id if weld.repair_of_id in pks else None].append(weld)

    def under(pk: int | None) -> list[Weld]:
        return [each for weld in repairs[pk] for each in (weld, *under(weld.pk))]

    return under(None)


@require_safe
def procedure(request: HttpRequest, pk: int) -> HttpResponse:
    procedure = permitted(request.user, Procedure.objects.select_related("project"), pk)
    link = WeldLink(project=procedure.project.code, procedure=procedure.code)
    context = {
        "procedure": procedure,
        "may": rights(request.user, procedure),
        "statuses": status_counts(procedure.welds.all(), link),
    }
    return render(request, "inspections/pages/procedure.html", context)

"""Choose what to do to ticked or filtered welds, and see what became of each."""

import re

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from acquisition.imports.batches import why_not_accepted
from acquisition.pages.batches.forms import FORMS
from inspections.accounts.access import account, visible
from inspections.evidence.obstacles import cautions
from inspections.evidence.snapshot import Evidence
from inspections.models import Batch, Examination, Project, Role, Weld
from inspections.pages.filter_bar import FilterBar
from inspections.pages.ids import ids_in
from inspections.search.sorts import BY_SPECIMEN
from inspections.workflow import jobs

MAX_WELDS = 5000
SHOWN = 200  # The page says what stands in the way of each, for which all its records are read.
_ID = r"\d{1,18}"
Operation = Batch.Operation


@require_http_methods(["GET", "HEAD", "POST"])
def prepare(request: HttpRequest) -> HttpResponse:
    user = request.user
    if not user.is_superuser and not visible(user, Project, Role.OPERATOR).exists():
        raise PermissionDenied("This needs the role of operator in the project. Ask its manager.")
    inspects = visible(user, Project, Role.INSPECTOR).exists()
    offered = list(Operation) if inspects else [Operation.EDIT]
    operation = next((each for each in offered if each == request.GET.get("do")), offered[0])

    welds = _chosen(request)
    state = list(welds.values_list("pk", "revision")[: MAX_WELDS + 1])
    if not 0 < len(state) <= MAX_WELDS:
        many = f"At most {MAX_WELDS:,} welds can be changed at once. Narrow the filter."
        messages.error(request, many if state else "Tick some welds first, or filter the list.")
        return redirect("inspections:welds")

    form = FORMS[operation](request.POST or None, welds=welds, user=user)
    if method := request.GET.get("method"):  # A lot's page names it.
        form.initial["method"] = method
    if form.is_valid() and (seen := _seen(request)):
        projects = set(visible(user, Weld).filter(pk__in=dict(seen)).values_list("project"))
        with transaction.atomic():
            batch = Batch.objects.create(
                project_id=projects.pop()[0] if len(projects) == 1 else None,
                operation=operation,
                values=form.values(),
                seen=seen,
                created_by=account(user),
            )
            jobs.submit(batch)
        return redirect("batches:outcome", batch.pk)

    if form.is_valid():
        form.add_error(None, "Every weld is left out, so there is nothing to do.")
    shown = welds.select_related("project", "specimen", "welder", "procedure", "verdict")
    shown = shown.prefetch_related("passes__welder")[:SHOWN]
    context = {
        "form": form,
        "operation": operation,
        "offered": offered,
        "count": len(state),
        "left_out": ids_in(request.POST.getlist("leave")),
        "seen": " ".join(f"{pk}:{revision}" for pk, revision in state),
        "rows": _rows(shown, accepting=operation == Operation.ACCEPT),
    }
    return render(request, "acquisition/pages/batches/prepare.html", context)


def _chosen(request: HttpRequest) -> QuerySet[Weld]:
    """Those that were ticked, those of an earlier batch, or all that the filters find."""
    welds = visible(request.user, Weld.objects.standing())
    if "ticked" in request.GET:
        welds = welds.filter(pk__in=ids_in(request.GET.getlist("weld")))
    elif earlier := ids_in(request.GET.getlist("batch")):
        welds = welds.filter(pk__in=_own(request, earlier[0]).weld_ids)
    else:
        welds = FilterBar(request, ()).welds
    return welds.order_by(*BY_SPECIMEN)


def _seen(request: HttpRequest) -> list[tuple[int, int]]:
    """The welds as the page showed them, but for those that were left out there."""
    pairs = re.findall(rf"\b({_ID}):({_ID})\b", request.POST.get("seen", ""), re.ASCII)
    left_out = set(ids_in(request.POST.getlist("leave")))
    seen = {int(pk): int(revision) for pk, revision in pairs[:MAX_WELDS]}
    return [(pk, revision) for pk, revision in seen.items() if pk not in left_out]


def _rows(welds: QuerySet[Weld], *, accepting: bool) -> list[dict[str, object]]:
    if not accepting:
        return [{"weld": weld} for weld in welds]
    return [
        {
            "weld": evidence.weld,
            "examinations": evidence.examinations,
            "obstacles": why_not_accepted(evidence),
            "cautions": cautions(evidence),
        }
        for evidence in Evidence.of_each(list(welds.prefetch_related("requirements", "repairs")))
    ]


def _own(request: HttpRequest, pk: int) -> Batch:
    return get_object_or_404(Batch, pk=pk, created_by=request.user)


@require_safe
def outcome(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "acquisition/pages/batches/outcome.html", {"batch": _own(request, pk)})


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    batch = _own(request, pk)
    refused = visible(request.user, Weld).filter(pk__in=batch.refusals).select_related("specimen")
    context = {
        "batch": batch,
        "reported": None if batch.is_pending else _first_reported(request, batch),
        "done": len(batch.seen) - len(batch.refusals),
        "refused": [(weld, batch.refusals[str(weld.pk)]) for weld in refused.order_by("pk")],
    }
    return render(request, "acquisition/pages/batches/progress.html", context)


def _first_reported(request: HttpRequest, batch: Batch) -> Examination | None:
    """One of the batch's examinations, from which their report can be attached to all."""
    if not (number := batch.values.get("report_number")):
        return None
    recorded = visible(request.user, Examination.objects.standing(), Role.INSPECTOR)
    same = {"method": batch.values["method"], "report_number": number}
    return recorded.filter(weld__in=batch.weld_ids, **same).first()

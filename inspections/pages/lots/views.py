from collections.abc import Callable

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from inspections.accounts.access import permitted, rights
from inspections.evidence.lots.progress import Progress, State, picks_of
from inspections.evidence.lots.ranking import ranked
from inspections.exports import formats
from inspections.models import Project, Role
from inspections.models.lots import Draw, Lot, Pick
from inspections.pages.ids import ids_in
from inspections.pages.paging import PAGE_SIZE, page_of
from inspections.pages.projects import project_tab
from inspections.reports.file_names import safe_name
from inspections.workflow import lots

from .forms import LotForm

LISTED_SUSPECTS = 20
LOTS = Lot.objects.select_related("project", "welder", "procedure")


@require_safe
def lot_list(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk)
    page = page_of(request, project.lots.all(), shown=LOTS)
    return project_tab(request, project, "lots", page=page, rows=Progress.of_each(page.rows))


def add(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk, Role.MANAGER)
    return _form(request, Lot(project=project), "Add a lot", reverse("lots:list", args=[pk]))


def edit(request: HttpRequest, pk: int) -> HttpResponse:
    lot = permitted(request.user, LOTS, pk, Role.MANAGER)
    return _form(request, lot, f"Edit lot {lot}", lot.get_absolute_url())


def _form(request: HttpRequest, lot: Lot, title: str, back: str) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    form = LotForm(data, instance=lot, user=request.user)
    if form.saved():
        return redirect(lot)
    note = (
        "Choose a welder, a WPS or a line. The lot holds the welds that match all you choose. "
        "After the first draw, its scope and method are fixed, except for its last day."
    )
    context = {"form": form, "title": title, "project": lot.project, "back": back, "note": note}
    return render(request, "inspections/pages/form.html", context)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    lot = permitted(request.user, LOTS, pk, Role.MANAGER)
    try:
        lots.delete(lot, request.user)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(lot)
    messages.success(request, f"Deleted lot {lot}.")
    return redirect("lots:list", lot.project_id)


@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    lot = permitted(request.user, LOTS, pk)
    progress = Progress.of(lot)
    suspects = ranked(progress)
    rejected = [each.pk for each in progress.members if each.state == State.REJECTED]
    context = {
        "lot": lot,
        "progress": progress,
        "picks": Paginator(picks_of(progress), PAGE_SIZE).get_page(request.GET.get("page")),
        "rejected": lot.project.welds.filter(pk__in=rejected[:PAGE_SIZE])
        .select_related("specimen")
        .order_by("sort_key"),
        "suspects": suspects[:LISTED_SUSPECTS],
        "suspect_count": len(suspects),
        "draws": lot.draws.select_related("created_by").prefetch_related("picks"),
        "may": rights(request.user, lot),
    }
    return render(request, "inspections/pages/lots/page.html", context)


@require_POST
def draw(request: HttpRequest, pk: int) -> HttpResponse:
    reason = request.POST.get("reason", "")
    return _pick(request, pk, lambda lot: lots.pick_due(lot, reason, request.user))


@require_POST
def choose(request: HttpRequest, pk: int) -> HttpResponse:
    ticked = ids_in(request.POST.getlist("weld"))
    return _pick(request, pk, lambda lot: lots.pick_by_signals(lot, ticked, request.user))


def _pick(request: HttpRequest, pk: int, pick: Callable[[Lot], list[Pick]]) -> HttpResponse:
    lot = permitted(request.user, LOTS, pk, Role.INSPECTOR)
    try:
        count = len(pick(lot))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        verb = pluralize(count, "weld now requires,welds now require")
        messages.success(request, f"{count} more {verb} {lot.method_code}.")
    return redirect(lot)


@require_safe
def draw_record(request: HttpRequest, pk: int) -> HttpResponse:
    """Every weld that the draw could have taken, in the order that its seed gives."""
    draw = permitted(request.user, Draw, pk)
    drawn = set(draw.picks.values_list("weld", flat=True))
    named = draw.lot.project.welds.values_list("pk", "specimen__code", "code")
    names = {pk: [*map(formats.as_text, codes)] for pk, *codes in named.iterator()}
    rows = (
        [draw.seed, each, *names[each], str(each in drawn).lower()]
        for each in lots.in_drawn_order(draw.pool, draw.seed)
    )
    content = formats.csv_of(["seed", "weld_id", "specimen", "weld", "drawn"], rows)
    return _file(
        b"".join(content),
        "text/csv; charset=utf-8",
        f"{safe_name(draw.lot.code)}_draw_{draw.number}.csv",
    )


@require_safe
def lot_request(request: HttpRequest, pk: int) -> HttpResponse:
    lot = permitted(request.user, LOTS, pk)
    return _request_list(request, lot.project, [lot], lot.code)


@require_safe
def project_request(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk)
    return _request_list(request, project, list(LOTS.filter(project=project)), project.code)


def _request_list(
    request: HttpRequest, project: Project, own: list[Lot], name: str
) -> HttpResponse:
    from inspections.reports.request_list import request_list  # reportlab is slow to import.

    pdf = request_list(project, own, request.user)
    return _file(pdf, "application/pdf", f"{safe_name(name)}_request.pdf")


def _file(content: bytes, media_type: str, name: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return HttpResponse(content, content_type=media_type, headers=headers)

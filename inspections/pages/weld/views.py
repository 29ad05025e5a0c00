"""The page, and the parts of it that only show things."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from inspections.accounts import access
from inspections.charts.cross_section import CrossSection
from inspections.charts.seam.stored import charts_of
from inspections.evidence.snapshot import Evidence
from inspections.models import AuditEvent, Weld
from inspections.search.exact_matches import exact_first
from inspections.search.review_queue import review_queue
from inspections.search.sorts import welds_around
from inspections.search.words import search

from .chart import chart_json, chart_key, viewers_json
from .forms import WindowForm

NEIGHBOURS = 40
HISTORY_PAGE = 100


@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld.objects.select_related("specimen"), pk)
    return render(
        request,
        "inspections/pages/weld/page.html",
        {"weld": weld, "may": access.rights(request.user, weld)},
    )


@require_safe
def heading(request: HttpRequest, pk: int) -> HttpResponse:
    welds = Weld.objects.select_related("project", "specimen", "welder", "procedure", "repair_of")
    weld = access.permitted(request.user, welds, pk)
    context = {"weld": weld, "may": access.rights(request.user, weld)}
    return render(request, "inspections/pages/weld/heading.html", context)


@require_safe
def pulse(request: HttpRequest, pk: int) -> HttpResponse:
    """What the page polls, to learn that it is out of date."""
    weld = access.permitted(request.user, Weld, pk)
    return JsonResponse({"stamp": weld.updated_at.isoformat(), "status": weld.status})


@require_safe
def tracks(request: HttpRequest, pk: int) -> HttpResponse:
    evidence = Evidence.on_demand(access.permitted(request.user, Weld, pk))
    form = WindowForm(request.GET)
    if not form.is_valid():
        return JsonResponse(form.errors, status=400)
    asked = form.cleaned_data
    window = asked["start"], asked["end"]
    charts = [
        chart_json(chart, window=None if None in window else window, secondary=asked["secondary"])
        for chart in charts_of(evidence)
        if asked["chart"] in ("", chart_key(chart))
    ]
    return JsonResponse(
        {"charts": charts, "viewers": viewers_json(evidence.recordings)},
        json_dumps_params={"separators": (",", ":")},
    )


@require_safe
def section(request: HttpRequest, pk: int) -> HttpResponse:
    evidence = Evidence.on_demand(access.permitted(request.user, Weld, pk))
    context = {"section": CrossSection.of(evidence)}
    return render(request, "inspections/pages/weld/section.html", context)


@require_safe
def neighbours(request: HttpRequest, pk: int) -> HttpResponse:
    """The list beside the page: this project's welds around this one, or what a search finds."""
    weld = access.permitted(request.user, Weld.objects.select_related("specimen"), pk)
    welds = Weld.objects.standing().select_related("specimen")
    if text := request.GET.get("q", "").replace("\0", "").strip():
        welds &= access.listed(request.user, Weld)
        found = list(exact_first(search(welds, text), text, "-updated_at", "-pk")[:NEIGHBOURS])
    else:
        found = welds_around(weld, welds, NEIGHBOURS // 2)
    return render(
        request,
        "inspections/pages/weld/neighbours.html",
        {"weld": weld, "welds": found, "text": text},
    )


@require_safe
def history(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld, pk)
    events = AuditEvent.objects.filter(weld=weld).select_related("created_by").order_by("-id")
    whole = "all" in request.GET
    shown = list(events if whole else events[: HISTORY_PAGE + 1])
    context = {"weld": weld, "events": shown, "more": not whole and len(shown) > HISTORY_PAGE}
    return render(request, "inspections/pages/weld/history.html", context)


@require_safe
def next_in_queue(request: HttpRequest, pk: int) -> HttpResponse:
    """The weld after this one in the queue; or its head, once this one has left it."""
    access.permitted(request.user, Weld, pk)
    waiting = list(review_queue(request.user).values_list("pk", flat=True)[:1000])
    later = waiting[waiting.index(pk) + 1 :] if pk in waiting else waiting
    if not later:
        return redirect("inspections:queue")
    return redirect(f"{Weld(pk=later[0]).get_absolute_url()}?queue=1")

"""The weld list and the review queue."""

from collections import defaultdict

from django.db.models import Count, F, Prefetch, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inspections.accounts.access import visible
from inspections.models import PLANAR, Defect, Examination, Indication, Pass, Project, Role, Weld
from inspections.search.exact_matches import ranks
from inspections.search.review_queue import review_queue
from inspections.search.sorts import order_of

from .filter_bar import FilterBar
from .paging import page_of

DEFAULT_SORT = "-changed"
MENUS = ("status", "project", "process", "welder", "procedure", "defect", "column")
_RESULTS = Examination.objects.standing().only("weld", "method", "result")
LISTED = (
    Weld.objects.select_related("project", "specimen", "welder", "procedure")
    .prefetch_related(Prefetch("passes", Pass.objects.select_related("welder")))
    .prefetch_related(Prefetch("examinations", _RESULTS, to_attr="standing_examinations"))
)


@require_safe
def weld_list(request: HttpRequest) -> HttpResponse:
    bar = FilterBar(request, MENUS)
    welds = bar.welds
    sort = bar.form.cleaned_data.get("sort") or DEFAULT_SORT
    export = bar.query.copy()
    export["sort"] = sort
    parts = _empty_last(welds, sort)
    if "sort" not in bar.query and (text := bar.form.cleaned_data.get("q")):
        parts = [part.filter(rank) for rank in ranks(text) for part in parts]
    context = {
        "bar": bar,
        "page": page_of(request, welds, shown=LISTED, parts=parts),
        "sort": sort,
        "export_query": export.urlencode(),
        "may_add": visible(request.user, Project, Role.OPERATOR).exists(),
    }
    return render(request, "inspections/pages/welds.html", context)


def _empty_last(welds: QuerySet[Weld], sort: str) -> list[QuerySet[Weld]]:
    """WeldFilter's order, in two lists that can each be read off an index."""
    sign = "-" if sort.startswith("-") else ""
    column, then = order_of(sort)
    [field] = (each for each in Weld._meta.fields if each.name == column.partition("__")[0])
    ordered = welds.order_by(sign + column, *then)
    if field.name == "specimen":  # Always true, but it lets other projects' specimens be skipped.
        ordered = ordered.filter(specimen__project=F("project"))
    if not field.null:
        return [ordered]
    empty = {f"{field.name}__isnull": True}
    return [
        ordered.filter(**{f"{column}__isnull": False}),
        welds.filter(**empty).order_by(*then),
    ]


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    page = page_of(request, review_queue(request.user), shown=LISTED)
    seen = _what_was_seen(page.rows)
    context = {
        "page": page,
        "rows": [(weld, seen[weld.pk]) for weld in page.rows],
        "inspects": visible(request.user, Project, Role.INSPECTOR).exists(),
    }
    return render(request, "inspections/pages/queue.html", context)


def _what_was_seen(welds: list[Weld]) -> dict[int, list[tuple[str, int, bool]]]:
    """For each weld its kinds of indication, worst first: (name, how many, whether planar)."""
    kinds = (
        Indication.objects.standing()
        .filter(weld__in=welds)
        .values_list("weld", "defect", "source")
        .annotate(Count("pk"))
    )
    sources = dict(Indication._meta.get_field("source").flatchoices)
    counts: dict[int, dict[tuple[bool, bool, str], int]] = defaultdict(lambda: defaultdict(int))
    for weld, defect, source, count in kinds:
        name = Defect(defect).label if defect else f"{sources[source]}, unclassified"
        counts[weld][defect not in PLANAR, not defect, name] += count
    return {
        weld.pk: [
            (name, count, not rounded)
            for (rounded, _, name), count in sorted(counts[weld.pk].items())
        ]
        for weld in welds
    }

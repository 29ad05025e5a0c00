from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from inspections.accounts.access import permitted
from inspections.charts.control import control_figure
from inspections.evidence.drift import MAX_WELDS, ControlChart, Point, control_charts_of
from inspections.models import Procedure


@require_safe
def drift_page(request: HttpRequest, pk: int) -> HttpResponse:
    procedure = permitted(request.user, Procedure.objects.select_related("project"), pk)
    own_welds = procedure.welds.standing().filter(welder=OuterRef("pk"))
    welders = {each.stamp: each for each in procedure.project.welders.filter(Exists(own_welds))}
    if (stamp := request.GET.get("welder", "")) and stamp not in welders:
        raise Http404
    charts = control_charts_of(procedure, welders.get(stamp))
    points = {point.weld.pk: point for chart in charts for point in chart.points}
    context = {
        "procedure": procedure,
        "welders": welders,
        "stamp": stamp,
        "charts": [(chart, control_figure(chart)) for chart in charts],
        "rows": [
            (point, [_cell(chart, point) for chart in charts])
            for point in sorted(points.values(), key=lambda point: point.day)[::-1]
        ],
        "simulated": any(point.simulated for point in points.values()),
        "most": MAX_WELDS if len(points) >= MAX_WELDS else None,
    }
    return render(request, "inspections/pages/drift/page.html", context)


def _cell(chart: ControlChart, point: Point) -> tuple[str, bool]:
    """Give a weld's value on one chart, and whether it lies outside the limits for one weld."""
    if (value := chart.value_of(point)) is None:
        return "–", False
    return chart.quantity.amount(value), bool(chart.limits and chart.limits.is_outside(value))

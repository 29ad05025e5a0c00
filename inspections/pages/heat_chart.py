"""Heat input against its limits, weld after weld, as a control chart."""

from typing import Any

from django.db.models import F, QuerySet

from inspections.charts import figures
from inspections.charts.control import date_axis
from inspections.models import Weld
from inspections.search.filters import HIGHEST_KJ_MM, LOWEST_KJ_MM

MAX_WELDS = 200

# Shape tells them apart as well as colour.
_MARKS = {
    "Within": ("circle", figures.COLOURS[0]),
    "Above": ("triangle-up", figures.BAD),
    "Below": ("triangle-down", figures.BAD),
    "No limits": ("diamond", figures.MUTED),
}


def latest_measured(welds: QuerySet[Weld]) -> list[Weld]:
    """In the order of welding. Those without a date come first."""
    measured = welds.filter(heat_input_kj_mm__isnull=False).values_list("pk", flat=True)
    # In two parts, each of which can be read off an index.
    latest = [*measured.exclude(welded_on=None).order_by("-welded_on", "-pk")[:MAX_WELDS]]
    latest += measured.filter(welded_on=None).order_by("-pk")[: MAX_WELDS - len(latest)]
    return list(
        Weld.objects.filter(pk__in=latest)
        .select_related("specimen")
        .annotate(lowest=LOWEST_KJ_MM, highest=HIGHEST_KJ_MM)
        .order_by(F("welded_on").asc(nulls_first=True), "pk")
    )


def heat_chart(welds: list[Any]) -> figures.Figure:
    """Welds stand side by side rather than on a time axis, where a day's work would be one spot."""
    allowed = [
        (place, weld)
        for place, weld in enumerate(welds)
        if (weld.lowest or weld.highest) and not weld.heat_by_pass
    ]
    limits = {
        "type": "scatter",
        "mode": "lines",
        "name": "Limits",
        "line": {"color": figures.MUTED, "width": 1.2},
        "hoverinfo": "skip",
        "x": [x for place, _ in allowed for x in (place - 0.5, place + 0.5, None) * 2],
        "y": [
            y for _, w in allowed for y in (w.lowest, w.lowest, None, w.highest, w.highest, None)
        ],
    }
    traces = [limits]
    for name, (symbol, colour) in _MARKS.items():
        if points := [(place, weld) for place, weld in enumerate(welds) if _mark(weld) == name]:
            symbols = [f"{symbol}-open" if weld.simulated else symbol for _, weld in points]
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": name,
                    "x": [place for place, _ in points],
                    "y": figures.numbers([weld.heat_input_kj_mm for _, weld in points]),
                    "marker": {"symbol": symbols, "color": colour, "size": 8},
                    "text": [_hover(weld) for _, weld in points],
                    "hoverinfo": "text",
                    "customdata": [weld.get_absolute_url() for _, weld in points],
                }
            )

    return figures.figure(
        traces,
        height=270,
        hovermode="closest",
        showlegend=True,
        xaxis=date_axis([weld.welded_on or "No date" for weld in welds]),
        yaxis={"title": {"text": "Heat input (kJ/mm)"}, "rangemode": "tozero"},
    )


def _mark(weld: Any) -> str:
    if weld.heat_by_pass:
        return str(weld.heat_by_pass.split()[0].replace("_", " ").capitalize())
    if weld.highest and weld.heat_input_kj_mm > weld.highest:
        return "Above"
    if weld.lowest and (weld.coldest_kj_mm or weld.heat_input_kj_mm) < weld.lowest:
        return "Below"
    return "Within" if weld.lowest or weld.highest else "No limits"


def _hover(weld: Any) -> str:
    limits = (("at least", weld.lowest), ("at most", weld.highest))
    lines = (
        f"{weld.specimen} / {weld}{' (simulated)' * weld.simulated}",
        f"{weld.heat_input_kj_mm:.3g} kJ/mm{' (estimated)' * weld.heat_input_estimated}",
        str(weld.welded_on or "no date"),
        "its hottest arc; each pass has its own limits"
        if weld.heat_by_pass
        else ", ".join(f"{words} {limit:g} kJ/mm" for words, limit in limits if limit),
    )
    return "<br>".join(figures.text(line) for line in lines if line)

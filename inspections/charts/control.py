"""Draw a control chart: each weld, the EWMA, their limits, and the stretch that signals."""

import math
from collections.abc import Sequence
from typing import Any

from inspections.charts import figures
from inspections.evidence.drift import ControlChart, Point
from inspections.standards.control_charts import ControlLimits, ewma

TICKS = 5  # Dates on the axis: as many as fit a phone.
HEIGHT_PX = 320  # As .control-charts figure. On a phone, legend and dates take a third of it.
EWMA_COLOUR = figures.COLOURS[1]


def date_axis(days: Sequence[object]) -> dict[str, Any]:
    """Welds stand side by side rather than on a time axis, where a day's work would be one spot."""
    ticks: list[int] = []
    for place, day in enumerate(days):
        apart = not ticks or place - ticks[-1] >= math.ceil(len(days) / TICKS)
        if apart and (not ticks or day != days[ticks[-1]]):
            ticks.append(place)
    return {
        "title": {"text": "Welds in the order of welding"},
        "ticks": "outside",
        "tickvals": ticks,
        "ticktext": [str(days[place]) for place in ticks],
        "range": [-0.7, len(days) - 0.3],
    }


def control_figure(chart: ControlChart) -> figures.Figure:
    limits, count = chart.limits, len(chart.points)
    traces, shapes = [], []
    if limits:
        traces += [
            _level("Limits for one weld", limits, limits.reach, count, figures.MUTED, "dash"),
            _level("Limits for the average", limits, limits.ewma_reach, count, EWMA_COLOUR, "dot"),
            {
                "type": "scatter",
                "mode": "lines",
                "name": "Moving average",
                "y": figures.numbers(ewma(chart.values, limits)),
                "line": {"color": EWMA_COLOUR, "width": 2},
                "hoverinfo": "skip",
            },
        ]
    outside = [bool(limits and limits.is_outside(value)) for value in chart.values]
    traces.append(
        {
            "type": "scatter",
            "mode": "markers",
            "showlegend": False,
            "y": figures.numbers(chart.values),
            "marker": {
                "size": 8,
                "color": [figures.BAD if out else figures.COLOURS[0] for out in outside],
                "symbol": [
                    ("diamond" if out else "circle") + "-open" * point.simulated
                    for out, point in zip(outside, chart.points, strict=True)
                ],
            },
            "text": [_hover(chart, *each) for each in zip(chart.points, chart.values, strict=True)],
            "hoverinfo": "text",
            "customdata": [point.weld.get_absolute_url() for point in chart.points],
        }
    )
    if chart.signal:
        span = {"x0": chart.signal.began - 0.5, "x1": count, "yref": "paper", "y0": 0, "y1": 1}
        look = {"fillcolor": figures.ATTENTION, "opacity": 0.13, "line": {"width": 0}}
        shapes.append({"type": "rect", "layer": "below", **span, **look})
    is_distance = chart.quantity.baseline_kind is not None
    return figures.figure(
        traces,
        height=HEIGHT_PX,
        hovermode="closest",
        showlegend=limits is not None,
        shapes=shapes,
        xaxis=date_axis([point.day for point in chart.points]),
        yaxis={
            "title": {"text": chart.quantity.unit or "Distance"},
            "rangemode": "tozero" if is_distance else "normal",
        },
    )


def _level(
    name: str, limits: ControlLimits, reach: float, count: int, colour: str, dash: str
) -> dict[str, Any]:
    levels = [limits.centre + reach] + [limits.centre - reach] * (not limits.upper_only)
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": [-1, count, None] * len(levels),
        "y": [y for level in levels for y in (level, level, None)],
        "line": {"color": colour, "width": 1.2, "dash": dash},
        "hoverinfo": "skip",
    }


def _hover(chart: ControlChart, point: Point, value: float) -> str:
    weld, quantity = point.weld, chart.quantity
    estimated = point.speed_estimated and quantity.key.endswith("heat_input")
    lines = (
        f"{weld.specimen} / {weld}{' (simulated)' * point.simulated}",
        quantity.amount(value) + " (estimated)" * estimated,
        f"{point.day}" + (f", welder {weld.welder}" if weld.welder else ""),
    )
    return "<br>".join(map(figures.text, lines))

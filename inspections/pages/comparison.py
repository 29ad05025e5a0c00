"""Welds compared by laying their profiles over each other."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import BadRequest
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from inspections.accounts.access import visible
from inspections.charts import figures
from inspections.evidence.profiles import PlacedProfile, profiles_of
from inspections.models import Profile, Recording, Weld
from inspections.search.exact_matches import exact_first
from inspections.search.words import search

from .ids import ids_in
from .welds import LISTED

MAX_WELDS = len(figures.COLOURS)
BUCKETS = 500  # About one to two pixels of a plot.
SUGGESTIONS = 8
TRACKS = {
    "participation": "Participation",
    "temperature": "Temperature",
    "plasma": "Plasma",
    "heat_input": "Heat input",
    "electrical": "Current and voltage",
    "ultrasound": "Ultrasound",
}
SEAM = "Position along the seam (mm)"
_DASHES = ("solid", "dash", "dot", "dashdot")  # With the colour, to tell welds apart.
_ROW_PX, _GAP_PX = 170, 48


@dataclass(frozen=True)
class Compared:
    weld: Weld
    colour: str
    dash: str
    has_track: bool
    url_without: str


@require_safe
def compare(request: HttpRequest) -> HttpResponse:
    welds = _chosen_welds(request)
    if len(welds) > MAX_WELDS:
        return render(
            request, "inspections/pages/compare.html", {"too_many": len(welds), "most": MAX_WELDS}
        )

    pks = [weld.pk for weld in welds]
    recordings = Recording.objects.standing().filter(weld__in=pks)
    profiles = Profile.objects.filter(run__result_of__in=recordings)
    present = set(profiles.values_list("track", "run__recording__weld"))
    tracks = {key: name for key, name in TRACKS.items() if any(key == t for t, _ in present)}
    track = asked if (asked := request.GET.get("track", "")) in tracks else next(iter(tracks), "")
    compared = [
        Compared(
            weld,
            figures.COLOURS[index],
            _DASHES[index % len(_DASHES)],
            (track, weld.pk) in present,
            _url([pk for pk in pks if pk != weld.pk], track),
        )
        for index, weld in enumerate(welds)
    ]
    on_track = recordings.filter(result__profiles__track=track).distinct()
    text = request.GET.get("q", "")
    context = {
        "compared": compared,
        "tracks": tracks,
        "track": track,
        "figures": _figures(compared, on_track, track),
        "text": text,
        "most": MAX_WELDS,
        "suggestions": [
            (weld, _url([*pks, weld.pk], track)) for weld in _suggestions(request, welds, text)
        ],
    }
    return render(request, "inspections/pages/compare.html", context)


def _chosen_welds(request: HttpRequest) -> list[Weld]:
    asked = request.GET.getlist("weld")
    if len(ids_in(asked)) < len(asked):
        raise BadRequest
    pks = list(dict.fromkeys(map(int, asked)))
    welds = visible(request.user, LISTED).in_bulk(pks)
    if len(welds) < len(pks):
        raise Http404
    return [welds[pk] for pk in pks]


def _suggestions(request: HttpRequest, chosen: list[Weld], text: str) -> QuerySet[Weld]:
    """What the search finds, or else analysed welds of the first one's specimen or procedure."""
    welds = visible(request.user, LISTED).exclude(pk__in=[weld.pk for weld in chosen])
    if text.strip():
        return exact_first(search(welds, text), text, "-pk")[:SUGGESTIONS]
    if chosen:
        alike = Q(procedure=chosen[0].procedure) if chosen[0].procedure else Q()
        welds = welds.filter(alike | Q(specimen=chosen[0].specimen))
    analysed = Recording.objects.standing().filter(result__isnull=False)
    return welds.filter(pk__in=analysed.values("weld")).order_by("-pk")[:SUGGESTIONS]


def _url(pks: list[int], track: str) -> str:
    return reverse("inspections:compare", query={"weld": pks, "track": track})


def _figures(
    compared: list[Compared], recordings: QuerySet[Recording], track: str
) -> list[tuple[str, figures.Figure]]:
    """A figure for the seam, and one for each other axis: seconds never pose as millimetres."""
    by_pk = {each.weld.pk: each for each in compared}
    axes: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for recording in recordings.select_related("weld", "result__arrays"):
        for placed in profiles_of(recording):
            if (profile := placed.profile).track == track:
                own = f"Not placed on the seam: the recording's own axis ({profile.run.axis})"
                title = f"{profile.name} ({profile.unit})" if profile.unit else profile.name
                trace = _trace(by_pk[recording.weld_id], recording, placed)
                axes[SEAM if placed.alignment else own][title].append(trace)
    return [(axis, _stacked(axes[axis], axis)) for axis in sorted(axes, key=lambda a: a != SEAM)]


def _trace(compared: Compared, recording: Recording, placed: PlacedProfile) -> dict[str, Any]:
    x, y = figures.decimate(placed.axis, placed.values, BUCKETS)
    name = f"{compared.weld.specimen} / {compared.weld}"
    if recording.simulated:
        name += " (simulated)"
    if placed.alignment and placed.alignment.estimated:
        name += " (position estimated)"
    return {
        "type": "scatter",
        "mode": "lines" if x.size > 1 else "markers",
        "name": figures.text(name),
        "legendgroup": f"{compared.weld.pk} {figures.text(name)}",
        "x": figures.numbers(placed.alignment.to_mm(x) if placed.alignment else x, 6),
        "y": figures.numbers(y, 4),
        "line": {"color": compared.colour, "dash": compared.dash, "width": 1.4},
        "hovertemplate": f"%{{y}} {figures.text(placed.profile.unit)}",
        "hoverlabel": {"namelength": -1},
    }


def _stacked(rows: dict[str, list[dict[str, Any]]], axis_title: str) -> figures.Figure:
    """One plot a profile, on one shared axis. Those that most welds have come first."""
    titles = sorted(rows, key=lambda title: -len({trace["legendgroup"] for trace in rows[title]}))
    height = len(titles) * (_ROW_PX + _GAP_PX)
    traces, in_legend, headings = [], set(), []
    layout: dict[str, Any] = {}
    for index, title in enumerate(titles):
        suffix = str(index + 1) if index else ""
        top = 1 - (index * (_ROW_PX + _GAP_PX) + _GAP_PX) / height
        x, y = f"x{suffix}", f"y{suffix}"
        layout[f"yaxis{suffix}"] = {"domain": [max(top - _ROW_PX / height, 0), top], "anchor": x}
        layout[f"xaxis{suffix}"] = {"anchor": y, "matches": "x" if index else None}
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "bottom"}
        headings.append({"text": f"<b>{figures.text(title)}</b>", "showarrow": False, **place})
        for trace in rows[title]:
            group = trace["legendgroup"]
            traces.append(trace | {"xaxis": x, "yaxis": y, "showlegend": group not in in_legend})
            in_legend.add(group)
    layout[f"xaxis{suffix}"]["title"] = {"text": axis_title}
    return figures.figure(
        traces,
        height=height + 80,
        showlegend=True,
        hovermode="x unified",
        annotations=headings,
        **layout,
    )

"""A seam chart as JSON for the weld page: a Plotly figure, its headings and clickable bands."""

from typing import Any

import numpy as np
from django.urls import reverse

from inspections.charts.seam import plotly
from inspections.charts.seam.model import Chart, Strip, Track
from inspections.evidence.axis import Extent
from inspections.models import Recording

# All of a chart's lines share this many points, which keeps the answer well under a megabyte.
MAX_POINTS = 30_000
POINTS_A_BUCKET = 3  # Its lowest, its highest and its first gap.
MIN_BUCKETS, MAX_BUCKETS = 2, 900  # The most is about one a pixel.

HEADING_ROW_PX, HEADING_PADDING_PX = 24, 4
HEADING_ROW_CHARACTERS, READOUT_CHARACTERS, MAX_HEADING_ROWS = 85, 6, 3
MARGIN = {"l": 54, "r": 14, "t": 0, "b": 40}


def chart_key(chart: Chart) -> str:
    return str(chart.unplaced.recording_id) if chart.unplaced else "seam"


def chart_json(chart: Chart, *, window: Extent | None, secondary: bool) -> dict[str, Any]:
    """`window` is the stretch in view, for which lines are given at the screen's resolution."""
    tracks = chart.tracks if secondary else chart.main_tracks
    line_count = max(1, sum(len(track.lines) for track in tracks))
    buckets = int(np.clip(MAX_POINTS // (POINTS_A_BUCKET * line_count), MIN_BUCKETS, MAX_BUCKETS))
    rows = plotly.stack(tracks, _sizes_px)
    return {
        "key": chart_key(chart),
        "name": chart.unplaced.name if chart.unplaced else "",
        "unit": chart.unit,
        "extent": chart.extent,
        "secondary": sum(not track.is_main for track in chart.tracks),
        "tracks": [_heading(row) for row in rows],
        "bands": [
            {"id": band.indication_id, "recording": band.recording_id, "extent": band.extent}
            # A click takes the first, so a flaw must come before the root echo that spans it.
            for band in sorted(chart.bands, key=lambda band: band.extent[1] - band.extent[0])
        ],
        "stretches": _stretches(chart),
        "figure": plotly.draw(
            chart,
            rows,
            buckets=buckets,
            window=window,
            strip_url=_strip_url,
            margin=MARGIN,
            showlegend=False,
            hovermode=False,
        ),
    }


def _sizes_px(track: Track) -> tuple[int, int]:
    legends = sum(len(line.name) + READOUT_CHARACTERS for line in track.lines)
    characters = len(track.label) + len(track.unit) + legends + sum(map(len, track.remarks))
    heading_rows = min(1 + characters // HEADING_ROW_CHARACTERS, MAX_HEADING_ROWS)
    return HEADING_PADDING_PX + HEADING_ROW_PX * heading_rows, track.style.height_px


def _strip_url(strip: Strip) -> str:
    url = reverse("viewers:strip", args=[strip.source.recording_id])
    return f"{url}?mirror=1" if strip.mirrored else url


def _heading(row: plotly.Row) -> dict[str, Any]:
    track = row.track
    return {
        "label": track.label,
        "unit": track.unit,
        "remark": ", ".join([*track.remarks, "dashed: limits"] if track.limits else track.remarks),
        "recordings": [source.recording_id for source in track.sources],
        "axis": row.axis,
        "top": row.top,
        "height": row.heading,
    }


def _stretches(chart: Chart) -> list[dict[str, Any]]:
    """Where each segment lies, so that the script can turn the cursor into a viewer's own axis."""
    return [
        {
            "recording": source.recording_id,
            "extent": segment.extent_mm,
            "origin": segment.alignment.origin,
            "start": segment.alignment.start_mm,
            "scale": segment.alignment.mm_per_unit,
        }
        for source in chart.sources
        for segment in source.segments
    ]


def viewers_json(recordings: list[Recording]) -> list[dict[str, Any]]:
    """The recordings that have something to show at one place: a spectrum or an image."""
    return [
        {
            "recording": recording.pk,
            "run": recording.result_id,
            "name": recording.name,
            "url": reverse(recording.traits.viewer, args=[recording.pk]),
        }
        for recording in recordings
        if recording.result_id and recording.traits.viewer and not recording.is_table
    ]

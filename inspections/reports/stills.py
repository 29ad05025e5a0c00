"""Draw a scan or a radiograph with its indications, for the report."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from inspections.charts.figures import INK, MUTED
from inspections.charts.pictures import rasters
from inspections.charts.pictures.film import film_of
from inspections.charts.pictures.overviews import Overview, gaps_of, overview_of, travel_of
from inspections.charts.pictures.plane import BeamPlane, plane_of
from inspections.evidence.alignment import align
from inspections.models import Indication, Kind, Recording
from inspections.reports.panels import Figure, Panel, text_width
from inspections.storage.measurements import ScanGroup
from inspections.storage.recordings import measurement_of

LEFT_MM, BOTTOM_MM, GAP_MM = 11, 8, 3
WIDTH_MM, KEY_LEFT_MM, KEY_WIDTH_MM = 153, 176, 3  # Of the views, and of the key beside them.
FILM_WIDTH_MM, FILM_HEIGHT_MM, FILM_PX = 174, 80, 2000  # At most.
OVERVIEW_HEIGHT_MM, SECTION_HEIGHT_MM, TITLE_MM = 56, 58, 5
MAX_SECTIONS = 6  # Of one group: two rows of three.
MARK = "#a8261e"
SIDE_VIEW_MARGIN = 0.08  # Share of the depth added above and below, for root and cap.
# Half the height of an indication's box, as a share of the figure's views or of a section.
VIEW_BOX_SHARE, SECTION_BOX_SHARE = 0.04, 0.06
FILM_CLEARANCE_SHARE = 0.004  # Of a film's length, between an indication and its outline.

Marks = Mapping[str, Indication]  # By the label that the report gives each.


@dataclass(frozen=True)
class Still:
    figure: Figure
    caption: str


def stills_of(recording: Recording, indications: Marks) -> list[Still]:
    """Empty for a recording that has no picture, or no result yet."""
    if recording.is_film:
        return [_radiograph_still(recording, indications)]
    if recording.kind != Kind.SCAN or recording.result is None:
        return []
    stills: list[Still] = []
    with measurement_of(recording) as scan:
        for index, group in enumerate(scan.groups):
            marks = {
                label: each
                for label, each in indications.items()
                if each.peak and each.peak.group == index
            }
            with overview_of(recording, index) as overview:
                stills += _scan_group_stills(recording, index, group, overview, marks)
    return stills


def _still(figure: Figure, recording: Recording, caption: str, group_name: str = "") -> Still:
    source = ", ".join(filter(None, (recording.name, group_name)))
    return Still(figure, f"{source}{' (simulated)' * recording.simulated}: {caption}")


def _draw_box(panel: Panel, label: str, mark: Indication, xs: Any, ys: Any) -> None:
    colour, dashes = (MARK, "solid") if mark.stands else (MUTED, "dashed")
    panel.line(np.take(xs, [0, 1, 1, 0, 0]), np.take(ys, [0, 0, 1, 1, 0]), colour, 0.7, dashes)
    x, y = max(map(panel.x, xs)) + 3.5, panel.y(np.median([sum(ys) / 2, *panel.up])) - 2.3
    x = min(x, panel.x(panel.across[1]) - text_width(label) - 2)
    panel.write(x, y, label, colour=colour, edge="#ffffff")


def _key(height_mm: float, *, signed: bool = False) -> Panel:
    ends = (-100 if signed else 0, 100)
    key = Panel(KEY_LEFT_MM, BOTTOM_MM, KEY_WIDTH_MM, height_mm, across=(0, 1), up=ends)
    key.y_label = "Amplitude (%)"
    shades = np.linspace(*ends[::-1], 100)[:, np.newaxis]
    key.image(rasters.coloured(shades, signed=signed), key.across, ends)
    return key


def _radiograph_still(recording: Recording, marks: Marks) -> Still:
    assert recording.result is not None
    with film_of(recording) as film:
        picture, (length, across) = film.picture(FILM_PX), film.size
    alignment = align(recording, recording.result)

    def shown(x: float) -> float:
        return alignment.to_mm(x) if alignment else x

    scale = min(FILM_WIDTH_MM / length, FILM_HEIGHT_MM / across)
    ends = shown(0), shown(length)
    panel = Panel(GAP_MM, BOTTOM_MM, length * scale, across * scale, across=ends, up=(across, 0))
    panel.image(picture, panel.across, panel.up)
    for label, mark in marks.items():
        clear = np.array([-1, 1]) * FILM_CLEARANCE_SHARE * length
        xs = [shown(x) for x in np.add((mark.start, mark.end), clear)]
        _draw_box(panel, label, mark, xs, mark.details.get("across_px", (0, across)) + clear)
    panel.x_label, caption = "From the left edge (pixels)", "not to scale"
    if alignment:
        panel.x_label = f"On the seam{', estimated' * alignment.estimated} (mm)"
    if recording.step_mm:
        caption = f"{recording.step_mm:.4g} mm a pixel"
    figure = Figure(BOTTOM_MM + panel.height_mm + 1, [panel])
    return _still(figure, recording, f"{caption}. Reduced for print; judge on the original.")


def _scan_group_stills(
    recording: Recording, index: int, group: ScanGroup, overview: Overview | None, marks: Marks
) -> Iterator[Still]:
    if overview and overview.views and group.amplitude.shape[0] > 1:
        yield _overview_still(recording, index, group, overview, marks)
    if group.amplitude.shape[1] == 1:
        return
    by_importance = sorted(
        marks,
        key=lambda label: (
            not marks[label].stands,
            -(marks[label].amplitude_percent or 0),
        ),
    )
    chosen = {label: mark for label, mark in marks.items() if label in by_importance[:MAX_SECTIONS]}
    if chosen or group.amplitude.shape[0] == 1:
        yield _sections_still(recording, group, chosen, left_out=len(marks) - len(chosen))


def _overview_still(
    recording: Recording, index: int, group: ScanGroup, overview: Overview, marks: Marks
) -> Still:
    travel, plane = travel_of(recording, group), plane_of(group)
    edges = rasters.edges_of(travel.shown)[[*overview.column_starts, -1]]
    ends = (edges.min(), edges.max()) if np.ptp(edges) else (edges[0] - 1, edges[0] + 1)
    gaps = [
        np.interp((gap.start, gap.end), travel.own, travel.shown)
        for gap in gaps_of(recording, index)
        if travel.own is not None
    ]
    count, panels = len(overview.views), []
    pitch_mm = (OVERVIEW_HEIGHT_MM + GAP_MM) / count
    for place, (name, view) in enumerate(reversed(overview.views.items())):
        first, last = view.span_mm
        margin_mm = SIDE_VIEW_MARGIN * (last - first) if name == "side" else 0
        rectangle = LEFT_MM, BOTTOM_MM + place * pitch_mm, WIDTH_MM, pitch_mm - GAP_MM
        panel = Panel(*rectangle, across=ends, up=(last + margin_mm, first - margin_mm))
        panel.y_label = view.row_label
        _draw_no_data(panel)
        percent = rasters.along_travel(view.percent[()], edges)
        signed = group.signed and name == "bscan"
        panel.image(rasters.coloured(percent, signed=signed), ends, (last, first))
        panel.hatch(gaps, INK)  # It must show on the grey of TOFD too.
        for label, mark in marks.items():
            peak = mark.peak
            assert peak, "Only echoes are drawn on a scan."
            xs = [travel.shown[peak.position]] * 2
            if travel.own is not None:
                xs = list(np.interp((mark.start, mark.end), travel.own, travel.shown))
            path_mm = plane.first_path_mm[0] + peak.sample * plane.step_mm
            row_mm = {"top": mark.offset_mm, "side": mark.depth_mm, "bscan": path_mm}.get(name)
            half_box_mm = VIEW_BOX_SHARE * count * (last - first)
            ys = view.span_mm if row_mm is None else (row_mm - half_box_mm, row_mm + half_box_mm)
            _draw_box(panel, label, mark, xs, ys)
        panels.append(panel)
    panels[0].x_label = travel.label + (travel.unit and f" ({travel.unit})")
    is_bscan = "bscan" in overview.views
    panels.append(_key(OVERVIEW_HEIGHT_MM, signed=group.signed and is_bscan))
    caption = "B-scan." if is_bscan else "C-scan and B-scan of the gate."
    if gaps:
        caption += " Hatched stretches were not inspected."
    figure = Figure(BOTTOM_MM + OVERVIEW_HEIGHT_MM + 2, panels)
    return _still(figure, recording, caption, group.name)


def _draw_no_data(panel: Panel) -> None:
    corners = np.take(panel.across, [0, 1, 1, 0]), np.take(panel.up, [0, 0, 1, 1])
    panel.area(*corners, rasters.NO_DATA)


def _sections_still(
    recording: Recording, group: ScanGroup, marks: Marks, *, left_out: int
) -> Still:
    shown: list[tuple[str, Indication | None]] = [*marks.items()] or [("", None)]
    columns = min(len(shown), 3)
    rows, pitch_mm = math.ceil(len(shown) / columns), (LEFT_MM + WIDTH_MM) / columns
    plane = plane_of(group)
    (left, right), deepest_mm = rasters.fan_extent(plane, group.amplitude.shape[2])
    deepest_mm = 1.02 * max(deepest_mm, group.thickness_mm or 0)
    # True to scale, and as large as its cell allows.
    tallest_mm = SECTION_HEIGHT_MM / math.sqrt(rows)
    scale = min((pitch_mm - LEFT_MM - GAP_MM) / (right - left), tallest_mm / deepest_mm)
    size_mm = (right - left) * scale, deepest_mm * scale
    row_mm = BOTTOM_MM + size_mm[1] + TITLE_MM
    panels = []
    for at, (label, mark) in enumerate(shown):
        row, column = divmod(at, columns)
        corner = LEFT_MM + column * pitch_mm, BOTTOM_MM + (rows - 1 - row) * row_mm
        shift_mm = _shift_mm(group, mark)
        across = left + shift_mm, right + shift_mm
        panels.append(panel := Panel(*corner, *size_mm, across=across, up=(deepest_mm, 0)))
        _draw_section(panel, group, replace(plane, x_mm=plane.x_mm + shift_mm), label, mark)
    panels.append(_key(rows * row_mm - BOTTOM_MM - TITLE_MM))
    caption = "S-scan in true geometry, unfolded at the back wall"
    caption += ", at each indication's peak." if marks else "."
    if left_out:
        caption += f" {left_out} weaker or dismissed ones are not shown."
    return _still(Figure(rows * row_mm, panels), recording, caption, group.name)


def _position(mark: Indication | None) -> int:
    return mark.peak.position if mark and mark.peak else 0


def _shift_mm(group: ScanGroup, mark: Indication | None) -> float:
    """A probe that travels across the weld takes its beams with it."""
    if group.travel == "across" and group.position_mm is not None:
        return float(group.position_mm[_position(mark)])
    return 0


def _draw_section(
    panel: Panel, group: ScanGroup, plane: BeamPlane, label: str, mark: Indication | None
) -> None:
    position = _position(mark)
    echoes = np.abs(group.amplitude[position : position + 1][0].astype(np.float32))
    image = rasters.coloured(rasters.fan(echoes, plane, panel.across, panel.up[0]))
    panel.image(image, panel.across, panel.up)
    panel.x_label, panel.y_label = plane.label, "Unfolded depth (mm)"
    if wall_mm := group.thickness_mm:
        for skip in range(1, plane.legs + 1):
            dashes = "solid" if skip == 1 else "dashed"
            panel.line(panel.across, [skip * wall_mm] * 2, MUTED, 0.5, dashes)
    for outline in plane.outlines_mm:
        panel.line(outline[:, 0], outline[:, 1], INK, 0.5)
    if plane.across_weld:
        panel.line((0, 0), panel.up, MUTED, 0.4, "dashdot")
    if mark and (peak := mark.peak):
        beam = peak.beam
        peak_mm = plane.first_path_mm[beam] + peak.sample * plane.step_mm
        half_box_mm = np.array([-1, 1]) * SECTION_BOX_SHARE * panel.up[0]
        xs = plane.x_mm[beam] + peak_mm * plane.sin[beam] + half_box_mm
        _draw_box(panel, label, mark, xs, peak_mm * plane.cos[beam] + half_box_mm)
        title = f"{label}: {mark.extent}"
        panel.write(panel.x(panel.across[0]), panel.y(0) + 3, title, colour=INK)

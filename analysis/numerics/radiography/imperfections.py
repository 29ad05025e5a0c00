"""Joining candidates into imperfections, and naming each by its shape and place."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from analysis.numerics.radiography.candidates import Candidate, gaps_mm
from analysis.numerics.radiography.strip import PIXEL_MM, Strip
from analysis.numerics.spread import MAD_TO_SIGMA

# Length over width. ASME VIII calls an indication linear from 3; between the two it has no type.
MAX_ROUND_ASPECT = 2.5
MIN_LINEAR_ASPECT = 3.0
MAX_PORE_MM = 5.0  # A larger cavity may as well be a burn-through or a hollow root.
MAX_TUNGSTEN_MM = 4.0  # The thickest usual electrode.
MIN_PLANAR_MM = 3.0  # A shorter line shows too little of its course to be named.
MAX_PLANAR_WIDTH_MM = 0.8  # A wider line has volume.
HAIRLINE_MM = 0.5  # So fine a line may be a crack, even if it hardly winds.
MAX_ALONG_DEG = 25.0  # A line that is more aslant follows no face of the joint.
MIN_CRACK_WANDER_MM = 0.15  # From a straight course, as a standard deviation. A face is straight.
ROOT_ZONE_SHARE = 0.22  # Of the way from the centre line to a toe. A cap is seldom quite central.
TOE_ZONE_MM = 1.2  # Here a dark line is most often undercut.

# Pieces of one broken line lie end to end.
LINE_GAP_MM = 4.0
LINE_OFFSET_MM = 0.3
# Grain seldom keeps up a line for long, so one that goes on counts for more.
LINE_LENGTHS_MM = (2.0, 8.0)
LINE_WEIGHTS = (0.9, 1.4)
CLUSTER_GAP_MM = 4.0
MIN_CLUSTER_PORES = 4
MIN_PORES_SHARE = 0.7  # Of a place's area. Where round spots cover so much, it is made of pores.

Links = NDArray[np.bool_]  # (n, n): which candidates belong together


@dataclass(frozen=True, eq=False)
class Imperfection:
    place: Candidate
    defect: str | None  # A value of inspections.models.Defect.
    shape: str  # What it looks like, in a few words.
    pores: tuple[Candidate, ...] = ()  # Those of a cluster.


def find_imperfections(candidates: list[Candidate], strip: Strip) -> list[Imperfection]:
    """Join what touches and what lies end to end, and name it."""
    dense = _joined([each for each in candidates if each.dense], _touching)
    dark = _joined([each for each in candidates if not each.dense], _touching)
    spots = [each for each in candidates if not each.dense and _is_round(each)]
    dark = [part for each in dark for part in _pores_in(each, spots) or [each]]
    weighted = [_weighted(each) for each in _joined(dark, _end_to_end)]
    return [_classify(each, strip) for each in (*dense, *weighted)]


def suggest(everything: list[Imperfection], min_strength: float) -> list[Imperfection]:
    """Those that are strong enough, in order along the seam, with many pores together as one."""
    found = [each for each in everything if each.place.strength >= min_strength]
    faint = [
        each.place
        for each in everything
        if each.defect == "pore" and each.place.strength < min_strength
    ]
    rounded = [each for each in found if not each.place.dense and _is_compact(each.place)]
    for members in _groups([each.place for each in rounded], _close_together):
        if len(members) >= MIN_CLUSTER_PORES:
            found = [each for each in found if each.place not in members]
            if faint:  # Among clear pores, a faint spot is a pore too.
                within = gaps_mm(faint, [_union(members)]).max(axis=(0, 2)) == 0
                members += compress(faint, within)
            shape = f"{len(members)} rounded dark spots close together"
            found.append(Imperfection(_union(members), "clustered_porosity", shape, tuple(members)))
    return sorted(found, key=lambda each: each.place.box)


def _pores_in(place: Candidate, spots: list[Candidate]) -> list[Candidate]:
    """The pores that a place consists of, if it is several that touch. They are no line."""
    if not spots or _is_round(place):
        return []
    pixels, pores = set(zip(place.rows, place.columns, strict=True)), []
    uncovered = set(pixels)
    near = compress(spots, gaps_mm([place], spots).max(axis=(0, 1)) == 0)
    for spot in sorted(near, key=lambda each: -each.strength):
        own = set(zip(spot.rows, spot.columns, strict=True))
        if len(own & uncovered) > len(own) / 2:  # Else another filter has outlined it already.
            pores.append(spot)
            uncovered -= own
    are_pores = len(pores) > 1 and len(uncovered) < (1 - MIN_PORES_SHARE) * len(pixels)
    return pores if are_pores and pores[0].strength >= place.strength else []


def _weighted(place: Candidate) -> Candidate:
    if _is_compact(place):
        return place
    weight = np.interp(place.unbroken_mm, LINE_LENGTHS_MM, LINE_WEIGHTS)
    return replace(place, strength=place.strength * float(weight))


def _classify(place: Candidate, strip: Strip) -> Imperfection:
    aspect = place.length_mm / place.width_mm
    if place.dense:
        small = place.length_mm <= MAX_TUNGSTEN_MM
        return Imperfection(place, "tungsten_inclusion" if small else None, "a dense spot")
    if _is_round(place):
        small = place.length_mm <= MAX_PORE_MM
        return Imperfection(place, "pore" if small else None, "a rounded dark spot")
    if aspect < MIN_LINEAR_ASPECT or place.length_mm < MIN_PLANAR_MM:
        return Imperfection(place, None, "an elongated dark spot")
    return Imperfection(place, *_name_line(place, strip))


def _name_line(line: Candidate, strip: Strip) -> tuple[str | None, str]:
    thin = line.width_mm <= MAX_PLANAR_WIDTH_MM
    offset_mm = abs(line.rows.mean() - strip.middle) * PIXEL_MM
    if line.angle_deg > MAX_ALONG_DEG:
        return "crack" if thin else None, "a dark line across the seam"
    if offset_mm > strip.half_width * PIXEL_MM - TOE_ZONE_MM:
        return None, "a dark line at the toe, where undercut also shows"
    wander_mm = _wander_mm(line, strip)
    if wander_mm >= MIN_CRACK_WANDER_MM:
        if thin:
            return "crack", "a fine, winding dark line"
        return None, "a broad, winding dark line, such as slag or an open crack"
    if wander_mm >= MIN_CRACK_WANDER_MM / 2 and line.width_mm < HAIRLINE_MM:
        return None, "a dark hairline, such as a crack or lack of fusion"
    if offset_mm <= ROOT_ZONE_SHARE * strip.half_width * PIXEL_MM:
        return "lack_of_penetration", "a straight dark line along the middle of the seam"
    if thin:
        return "lack_of_fusion", "a fine, straight dark line beside the middle of the seam"
    return "slag", "a broad dark streak beside the middle of the seam"


def _wander_mm(line: Candidate, strip: Strip) -> float:
    """How far its middle strays from a smooth course. A joint itself bends a little in 30 mm."""
    columns, index = np.unique(line.columns, return_inverse=True)
    middles = np.bincount(index, line.rows) / np.bincount(index)
    across = strip.on_film(middles, columns)[1] / strip.film_px
    stretches = np.array_split(np.arange(columns.size), max(round(columns.size * PIXEL_MM / 30), 1))
    strays = [
        across[part] - np.polynomial.Polynomial.fit(columns[part], across[part], 1)(columns[part])
        for part in stretches
    ]
    return MAD_TO_SIGMA * float(np.median(np.abs(np.concatenate(strays)))) * PIXEL_MM


def _is_round(place: Candidate) -> bool:
    return place.length_mm <= MAX_ROUND_ASPECT * place.width_mm


def _is_compact(place: Candidate) -> bool:
    return place.length_mm < MIN_LINEAR_ASPECT * place.width_mm and place.length_mm <= MAX_PORE_MM


def _touching(candidates: list[Candidate]) -> Links:
    links = gaps_mm(candidates, candidates).max(axis=0) == 0
    points = [np.column_stack((each.rows, each.columns)) for each in candidates]
    for one, other in np.argwhere(np.triu(links, 1)):
        nearest = KDTree(points[one]).query(points[other], distance_upper_bound=2)[0].min()
        links[one, other] = links[other, one] = np.isfinite(nearest)
    return links


def _end_to_end(candidates: list[Candidate]) -> Links:
    """Link each line to the lines, and to the spots no broader than itself, that continue it."""
    along, across = gaps_mm(candidates, candidates)
    linear = np.array([not _is_compact(each) for each in candidates])
    widths_mm = np.array([each.width_mm for each in candidates])
    lengthwise = np.array([[each.angle_deg <= 45] for each in candidates])
    in_line = np.where(
        lengthwise,
        (along <= LINE_GAP_MM) & (across <= LINE_OFFSET_MM),
        (across <= LINE_GAP_MM / 2) & (along <= LINE_OFFSET_MM),
    )
    # Two lines that run side by side are two imperfections.
    beside = np.where(lengthwise, (along == 0) & (across > 0), (across == 0) & (along > 0))
    alike = np.where(
        linear, lengthwise == lengthwise.T, widths_mm <= 1.6 * widths_mm[:, np.newaxis]
    )
    return linear[:, np.newaxis] & in_line & alike & ~beside


def _close_together(candidates: list[Candidate]) -> Links:
    return np.hypot(*gaps_mm(candidates, candidates)) <= CLUSTER_GAP_MM


def _groups(
    candidates: list[Candidate], links: Callable[[list[Candidate]], Links]
) -> list[list[Candidate]]:
    if not candidates:
        return []
    count, labels = connected_components(links(candidates), directed=False)
    groups: list[list[Candidate]] = [[] for _ in range(count)]
    for candidate, label in zip(candidates, labels, strict=True):
        groups[label].append(candidate)
    return groups


def _joined(
    candidates: list[Candidate], links: Callable[[list[Candidate]], Links]
) -> list[Candidate]:
    return [_union(members) for members in _groups(candidates, links)]


def _union(members: list[Candidate]) -> Candidate:
    if len(members) == 1:
        return members[0]
    points = np.concatenate([(each.rows, each.columns) for each in members], axis=1)
    rows, columns = np.unique(points, axis=1)
    strength = max(each.strength for each in members)
    return Candidate(rows=rows, columns=columns, strength=strength, dense=members[0].dense)

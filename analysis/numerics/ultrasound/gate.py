"""Set the gate: the samples of an image that are searched for flaws."""

import math

import numpy as np

from analysis.numerics.ultrasound.geometry import Places, facing
from analysis.numerics.ultrasound.settings import ScanSettings
from inspections.standards.polygons import in_polygon
from inspections.storage.measurements import BoolArray, ScanGroup

MARGIN_MM = 10.0  # Parent metal either side of the weld, which holds the heat-affected zone.
WIDEST_BEVEL_DEG = 30.0  # Assumed where the file gives no outline.
NORMAL_BEAM_DEG = 10.0  # Beams this steep get an echo from the back wall itself.
FUSION_FACE_MM = 2.0  # How closely an echo is placed, and a bevel is cut.
PULSE_MM = 1.5  # The path over which a surface's echo rings.


def crosses_weld(group: ScanGroup) -> bool:
    """Whether a sample's offset from the centre line is known, and the same at every position."""
    return group.exit_mm is not None and group.travel == "along" and group.technique != "tofd"


def side_deg(group: ScanGroup) -> float | None:
    """90 or 270 for a probe that fires its beams across the weld from one side, else None."""
    angled = np.abs(group.angles_deg).max() >= NORMAL_BEAM_DEG
    return {1: 90.0, -1: 270.0}.get(facing(group)) if angled and crosses_weld(group) else None


def weld_limits_mm(group: ScanGroup) -> tuple[float, float] | None:
    """The lowest and highest offset of the groove, or None if nothing tells its width."""
    if group.outline_mm is not None:
        return float(group.outline_mm[:, 0].min()), float(group.outline_mm[:, 0].max())
    if group.thickness_mm is None:
        return None
    half_mm = group.thickness_mm * math.tan(math.radians(WIDEST_BEVEL_DEG))
    return -half_mm, half_mm


def lies_on_bevel(group: ScanGroup, offset_mm: float, depth_mm: float) -> bool:
    if group.outline_mm is None or not crosses_weld(group):
        return False
    corners = group.outline_mm @ np.array([1, 1j]) - complex(offset_mm, depth_mm)
    starts, sides = corners[:-1], np.diff(corners)
    along = -(starts * sides.conj()).real / np.maximum(np.abs(sides) ** 2, 1e-9)
    return bool(np.abs(starts + along.clip(0, 1) * sides).min() <= FUSION_FACE_MM)


def lies_in_groove(group: ScanGroup, offset_mm: float, depth_mm: float) -> bool:
    """Whether a place is within the file's outline of the weld, or on it."""
    if group.outline_mm is None:
        return False
    inside = in_polygon(group.outline_mm, np.array(offset_mm), np.array(depth_mm))
    return bool(inside) or lies_on_bevel(group, offset_mm, depth_mm)


def gate_limits_mm(group: ScanGroup, settings: ScanSettings) -> tuple[float, float] | None:
    """The lowest and highest offset searched, or None if the whole image is."""
    if not crosses_weld(group):
        return None
    if settings.gate_mm is not None:
        return -settings.gate_mm, settings.gate_mm
    limits_mm = weld_limits_mm(group)
    return limits_mm and (limits_mm[0] - MARGIN_MM, limits_mm[1] + MARGIN_MM)


def gate_mask(group: ScanGroup, places: Places, settings: ScanSettings) -> BoolArray:
    """Mark the samples to search, (n_beams, n_samples), leaving out what every sound part echoes.

    That is the entry, a normal beam's back wall, and TOFD's lateral wave and back wall.
    """
    thickness_mm = group.thickness_mm or np.inf
    if group.technique == "tofd":
        if group.probe_separation_mm is None:  # Neither of the two can be placed, nor left out.
            return np.ones(places.path_mm.shape, dtype=bool)
        lateral_mm = group.probe_separation_mm / 2
        back_wall_mm = math.hypot(lateral_mm, thickness_mm)
        margin_mm = PULSE_MM / 2  # About a period at 5 MHz, which the search leaves out too.
        return (lateral_mm + margin_mm < places.path_mm) & (
            places.path_mm < back_wall_mm - margin_mm
        )

    mask = places.path_mm >= settings.dead_zone_mm
    normal = np.abs(group.angles_deg) < NORMAL_BEAM_DEG
    mask[normal] &= places.unfolded_mm[normal] < thickness_mm - PULSE_MM
    if limits := gate_limits_mm(group, settings):
        mask &= (places.offset_mm >= limits[0]) & (places.offset_mm <= limits[1])
    return mask

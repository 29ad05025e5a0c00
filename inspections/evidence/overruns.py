"""What does not fit a weld's length or wall: a sign of a wrong file, place, scale or set-up."""

from inspections.evidence.alignment import align
from inspections.evidence.axis import Extent
from inspections.evidence.coverage import Coverage
from inspections.evidence.snapshot import Evidence
from inspections.models import Recording
from inspections.storage.summaries import RadiographSummary, ScanSummary

ROUNDING_MM = 0.5  # Places and lengths are written down to the millimetre.
# Scans and arcs run on a little past the ends: this much, or this share of the length, is usual.
RUN_OUT_MM, RUN_OUT_SHARE = 5.0, 0.02
THICKNESS_SHARE = 0.15  # A pipe's wall may be 12.5 % under its nominal thickness.


def misfits(recording: Recording) -> list[str]:
    return list(filter(None, (_overrun(recording), _other_thickness(recording))))


def _other_thickness(recording: Recording) -> str:
    """Depths are folded at the scan's thickness, so a wrong one misplaces every second leg."""
    summary = recording.summary
    scanned_mm = summary.thickness_mm if isinstance(summary, ScanSummary) else None
    if not (scanned_mm and (wall_mm := recording.weld.wall_mm)):
        return ""
    if abs(scanned_mm - wall_mm) <= THICKNESS_SHARE * wall_mm:
        return ""
    return (
        f"{recording} was set up for a thickness of {scanned_mm:.4g} mm, but the weld is "
        f"{wall_mm:g} mm thick. Check that it is this weld's scan, and check both thicknesses."
    )


def _overrun(recording: Recording) -> str:
    """How its alignment puts the recording beyond the weld's ends, or "" if it does not."""
    if not (stretches := Coverage.of([recording]).stretches_mm):
        return ""
    start, end, length_mm = stretches[0][0], stretches[-1][1], recording.weld.length_mm
    usual_mm = max(RUN_OUT_MM, RUN_OUT_SHARE * (length_mm or 0))
    beyond = [f"{-start:,.0f} mm before the weld's start"] * (start < -usual_mm)
    if length_mm and end > length_mm + usual_mm:
        beyond.append(f"{end - length_mm:,.0f} mm beyond the weld's end at {length_mm:,g} mm")
    if not beyond:
        return ""
    return (
        f"{recording} lies at {start:,.0f} to {end:,.0f} mm, and reaches {' and '.join(beyond)}. "
        "Check its alignment and the weld's length."
    )


def misplaced_rows(recording: Recording, evidence: Evidence) -> list[str]:
    """A sentence for each place in a table of results that is not on the weld.

    Dismissing a flaw does not help: a row at such a place may be another weld's.
    """
    summary, length_mm = recording.summary, evidence.weld.length_mm or float("inf")
    if not (recording.result and recording.is_table and isinstance(summary, RadiographSummary)):
        return []
    places: list[Extent] = [
        (each.start_mm, each.end_mm)
        for each in evidence.indications
        if each.recording_id == recording.pk
        and each.start_mm is not None
        and each.end_mm is not None
        and (each.start_mm < -ROUNDING_MM or each.end_mm > length_mm + ROUNDING_MM)
    ]
    if alignment := align(recording, recording.result):
        shots = (alignment.extent_mm(*each) for each in summary.examined_mm)
        # A film may overhang an end, so only one that misses the weld altogether is wrong.
        places += [(start, end) for start, end in shots if length_mm <= start < end or end < 0]
    return [
        f"{recording} has a row at {start:,g}–{end:,g} mm, beyond the weld's "
        f"{'start' if start < 0 else f'end at {length_mm:,g} mm'}. "
        "Correct its place, or the weld's length."
        for start, end in sorted(set(places))
    ]

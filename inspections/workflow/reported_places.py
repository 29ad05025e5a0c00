"""Correct the place of a row of X-ray results. The table itself stays as it was reported."""

from django.core.exceptions import ValidationError

from inspections.accounts.access import Person, require
from inspections.evidence.alignment import align
from inspections.evidence.axis import Extent
from inspections.models import Recording, Role
from inspections.storage.measurements import FilmResult
from inspections.storage.recordings import measurement_of
from inspections.workflow.changes import changing
from inspections.workflow.recordings import request_run


def describe_rows(recording: Recording) -> dict[int, str]:
    """Each row by its number, in words such as "30–45 mm, 401 (row 3)"."""
    by_number: dict[int, list[FilmResult]] = {}
    with measurement_of(recording) as report:
        for row in report.results:
            by_number.setdefault(row.row, []).append(row)
    described = {}
    for number, rows in by_number.items():
        place = recording.corrected_places.get(str(number)) or rows[0].extent_mm
        place = place or rows[0].examined_mm
        found = ", ".join(filter(None, (row.iso_code for row in rows))) or "no code"
        where = "{:g}–{:g} mm".format(*place) if place else "No place"
        described[number] = f"{where}, {found} (row {number})"
    return described


def correct_place(
    recording: Recording, user: Person, row: int, extent_mm: Extent, reason: str
) -> None:
    """Put the row at this place on the seam, and work out the table's indications again."""
    with changing(recording.weld_id, user) as change:
        require(user, change.weld, Role.INSPECTOR)
        recording.refresh_from_db()
        rows = describe_rows(recording) if recording.is_table else {}
        alignment = recording.result and align(recording, recording.result)
        if recording.withdrawn_at or row not in rows or not alignment:
            raise ValidationError(f"{recording} has no row {row} on this weld.")
        start_mm, end_mm = extent_mm
        if end_mm < start_mm:
            raise ValidationError("The end must not lie before the start.")
        length_mm = change.weld.length_mm
        if start_mm < 0 or (length_mm and end_mm > length_mm):
            ends = f"from 0 to {length_mm:,g} mm" if length_mm else "from 0 mm"
            raise ValidationError(f"Give a place on the weld, which runs {ends}.")

        own = sorted(map(alignment.to_own, extent_mm))
        places = recording.corrected_places | {str(row): own}
        Recording.objects.filter(pk=recording.pk).update(corrected_places=places)
        summary = f"Corrected “{rows[row]}” of {recording} to {start_mm:g}–{end_mm:g} mm: {reason}"
        change.record(recording, summary)
        request_run(recording, user)

"""A project's own rows of a table of X-ray results that also holds those of other jobs."""

from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from inspections.exports import formats
from inspections.exports.table import Row, spell
from inspections.models import Recording, Upload
from inspections.storage.recordings import measurement_of

# Seamline reads these headings, so an extract can be sent in like any table.
HEADER = [
    *("row", "specimen", "weld", "from (mm)", "to (mm)", "ISO 6520-1 code", "result", "remark"),
    *("examined from (mm)", "examined to (mm)", "report no", "examiner", "examined on"),
]
RESULTS = {True: "accept", False: "reject", None: ""}


def extract_name(table: Upload) -> str:
    stem = PurePosixPath(table.name.replace("\\", "/")).stem
    return f"{stem}.extract.csv"


def extract_chunks(recordings: Iterable[Recording]) -> Iterator[bytes]:
    """The rows that these recordings hold, as reported, under the codes of their welds."""
    return formats.csv_of(HEADER, (row for each in recordings for row in _rows(each)))


def _rows(recording: Recording) -> list[Row]:
    weld = recording.weld
    with measurement_of(recording) as report:
        rows = (
            [
                *(row.row, weld.specimen.code, weld.code, row.start_mm, row.end_mm, row.iso_code),
                *(RESULTS[row.acceptable], row.remark, row.examined_from_mm, row.examined_to_mm),
                *(row.report_number, row.examiner, row.examined_on),
            ]
            for row in report.results
        )
        return [spell(row, formats.CSV_SPELLING) for row in rows]

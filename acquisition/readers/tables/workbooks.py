"""Read XLSX workbooks as sheets of text, keeping the leading zeros of codes."""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import IO, Any

import openpyxl

from acquisition.readers.tables.sheets import Sheet, join_cells
from acquisition.readers.tables.text import STEP, Text
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import Progress, no_progress

MAX_CELLS = 10_000_000
PROGRESS_ROWS = 100
_ZEROS = re.compile(r"0+(?:\.(0+))?")  # The formats that show 7 as 007, and 1.1 as 1.10.


class _ReportingFile:
    """Says that work goes on while openpyxl opens it, which may mean parsing all of it."""

    def __init__(self, file: IO[bytes], progress: Progress) -> None:
        self._file, self.progress = file, progress

    def read(self, size: int = -1) -> bytes:
        self.progress(0, STEP)
        return self._file.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


def read_workbook(file: IO[bytes], progress: Progress) -> list[Sheet]:
    """Read the visible sheets of a workbook whose archive has been checked."""
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions.
            size_bytes, source = file.seek(0, io.SEEK_END), _ReportingFile(file, progress)
            book = openpyxl.load_workbook(source, read_only=True, data_only=True, keep_links=False)
            source.progress = no_progress
            budget = [MAX_CELLS]
            return [
                _sheet(
                    sheet.title,
                    _rows(sheet, budget, progress, lambda: file.tell() / size_bytes),
                )
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            ]
    except MeasurementError:
        raise
    except (  # openpyxl passes on whatever its parsers raise.
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, SyntaxError),
        *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
    ) as error:
        raise MeasurementError(
            "The workbook is damaged or cut off. Open it and save it again, as XLSX or CSV."
        ) from error


def _sheet(name: str, rows: Iterator[str]) -> Sheet:
    text = Text(io.BytesIO("\n".join(rows).encode()))
    sheet = Sheet(text=text, separator="\t", file_format="XLSX", name=name)
    return sheet.holding([*text.excerpt.values()], [*text.excerpt], is_excerpt=not text.is_short)


def _rows(
    sheet: Any, budget: list[int], progress: Progress, share_read: Callable[[], float]
) -> Iterator[str]:
    declared_rows = sheet.max_row or 1
    sheet.reset_dimensions()  # Many programs declare a wrong size.
    for row, cells in enumerate(sheet.iter_rows()):
        if row % PROGRESS_ROWS == 0:
            progress(min(row / declared_rows if declared_rows > 1 else share_read(), 1), STEP)
        budget[0] -= len(cells) + 1
        if budget[0] < 0:
            raise MeasurementError(
                f"The workbook has more than {MAX_CELLS:,} cells. Save its table as CSV."
            )
        yield join_cells([_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case int() | float() if zeros := _ZEROS.fullmatch(cell.number_format):
            padded = f"{value:0{len(zeros[0])}.{len(zeros[1] or '')}f}"
            return padded if float(padded) == value else str(value)
        case datetime():
            return value.isoformat(" ")
        case timedelta():
            minutes, seconds = divmod(value.total_seconds(), 60)
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(value)

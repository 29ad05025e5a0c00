"""Read a labelled set: a table that names scan files, and the flaw that each one shows."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from acquisition.readers import open_measurement
from acquisition.readers.options import DecimalMark
from acquisition.readers.recognition import prefix_errors, read_sheets
from acquisition.readers.tables.headers import table_of_names
from acquisition.readers.tables.numbers import parse_number
from acquisition.readers.tables.table import Table, plain
from acquisition.readers.vocabulary import MM_PER_UNIT, unit_factor
from analysis.numerics.ultrasound.classifier.labels import (
    DEFECTS,
    MOST_IMAGES,
    SOUND,
    Label,
    LabelledImage,
    labelled_image,
)
from inspections.storage.measurements import MeasurementError, Scan
from inspections.storage.outcomes import Progress

MAX_SAMPLES = 400_000_000  # Of all images together, which are held in memory.

_NAMES = {
    "file": r"file( ?name)?|path|scan",
    "defect": r"(defect|flaw) type|defect|label|class",
    "flaw": r"flaw( (id|no|number|name))?",
    "specimen": r"specimen",
    "basis": r"basis|source of truth",
    "simulated": r"simulated",
    "start": r"start( mm)?",
    "end": r"end( mm)?",
}
_DEFECTS = {plain(defect): defect for defect in (*DEFECTS, SOUND)} | {
    **dict.fromkeys(("gas pore", "porosity", "clustered porosity", "2011", "2013"), "pore"),
    "100": "crack",
    **dict.fromkeys(("lof", "incomplete fusion", "401"), "lack_of_fusion"),
    **dict.fromkeys(("lop", "incomplete penetration", "402"), "lack_of_penetration"),
}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "x"), True) | dict.fromkeys(
    ("no", "n", "false", "0", ""), False
)


@dataclass(frozen=True)
class Entry:
    line: int
    file: str  # Relative to the table, with forward slashes.
    label: Label
    between_mm: tuple[float, float] | None


def read_labels(file: IO[bytes], *, simulated: bool = False) -> list[Entry]:
    """Read the table. `simulated`, a title that starts with that word, or a column marks it so."""
    tables = (table_of_names(sheet, _NAMES, None) for sheet in read_sheets(file))
    table, found = max(filter(None, tables), key=lambda pair: len(pair[1]), default=(None, {}))
    missing = [name for name in ("file", "defect", "flaw") if name not in found]
    if table is None or missing:
        raise MeasurementError(
            f"No column is headed {' or '.join(missing)}. Give each row a file, its defect, and a "
            "flaw: a name that all images of one flaw share, so that none is tested on itself."
        )
    for name, columns in found.items():
        if len(columns) > 1:
            raise MeasurementError(f"Two columns give the {name}. Rename one of them.")
    if not 0 < len(table) <= MOST_IMAGES:
        raise MeasurementError(f"It has {len(table):,} labels. Give from 1 to {MOST_IMAGES:,}.")

    at = {name: column for name, (column,) in found.items()}
    ends = [at["start"], at["end"]] if "start" in at and "end" in at else []
    marks = dict(zip(ends, table.decimal_marks(ends), strict=True))
    return [
        _entry(table, row, at, _extent(table, row, marks), simulated or table.says_simulated)
        for row in range(len(table))
    ]


def _extent(table: Table, row: int, marks: dict[int, DecimalMark]) -> tuple[float, float] | None:
    cells, ends_mm = table.cells(row), []
    if not any(cells[column] for column in marks):
        return None
    for column, mark in marks.items():
        place = table.place(row, column)
        if not cells[column]:
            raise MeasurementError(f"{place}: give both start_mm and end_mm, or neither.")
        if (value := parse_number(cells[column], mark)) is None or not math.isfinite(value):
            raise MeasurementError(f"{place} holds “{cells[column][:40]}”. Give a number in mm.")
        ends_mm.append(value * unit_factor(table.header[column], MM_PER_UNIT))
    return min(ends_mm), max(ends_mm)


def _entry(
    table: Table, row: int, at: dict[str, int], extent: tuple[float, float] | None, simulated: bool
) -> Entry:
    table.require_fit(row)
    row_cells = table.cells(row)
    cells = {name: row_cells[at[name]] if name in at else "" for name in _NAMES}

    def refuse(name: str, remedy: str) -> MeasurementError:
        holds = f"holds “{cells[name][:40]}”" if cells[name] else "is empty"
        return MeasurementError(f"{table.place(row, at[name])} {holds}. {remedy}")

    file = cells["file"].replace("\\", "/")
    if not file or not file.isprintable():
        raise refuse("file", "Name the scan's file.")
    if not (defect := _DEFECTS.get(plain(cells["defect"]))):
        raise refuse("defect", f"Write one of {', '.join(DEFECTS)} or {SOUND}.")
    if not cells["flaw"] and defect != SOUND:
        raise refuse("flaw", "Give each flaw a name of its own, shared by all its images.")
    if (says_simulated := _ANSWERS.get(plain(cells["simulated"]))) is None:
        raise refuse("simulated", "Write yes or no.")
    label = Label(
        name=file,
        defect=defect,
        # Flaws are often numbered anew on each specimen.
        flaw=f"{cells['specimen']} {cells['flaw'] or file}".strip().casefold(),
        specimen=cells["specimen"].casefold(),
        basis=plain(cells["basis"])[:40],
        simulated=simulated or says_simulated,
    )
    return Entry(int(table.body.lines[row]), file, label, extent)


def read_images(
    entries: list[Entry], fetch: Callable[[str], AbstractContextManager[Path]], progress: Progress
) -> list[LabelledImage]:
    """Read the image that each entry means. `fetch` lends the path of a file that is named."""
    images: list[LabelledImage] = []
    samples = 0
    for entry in entries:
        progress(len(images) / len(entries), "Reading the scans")
        with (
            prefix_errors(f"Line {entry.line}"),
            fetch(entry.file) as path,
            open_measurement(path, name=entry.file) as scan,
        ):
            if not isinstance(scan, Scan):
                raise MeasurementError("It is not an ultrasonic scan. Remove the row.")
            images.append(labelled_image(scan, entry.label, between_mm=entry.between_mm))
        _, beams, each = images[-1].group.amplitude.shape
        if (samples := samples + beams * each) > MAX_SAMPLES:
            raise MeasurementError(
                f"By line {entry.line} the images hold more than {MAX_SAMPLES:,} samples. "
                "Keep fewer images of each flaw."
            )
    return images

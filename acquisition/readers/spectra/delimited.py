"""Read spectra from a table, which has a row for each frame or a row for each pixel."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from acquisition.readers.options import DecimalMark, ReadOptions
from acquisition.readers.spectra.frame_clock import TIME, FrameClock
from acquisition.readers.spectra.frames import (
    MIN_PIXELS,
    are_wavelengths,
    build_spectra,
    nm_per_unit,
    refuse_other_axes,
)
from acquisition.readers.tables.columns import Numbers, Readings, read_columns
from acquisition.readers.tables.headers import find_exactly, table_at
from acquisition.readers.tables.numbers import is_number, leading_number
from acquisition.readers.tables.rows import is_unit_row, is_value, only_data
from acquisition.readers.tables.settings import exposure_ms, started_at
from acquisition.readers.tables.sheets import Sheet
from acquisition.readers.tables.table import Table, plain
from inspections.storage.measurements import FloatArray, MeasurementError, Provenance, Spectra

AXIS_ROWS = 100  # A row of wavelengths is looked for this far down.
MAX_OTHER_CELLS = 5  # Beside the wavelengths in their row: times, and a frame's number.
MIN_BARE_PIXELS = 16  # Fewer rising numbers in a row, with nothing to name them, are no axis.
ORDERED_SHARE = 0.9  # Of an axis's steps go one way. The others are where channels or frames meet.
FIRST_ROWS = 100  # So many show whether a column is an axis.

_WAVELENGTH = re.compile(
    r"wave(?! ?n)|wellenl|lambda|longueur|longitud|lunghezza|λ|波长|波長|\bnm\b|^wl?\b"
)
_SIGNAL = re.compile(r"sample|scope|raw|intens|count|signal|spe[ck]tr|^s$")
_NOT_SIGNAL = re.compile(
    r"dark|\bref|wave ?n|raman|background|pixel|index|\b(std|err)|^(d|r|no|n|column)$"
)
_FRAME_NUMBER = re.compile(r"(frame|roi|row|track)|(frame|scan|spectrum|shot) (no|nr|number|id)")
_SPOILT_NUMBER = re.compile(r"^(nan|inf|n/a|#.+)$|\d{3}[.,]\d|^\d\d", re.IGNORECASE)
_AXIS_SETTING = re.compile(
    r"axis|x.?unit|^\W*(wave ?numbers?|raman\sshift)\b[^\d:]*(-1\W*)?:?\s*$", re.IGNORECASE
)


def _is_wavelength(cell: str) -> bool:
    return is_number(cell.lower().removesuffix("nm"))


def _is_ordered(values: FloatArray) -> bool:
    steps = np.diff(values)
    return steps.size > 0 and max((steps > 0).mean(), (steps < 0).mean()) > ORDERED_SHARE


def _refuse_stated_axes(rows: Sequence[str]) -> None:
    for row in rows:
        if _AXIS_SETTING.search(row[:200]):
            refuse_other_axes(row[:200])


def find_frame_rows(sheet: Sheet, decimal: DecimalMark | None) -> Table | None:
    """Find a table whose header is a row of wavelengths, beside the names of its time columns."""
    return find_exactly(_frame_rows, sheet, decimal)


def _frame_rows(sheet: Sheet, decimal: DecimalMark | None) -> Table | None:
    # Titles such as `Intensity:` may stand between the axis and the frames, and settings below.
    wide = [row for row, text in enumerate(sheet.rows) if text.strip("\t").count("\t") >= 2]
    for index, row in enumerate(wide[:AXIS_ROWS]):
        cells = sheet.cells(row)
        names = [cell for cell in cells if not _is_wavelength(cell)]
        if len(cells) - len(names) < MIN_PIXELS or sum(map(bool, names)) > MAX_OTHER_CELLS:
            continue
        values = np.array([leading_number(cell) or 0 for cell in cells if cell not in names])
        below = sheet.cells(wide[index + 1]) if index + 1 < len(wide) else cells
        if abs(len(below) - len(cells)) >= 3:
            continue
        is_axis = are_wavelengths(values) and (
            values.size >= MIN_BARE_PIXELS
            or not cells[0]
            or _WAVELENGTH.match(plain(cells[0]))
            or (row > 0 and re.fullmatch(r"wavelengths?( nm)?", plain(sheet.rows[row - 1][:50])))
        )
        has_time = any(TIME.search(plain(name)) for name in names)
        is_data = index > 0 and _is_header_of(sheet.cells(wide[index - 1]), cells)
        if not (_is_ordered(values) and (is_axis or (has_time and not is_data))):
            return None
        _refuse_stated_axes([*sheet.rows[:row], *names])
        return _frames_under(sheet, row, decimal)
    return None


def _is_header_of(above: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether each number has a name above it, as in a log's row “T-1, 0.1, 20, 150”."""
    return len(above) == len(cells) and all(
        name and not _is_wavelength(name)
        for name, cell in zip(above, cells, strict=True)
        if _is_wavelength(cell)
    )


def _frames_under(sheet: Sheet, row: int, decimal: DecimalMark | None) -> Table:
    cells, stop = sheet.cells(row), len(sheet.rows)
    while stop > row + 1 and _is_setting(sheet.cells(stop - 1), len(cells)):
        stop -= 1
    has_units = row + 2 < stop and is_unit_row(sheet.cells(row + 1))
    table = table_at(sheet, range(row, row + 1 + has_units), stop, decimal)
    if not table or not (table := only_data(table)):
        raise MeasurementError("There are wavelengths but no spectra. Export the file again.")
    pairs = zip(cells, table.header, strict=False)
    return replace(table, header=[cell if _is_wavelength(cell) else name for cell, name in pairs])


def _is_setting(cells: list[str], width: int) -> bool:
    return not is_value(cells[0]) and bool(cells[0]) and sum(map(bool, cells)) < width / 2


def read_frame_rows(
    table: Table,
    options: ReadOptions,
    provenance: Provenance | None = None,
    integration_ms: float | None = None,
) -> Spectra:
    """Read a row a frame, under a header of wavelengths."""
    pixels = [column for column, cell in enumerate(table.header) if _is_wavelength(cell)]
    heads = [table.header[column].lower().removesuffix("nm").strip() for column in pixels]
    wavelength_nm = np.array([leading_number(head) for head in heads], dtype=np.float64)
    if not pixels or any(head.count(",") + head.count(".") > 1 or " " in head for head in heads):
        raise MeasurementError("Save the wavelengths in the header without thousands marks.")
    if stray := _stray_columns(table, pixels):
        raise MeasurementError(
            f"Column {stray[0] + 1} of the header holds “{table.header[stray[0]][:40]}”, where a "
            "wavelength is needed. Correct it."
        )
    table = _with_mark_of(heads, table)
    clock = FrameClock(table, sorted(set(range(len(table.header))) - set(pixels)), options)
    counts = Numbers(pixels, dtype=np.float32, order="C")
    readings = read_columns(table, counts=counts, **clock.wanted)
    time_s = clock.seconds(readings, readings.count, "The spectra have no times.")
    return build_spectra(
        _provenance(readings, clock, provenance),
        wavelength_nm,
        time_s,
        readings["counts"],
        integration_ms or exposure_ms(clock.settings),
    )


def _stray_columns(table: Table, pixels: list[int]) -> list[int]:
    """Find the columns of counts whose wavelength is missing, so that none is dropped unseen."""
    stray = sorted(set(range(pixels[0], pixels[-1])) - set(pixels))
    for column in (pixels[0] - 1, pixels[-1] + 1):
        if column in range(1, len(table.header)) and table.holds_numbers(column):
            heading = table.header[column]
            # OceanView names none of its time columns.
            if _SPOILT_NUMBER.search(heading) or (not heading and table.header[column - 1]):
                stray.append(column)
    return stray


def find_wavelength_column(table: Table, *, by_values: bool) -> int | None:
    """Find the wavelengths by their heading or, `by_values`, as an unnamed first column."""
    names = [plain(heading) for heading in table.header[:50]]
    rows = [table.body.cells(row, 50) + [""] * 50 for row in range(min(len(table), FIRST_ROWS))]
    for column, name in enumerate(names):
        varies = len({row[column] for row in rows}) > 1  # A laser's own does not.
        if varies and _WAVELENGTH.search(name) and table.holds_numbers(column):
            refuse_other_axes(table.header[column])
            return column
    if not by_values:
        return None
    refuse_other_axes(table.header[0])
    if TIME.search(names[0]) or len(names) < 2 or len(table) < 5 or not table.holds_numbers(0):
        return None
    _refuse_stated_axes([*table.preamble, *table.footer])
    # Stacked frames may have their numbers in front, and then their axis starts again.
    is_numbered = len({row[0] for row in rows[:MIN_PIXELS]}) == 1
    axis = int(is_numbered and table.texts(1).count(rows[0][1]) > 1)
    # A few bad cells leave it an axis, so that reading it names their lines.
    values = np.array([leading_number(row[axis]) for row in rows if is_number(row[axis])])
    is_axis = are_wavelengths(values) and _is_ordered(values)
    # Milliseconds rise too, but a log has more columns, and steps of whole numbers.
    is_spectrum = (values % 1).any() or exposure_ms([*table.preamble, *table.footer])
    filled = sum(any(row[column] for row in rows) for column in range(len(names)))
    return axis if is_axis and (filled == axis + 2 or is_spectrum) else None


def read_pixel_rows(
    table: Table,
    wavelength_column: int,
    options: ReadOptions,
    provenance: Provenance | None = None,
    integration_ms: float | None = None,
) -> Spectra:
    """Read a row a pixel: a spectrum beside its dark, a column a frame, or frame below frame."""
    table = _with_mark_of([row[wavelength_column] for row in table.sample], table)
    names = [plain(heading) for heading in table.header]
    # Where frames are stacked, columns may give the time and the number of each.
    tops = [table.cells(row) for row in range(min(len(table), MIN_PIXELS))]
    steady = [n for n in range(min(len(names), 50)) if len({row[n] for row in tops}) == 1]
    times = [n for n in steady if TIME.search(names[n]) and names[n] != "s"]  # Jaz's sample is S.
    in_front = [n for n in steady if n < wavelength_column and not _SIGNAL.search(names[n])]
    numbers = [n for n in steady if _FRAME_NUMBER.fullmatch(names[n]) or n in in_front]
    columns = _signal_columns(table, names, {wavelength_column, *times, *numbers})
    clock = FrameClock(table, times, options)
    readings = read_columns(
        table, axis=Numbers([wavelength_column]), counts=Numbers(columns), **clock.wanted
    )
    wavelength_nm, counts = readings["axis"][:, 0], readings["counts"].T
    lack = f"The {len(columns)} columns of spectra have no times."
    pixels = _pixels_a_frame(readings, wavelength_nm)
    if pixels < readings.count:
        if len(columns) > 1:
            raise MeasurementError(
                "Spectra stand both below and beside each other. Export one column of intensities."
            )
        counts, lack = counts.reshape(-1, pixels), "The stacked spectra have no times."
    time_s = clock.seconds(readings, len(counts), lack, rows_a_frame=pixels)
    return build_spectra(
        _provenance(readings, clock, provenance),
        wavelength_nm[:pixels] * (nm_per_unit(table.header[wavelength_column]) or 1),
        time_s,
        counts,
        integration_ms or exposure_ms(clock.settings),
    )


def _signal_columns(table: Table, names: list[str], taken: set[int]) -> list[int]:
    columns = [
        column
        for column, name in enumerate(names)
        if column not in taken and not _NOT_SIGNAL.search(name) and table.holds_numbers(column)
    ]
    signals = {column for column in columns if _SIGNAL.search(names[column].split(" counts")[0])}
    if not (columns := sorted(signals) or columns):
        raise MeasurementError(
            "There are wavelengths but no column of intensities. Export the spectrum again."
        )
    if any(_WAVELENGTH.search(names[column]) for column in columns if column not in signals):
        raise MeasurementError(
            "There are several columns of wavelengths. Export each spectrum to a file of its own."
        )
    return columns


def _pixels_a_frame(readings: Readings, wavelength_nm: FloatArray) -> int:
    """Find where the axis starts again, as it does for each of several stacked frames."""
    starts = np.flatnonzero(wavelength_nm == wavelength_nm[0])
    pixels = int(starts[1]) if starts.size > 1 else wavelength_nm.size
    if pixels < MIN_PIXELS:
        return wavelength_nm.size
    differs = wavelength_nm != np.resize(wavelength_nm[:pixels], wavelength_nm.size)
    if differs.any() or wavelength_nm.size % pixels:
        line = readings.line(int(differs.argmax()) if differs.any() else wavelength_nm.size - 1)
        raise MeasurementError(
            f"At line {line}, a spectrum is cut off or has other wavelengths than the first. "
            "Export the series again."
        )
    return pixels


def _with_mark_of(wavelengths: list[str], table: Table) -> Table:
    """No wavelength runs to hundreds of thousands, so the mark in 486,133 is a decimal mark."""
    marks = set(re.findall(r"\d{3}([.,])\d+\n", "\n".join(wavelengths) + "\n"))
    if len(marks) != 1:
        return table
    return replace(table, likely_decimal="comma" if "," in marks else "point")


def _provenance(readings: Readings, clock: FrameClock, known: Provenance | None) -> Provenance:
    table = readings.table
    provenance = known or Provenance(
        file_format=f"Spectra ({table.body.file_format})",
        recorded_at=started_at(clock.settings, clock.options.date_order),
        simulated=table.says_simulated,
    )
    recorded_at = clock.recorded_at or provenance.recorded_at
    return replace(provenance, recorded_at=recorded_at, notes=tuple(readings.notes))

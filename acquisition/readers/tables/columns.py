"""Read columns of a table into arrays, a block of the file at a time.

pyarrow parses each block. One that it cannot take as it stands is tidied first: remarks and
repeated headers go, and short rows are filled up. Only if that fails too are its cells read one by
one, which copes with marked thousands and finds the cell at fault.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from acquisition.readers.options import DecimalMark
from acquisition.readers.tables.cells import MAX_CELL_BYTES, Cells, from_arrow
from acquisition.readers.tables.numbers import is_number, parse_number
from acquisition.readers.tables.rows import sort_rows
from acquisition.readers.tables.table import Table, ask_decimal_mark
from acquisition.readers.tables.text import INDEX_SHARE, STEP, Block, decode
from analysis.numerics.threads import in_threads
from inspections.storage.measurements import FloatArray, MeasurementError

MAX_VALUES = 500_000_000  # In all the columns that are read: 4 GB.
MAX_FILL = 20  # A block is not made more than this many times longer by filling up its rows.

_SPARE = re.compile(r"|comments?|remarks?|notes?", re.IGNORECASE)

# A block's (n_rows, n_columns) numbers, their `_peaks`, and its texts.
Parsed = tuple[FloatArray, FloatArray, list[Cells]]
# The lines of a block's rows. The block itself stands for those of its lines that are not empty.
Lines = range | NDArray[np.int32] | Block


@dataclass(frozen=True)
class Numbers:
    """Columns to read as one (n_rows, n_columns) array."""

    columns: Sequence[int]
    nan_for: Literal["nothing", "empty", "anything"] = "nothing"  # Other bad cells are refused.
    dtype: type[np.floating] = np.float64
    order: Literal["C", "F"] = "F"


@dataclass(frozen=True)
class Texts:
    """Columns whose cells, given block by block, `convert` turns into one number a row."""

    columns: Sequence[int]
    convert: Callable[..., NDArray[Any]]


@dataclass(eq=False)
class Readings:
    """The arrays that were asked for, by name, and the way back from a row to its line."""

    table: Table
    arrays: dict[str, NDArray[Any]]
    peaks: dict[int, float] = field(default_factory=dict)  # `_peaks`, by column.
    count: int = 0
    settings: dict[int, list[str]] = field(default_factory=dict)  # Repeated above these rows.
    remarks: int = 0
    starts: list[int] = field(default_factory=list)  # Each block's first row,
    lines: list[Lines] = field(default_factory=list)  # and its rows' lines.

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name][: self.count]

    @property
    def notes(self) -> list[str]:
        remarks = [f"Lines of remarks were left out: {self.remarks}."] if self.remarks else []
        return [*self.table.notes, *remarks]

    def line(self, row: int) -> int:
        block = bisect_right(self.starts, row) - 1
        lines = self.lines[block]
        listed = self.table.body.part(lines).lines if isinstance(lines, Block) else lines
        return int(listed[row - self.starts[block]])

    def place(self, row: int, column: int) -> str:
        return self.table.place_on(self.line(row), column)

    def cell(self, row: int, column: int) -> str:
        body, line = self.table.body, self.line(row)
        part = body.part(body.text.blocks_of(range(line, self.table.span.stop))[0])
        return replace(self.table, body=part).cells(0)[column]


def read_columns(table: Table, **wanted: Numbers | Texts) -> Readings:
    """Read all the table's rows, in one pass over its file. No column may be wanted twice."""
    numbers = {name: each for name, each in wanted.items() if isinstance(each, Numbers)}
    texts = {name: each for name, each in wanted.items() if isinstance(each, Texts)}
    parser = _Parser(table, [*numbers.values()], [*texts.values()])
    text, span = table.body.text, table.span
    if len(span) * len(parser.columns) > MAX_VALUES:
        raise MeasurementError(
            f"The table has more than {MAX_VALUES:,} values. Split it, or save spectra as .npz."
        )
    readings = Readings(table, {name: np.empty(len(span)) for name in texts})
    for name, each in numbers.items():
        readings.arrays[name] = np.empty((len(span), len(each.columns)), each.dtype, each.order)

    blocks, peaks = text.blocks_of(span), np.zeros(len(parser.numbers))
    with closing(in_threads(parser.parse_block, blocks)) as parsed_blocks:
        for block, parsed in zip(blocks, parsed_blocks, strict=True):
            lines: Lines
            if parsed:
                lines = block.lines if len(parsed[0]) == len(block.lines) else block
            else:
                rows = sort_rows(table, table.body.part(block))
                for row, settings in rows.settings.items():
                    readings.settings.setdefault(readings.count + row, []).extend(settings)
                readings.remarks += rows.remarks
                if not (lines := np.array(rows.data.lines, np.int32)).size:
                    continue
                parsed = parser.parse_rows(replace(table, body=rows.data))
            values, block_peaks, cells = parsed
            peaks = np.maximum(peaks, block_peaks)
            target = slice(readings.count, readings.count + len(values))
            for name, each in numbers.items():
                readings.arrays[name][target], values = np.hsplit(values, [len(each.columns)])
            for name, words in texts.items():
                readings.arrays[name][target] = words.convert(*cells[: len(words.columns)])
                del cells[: len(words.columns)]
            readings.starts.append(readings.count)
            readings.lines.append(lines)
            readings.count = target.stop
            text.progress(INDEX_SHARE + (1 - INDEX_SHARE) * block.stop / text.size_bytes, STEP)
    readings.peaks = dict(zip(parser.numbers, peaks.tolist(), strict=True))
    return readings


class _Parser:
    def __init__(self, table: Table, numbers: list[Numbers], texts: list[Texts]) -> None:
        self.table = table
        self.numbers = [column for each in numbers for column in each.columns]
        self.texts = [column for each in texts for column in each.columns]
        self.columns = self.numbers + self.texts
        self.marks = [mark for each in numbers for mark in table.decimal_marks(each.columns)]
        self.nan_for = np.array([each.nan_for for each in numbers for _ in each.columns])
        self.largest = min(float(np.finfo(each.dtype).max) for each in numbers)
        # A header of wavelengths that is repeated would pass for a row of numbers.
        self.header_start = table.body.separator.join(table.header[:20]).encode()
        self._refuse_cut_off(numbers)

    def _refuse_cut_off(self, numbers: list[Numbers]) -> None:
        last = len(self.table) - 1
        cells = self.table.body.cells(last)
        for each in numbers:
            # An empty last cell may have been cut off just after its separator.
            size = len(cells) - (each.nan_for == "nothing" and not cells[-1])
            if each.nan_for != "anything" and (lost := [n for n in each.columns if n >= size]):
                raise MeasurementError(
                    f"{self.table.place(last, min(lost))} is missing: the file seems to be cut "
                    "off. Copy it again, or delete that line."
                )

    def parse_block(self, block: Block) -> Parsed | None:
        """Parse a block as it stands in the file, if each line is a row of data or empty."""
        body = self.table.body
        content = body.text.read(block)
        if not content.isascii():
            content = decode(content)[0].encode()
        has_comment = b"#" in content and (content.startswith(b"#") or b"\n#" in content)
        if has_comment or (is_number(self.table.header[-1]) and self.header_start in content):
            return None
        return self._parse(
            content, len(block.lines), self.table.width, body.separator, body.has_quotes
        )

    def parse_rows(self, part: Table) -> Parsed:
        rows, width = part.body.rows, len(part.header)
        self._refuse_shifted(part)
        if len(rows) * width <= MAX_FILL * sum(map(len, rows)):
            bare = (row.rstrip("\t ") for row in rows)
            content = "\n".join(row + "\t" * (width - 1 - row.count("\t")) for row in bare)
            if parsed := self._parse(content.encode(), len(rows), width, "\t", has_quotes=False):
                return parsed
        texts = [
            np.array([cell.encode()[:MAX_CELL_BYTES] for cell in part.texts(column)])
            for column in self.texts
        ]
        values = self._cell_by_cell(part)
        return values, _peaks(values), texts

    def _refuse_shifted(self, part: Table) -> None:
        """A cell too many may go unseen, where it pushes a number into a column for remarks."""
        spare = len(part.header)
        while (
            spare > 0 and _SPARE.fullmatch(part.header[spare - 1]) and spare - 1 not in self.columns
        ):
            spare -= 1
        width = self.table.width
        for row, text in enumerate(part.body.rows):
            if text.count("\t") >= width and any(
                map(is_number, part.body.cells(row)[spare : len(part.header)])
            ):
                part.require_fit(row)
                raise part.too_wide(row, "the rows around it")

    def _parse(
        self, content: bytes, count: int, width: int, separator: str, has_quotes: bool
    ) -> Parsed | None:
        import pyarrow as pa  # Here, so that only those who read a table wait for it.
        from pyarrow import csv

        if max(self.columns) >= width or len(set(self.marks)) > 1:
            return None
        types = (
            dict.fromkeys(map(str, self.numbers), pa.float64())
            | dict.fromkeys(map(str, self.texts), pa.binary())
            | dict.fromkeys(map(str, range(len(self.table.header), width)), pa.null())
        )
        try:
            parsed = csv.read_csv(
                pa.py_buffer(content),
                csv.ReadOptions(
                    column_names=[*map(str, range(width))],
                    block_size=len(content) + 1,
                    use_threads=False,
                ),
                csv.ParseOptions(delimiter=separator, quote_char=has_quotes and '"'),
                csv.ConvertOptions(
                    column_types=types,
                    include_columns=[*types],
                    null_values=[""],
                    decimal_point="," if "comma" in self.marks else ".",
                ),
            )
        except pa.ArrowInvalid:
            return None
        # With no quotation mark to swallow them, the lines that gave no row were empty.
        if parsed.num_rows != count and (not parsed.num_rows or b'"' in content):
            return None
        (batch,) = parsed.combine_chunks().to_batches()
        numbers = batch.select(range(len(self.numbers)))
        values = np.asarray(numbers.to_tensor(null_to_nan=True, row_major=False))
        if not (peaks := _peaks(values)).max() <= self.largest:  # Also true of NaN.
            empty = np.array([column.null_count for column in numbers.columns])
            if not self._allows_gaps(values, empty):
                return None
        return values, peaks, [from_arrow(batch.column(str(column))) for column in self.texts]

    def _allows_gaps(self, values: FloatArray, empty: NDArray[np.int64]) -> bool:
        gaps = np.isnan(values)
        allowed = np.where(self.nan_for == "empty", empty, 0)
        return not (
            (np.abs(values) > self.largest).any()
            or gaps.all(axis=1).any()
            or ((gaps.sum(axis=0) > allowed) & (self.nan_for != "anything")).any()
        )

    def _cell_by_cell(self, part: Table) -> FloatArray:
        table, parse = self.table, cache(parse_number)
        is_assumed = not (table.decimal or table.likely_decimal or any(table.marks_shown))
        columns = list(zip(self.numbers, self.marks, self.nan_for.tolist(), strict=True))
        values = []
        for row in range(len(part)):
            part.require_fit(row)
            cells = part.body.cells(row)
            for column, mark, nan_for in columns:
                cell = cells[column] if column < len(cells) else ""
                value = parse(cell, mark)
                if is_assumed and _has_other_mark(cell, mark) and nan_for != "anything":
                    raise ask_decimal_mark(part.place(row, column), cell)
                if value is None or abs(value) > self.largest:
                    if nan_for == "nothing" or (nan_for == "empty" and cell):
                        raise _bad_cell(part.place(row, column), cell, mark)
                    value = math.nan
                values.append(value)
        return np.reshape(values, (len(part), len(columns)))


def _peaks(values: FloatArray) -> FloatArray:
    """Give the largest size in each column, or NaN if it has a gap."""
    return np.maximum(values.max(axis=0), -values.min(axis=0))


def _has_other_mark(cell: str, mark: DecimalMark) -> bool:
    return ("," if mark == "point" else ".") in cell and is_number(cell)


def _bad_cell(place: str, cell: str, mark: DecimalMark) -> MeasurementError:
    found = f"holds “{cell[:40]}”" if cell else "is empty"
    return MeasurementError(
        f"{place} {found}, where a finite number with a decimal {mark} and no unit is needed. "
        "Correct the cell, or delete that line."
    )

"""A table that has been found in a sheet: its header, its place, and its decimal marks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from acquisition.readers.options import DecimalMark
from acquisition.readers.tables.numbers import find_decimal_marks, is_number
from acquisition.readers.tables.sheets import Sheet
from inspections.storage.measurements import MeasurementError, NeedsInput

SAMPLE_CELLS = 400
MIN_SAMPLE_ROWS = 3
WIDTH_ROWS = 20


def plain(text: str) -> str:
    """Reduce a heading to lower-case words without accents or punctuation."""
    text = unicodedata.normalize("NFKD", text.casefold().replace("μ", "u"))
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", text)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    """Its rows are those of `body`: all of a table of words, and an excerpt of one of numbers.

    `columns.read_columns` reads all the rows of a table of numbers.
    """

    header: list[str]  # Units from other rows are folded in, as in `Current [A]`. Unnamed is "".
    header_rows: Sequence[str]  # As they stand in the sheet. Long printouts repeat them.
    preamble: Sequence[str]  # The rows above the header.
    footer: Sequence[str]  # The rows below the data.
    body: Sheet
    decimal: DecimalMark | None = None  # A person's word, which ends any doubt.
    likely_decimal: DecimalMark | None = None  # Decides only where the cells read either way.
    holds_codes: bool = False  # Then the weld 1.2 proves nothing about a length of 1,250.
    is_private: bool = False  # Its rows may be several customers', so no message quotes a cell.
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.body.rows)

    @property
    def span(self) -> range:
        """The file's lines from the first row to the last."""
        last = self.body.lines[-1]
        return range(self.body.lines[0], self.body.last_lines.get(last, last) + 1)

    @property
    def says_simulated(self) -> bool:
        return any(re.match(r"\W*simulated\b", row, re.IGNORECASE) for row in self.preamble)

    def place(self, row: int, column: int) -> str:
        return self.place_on(self.body.lines[row], column)

    def place_on(self, line: int, column: int) -> str:
        name = self.header[column] if column < len(self.header) else ""
        label = f"“{name[:40]}”" if name else column + 1
        return f"Line {line}, column {label}"

    def cells(self, row: int) -> list[str]:
        cells = self.body.cells(row)
        return cells + [""] * (len(self.header) - len(cells))

    def texts(self, column: int) -> list[str]:
        rows = (row.split("\t", column + 1) for row in self.body.rows)
        return [cells[column].strip() if column < len(cells) else "" for cells in rows]

    @cached_property
    def sample(self) -> list[list[str]]:
        """Rows from all over the table."""
        count = max(SAMPLE_CELLS // len(self.header), MIN_SAMPLE_ROWS)
        return [self.cells(row) for row in range(0, len(self), len(self) // count + 1)]

    def holds_numbers(self, column: int) -> bool:
        cells = [row[column] for row in self.sample if row[column]]
        return 2 * sum(map(is_number, cells)) > len(cells)

    def require_fit(self, row: int) -> None:
        """Refuse a row with cells past the header's, as its values may be in the wrong columns."""
        if self.body.rows[row].rstrip("\t ").count("\t") >= len(self.header):
            raise self.too_wide(row, f"the {len(self.header)} columns of the header")

    def too_wide(self, row: int, measure: str) -> MeasurementError:
        return MeasurementError(
            f"Line {self.body.lines[row]} has more cells than {measure}. Name every column, and "
            "put quotes round values that hold the separator, such as decimal commas."
        )

    @cached_property
    def width(self) -> int:
        """How many cells most rows have, empty ones included."""
        rows = self.body.rows[:: len(self) // WIDTH_ROWS + 1]
        return Counter(row.count("\t") + 1 for row in rows).most_common(1)[0][0]

    @cached_property
    def _marked_sample(self) -> list[list[str]]:
        """The sample, and the first rows with a point or a comma, which it may have missed."""
        rows = (n for n, row in enumerate(self.body.rows) if "." in row or "," in row)
        return self.sample + [self.cells(row) for row in islice(rows, len(self.sample))]

    @cached_property
    def marks_shown(self) -> tuple[set[DecimalMark], str]:
        """The decimal marks that any cells prove, and a cell that reads either way."""
        return find_decimal_marks(cell for row in self._marked_sample for cell in row)

    def decimal_marks(self, columns: Sequence[int]) -> list[DecimalMark]:
        """Settle each column's mark: by all their cells, by its own, or by the separator."""
        if self.decimal:
            return [self.decimal] * len(columns)
        rows = self._marked_sample
        proven, _ = find_decimal_marks(row[column] for row in rows for column in columns)
        if not proven and not self.holds_codes:
            proven, _ = self.marks_shown
        if len(proven) == 1 and self.likely_decimal in (None, *proven):
            return [*proven] * len(columns)
        return [self._own_mark(column, by_custom=not proven) for column in columns]

    def _own_mark(self, column: int, *, by_custom: bool) -> DecimalMark:
        proven, ambiguous = find_decimal_marks(row[column] for row in self._marked_sample)
        if mark := max(proven, default=self.likely_decimal):
            return mark
        # Programs separate with semicolons where the comma is the decimal mark.
        customary: DecimalMark = "comma" if self.body.separator == ";" else "point"
        if not ambiguous or (by_custom and ("," in ambiguous) == (customary == "comma")):
            return customary
        place = self.place(self.texts(column).index(ambiguous), column)
        example = "a number like 1,234" if "," in ambiguous else "a number like 1.234"
        raise ask_decimal_mark(place, example if self.is_private else ambiguous)


def ask_decimal_mark(place: str, cell: str) -> NeedsInput:
    return NeedsInput(
        f"{place} holds {cell}, which may be a fraction or a number in thousands. "
        "Say which decimal mark the file uses.",
        need="decimal",
        context={"choices": {"point": "Decimal point: 1,234.5", "comma": "Decimal comma: 1.234,5"}},
    )

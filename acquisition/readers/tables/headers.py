"""Find a sheet's table and its header among titles, settings, rows of units and totals."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice, zip_longest

from acquisition.readers.options import DecimalMark
from acquisition.readers.tables.numbers import is_number
from acquisition.readers.tables.rows import is_spoilt, is_unit_row, is_value, label_of, only_data
from acquisition.readers.tables.settings import is_channel_setting, with_names_and_units
from acquisition.readers.tables.sheets import Sheet
from acquisition.readers.tables.table import Table, plain

HEAD_ROWS = 200  # The first row of numbers is looked for this far down,
NAME_ROWS = 50  # and a header of known names this far.
NAME_COLUMNS = 200
SHAPE_ROWS, SHAPE_COLUMNS = 40, 50  # So many show which columns hold values.
MAX_MARKS = 3  # First rows may be marked `Start` or the like. With more labels they are settings.
SETTINGS_ROWS = 8  # A table of numbers with fewer rows may be settings, if another follows.

_TOTALS = re.compile(
    r"(grand )?totals?|sum|summe|gesamt|somme|totale|totaal|average|mean|mittelwert|min|max"
)
_LETTERS = re.compile(r"[^\W\d]{2}")
_WORDS = re.compile(r"(?!nan$|inf(inity)?$|#[A-Z/0]{2,})\W*[^\W\d]{2}[^\W]", re.IGNORECASE)


def table_at(sheet: Sheet, header_rows: range, stop: int, decimal: DecimalMark | None) -> Table:
    """Cut a table out of a sheet, down to the row `stop`. A second row of header gives units."""
    top, first = header_rows.start, header_rows.stop
    header = sheet.cells(top) if header_rows else [""] * len(sheet.cells(first))
    preamble = [*sheet.rows[:top], *(cell for cell in header if "=" in cell)]  # As `tInc = 1e-6`.
    for row in header_rows[1:]:
        pairs = list(zip_longest(header, sheet.cells(row), fillvalue=""))
        header = [_with_unit(name, unit) for name, unit in pairs]
        # Rigol puts its start and increment beside the names and units.
        preamble += [f"{name}\t{unit}" for name, unit in pairs if is_number(unit)]
    notes = []
    if stop < len(sheet.rows):
        notes.append(f"What stands below the table, from line {sheet.lines[stop]} on, is no data.")
    while stop > first + 1 and _is_totals(sheet.cells(stop - 1, SHAPE_COLUMNS)):
        stop -= 1
        notes.append(f"Line {sheet.lines[stop]} holds totals and was left out.")
    repeated = sheet.rows[top:first]
    return Table(
        header=header,
        header_rows=repeated,
        preamble=preamble,
        footer=sheet.rows[stop:],
        body=sheet.keeping([row for row in range(first, stop) if sheet.rows[row] not in repeated]),
        decimal=decimal,
        likely_decimal="point" if sheet.file_format == "XLSX" else None,
        notes=tuple(notes),
    )


def _with_unit(name: str, unit: str) -> str:
    if is_number(unit):
        return name if name.lower() not in ("start", "increment") else ""
    return f"{name} [{bare}]" if (bare := unit.strip("()[] -")) else name


def _is_totals(cells: list[str]) -> bool:
    first, *others = [cell for cell in cells if cell] or [""]
    return bool(_TOTALS.fullmatch(plain(first))) and all(map(is_number, others))


class _Layout:
    """Which rows of a sheet are shaped like most of its rows of values."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.rows = sheet, range(len(sheet.rows))
        self.cells = cache(lambda row: sheet.cells(row, SHAPE_COLUMNS) if row in self.rows else [])
        self.values = cache(self._value_columns)
        # Settings may be shaped like the data, but each has a label of its own, or a colon.
        shapes = Counter(
            (self.values(row), re.sub(r"\d", "", label_of(sheet.rows[row])))
            for row in self.rows[:: -(len(self.rows) // SHAPE_ROWS + 1)]
        )
        self.usual, label = max(
            shapes, key=lambda shape: shapes[shape] * len(shape[0]) * (":" not in shape[1])
        )
        self.has_labels = bool(label)
        self.enough = max(len(self.usual) - 1, min(len(self.usual), 2))

    def _value_columns(self, row: int) -> frozenset[int]:
        return frozenset(n for n, cell in enumerate(self.cells(row)) if is_value(cell))

    def is_setting(self, row: int) -> bool:
        return row in self.rows and not self.has_labels and bool(label_of(self.sheet.rows[row]))

    def starts_like_data(self, row: int) -> bool:
        return min(self.usual) in self.values(row) and not self.is_setting(row)

    def is_data(self, row: int) -> bool:
        return self.starts_like_data(row) and len(self.values(row) & self.usual) >= self.enough

    def is_naming(self, row: int) -> bool:
        names = {cell for column, cell in enumerate(self.cells(row)) if column in self.usual}
        return len(names - {""}) >= self.enough and not self.values(row) & self.usual

    def is_spoilt_data(self, row: int) -> bool:
        """Tell a row of data whose first number is spoilt from a title, a setting or a header."""
        cells = [cell for column, cell in enumerate(self.cells(row)) if column in self.usual]
        return (
            len(cells) == len(self.usual)
            and is_spoilt(cells[0])
            and all(is_value(cell) or is_spoilt(cell) for cell in cells)
            # Names such as `20ms, 50ms` end in letters.
            and not all(re.fullmatch(r"[\d.,]+ ?[^\W\d]+", cell) for cell in cells)
        )

    def is_doubtful_title(self, row: int) -> bool:
        """Tell whether the row above a table with no header may as well be a row of data."""
        text = self.sheet.rows[row][:200] if row in self.rows else ""
        label = self.cells(row)[0] if text else ""
        has_values = len(self.usual) > 1 and self.values(row) | {min(self.usual)} >= self.usual
        is_digits = bool(re.search(r"\d", text)) and not _LETTERS.search(text)
        return is_digits or (has_values and not re.search(r"[:=]| \D*$", label))

    def first_row(self) -> int | None:
        if (first := self._first_sound_row()) is None:
            return None
        while self.is_spoilt_data(first - 1):
            first -= 1
        # With no header above it, a lone number or date may be a title, such as a count of rows.
        is_lone = len(self.cells(first)) == 1 < len(self.usual) and self.is_data(first + 1)
        return first + 1 if is_lone and not self.header_rows(first) else first

    def _first_sound_row(self) -> int | None:
        head = self.rows[:HEAD_ROWS]
        # Some columns stay empty for as long as the logger idles.
        early = list(islice(filter(self.is_data, head), SETTINGS_ROWS)) or [
            row for row in head[-1:] if self.values(row) & self.usual
        ]
        if not early:
            return None
        # Settings above the header may be numbers too, but then new names follow them.
        texts = self.sheet.rows
        first = max(
            row
            for row in early
            if row == early[0]
            or (
                row <= len(texts) // 2
                and self.is_naming(row - 1)
                and texts.index(texts[row - 1]) == row - 1
            )
        )
        # First rows with bad or empty cells are still data, and are reported as such.
        above = first - 1
        while self.values(above) & self.usual:
            above -= 1
        labelled = [row for row in range(above + 1, first) if self.is_setting(row)]
        labels = {self.cells(row)[0] for row in labelled}
        if labelled and (len(labels) > MAX_MARKS or is_channel_setting(self.cells(above))):
            return labelled[-1] + 1
        return above + 1 if self.is_naming(above) or self.starts_like_data(first - 1) else first

    def header_rows(self, first: int) -> range:
        row = first - 1
        cells = self.cells(row)
        units = [cell for column, cell in enumerate(cells) if column in self.usual]
        if self.is_naming(row - 1) and is_unit_row(units):
            return range(row - 1, first)
        names = len([cell for cell in cells if cell])
        # Names that do not line up with the columns still make a header, to be refused as such.
        is_header = self.is_naming(row) or (
            len(self.usual) > 2 and names > 1 and not (self.is_setting(row) and self.values(row))
        )
        # Between spaces, any title has cells enough.
        is_title = self.sheet.separator == " " and names > len(self.cells(first))
        return range(row if is_header and not is_title else first, first)

    def stop(self, first: int) -> int:
        """Find the end of the data, above any settings, summary or closing words."""
        stop = len(self.rows)
        while stop > first + 1 and not self.starts_like_data(stop - 1):
            cells = self.cells(stop - 1)
            is_words = _WORDS.match(next(iter(cells[min(self.usual) :]), "") or cells[0])
            if self.values(stop - 1) and not is_words and not self._is_summary(stop - 1):
                break
            stop -= 1
        return stop

    def _is_summary(self, row: int) -> bool:
        return self.is_setting(row) and bool(_TOTALS.fullmatch(plain(self.cells(row)[0])))


def table_of_values(sheet: Sheet, decimal: DecimalMark | None) -> Table | None:
    """Find a table of numbers."""
    return find_exactly(_table_of_values, sheet, decimal)


def find_exactly(
    find: Callable[[Sheet, DecimalMark | None], Table | None],
    sheet: Sheet,
    decimal: DecimalMark | None,
) -> Table | None:
    """Find a table in an excerpt, and look again where its first or last row may be missing."""
    table = find(sheet, decimal)
    fuller = sheet.filled_around(table.span) if table else None
    return find(fuller, decimal) if fuller else table


def _table_of_values(sheet: Sheet, decimal: DecimalMark | None) -> Table | None:
    if not sheet.rows or not (layout := _Layout(sheet)).usual:
        return None
    if (first := layout.first_row()) is None:
        return None
    header_rows = layout.header_rows(first)
    table = table_at(sheet, header_rows, layout.stop(first), decimal)
    if not table or not (table := only_data(table)):
        return None
    if not header_rows and layout.is_doubtful_title(first - 1):
        note = f"Line {sheet.lines[first - 1]} was taken as a title, not as data."
        table = replace(table, notes=(note, *table.notes))
    header, names = table.header, [name for name in table.header if name]
    if len(names) == table.width and any(header[table.width :]):  # Lined up by eye, with tabs.
        header = names
    filled = len(table.body.rows[0].rstrip("\t ").split("\t"))
    return replace(table, header=with_names_and_units(header, table.preamble, filled))


def find_names(sheet: Sheet, names: Mapping[str, str]) -> tuple[int, dict[str, list[int]]]:
    """Find the row that has most of the `names`, and the columns that fit each.

    Each name is a pattern for a whole heading, in plain words and without its brackets.
    """

    def match(row: int) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        cells = sheet.cells(row, NAME_COLUMNS) if _LETTERS.search(sheet.rows[row], 0, 2000) else []
        for column, cell in enumerate(cells):
            if not cell or is_number(cell):
                continue
            heading = plain(re.sub(r"[(\[][^)\]]*", " ", cell[:100]))
            name = next((name for name in names if re.fullmatch(names[name], heading)), None)
            if name:
                found.setdefault(name, []).append(column)
        return found

    matches = enumerate(map(match, range(min(len(sheet.rows), NAME_ROWS))))
    return max(matches, key=lambda each: len(each[1]), default=(0, {}))


def table_of_names(
    sheet: Sheet, names: Mapping[str, str], decimal: DecimalMark | None
) -> tuple[Table, dict[str, list[int]]] | None:
    """Find a table of words by its header, and give it whole, with its columns by name."""
    sheet = sheet.whole()
    row, found = find_names(sheet, names)
    if not found:
        return None
    below = sheet.cells(row + 1) if row + 1 < len(sheet.rows) else []
    has_units = is_unit_row(below) and not any(map(is_value, below))
    table = table_at(sheet, range(row, row + 1 + has_units), len(sheet.rows), decimal)
    return replace(table, holds_codes=True), found

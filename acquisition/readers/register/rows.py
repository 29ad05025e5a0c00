"""Read each row of a weld list. Codes stay as typed, and a bad cell says what is wrong with it."""

import re
from collections.abc import Callable, Collection
from datetime import date
from functools import cache

from acquisition.readers.options import DateOrder, ReadOptions
from acquisition.readers.register import sizes
from acquisition.readers.register.entries import Entry, Questions
from acquisition.readers.register.headings import (
    LIMITS,
    METHODS,
    SEVERAL,
    Layout,
    names_method,
)
from acquisition.readers.register.methods import (
    DATE_IN_CELL,
    MethodColumns,
    holds_results,
    is_blank,
    methods_in,
)
from acquisition.readers.register.welders import WelderColumns
from acquisition.readers.tables.numbers import parse_number
from acquisition.readers.tables.table import Table
from acquisition.readers.tables.times import (
    ask_date_order,
    parse_date,
    possible_orders,
    without_clock,
)
from acquisition.readers.vocabulary import MM_PER_UNIT, unit_factor
from inspections.standards.pipe_sizes import NPS_MM
from inspections.standards.processes import find_process
from inspections.storage.measurements import MeasurementError

CODES = ("project", "specimen", "weld", "procedure")
_NUMBERS = ("length_mm", "thickness_mm", "diameter_mm", *LIMITS)
_FACTORS = {
    "heat": {
        **{"kj mm": 1, "kj cm": 0.1, "kj in": 1 / 25.4},
        **{"j mm": 1e-3, "j cm": 1e-4, "j in": 1 / 25_400},
    },
    "current": {"a": 1, "ma": 1e-3},
    "voltage": {"v": 1, "kv": 1e3},
    "gas": {"l min": 1, "cfh": 28.317 / 60, "ft3 h": 28.317 / 60},
    "wire": {"m min": 1, "in min": 0.0254, "ipm": 0.0254},
}
_DATE_CELL = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
# How Excel saves `1-2` or `3/14` to CSV. Capitals, as in SEP-10, are somebody's code.
_MONTH = "(Jan|Feb|Mar|Mrz|Apr|Ma[yi]|Jun|Jul|Aug|Sep|O[ck]t|Nov|De[cz])"
_DATE_TEXT = re.compile(rf"\d\d?(-|\. ){_MONTH}(-\d\d)?|{_MONTH}[- ]\d\d|\d\d?/\d\d?/(19|20)\d\d")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d) 00:00:00$")  # As a workbook holds a day.
_SCHEDULE = re.compile(r"(sch(edule)?|s)[ .-]*\d+s?|\d+s|(sch[ .-]*)?(std|x?xs)", re.IGNORECASE)
# Before what a spreadsheet would take for a formula, a CSV export puts an apostrophe.
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")


def unguarded(text: str) -> str:
    return _GUARD.sub("", text)


class Rows:
    def __init__(
        self,
        table: Table,
        layout: Layout,
        options: ReadOptions,
        questions: Questions,
        stamps: Collection[str],
    ) -> None:
        self.table, self.layout, self.questions = table, layout, questions
        self.cells = [table.cells(row) for row in range(len(table))]
        if table.body.file_format == "CSV" and layout.is_export:
            self.cells = [[unguarded(cell) for cell in row] for row in self.cells]
        self.headings = {name: layout.names[n] for name, (n, *_) in layout.fields.items()}
        self.single = [
            (name, n) for name, (n, *_) in layout.fields.items() if name not in (*SEVERAL, "welder")
        ]
        self.sizes = layout.fields.get("size", [])
        self.welders = WelderColumns(layout, self.cells, stamps, questions, self._check_code)
        self.own = sorted([*layout.own, *self.sizes, *self.welders.layers])
        self.flags = [n for name, n in layout.passed_over.items() if name in ("entered", "current")]
        self.notes: dict[str, None] = {}  # About the list as a whole, each once.

        numeric = [column for name, column in self.single if name in _NUMBERS]
        numeric += self._of_methods("start_mm", "end_mm")
        self.marks = dict(zip(numeric, table.decimal_marks(numeric), strict=True))
        self.order = self._date_order(options)
        self.date, self.number = cache(self._date), cache(self._number)
        self.size_units = {column: self._unit_of_sizes(column) for column in self.sizes}
        self.methods = MethodColumns(
            layout,
            questions,
            self.date,
            lambda column, cell: self.number("length_mm", column, cell),
            {n for n in self._of_methods("word") if holds_results(self._distinct(n))},
        )
        for column in layout.own:
            if names_method(name := layout.names[column]) and holds_results(self._distinct(column)):
                self._note(
                    f"“{name}” is only kept as text. If it holds the results of examinations, "
                    "head it like “RT result”."
                )

    def entry(self, row: int) -> Entry:
        entry, cells = Entry(int(self.table.body.lines[row]), self.headings), self.cells[row]
        try:
            self.table.require_fit(row)
        except MeasurementError as error:
            entry.problems.append(str(error))
        for name, column in self.single:
            if (cell := cells[column]).strip("-–") or (cell and name in ("specimen", "weld")):
                self._try(entry, column, self._read_cell, name, cell)
        for column in self.own:
            if cell := cells[column]:
                entry.own[self.layout.names[column]] = _MIDNIGHT.sub("", cell)
        self._read_several(entry, cells)
        self._find_part(entry, cells)
        self.methods.read(entry, cells)
        # An export also lists examinations that were voided, or only follow from recordings.
        if any(cells[column].casefold() == "false" for column in self.flags):
            entry.results.clear()
        return entry

    def _try(self, entry: Entry, column: int, read: Callable[..., None], *values: str) -> None:
        try:
            read(entry, column, *values)
        except ValueError as error:
            entry.problems.append(f"{self.layout.names[column]}: {error}")

    def _read_cell(self, entry: Entry, column: int, name: str, cell: str) -> None:
        if name in CODES:
            entry.texts[name] = cell
            self._check_code(cell)
        elif is_blank(cell) and name not in ("remark", "required"):
            return
        elif name == "diameter_mm":
            self._read_diameter(entry, column, cell)
        elif name == "thickness_mm" and _SCHEDULE.fullmatch(cell):
            entry.own[self.layout.names[column]] = cell
            self._note("A schedule is kept as text. It gives no thickness.")
        elif name in _NUMBERS:
            entry.numbers[name] = self.number(name, column, cell)
        elif name == "welded_on":
            entry.welded_on = self.date(cell)
        elif name == "process":
            entry.texts[name] = find_process(cell[:100]).number
        elif name == "required":
            named, says_more = methods_in(cell)
            entry.unnamed = METHODS.keys() - named.keys()
            # A share of a lot says nothing of this weld.
            entry.required |= {method: True for method, of_all in named.items() if of_all}
            if says_more:
                entry.own[self.layout.names[column]] = cell
                self._note("A share, as in 10% RT, is kept as text: no one weld needs the test.")
        else:
            entry.texts[name] = cell

    def _check_code(self, cell: str) -> None:
        if not (cell.isascii() or self.table.body.is_unicode):
            raise ValueError(
                f"the file does not say which alphabet it is in, so “{cell[:40]}” may be "
                "misread. Save the list as XLSX or as CSV UTF-8."
            )
        if (_DATE_CELL if self.table.body.file_format == "XLSX" else _DATE_TEXT).fullmatch(cell):
            raise ValueError(
                "the spreadsheet has turned this code into a date. Format the column as text, "
                "and type the code again."
            )

    def _find_part(self, entry: Entry, cells: list[str]) -> None:
        """A weld that names no specimen, as one made in the field, is on its drawing or line."""
        fields = self.layout.fields
        others = sorted((fields[name][0], name) for name in ("drawing", "line") if name in fields)
        if "specimen" not in entry.texts:
            for column, name in [each for each in others if each[1] in entry.texts][:1]:
                self._try(entry, column, self._read_cell, "specimen", entry.texts[name])
        for code in ("specimen", "weld"):
            if code not in entry.texts:
                heading = self.headings.get(code) or self.layout.names[others[0][0]]
                entry.problems.append(f"“{heading}” is empty. Fill it in.")

    def _read_several(self, entry: Entry, cells: list[str]) -> None:
        def filled(name: str) -> list[str]:
            texts = (cells[column] for column in self.layout.fields.get(name, ()))
            return [text for text in dict.fromkeys(texts) if not is_blank(text)]

        for name in ("heat_numbers", "filler_batch"):
            if texts := filled(name):
                entry.texts[name] = " / ".join(texts)
        self.welders.read(entry, cells)
        if len({*entry.pass_welders.values()}) > 1:
            self._note("Where a weld has several welders, each is recorded on their pass.")
        for column in self.sizes:
            if "diameter_mm" not in entry.numbers and not is_blank(cells[column]):
                self._read_size(entry, column, cells[column])

    def _read_diameter(self, entry: Entry, column: int, cell: str) -> None:
        number, unit = sizes.split_size(cell, self.marks[column]) or (0, "")
        if unit == "in" and NPS_MM.get(number, 0) > round(number * 25.4, 1):
            raise ValueError(
                f"“{cell}” may be the size NPS {number:g}, or {number * 25.4:g} mm. Write which."
            )
        if unit in ("DN", "NPS"):
            entry.own[self.layout.names[column]] = cell
            self._take_size(entry, cell, number, unit)
        else:
            size_mm = sizes.outside_mm(number, unit)
            entry.numbers["diameter_mm"] = size_mm or self.number("diameter_mm", column, cell)

    def _read_size(self, entry: Entry, column: int, cell: str) -> None:
        heading = self.layout.names[column]
        number, unit = sizes.split_size(cell, "comma" if "," in cell else "point") or (0, "text")
        if unit == "in" and number in NPS_MM:
            unit = "NPS"
        if not (unit := unit or self.size_units[column]):
            text = f"What are the numbers under “{heading}”, such as {cell}?"
            unit = self.questions.ask(f"{heading}: unit", text, sizes.UNITS, "text")
        if unit == "mm":
            del entry.own[heading]
        self._take_size(entry, cell, number, unit)

    def _take_size(self, entry: Entry, cell: str, number: float, unit: str) -> None:
        if size_mm := sizes.outside_mm(number, unit):
            entry.numbers["diameter_mm"] = size_mm
            if unit in ("DN", "NPS"):
                self._note(f"{unit} gives the outside diameter of steel pipe, by ASME B36.10.")
        elif unit != "text":
            entry.notes.append(f"No one outside diameter goes with the size {cell[:40]}.")

    def _unit_of_sizes(self, column: int) -> str:
        found = (
            sizes.split_size(cell.replace(",", "."), "point") for cell in self._distinct(column)
        )
        numbers = {size[0] for size in found if size and not size[1]}
        return sizes.unit_of_sizes(self.layout.names[column], numbers)

    def _number(self, name: str, column: int, cell: str) -> float:
        heading = self.table.header[column]
        if name in LIMITS:
            factor = unit_factor(heading, _FACTORS[name.partition("_")[0]])
        elif cell.endswith(("mm", '"')):
            cell, factor = cell.rstrip('m"'), 1 if cell.endswith("mm") else MM_PER_UNIT["in"]
        else:
            factor = unit_factor(heading, MM_PER_UNIT)
        if (value := parse_number(cell, self.marks[column])) is None:
            raise ValueError(
                f"“{cell[:40]}” is not a number with a decimal {self.marks[column]}. Correct it."
            )
        return float(f"{value * factor:.12g}")

    def _date(self, cell: str) -> date:
        if (day := parse_date(without_clock(cell), self.order)) is None:
            raise ValueError(f"“{cell[:40]}” is not a date. Write it like 2026-03-14.")
        return day

    def _date_order(self, options: ReadOptions) -> DateOrder:
        """All of a list's dates are written one way, so any of them may show which."""
        columns: dict[str, tuple[int, str]] = {}  # Of each date, a column and a cell that have it.
        for column in (*self.layout.fields.get("welded_on", ()), *self._of_methods("examined_on")):
            columns |= {without_clock(cell): (column, cell) for cell in self._distinct(column)}
        for column in self._of_methods("word"):
            found = ((DATE_IN_CELL.search(cell), cell) for cell in self._distinct(column))
            columns |= {match[0]: (column, cell) for match, cell in found if match}
        order, *others = possible_orders(columns, options.date_order)
        for text, (column, cell) in columns.items() if others else ():
            if parse_date(text, order) != parse_date(text, others[0]):
                row = [each[column] for each in self.cells].index(cell)
                raise ask_date_order(self.table.place(row, column), text)
        return order

    def _of_methods(self, *roles: str) -> list[int]:
        methods = self.layout.methods.values()
        return [column for each in methods for role in roles for column in each.get(role, ())]

    def _distinct(self, column: int) -> list[str]:
        return list(dict.fromkeys(row[column] for row in self.cells))

    def _note(self, text: str) -> None:
        self.notes[text] = None

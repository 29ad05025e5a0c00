"""Find the report number, examiner and date of X-ray results: in columns, or round the table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TypedDict

from acquisition.readers.options import DateOrder
from acquisition.readers.tables.table import Table, plain
from acquisition.readers.tables.times import parse_date, possible_orders, without_clock
from acquisition.readers.texts import one_line
from acquisition.readers.vocabulary import NUMBERED

BLANKS = " -–_"  # What stands in a field that was not filled in.
_LABELS = {
    "report_number": rf"(rt |test )?(report|rpt|(pruf)?(bericht|protokoll)s?){NUMBERED}",
    "examiner": r"(rt )?(examiner|radiographer|interpreter|inspector|technician|prufer)"
    r"|(examined|tested|inspected|interpreted) by",
    "examined_on": r"((rt|test|report|exam(ination)?|inspection) )?date|(examined|tested) on"
    r"|date of (test|exam(ination)?|inspection)|(pruf)?datum",
}
_SIGNATURE = r"signature|signed( by)?|(approved|reviewed|witnessed) by|unterschrift"
_ANY_LABEL = re.compile("|".join([*_LABELS.values(), _SIGNATURE]))


class Particulars(TypedDict):
    report_number: str
    examiner: str
    examined_on: str  # In ISO 8601, or empty if in doubt. No result waits for a date's sake.


def without_signatures(table: Table) -> Table:
    """Move closing rows such as `Examiner: L2-07` from the results to the footer."""
    stop = len(table)
    while stop and _is_label(next(filter(None, table.cells(stop - 1)), "")):
        stop -= 1
    footer = [*table.body.rows[stop:], *table.footer]
    return replace(table, body=table.body.keeping(range(stop)), footer=footer)


def read_particulars(table: Table, order: DateOrder | None) -> list[Particulars]:
    """Give those of each row. Its own cell wins over what is stated for the whole table."""
    stated = [pair for row in (*table.preamble, *table.footer) for pair in _labelled_values(row)]

    def texts(name: str) -> list[str]:
        fits = re.compile(_LABELS[name]).fullmatch
        # A title `RT report` may stand beside anything, so a number must hold a digit.
        needed = r"\w" if name == "examiner" else r"\d"
        values = (value for label, value in stated if fits(label) and re.search(needed, value))
        overall = next(values, "")
        column = next((n for n, heading in enumerate(table.header) if fits(plain(heading))), None)
        cells = [""] * len(table) if column is None else table.texts(column)
        return [one_line(cell.strip(BLANKS) or overall.strip(BLANKS)) for cell in cells]

    numbers, examiners, dates = map(texts, _LABELS)
    days = _days(set(dates), order)
    return [
        Particulars(report_number=number, examiner=examiner, examined_on=days.get(date, ""))
        for number, examiner, date in zip(numbers, examiners, dates, strict=True)
    ]


def _is_label(cell: str) -> bool:
    return bool(_ANY_LABEL.fullmatch(plain(cell[:200].partition(":")[0])))


def _labelled_values(row: str) -> Iterator[tuple[str, str]]:
    """Yield each label with its value, which follows its colon or stands in the next cell."""
    cells = [cell for cell in map(str.strip, row[:2000].split("\t")) if cell]
    for cell, following in zip(cells, [*cells[1:], ""], strict=False):
        label, _, value = cell.partition(":")
        if not value.strip() and not (_is_label(following) or following.endswith(":")):
            value = following
        if value.strip():
            yield plain(label), value


def _days(cells: set[str], order: DateOrder | None) -> dict[str, str]:
    """Give the cells that can be only one day, with that day."""
    texts = {cell: without_clock(cell) for cell in cells}
    orders = possible_orders(texts.values(), order)
    readings = {cell: {parse_date(text, each) for each in orders} for cell, text in texts.items()}
    return {
        cell: day.isoformat() for cell, (day, *others) in readings.items() if day and not others
    }

"""Tell what a cell or a row is: a value, a unit, a remark, or a setting that is repeated."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from acquisition.readers.tables.numbers import is_number
from acquisition.readers.tables.sheets import Sheet
from acquisition.readers.tables.table import Table

UNIT_SHARE = 0.7  # Of a row of units. The rest may be units that are not known.

_STAMP = re.compile(r"^[\w ,./-]{0,30}\d:\d\d|^\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}$")
_WITH_UNIT = re.compile(r"[-+]?[\d.,]+ ?[km]?[AVWJs]")
_UNIT = re.compile(
    r"[(\[](?!data\]).*[)\]]|-+|%|°[cf]|[kmµμu]?[avwjs]|k?wh|[ncm]?m|in|min|sec|bar|hz|\w{1,4}/\w{1,3}"
    r"|ipm|counts|volts?|amp(ere)?s?|watts?|seconds?|sequence|units?|(hh:|yy|dd\W|mm\W).*",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"#(?![A-Z/0]{2,})")  # Not a spreadsheet's #N/A or #DIV/0!.
_NO_NUMBER = re.compile(r"[-+]?(nan|inf(inity)?)|#?n/a|#[a-z/0]{2,}[!?]", re.IGNORECASE)
_MISTYPED = re.compile(r"(?!.*[A-Za-z]{3})(\d|.*\d[.,]\d)")  # 4O0.25, but neither CH1 nor 20 sec.


def is_value(cell: str) -> bool:
    """Tell a number, date or time from a word."""
    return is_number(cell) or bool(_STAMP.search(cell) or _WITH_UNIT.fullmatch(cell))


def is_spoilt(cell: str) -> bool:
    """Tell what was meant for a number: an error code, or digits with a slip among them."""
    return not is_value(cell) and bool(_NO_NUMBER.fullmatch(cell) or _MISTYPED.match(cell[:100]))


def is_unit_row(cells: list[str]) -> bool:
    filled = [cell for cell in cells[:50] if cell]
    return sum(bool(_UNIT.fullmatch(cell)) for cell in filled) > UNIT_SHARE * len(filled)


def label_of(row: str) -> str:
    """Give a row's first cell, if that is a word."""
    first = row[:100].partition("\t")[0].strip()
    return "" if is_value(first) else first


@dataclass(frozen=True, eq=False)
class SortedRows:
    data: Sheet
    settings: dict[int, list[str]]  # By the row of `data` that they stand above.
    remarks: int


def sort_rows(table: Table, sheet: Sheet) -> SortedRows:
    """Part some rows of a table of numbers into data and what stands between the data.

    Recorders that write in segments, as LabVIEW does, repeat their settings above each.
    """
    labels = {label_of(row) for row in table.preamble}
    labels -= {"", *map(label_of, [*table.header_rows, table.body.rows[0], table.body.rows[-1]])}
    kept: list[int] = []
    settings, remarks = defaultdict(list), 0
    for index, row in enumerate(sheet.rows):
        if row in table.header_rows:
            continue
        if (text := row.strip("\t "))[0] in "0123456789-":
            kept.append(index)
        elif labels and label_of(row) in labels:
            settings[len(kept)].append(row)
        elif _COMMENT.match(text) or ("\t" not in text and not is_value(text)):
            remarks += 1
        else:
            kept.append(index)
    return SortedRows(sheet.keeping(kept), settings, remarks)


def only_data(table: Table) -> Table:
    return replace(table, body=sort_rows(table, table.body).data)

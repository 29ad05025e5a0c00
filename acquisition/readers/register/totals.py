"""Leave out the rows of a weld list that only sum up others.

Any table loses a last row that is "Total" and bare numbers. The column of weld codes also shows up
subtotals, and totals with words or units.
"""

import re
from dataclasses import replace

from acquisition.readers.tables.table import Table, plain

_WORD = r"((grand|sub) ?)?totals?|sum|(zwischen|gesamt)?summe|gesamt|totaal|totale|suma"
_LABEL = re.compile(rf"({_WORD})( (of )?(welds|joints|length|nahte)( \d+)?)?")
_IN_LABEL = re.compile(rf"\b({_WORD})\b")  # As in Excel's subtotal, “SP-1 Total”.
_HINT = re.compile(r"tota|sum|gesamt", re.IGNORECASE)
LINES_NAMED = 10


def without_totals(table: Table, weld_column: int) -> Table:
    hinted = (row for row, text in enumerate(table.body.rows) if _HINT.search(text))
    totals = {row for row in hinted if row and _is_total(table, row, weld_column)}
    if not totals:
        return table
    lines = [str(table.body.lines[row]) for row in sorted(totals)]
    named = ", ".join(lines[:LINES_NAMED]) + " and others" * (len(lines) > LINES_NAMED)
    note = (
        f"Lines {named} hold totals and were left out."
        if len(lines) > 1
        else f"Line {named} holds totals and was left out."
    )
    body = table.body.keeping([row for row in range(len(table)) if row not in totals])
    return replace(table, body=body, notes=(*table.notes, note))


def _is_total(table: Table, row: int, weld_column: int) -> bool:
    """A project or a part may be called Total too, so a row that names a weld is kept."""
    cells = table.cells(row)
    weld = plain(cells[weld_column][:100])
    column = next(n for n, cell in enumerate(cells) if cell)
    label = plain(cells[column][:100])
    is_new = cells[column] != table.cells(row - 1)[column]
    if not weld:
        return is_new and bool(_IN_LABEL.search(label))
    counts_the_welds = re.fullmatch(r"(?!1$)\d+( welds| joints)?", weld) and row == len(table) - 1
    return bool(_LABEL.fullmatch(weld) or (counts_the_welds and is_new and _LABEL.fullmatch(label)))

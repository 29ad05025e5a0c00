"""Read a shop's list of welds, or of their examinations. No column of it is lost."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from acquisition.readers.options import ReadOptions
from acquisition.readers.register.entries import Entry, Questions, Register
from acquisition.readers.register.headings import FIELDS, find_layout, with_subheadings
from acquisition.readers.register.rows import Rows, unguarded
from acquisition.readers.register.totals import without_totals
from acquisition.readers.tables.headers import NAME_COLUMNS, table_of_names
from acquisition.readers.tables.sheets import Sheet
from acquisition.readers.tables.table import Table
from inspections.storage.measurements import MeasurementError

__all__ = ["Entry", "Register", "read_register"]

MAX_WELDS = 20_000


def read_register(
    sheets: list[Sheet],
    options: ReadOptions,
    *,
    answers: Mapping[str, str] | None = None,
    exported: Collection[str] = (),
    own: Collection[str] = (),
    stamps: Collection[str] = (),
) -> Register:
    """Read the sheet whose header is most like a register's.

    `answers` are to the questions of an earlier reading, by their keys. `exported` are the
    headings that Seamline's exports write, and `own` those of the project's own columns.
    `stamps` are those of the project's welders.
    """
    table = _find_table(sheets, options)
    layout = find_layout([unguarded(name) for name in table.header], exported, own)
    table = without_totals(table, layout.fields["weld"][0])
    questions = Questions(answers or {})
    rows = Rows(table, layout, options, questions, stamps)
    entries = [rows.entry(row) for row in range(len(table))]

    filled = {heading for entry in entries for heading in entry.own}
    named = {layout.names[column] for column in layout.own if table.header[column]}
    own_headings = [name for name in layout.names if name in filled or name in named]
    notes = [*table.notes, *rows.notes]
    if own_headings:
        notes.append(f"Kept as the shop's own columns: {', '.join(own_headings)}.")
    if layout.is_export:
        notes.append("This is an export. The columns that Seamline computes are passed over.")
    if sum(bool(sheet.rows) for sheet in sheets) > 1:
        notes.append(f"Only the sheet “{table.body.name}” was read.")
    if not table.body.is_unicode:
        notes.append("The text was read as Western European. If it looks wrong, save it as XLSX.")
    asked = list(questions.asked.values())
    return Register(
        entries, own_headings, layout.lists_examinations, table.says_simulated, asked, notes
    )


def _find_table(sheets: list[Sheet], options: ReadOptions) -> Table:
    candidates = [
        match
        for sheet in sheets
        if (match := table_of_names(sheet, FIELDS, options.decimal)) and "weld" in match[1]
    ]
    if not candidates:
        raise MeasurementError(
            "No column of weld codes was found. Give the list a header with “Specimen” and “Weld”."
        )
    table = max(candidates, key=lambda candidate: len(candidate[1]))[0]
    if any(table.header[NAME_COLUMNS:]):
        raise MeasurementError(f"The list has more than {NAME_COLUMNS} columns. Leave some out.")
    table = with_subheadings(replace(table, header=table.header[:NAME_COLUMNS]))
    if not 0 < len(table) <= MAX_WELDS:
        raise MeasurementError(
            f"The list has {len(table):,} welds. Import from 1 to {MAX_WELDS:,} at a time."
        )
    return table

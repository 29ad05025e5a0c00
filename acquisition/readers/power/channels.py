"""Keep a power log's further columns of numbers, such as gas flow and wire feed, as channels."""

import re
from typing import get_args

import numpy as np

from acquisition.readers.power.columns import MAX_NAMED_COLUMNS, Columns
from acquisition.readers.power.quantities import QUANTITIES, name_and_unit, read_heading
from acquisition.readers.tables.columns import MAX_VALUES
from acquisition.readers.tables.table import Table, plain
from inspections.storage.measurements import Channel, ChannelRole, FloatArray, NeedsInput

ROLES: tuple[ChannelRole, ...] = get_args(ChannelRole)
MAX_CHANNELS = 32

_ROLE_UNITS = {"gas_flow": "L/min", "wire_feed": "m/min"}
_WITH_UNIT = re.compile(r"[-+]?[\d.,]{1,40} ?(?:[^\W\d]|[%°/]){1,8}")
_NO_READING = re.compile(
    r"|comments?|remarks?|notes?|x( sequence)?"
    r"|n[or]?|(index|idx|row|line|sample|scan|record)s?( n[or])?"
)


def further_columns(table: Table, columns: Columns, taken: set[int], notes: list[str]) -> list[int]:
    """Choose the columns of numbers that are not `taken`, and neither count rows nor tell time."""
    found = [columns[role]["column"] for role in ROLES if role in columns]
    for column, heading in enumerate(table.header[:MAX_NAMED_COLUMNS]):
        if column in taken or column in found:
            continue
        if not table.holds_numbers(column):
            cells = [row[column] for row in table.sample if row[column]]
            if cells and all(map(_WITH_UNIT.fullmatch, cells)):
                notes.append(f"“{heading}” was left out, since its cells hold units.")
            continue
        words, _ = read_heading(heading[:200], QUANTITIES["time"])
        is_time = any(re.search(QUANTITIES[name].names, words) for name in ("date", "time"))
        if not is_time and not _NO_READING.fullmatch(plain(heading)):
            found.append(column)
    room = min(MAX_CHANNELS, max(MAX_VALUES // len(table.span) - len(taken), 0))
    if found[room:]:
        notes.append(f"Only {room} of the {len(found)} further columns were kept.")
    return [column for column in found[:room] if _has_clear_mark(table, column, notes)]


def _has_clear_mark(table: Table, column: int, notes: list[str]) -> bool:
    try:
        table.decimal_marks([column])
    except NeedsInput:
        notes.append(f"“{table.header[column]}” has no clear decimal mark, and was left out.")
        return False
    return True


def build_channels(
    table: Table, columns: Columns, values: dict[int, FloatArray]
) -> tuple[Channel, ...]:
    """Name the values of each column. Those with a role are converted, if their unit is known."""
    roles = {columns[role]["column"]: role for role in ROLES if role in columns}
    channels: dict[str, Channel] = {}
    for column, readings in sorted(values.items()):
        name, unit = name_and_unit(table.header[column][:80] or f"Column {column + 1}")
        if (role := roles.get(column)) and (choice := columns[role])["unit"]:
            readings *= QUANTITIES[role].units[choice["unit"]] * choice.get("scale", 1)
            unit = _ROLE_UNITS[role]
        if name in channels:
            name = f"{name} (column {column + 1})"
        if not np.isnan(readings).all():
            channels[name] = Channel(name=name, unit=unit, values=readings, role=role)
    return tuple(channels.values())

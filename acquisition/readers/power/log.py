"""Read a power log: a table of current, voltage, power or energy against time."""

import math
import re

import numpy as np
from numpy.typing import NDArray

from acquisition.readers.options import ReadOptions
from acquisition.readers.power.channels import ROLES, build_channels, further_columns
from acquisition.readers.power.clock import Clock
from acquisition.readers.power.columns import (
    MAX_NAMED_COLUMNS,
    ask_for_columns,
    choose_columns,
    gives_energy,
)
from acquisition.readers.power.quantities import ELECTRICAL, QUANTITIES
from acquisition.readers.tables.cells import Cells, distinct_cells
from acquisition.readers.tables.columns import Numbers, Readings, Texts, read_columns
from acquisition.readers.tables.settings import channel_settings
from acquisition.readers.tables.table import Table, plain
from acquisition.readers.tables.times import spread_repeats
from inspections.storage.measurements import (
    BoolArray,
    FloatArray,
    MeasurementError,
    PowerLog,
    Provenance,
)

MAX_VALUE = 1e12  # Far past any welding quantity in any unit. Meters write 9.9e37 for an overload.
ERROR_CODES = (9_999, 32_767, 32_768, 65_535, 99_999)  # What controllers write for no reading.
MAX_BARE = {"current": 2_000, "voltage": 120}  # No arc runs above these, in amperes and volts.
MAX_BLANK_SHARE = 0.05  # With more empty cells, held readings would shape the heat input.
UNIT_SAMPLES = 200_000  # So many rows show the unit of a bare heading.

_SWITCH = re.compile(r"(arc|beam|laser|weld|welding)(on|active|established|detect(ed)?)")
_OFF = ("0", "0.0", "0,0", "false", "off", "no")


def read_power_log(table: Table, options: ReadOptions) -> PowerLog:
    if len(table) < 2:
        raise MeasurementError("The log has fewer than two rows of data. Export it again.")
    columns, notes = choose_columns(table, options.columns), list[str]()
    logged = {name: columns[name]["column"] for name in (*ELECTRICAL, "speed") if name in columns}
    taken = {choice["column"] for name, choice in columns.items() if name not in ROLES}
    clock = Clock(table, columns, options, notes)
    wanted = clock.wanted | {"logged": Numbers([*logged.values()], nan_for="empty")}
    if switch := _find_switch(table, {choice["column"] for choice in columns.values()}):
        wanted["off"] = Texts(switch, _says_off)
    further = further_columns(table, columns, taken | {*switch}, notes)
    wanted |= {f"column {n}": Numbers([n], nan_for="anything") for n in further}
    readings = read_columns(table, **wanted)
    _refuse_mixed_segments(readings)

    values = dict(zip(logged, readings["logged"].T, strict=True))
    for name, column in logged.items():
        _refuse_overloads(readings, column, values[name])
    if switch:
        _clear_stale(values, readings["off"] > 0, notes)
    time_s = clock.seconds(readings)
    for name, column in logged.items():
        _fill_blanks(readings, column, name, values[name], notes)
    others = {column: readings[f"column {column}"][:, 0] for column in further}
    for column, channel in others.items():
        channel[_overloads(channel, readings.peaks[column])] = np.nan
    time_s = _sort_by_time(time_s, [*values.values(), *others.values()])

    details: dict[str, str | float] = {}
    for name, column in logged.items():
        heading, scale = table.header[column], columns[name].get("scale", 1)
        if scale != 1:
            values[name] *= scale
        if unit := columns[name]["unit"] or _infer_unit(name, time_s, values):
            if (factor := QUANTITIES[name].units[unit]) != 1:
                values[name] *= factor
            scaled = f" times {scale:g}" if scale != 1 else ""
            details[QUANTITIES[name].label] = f"“{heading}”{scaled}, read as {unit}"
            continue
        others[column] = values.pop(name)
        if not gives_energy(values):
            raise ask_for_columns(table, columns, f"“{heading}” gives no unit.")
        notes.append(f"“{heading}” gives no unit, so it is shown but not used.")
    return PowerLog(
        provenance=Provenance(
            file_format=f"Power log ({table.body.file_format})",
            recorded_at=clock.recorded_at,
            simulated=table.says_simulated,
            details=details,
            notes=(*readings.notes, *notes),
        ),
        time_s=time_s,
        current_a=values.get("current"),
        voltage_v=values.get("voltage"),
        power_w=values.get("power"),
        energy_j=values.get("energy"),
        speed_mm_s=values.get("speed"),
        channels=build_channels(table, columns, others),
    )


def _find_switch(table: Table, taken: set[int]) -> list[int]:
    """Give the column such as “Arc on”, if there is one."""
    names = (plain(heading).replace(" ", "") for heading in table.header[:MAX_NAMED_COLUMNS])
    return [n for n, name in enumerate(names) if _SWITCH.fullmatch(name) and n not in taken][:1]


def _says_off(cells: Cells) -> BoolArray:
    states, index = distinct_cells(cells)
    return np.array([state.lower() in _OFF for state in states])[index]


def _refuse_mixed_segments(readings: Readings) -> None:
    units, _ = channel_settings(readings.table.preamble)
    for row, settings in [(0, readings.table.preamble), *readings.settings.items()]:
        own_units, steps = channel_settings(settings)
        if row < readings.count and (len(steps) > 1 or own_units not in (units, [])):
            raise MeasurementError(
                f"From line {readings.line(row)} on, the channels differ in their rates or change "
                "their units. Record them all at one rate, and each set-up in a file of its own."
            )


def _overloads(values: FloatArray, peak: float) -> NDArray[np.intp]:
    """Give the rows that hold no reading. `peak` is the largest size, or NaN if not known."""
    if math.isnan(peak):
        peak = max(np.fmax.reduce(values), -np.fmin.reduce(values))
    if peak < min(ERROR_CODES):
        return np.empty(0, np.intp)
    sizes = np.abs(values)
    is_code = np.isin(sizes, ERROR_CODES)
    highest = np.fmax.reduce(sizes, where=~is_code, initial=0)
    return np.flatnonzero((sizes > MAX_VALUE) | (is_code & (sizes > 2 * highest) & (highest > 0)))


def _refuse_overloads(readings: Readings, column: int, values: FloatArray) -> None:
    if (absurd := _overloads(values, readings.peaks[column])).size:
        row = int(absurd[0])
        raise MeasurementError(
            f"{readings.place(row, column)} holds {values[row]:g}, which is an overload or an "
            "error code, not a reading. Correct the cell, or delete that line."
        )


def _clear_stale(values: dict[str, FloatArray], off: BoolArray, notes: list[str]) -> None:
    """Zero the flows that stand still with the arc off. A crater fill's still move, and count."""
    flows = [values[name] for name in ("current", "power") if name in values]
    repeats, flowing = np.ones(off.size - 1, bool), np.zeros(off.size, bool)
    for flow in map(np.nan_to_num, flows):
        repeats &= flow[1:] == flow[:-1]
        flowing |= flow != 0
    stale = off & (np.r_[False, repeats] | np.r_[repeats, False]) & flowing
    if stale.any() and not off.all():
        for flow in flows:
            flow[stale] = 0
        notes.append(f"{stale.sum()} rows repeat their readings with the arc off, and count as 0.")


def _fill_blanks(
    readings: Readings, column: int, name: str, values: FloatArray, notes: list[str]
) -> None:
    """Hold the last reading over empty cells. Slow channels are often logged only now and then."""
    if not math.isnan(readings.peaks[column]) or not (blank := np.isnan(values)).any():
        return
    place = readings.place(int(blank.argmax()), column)
    if blank.all() or (name in ("current", "voltage", "power") and blank.mean() > MAX_BLANK_SHARE):
        raise MeasurementError(
            f"{place} is empty, like {blank.mean():.0%} of that column. "
            "Export the log with a value in every row."
        )
    notes.append(f"{place} is empty ({blank.sum()} in all); the neighbouring reading stands in.")
    source = np.arange(blank.size, dtype=np.int32)
    source[blank] = blank.argmin()
    values[:] = values[np.maximum.accumulate(source, out=source)]


def _sort_by_time(time_s: FloatArray, channels: list[FloatArray]) -> FloatArray:
    """Sort the channels in place, and give their times from zero."""
    if not (time_s[1:] > time_s[:-1]).all():
        if (time_s[1:] < time_s[:-1]).any():
            order = np.argsort(time_s, kind="stable")
            for channel in (time_s, *channels):
                channel[:] = channel[order]
        time_s = spread_repeats(time_s)
    if time_s[0]:
        time_s -= time_s[0]
    return time_s


def _infer_unit(name: str, time_s: FloatArray, channels: dict[str, FloatArray]) -> str:
    """Find the unit of a bare heading, once the channels before it have been converted."""
    stride = time_s.size // UNIT_SAMPLES | 1
    time_s, channels = time_s[::stride], {key: each[::stride] for key, each in channels.items()}
    if name in MAX_BARE:
        # Weighted by the current, so that neither idling nor an ignition spike counts.
        weights = np.abs(channels.get("current", channels[name]))
        if weights @ np.abs(channels[name]) > MAX_BARE[name] * weights.sum():
            return ""
        return "A" if name == "current" else "V"
    if {"current", "voltage"} <= channels.keys():
        power_w = np.abs(channels["current"] * channels["voltage"])
    elif name == "energy" and "power" in channels:
        power_w = np.abs(channels["power"])
    else:
        return ""
    if name == "power":
        expected, logged, units = power_w, np.abs(channels["power"]), ("W", "kW")
    elif name == "energy":
        changes = np.r_[0, np.flatnonzero(np.diff(channels["energy"])) + 1]
        integral_j = np.r_[0, np.cumsum(power_w[:-1] * np.diff(time_s))]
        expected, logged = np.diff(integral_j[changes]), np.diff(channels["energy"][changes])
        units = ("J", "kJ")
    else:
        return ""
    if not (both := (expected > 0) & (logged > 0)).any():
        return ""
    ratio = float(np.median(expected[both] / logged[both]))
    thousands = round(math.log(ratio, 1000)) if 0 < ratio < math.inf else -1
    if name == "power" and not 0.5 < ratio / 1000**thousands < 2:  # A percentage, or a switch.
        return ""
    return units[thousands] if thousands in (0, 1) else ""

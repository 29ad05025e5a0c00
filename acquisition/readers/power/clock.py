"""Give each row of a power log its time: from a column, from the settings, or from a given rate."""

from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from acquisition.readers.options import ReadOptions
from acquisition.readers.power.columns import Columns, ask_for_columns
from acquisition.readers.power.quantities import CLOCK, QUANTITIES
from acquisition.readers.tables.columns import Numbers, Readings, Texts
from acquisition.readers.tables.settings import (
    first_time_s,
    sample_interval_s,
    started_at,
    values_of,
)
from acquisition.readers.tables.stamps import StampParser
from acquisition.readers.tables.table import Table, plain
from acquisition.readers.tables.times import (
    DAY_S,
    EPOCH,
    EXCEL_EPOCH,
    are_seconds,
    epoch_unit_s,
    from_epoch,
    median_step,
    packed_clock_s,
    usual_step,
    without_clock,
)
from inspections.storage.measurements import FloatArray, MeasurementError, NeedsInput

MAX_STAMP = 1e20  # Past any epoch, in any unit.
EXCEL_DAYS = (32_000, 73_000)  # The years 1987 to 2099, as a spreadsheet counts days.
MAX_STEP_S = 30.0  # Rows further apart are not samples of an arc.
MAX_JITTER_TICKS = 5  # A longer step back in time is a restart or a fault.
MAX_BACKWARD_SHARE = 0.35  # A column that falls more often is no clock, however it jitters.
NEWEST_FIRST_SHARE = 0.9  # One that falls this often was written newest first.
SEGMENT_JITTER_S = 0.05  # A segment that is stamped this little late follows without a pause.
RESTART_PAUSE_S = 5.0  # Stands between passes whose clocks each start again.


class Clock:
    """Says what to read for the time, and then makes seconds of it. It adds to `notes`."""

    def __init__(
        self, table: Table, columns: Columns, options: ReadOptions, notes: list[str]
    ) -> None:
        self.table, self.columns, self.options, self.notes = table, columns, options, notes
        self.recorded_at = started_at(table.preamble, options.date_order)
        self.wanted: dict[str, Numbers | Texts] = {}
        self._stamps: StampParser | None = None
        self._interval_s = sample_interval_s(table.preamble)
        if not (choice := columns.get("time")):
            if not (self._interval_s or options.rate_hz):  # Before a long file is read.
                raise _ask_for_rate("The log has no time column.")
            return
        self.column, self.heading = choice["column"], table.header[choice["column"]]
        if choice["unit"] != CLOCK and table.holds_numbers(self.column):
            self.wanted["time"] = Numbers([self.column])
            return
        self._stamps, read = StampParser(), [self.column]
        if "date" in columns and not without_clock(table.cells(0)[self.column]).strip():
            read.append(columns["date"]["column"])
        self.wanted["time"] = Texts(read, self._stamps)

    def seconds(self, readings: Readings) -> FloatArray:
        """Give the time of each row, in the file's order."""
        lack = "The log has no time column."
        if self.wanted:
            time_s, is_fine, is_relative = self._from_column(readings)
            if is_fine and self._tells_rows_apart(time_s, is_relative):
                time_s = self._in_order(readings, time_s, is_relative)
                if self.recorded_at and not is_relative:
                    self.recorded_at += timedelta(seconds=time_s.min() - time_s[0])
                return time_s
            lack = f"The times in “{self.heading}” are too coarse to tell the rows apart."
        if self._interval_s:
            time_s = np.empty(readings.count)
            for rows, settings in _segments(readings):
                step_s = sample_interval_s(settings) or self._interval_s
                time_s[rows] = np.arange(rows.stop - rows.start) * step_s + first_time_s(settings)
            return self._in_order(readings, time_s, is_relative=True)
        if (rate_hz := self.options.rate_hz) is None:
            raise _ask_for_rate(lack)
        self.notes.append(f"{lack} Its rows were taken at the given {rate_hz:g} Hz.")
        return np.arange(readings.count) / rate_hz

    def _from_column(self, readings: Readings) -> tuple[FloatArray, bool, bool]:
        """Give seconds, whether they are finer than minutes, and whether they have no calendar."""
        if self._stamps is None:
            time_s, moment = self._from_numbers(readings)
            # LabVIEW counts from 1904, and its settings say when it began.
            if moment and not plain(self.heading).startswith("x value"):
                self.recorded_at = moment
            return time_s, True, moment is None
        stamps = self._stamps.finish(
            readings["time"],
            self.options.date_order,
            lambda row: (readings.place(row, self.column), readings.cell(row, self.column)),
        )
        self.recorded_at = stamps.start
        return stamps.seconds, stamps.has_seconds, False

    def _from_numbers(self, readings: Readings) -> tuple[FloatArray, datetime | None]:
        choice, stamps = self.columns["time"], readings["time"][:, 0]
        if readings.peaks[self.column] > MAX_STAMP:
            place = readings.place(int(np.abs(stamps).argmax()), self.column)
            raise MeasurementError(f"{place} is not a time. Correct or delete that line.")
        first = float(stamps[0])
        unit_s, epoch_s = QUANTITIES["time"].units.get(choice["unit"]), epoch_unit_s(first)
        unit_s = unit_s and unit_s * choice.get("scale", 1)
        moment = None
        if epoch_s and unit_s in (None, epoch_s):
            unit_s, moment = epoch_s, from_epoch(first * epoch_s)
        elif not unit_s:
            step, _ = usual_step(stamps)
            if EXCEL_DAYS[0] < first < EXCEL_DAYS[1] and step < 1.5 / DAY_S:
                unit_s, moment = DAY_S, from_epoch((first - (EPOCH - EXCEL_EPOCH).days) * DAY_S)
                moment = moment and moment.replace(tzinfo=None)
            elif (seconds := packed_clock_s(stamps)) is not None:
                return seconds - seconds[0], None
            else:
                unit_s = self._bare_unit_s(stamps, step)
        if (first, unit_s) != (0, 1):
            stamps -= first
            stamps *= unit_s
        return stamps, moment

    def _bare_unit_s(self, stamps: FloatArray, step: float) -> float:
        if are_seconds(stamps):
            self.notes.append(f"“{self.heading}” gives no unit and was read as seconds.")
            return 1
        if step == 1 and self._interval_s:
            return self._interval_s
        if step == 1 and (rate_hz := self.options.rate_hz):
            self.notes.append(
                f"“{self.heading}” was read as a count of samples at the given {rate_hz:g} Hz."
            )
            return 1 / rate_hz
        reason = f"“{self.heading}” gives no unit, and rises in steps of {step:g}."
        if step == 1:
            reason += " If it only counts the rows, leave it out and give the sample rate."
        raise ask_for_columns(self.table, self.columns, reason)

    def _tells_rows_apart(self, time_s: FloatArray, is_relative: bool) -> bool:
        step_s, all_differ = usual_step(time_s)
        if step_s >= MAX_STEP_S and all_differ and not is_relative:
            raise MeasurementError(
                f"The rows are {step_s:,.0f} s apart, like a list with a row for each weld. "
                "Export the readings taken during one weld."
            )
        # A spreadsheet rounds epoch stamps to 1.78E+12, which leaves a few far-apart values.
        return step_s > 0 and (step_s < MAX_STEP_S or all_differ)

    def _in_order(self, readings: Readings, time_s: FloatArray, is_relative: bool) -> FloatArray:
        """Allow jitter, the newest row first, and a clock that starts again with each pass."""
        if not (time_s[1:] < time_s[:-1]).any():
            return time_s
        self._place_segments(readings, time_s)
        steps = np.diff(time_s)
        falls, tick = np.count_nonzero(steps < 0), median_step(np.abs(steps[steps != 0]))
        if falls > NEWEST_FIRST_SHARE * np.count_nonzero(steps):
            return time_s
        if falls > max(MAX_BACKWARD_SHARE * steps.size, 3):
            raise MeasurementError(
                "The time goes up and down, so it is not the time of each row. "
                "Export the log with a running time."
            )
        back = np.flatnonzero(steps < -MAX_JITTER_TICKS * tick) + 1
        if not (restarts := is_relative & (time_s[back] <= time_s[0] + 2 * tick)).all():
            row = int(back[restarts.argmin()])
            place = readings.place(row, self.column if self.wanted else 0)
            raise MeasurementError(
                f"{place}: the time steps back by {-steps[row - 1]:g} s. Sort the rows by time, "
                "or save each weld in a file of its own."
            )
        if back.size:
            self.notes.append(
                f"The time starts again on line {readings.line(int(back[0]))}. Each new start was "
                f"placed {RESTART_PAUSE_S:g} s after the rows before it."
            )
            shifts = np.r_[0, np.cumsum(RESTART_PAUSE_S - steps[back - 1])]
            time_s += np.repeat(shifts, np.diff(back, prepend=0, append=time_s.size))
        return time_s

    def _place_segments(self, readings: Readings, time_s: FloatArray) -> None:
        """Move each segment that counts from its own start to the time of day in its settings."""
        # Over minutes, a date that reads two ways gives the same difference either way.
        order = self.options.date_order or "day_first"
        for (before, earlier), (rows, settings) in pairwise(_segments(readings)):
            if time_s[rows.start] > (last_s := time_s[rows.start - 1]):
                continue
            began, begins = started_at(earlier, order), started_at(settings, order)
            has_clocks = all(any(values_of(each, "time")[:1]) for each in (earlier, settings))
            if has_clocks and began and begins and began.tzinfo == begins.tzinfo and begins > began:
                step_s = sample_interval_s(settings) or usual_step(time_s[before])[0]
                due_s = time_s[before.start] + (begins - began).total_seconds()
                # The computer's clock jitters about the sampling clock.
                follows = due_s < last_s + SEGMENT_JITTER_S + step_s
                time_s[rows] += (last_s + step_s if follows else due_s) - time_s[rows.start]


def _segments(readings: Readings) -> list[tuple[slice, list[str]]]:
    """Give each run of rows that has settings of its own above it, and those."""
    above = {0: list(readings.table.preamble)} | readings.settings
    edges = [*(row for row in above if row < readings.count), readings.count]
    return [(slice(start, stop), above[start]) for start, stop in pairwise(edges)]


def _ask_for_rate(lack: str) -> NeedsInput:
    message = f"{lack} Give its sample rate in Hz."
    return NeedsInput(message, need="rate_hz", context={"kind": "power"})

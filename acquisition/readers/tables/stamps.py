"""Parse a column of times of day, with or without dates, a block of rows at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acquisition.readers.options import DateOrder
from acquisition.readers.tables.cells import Cells, Places, distinct_cells
from acquisition.readers.tables.times import (
    CLOCK,
    DAY_S,
    EPOCH,
    ask_date_order,
    from_epoch,
    parse_date,
    possible_orders,
    without_clock,
)
from inspections.storage.measurements import FloatArray, MeasurementError

MAX_STAMP_CHARACTERS = 80
MAX_DATES = 10_000  # In one column. So many are no dates, and each would be slow to parse.


@dataclass(frozen=True, eq=False)
class Stamps:
    seconds: FloatArray  # (n,) from the first row
    start: datetime | None  # None if the date is missing or reads two ways.
    has_seconds: bool  # A spreadsheet that saves a log again often drops them.


class StampParser:
    """Call it with each block's cells, and then `finish` with all the seconds that it gave.

    Cells with their digits in the same places are read together, as one array of digits.
    """

    def __init__(self) -> None:
        self._dates: dict[str, int] = {}  # Each as it is written, and its number.
        self._runs: list[NDArray[np.intp]] = []  # A date's number, and how many rows have it.
        self._has_seconds = False
        self._cycle_s = DAY_S
        self._offset_s: float | None = None  # The first row's, from UTC.

    def __call__(self, cells: Cells, days: Cells | None = None) -> FloatArray:
        """Give seconds from midnight, in UTC where a cell has an offset, and NaN for a bad cell."""
        if days is not None:
            texts, index = distinct_cells(days)
            dates = np.array([f"{without_clock(text)} ".encode() for text in texts])
            cells = np.strings.add(dates[index], cells)
        seconds, date = np.full(cells.size, np.nan), np.zeros(cells.size, np.int32)
        for shape, rows, places in Places(cells).by_shape():
            if len(self._dates) > MAX_DATES or not 0 < len(shape) <= MAX_STAMP_CHARACTERS:
                continue
            if clock := CLOCK.search(shape):
                is_first = not self._runs and (isinstance(rows, slice) or rows[0] == 0)
                seconds[rows] = self._clock_seconds(places, clock, is_first)
            elif ":" not in shape and not shape.endswith(" "):
                seconds[rows] = 0  # Spreadsheets write midnight as a date alone.
            else:
                continue
            texts, which = places.texts_around(_byte_span(clock, 0) if clock else range(0))
            numbers = [self._dates.setdefault(text, len(self._dates)) for text in texts]
            date[rows] = np.array(numbers)[which] if len(texts) > 1 else numbers[0]
        starts = np.r_[0, np.flatnonzero(date[1:] != date[:-1]) + 1]
        self._runs.append(np.array([date[starts], np.diff(starts, append=date.size)]))
        return seconds

    def _clock_seconds(self, places: Places, clock: re.Match[str], is_first: bool) -> Any:
        def field(name: str) -> Any:
            return places.number(_byte_span(clock, name))

        hours, minutes, seconds = field("first"), field("second"), field("third")
        self._has_seconds |= bool(clock["third"] or clock["fraction"])
        if clock["fraction"] and not clock["third"]:  # Excel's 59:58.8
            hours, minutes, seconds, self._cycle_s = 0, hours, minutes, 3600
        if clock["half"]:
            hours = hours % 12 + (12 if clock["half"].upper() == "P" else 0)
        offset_s = (field("zone_hours") * 60 + field("zone_minutes")) * 60
        offset_s *= -1 if clock["sign"] == "-" else 1
        if is_first and (clock["sign"] or (clock["zone"] or "").upper() in ("Z", "UTC", "GMT")):
            self._offset_s = float(np.ravel(offset_s)[0])
        whole = seconds + ((hours * 60 + minutes) * 60 - offset_s)
        total = whole + field("fraction") / 10.0 ** len(clock["fraction"] or "")
        is_bad = (seconds > 60) | ((minutes >= 60) | (abs(offset_s) >= DAY_S))
        return np.where(is_bad, np.nan, total) if np.any(is_bad) else total

    def finish(
        self, seconds: FloatArray, order: DateOrder | None, cell: Callable[[int], tuple[str, str]]
    ) -> Stamps:
        """Add the dates to `seconds`, in place. `cell` gives a row's place and text."""

        def refuse(row: int) -> MeasurementError:
            place, text = cell(row)
            return MeasurementError(
                f"{place} holds “{text[:40]}”, which is not a date and time like the others. "
                "Correct it, or delete that line."
            )

        if np.isnan(seconds).any():
            raise refuse(int(np.isnan(seconds).argmax()))
        date, rows = np.hstack(self._runs)
        if not any(text.strip() for text in self._dates):
            if np.ptp(seconds) > self._cycle_s / 2:  # Past midnight.
                seconds = np.unwrap(seconds, period=self._cycle_s)
            seconds -= seconds[0]
            return Stamps(seconds, None, self._has_seconds)

        readings = []
        for candidate in possible_orders(self._dates, order):
            days = [parse_date(text, candidate) for text in self._dates]
            if (is_bad := np.array([day is None for day in days])[date]).any():
                raise refuse(int(rows[: is_bad.argmax()].sum()))
            readings.append(np.array([(day - EPOCH).days for day in days if day])[date])
        # Past midnight, only one order carries on to the next day.
        if len(readings) > 1 and len(self._dates) > 1:
            readings = [days for days in readings if np.abs(np.diff(days)).max() <= 1]
            if len(readings) != 1:
                raise ask_date_order(*cell(0))
        first_day = readings[0][0]
        start = self._moment(first_day * DAY_S + seconds[0]) if len(readings) == 1 else None
        if len(self._dates) > 1:
            for day, stop, count in zip(readings[0], np.cumsum(rows), rows, strict=True):
                seconds[stop - count : stop] += (day - first_day) * DAY_S
        seconds -= seconds[0]
        return Stamps(seconds, start, self._has_seconds)

    def _moment(self, epoch_s: float) -> datetime | None:
        if (moment := from_epoch(epoch_s + (self._offset_s or 0))) is None:
            return None
        zone = None if self._offset_s is None else timezone(timedelta(seconds=self._offset_s))
        return moment.replace(tzinfo=zone)


def _byte_span(match: re.Match[str], group: str | int) -> range:
    return range(*(len(match.string[: max(at, 0)].encode()) for at in match.span(group)))


def parse_moment(text: str, order: DateOrder | None = None) -> datetime | None:
    """Read one date and time from a file's header, if it can be read with certainty."""
    parser = StampParser()
    try:
        return parser.finish(parser(np.array([text.encode()])), order, lambda _: ("", "")).start
    except MeasurementError:
        return None

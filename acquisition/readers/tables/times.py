"""Parse dates and numeric times, in the spellings that loggers and spreadsheets write."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

import numpy as np

from acquisition.readers.options import DateOrder
from inspections.storage.measurements import FloatArray, NeedsInput

DAY_S = 86_400
EPOCH = date(1970, 1, 1)
EXCEL_EPOCH = date(1899, 12, 30)
STEP_SAMPLES = 200_000  # So many steps give their median closely enough.
MIN_SPAN_S = 0.05  # Bare times that span less may be shares of a day.
PAUSE_TICKS = 1.5  # A longer step between stamps has skipped a tick.

_ZEROS = str.maketrans("123456789", "0" * 9)
# It is matched against text whose digits have all been made zeros.
CLOCK = re.compile(
    r"T?(?P<first>00?0?):(?P<second>00)(?::(?P<third>00))?(?:[.,:](?P<fraction>0+))?"
    r"\s*(?:(?P<half>[AP])\.?\s?M\b\.?)?\s*(?P<zone>Z\b|UTC|GMT|[A-Z]{1,3}[SDE]T\b)?"
    r"\s*(?:(?P<sign>[-+])(?P<zone_hours>00):?(?P<zone_minutes>00)?)?",
    re.IGNORECASE,
)
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?|(\d\d)(\d\d))")


def parse_date(text: str, order: DateOrder) -> date | None:
    """Read a whole date, or nothing: a missing year or day is never filled in."""
    text = text.strip(" ,")
    try:
        if match := _YEAR_FIRST.fullmatch(text):
            return date(*(int(part) for part in match.groups() if part))
        if match := _YEAR_LAST.fullmatch(text):
            day, month, year = int(match[1]), int(match[3]), int(match[4])
            if order == "month_first":
                day, month = month, day
            return date(year if year > 99 else year + (2000 if year < 70 else 1900), month, day)
        if re.fullmatch(r"[2-7]\d{4}", text):  # A spreadsheet's count of days.
            return EXCEL_EPOCH + timedelta(days=int(text))
        if len(text) > 40 or not re.search("[a-z]{3}", text, re.IGNORECASE):
            return None
        from dateutil import parser  # Here, since few files name their months.

        one, other = (
            parser.parse(text, default=datetime(n, n, n, tzinfo=UTC), ignoretz=True).date()
            for n in (4, 8)
        )
    except (ValueError, OverflowError):
        return None
    return one if one == other else None


def possible_orders(texts: Iterable[str], given: DateOrder | None = None) -> list[DateOrder]:
    """Return both orders only if they read the dates differently and nothing tells them apart."""
    if given:
        return [given]
    matches = [match for text in texts if (match := _YEAR_LAST.fullmatch(text.strip(" ,")))]
    if any(int(match[1]) > 12 for match in matches):
        return ["day_first"]
    if any(int(match[3]) > 12 for match in matches):
        return ["month_first"]
    # Dates with full stops are written day first wherever they are used.
    if all(match[2] == "." or int(match[1]) == int(match[3]) for match in matches):
        return ["day_first"]
    return ["day_first", "month_first"]


def ask_date_order(place: str, text: str) -> NeedsInput:
    return NeedsInput(
        f"{place} holds the date {text}, which may have the day or the month first. "
        "Say which, or save the dates as year-month-day.",
        need="date_order",
        context={"choices": {"day_first": "Day first: 31/12", "month_first": "Month first: 12/31"}},
    )


def without_clock(text: str) -> str:
    match = CLOCK.search(text.translate(_ZEROS))
    return text[: match.start()] + text[match.end() :] if match else text


def unpack_date(packed: int) -> datetime | None:
    """Read the bit fields in which SPC and AvaSoft files keep a local date and time."""
    fields = (packed >> 20, packed >> 16 & 15, packed >> 11 & 31, packed >> 6 & 31, packed & 63)
    try:
        return datetime(*fields) if fields[0] > 1970 else None  # noqa: DTZ001
    except ValueError:
        return None


def from_epoch(seconds: float) -> datetime | None:
    try:
        return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=float(seconds))
    except OverflowError:
        return None


def epoch_unit_s(stamp: float) -> float | None:
    """Return the unit in which a number is a Unix time between 1990 and 2100, if there is one."""
    return next((unit for unit in (1, 1e-3, 1e-6, 1e-9) if 6.3e8 < stamp * unit < 4.1e9), None)


def median_step(steps: FloatArray) -> float:
    return float(np.median(_thinned(steps))) if steps.size else 0.0


def usual_step(stamps: FloatArray) -> tuple[float, bool]:
    """Give the median step between distinct stamps, and whether all of them differ."""
    if (stamps[1:] > stamps[:-1]).all():
        return median_step(_thinned(stamps[1:]) - _thinned(stamps[:-1])), True
    steps = np.diff(np.sort(stamps))
    return median_step(steps[steps > 0]), bool(steps.all())


def _thinned(values: FloatArray) -> FloatArray:
    return values[:: values.size // STEP_SAMPLES | 1]


def packed_clock_s(stamps: FloatArray) -> FloatArray | None:
    """Read 115959.9 as 11:59:59.9, if a leap from :59 to :00 shows that it is a time of day."""
    if (_thinned(stamps) % 100).max() >= 60:
        return None
    minutes, seconds = np.divmod(stamps % 1e6, 100)
    leaps = (seconds[:-1] >= 59) & (seconds[1:] < 1) & (np.diff(minutes) != 0)
    if seconds.max() >= 60 or not leaps.any():
        return None
    return np.unwrap(minutes // 100 * 3600 + minutes % 100 * 60 + seconds, period=DAY_S)


def are_seconds(stamps: FloatArray) -> bool:
    """Tell whether times with no unit can be taken as seconds.

    Whole steps may as well count rows or milliseconds, and a tiny span may be a share of a day.
    """
    return usual_step(stamps)[0] < 0.99 and not 0 < np.ptp(stamps) < MIN_SPAN_S


def spread_repeats(time_s: FloatArray) -> FloatArray:
    """Space out sorted samples that share a stamp, as when a clock is coarser than its logger."""
    is_new = time_s[1:] != time_s[:-1]
    if is_new.all() or not is_new.any():
        return time_s
    first = np.flatnonzero(np.r_[True, is_new])
    counts, steps = np.diff(first, append=time_s.size), np.diff(time_s[first])
    tick = median_step(steps)
    slots = np.maximum(counts, np.median(counts[1:-1]) if counts.size > 2 else counts.max())
    # The logger started part-way through the first tick after a pause.
    late = np.where(np.r_[True, steps > PAUSE_TICKS * tick], slots - counts, 0)
    spacing = np.minimum(np.r_[steps, tick], tick) / slots
    spread = np.arange(time_s.size, dtype=np.float64)
    spread -= np.repeat(first - late, counts)
    spread *= np.repeat(spacing, counts)
    return np.add(spread, time_s, out=spread)

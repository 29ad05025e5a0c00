"""The course of each channel in the sound welds of a procedure, and how an arc departs from it.

Only ratios and the temperature are compared: the brightness depends on the fibre's distance and
on how clean its window is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from analysis.numerics.baselines import leave_one_out_threshold, line_up
from analysis.numerics.plasma.channels import (
    METAL_FLOOR,
    SHARE_FLOOR,
    ArcChannels,
    Channel,
    Quantity,
)
from analysis.numerics.plasma.corrections import describe_both, same_pixels
from analysis.numerics.plasma.departures import SLOPE_REACH, Departure
from analysis.numerics.plasma.levels import local_scatter
from analysis.numerics.spread import MAD_TO_SIGMA
from inspections.storage.measurements import BoolArray, FloatArray
from inspections.storage.outcomes import Series

# Sound welds may differ by this much (in the logarithm), however alike the few in a baseline are.
LEAST_CHANGE = {
    Quantity.VAPOUR: 0.25,
    Quantity.CONTAMINANT: 0.35,
    Quantity.METAL: 0.3,
    Quantity.TEMPERATURE: 0.04,
}
ABSENT = {Quantity.CONTAMINANT: math.log(SHARE_FLOOR), Quantity.METAL: math.log(METAL_FLOOR)}
NEW_ELEMENT_CHANGE = 0.7  # A species that no member showed may have lain just under their noise.
# In standard deviations, at the least. It is more if members that are left out in turn typically
# come within this factor of it.
MIN_THRESHOLD, THRESHOLD_MARGIN = 4.0, 1.6
OUTLIER_SIGMAS = 5  # A member that lies further off must not widen the limits for the rest.
MAX_LENGTH_RATIO = 2.0  # An arc that much longer or shorter than the usual one is another job.
TIMING_S = 1.0  # Warm-up and downslope come so much sooner or later from weld to weld.
FLICKER_LAG_S = 0.15  # Long enough for the pool to move, and short beside a dab.
MIN_FLICKER = 0.01  # In the logarithm. Below it lies only the detector's noise.


@dataclass(frozen=True, eq=False, kw_only=True)
class LinedUpArc:
    """A member's arc on the baseline's own time axis. The arrays are (n_times, n_channels)."""

    logs: FloatArray  # NaN for a channel that the member lacks.
    values: FloatArray
    leeway: FloatArray  # (n_times, 1)
    scatter: FloatArray  # (n_channels,), along the seam
    flicker: float


@dataclass(frozen=True, eq=False, kw_only=True)
class UsualArc:
    """Each channel's level and spread at each moment. The arrays are (n_times, n_channels)."""

    time_s: FloatArray  # From 0 to the usual length of the arc.
    keys: tuple[str, ...]
    logs: FloatArray
    values: FloatArray
    spread: FloatArray  # The standard deviation to expect of a weld that is new.
    threshold: float = MIN_THRESHOLD
    rhythm_s: float
    flicker: float

    def fits(self, span_s: tuple[float, float]) -> bool:
        return bool(1 / MAX_LENGTH_RATIO <= np.ptp(span_s) / self.time_s[-1] <= MAX_LENGTH_RATIO)

    def read(
        self, table: FloatArray, time_s: FloatArray, span_s: tuple[float, float]
    ) -> FloatArray:
        """Read one of the baseline's (n_times,) columns at the same moments of another arc."""
        return np.interp(line_up(time_s, span_s, (0, self.time_s[-1])), self.time_s, table)

    def logs_at(self, arc: ArcChannels) -> dict[str, FloatArray]:
        columns = zip(self.keys, self.logs.T, strict=True)
        return {key: self.read(column, arc.time_s, arc.span_s) for key, column in columns}

    def departures(self, arc: ArcChannels) -> list[Departure]:
        departures = []
        for channel in filter(_is_compared, arc.channels):
            if channel.key in self.keys:
                usual, values, limit = (
                    self.read(table[:, self.keys.index(channel.key)], arc.time_s, arc.span_s)
                    for table in (self.logs, self.values, self.threshold * self.spread)
                )
            elif channel.quantity in ABSENT:
                usual, values, limit = (
                    np.full(arc.time_s.size, constant)
                    for constant in (ABSENT[channel.quantity], 0.0, NEW_ELEMENT_CHANGE)
                )
            else:
                continue
            # A dimmer recording than the members' has more noise than they taught.
            noise = self.threshold * channel.noise / math.sqrt(max(arc.rhythm, arc.span))
            departures.append(
                Departure(
                    channel=channel,
                    size=arc.smooth(channel.logs) - usual,
                    limit=np.maximum(limit, noise) + SLOPE_REACH * arc.dimming,
                    blur=arc.rhythm - 1,
                    baseline_values=values,
                )
            )
        return departures

    def flicker_ratio(self, arc: ArcChannels) -> float:
        return _flicker(arc) / max(self.flicker, MIN_FLICKER) if self.flicker else 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class SpectraBaseline:
    wavelength_nm: FloatArray
    response_known: bool
    species: tuple[str, ...]  # Those that most members show. Each weld is fitted for them.
    recipe: str  # The settings that the windowed channels and the bands hold for.
    usual: UsualArc
    band_names: tuple[str, ...]
    band_low: FloatArray  # (n_times, n_bands): the range of the members' profiles
    band_high: FloatArray
    false_alarms: BoolArray  # (n_members,): whether each is flagged by a baseline of the others

    def misfit(self, wavelength_nm: FloatArray, *, response_known: bool) -> str:
        """Say why a recording cannot be compared, or give ""."""
        if not same_pixels(self.wavelength_nm, wavelength_nm):
            theirs, ours = describe_both(self.wavelength_nm, wavelength_nm)
            return (
                f"it is from another spectrometer, with {theirs}, where this recording has {ours}"
            )
        if response_known != self.response_known:
            whose = "this recording" if response_known else "its welds"
            return f"an instrument response, which changes every share, is attached only to {whose}"
        return ""

    def for_recipe(self, recipe: str) -> "SpectraBaseline":
        """Under another recipe, keep only what was learned from the whole spectrum."""
        if recipe == self.recipe:
            return self
        keys = tuple("" if key.endswith("windows") else key for key in self.usual.keys)
        return replace(self, usual=replace(self.usual, keys=keys), band_names=())

    def with_band(self, series: Series, span_s: tuple[float, float]) -> Series:
        if series.name not in self.band_names:
            return series
        low, high = (
            self.usual.read(table[:, self.band_names.index(series.name)], series.axis, span_s)
            for table in (self.band_low, self.band_high)
        )
        return replace(series, usual_low=low, usual_high=high)


class ArcLearner:
    """Lines up the members' arcs once, and then learns from any subset of them."""

    def __init__(self, members: Sequence[Sequence[ArcChannels]], time_s: FloatArray) -> None:
        arcs = [arc for member in members for arc in member]
        self.time_s = time_s
        self.rhythm_s = float(
            np.median([(arc.rhythm > 1) * arc.rhythm * arc.step_s for arc in arcs])
        )
        self.channels = {one.key: one for arc in arcs for one in arc.channels}
        self.lined_up = [
            [self._line_up(arc.with_rhythm(self.rhythm_s)) for arc in member] for member in members
        ]

    def learn(self, members: Sequence[int]) -> UsualArc:
        threshold = leave_one_out_threshold(
            members, self._fit, self._score, margin=THRESHOLD_MARGIN, least=MIN_THRESHOLD
        )
        return replace(self._fit(members), threshold=threshold)

    def _line_up(self, arc: ArcChannels) -> LinedUpArc:
        at_s = line_up(self.time_s, (0, self.time_s[-1]), arc.span_s)
        own = {one.key: one for one in arc.channels}
        logs, values = np.full((2, at_s.size, len(self.channels)), np.nan)
        scatter = np.zeros(len(self.channels))
        for column, (key, channel) in enumerate(self.channels.items()):
            if key in own:
                smooth = arc.smooth(own[key].logs)
                logs[:, column] = np.interp(at_s, arc.time_s, smooth)
                values[:, column] = np.interp(at_s, arc.time_s, arc.smooth(own[key].values))
                scatter[column] = local_scatter(smooth, 2 * max(arc.rhythm, arc.span))
            elif channel.quantity is Quantity.CONTAMINANT:
                logs[:, column], values[:, column] = ABSENT[channel.quantity], 0
        leeway = SLOPE_REACH * np.interp(at_s, arc.time_s, arc.dimming)[:, np.newaxis]
        return LinedUpArc(
            logs=logs, values=values, leeway=leeway, scatter=scatter, flicker=_flicker(arc)
        )

    def _fit(self, members: Sequence[int]) -> UsualArc:
        arcs = [arc for member in members for arc in self.lined_up[member]]
        logs, values = np.array([(arc.logs, arc.values) for arc in arcs]).swapaxes(0, 1)
        scatter = np.array([arc.scatter for arc in arcs])
        width = max(1, round(TIMING_S / self.time_s[1]))
        keys, columns = [], []
        for column, (key, channel) in enumerate(self.channels.items()):
            if (seen := np.isfinite(logs[:, 0, column])).any():
                least = LEAST_CHANGE.get(channel.quantity, 0.0)
                level, spread = _level_and_spread(
                    logs[seen, :, column], float(np.median(scatter[seen, column])), least, width
                )
                keys.append(key)
                columns.append((level, np.median(values[seen, :, column], axis=0), spread))
        usual_logs, usual_values, spreads = np.transpose(columns, (1, 2, 0))
        return UsualArc(
            time_s=self.time_s,
            keys=tuple(keys),
            logs=usual_logs,
            values=usual_values,
            spread=spreads,
            rhythm_s=self.rhythm_s,
            flicker=float(np.median([arc.flicker for arc in arcs])),
        )

    def _score(self, usual: UsualArc, member: int) -> float:
        """Give the threshold at which the member would just be flagged."""
        columns = [list(self.channels).index(key) for key in usual.keys]
        compared = [_is_compared(self.channels[key]) for key in usual.keys]
        scores = (
            (abs(arc.logs[:, columns] - usual.logs) - arc.leeway)[:, compared]
            / usual.spread[:, compared]
            for arc in self.lined_up[member]
        )
        return max(float(np.nan_to_num(one).max(initial=0)) for one in scores)


def _level_and_spread(
    logs: FloatArray, scatter: float, least: float, width: int
) -> tuple[FloatArray, FloatArray]:
    """Learn one channel from (n_arcs, n_times): its spread between welds and within one."""
    offsets = np.median(logs - np.median(logs, axis=0), axis=1)
    typical = max(MAD_TO_SIGMA * float(np.median(abs(offsets))), least / MIN_THRESHOLD, scatter)
    kept = abs(offsets) <= OUTLIER_SIGMAS * typical + 1e-12
    offsets, count = offsets[kept] - offsets[kept].mean(), int(kept.sum())
    courses = logs[kept] - offsets[:, np.newaxis]
    level = uniform_filter1d(np.median(courses, axis=0), width, mode="nearest")
    between = offsets @ offsets / max(count - 1, 1)
    local = MAD_TO_SIGMA * uniform_filter1d(np.median(abs(courses - level), axis=0), 2 * width)
    spread = np.sqrt((between + np.maximum(local, scatter) ** 2) * (1 + 1 / count))
    # Where the level changes fast, a weld that is a little early or late lies far from it.
    timing = (maximum_filter1d(level, 2 * width + 1) - minimum_filter1d(level, 2 * width + 1)) / 2
    floor = least * (1 + 1 / count) / MIN_THRESHOLD
    return level, np.maximum(np.hypot(spread, timing / MIN_THRESHOLD), floor)


def _is_compared(channel: Channel) -> bool:
    return channel.quantity in LEAST_CHANGE and not channel.windowed


def _flicker(arc: ArcChannels) -> float:
    """Give how restless the vapour is, or 0 if the arc shows none."""
    if not (vapour := arc.first(Quantity.VAPOUR)):
        return 0.0
    lag = min(max(1, round(FLICKER_LAG_S / arc.step_s)), vapour.logs.size - 1)
    return float(np.median(abs(vapour.logs[lag:] - vapour.logs[:-lag])))

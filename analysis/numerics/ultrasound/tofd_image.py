"""Prepare a TOFD group for reading: straighten it, and measure its noise and its two waves.

The usual A-scan is not subtracted from what lies between the waves, since a flaw may fill most
of a short scan, and lack of penetration all of a long one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np

from analysis.numerics.ultrasound.coverage import COUPLED_QUANTILE, COUPLING_LOSS_DB
from analysis.numerics.ultrasound.standing_waves import (
    BScan,
    StandingWaves,
    Wave,
    find_standing_waves,
    heights_of,
    sample_at,
    straighten,
)
from analysis.numerics.ultrasound.survey import BLOCK_SAMPLES, noise_level
from inspections.storage.measurements import BoolArray, FloatArray, MeasurementError, ScanGroup

MOST_SAMPLES = 100_000_000  # 100 m at 1 mm with 1,000 samples each, which takes about 1 GB.
SECTION_ROWS = 2000  # Matched with one usual A-scan, so that slow drift does not count.
RINGING_PERIODS = 1.1  # After its centre, the lateral wave hides this much.
FRONT_SHARE = 0.35  # Of the back wall's height: its first full swing passes this.
FRONT_PERIODS = 0.55  # Before that swing, the back wall begins to rise.
DYNAMIC_RANGE = 200  # 46 dB: noise is never taken to lie further under the higher wave.
SOUND_QUANTILE = 0.25  # Of a wave's delays: a flaw only ever delays it.
JITTER_QUANTILES = (0.1, 0.35)  # Of its delays. A normal spread has 0.9 deviations between them.
JITTER_DEVIATIONS = 5.0  # A delay must pass this many.
LATERAL_DELAY_PERIODS = 0.04  # The least that counts: grain noise moves it a quarter as far.
LOST_SHARE = 0.5  # Of a wave's strength, beside the other wave's: it is interrupted.


@dataclass(frozen=True, eq=False, kw_only=True)
class TofdImage:
    """Arrays are (n_positions,). A change is 1 where it begins to count, and 0 on sound metal."""

    heights: BScan  # The straightened envelope between the waves, and 0 elsewhere.
    noise_percent: FloatArray  # RMS, between the waves.
    period: FloatArray  # Of the pulse, in samples.
    delay: FloatArray  # The samples by which straightening moved each A-scan earlier.
    late: FloatArray  # The samples by which the lateral wave comes after it is due.
    lateral_percent: FloatArray
    lateral_sample: FloatArray
    lateral_change: FloatArray  # Its delay or its loss.
    back_wall_percent: FloatArray
    back_wall_sample: FloatArray
    back_wall_delay: FloatArray  # In periods. It also follows the thickness.
    back_wall_loss: FloatArray
    has_waves: BoolArray
    coupled: BoolArray


def read_b_scan(group: ScanGroup) -> BScan:
    """Read a whole group, in the file's order. A-scans that were not recorded are zeros."""
    positions, _, samples = group.amplitude.shape
    if positions * samples > MOST_SAMPLES:
        raise MeasurementError(
            f"The TOFD scan has {positions * samples:,} samples, over the limit of "
            f"{MOST_SAMPLES:,}. Save it in shorter lengths."
        )
    b_scan = np.empty((positions, samples), dtype=np.float32)
    step = max(BLOCK_SAMPLES // samples, 1)
    for start in range(0, positions, step):
        b_scan[start : start + step] = group.amplitude[start : start + step][:, 0]
    b_scan[~np.isfinite(b_scan).all(axis=1)] = 0
    if group.has_data is not None:
        b_scan[~group.has_data[:, 0]] = 0
    return b_scan


def prepare(group: ScanGroup, b_scan: BScan, report: Callable[[float], None]) -> TofdImage:
    """Prepare a B-scan, in order of travel, section by section. Its memory is used for that."""
    sections = []
    count = math.ceil(len(b_scan) / SECTION_ROWS)
    for section in np.array_split(b_scan, count):
        sections.append(_prepare_section(group, section))
        report(len(sections) / count)
    names = (each.name for each in fields(TofdImage) if each.name != "heights")
    traces = {name: np.concatenate([getattr(each, name) for each in sections]) for name in names}
    return TofdImage(heights=b_scan, **traces)


def _prepare_section(group: ScanGroup, b_scan: BScan) -> TofdImage:
    waves, zeros = find_standing_waves(group, b_scan), np.zeros(len(b_scan))
    common = zeros if waves.common_delay is None else waves.common_delay
    straight = straighten(b_scan, common)
    between = _between_waves(straight, waves, common)
    heights = heights_of(group, straight * between) * between

    absent = Wave(0.0, 0.0, common, zeros + 1)
    lateral, back_wall = waves.lateral or absent, waves.back_wall or absent
    present = [wave for wave in (waves.lateral, waves.back_wall) if wave]
    strengths = [_over_sound(wave.strength) for wave in (lateral, back_wall)]
    coupling = np.max([_over_sound(wave.strength) for wave in present or [absent]], axis=0)
    coupled = coupling >= 10 ** (-COUPLING_LOSS_DB / 20)
    lateral_loss, back_wall_loss = (
        (1 - strength / coupling.clip(1e-3, 1)).clip(0) / LOST_SHARE for strength in strengths
    )
    # With only one wave, the couplant's delay cannot be told from a flaw's.
    lateral_delay, back_wall_delay = (
        (wave.delay - common) / waves.period * (len(present) == 2) for wave in (lateral, back_wall)
    )
    speckle = heights[between & (coupled & b_scan.any(axis=1))[:, np.newaxis]]
    floor = max(lateral.height_percent, back_wall.height_percent, 1) / DYNAMIC_RANGE
    has_time_base = waves.lateral and group.probe_separation_mm is not None
    b_scan[:] = heights
    return TofdImage(
        heights=b_scan,
        noise_percent=zeros + max(float(noise_level(speckle)) if speckle.size else 0, floor),
        period=zeros + waves.period,
        delay=common,
        late=zeros + (lateral.sample - sample_at(group, 0) if has_time_base else 0),
        lateral_percent=zeros + lateral.height_percent,
        lateral_sample=zeros + lateral.sample,
        lateral_change=np.maximum(_delay_change(lateral_delay), lateral_loss),
        back_wall_percent=zeros + back_wall.height_percent,
        back_wall_sample=zeros + back_wall.sample,
        back_wall_delay=back_wall_delay,
        back_wall_loss=back_wall_loss,
        has_waves=np.full(len(b_scan), bool(present)),
        coupled=coupled,
    )


def _between_waves(straight: BScan, waves: StandingWaves, common: FloatArray) -> BoolArray:
    """Mark the samples after the lateral wave's ringing and before the back wall's front."""
    sample = np.arange(straight.shape[1])
    between = np.ones(straight.shape, dtype=bool)
    if waves.lateral:
        between &= sample > waves.lateral.sample + RINGING_PERIODS * waves.period
    if wall := waves.back_wall:
        delay = wall.delay - common
        delay -= np.quantile(delay, SOUND_QUANTILE)
        usual = np.median(np.abs(straight[delay <= 0]), axis=0)
        usual *= sample > wall.sample - 2 * waves.period
        front = (usual >= FRONT_SHARE * usual.max()).argmax() - FRONT_PERIODS * waves.period
        between &= sample < front + np.minimum(delay, 0)[:, np.newaxis]
    return between


def _over_sound(strength: FloatArray) -> FloatArray:
    return strength / max(float(np.quantile(strength, COUPLED_QUANTILE)), 1e-3)


def _delay_change(delay_periods: FloatArray) -> FloatArray:
    low, sound, high = np.quantile(delay_periods, sorted((*JITTER_QUANTILES, SOUND_QUANTILE)))
    least = max(LATERAL_DELAY_PERIODS, JITTER_DEVIATIONS * (high - low))
    return (delay_periods - sound).clip(0) / least

"""Find and size the flaws of a TOFD group.

An embedded flaw adds tip echoes between the lateral wave and the back wall. One that breaks the
near surface delays or interrupts the lateral wave, and one that breaks the far surface does the
same to the back wall.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.spread import MAD_TO_SIGMA
from analysis.numerics.ultrasound.coverage import LOST_COUPLING, NO_DATA, usual_step
from analysis.numerics.ultrasound.detection import Suggestion, rising_axis
from analysis.numerics.ultrasound.geometry import locate
from analysis.numerics.ultrasound.results import Extent, GroupResult, Reflector
from analysis.numerics.ultrasound.settings import ScanSettings
from analysis.numerics.ultrasound.sizing import Stretch, find_stretches
from analysis.numerics.ultrasound.tofd_image import TofdImage, prepare, read_b_scan
from inspections.storage.measurements import FloatArray, ScanGroup

NO_TYPE = Suggestion(why_not="TOFD echoes are not classified.")
NO_WAVES = "Neither the lateral wave nor the back wall was found."
FEWER_SAMPLES_DB = 3.0  # Off the threshold: speckle has far fewer chances here than in a sector.
LONG_ECHO_MM = 15.0  # An echo this long outlasts a grain's, which stays for about half of it.
LONG_ECHO_DB = 3.0  # Off the threshold, for such an echo.
AVERAGED_MM = 2.0  # Of travel: well under the beam's width, so it costs no resolution.
END_SHARE = 0.1  # A tip's strength says little of its flaw, which ends where it fades by 20 dB.
SAG_PERIODS = 0.1  # The least delay of the back wall under a tip that shows a break.
SAG_DEVIATIONS = 4.0  # Of the back wall's delay elsewhere, where it follows the thickness.
SOUND_ROWS = 50  # The fewest from which that deviation can be told.
FULL_CHANGE = 2.0  # A wave that is wholly lost. No greater change may shorten a flaw.
TIP_SHARE = 0.25  # Of the highest tip: what is 12 dB lower is its ringing.
TIP_PERIODS = 0.7  # Closer peaks are one pulse.
SAME_FLAW_SHARE = 0.5  # Of their length: tips and disturbed waves that overlap so are one flaw.


@dataclass(eq=False)
class _Flaw:
    """What shows a flaw. Each is a stretch, in units of its own."""

    tip: Stretch | None = None
    near: Stretch | None = None  # In the lateral wave.
    far: Stretch | None = None  # In the back wall.

    @property
    def signs(self) -> list[Stretch]:
        return [each for each in (self.tip, self.near, self.far) if each]


def analyse_tofd(
    group: ScanGroup, settings: ScanSettings, report: Callable[[float], None]
) -> GroupResult:
    order, axis = rising_axis(group)
    b_scan = read_b_scan(group)[order]
    recorded = np.count_nonzero(b_scan, axis=1) > 0
    peak_percent = float(max(b_scan.max(), -b_scan.min()))
    image = prepare(group, b_scan, report)
    coupled = image.coupled & (True if group.synchronised is None else group.synchronised[order, 0])
    seen = recorded & coupled & image.has_waves
    image.heights[~seen] = 0

    threshold = image.noise_percent * 10 ** ((settings.over_noise_db - FEWER_SAMPLES_DB) / 20)
    if settings.threshold_percent is not None:
        threshold[:] = settings.threshold_percent
    flaws = [_Flaw(tip) for tip in _tip_stretches(axis, image, threshold, settings)]
    for side, change in (("near", image.lateral_change), ("far", image.back_wall_loss)):
        for broken in _changed_stretches(axis, change * seen, settings):
            same = next((flaw for flaw in flaws if _overlap(flaw.signs[0], broken, min)), None)
            if same is None:
                flaws.append(same := _Flaw())
            setattr(same, side, getattr(same, side) or broken)

    notes = [
        "Gate: between the lateral wave and the back wall, and those waves themselves. "
        f"Threshold: {np.median(threshold):.1f} % of screen height. "
        "Tips end at -20 dB, or in the noise.",
        "Each wave hides a shallow zone, where a flaw shows only if it breaks the surface.",
    ]
    if group.probe_separation_mm is None:
        notes.append("The time base is unknown, so TOFD gives no depths or heights.")
    return GroupResult(
        axis=axis,
        height_percent=image.heights.max(axis=1),
        blind={
            NO_DATA: ~recorded,
            NO_WAVES: recorded & ~image.has_waves,
            LOST_COUPLING: recorded & image.has_waves & ~coupled,
        },
        peak_percent=peak_percent,
        reflectors=[_reflector(group, order, axis, image, flaw) for flaw in flaws],
        notes=notes,
    )


def _layer_samples(image: TofdImage) -> int:
    return round(float(np.median(image.period)) / 2)


def _tip_stretches(
    axis: FloatArray, image: TofdImage, threshold: FloatArray, settings: ScanSettings
) -> list[Stretch]:
    """Find the echoes between the waves, in layers of half a period."""
    edges = np.arange(0, image.heights.shape[1], _layer_samples(image))
    layers = np.maximum.reduceat(image.heights, edges, axis=1)
    strength = _running_mean(layers, axis, AVERAGED_MM)
    if settings.threshold_percent is None:
        lasting = np.minimum.reduce([strength, _running_mean(layers, axis, LONG_ECHO_MM)])
        excess = np.maximum(strength, lasting * 10 ** (LONG_ECHO_DB / 20))
    else:
        excess = strength
    excess = (excess / threshold[:, np.newaxis]).astype(np.float32)
    noise = image.noise_percent / 10 ** (FEWER_SAMPLES_DB / 20)
    tips: list[Stretch] = []
    for tip in find_stretches(
        axis, strength, excess, noise, join_mm=settings.join_mm, end_share=END_SHARE
    ):
        if other := next((other for other in tips if _overlap(other, tip, max)), None):
            other.merge(tip)  # A flaw's weaker tip may be seen much further than its stronger.
        else:
            tips.append(tip)
    return tips


def _changed_stretches(
    axis: FloatArray, change: FloatArray, settings: ScanSettings
) -> list[Stretch]:
    profile = _running_mean(change.clip(0, FULL_CHANGE)[:, np.newaxis], axis, AVERAGED_MM)
    return find_stretches(axis, profile, profile, np.zeros(axis.size), join_mm=settings.join_mm)


def _running_mean(values: NDArray[Any], axis: FloatArray, span_mm: float) -> NDArray[np.float32]:
    """Average (n_positions, n) along the travel. Beyond the scan's ends there is no echo."""
    half = min(int(span_mm / usual_step(axis) / 2), axis.size)
    sums = np.cumsum(np.pad(values, ((half + 1, half), (0, 0))), axis=0, dtype=np.float64)
    return ((sums[2 * half + 1 :] - sums[: axis.size]) / (2 * half + 1)).astype(np.float32)


def _overlap(one: Stretch, other: Stretch, of: Callable[[float, float], float]) -> bool:
    """Whether they share enough of the shorter's length (`min`) or of the longer's (`max`)."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared >= SAME_FLAW_SHARE * of(one.end - one.start, other.end - other.start)


def _tip_samples(image: TofdImage, tip: Stretch, axis: FloatArray) -> list[float]:
    """The times of a flaw's tip echoes, rising, where the flaw is at its clearest."""
    rows = np.abs(axis - axis[tip.row]) <= AVERAGED_MM
    heights = image.heights[rows].mean(axis=0)
    layer = np.arange(heights.size) // _layer_samples(image)
    left = np.where(np.isin(layer, list(tip.layers)), heights, 0)
    reach, least = math.ceil(TIP_PERIODS * image.period[tip.row]), TIP_SHARE * left.max()
    least = min(max(least, tip.height_percent / tip.excess), left.max())
    samples: list[float] = []
    while left.max() >= least and left.max() > 0:
        peak = int(left.argmax())
        near = slice(max(peak - reach, 0), peak + reach + 1)
        if not samples or heights[peak] >= heights[near].max():
            weights = np.maximum(heights[near] - 0.8 * heights[peak], 0)
            samples.append(float(np.average(np.arange(heights.size)[near], weights=weights)))
        left[near] = 0
    return sorted(samples)


def _back_wall_sags(image: TofdImage, stretch: Stretch) -> bool:
    """Whether the back wall comes later under a stretch than at both its ends."""
    delay, length = image.back_wall_delay, stretch.last - stretch.first + 1
    under = delay[stretch.first : stretch.last + 1]
    before = delay[max(stretch.first - length // 4, 0) : stretch.first + 1].min()
    after = delay[stretch.last : stretch.last + length // 4 + 1].min()
    elsewhere = np.delete(delay, np.s_[stretch.first : stretch.last + 1])
    wander = np.median(np.abs(elsewhere - np.median(elsewhere))) if elsewhere.size else 0
    least = SAG_DEVIATIONS * MAD_TO_SIGMA * wander * (elsewhere.size >= SOUND_ROWS)
    return bool(np.median(under) - max(before, after) >= max(least, SAG_PERIODS))


def _reflector(
    group: ScanGroup, order: NDArray[np.intp], axis: FloatArray, image: TofdImage, flaw: _Flaw
) -> Reflector:
    main, thickness_mm = flaw.signs[0], group.thickness_mm
    samples = _tip_samples(image, flaw.tip, axis) if flaw.tip else []
    delayed = _back_wall_sags(image, main)
    # A flaw with two tips is embedded, though its shadow may fall on either wave.
    breaks_near = bool(flaw.near) and len(samples) < 2
    breaks_far = (bool(flaw.far) or (delayed and not flaw.near)) and len(samples) < 2

    if flaw.tip:
        height_percent, sample = flaw.tip.height_percent, samples[0]
        tips = "Two tip echoes" if len(samples) > 1 else "A tip echo"
        evidence = [
            f"{tips} of {height_percent:.0f} % between the lateral wave and the back wall, "
            f"{20 * math.log10(main.excess):.0f} dB over the threshold."
        ]
    elif flaw.near:
        height_percent, sample = image.lateral_percent[main.row], image.lateral_sample[main.row]
        evidence = []
    else:
        height_percent, sample = image.back_wall_percent[main.row], image.back_wall_sample[main.row]
        evidence = []
    if breaks_near:
        evidence.append("The lateral wave is delayed or weakened: it may break the near surface.")
    if breaks_far:
        evidence.append("The back wall is delayed or weakened: it may break the far surface.")

    depths_mm, extent = [], Extent()
    if group.probe_separation_mm is not None:
        tips_mm = locate(group, 0, np.array(samples) - image.late[main.row]).depth_mm
        depths_mm = [0.0] * breaks_near + np.minimum(tips_mm, thickness_mm or np.inf).tolist()
        depths_mm += [thickness_mm] if breaks_far and thickness_mm else []
    if len(depths_mm) > 1:
        extent = Extent(depths_mm[0], depths_mm[-1], "tofd")
        evidence.append(f"It reaches from {depths_mm[0]:.1f} to {depths_mm[-1]:.1f} mm deep.")
    elif depths_mm and not flaw.tip:
        extent = replace(extent, **{"top_mm" if breaks_near else "bottom_mm": depths_mm[0]})
    spans = flaw.signs if breaks_near or breaks_far else [main]
    if len(samples) > 1:  # One tip may be seen further than the other.
        spans += [each for each in main.secondary if each.height_percent >= main.height_percent / 2]
    return Reflector(
        start=min(each.start for each in spans),
        end=max(each.end for each in spans),
        position=int(order[main.row]),
        beam=0,
        sample=round(np.clip(sample + image.delay[main.row], 0, image.heights.shape[1] - 1)),
        height_percent=float(height_percent),
        excess=main.excess,
        depth_mm=(depths_mm[0] + depths_mm[-1]) / 2 if depths_mm else None,
        ahead_mm=0.0 if group.along_mm is None else float(group.along_mm[0]),
        extent=extent,
        suggestion=NO_TYPE,
        evidence=evidence,
    )

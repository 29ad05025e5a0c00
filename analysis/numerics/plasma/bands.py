"""Select the wavelength bands that best separate sound frames from flawed, and test them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.plasma.corrections import same_pixels
from analysis.numerics.plasma.frame import line_at
from analysis.numerics.plasma.model import NoFitError, PlasmaModel, choose_species
from analysis.numerics.plasma.profiles import Profiler
from analysis.numerics.plasma.settings import Window
from analysis.numerics.sffs import ClassDistance, Distance, select_bands
from inspections.storage.measurements import BoolArray, FloatArray, MeasurementError

HALF_WINDOW_NM = 5.0  # The paper turns its band at 344.15 nm into the window 340-350 nm.
MIN_FRAMES = 10  # Of each class.
MIN_STRETCHES_HELD_OUT = 3
TRAINING_SHARE, TEST_SHARE = 0.6, 0.3  # Of a stretch that is split. The rest keeps them apart.
MIN_LINE_SHARE, MAX_LINES_NAMED = 0.1, 3  # A line with less of a band's light does not explain it.


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    model: PlasmaModel  # Of its recording, over the whole range.
    counts: NDArray[Any]  # (n_frames, n_pixels), in time order
    flawed: bool


@dataclass(frozen=True)
class Separation:
    """How far apart one signal puts the sound and flawed frames that were held out."""

    distance: float  # Between the means, in pooled standard deviations. Negative if reversed.
    auc: float  # The chance that a flawed frame scores above a sound one.


@dataclass(frozen=True)
class Band:
    wavelength_nm: float
    lines: tuple[str, ...]  # Strongest first. None in the continuum.
    change: float  # Flawed over sound, less one.
    separation: Separation  # Of this band together with those ranked above it.


@dataclass(frozen=True, kw_only=True)
class BandStudy:
    bands: tuple[Band, ...]
    windows: tuple[Window, ...]
    held_out: str  # How the frames were split, in a sentence.
    frames: dict[str, int]
    species: str  # Whose participation in the windows tells the classes apart best, or "".
    before: Separation | None  # Of that participation over the whole range,
    after: Separation | None  # and in the windows.


def study_bands(examples: Sequence[LabelledFrames], count: int, distance: Distance) -> BandStudy:
    """Select bands on some of the frames, and measure them on the others."""
    examples = _with_arc(examples)
    flawed = np.array([one.flawed for one in examples for _ in one.counts], bool)
    if min(flawed.sum(), (~flawed).sum()) < MIN_FRAMES:
        raise MeasurementError(
            f"The stretches hold {(~flawed).sum()} sound and {flawed.sum()} flawed frames with an "
            f"arc. Mark at least {MIN_FRAMES} of each."
        )
    training, test, held_out = _split(examples)
    pixels = _common_pixels([one.model for one in examples])
    # Each frame is scaled to the same light, or the bands would only tell bright from dim.
    frames = np.vstack([one.model.correct(one.counts)[:, pixels] for one in examples])
    frames /= frames.mean(axis=1, keepdims=True)
    sound_frames, flawed_frames = frames[training & ~flawed], frames[training & flawed]
    chosen = select_bands(sound_frames, flawed_frames, count, distance=distance)

    classes = ClassDistance(sound_frames[:, chosen], flawed_frames[:, chosen])
    shown = next(one for one in examples if one.flawed)
    bands = []
    for rank, band in enumerate(chosen):
        signal = frames[:, chosen[: rank + 1]] @ classes.discriminant(list(range(rank + 1)))
        bands.append(
            Band(
                wavelength_nm=float(shown.model.wavelength_nm[pixels[band]]),
                lines=_lines_in(examples, pixels[band]),
                change=float(classes.difference[rank] / max(sound_frames[:, band].mean(), 0.01)),
                separation=_separation(signal[test], flawed[test]),
            )
        )
    windows = _windows([band.wavelength_nm for band in bands])

    whole, narrow = _shares(examples, ()), _shares(examples, windows)
    seen = {name: _separation(share[training], flawed[training]) for name, share in narrow.items()}
    species = max(seen, key=lambda name: abs(seen[name].distance), default="")
    before = after = None
    if species:
        before, after = (
            _held_out(share[species], flawed, training, test) for share in (whole, narrow)
        )
    parts = {"training": training, "test": test}
    return BandStudy(
        bands=tuple(bands),
        windows=windows,
        held_out=held_out,
        frames={
            f"{kind}_{part}": int((own & among).sum())
            for kind, own in (("sound", ~flawed), ("flawed", flawed))
            for part, among in parts.items()
        },
        species=species,
        before=before,
        after=after,
    )


def participation(
    model: PlasmaModel, counts: NDArray[Any], windows: tuple[Window, ...]
) -> dict[str, FloatArray]:
    """Give each species' share of the frames in these windows; none if no species has lines."""
    try:
        model = choose_species(model, replace(model.settings, windows=windows))
    except NoFitError:
        return {}
    return dict(zip(model.fitted, Profiler(model).profile(counts).shares.T, strict=True))


def _with_arc(examples: Sequence[LabelledFrames]) -> list[LabelledFrames]:
    profilers = {model: Profiler(model) for model in {one.model for one in examples}}
    lit = (
        replace(one, counts=one.counts[profilers[one.model].profile(one.counts).lit])
        for one in examples
        if len(one.counts)
    )
    return [one for one in lit if len(one.counts)]


def _common_pixels(models: list[PlasmaModel]) -> NDArray[np.intp]:
    for model in models:
        if not same_pixels(model.wavelength_nm, models[0].wavelength_nm):
            raise MeasurementError(
                "The recordings are from different spectrometers, so their pixels are not the same "
                "bands. Choose recordings from one."
            )
    return np.flatnonzero(np.all([model.calibrated for model in models], axis=0))


def _split(examples: list[LabelledFrames]) -> tuple[BoolArray, BoolArray, str]:
    """Hold out whole stretches where a class has enough, since neighbouring frames are alike."""
    training, test, ways = {}, {}, []
    for flawed, word in ((False, "sound"), (True, "flawed")):
        own = [one for one in examples if one.flawed == flawed]
        whole = sum(len(one.counts) >= MIN_FRAMES / 2 for one in own) >= MIN_STRETCHES_HELD_OUT
        ways.append(f"every third {word} stretch" if whole else f"the end of each {word} stretch")
        places = np.arange(sum(len(one.counts) for one in own))
        for rank, one in enumerate(sorted(own, key=lambda one: -len(one.counts))):
            along = (places[: len(one.counts)] + 0.5) / len(one.counts)
            test[one] = np.full(along.size, rank % 3 == 1) if whole else along > 1 - TEST_SHARE
            training[one] = ~test[one] if whole else along < TRAINING_SHARE
    return (
        np.concatenate([training[one] for one in examples]),
        np.concatenate([test[one] for one in examples]),
        f"Held out for the test: {ways[0]} and {ways[1]}.",
    )


def _separation(signal: FloatArray, flawed: BoolArray) -> Separation:
    high, low = signal[flawed], np.sort(signal[~flawed])
    if not high.size or not low.size:
        raise MeasurementError("The stretches are too short to hold frames out. Mark longer ones.")
    spread = math.sqrt((high.var() + low.var()) / 2) or 1e-9
    below = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return Separation(
        float((high.mean() - low.mean()) / spread), float(below.mean() / 2 / low.size)
    )


def _held_out(
    share: FloatArray, flawed: BoolArray, training: BoolArray, test: BoolArray
) -> Separation:
    direction = math.copysign(1, _separation(share[training], flawed[training]).distance)
    return _separation(direction * share[test], flawed[test])


def _shares(examples: list[LabelledFrames], windows: tuple[Window, ...]) -> dict[str, FloatArray]:
    """Give each species' share of all the frames. Where a recording lacks it, that is 0."""
    shares: dict[str, FloatArray] = {}
    first, total = 0, sum(len(one.counts) for one in examples)
    for model, own in groupby(examples, lambda one: one.model):
        counts = np.vstack([one.counts for one in own])
        for name, values in participation(model, counts, windows).items():
            shares.setdefault(name, np.zeros(total))[first : first + len(counts)] = values
        first += len(counts)
    return shares


def _lines_in(examples: list[LabelledFrames], pixel: int) -> tuple[str, ...]:
    """Name the lines that give the pixel a fair part of its light, when sound or when flawed."""
    light: dict[str, float] = {}
    for one in {(example.model, example.flawed): example for example in examples}.values():
        model = one.model
        spectrum = model.correct(one.counts.mean(axis=0))[model.window]
        column = np.count_nonzero(model.window[:pixel])
        amounts = np.linalg.lstsq(model.rows.T, spectrum)[0]
        parts = amounts * model.shapes[:, column] / max(spectrum[column], 1e-9)
        for name, part in zip(model.fitted, parts, strict=True):
            if part > MIN_LINE_SHARE and (line := line_at(model, name, pixel)):
                light[str(line)] = max(part, light.get(str(line), 0))
    return tuple(sorted(light, key=light.__getitem__, reverse=True)[:MAX_LINES_NAMED])


def _windows(centres_nm: list[float]) -> tuple[Window, ...]:
    windows: list[Window] = []
    for centre in sorted(centres_nm):
        low, high = round(centre - HALF_WINDOW_NM, 0), round(centre + HALF_WINDOW_NM, 0)
        if windows and low <= windows[-1][1]:
            low = windows.pop()[0]
        windows.append((low, high))
    return tuple(windows)

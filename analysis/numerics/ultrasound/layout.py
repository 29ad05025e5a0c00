"""Work out what depends on a group's set-up alone: coordinates, gate, layers and zones.

Training searches hundreds of images of one set-up, so the last few layouts are cached.
What does not depend on where the probe stands has a cache of its own.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.ultrasound.gate import gate_mask
from analysis.numerics.ultrasound.geometry import Places, locate_all
from analysis.numerics.ultrasound.root_and_cap import BeadZone, bead_zones
from analysis.numerics.ultrasound.settings import ScanSettings
from inspections.storage.measurements import ScanGroup

LAYER_MM = 2.0  # Of depth in the side view: about the height of one echo.
MOST_LAYERS = 200  # Bounds the side view's size where the thickness is unknown.
NOISE_ZONES = 4  # Along the sound path, as time-corrected gain lifts the noise with it.
NOISE_SAMPLES = 256  # Taken from each zone at each position.


class CellMaxima:
    """Finds the highest sample in each cell of an image, where a cell is any set of samples.

    Gathering scattered samples is the slowest step of a survey. Most lie in runs along a beam,
    which are covered exactly by overlapping windows of four, so a quarter as many are gathered.
    """

    def __init__(self, cell: NDArray[np.intp]) -> None:
        """cell is (n_pixels,), and -1 for a sample in none."""
        edges = np.flatnonzero(np.diff(cell, prepend=-2, append=-2))
        lengths = np.diff(edges)
        place = np.arange(cell.size) - np.repeat(edges[:-1], lengths)
        length = np.repeat(lengths, lengths)
        starts_window = (place == length - 4) | ((place % 4 == 0) & (place < length - 4))
        self._plans = []
        for chosen in (length < 4, starts_window):
            picks = np.flatnonzero(chosen & (cell >= 0))
            picks = picks[np.argsort(cell[picks], kind="stable")]
            self._plans.append((picks, *np.unique(cell[picks], return_index=True)))

    def write_highest(
        self, images: NDArray[Any], out: NDArray[np.float32], scratch: NDArray[Any]
    ) -> None:
        """Raise (n_images, n_cells) to the maxima of (n_images, n_pixels).

        scratch is like two stacked `images`. Fresh memory would cost more than the work.
        """
        pairs, fours = scratch
        np.maximum(images[:, :-1], images[:, 1:], out=pairs[:, :-1])
        np.maximum(pairs[:, :-2], pairs[:, 2:], out=fours[:, :-2])
        for source, (picks, cells, starts) in zip((images, fours), self._plans, strict=True):
            if picks.size:
                highest = np.maximum.reduceat(source.take(picks, axis=1), starts, axis=1)
                out[:, cells] = np.maximum(out[:, cells], highest)


class Layout:
    """How an image is divided. A cell is one layer of depth within one zone of sound path."""

    def __init__(self, group: ScanGroup, settings: ScanSettings) -> None:
        self._group = group
        places, layer, by_path = _probe_relative(_SetUp.of(replace(group, exit_mm=None)))
        if group.exit_mm is not None and group.technique != "tofd":
            places = replace(places, offset_mm=places.offset_mm + group.exit_mm[:, np.newaxis])
        self.places = places
        self.gate = gate = gate_mask(group, places, settings)
        # (n_beams, n_samples), each sample's layer; -1 outside the gate
        self.layer = np.where(gate, layer, -1)
        self.layers = max(self.layer.max() + 1, 1)

        gated = by_path[gate.take(by_path)]
        self.zones = int(np.clip(gated.size // (2 * NOISE_SAMPLES), 1, NOISE_ZONES))
        zone = np.arange(gated.size) * self.zones // max(gated.size, 1)
        self.cell = np.full(gate.size, -1)
        self.cell[gated] = zone * self.layers + layer.take(gated)
        # A narrow gate can be filled by one echo, so its noise is taken from the whole image.
        pool = gated if gated.size >= 2 * NOISE_SAMPLES else np.arange(gate.size)
        picks = np.linspace(0, pool.size - 1, self.zones * NOISE_SAMPLES).astype(np.intp)
        self.noise_pixels = pool[picks]

    def write_highest(
        self, images: NDArray[Any], out: NDArray[np.float32], scratch: NDArray[Any]
    ) -> None:
        """As `CellMaxima.write_highest`, whose plan does not pay for one image alone."""
        if len(images) > 1:
            self._maxima.write_highest(images, out, scratch)
        else:
            gated = np.flatnonzero(self.gate)
            np.maximum.at(out[0], self.cell[gated], images[0, gated].astype(np.float32))

    @cached_property
    def _maxima(self) -> CellMaxima:
        return CellMaxima(self.cell)

    @cached_property
    def beads(self) -> list[BeadZone]:
        return bead_zones(self._group, self.places, self.gate)


@dataclass(frozen=True)
class _SetUp:
    """A group without its data, which compares by value."""

    key: tuple[Any, ...]
    group: ScanGroup = field(compare=False)

    @classmethod
    def of(cls, group: ScanGroup) -> "_SetUp":
        image = np.broadcast_to(0, (1, *group.amplitude.shape[1:]))
        bare = replace(group, amplitude=image, position_mm=None, has_data=None, synchronised=None)
        values = (value for value in vars(bare).values() if value is not image)
        key = (value.tobytes() if isinstance(value, np.ndarray) else value for value in values)
        return cls((image.shape, *key), bare)


def layout_of(group: ScanGroup, settings: ScanSettings) -> Layout:
    return _cached_layout(_SetUp.of(group), settings)


@lru_cache(maxsize=4)
def _cached_layout(set_up: _SetUp, settings: ScanSettings) -> Layout:
    return Layout(set_up.group, settings)


@lru_cache(maxsize=2)
def _probe_relative(set_up: _SetUp) -> tuple[Places, NDArray[np.intp], NDArray[np.intp]]:
    """What stays the same wherever the probe stands: places, layers, and pixels by their path."""
    places = locate_all(set_up.group)
    layer_mm = max(LAYER_MM, places.depth_mm.max() / MOST_LAYERS)
    layer = (np.maximum(places.depth_mm, 0) // layer_mm).astype(np.intp)
    return places, layer, np.argsort(places.path_mm, axis=None, kind="stable")

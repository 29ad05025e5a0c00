"""From a group of a scan to its indications, each with the image in which it peaks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.ultrasound.echoes import Echo, find_echoes, flaw_echo
from analysis.numerics.ultrasound.geometry import Places
from analysis.numerics.ultrasound.settings import ScanSettings
from analysis.numerics.ultrasound.sizing import Stretch, find_stretches
from analysis.numerics.ultrasound.survey import Survey, read_magnitudes, survey_group
from inspections.measurements import FloatArray, MeasurementError, ScanGroup


@dataclass(frozen=True, eq=False, kw_only=True)
class Sighting:
    """A flaw as one image shows it: all that a classifier is given."""

    group: ScanGroup
    places: Places
    position: int  # In the file's order.
    image: NDArray[np.float32]  # (n_beams, n_samples), rectified, percent of screen height
    echo: Echo  # The one that stands where the flaw is.

    @property
    def depth_mm(self) -> float:
        return float(self.places.depth_mm[self.echo.beam, self.echo.sample])

    @property
    def offset_mm(self) -> float:
        return float(self.places.offset_mm[self.echo.beam, self.echo.sample])


@dataclass(frozen=True, eq=False, kw_only=True)
class Search:
    group: ScanGroup
    survey: Survey
    order: NDArray[np.intp]  # (n_positions,), the file's positions along the rising axis
    axis: FloatArray  # (n_positions,), millimetres of travel, or frames without an encoder
    stretches: list[Stretch]  # Strongest first.

    def sight(self, stretch: Stretch) -> Sighting:
        """Read the image in which an indication peaks."""
        position = int(self.order[stretch.row])
        image = read_image(self.group, position)
        echoes = find_echoes(
            image,
            self.survey.places,
            np.isin(self.survey.layer, list(stretch.layers)) & (image <= stretch.height_percent),
            lowest_percent=0.7 * stretch.height_percent / stretch.excess,
        )
        return Sighting(
            group=self.group,
            places=self.survey.places,
            position=position,
            image=image,
            echo=flaw_echo(self.group, self.survey.places, echoes),
        )

    def sightings(self) -> Iterator[tuple[Stretch, Sighting]]:
        """Visit every indication in the file's order, in which a compressed file reads fastest."""
        for stretch in sorted(self.stretches, key=lambda stretch: self.order[stretch.row]):
            yield stretch, self.sight(stretch)


def read_image(group: ScanGroup, position: int) -> NDArray[np.float32]:
    return read_magnitudes(group, position, position + 1)[0][0].astype(np.float32)


def search_group(
    group: ScanGroup, settings: ScanSettings, report: Callable[[float], None] = lambda share: None
) -> Search:
    if 0 in group.amplitude.shape:
        raise MeasurementError(
            f"The scan's amplitude has the shape {group.amplitude.shape}, and so no samples. "
            "Record it again."
        )
    survey = survey_group(group, settings, report)
    travel = group.position_mm
    if travel is None:
        travel = np.arange(group.amplitude.shape[0], dtype=np.float64)
    order = np.argsort(travel, kind="stable")
    stretches = find_stretches(
        travel[order], survey.height_percent[order], survey.excess[order], join_mm=settings.join_mm
    )
    return Search(group=group, survey=survey, order=order, axis=travel[order], stretches=stretches)

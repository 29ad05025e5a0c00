"""Where the seam runs on a film, how wide it is, and whether the film is a negative."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d, grey_closing, median_filter
from scipy.signal import savgol_filter

from analysis.numerics.radiography.bands import (
    STATION_COLUMNS,
    Band,
    inside_and_beside,
    strongest_band,
    to_stations,
)
from analysis.numerics.radiography.pixels import FilmPixels, Greys, running_median
from inspections.storage.measurements import FloatArray

OVERVIEW_ROWS = 180  # The seam is looked for on an overview of about this height,
MAX_OVERVIEW_ROWS = 720  # or on a finer one, where a narrow seam could fall between its rows.
MAX_OVERVIEW_PIXEL_MM = 0.6
MIN_FILM_PX = 48
MARGIN_TOLERANCE = 0.005  # Of the film's range of greys. A margin varies by no more.
# Widths tried, in rows of the overview: from a laser weld to a film cropped close to the cap.
BAND_WIDTHS = (5, 7, 11, 15, 21, 31, 43, 61, 85, 119)
GROOVE_ROWS = 15  # About 4 mm on a film 50 mm wide.

MIN_CONTRAST_TO_NOISE = 3.0  # The best path through grain alone reaches about 1.
SECOND_BAND_SHARE = 0.3  # Of the first band's contrast. Beside a single seam it is near 0.
CROSSING_BAND_RATIO = 5.0  # A band across the film that is so much stronger is the seam.
# The middle of a band against its two rims. A cap is highest in the middle.
HOLLOW_SHARE = 0.5
TUBE_SHARE = 0.85
TUBE_SEAM_SHARE = 0.3  # Of a tube's contrast, by which its girth weld stands out.
GIRTH_WELD_SHARE = 0.7  # The same for a tube of which only one wall shows.
TOE_SHARE = 0.12  # The cap ends where it has fallen to this share of its height.
RIPPLE_TO_PLATE = 1.7  # A flush cap still shows by ripples this much rougher than the plate.
BURNT_OUT_SHARE = 0.03  # Of the grey scale, at either of its ends.

READ_BY_EYE = "Read the film by eye."
ELLIPSE = f"The film shows two images of the seam, as an ellipse shot does. {READ_BY_EYE}"
TUBE = f"The film shows both walls of a small tube, with the seam across it. {READ_BY_EYE}"
ACROSS = f"The seam runs across the film, not along its longer side. {READ_BY_EYE}"
NO_SEAM = f"No seam stands out along the film's longer side. {READ_BY_EYE}"
TOO_SMALL = f"The image is under {MIN_FILM_PX} pixels wide, too few to search. {READ_BY_EYE}"
BLANK = "The film is blank or burnt out: it shows no weld. Take the shot again."


class NoSeamError(Exception):
    """No single seam runs along the film. The message says why."""


class BlankFilmError(NoSeamError):
    """The film shows nothing that an inspector could read either."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Seam:
    along_px: FloatArray  # (n,) from the film's left edge
    centre_px: FloatArray  # (n,) from its top edge
    width_px: float  # From toe to toe.
    polarity: int  # 1 on a negative, where thick metal is bright, and -1 on a positive.
    contrast: float  # In grey values, over the plate.

    def centre_at(self, along_px: FloatArray) -> FloatArray:
        return np.interp(along_px, self.along_px, self.centre_px)


def find_seam(film: FilmPixels, pixel_mm: float | None) -> Seam:
    """Find the one band that runs the film's length, or raise NoSeamError."""
    factor = _overview_factor(film.width_px, pixel_mm)
    overview = film.binned(factor)
    if film.width_px < MIN_FILM_PX:
        raise NoSeamError(TOO_SMALL) if np.ptp(overview) else BlankFilmError(BLANK)
    overview = _without_margins(overview)
    widths = [width for width in BAND_WIDTHS if width < 0.7 * len(overview)]
    # A groove along the seam, such as an open root, must not split it into two bands.
    filled = {
        sign: grey_closing(sign * to_stations(overview), (GROOVE_ROWS, 1)) for sign in (1, -1)
    }
    roughness = to_stations(
        np.abs(gaussian_filter(overview, 1) - gaussian_filter(overview, (1, 3)))
    )
    bands = {polarity: strongest_band(filled[polarity], widths) for polarity in (1, -1)}
    polarity = _polarity(bands, overview, roughness)
    band, overview, stations = bands[polarity], polarity * overview, filled[polarity]

    grain = 1.5 * float(np.median(np.abs(np.diff(overview, axis=1)))) + 0.1
    crossing = to_stations(overview.T)
    across = max(strongest_band(sign * crossing, widths[:-2]).contrast for sign in (1, -1))
    if max(band.contrast, across) < MIN_CONTRAST_TO_NOISE * grain:
        raise BlankFilmError(BLANK) if _is_blank(abs(overview), grain) else NoSeamError(NO_SEAM)
    if across > CROSSING_BAND_RATIO * band.contrast:
        raise NoSeamError(ACROSS)
    _refuse_two_bands(band, stations, widths)
    if _meets_a_girth_weld(band, stations):
        raise NoSeamError(TUBE)

    above, below = _toes(band, stations, roughness)
    window = min(max(band.width // 2, 9), band.rows.size)
    centre = savgol_filter(band.rows.astype(float), window, 1) + (below - above) / 2
    return Seam(
        along_px=(np.arange(centre.size) + 0.5) * STATION_COLUMNS * factor,
        centre_px=(gaussian_filter1d(centre, 1, mode="nearest") + 0.5) * factor,
        width_px=float((above + below) * factor),
        polarity=polarity,
        contrast=band.contrast,
    )


def _overview_factor(width_px: int, pixel_mm: float | None) -> int:
    factor = width_px / OVERVIEW_ROWS
    if pixel_mm:
        factor = max(min(factor, MAX_OVERVIEW_PIXEL_MM / pixel_mm), width_px / MAX_OVERVIEW_ROWS)
    return max(round(factor), 1)


def _without_margins(overview: Greys) -> Greys:
    """Continue the film over the plain margins that a scanner or a collimator leaves round it."""
    tolerance = MARGIN_TOLERANCE * np.ptp(overview)
    for _ in range(4):
        overview = np.rot90(overview)
        outer = overview[: len(overview) // 3]
        plain = np.percentile(np.abs(outer - np.median(outer[0])), 90, axis=1) <= tolerance
        edge = int(plain.argmin())
        near, far = (np.median(np.abs(overview[edge + rows] - outer[0])) for rows in (1, 8))
        if edge and near > max(0.8 * far, 4 * tolerance):  # A toe rises more gently.
            overview = np.pad(overview[edge + 2 :], ((edge + 2, 0), (0, 0)), "edge")
    return overview


def _polarity(bands: dict[int, Band], overview: Greys, roughness: Greys) -> int:
    """Tell the seam from the strip of plate between it and the film's fogged edge.

    That strip is a band too, of the other polarity. But a cap is rougher than the plate beside
    it, and lead letters and wires depart from their surroundings in the way that the cap does.
    """
    detail = overview - running_median(overview, 31)
    rim = overview.shape[1] // 16
    darkest, dark, bright, brightest = (
        np.abs(np.percentile(detail[:, rim:-rim], (0.2, 1, 99, 99.8))) + 1e-3
    )
    lead = float(np.clip(np.sqrt(bright * brightest / (dark * darkest)), 1 / 3, 3))

    def evidence(polarity: int) -> float:
        band = bands[polarity]
        inside, beside = (band.pick(each) for each in inside_and_beside(roughness, band.width))
        rougher = np.clip(np.median((inside + 1e-3) / (beside + 1e-3)), 1 / 3, 3)
        return band.contrast * float(rougher) * lead ** (polarity / 2)

    return max(bands, key=evidence)


def _is_blank(overview: Greys, grain: float) -> bool:
    """Whether nearly all of the film is black or white, or nothing stands out of its grain."""
    white = max(2 ** np.ceil(np.log2(overview.max() + 1)) - 1, 255)
    burnt_out = np.minimum(overview, white - overview) < BURNT_OUT_SHARE * white
    rim = len(overview) // 16
    detail = (gaussian_filter(overview, 1) - gaussian_filter(overview, 4))[rim:-rim, rim:-rim]
    return bool(burnt_out.mean() > 0.85 or np.percentile(np.abs(detail), 99.9) < 2 * grain)


def _refuse_two_bands(band: Band, stations: Greys, widths: list[int]) -> None:
    """Two bands are a tube's walls if they keep their distance, and else an ellipse shot."""
    second = strongest_band(stations, widths, apart_from=band)
    if second.contrast > SECOND_BAND_SHARE * band.contrast:
        near, far = np.percentile(np.abs(second.rows - band.rows), (5, 95))
        raise NoSeamError(TUBE if near > 0.85 * far else ELLIPSE)

    # Both may also lie within the one band that was found, as its rims.
    straight = band.straighten(stations, band.width)
    third = band.rows.size // 3
    profile = np.median(straight[:, third:-third], axis=1)
    profile -= max(profile[: band.width].min(), profile[band.width :].min())
    middle = slice(band.width - band.width // 5, band.width + band.width // 5 + 1)
    rims = min(profile[: middle.start].max(), profile[middle.stop :].max())
    level = np.median(profile[middle])
    bump = _bar_height(straight[middle])
    if level < TUBE_SHARE * rims and bump > TUBE_SEAM_SHARE * band.contrast:
        raise NoSeamError(TUBE)
    if level < HOLLOW_SHARE * rims:
        raise NoSeamError(ELLIPSE)


def _meets_a_girth_weld(band: Band, stations: Greys) -> bool:
    """Whether the band is one wall of a tube whose other wall lies off the film."""
    reach = max(3 * band.width, len(stations) // 5)
    straight = band.straighten(stations, reach)
    sides = straight[: reach - band.width // 2], straight[reach + band.width // 2 + 1 :]
    room = band.rows.mean(), len(stations) - band.rows.mean()
    return any(
        rows >= reach and _bar_height(side) > GIRTH_WELD_SHARE * band.contrast
        for side, rows in zip(sides, room, strict=True)
    )


def _bar_height(rows: Greys) -> float:
    """The contrast of the brightest bar that crosses all these rows, away from the film's ends."""
    raised = rows - median_filter(rows, (1, 15), mode="nearest")
    end = rows.shape[1] // 5
    return float(np.percentile(raised[:, end:-end], 10, axis=0).max())


def _toes(band: Band, stations: Greys, roughness: Greys) -> tuple[int, int]:
    """How many rows the cap reaches above and below the band, which may be the root bead alone."""
    reach = max(round(1.5 * band.width), len(stations) // 4)
    straight = band.straighten(stations, reach)
    profile = np.median(straight - straight[reach], axis=1)
    ripples = np.median(band.straighten(roughness, reach), axis=1)
    first = band.width // 3

    def toe(outwards: int) -> int:
        height, rough = profile[reach::outwards], ripples[reach::outwards]
        foot = int(height[first : band.width + 1].argmin()) + first
        raised = height - height[foot] > TOE_SHARE * (height[:foot].max() - height[foot])
        rippled = rough > RIPPLE_TO_PLATE * np.median(rough[2 * reach // 3 :])
        return first + int(np.append((raised | rippled)[first:], False).argmin())

    return toe(-1), toe(1)

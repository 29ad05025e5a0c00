"""Read Seamline's two open formats: spectra and scans as NumPy .npz files."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

import numpy as np
from numpy.typing import NDArray

from acquisition.readers.archives import report_damage
from acquisition.readers.array_limits import check_declared_size
from acquisition.readers.texts import one_line
from acquisition.readers.tofd import check_time_base
from acquisition.readers.zipped_arrays import ZippedArray
from inspections.storage.measurements import (
    FloatArray,
    MeasurementError,
    NeedsInput,
    Provenance,
    Scan,
    ScanGroup,
    Spectra,
    Stack,
)

MAX_AXIS_BYTES = 128 * 2**20
MAX_TEXT_BYTES = 4_096
MIN_RF_NEGATIVE_SHARE = 0.25  # Of the energy: halfway between rectified data and RF.


@contextmanager
def open_npz(path: Path | str, *, rate_hz: float | None = None) -> Iterator[Spectra | Scan]:
    """Yield the file's measurement, whose large array can be read until the block ends."""
    with Path(path).open("rb") as file:
        with report_damage("The .npz file"):
            archive = zipfile.ZipFile(file)
        with archive:
            arrays = _Arrays(file, archive)
            if "amplitude" in arrays:
                yield _scan(arrays)
            elif "counts" in arrays:
                yield _spectra(arrays, rate_hz)
            else:
                found = ", ".join(list(arrays.entries)[:12]) or "no arrays"
                raise MeasurementError(
                    f"The file holds {found}. Save spectra as wavelength_nm, time_s and counts, "
                    "or a scan as amplitude, angles_deg, sample_period_s, velocity_m_s and "
                    "thickness_mm."
                )


class _Arrays:
    """An archive's arrays by name, in any letter case. Those never asked for stay unread."""

    def __init__(self, file: IO[bytes], archive: zipfile.ZipFile) -> None:
        self._file, self._archive = file, archive
        self.entries: dict[str, zipfile.ZipInfo] = {}
        for entry in archive.infolist():
            name = entry.filename.lower().removesuffix(".npy")
            if self.entries.setdefault(name, entry) is not entry:
                raise MeasurementError(f"The file holds two arrays named {name}. Keep one.")

    def __contains__(self, name: str) -> bool:
        return name in self.entries

    def stack(self, name: str) -> ZippedArray:
        if name not in self:
            raise MeasurementError(f"The array {name} is missing. Save the file again with it.")
        array = ZippedArray(self._file, self._archive, self.entries[name])
        if array.dtype.kind not in "biuf":
            raise MeasurementError(f"{name} holds text. Save it as numbers.")
        return array

    def values(self, name: str) -> NDArray[Any]:
        return self.stack(name).whole(limit_bytes=MAX_AXIS_BYTES)

    def vector(self, name: str, size: int, each: str, *, or_one: bool = False) -> FloatArray:
        values = np.atleast_1d(self.values(name).squeeze())
        if values.shape != (size,) and not (or_one and values.size == 1):
            raise MeasurementError(
                f"{name} has the shape {values.shape}, but needs one value for each of the "
                f"{size:,} {each}. Check the order of the axes, and save the file again."
            )
        return np.broadcast_to(values, size).astype(np.float64)

    def number(self, name: str, low: float, high: float) -> float:
        values = self.values(name)
        if values.size != 1:
            raise MeasurementError(f"{name} holds {values.size} values. Save it as one number.")
        _check_range(name, values, low, high)
        return float(values.item())

    def optional_number(self, name: str, low: float, high: float) -> float | None:
        return self.number(name, low, high) if name in self else None

    def text(self, name: str) -> str:
        if name not in self:
            return ""
        array = ZippedArray(self._file, self._archive, self.entries[name])
        with report_damage(name):
            text = " ".join(array.whole(limit_bytes=MAX_TEXT_BYTES).astype(str).flat)
        return one_line(text)

    def provenance(self, file_format: str) -> Provenance:
        stamp = self.text("recorded_at")
        try:
            recorded_at = datetime.fromisoformat(stamp) if stamp else None
        except ValueError as error:
            raise MeasurementError(
                f"recorded_at is {stamp!r}. Save it as ISO 8601 text, such as 2026-03-04T10:15."
            ) from error
        return Provenance(
            file_format=file_format,
            recorded_at=recorded_at,
            instrument=self.text("instrument"),
            simulated=bool(self.optional_number("simulated", 0, 1)),
        )


def _check_range(name: str, values: NDArray[Any], low: float, high: float) -> None:
    if (outside := values[(values < low) | (values > high)]).size:
        raise MeasurementError(
            f"{name} holds {float(outside[0]):g}, outside {low:g} to {high:g}. Check its unit."
        )


def _check_order(name: str, values: FloatArray, *, repeats: bool) -> None:
    steps = np.diff(values)
    if (wrong := np.flatnonzero(steps < 0 if repeats else steps <= 0)).size:
        at = wrong[0] + 1
        raise MeasurementError(
            f"{name}[{at}] is {values[at]:g}, after {values[at - 1]:g}. Save it in rising order."
        )


class _Mirrored:
    """Spectra saved from red to blue, turned round."""

    def __init__(self, counts: Stack) -> None:
        self._counts = counts
        self.shape = counts.shape

    def __getitem__(self, rows: slice, /) -> NDArray[Any]:
        return np.ascontiguousarray(self._counts[rows][:, ::-1])


def _spectra(arrays: _Arrays, rate_hz: float | None) -> Spectra:
    saved = arrays.stack("counts")
    if len(saved.shape) not in (1, 2):
        raise MeasurementError(f"counts has the shape {saved.shape}. Save it as frames x pixels.")
    check_declared_size("counts", saved.shape, saved.dtype.itemsize)
    counts: Stack = saved if len(saved.shape) == 2 else saved.whole()[np.newaxis]
    frames, pixels = counts.shape

    wavelength_nm = arrays.vector("wavelength_nm", pixels, "pixels")
    _check_range("wavelength_nm", wavelength_nm, 10, 30_000)
    if wavelength_nm[0] > wavelength_nm[-1]:
        wavelength_nm, counts = wavelength_nm[::-1].copy(), _Mirrored(counts)
    _check_order("wavelength_nm", wavelength_nm, repeats=False)

    if "time_s" in arrays:
        time_s = arrays.vector("time_s", frames, "frames")
        if frames > 1 and not np.ptp(time_s):
            raise MeasurementError(
                f"time_s is {time_s[0]:g} for every frame. Save the seconds from the first frame."
            )
        _check_order("time_s", time_s, repeats=True)
    elif rate_hz or frames == 1:
        time_s = np.arange(frames, dtype=np.float64) / (rate_hz or 1.0)
    else:
        raise NeedsInput(
            f"The file has {frames:,} frames but no time_s. Give the frame rate in Hz.",
            need="rate_hz",
        )
    return Spectra(
        provenance=arrays.provenance("Seamline spectra (.npz)"),
        wavelength_nm=wavelength_nm,
        time_s=time_s,
        counts=counts,
        integration_ms=arrays.optional_number("integration_ms", 1e-6, 1e7),
        saturation_counts=arrays.optional_number("saturation_counts", 1e-6, 1e30),
    )


def _scan(arrays: _Arrays) -> Scan:
    saved = arrays.stack("amplitude")
    if len(saved.shape) != 3:
        raise MeasurementError(
            f"amplitude has the shape {saved.shape}. Save it as positions x beams x samples; "
            "for one image, that is amplitude[None]."
        )
    check_declared_size("amplitude", saved.shape, saved.dtype.itemsize)
    positions, beams, _ = saved.shape

    def per_beam(name: str, low: float, high: float) -> FloatArray:
        values = arrays.vector(name, beams, "beams", or_one=True)
        _check_range(name, values, low, high)
        return values

    amplitude: Stack = saved
    position_mm = None
    if "position_mm" in arrays:
        position_mm = arrays.vector("position_mm", positions, "positions")
        _check_range("position_mm", position_mm, -1e7, 1e7)
        if position_mm[0] > position_mm[-1]:
            position_mm, amplitude = position_mm[::-1].copy(), saved.whole()[::-1]
        _check_order("position_mm", position_mm, repeats=True)

    is_tofd = arrays.text("technique").lower() == "tofd"
    # A TOFD depth comes from time alone, so that file can do without an angle.
    needs_angles = "angles_deg" in arrays or not is_tofd
    angles_deg = per_beam("angles_deg", -89.9, 89.9) if needs_angles else np.zeros(beams)
    if np.ptp(angles_deg) and 0.3 < np.abs(angles_deg).max() < np.pi / 2 and (angles_deg % 1).all():
        raise MeasurementError(
            f"angles_deg runs from {angles_deg.min():.3g} to {angles_deg.max():.3g}, which seem "
            "to be radians. Save it in degrees."
        )
    skew_deg = _skew_deg(arrays)
    exit_mm = per_beam("exit_mm", -1e4, 1e4) if "exit_mm" in arrays else None
    if exit_mm is not None and skew_deg == 270:  # The file counts them from the probe's side.
        exit_mm = -exit_mm
    group = ScanGroup(
        technique=_technique(arrays, angles_deg),
        amplitude=amplitude,
        position_mm=position_mm,
        angles_deg=angles_deg,
        start_time_s=(
            per_beam("start_time_s", -1e-3, 0.1) if "start_time_s" in arrays else np.zeros(beams)
        ),
        sample_period_s=arrays.number("sample_period_s", 1e-11, 1e-4),
        velocity_m_s=arrays.number("velocity_m_s", 100, 20_000),
        thickness_mm=arrays.number("thickness_mm", 0.1, 10_000),
        exit_mm=exit_mm,
        skew_deg=skew_deg,
        reference_percent=arrays.optional_number("reference_percent", 1, 1e6),
        probe_separation_mm=arrays.optional_number("probe_separation_mm", 1, 1e4),
        signed=saved.dtype.kind in "if" and _is_rf(amplitude),
        full_scale_percent=arrays.optional_number("full_scale_percent", 1, 1e6),
        material=arrays.text("material"),
        outline_mm=_outline(arrays),
    )
    provenance = arrays.provenance("Seamline scan (.npz)")
    if is_tofd:
        group, note = check_time_base(group, wedge_delay_s=0)
        provenance = replace(provenance, notes=(f"TOFD: {note}",) if note else ())
    return Scan(provenance=provenance, groups=(group,))


def _technique(
    arrays: _Arrays, angles_deg: FloatArray
) -> Literal["conventional", "sectorial", "linear", "tofd"]:
    """Only TOFD has to be named. The others are told by their beams."""
    named = arrays.text("technique")
    if named.lower() == "tofd":
        if angles_deg.size > 1:
            raise MeasurementError(
                f"A TOFD scan has one beam, but amplitude has {angles_deg.size:,}. "
                "Save it as positions x 1 x samples."
            )
        return "tofd"
    if "probe_separation_mm" in arrays:
        raise MeasurementError(
            f"The file has probe_separation_mm, but its technique is {named or 'not given'}. "
            'Save technique="tofd" with it, or leave it out.'
        )
    if angles_deg.size == 1:
        return "conventional"
    return "sectorial" if np.ptp(angles_deg) else "linear"


def _skew_deg(arrays: _Arrays) -> float:
    skew_deg = arrays.optional_number("skew_deg", -360, 360)
    if skew_deg is not None and skew_deg % 180 != 90:
        raise MeasurementError(
            f"skew_deg is {skew_deg:g}. Save 90 or 270, for the side on which the probe stood."
        )
    return 90.0 if skew_deg is None else skew_deg % 360


def _is_rf(amplitude: Stack) -> bool:
    """Tell RF from rectified data by the first position that holds any signal.

    RF has as much energy below zero as above; noise on a rectified signal has very little.
    """
    for position in range(amplitude.shape[0]):
        image = amplitude[position : position + 1]
        if image.any():
            energy = np.square(image, dtype=np.float64)
            return bool(energy[image < 0].sum() > MIN_RF_NEGATIVE_SHARE * energy.sum())
    return False


def _outline(arrays: _Arrays) -> FloatArray | None:
    if "outline_mm" not in arrays:
        return None
    corners = arrays.values("outline_mm")
    if corners.ndim != 2 or corners.shape[1] != 2 or not 2 <= len(corners) <= 1_000:
        raise MeasurementError(
            f"outline_mm has the shape {corners.shape}. Save it as a row of offset and depth "
            "for each of up to 1,000 corners."
        )
    return corners.astype(np.float64)

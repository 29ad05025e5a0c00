"""Read radiographs saved as DICONDE (ASTM E2339) or plain DICOM."""

import io
import math
import os
import re
import struct
import warnings
import zlib
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.datadict import dictionary_has_tag, dictionary_VR
from pydicom.dataelem import RawDataElement
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.filereader import read_dataset, read_preamble
from pydicom.multival import MultiValue
from pydicom.pixels import apply_color_lut, apply_modality_lut, apply_voi
from pydicom.uid import (
    DeflatedExplicitVRLittleEndian,
    ExplicitVRBigEndian,
    ExplicitVRLittleEndian,
    ImplicitVRLittleEndian,
)
from pydicom.valuerep import DT

from acquisition.readers.array_limits import MAX_IMAGE_PIXELS, check_image_size
from acquisition.readers.radiographs.dicom_streams import check_inflated_size, decode
from acquisition.readers.radiographs.grey import (
    WHITE,
    automatic_window,
    luminance,
    square_pixels,
    to_uint16,
)
from acquisition.readers.texts import one_line
from inspections.storage.measurements import MeasurementError, Provenance, Radiograph

MAX_FILE_BYTES = 4 * MAX_IMAGE_PIXELS
PIXEL_MM = (1e-4, 10)
MAX_MAGNIFICATION = 1_000  # Beyond any microfocus set-up.
SAME_SPACING_SHARE = 1e-3  # Spacings that differ by less are one number, rounded twice.

# DICONDE gives the patient's fields to the component.
_DETAILS = {
    "PatientName": "Component",
    "PatientID": "Component ID",
    "Modality": "Modality",
    "SeriesDescription": "Series",
    "KVP": "Tube voltage (kV)",
    "XRayTubeCurrent": "Tube current (mA)",
    "ExposureTime": "Exposure time (ms)",
    "DistanceSourceToDetector": "Source to detector (mm)",
    "BitsStored": "Bits",
}
# pydicom parses each element when it is first used, and fails with whatever the parser met.
_DAMAGE = (
    *(InvalidDicomError, BytesLengthException, struct.error, zlib.error, OSError, EOFError),
    *(ValueError, TypeError, AttributeError, LookupError, ArithmeticError, StopIteration),
    RuntimeError,
)


def read_dicom(path: Path | str) -> Radiograph:
    path = Path(path)
    if path.stat().st_size > MAX_FILE_BYTES:
        raise MeasurementError(
            f"The file is above the limit of {MAX_FILE_BYTES // 10**6} MB for one radiograph. "
            "Export each shot as its own file."
        )
    try:
        with warnings.catch_warnings(action="ignore"):  # About fields that break the standard.
            return _radiograph(_read_dataset(path), path)
    except MeasurementError:
        raise
    except _DAMAGE as error:
        reason = " ".join(str(error).split())[:200]
        raise MeasurementError(
            f"The DICOM file is damaged, cut off or in an encoding that cannot be read ({reason}). "
            "Export it again, uncompressed if this repeats."
        ) from error


class _BoundedFile(io.BufferedReader):
    """A damaged element may declare gigabytes, which a plain read would first set aside."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size and min(size, os.fstat(self.fileno()).st_size))


def _read_dataset(path: Path) -> Dataset:
    """Read the file, which older systems write with no preamble and no meta information."""
    with _BoundedFile(io.FileIO(path)) as file:
        read_preamble(file, force=True)
        meta = read_dataset(file, False, True, stop_when=lambda tag, *_: tag.group != 2)
        if meta.get("TransferSyntaxUID") == DeflatedExplicitVRLittleEndian:
            check_inflated_size(file, MAX_FILE_BYTES)
        file.seek(0)
        dataset = pydicom.dcmread(file, force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        is_implicit, is_little = dataset.original_encoding
        explicit = ExplicitVRLittleEndian if is_little else ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if is_implicit else explicit
    for raw in dataset.elements():
        # Software that follows its computer's language writes decimal commas.
        is_decimal = dictionary_has_tag(raw.tag) and dictionary_VR(raw.tag) == "DS"
        if is_decimal and isinstance(raw, RawDataElement) and raw.value:
            dataset[raw.tag] = raw._replace(value=raw.value.replace(b",", b"."))
    return dataset


def _radiograph(dataset: Dataset, path: Path) -> Radiograph:
    if not any(key in dataset for key in ("PixelData", "FloatPixelData", "DoubleFloatPixelData")):
        raise MeasurementError(
            "The DICOM file holds no image, or is cut off before it. Export the image itself."
        )
    if (frames := int(dataset.get("NumberOfFrames") or 1)) > 1:
        raise MeasurementError(
            f"The DICOM file holds {frames:,} frames. Export each shot as its own file."
        )
    check_image_size(dataset.Columns, dataset.Rows)
    if dataset.SamplesPerPixel not in (1, 3) or dataset.BitsAllocated > 64:
        raise ValueError("its pixels are neither grey nor colour")

    pixels, window = _grey_values(dataset, decode(dataset, path))
    spacing, notes = _spacing_mm(dataset)
    if shape := spacing or _pair(dataset, "PixelAspectRatio", 1, 1e9):
        pixels, stretched = square_pixels(pixels, *shape)
        notes += stretched
    if dataset.get("LossyImageCompression") == "01":
        notes += ("The image was compressed with loss. Judge on the original if it exists.",)

    details = {label: _text(dataset, key) for key, label in _DETAILS.items()}
    diconde = "DICONDE" in _text(dataset, "SoftwareVersions")
    provenance = Provenance(
        file_format="DICONDE" if diconde else "DICOM",
        instrument=_text(dataset, "Manufacturer", "ManufacturerModelName"),
        recorded_at=_recorded_at(dataset),
        simulated="SIMULATED" in _values(dataset, "ImageType"),
        details={label: text for label, text in details.items() if text},
        notes=notes,
    )
    return Radiograph(
        provenance=provenance,
        pixels=pixels,
        window=window or automatic_window(pixels),
        pixel_mm=min(spacing) if spacing else None,
    )


def _grey_values(
    dataset: Dataset, values: NDArray[Any]
) -> tuple[NDArray[np.uint16], tuple[float, float] | None]:
    """Follow the standard's greyscale pipeline, but keep a linear window adjustable.

    A rescale or a window is linear, so it moves the first window and leaves the pixels whole.
    """
    if dataset.PhotometricInterpretation == "PALETTE COLOR":
        values = apply_color_lut(values, dataset)
    if values.ndim == 3:
        return to_uint16(luminance(values))[0], None

    slope, intercept = 1.0, 0.0
    if dataset.get("ModalityLUTSequence"):
        values = apply_modality_lut(values.astype(np.int32), dataset)
    else:
        slope = _first(dataset, "RescaleSlope") or 1.0
        intercept = _first(dataset, "RescaleIntercept") or 0.0

    centre, width = _first(dataset, "WindowCenter"), _first(dataset, "WindowWidth")
    edges = None
    if centre is not None and width is not None and width > 0:
        edges = (centre + np.array([-0.5, 0.5]) * width - intercept) / slope
    elif dataset.get("VOILUTSequence"):
        values = apply_voi(np.rint(values * slope + intercept).astype(np.int32), dataset)
        slope, edges = 1.0, np.array([0, 2 ** dataset.VOILUTSequence[0].LUTDescriptor[2] - 1])

    pixels, scale, shift = to_uint16(values)
    if edges is not None:
        edges = edges * scale + shift
    # Where both are given, INVERSE restates MONOCHROME1 and is not a second inversion.
    inverse = (
        dataset.PhotometricInterpretation == "MONOCHROME1"
        or dataset.get("PresentationLUTShape") == "INVERSE"
    )
    if inverse != (slope < 0):
        top = min(WHITE, max(2 ** int(dataset.get("BitsStored") or 16) - 1, int(pixels.max())))
        pixels, edges = top - pixels, None if edges is None else top - edges
    if edges is None or edges.max() <= pixels.min() or edges.min() >= pixels.max():
        return pixels, None
    return pixels, (float(edges.min()), float(edges.max()))


def _spacing_mm(dataset: Dataset) -> tuple[tuple[float, float] | None, tuple[str, ...]]:
    """A pixel's height and width, on the part if the file allows and else on the detector."""
    stated = _pair(dataset, "PixelSpacing", *PIXEL_MM)
    on_detector = _pair(dataset, "ImagerPixelSpacing", *PIXEL_MM) or _pair(
        dataset, "NominalScannedPixelSpacing", *PIXEL_MM
    )
    # PS3.3 10.7.1.1: where the two are equal, PixelSpacing has not been corrected.
    differs = stated and on_detector and not np.allclose(stated, on_detector, SAME_SPACING_SHARE, 0)
    if stated and (differs or _text(dataset, "PixelSpacingCalibrationType")):
        return stated, ()
    if on_detector is None:
        return stated, ("The file does not say if its scale allows for magnification.",) * bool(
            stated
        )
    factor = _first(dataset, "EstimatedRadiographicMagnificationFactor")
    if not factor and (to_part_mm := _first(dataset, "DistanceSourceToPatient")):
        factor = (_first(dataset, "DistanceSourceToDetector") or 0) / to_part_mm
    if factor and 1 <= factor <= MAX_MAGNIFICATION:
        note = f"The scale allows for the file's magnification of {factor:.4g}."
        return (on_detector[0] / factor, on_detector[1] / factor), (note,)
    return on_detector, ("The scale is that of the detector, with no magnification taken off.",)


def _values(dataset: Dataset, key: str) -> list[Any]:
    value = dataset.get(key)
    values = list(value) if isinstance(value, MultiValue | list) else [value]
    return [value for value in values if value not in (None, "")]


def _numbers(dataset: Dataset, key: str) -> list[float]:
    try:
        return [float(value) for value in _values(dataset, key)]
    except ValueError:
        return []


def _first(dataset: Dataset, key: str) -> float | None:
    numbers = _numbers(dataset, key)
    return numbers[0] if numbers and math.isfinite(numbers[0]) else None


def _pair(dataset: Dataset, key: str, low: float, high: float) -> tuple[float, float] | None:
    numbers = _numbers(dataset, key)
    if len(numbers) == 2 and all(low <= number <= high for number in numbers):
        return numbers[0], numbers[1]
    return None


def _text(dataset: Dataset, *keys: str) -> str:
    text = " ".join(str(value) for key in keys for value in _values(dataset, key))
    return one_line(text, 120)


def _recorded_at(dataset: Dataset) -> datetime | None:
    """Give the time of the shot, or else the nearest to it that the file has."""
    stamps = [_text(dataset, "AcquisitionDateTime")] + [
        day + _text(dataset, f"{event}Time")
        for event in ("Acquisition", "Content", "Series", "Study")
        if (day := _text(dataset, f"{event}Date"))
    ]
    offset = _text(dataset, "TimezoneOffsetFromUTC")
    for stamp in stamps:
        # Before version 3 of the standard, dates had full stops and times had colons.
        stamp = re.sub(r"^(\d{4})\.(\d\d)\.", r"\1\2", stamp).replace(":", "")
        if re.fullmatch(r"[-+]\d{4}", offset) and not re.search("[-+]", stamp):
            stamp += offset
        with suppress(ValueError):
            if re.match(r"\d{8}", stamp):  # A missing month or day is never filled in.
                return datetime.fromisoformat(DT(stamp).isoformat())
    return None

"""Error messages for damaged files, and for formats that are known but not read."""

import re
import struct
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from inspections.storage.measurements import MeasurementError

_AS_TEXT = "Export the spectrum as text, with a column of wavelengths and one of counts."
_AS_TABLE = "Save it as XLSX or CSV."
_AS_SCAN = "Convert it to .nde with Evident's software, or export it as Seamline's scan .npz."

PROCSPEC = "an Ocean Optics ProcSpec file", f"Open it in SpectraSuite or OceanView. {_AS_TEXT}"
_BY_START = (
    (rb"(\xef\xbb\xbf)?\s*##(TITLE|JCAMP)", "a JCAMP-DX file", _AS_TEXT),
    (rb"AVS[0-7]\d", "a binary file of AvaSoft 7 or older", f"Open it in AvaSoft. {_AS_TEXT}"),
    (rb"\xd0\xcf\x11\xe0", "an old (.xls) or password-protected Office file", _AS_TABLE),
    (rb"%PDF-", "a PDF document", "Export its table as XLSX or CSV, or its image as TIFF or PNG."),
    (rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a", "a gzip, 7z or RAR archive", "Unpack it, or use zip."),
    (rb"\x93NUMPY", "a single NumPy array (.npy)", "Save its arrays by name with numpy.savez."),
    (rb"MATLAB \d", "a MATLAB file", "Export it as CSV or .npz."),
    (rb"(?s)BM.{4}\0{4}|GIF8|RIFF.{4}WEBP", "a BMP, GIF or WebP image", "Save it as TIFF or PNG."),
    (rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"', "a JSON document", _AS_TABLE),
    (rb"TDSm", "a LabVIEW TDMS file", _AS_TABLE),
    (rb"(\xef\xbb\xbf)?\s*<(\?xml|!DOCTYPE|html)", "an XML or HTML document", _AS_TABLE),
)
_BY_ENTRY = (
    (r"OOIVersion\.txt|OOISignatures\.xml", *PROCSPEC),
    (r"META-INF/manifest\.xml", "an OpenDocument file", _AS_TABLE),
    (r"xl/workbook\.bin", "a binary Excel workbook (.xlsb)", _AS_TABLE),
    (r"word/document\.xml", "a Word document", "Copy its table into a workbook."),
)
# These have no published signature, so only their names tell.
_BY_SUFFIX = {
    ".opd": ("a proprietary OmniScan .opd scan", _AS_SCAN),
    ".oud": ("a proprietary OmniScan .oud scan", _AS_SCAN),
    ".odat": ("a proprietary OmniScan .odat scan", _AS_SCAN),
    ".rdt": ("a proprietary TomoView .rdt scan", _AS_SCAN),
    ".procspec": PROCSPEC,
}


class UnknownFormatError(MeasurementError):
    """The content is nothing that Seamline knows."""

    def __init__(self) -> None:
        super().__init__(
            "The content was not recognised. Seamline reads spectra (CSV, .npz, Ocean Optics and "
            "Avantes exports, SPC), scans (.nde, .npz), power logs and X-ray results (CSV, XLSX) "
            "and radiographs (DICOM, TIFF, PNG, JPEG). Export it as one of those."
        )


def damage_guard(*errors: type[Exception]) -> Callable[[str], AbstractContextManager[None]]:
    """Make a guard that puts a library's `errors` in words, given what was being read."""

    @contextmanager
    def guard(what: str) -> Iterator[None]:
        try:
            yield
        except MeasurementError:
            raise
        except errors as error:
            raise MeasurementError(
                f"{what} is damaged or cut off ({error}). Copy or save the file again."
            ) from error

    return guard


@contextmanager
def opening_table(*, is_table: bool = True) -> Iterator[None]:
    """Mark an error as that of a table which might hold anything, such as X-ray results."""
    try:
        yield
    except MeasurementError as error:
        error.is_unknown_table = is_table
        raise


def _refusal(what: str, remedy: str) -> MeasurementError:
    error = MeasurementError(f"This is {what}, which Seamline does not read. {remedy}")
    error.is_unknown_table = remedy == _AS_TABLE
    return error


def refuse_by_start(start: bytes) -> None:
    if start[:4] in (struct.pack("<f", 60), struct.pack("<f", 70)):  # The version, as a float.
        start = b"AVS70"
    for pattern, what, remedy in _BY_START:
        if re.match(pattern, start, re.IGNORECASE):
            raise _refusal(what, remedy)


def refuse_by_entries(names: list[str]) -> None:
    for pattern, what, remedy in _BY_ENTRY:
        if any(re.fullmatch(pattern, name) for name in names):
            raise _refusal(what, remedy)


def refusal_by_name(name: str) -> MeasurementError | None:
    found = _BY_SUFFIX.get(name[name.rfind(".") :].lower())
    return _refusal(*found) if found else None

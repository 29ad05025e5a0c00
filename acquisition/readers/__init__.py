"""Readers turn an instrument's file into a measurement. Its kind is told from its content."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from acquisition.readers import archives, recognition
from acquisition.readers.options import ReadOptions
from acquisition.readers.refusals import opening_table, refusal_by_name, refuse_by_entries
from acquisition.readers.spectra.series import join_spectra
from inspections.storage.measurements import Measurement, MeasurementError
from inspections.storage.outcomes import Progress, no_progress

__all__ = ["ReadOptions", "join_spectra", "open_measurement"]

_HDF5 = b"\x89HDF\r\n\x1a\n"
_ZIPS = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_ENTRY = re.compile(rb"\[Content_Types\]\.xml|docProps/|_rels/|xl/work")
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
# With no preamble, a file starts with an early element of group 2 or 8, in either byte order.
_BARE_DICOM = re.compile(rb"[\x02\x08]\0[\0-\x20]\0|\0\x08\0[\0-\x20]")


@contextmanager
def open_measurement(
    path: Path | str,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    *,
    name: str | None = None,
    progress: Progress = no_progress,
) -> Iterator[Measurement]:
    """Yield what a file holds. Its large arrays can be read until the block ends.

    A file that cannot be used raises MeasurementError, whose message starts with `name`, and one
    that lacks what only a person knows raises NeedsInput.
    """
    path = Path(path)
    name = name or path.name
    with recognition.prefix_errors(name), ExitStack() as stack:
        try:
            # Damaged numbers overflow on their way to the check that refuses them.
            with np.errstate(all="ignore"):
                measurement = _open(path, options, stack, progress)
        except MeasurementError as error:
            if refusal := refusal_by_name(name):
                raise refusal from error
            raise
        yield measurement


def _open(path: Path, options: ReadOptions, stack: ExitStack, progress: Progress) -> Measurement:
    """Each heavy library is imported only for its own files, so that commands start quickly."""
    with path.open("rb") as file:
        start = file.read(recognition.START_BYTES)
        if start[128:132] == b"DICM" or _BARE_DICOM.match(start):
            from acquisition.readers.radiographs.dicom import read_dicom

            return read_dicom(path)
        if start.startswith(_IMAGES):
            from acquisition.readers.radiographs.images import read_image

            return read_image(path)
        if any(start.startswith(_HDF5, offset) for offset in (0, 512, 1024, 2048)):
            from acquisition.readers.nde import open_nde

            return stack.enter_context(open_nde(path))
        if not start.startswith(_ZIPS):
            return recognition.read_content(file, options, progress)

        with ExitStack() as opened:
            with opening_table(is_table=bool(_WORKBOOK_ENTRY.search(start))):
                archive = opened.enter_context(archives.open_archive(file))
            refuse_by_entries(archive.namelist())
            if recognition.is_workbook(archive):
                with opening_table():
                    sheets = recognition.read_sheets(file, progress)
                return recognition.read_tabular(sheets, options)
            if not any(entry.endswith(".npy") for entry in archive.namelist()):
                return recognition.read_zipped_spectra(archive, options, progress)
    from acquisition.readers.npz import open_npz

    return stack.enter_context(open_npz(path, rate_hz=options.rate_hz))

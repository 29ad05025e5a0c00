"""Recognise text files, workbooks and small binary files by content, and call their reader."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO

from acquisition.readers import archives
from acquisition.readers.options import ReadOptions
from acquisition.readers.power.columns import guess_columns
from acquisition.readers.power.log import read_power_log
from acquisition.readers.radiographs.film_report import read_film_report, refuse_misnamed
from acquisition.readers.refusals import (
    UnknownFormatError,
    opening_table,
    refuse_by_entries,
    refuse_by_start,
)
from acquisition.readers.spectra import avantes, ocean_optics, spc
from acquisition.readers.spectra.delimited import (
    find_frame_rows,
    find_wavelength_column,
    read_frame_rows,
    read_pixel_rows,
)
from acquisition.readers.spectra.series import calibration_files, join_spectra, require_one_pass
from acquisition.readers.tables.headers import table_of_values
from acquisition.readers.tables.sheets import Sheet, split_text
from acquisition.readers.tables.text import Text
from inspections.storage.measurements import (
    FilmReport,
    MeasurementError,
    NeedsInput,
    PowerLog,
    Spectra,
)
from inspections.storage.outcomes import Progress, no_progress

Tabular = Spectra | PowerLog | FilmReport

START_BYTES = 4096
MAX_WHOLE_BYTES = 512 * 2**20  # Of a binary file of spectra, or the one file in a zip.
MAX_SPECTRUM_BYTES = 16 * 2**20
MANY_COLUMNS = 50  # Matching more headings with a log's quantities takes longer than reading.
MAX_CONTROL_SHARE = 0.01  # Of text. Random bytes are 9 % control characters.
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SYSTEM_FILE = re.compile(r"(^|/)(\.|__MACOSX/|Thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Put a file's name before the message of whatever is wrong with it."""
    try:
        yield
    except MeasurementError as error:
        error.args = (f"{name}: {error}",)
        raise


def _start_of(file: IO[bytes]) -> bytes:
    """Read the first bytes, and refuse a file that they rule out."""
    file.seek(0)
    if not (start := file.read(START_BYTES)):
        raise MeasurementError("The file is empty. Copy or export it again.")
    refuse_by_start(start)
    if not (_is_text(start) or avantes.is_avasoft8(start) or spc.is_spc(start)):
        raise UnknownFormatError
    return start


def _is_text(start: bytes) -> bool:
    """NULs do not count: UTF-16 is full of them, and so is text that a power cut has damaged."""
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    controls = len(_CONTROL_BYTES.findall(start))
    return is_utf16 or controls <= MAX_CONTROL_SHARE * (len(start) - start.count(0))


def read_content(
    file: IO[bytes], options: ReadOptions, progress: Progress = no_progress
) -> Tabular:
    start = _start_of(file)
    if avantes.is_avasoft8(start):
        return avantes.read_avasoft8(_whole(file), options)
    if spc.is_spc(start):
        return spc.read_spc(_whole(file), options)
    with opening_table():
        text = Text(file, progress)
    if ocean_optics.is_ocean_optics(text):
        return ocean_optics.read_ocean_optics(text, options)
    if avantes.is_avantes_text(text):
        return avantes.read_avantes_text(text, options)
    with opening_table():
        sheet = split_text(text)
    return read_tabular([sheet], options)


def _whole(file: IO[bytes]) -> bytes:
    if (size := file.seek(0, io.SEEK_END)) > MAX_WHOLE_BYTES:
        raise MeasurementError(
            f"It takes {size / 2**20:,.0f} MiB, and the limit for this format is "
            f"{MAX_WHOLE_BYTES // 2**20} MiB. Split it, or save spectra as .npz."
        )
    file.seek(0)
    return file.read()


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def read_sheets(file: IO[bytes], progress: Progress = no_progress) -> list[Sheet]:
    """Read a CSV file's one sheet, or a workbook's many. The file must stay open while they are."""
    file.seek(0)
    if file.read(4) != b"PK\x03\x04":
        _start_of(file)
        return [split_text(Text(file, progress))]
    with archives.open_archive(file) as archive:
        refuse_by_entries(archive.namelist())
        if not is_workbook(archive):
            raise MeasurementError("This is a zip archive, not a table. Send the XLSX or CSV file.")
        archives.check_contents(archive)
    from acquisition.readers.tables.workbooks import read_workbook

    return read_workbook(file, progress)


def read_tabular(sheets: list[Sheet], options: ReadOptions) -> Tabular:
    """Read the longest sheet that is recognised, or else ask what the longest table holds."""
    sheets = sorted(
        (sheet for sheet in sheets if sheet.rows), key=lambda sheet: -sheet.text.line_count
    )
    if not sheets:
        raise MeasurementError("The file holds no data. Export it again.")
    for sheet in sheets:
        if measurement := _read_recognised(sheet, options):
            break
    else:
        for sheet in sheets:
            refuse_misnamed(sheet)
        tables = (table_of_values(sheet, options.decimal) for sheet in sheets)
        if not (table := next(filter(None, tables), None)) or len(table.span) < len(table.preamble):
            if len(sheets[0].rows) <= 2 and len(sheets[0].cells(0)) > 1:
                raise MeasurementError("The table has a header but no data. Export it again.")
            with opening_table(is_table=any(row.count("\t") > 1 for row in sheets[0].rows)):
                raise UnknownFormatError
        sheet, measurement = table.body, read_power_log(table, options)
    if others := ", ".join(f"“{other.name}”" for other in sheets if other.name != sheet.name):
        return _with_note(measurement, f"Only the sheet “{sheet.name}” was read, not {others}.")
    return measurement


def _read_recognised(sheet: Sheet, options: ReadOptions) -> Tabular | None:
    # First, since a flaw's from, to and code are rising numbers, as wavelengths are.
    if report := read_film_report(sheet, options, might_be_log=True):
        return report
    if frames := find_frame_rows(sheet, options.decimal):
        return read_frame_rows(frames, options)
    table = table_of_values(sheet, options.decimal)
    # So many columns beside wavelengths are frames, whatever else their names suggest.
    is_wide = table and len(table.header) > MANY_COLUMNS and not options.columns
    if table and is_wide and find_wavelength_column(table, by_values=not table.header[0]) == 0:
        return read_pixel_rows(table, 0, options)
    electrical = guess_columns(table).electrical if table else set()
    if not electrical and (report := read_film_report(sheet, options, might_be_log=False)):
        return report
    if table and (len(electrical) > 1 or options.columns):
        return read_power_log(table, options)
    if table and (column := find_wavelength_column(table, by_values=not electrical)) is not None:
        return read_pixel_rows(table, column, options)
    return read_power_log(table, options) if table and electrical else None


def read_zipped_spectra(
    archive: zipfile.ZipFile, options: ReadOptions, progress: Progress
) -> Tabular:
    """Join a zip's single spectra. A zip of just one file gives whatever that holds."""
    archives.check_contents(archive)
    entries = [
        entry
        for entry in archive.infolist()
        if not entry.is_dir() and not _SYSTEM_FILE.search(entry.filename)
    ]
    calibration = calibration_files([entry.filename for entry in entries])
    frames = [entry for entry in entries if entry.filename not in calibration] or entries
    left_out = sorted({entry.filename for entry in entries} - {e.filename for e in frames})
    limit = MAX_WHOLE_BYTES if len(entries) == 1 else MAX_SPECTRUM_BYTES
    named = []
    for index, entry in enumerate(frames):
        progress(index / len(frames), "Reading the archive's files")
        with prefix_errors(entry.filename):
            if entry.file_size > limit:
                raise MeasurementError("It is too large for a single spectrum. Send it by itself.")
            try:
                file = io.BytesIO(archives.unpack(archive, entry))
                measurement = read_content(
                    file, options, progress if len(entries) == 1 else no_progress
                )
            except UnknownFormatError:
                left_out.append(entry.filename)
                continue
            except NeedsInput as error:
                if len(entries) == 1 or error.need == "decimal":
                    raise
                measurement = None
            if len(entries) == 1 and measurement:
                return measurement
            if not isinstance(measurement, Spectra):
                with opening_table(is_table=not isinstance(measurement, PowerLog)):
                    raise MeasurementError("It is not a single spectrum. Send it by itself.")
        named.append((entry.filename, measurement))
    if not named:
        raise MeasurementError(
            "The zip archive holds no spectra in text, AvaSoft 8 or SPC files. "
            "Unpack it, and send its files by themselves."
        )
    require_one_pass(named)
    spectra = join_spectra(named, rate_hz=options.rate_hz)
    if not left_out:
        return spectra
    return _with_note(spectra, f"Left out ({len(left_out)}): {', '.join(left_out[:10])}.")


def _with_note(measurement: Tabular, note: str) -> Tabular:
    provenance = measurement.provenance
    return replace(measurement, provenance=replace(provenance, notes=(*provenance.notes, note)))

"""Text exports of Ocean Optics' SpectraSuite, OceanView, OOIBase32 and Jaz.

A header of `Name: value` lines ends at a line of `>>>>>`. SpectraSuite translates every word of
both, so a setting is found by its unit or its place wherever its name is not English.
"""

import re
from dataclasses import replace
from datetime import datetime

from acquisition.readers.options import ReadOptions
from acquisition.readers.spectra.delimited import read_frame_rows, read_pixel_rows
from acquisition.readers.spectra.frames import refuse_other_axes, with_time_in_name
from acquisition.readers.tables.headers import table_at, table_of_values
from acquisition.readers.tables.numbers import is_number, leading_number
from acquisition.readers.tables.sheets import split_text
from acquisition.readers.tables.stamps import parse_moment
from acquisition.readers.tables.text import Text
from inspections.storage.measurements import MeasurementError, Provenance, Spectra

_MARKER = ">>>>>"
_PROGRAMS = ("SpectraSuite", "OOIBase32", "Jaz")
_MS_PER_UNIT = {"usec": 1e-3, "µsec": 1e-3, "µs": 1e-3, "msec": 1, "ms": 1, "sec": 1e3, "s": 1e3}


def is_ocean_optics(text: Text) -> bool:
    return any(_MARKER in line for line in text.head)


def read_ocean_optics(text: Text, options: ReadOptions) -> Spectra:
    begin, *ends = (number for number, line in text.excerpt.items() if _MARKER in line)
    lines = [line.strip(' \t",;') for line in text.head[: begin - 1]]
    title = next(filter(None, lines), "")
    settings = {
        name.strip(): value.strip()
        for name, colon, value in (line.partition(":") for line in lines)
        if colon and value.strip()
    }
    program = next((name for name in _PROGRAMS if name.lower() in title.lower()), "OceanView")
    refuse_other_axes(_setting(settings, "xaxis"))
    provenance = Provenance(
        file_format=f"Ocean Optics {program} text",
        instrument=_instrument(settings),
        recorded_at=with_time_in_name(_date(settings, program, options), title),
        details=dict(settings),
    )
    integration_ms = _integration_ms(settings)

    sheet = split_text(text, range(begin + 1, min(ends, default=text.line_count + 1)))
    if not sheet.rows:
        raise _cut_off("It ends after its header.")
    if sum(map(is_number, heads := sheet.cells(0))) > 5 or (
        len(sheet.rows) > 1 and ":" in sheet.cells(1)[0]
    ):
        table = table_at(sheet, range(1), len(sheet.rows), options.decimal)
        if not table:
            raise _cut_off("It ends after its wavelengths.")
        # Some versions leave out the empty cells above the time columns.
        wavelengths = list(filter(None, heads))
        times = len([cell for cell in sheet.cells(1) if cell]) - len(wavelengths)
        table = replace(
            table, header=[""] * max(times, int(":" in sheet.cells(1)[0])) + wavelengths
        )
        spectra = read_frame_rows(table, options, provenance, integration_ms)
    elif columns := table_of_values(sheet, options.decimal):
        spectra = read_pixel_rows(columns, 0, options, provenance, integration_ms)
    else:
        raise _cut_off("No numbers follow its header.")

    # OceanView writes no closing line, and declares the detector's pixels whatever it saves.
    declared = int(_last_number(settings, "pixel") or 0)
    if ends or spectra.wavelength_nm.size >= declared:
        return spectra
    shortfall = f"It holds {spectra.wavelength_nm.size} of its {declared} pixels."
    if program != "OceanView" or not text.ends_with_newline:
        raise _cut_off(shortfall)
    note = f"{shortfall} Unless only that range was saved, the file is cut off."
    notes = (*spectra.provenance.notes, note)
    return replace(spectra, provenance=replace(spectra.provenance, notes=notes))


def _cut_off(evidence: str) -> MeasurementError:
    return MeasurementError(f"The export is cut off. {evidence} Copy or export it again.")


def _setting(settings: dict[str, str], pattern: str) -> str:
    found = (value for name, value in settings.items() if re.search(pattern, name, re.IGNORECASE))
    return next(found, "")


def _last_number(settings: dict[str, str], pattern: str) -> float | None:
    return leading_number(_setting(dict(reversed(settings.items())), pattern)[:9])


def _integration_ms(settings: dict[str, str]) -> float | None:
    for name, value in settings.items():
        unit = re.search(r"\((\w+)\)$", name.lower())
        if unit and unit[1] in _MS_PER_UNIT and (number := leading_number(value)):
            return number * _MS_PER_UNIT[unit[1]]
    return None


def _instrument(settings: dict[str, str]) -> str:
    if named := _setting(settings, r"^spectrometer(s| serial number)?$"):
        return named
    # In every language, the serial number follows the integration time.
    serial = re.search(r"\((.+)\)", _setting(settings, r"\(usec\)"))
    return serial[1] if serial else ""


def _date(settings: dict[str, str], program: str, options: ReadOptions) -> datetime | None:
    text = _setting(settings, "^date$") or next(iter(settings.values()), "")
    return parse_moment(text, "month_first" if program == "OOIBase32" else options.date_order)

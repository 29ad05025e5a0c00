"""Read a radiographer's table of results: weld, from, to, ISO 6520-1 code and result.

A laboratory's table may cover several customers, and its errors are shown to a whole project.
So they give a cell's place, and never what it holds.
"""

import re
from collections import defaultdict
from dataclasses import replace

from acquisition.readers.options import DecimalMark, ReadOptions
from acquisition.readers.radiographs.iso_codes import read_codes
from acquisition.readers.radiographs.particulars import (
    Particulars,
    read_particulars,
    without_signatures,
)
from acquisition.readers.tables.headers import find_names, table_of_names
from acquisition.readers.tables.numbers import parse_number
from acquisition.readers.tables.sheets import Sheet
from acquisition.readers.tables.table import Table, plain
from acquisition.readers.vocabulary import (
    ACCEPTED,
    LENGTH_UNIT,
    MM_PER_UNIT,
    NDT_METHODS,
    NUMBERED,
    REJECTED,
    SPECIMEN,
    WELD,
    unit_factor,
)
from inspections.storage.measurements import FilmReport, FilmResult, MeasurementError, Provenance

MAX_RESULTS = 50_000

_METHOD = (
    r"((nd[te]|test|exam(ination)?|inspection) )?method|(pruf)?verfahren|methode"
    r"|(nd[te]|test|exam(ination)?|inspection)( type)?"
)
_RT = re.compile(rf"\b({NDT_METHODS['radiograph']}|films?)\b")
_NOT_RT = "|".join(words for method, words in NDT_METHODS.items() if method != "radiograph")
_OTHER_TITLE = re.compile(rf"\b({_NOT_RT}) (report|results?|test(ing)?|inspection|examination)\b")
_OF_WELDING = rf"wps{NUMBERED}|weld(ing)? date|date (welded|of welding)|welded( on)?"
# A report may have these too, so they count only in a table that has no column for a flaw.
_OF_A_LIST = rf"(weld(ing)? )?(procedure|process){NUMBERED}|welder.*|required"
_ONLY_RT = (
    "Only X-ray results are read here. Have an inspector use “Import a weld log”, or keep it as "
    "an attachment."
)
_EXAMINED = r"(examined|tested|inspected|covered|coverage|film|shot|stretch|gepruft|prufbereich)"
# A table may have several of these. The first says most exactly whose a row is.
_JOBS = (
    rf"(project|projekt|projet|proyecto){NUMBERED}",
    rf"(job|contract|work order|auftrag|affaire){NUMBERED}|order (no|nr|number)|auftragsnummer",
    rf"(customer|client|kunde|cliente){NUMBERED}",
)
_PLACES = (("from", "to"), ("examined from", "examined to"))
_NAMES = {
    "weld": WELD,
    "specimen": SPECIMEN,
    "from": rf"(position |location )?(from|start|begin|von|anfang|de|debut|desde){LENGTH_UNIT}",
    "to": rf"(position |location )?(to|end|stop|bis|ende|a|fin|hasta){LENGTH_UNIT}",
    "examined from": rf"{_EXAMINED} (from|start|von){LENGTH_UNIT}",
    "examined to": rf"{_EXAMINED} (to|end|bis){LENGTH_UNIT}",
    "code": r"((iso|iso 6520|iso 6520 1|defect|imperfection|indication|flaw|fehler) ?)?"
    r"(code|type|no|nr)|iso( ?6520( 1)?)?|defect|imperfection|indication|befund|defaut|defecto",
    "result": r"((rt|x ray|test) )?(result|verdict|evaluation|assessment|decision|disposition)"
    r"|accept(ed|able)?|accept reject|ergebnis|bewertung|resultat|resultado",
    "remark": r"remarks?|comments?|notes?|description|bemerkung(en)?|remarques?|observaciones",
}
# In a weld list, these further words may as well say whether a test is required.
_ACCEPTED = re.compile(rf"{ACCEPTED}|yes|true|e")
_REJECTED = re.compile(rf"{REJECTED}|no|false|ne|r")
_UNDECIDED = re.compile(r"|pending|open|retake|reshoot|offen")


def read_film_report(
    sheet: Sheet, options: ReadOptions, *, might_be_log: bool
) -> FilmReport | None:
    """Read the sheet's table of X-ray results, if that is what it holds."""
    _, found = find_names(sheet, _NAMES)
    # An X-ray tube has a voltage and a current too, and a power log may name its weld and result.
    has_flaws = len({"from", "code", "result"} & {*found}) > 1
    has_results = has_flaws or ("result" in found and not might_be_log)
    if "weld" not in found or not has_results:
        return None
    try:
        if not (match := table_of_names(sheet, _NAMES, options.decimal)):
            return None
        table, found = match
        return _read_table(replace(without_signatures(table), is_private=True), found, options)
    except MeasurementError as error:
        error.recognised = FilmReport
        raise


def refuse_misnamed(sheet: Sheet) -> None:
    """Results with no known heading for the weld are no power log, whose rows would be shown."""
    _, found = find_names(sheet, _NAMES)
    if "weld" not in found and {"from", "to"} <= {*found} and {"code", "result"} & {*found}:
        error = MeasurementError(
            "It looks like X-ray results, but no column is headed “weld”. Rename that column."
        )
        error.recognised = FilmReport
        raise error


def _read_table(table: Table, found: dict[str, list[int]], options: ReadOptions) -> FilmReport:
    for name, (column, *others) in found.items():
        if others and name != "remark":
            raise MeasurementError(
                f"Both “{table.header[column]}” and “{table.header[others[0]]}” could be the "
                f"column “{name}”. Rename one."
            )
    if not 0 < len(table) <= MAX_RESULTS:
        raise MeasurementError(
            f"The table has {len(table):,} results. Send from 1 to {MAX_RESULTS:,} at a time."
        )
    columns = {name: column for name, (column, *_) in found.items()}
    headings = list(enumerate(map(plain, table.header)))
    _require_rt(table, [column for column, text in headings if re.fullmatch(_METHOD, text)])
    _refuse_weld_log(table, columns)
    if jobs := [column for job in _JOBS for column, text in headings if re.fullmatch(job, text)]:
        columns["job"] = jobs[0]
    particulars = read_particulars(table, options.date_order)
    placed = [columns[name] for names in _PLACES for name in names if name in columns]
    marks = dict(zip(placed, table.decimal_marks(placed), strict=True))
    return FilmReport(
        provenance=Provenance(
            file_format=f"X-ray results ({table.body.file_format})",
            simulated=table.says_simulated,
            notes=table.notes,
        ),
        results=tuple(
            result
            for row in range(len(table))
            for result in _read_row(table, row, columns, marks, particulars[row])
        ),
    )


def _refuse_weld_log(table: Table, columns: dict[str, int]) -> None:
    """A weld log lists welds that were never shot. Here such a row would say "nothing found"."""
    if "result" not in columns:
        return
    headings = [plain(heading) for heading in table.header]
    names_others = any(
        re.fullmatch(rf"({_NOT_RT})( (result|report|date).*)?", each) for each in headings
    )
    of_log = _OF_WELDING if columns.keys() & {"code", "from"} else f"{_OF_WELDING}|{_OF_A_LIST}"
    if not (names_others or any(re.fullmatch(of_log, each) for each in headings)):
        return
    told = [columns[name] for name in ("result", "code", "from") if name in columns]
    rows = map(table.cells, range(len(table)))
    has_unshot = any(not "".join(row[column] for column in told).strip("-–") for row in rows)
    names_rt = _RT.search(plain(" ".join([*table.preamble, *headings])))
    if has_unshot or (names_others and not names_rt):
        raise MeasurementError(f"This looks like a weld log. {_ONLY_RT}")


def _require_rt(table: Table, method_columns: list[int]) -> None:
    """A list of visual tests has the same columns, and must not pass for a radiograph."""
    title = plain(" ".join(table.preamble))
    if _OTHER_TITLE.search(title) and not _RT.search(f"{title} {plain(' '.join(table.header))}"):
        raise MeasurementError(f"Its title names another method than RT. {_ONLY_RT}")
    for column in method_columns:
        for row in range(len(table)):
            words = plain(table.cells(row)[column])
            if re.search(rf"\b({_NOT_RT})\b", words) and not _RT.search(words):
                place = table.place(row, column)
                raise MeasurementError(f"{place} names another method than RT. {_ONLY_RT}")


def _read_row(
    table: Table,
    row: int,
    columns: dict[str, int],
    marks: dict[int, DecimalMark],
    particulars: Particulars,
) -> list[FilmResult]:
    table.require_fit(row)
    row_cells = table.cells(row)
    cells = defaultdict(str, {name: row_cells[column] for name, column in columns.items()})

    def refuse(name: str, remedy: str) -> MeasurementError:
        found = "cannot be used" if cells[name] else "is empty"
        return MeasurementError(f"{table.place(row, columns[name])} {found}. {remedy}")

    def position(name: str) -> float | None:
        if not cells[name].strip("-–"):
            return None
        value = parse_number(cells[name].removesuffix("mm"), marks[columns[name]])
        if value is None or not 0 <= value < 1e7:
            raise refuse(name, "Give the distance along the weld as a number from 0.")
        heading = table.header[columns[name]]
        return value * (1 if "mm" in cells[name] else unit_factor(heading, MM_PER_UNIT))

    def stretch(first: str, last: str) -> tuple[float | None, float | None]:
        start_mm, end_mm = position(first), position(last)
        if start_mm is None and end_mm is not None:
            raise refuse(last, "Give the start as well.")
        if start_mm is not None and end_mm is not None and end_mm < start_mm:
            raise refuse(last, "The end must not lie before the start.")
        return start_mm, end_mm

    if not cells["weld"]:
        raise refuse("weld", "Name the weld in every row.")
    (start_mm, end_mm), examined_mm = (stretch(*names) for names in _PLACES)

    result = plain(cells["result"])
    if not any(pattern.fullmatch(result) for pattern in (_ACCEPTED, _REJECTED, _UNDECIDED)) or (
        not result and cells["result"].strip("-–")
    ):
        raise refuse("result", "Write accept or reject, or leave it empty.")
    if (codes := read_codes(cells["code"])) is None:
        raise refuse(
            "code",
            "Give the ISO 6520-1 number, such as 2011, and any size with its unit.",
        )
    described = cells["code"] if re.search(r"\d ?[mc]m\b", cells["code"]) else ""  # Keep a size.
    return [
        FilmResult(
            row=int(table.body.lines[row]),
            weld=cells["weld"],
            specimen=cells["specimen"],
            start_mm=start_mm,
            end_mm=start_mm if end_mm is None else end_mm,
            iso_code=code,
            acceptable=None if _UNDECIDED.fullmatch(result) else bool(_ACCEPTED.fullmatch(result)),
            remark=" ".join(filter(None, [described, cells["remark"]])),
            job=cells["job"],
            examined_from_mm=examined_mm[0],
            examined_to_mm=examined_mm[1],
            **particulars,
        )
        for code in codes or [""]
    ]

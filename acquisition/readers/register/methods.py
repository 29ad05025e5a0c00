"""Read what a row says under VT, RT and the like: that it is required, or its result."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import TypeVar

from acquisition.readers.register.entries import KEEP_AS_TEXT, Entry, ListedResult, Questions
from acquisition.readers.register.headings import ANY_METHOD, METHODS, SIGNALS, Layout
from acquisition.readers.tables.table import plain
from acquisition.readers.vocabulary import ACCEPTED, REJECTED

T = TypeVar("T")

_RESULTS = {"accept": "Accepted", "reject": "Rejected"}
_DEMANDS = {"required": "Required, with no result yet", "not_required": "Not required"}
_NDT = {"VT": "VT", "PT": "PT", "MT": "MT", "radiograph": "RT", "scan": "UT", "other": "Other"}
_MEANINGS = {
    "required": r"y|yes|x|ja|oui|si|true|1|100|req( ?d|uired)?",
    "not_required": r"|n|no|none|nein|non|false|0|n ?a|n ?r|not req( ?d|uired)?",
    "accept": ACCEPTED,
    "reject": REJECTED,
}
# Under "RT accepted", a no does not say that RT is not required.
_YES_OR_NO = re.compile(r"y|yes|ja|oui|si|true|1|✓|✔|n|no|nein|non|false|0", re.IGNORECASE)
_ASKS_IF_PASSED = re.compile(r"acc|pass\W*fail", re.IGNORECASE)
_SHARE = re.compile(r"(\d{1,3}(?:[.,]\d+)?) ?%")
_FRACTION = re.compile(r"0[.,]\d{0,9}[1-9]")  # A workbook holds 10 % as 0.1.
_OTHER_TESTS = r"other|et|pmi|ht|hardness|ferrite|ft|lt"
DATE_IN_CELL = re.compile(r"\b(\d{4}-\d\d-\d\d|\d\d?([./-])\d\d?\2(\d{4}|\d\d))\b")
# As in "ACC (report RT-014)". "ACC R1" speaks of a repair, and is asked about.
_WITH_REPORT = re.compile(
    r"(?P<word>[^\W\d]+)\W*(?:(?:report|rep|rpt)\W+(?:no\W+)?)?"
    r"(?P<report>(?<!\w)(?!R\d\W*$)[\w/.-]*\d[\w/-]*)?\W*",
    re.IGNORECASE,
)


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—/") or cell.casefold() in ("n/a", "n.a.", "na")


@lru_cache(maxsize=1000)
def _meaning(cell: str, is_percent: bool = False) -> str:
    """A key of _MEANINGS, "share" for less than 100 %, or "" for a word that is not known."""
    if cell in ("✓", "✔"):
        return "required"
    if share := _SHARE.fullmatch(f"{cell}%" if is_percent and cell.isdigit() else cell):
        percent = 100 if cell == "1" else float(share[1].replace(",", "."))
        ends = {0.0: "not_required", 100.0: "required"}
        return "share" if 0 < percent < 100 else ends.get(percent, "")
    words = plain(cell[:100]) or cell.strip("-–—")
    known = (name for name, pattern in _MEANINGS.items() if re.fullmatch(pattern, words))
    return "share" if _FRACTION.fullmatch(cell) else next(known, "")


@lru_cache(maxsize=1000)
def methods_in(cell: str) -> tuple[dict[str, bool], bool]:
    """Each method in a list such as "VT + 10% RT", with whether every weld needs it.

    With them comes whether the cell says more than that. Raises ValueError.
    """
    found: dict[str, bool] = {}
    says_more = False
    for part in re.split(r"(?i)[+&;/]|,(?!\d)|\band\b", cell[:200]):
        shares = [_meaning(each[0]) for each in _SHARE.finditer(part)]
        words = plain(_SHARE.sub(" ", part))
        for method, pattern in (*METHODS.items(), ("other", _OTHER_TESTS)):
            words, count = re.subn(rf"\b({pattern})\b", " ", words)
            if count:
                found[method] = found.get(method) or set(shares) <= {"required"}
        says_more |= "share" in shares or "other" in found or bool(shares and not found)
        if (plain(words) or len(set(shares)) > 1) and _meaning(cell) != "not_required":
            raise ValueError(
                f"“{cell[:40]}” is not a list of inspections. Write it like VT + RT, with any of "
                "VT, PT, MT, RT, UT, power and spectra."
            )
    return found, says_more


def holds_results(cells: list[str]) -> bool:
    return any(_meaning(cell) in _RESULTS for cell in cells)


@dataclass
class MethodColumns:
    layout: Layout
    questions: Questions
    read_date: Callable[[str], date]
    read_mm: Callable[[int, str], float]
    shows_results: set[int]  # Columns in which R is a rejection, as other cells are results.

    def read(self, entry: Entry, cells: list[str]) -> None:
        for method, roles in self.layout.methods.items():
            recorded = False
            for column in roles["word"]:
                if cells[column].strip("-–—"):
                    try:
                        recorded |= self._read_word(entry, method, column, cells)
                    except ValueError as error:
                        entry.problems.append(str(error))
            if not recorded and not self.layout.lists_examinations:
                entry.own.update(self._details(roles, cells))

    def _details(self, roles: dict[str, list[int]], cells: list[str]) -> Iterator[tuple[str, str]]:
        """A report or a date that has no result yet is kept as text."""
        for role, (column, *_) in roles.items():
            if role != "word" and not is_blank(cells[column]):
                yield self.layout.names[column], cells[column]

    def _read_word(self, entry: Entry, method: str, column: int, cells: list[str]) -> bool:
        """Say whether the cell gave a result."""
        heading, cell = self.layout.names[column], cells[column]
        roles = self.layout.methods[method]
        meaning, given = self._understand(method, column, cell)
        if method == ANY_METHOD and meaning in (*_RESULTS, "required"):
            method = self._method_of_row(heading, cells)
        if meaning in ("share", "text") or method == "text":
            if _FRACTION.fullmatch(cell):
                cell = f"{float(cell.replace(',', '.')) * 100:g}%"
            entry.own[heading] = cell
        elif meaning in _DEMANDS and method != ANY_METHOD:
            entry.required[method] = meaning == "required"
        elif meaning in _RESULTS:
            given |= {role: cells[n] for role, (n, *_) in roles.items() if not is_blank(cells[n])}
            entry.results.append(self._result(method, meaning, given, roles, entry))
            return True
        return False

    def _understand(self, method: str, column: int, cell: str) -> tuple[str, dict[str, str]]:
        """What the cell means, and the report and date that stand in it."""
        heading = self.layout.names[column]
        meaning, given = _meaning(cell, "%" in heading), {}
        match = None if meaning else _WITH_REPORT.fullmatch(DATE_IN_CELL.sub(" ", cell[:100]))
        if match and len(match["word"]) > 1 and _meaning(match["word"]) in _RESULTS:
            meaning, day = _meaning(match["word"]), DATE_IN_CELL.search(cell)
            given = {"report_number": match["report"] or "", "examined_on": day[0] if day else ""}
        if cell in ("R", "r") and column in self.shows_results:
            meaning = "reject"
        if meaning == "share":
            text = f"“{cell}” under “{heading}” is a share of a lot, so no one weld needs the test."
            choices = {"share": "Right: keep it as text", "required": "Require it of each weld"}
            return self.questions.ask_of_cell(heading, cell, text, choices, "share"), given
        is_unclear = _YES_OR_NO.fullmatch(cell) and _ASKS_IF_PASSED.search(heading)
        if meaning and not is_unclear and not (method in SIGNALS and meaning in _RESULTS):
            return meaning, given
        choices = (_DEMANDS if method in SIGNALS else _RESULTS | _DEMANDS) | KEEP_AS_TEXT
        text = f"What is “{cell[:40]}” under “{heading}”?"
        if answer := self.questions.ask_of_cell(heading, cell, text, choices):
            return answer, given
        others = "" if is_unclear else ", nor yes, no or a percentage"
        raise ValueError(
            f"{heading}: “{cell[:40]}” is neither accept or reject{others}. "
            "Say what it means, or correct it."
        )

    def _method_of_row(self, heading: str, cells: list[str]) -> str:
        columns = self.layout.methods[ANY_METHOD].get("method") or self.layout.fields.get(
            "required"
        )
        cell = cells[columns[0]] if columns else ""
        try:
            named = [each for each in methods_in(cell)[0] if each in _NDT]
        except ValueError:
            named = []
        if len(named) == 1:
            return named[0]
        where = f" beside “{cell[:40]}”" if cell else ""
        text = f"Which method gave “{heading}”{where}?"
        if answer := self.questions.ask_of_cell(
            f"Method of {heading}", cell or "–", text, _NDT | KEEP_AS_TEXT
        ):
            return answer
        raise ValueError(f"{heading}: the row does not name the one method that gave this result.")

    def _result(
        self,
        method: str,
        result: str,
        given: dict[str, str],
        roles: dict[str, list[int]],
        entry: Entry,
    ) -> ListedResult:
        def read(role: str, parse: Callable[[int, str], T]) -> T | None:
            column = roles.get(role, roles["word"])[0]
            try:
                return parse(column, given[role]) if given.get(role) else None
            except ValueError as error:
                raise ValueError(f"{self.layout.names[column]}: {error}") from error

        remark = entry.texts.pop("remark", "") if self.layout.lists_examinations else ""
        if method == "other" and plain(name := given.get("method", "other")) != "other":
            remark = f"{name}. {remark}".strip()
        return ListedResult(
            method,
            result,
            read("examined_on", lambda _, cell: self.read_date(cell)),
            given.get("examiner", ""),
            given.get("report_number", ""),
            read("start_mm", self.read_mm),
            read("end_mm", self.read_mm),
            remark,
        )

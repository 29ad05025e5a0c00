"""A list's w1 is the stored W1: codes that differ only in letter case name one record."""

from collections import defaultdict

from django.core.exceptions import ValidationError

from acquisition.readers.register import Entry

# The columns that hold codes, and their labels. The specimen comes before its welds.
COLUMNS = {"specimen": "specimen", "weld": "weld", "welder": "welder", "procedure": "WPS"}


class Spellings:
    """How the project, and the rows so far, spell each code."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, str, str], set[str]] = defaultdict(set)

    def add(self, column: str, code: str, specimen: str = "") -> None:
        self._known[column, specimen, code.casefold()].add(code)

    def respell(self, entry: Entry) -> None:
        """Give the row's codes their known spelling, and note that. Raises ValidationError."""
        for column in filter(entry.texts.get, COLUMNS):
            code = entry.texts[column]
            specimen = entry.texts["specimen"] if column == "weld" else ""
            known = sorted(self._known[column, specimen, code.casefold()])
            if not known or code in known:
                continue
            if len(known) > 1:
                raise ValidationError(
                    f"The {COLUMNS[column]} {code} could be {' or '.join(known)}. "
                    "Spell it as one of them."
                )
            entry.texts[column] = known[0]
            entry.notes.append(f"{code} is matched to the {COLUMNS[column]} {known[0]}.")

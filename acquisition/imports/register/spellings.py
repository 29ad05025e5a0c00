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
            entry.texts[column] = self._known_spelling(entry, column, entry.texts[column])
        for layer, stamp in entry.pass_welders.items():
            entry.pass_welders[layer] = self._known_spelling(entry, "welder", stamp)

    def _known_spelling(self, entry: Entry, column: str, code: str) -> str:
        specimen = entry.texts["specimen"] if column == "weld" else ""
        known = self._known[column, specimen, code.casefold()]
        if not known or code in known:
            return code
        spellings, label = " or ".join(sorted(known)), COLUMNS[column]
        if len(known) > 1:
            raise ValidationError(
                f"The {label} {code} could be {spellings}. Spell it as one of them."
            )
        if (note := f"{code} is matched to the {label} {spellings}.") not in entry.notes:
            entry.notes.append(note)
        return spellings

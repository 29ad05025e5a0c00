"""What a list of welds says, row by row, and what it leaves to be asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

KEEP_AS_TEXT = {"text": "Only keep it as text"}
MAX_WORDS_ASKED = 6  # Of one column. One more question then covers all its other words.


@dataclass(frozen=True)
class ListedResult:
    """An examination that has been made. Its fields are named as an Examination's."""

    method: str
    result: str
    examined_on: date | None = None
    examiner: str = ""
    report_number: str = ""
    start_mm: float | None = None
    end_mm: float | None = None
    remark: str = ""


@dataclass
class Entry:
    """One row. It has a value only for the cells that are filled in."""

    line: int
    headings: Mapping[str, str]  # What the list calls each field, for messages.
    texts: dict[str, str] = field(default_factory=dict)  # Codes, names, process, joint, remark.
    pass_welders: dict[str, str] = field(default_factory=dict)  # Stamps, by root, fill and cap.
    numbers: dict[str, float] = field(default_factory=dict)
    welded_on: date | None = None
    own: dict[str, str] = field(default_factory=dict)  # The shop's own columns, by heading.
    required: dict[str, bool] = field(default_factory=dict)  # By method.
    unnamed: set[str] = field(default_factory=set)  # Methods that its list of inspections omits.
    results: list[ListedResult] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass
class Question:
    key: str
    text: str
    choices: list[tuple[str, str]]
    answer: str  # Empty while the rows that raise it are refused.
    rows: int = 0


@dataclass
class Questions:
    """What cells mean that the reader cannot tell. The other rows do not wait for the answers."""

    answers: Mapping[str, str]
    asked: dict[str, Question] = field(default_factory=dict)

    def ask(self, key: str, text: str, choices: Mapping[str, str], default: str = "") -> str:
        if key not in self.asked:
            given = self.answers.get(key, "")
            answer = given if given in choices else default
            self.asked[key] = Question(key, text, list(choices.items()), answer)
        self.asked[key].rows += 1
        return self.asked[key].answer

    def ask_of_cell(
        self, heading: str, cell: str, text: str, choices: Mapping[str, str], usual: str = ""
    ) -> str:
        key, asked = f"{heading}: {cell[:40]}", self.asked
        if key not in asked and sum(each.startswith(f"{heading}: ") for each in asked) >= (
            MAX_WORDS_ASKED
        ):
            others = "other shares" if usual else "anything else"
            key, text = f"{heading}: {others}", f"What of {others} under “{heading}”?"
        return self.ask(key, text, choices, usual)


@dataclass(frozen=True)
class Register:
    entries: list[Entry]
    own_headings: list[str]
    lists_examinations: bool  # A row is then an examination of a weld that exists.
    is_simulated: bool
    questions: list[Question]
    notes: list[str]

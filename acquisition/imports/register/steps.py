"""One row's part of an import: what it adds and changes, and how that is shown."""

from dataclasses import dataclass, field
from typing import Any

from django.db import models
from django.utils.text import capfirst

from acquisition.readers.register import Entry
from inspections.models import Examination, Pass, Record, RegisterRecord, Weld
from inspections.workflow import audit, requirements
from inspections.workflow.adding import Addition

EDITED = "It was edited after the dry run. Import the file again."
_IDENTITY = ("project", "specimen", "code", "stamp")


class Action(models.TextChoices):
    REFUSE = "refuse", "Refused"
    CHANGE = "change", "Changed"
    MAKE = "make", "New"
    KEEP = "keep", "Unchanged"


@dataclass(frozen=True)
class Edit:
    """A change to a stored record."""

    record: RegisterRecord  # As it was read, with the new values.
    values: dict[str, Any]
    changes: audit.Changes


@dataclass
class Step:
    entry: Entry
    action: Action = Action.KEEP
    reasons: list[str] = field(default_factory=list)  # Why it is refused.
    weld: Weld | None = None
    additions: list[Addition] = field(default_factory=list)  # The weld, if it is new, comes last.
    edits: list[Edit] = field(default_factory=list)
    required: tuple[set[str], set[str]] | None = None  # Before and after, where they differ.
    # Each pass that is added or gets another welder, and the stamp that it had.
    passes: list[tuple[Pass, str]] = field(default_factory=list)
    examinations: list[Examination] = field(default_factory=list)
    omissions: list[str] = field(default_factory=list)  # What is left out of a row that is taken.

    def changes(self) -> list[list[str]]:
        """Each a label, the value before and the value after."""
        shown = []
        parts: list[Addition | Edit] = [*self.additions, *self.edits]
        for each in parts:
            record = each.record
            noun = "" if isinstance(record, Weld) else str(record._meta.verbose_name)
            if noun and isinstance(each, Addition):
                shown.append([f"New {noun}", "", str(record)])
            shown += _described(record, each.changes, noun and f"{noun}'s ")
        shown += [
            [f"{each.get_layer_display()} welder", before, str(each.welder)]
            for each, before in self.passes
            if each.welder and before != each.welder.stamp
        ]
        if self.required:
            before, after = map(requirements.labels, self.required)
            shown.append(["Required", before, after or "none"])
        for made in self.examinations:
            day = f", {made.examined_on}" if made.examined_on else ""
            shown.append(["Examination", "", f"{made}{day}"])
        return shown

    def replaces_other_than(self, shown: list[list[str]]) -> bool:
        may_replace = self.edits or self.action == Action.CHANGE
        return bool(may_replace) and any(each[1] and each not in shown for each in self.changes())

    def as_json(self, *, in_detail: bool = True) -> dict[str, Any]:
        return {
            "line": self.entry.line,
            "specimen": self.entry.texts.get("specimen", "")[:100],
            "weld": self.entry.texts.get("weld", "")[:100],
            "weld_id": self.weld and self.weld.pk,
            "action": self.action,
            "changes": self.changes() if in_detail or self.action != Action.MAKE else [],
            "reasons": self.reasons or [*self.omissions, *self.entry.notes],
            "has_problem": bool(self.reasons or self.omissions),
        }


def _described(record: Record, changes: audit.Changes, prefix: str) -> list[list[str]]:
    shown = []
    for name, (old, new) in changes.items():
        if name == "own_columns":
            old = old or {}
            shown += [[key, old.get(key, ""), new[key]] for key in new if old.get(key) != new[key]]
        elif name not in _IDENTITY:
            is_derived = name == "length_mm" and getattr(record, "length_from_diameter", False)
            after = as_text(new) + " (π × diameter)" * is_derived
            shown.append([str(capfirst(prefix + label_of(record, name))), as_text(old), after])
    return shown


def label_of(record: Record, name: str) -> str:
    return str(getattr(record._meta.get_field(name), "verbose_name", name))


def as_text(value: object) -> str:
    """A value as a list gives it: on one line, and without the last digits of a conversion."""
    if isinstance(value, float):
        return f"{value:.12g}"
    return "" if value is None else " ".join(str(value).split())

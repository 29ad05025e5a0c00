"""Carrying out the planned rows: new welds many at once, and changes one by one."""

from collections.abc import Iterator

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError

from acquisition.imports.register.steps import EDITED, Action, Step
from inspections.accounts.access import Person
from inspections.models import Project, Weld
from inspections.standards.repair_codes import split_code
from inspections.workflow import adding, audit, editing, requirements
from inspections.workflow.changes import changing
from inspections.workflow.examinations import record_examination
from inspections.workflow.locks import lock_project
from inspections.workflow.passes import set_weld_passes
from inspections.workflow.turns import Turns

CHANGE_COST = 20  # One change to a stored record takes about as long as so many new welds.
FAILURES = (ValidationError, PermissionDenied, IntegrityError)


class Saver:
    def __init__(self, project: Project, user: Person) -> None:
        self.project = project
        self.user, self.turns = user, Turns(first=100, most=2000)
        self.statuses: adding.Statuses = {}

    def save(self, steps: list[Step]) -> Iterator[Step]:
        """Yield each step once it is committed. After one of FAILURES, the rest need a new plan."""
        start = 0
        while start < len(steps):
            stop, work = start, 0
            while stop < len(steps) and work < self.turns.allowance:
                work, stop = work + _cost(steps[stop]), stop + 1
            if work:
                with self.turns.take(work):
                    lock_project(self.project.pk)
                    self._save_now(steps[start:stop])
            yield from steps[start:stop]
            start = stop

    def _save_now(self, steps: list[Step]) -> None:
        if additions := [addition for step in steps for addition in step.additions]:
            adding.add_all(additions, self.user, self.statuses)
        for step in steps:
            for edit in step.edits:
                if not isinstance(edit.record, Weld):
                    editing.update(edit.record, edit.values, self.user)
            if step.action == Action.CHANGE and step.weld:
                _change_weld(step, step.weld, self.user)


def refused(step: Step, error: Exception) -> Step:
    if isinstance(error, IntegrityError):
        reasons = ["Someone else added it at the same moment. Import the file again."]
    else:
        reasons = error.messages if isinstance(error, ValidationError) else [str(error)]
    return Step(step.entry, Action.REFUSE, reasons)


def _cost(step: Step) -> int:
    changes = len(step.edits)
    if step.action == Action.CHANGE:
        changes += bool(step.required) + len(step.passes) + len(step.examinations)
    elif step.action == Action.MAKE and step.weld:
        changes += bool(split_code(step.weld.code)[1])  # A repair changes its original.
    return len(step.additions) + CHANGE_COST * changes


def _change_weld(step: Step, weld: Weld, user: Person) -> None:
    with changing(weld.pk, user) as change:
        for edit in step.edits:
            if edit.record is weld:
                stored = editing.update(weld, edit.values, user)
                if audit.differences(change.weld, stored) != edit.changes:
                    raise ValidationError(EDITED)
        if step.passes:
            edits = {
                row.layer: {"welder": row.welder} if row.welder else {} for row, _ in step.passes
            }
            set_weld_passes(weld, edits, user)
        if step.required:
            requirements.set_requirements(weld, step.required[1], user)
        for examination in step.examinations:
            record_examination(examination, user)

"""Saving what people edit: checked, with a trace, and with all that follows from the change.

Pages, REST and the register import all save through here.
"""

import copy
import re
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from functools import cache
from typing import Any, TypeVar, cast

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet

from inspections.accounts.access import Person, role_on
from inspections.models import (
    Action,
    Decision,
    Limits,
    Procedure,
    Project,
    Record,
    Recording,
    RegisterRecord,
    Specimen,
    Weld,
)
from inspections.models.methods import kinds_depending_on
from inspections.standards.acceptance import table_key
from inspections.standards.natural_order import sort_key
from inspections.workflow import audit, own_columns, recordings, requirements, rights
from inspections.workflow.changes import Change, StaleRevisionError, VoidError, changing, reopen_all
from inspections.workflow.locks import lock_project_of
from inspections.workflow.lot_membership import LOT_FIELDS, keeping_lots
from inspections.workflow.repair_links import link_by_code

R = TypeVar("R", bound=RegisterRecord)
S = TypeVar("S", bound=Record)

_DERIVED = ("sort_key", "search_text", "length_from_diameter")  # They follow from edited fields.
# A verdict was given on a weld of that name and size, and goes to no other.
_JUDGED = {"code", "specimen", "length_mm", "thickness_mm", "diameter_mm"}
# With one of these, two codes would look the same. The joiners that some scripts need may stay.
_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_SHARED = ("code", "specimen", "own_columns")  # They can change other welds, or the project.


@transaction.atomic
def save(record: Record, user: Person | None) -> audit.Changes:
    """Add or change a record, and return what changed. Raises ValidationError and RoleError."""
    lock_project_of(record)
    with changing(record.pk if isinstance(record, Weld) else None, user) as change:
        before = _stored(record) if record.pk else None
        return _save(before, record, change)


@transaction.atomic
def update(
    record: R, values: Mapping[str, object], user: Person, *, seen_revision: int | None = None
) -> R:
    """Change these fields and no others, and return the record as it then is.

    Of a weld's `own_columns`, only those that are named change. An empty text erases one.
    """
    if not isinstance(record, Weld) or any(values.get(name) for name in _SHARED):
        lock_project_of(record)
    with changing(record.pk if isinstance(record, Weld) else None, user) as change:
        before = _stored(record)
        if seen_revision not in (None, before.revision):
            raise StaleRevisionError(
                f"The {record._meta.verbose_name} {before} has changed since you read it: its "
                f"revision is {before.revision}. Nothing was saved."
            )
        after = copy.copy(before)
        for name, value in values.items():
            setattr(after, name, value)
        if isinstance(after, Weld) and isinstance(before, Weld) and "own_columns" in values:
            after.own_columns = before.own_columns | after.own_columns
        may_leave = isinstance(before, Weld) and LOT_FIELDS & values.keys()
        with keeping_lots(cast(Weld, before), user) if may_leave else nullcontext():
            _save(before, after, change)
    return after


def add_repair(repair: Weld, user: Person) -> None:
    """It takes over what the old weld had, whoever may set that, and even if it is retired."""
    repair.fit_length(None)
    repair.save()
    changes = audit.differences(None, repair)
    audit.record(user, repair, summary_of_adding(repair), changes, action=Action.ADD)


def summary_of_adding(record: Record) -> str:
    return f"Added {record._meta.verbose_name} {record}"


def _stored(record: S) -> S:
    return cast(S, type(record).objects.select_for_update(no_key=True).get(pk=record.pk))


def check(before: Record | None, record: Record, role: int | None) -> audit.Changes:
    """Complete and check an edit by all rules but those of uniqueness, and say what it changes.

    It asks the database nothing about a new record, so a dry run can afford it for every row.
    """
    if isinstance(before, RegisterRecord) and before.is_void:
        raise VoidError(before)
    if isinstance(record, Weld):
        record.fit_length(cast(Weld | None, before))
        if record.own_columns:
            record.own_columns = own_columns.tidy(record.own_columns, record.project.own_columns)
    record.clean_fields(exclude=_unchecked(type(record)) | left_alone(before, record))
    record.clean()
    changes = audit.differences(before, record)
    if role is not None:
        rights.check_edit(role, record, changes)
    check_links(record, changes)
    if changes.keys() & {"code", "stamp"} and (hidden := _INVISIBLE.search(str(record))):
        raise ValidationError(
            f"“{_INVISIBLE.sub('', str(record))}” holds an invisible character "
            f"(U+{ord(hidden[0]):04X}), as pasted text can. Type it again."
        )
    if isinstance(record, Weld) and changes.keys() & {"procedure", *Limits.BOUNDS}:
        limits = record.limits()
        for low, high in Limits.RANGES:
            if not (getattr(record, low) and getattr(record, high)):  # Else a constraint checks.
                check_range(limits[low], limits[high], "The weld")
    return changes


@cache
def _unchecked(model: type[Record]) -> frozenset[str]:
    """What nobody types: fields that follow from others, and links to records that were found."""
    return frozenset(
        each.name for each in model._meta.fields if each.is_relation or not each.editable
    )


def _save(before: Record | None, record: Record, change: Change) -> audit.Changes:
    meta, user = record._meta, change.user
    changes = check(before, record, role_on(user, record) if user else None)
    fixed = {field.name for field in meta.fields if not field.editable}
    if isinstance(record, RegisterRecord) and changes.keys() & {"code", "stamp", "specimen"}:
        _check_code(record)
    record.validate_unique(exclude=fixed)
    # The database is asked about each pair of limits, so only if one of them has changed.
    unchanged = set(Limits.BOUNDS) if changes.keys().isdisjoint(Limits.BOUNDS) else set()
    record.validate_constraints(exclude=fixed | unchanged)
    if isinstance(record, Weld) and "own_columns" in changes:
        own_columns.add_headings(record.project, record.own_columns)
    if before is None:
        record.save()
        change.record(record, summary_of_adding(record), changes, action=Action.ADD, reopens=False)
    elif changes:
        # Only what people edit: a worker may have moved the status on since the form was read.
        keys = [name for name in _DERIVED if hasattr(record, name)]
        record.save(update_fields=[*changes, *keys, "updated_at"])
        if isinstance(record, RegisterRecord) and not isinstance(record, Weld):
            type(record).objects.filter(pk=record.pk).update(revision=F("revision") + 1)
        change.record(record, f"Changed {meta.verbose_name} {record}", changes, reopens=False)
        changed = {"limits" if name in Limits.NAMES else name for name in changes}
        if isinstance(record, Weld):
            _follow_weld(record, changed, change)
        elif isinstance(record, Specimen):
            _follow_specimen(record, changes, user)
        elif isinstance(record, Procedure) and "limits" in changed:
            _analyse_again(Q(weld__procedure=record), "limits", user)
    if isinstance(record, Weld) and changes.keys() & {"code", "specimen"}:
        link_by_code(record, user)
    if isinstance(record, Weld) and changes.keys() & {"project", "procedure"}:
        requirements.add_requirements(record, requirements.default_methods(record), user)
    if isinstance(record, Project | Procedure) and isinstance(before, Project | Procedure):
        added = set(record.required) - set(before.required)
        requirements.require_of_all(record.welds.all(), added, user)
    return changes


def left_alone(before: Record | None, record: Record) -> set[str]:
    """Fields that keep their stored value. It stands, even if it would be refused today."""
    return {
        field.name
        for field in (record._meta.fields if before else ())
        if before and field.value_from_object(before) == field.value_from_object(record)
    }


def check_links(record: Record, changed: Collection[str]) -> None:
    """A record cannot be given to one that is void or retired, nor a weld leave its repairs."""
    for name in ("project", "specimen", "welder", "procedure"):
        owner = getattr(record, name, None) if name in changed else None
        if isinstance(record, RegisterRecord) and owner and owner.removed_at:
            raise ValidationError(
                f"The {owner._meta.verbose_name} {owner} is {owner.removed_as}. Restore it first."
            )
    is_moved = isinstance(record, Weld) and record.pk and "specimen" in changed
    if is_moved and Weld.objects.filter(Q(repair_of=record) | Q(repairs=record)).exists():
        raise ValidationError("A weld and its repair stay on one specimen.")


def check_range(low: Any, high: Any, subject: str) -> None:
    """One end of a range may be the subject's own, and the other inherited."""
    if low and high and low > high:
        raise ValidationError(
            f"{subject} would have a lowest limit of {low:g} and a highest of {high:g}. "
            "Enter both ends of that range."
        )


def _check_code(record: RegisterRecord) -> None:
    """Refuse a code that is taken, even as w1 beside W1. Such pairs may be stored already."""
    records: QuerySet[Any] = type(record).objects.all()
    rivals = records.filter(sort_key=sort_key(str(record))).exclude(pk=record.pk)
    if isinstance(record, Weld):
        rivals = rivals.filter(specimen=record.specimen)
    elif project := getattr(record, "project", None):
        rivals = rivals.filter(project=project)
    if not (rival := rivals.first()):
        return
    name = f"The {record._meta.verbose_name} {record}"
    removed = f" It is {rival.removed_as}, and can be restored." if rival.removed_at else ""
    if str(rival) == str(record):
        raise ValidationError(f"{name} already exists.{removed}", code="unique")
    raise ValidationError(
        f"{name} exists already, as {rival}.{removed} Codes must differ by more than letter case."
    )


def _follow_weld(weld: Weld, changed: set[str], change: Change) -> None:
    for recording in weld.recordings.standing():
        if "length_mm" in changed:
            recordings.place_indications(recording)
        if recording.depends_on(changed):
            recordings.request_run(recording, change.user)
    if changed & _JUDGED or ("procedure" in changed and _was_accepted_to_other_criteria(weld)):
        change.reopen()


def _was_accepted_to_other_criteria(weld: Weld) -> bool:
    """Whether its WPS names a standard or level other than that of the verdict that accepts it."""
    verdict, wps = weld.verdict, weld.procedure
    if not (verdict and wps and verdict.decision == Decision.ACCEPT):
        return False
    wanted = table_key(wps.standard or verdict.standard, wps.level or verdict.level)
    return wanted != table_key(verdict.standard, verdict.level)


def _follow_specimen(specimen: Specimen, changes: audit.Changes, user: Person | None) -> None:
    """A verdict was given on a part of that name, material and thickness, and goes to no other."""
    summary = f"Changed its specimen {specimen}"
    reopen_all(specimen.welds.all(), user, specimen, summary, changes)
    if changes.keys() - {"code"}:
        _analyse_again(Q(weld__specimen=specimen), "specimen", user)


def _analyse_again(of_welds: Q, changed: str, user: Person | None) -> None:
    """Only for welds that await a verdict. A judged weld keeps its analysis."""
    affected = Recording.objects.filter(of_welds, kind__in=kinds_depending_on(changed))
    recordings.request_runs(affected, user)

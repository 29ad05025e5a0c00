"""Voiding a weld or specimen, retiring a welder, procedure or project, and the way back."""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from inspections.accounts.access import Person, role_on
from inspections.models import Action, RegisterRecord, Role, Specimen, Weld
from inspections.workflow.changes import Change, VoidError, changing
from inspections.workflow.locks import lock_project_of, lock_welds
from inspections.workflow.reasons import checked_reason
from inspections.workflow.rights import RoleError, role_to_edit

VERBS = {"void": "void", "retired": "retire"}
DONE = {"void": "Voided", "retired": "Retired"}


def role_to_remove(record: RegisterRecord) -> Role:
    """The one who welded must not be able to remove a finding, a repair or a lot's pick."""
    evidence = (
        Q(recordings__isnull=False)
        | Q(uploads__isnull=False)
        | Q(indications__isnull=False)
        | Q(examinations__isnull=False)
        | Q(verdicts__isnull=False)
        | Q(orders__isnull=False)
        | Q(picks__isnull=False)
        | Q(repair_of__verdict__isnull=False)
    )
    if _welds_of(record).filter(evidence).exists():
        return Role.INSPECTOR
    return role_to_edit(type(record))


@transaction.atomic
def remove(record: RegisterRecord, user: Person, reason: str) -> None:
    """A specimen takes its welds with it, and a weld its repairs."""
    reason = checked_reason(reason)
    welds = _lock_and_check(record, user)
    if record.removed_at:
        raise ValidationError(f"{record} is {record.removed_as} already.")
    now = timezone.now()
    for each in _with_record(record, [weld for weld in welds if not weld.is_void]):
        with changing(each.pk if isinstance(each, Weld) else None, user) as change:
            mark(each, change, reason, now)
    record.refresh_from_db()


@transaction.atomic
def restore(record: RegisterRecord, user: Person) -> None:
    """Bring it back as it was, with the welds that went with it."""
    welds = _lock_and_check(record, user)
    if not record.removed_at:
        raise ValidationError(f"{record} is not {record.removed_as}.")
    for owner in (record.specimen, record.repair_of) if isinstance(record, Weld) else ():
        if owner and owner.is_void:
            raise VoidError(owner)
    together = [weld for weld in welds if weld.removed_at == record.removed_at]
    # Repairs come back first, so that their originals find them as they left them.
    for each in reversed(_with_record(record, together)):
        with changing(each.pk if isinstance(each, Weld) else None, user, even_void=True) as change:
            mark(each, change, None)
    record.refresh_from_db()


def mark(
    record: RegisterRecord, change: Change, reason: str | None, at: datetime | None = None
) -> None:
    """Remove this one record or, with no reason, restore it."""
    name = f"{record._meta.verbose_name} {record}"
    record.removed_at = None if reason is None else at or timezone.now()
    values = {"removed_at": record.removed_at, "removed_reason": reason or ""}
    revision = {} if isinstance(record, Weld) else {"revision": F("revision") + 1}
    type(record).objects.filter(pk=record.pk).update(**values, **revision)
    if reason is None:
        change.record(record, f"Restored {name}", action=Action.ADD, reopens=False)
    else:
        summary = f"{DONE[record.removed_as]} {name}: {reason}"
        change.record(record, summary, action=Action.REMOVE, reopens=False)


def _lock_and_check(record: RegisterRecord, user: Person) -> list[Weld]:
    """Lock the record and its welds, check the user's role, and give the welds, originals first."""
    lock_project_of(record)
    lock_welds(_welds_of(record))
    record.refresh_from_db()
    welds = list(_welds_of(record).order_by("repair_number", "pk"))
    if role_on(user, record) < (role := role_to_remove(record)):
        verb = "restore" if record.removed_at else VERBS[record.removed_as]
        why = ", since its inspection has begun" * (role == Role.INSPECTOR)
        raise RoleError(role, f"{verb} the {record._meta.verbose_name} {record}{why}")
    return welds


def _with_record(record: RegisterRecord, welds: list[Weld]) -> list[RegisterRecord]:
    return [*welds] if isinstance(record, Weld) else [record, *welds]


def _welds_of(record: RegisterRecord) -> QuerySet[Weld]:
    """The welds that go with it."""
    if isinstance(record, Specimen):
        return record.welds.all()
    family: list[int] = []
    generation = [record.pk] if isinstance(record, Weld) else []
    while generation:
        family += generation
        repairs = Weld.objects.filter(repair_of__in=generation)
        generation = list(repairs.values_list("pk", flat=True))
    return Weld.objects.filter(pk__in=family)

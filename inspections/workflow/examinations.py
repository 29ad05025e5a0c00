"""Recording an examination, and voiding one. Both are an inspector's, and reopen the weld."""

from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.accounts.access import Person, account, role_on
from inspections.models import Action, Examination, Role
from inspections.workflow import audit
from inspections.workflow.changes import StaleRevisionError, changing
from inspections.workflow.reasons import checked_reason
from inspections.workflow.rights import RoleError

IDENTITY = ("method", "result", "examined_on", "examiner", "report_number", "start_mm", "end_mm")


def check_role(role: int) -> None:
    if role < Role.INSPECTOR:
        raise RoleError(Role.INSPECTOR, "record or void an examination")


def check(new: Examination, role: int) -> None:
    """Raises RoleError and ValidationError. The weld need not be saved yet."""
    check_role(role)
    has_stretch = new.start_mm is not None
    new.full_clean({"weld", "created_by"}, validate_unique=False, validate_constraints=has_stretch)


def describe(new: Examination) -> tuple[str, audit.Changes]:
    """Its event in the weld's history."""
    changes = audit.differences(None, new)
    del changes["weld"]
    return f"Recorded {new}", changes


def record_examination(new: Examination, user: Person) -> Examination:
    """Save it, unless the weld has the very same one: a list may be imported twice.

    Scans or films of that method that wait for a result become its evidence.
    """
    with changing(new.weld_id, user) as change:
        new.weld, new.created_by = change.weld, account(user)
        check(new, role_on(user, change.weld))
        standing = change.weld.examinations.standing()
        identity = {name: getattr(new, name) for name in IDENTITY}
        if same := standing.filter(entered=True, remark=new.remark, **identity).first():
            return same
        if waiting := standing.filter(method=new.method, result="").first():
            new.pk, new.simulated, new._state.adding = waiting.pk, waiting.simulated, False
        new.save()
        change.record(new, *describe(new), action=Action.ADD)
    return new


def void_examination(examination: Examination, user: Person, reason: str) -> None:
    """It stays in the history. Its recordings stay on the weld, and wait for a result again."""
    with changing(examination.weld_id, user) as change:
        check_role(role_on(user, change.weld))
        examination.refresh_from_db()
        if examination.voided_at:
            raise StaleRevisionError("This examination is void already.")
        if not examination.entered:
            raise ValidationError("It follows from a recording. Withdraw that recording instead.")
        reason = checked_reason(reason)
        examination.voided_at, examination.void_reason = timezone.now(), reason
        examination.save(update_fields=["voided_at", "void_reason", "updated_at"])
        change.record(examination, f"Voided “{examination}”: {reason}", action=Action.REMOVE)

"""Who may edit what in the register. Saving enforces it; forms and dry runs ask it beforehand."""

from collections.abc import Collection

from django.core.exceptions import PermissionDenied

from inspections.models import Limits, Record, Role, Specimen, Weld

WELD_LIMITS = ("efficiency", *Limits.BOUNDS)


class RoleError(PermissionDenied):
    def __init__(self, role: Role, action: str) -> None:
        super().__init__(f"You need the role of {role.label.lower()} to {action}.")


def role_to_edit(model: type[Record], field: str = "") -> Role:
    """The least role that may add or change such a record, or this field of it."""
    if model is Weld and field in WELD_LIMITS:
        return Role.MANAGER
    return Role.OPERATOR if model in (Weld, Specimen) else Role.MANAGER


def check_edit(role: int, record: Record, changed: Collection[str]) -> None:
    model = type(record)
    if role < (needed := role_to_edit(model)):
        verb = "change" if record.pk else "add"
        raise RoleError(needed, f"{verb} the {model._meta.verbose_name} {str(record)[:100]}")
    if role < (needed := max((role_to_edit(model, name) for name in changed), default=needed)):
        raise RoleError(needed, "set a weld's limits")


def check_requirements(role: int, before: Collection[str], after: Collection[str]) -> None:
    if role < Role.INSPECTOR and set(before) - set(after):
        raise RoleError(Role.INSPECTOR, "remove a required examination")
    if role < Role.OPERATOR:
        raise RoleError(Role.OPERATOR, "require an examination")

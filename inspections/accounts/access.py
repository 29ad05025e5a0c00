"""Who may see and do what. Every page, file and endpoint finds its records through here."""

from functools import reduce
from typing import TypeVar, cast

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from inspections.models import Membership, Project, Record, Role

R = TypeVar("R", bound=Record)
Person = User | AnonymousUser  # What request.user can be.


def visible(user: Person, records: type[R] | QuerySet[R], role: Role = Role.VIEWER) -> QuerySet[R]:
    """The records of those projects in which the user has at least this role."""
    queryset = cast("QuerySet[R]", records.objects.all() if isinstance(records, type) else records)
    if user.is_superuser:
        return queryset
    projects = _memberships(user).filter(role__gte=role).values("project")
    return queryset.filter(**{f"{queryset.model.project_path}__in": projects})


def listed(user: Person, model: type[R], role: Role = Role.VIEWER) -> QuerySet[R]:
    """`visible` for long lists.

    With the projects spelt out, the database knows how many records they hold, and plans for that.
    """
    records = cast("QuerySet[R]", model.objects.all())
    if user.is_superuser:
        return records
    projects = _memberships(user).filter(role__gte=role).values_list("project", flat=True)
    return records.filter(**{f"{model.project_path}__in": list(projects)})


def permitted(user: Person, records: type[R] | QuerySet[R], pk: int, role: Role = Role.VIEWER) -> R:
    """One record: 404 outside the user's projects, so that nothing leaks, and 403 below `role`."""
    record = get_object_or_404(visible(user, records), pk=pk)
    if role > Role.VIEWER:
        require(user, record, role)
    return record


def require(user: Person, record: Record, role: Role) -> None:
    if role_on(user, record) < role:
        raise PermissionDenied(
            f"This needs the role of {role.label.lower()} in the project. Ask its manager."
        )


def role_on(user: Person, record: Record) -> int:
    """The user's role in the record's project, or 0."""
    if user.is_superuser:
        return Role.MANAGER
    project_id = getattr(record, "project_id", None)
    roles = _memberships(user).filter(project=project_id or project_of(record))
    return roles.values_list("role", flat=True).first() or 0


def rights(user: Person, record: Record) -> dict[str, bool]:
    """For templates, which show only what the user may do: {% if may.inspect %}."""
    role = 0 if getattr(record, "is_void", False) else role_on(user, record)
    return {
        "operate": role >= Role.OPERATOR,
        "inspect": role >= Role.INSPECTOR,
        "manage": role >= Role.MANAGER,
    }


def project_of(record: Record) -> Project | None:
    if isinstance(record, Project):
        return record
    project: Project | None = reduce(getattr, record.project_path.split("__"), record)  # type: ignore[assignment]
    return project


def account(user: Person | None) -> User | None:
    """Whom a record names as its maker. None is the program itself."""
    return user if isinstance(user, User) else None


def _memberships(user: Person) -> QuerySet[Membership]:
    return Membership.objects.filter(user=account(user))

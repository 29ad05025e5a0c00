"""Writing the audit trail. Call these in the transaction that makes the change."""

from collections.abc import Callable
from functools import cache
from typing import Any, ParamSpec

from django.db import models

from inspections.accounts.access import Person, account, project_of
from inspections.models import Action, AuditEvent, Record, Weld

P = ParamSpec("P")
Changes = dict[str, list[Any]]  # A field's name, and its value before and after.


def event(
    user: Person | None,
    subject: models.Model,
    summary: str,
    changes: Changes | None = None,
    *,
    action: Action = Action.CHANGE,
    weld: Weld | None = None,
) -> AuditEvent:
    """An unsaved event, for the history of `weld` or else of the subject's own weld."""
    weld = weld or (subject if isinstance(subject, Weld) else getattr(subject, "weld", None))
    owner = weld or subject
    return AuditEvent(
        project=project_of(owner) if isinstance(owner, Record) else None,
        weld=weld,
        created_by=account(user),
        record_type=str(subject._meta.model_name),
        record_id=str(subject.pk),
        action=action,
        summary=summary,
        changes=changes or {},
    )


def _saving(build: Callable[P, AuditEvent]) -> Callable[P, None]:
    return lambda *args, **kwargs: build(*args, **kwargs).save()


record = _saving(event)  # The same event, saved.


@cache
def _editable_fields(model: type[models.Model]) -> list["models.Field[Any, Any]"]:
    return [field for field in model._meta.fields if field.editable and not field.primary_key]


def differences(before: models.Model | None, after: models.Model) -> Changes:
    """What a person changed. Related records appear by name, as they did to that person."""
    changes = {}
    for field in _editable_fields(type(after)):
        old, new = _value(before, field) if before else None, _value(after, field)
        if old != new and (before or new not in ("", {}, [])):
            changes[field.name] = [_shown(before, field) if before else None, _shown(after, field)]
    return changes


def _value(row: models.Model, field: "models.Field[Any, Any]") -> Any:
    """A related record that is not saved yet has no key, and stands for itself."""
    value = getattr(row, field.attname)
    return getattr(row, field.name, None) if value is None and field.is_relation else value


def _shown(row: models.Model, field: "models.Field[Any, Any]") -> Any:
    value = getattr(row, field.name, None)
    if field.choices:
        return dict(field.flatchoices).get(value, value)
    return str(value) if isinstance(value, models.Model) else value

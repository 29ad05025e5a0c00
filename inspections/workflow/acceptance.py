"""Entering and changing a project's acceptance tables."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from inspections.accounts.access import Person, require
from inspections.evidence.acceptance import in_words
from inspections.models import AcceptanceTable, Action, Role
from inspections.standards.acceptance import AcceptanceLimit, table_key
from inspections.workflow import audit
from inspections.workflow.changes import StaleRevisionError
from inspections.workflow.locks import lock_project


@transaction.atomic
def save_table(table: AcceptanceTable, limits: Sequence[AcceptanceLimit], user: Person) -> None:
    """`table.revision` is the one that its user saw. Verdicts that stand keep their limits."""
    require(user, table, Role.MANAGER)
    lock_project(table.project_id)
    tables = AcceptanceTable.objects.filter(project=table.project_id)
    before = tables.get(pk=table.pk) if table.pk else None
    if before and before.revision != table.revision:
        raise StaleRevisionError(
            "Someone else has changed this table since you opened it. Nothing was saved. "
            "Open it again to see their limits."
        )
    table.key, table.limits = table_key(table.standard, table.level), list(limits)
    table.clean_fields(exclude={"limits"})
    if rival := tables.filter(key=table.key).exclude(pk=table.pk).first():
        raise ValidationError(f"There is a table for {rival} already. Edit that one.")
    if not (before or limits):
        raise ValidationError("Enter at least one limit.")

    changes = audit.differences(before, table)
    old, new = in_words(before.limits if before else ()), in_words(limits)
    if set(old) != set(new):
        gone = [each for each in old if each not in new] if before else None
        changes["limits"] = [gone, [each for each in new if each not in old]]
    if changes:
        table.revision += 1
        table.save()
        verb, action = ("Changed", Action.CHANGE) if before else ("Added", Action.ADD)
        audit.record(user, table, f"{verb} the acceptance table {table}", changes, action=action)

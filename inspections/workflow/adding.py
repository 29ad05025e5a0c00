"""Adding many records in a few statements, with the same result and history as one by one.

A new weld has no evidence, verdict or other writer yet, so it needs no lock of its own.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from inspections.accounts.access import Person, account
from inspections.evidence.snapshot import Evidence
from inspections.evidence.status import derived_fields
from inspections.models import (
    Action,
    AuditEvent,
    Examination,
    Pass,
    Procedure,
    Record,
    RequiredInspection,
    Specimen,
    Weld,
    Welder,
)
from inspections.standards.repair_codes import split_code
from inspections.workflow import audit, editing, examinations, requirements
from inspections.workflow.repair_links import link_by_code

# The status and figures that go with each kind of evidence. Each is worked out once.
Statuses = dict[Hashable, dict[str, object]]
_OWNERS: dict[str, Any] = {"specimen": Specimen, "welder": Welder, "procedure": Procedure}


@dataclass(frozen=True)
class Addition:
    """A new record that has passed `editing.check`, with the changes that this gave."""

    record: Record
    changes: audit.Changes
    required: Collection[str] = ()  # Of a weld, with its project's and its WPS's among them.
    examinations: Sequence[Examination] = ()  # Each has passed `examinations.check`.
    passes: Sequence[Pass] = ()  # The weld's own, with nothing but their welders.

    @property
    def evidence(self) -> Hashable:
        """All that a new weld's status follows from."""
        results = frozenset(
            (each.method, each.result, each.simulated) for each in self.examinations
        )
        return frozenset(self.required), results


def add_all(additions: Sequence[Addition], user: Person, statuses: Statuses) -> None:
    """Call it in a transaction. Raises IntegrityError if a code was taken in the meantime.

    Begin with empty `statuses`, and pass them on from call to call.
    """
    unsettled = defaultdict(list)
    for each in additions:
        if each.examinations and (evidence := each.evidence) in statuses:
            vars(each.record).update(statuses[evidence])
        elif each.examinations:
            unsettled[evidence].append(each.record)
    records = [each.record for each in additions]
    for model in (Specimen, Welder, Procedure):
        owners: list[Any] = [record for record in records if isinstance(record, model)]
        model.objects.bulk_create(owners)
    welds = Weld.objects.bulk_create([record for record in records if isinstance(record, Weld)])
    passes = Pass.objects.bulk_create(row for each in additions for row in each.passes)
    _check_owners(welds, "specimen", "welder", "procedure")
    _check_owners(passes, "welder")
    RequiredInspection.objects.bulk_create(
        RequiredInspection(weld_id=each.record.pk, method=method)
        for each in additions
        for method in sorted(each.required)
    )
    made = [examination for each in additions for examination in each.examinations]
    for examination in made:
        examination.created_by = account(user)
    Examination.objects.bulk_create(made)
    AuditEvent.objects.bulk_create(event for each in additions for event in _history(each, user))
    for evidence, alike in unsettled.items():
        statuses[evidence] = derived_fields(Evidence.of(Weld.objects.get(pk=alike[0].pk)))
        Weld.objects.filter(pk__in=[weld.pk for weld in alike]).update(**statuses[evidence])
    for weld in _of_repairs(welds):
        link_by_code(weld, user)


def _check_owners(records: Sequence[Weld | Pass], *links: str) -> None:
    """A specimen may have been voided, or a welder retired, since the welds were checked."""
    for name in links:
        model = _OWNERS[name]
        by_owner = {getattr(each, f"{name}_id"): each for each in records}
        for owner in model.objects.filter(pk__in=by_owner).exclude(removed_at=None):
            setattr(by_owner[owner.pk], name, owner)
            editing.check_links(by_owner[owner.pk], [name])


def _history(addition: Addition, user: Person) -> list[AuditEvent]:
    record = addition.record
    summary = editing.summary_of_adding(record)
    events = [audit.event(user, record, summary, addition.changes, action=Action.ADD)]
    events += [
        audit.event(
            user,
            row,
            f"Added the {row} of {record}",
            audit.differences(None, row),
            action=Action.ADD,
        )
        for row in addition.passes
    ]
    if addition.required:
        changes = requirements.differences((), addition.required)
        events.append(audit.event(user, record, requirements.SUMMARY, changes))
    return events + [
        audit.event(user, each, *examinations.describe(each), action=Action.ADD)
        for each in addition.examinations
    ]


def _of_repairs(welds: list[Weld]) -> list[Weld]:
    """Those whose code is a repair's, or is one that an earlier repair has been waiting for."""
    unlinked = Weld.objects.filter(
        specimen__in={weld.specimen_id for weld in welds}, repair_of=None, code__icontains="r"
    ).exclude(pk__in=[weld.pk for weld in welds])
    awaited = {
        (specimen, stem.casefold())
        for specimen, code in unlinked.values_list("specimen", "code")
        for stem, number in [split_code(code)]
        if number
    }
    return [
        weld
        for weld in welds
        if split_code(weld.code)[1] or (weld.specimen_id, weld.code.casefold()) in awaited
    ]

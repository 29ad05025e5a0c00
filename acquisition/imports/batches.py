"""Carry out one action on many welds, each by the same function and rules as on its own page."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from analysis.jobs.claims import finishing
from inspections.accounts.access import visible
from inspections.evidence.acceptance import Criteria, criteria_for
from inspections.evidence.obstacles import obstacles
from inspections.evidence.snapshot import Evidence
from inspections.models import Batch, Decision, Examination, Procedure, Verdict, Weld, Welder
from inspections.storage.outcomes import Progress
from inspections.workflow import editing, requirements
from inspections.workflow.changes import changing
from inspections.workflow.examinations import record_examination
from inspections.workflow.locks import lock_project
from inspections.workflow.turns import in_turns
from inspections.workflow.verdicts import give_verdict

NAMED: dict[str, Any] = {"welder": Welder, "procedure": Procedure}


def run_batch(batch: Batch, progress: Progress) -> None:
    """Each weld has its own transaction, and a second attempt repeats nothing."""
    user = batch.created_by
    assert user is not None, "A batch is always made by a person."
    refusals = {}
    for index, (pk, revision) in enumerate(in_turns(batch.seen)):
        progress(index / len(batch.seen), f"Weld {index + 1:,} of {len(batch.seen):,}")
        try:
            if not (weld := visible(user, Weld).filter(pk=pk).first()):
                raise PermissionDenied("It is no longer in your projects.")
            with transaction.atomic():
                if "own_columns" in batch.values:  # A new heading changes the project.
                    lock_project(weld.project_id)
                with changing(pk, user):
                    weld.refresh_from_db()
                    OPERATIONS[batch.operation](batch, user, weld, revision)
        except ValidationError as error:
            refusals[str(pk)] = error.messages
        except PermissionDenied as error:
            refusals[str(pk)] = [str(error)]
    with finishing(batch):
        batch.refusals = refusals
        batch.save()


def why_not_accepted(evidence: Evidence, criteria: Criteria | None = None) -> list[str]:
    """Accepting many grants no concession, overrules no verdict, and reads no film."""
    if verdict := evidence.weld.verdict:
        return [f"It has a verdict already: {verdict}."]
    last = evidence.last_verdict
    if last and last.decision != Decision.ACCEPT and not evidence.is_repaired:
        return [f"Its last verdict was “{last}”. Decide on its page."]
    unread = {each.pk for each in evidence.examinations if not each.result}
    if any(each.is_film and each.examination_id in unread for each in evidence.recordings):
        return [
            *obstacles(evidence, criteria),
            "Its films have no result. Record one, or decide on its page.",
        ]
    return obstacles(evidence, criteria)


def _accept(batch: Batch, user: User, weld: Weld, revision: int) -> None:
    own = weld.verdicts.filter(created_by=user, created_at__gte=batch.created_at)
    if own.filter(decision=Decision.ACCEPT).exists():
        return
    verdict = Verdict(weld=weld, decision=Decision.ACCEPT, **batch.values)
    criteria = criteria_for(weld, Criteria(verdict.standard, verdict.level))
    if reasons := why_not_accepted(Evidence.of(weld), criteria):
        raise ValidationError(reasons)
    give_verdict(verdict, user, seen_revision=revision)


def _examine(batch: Batch, user: User, weld: Weld, revision: int) -> None:
    record_examination(Examination(weld=weld, **batch.values), user)


def _edit(batch: Batch, user: User, weld: Weld, revision: int) -> None:
    values = dict(batch.values)
    methods = values.pop("required", ())
    for name in NAMED.keys() & values.keys():
        found = NAMED[name].objects.filter(project=weld.project_id).called(values[name])
        if found is None:
            raise ValidationError(
                f"Its project has no {NAMED[name]._meta.verbose_name} {values[name]}."
            )
        values[name] = found
    if "welded_on" in values:
        values["welded_on"] = date.fromisoformat(values["welded_on"])
    requirements.add_requirements(editing.update(weld, values, user), methods, user)


OPERATIONS: dict[str, Callable[[Batch, User, Weld, int], None]] = {
    Batch.Operation.EXAMINE: _examine,
    Batch.Operation.ACCEPT: _accept,
    Batch.Operation.EDIT: _edit,
}

"""Deciding on a weld, and taking back a verdict that was a mistake."""

from django.core.exceptions import ValidationError

from inspections.accounts.access import Person, account, require
from inspections.evidence.acceptance import Assessment, Criteria, criteria_for
from inspections.evidence.obstacles import obstacles
from inspections.evidence.snapshot import Evidence
from inspections.models import Action, Decision, Role, Verdict, Weld, Withdrawal
from inspections.notifications import events
from inspections.standards.acceptance import table_key
from inspections.workflow import repairs
from inspections.workflow.changes import StaleRevisionError, changing
from inspections.workflow.reasons import checked_reason


def give_verdict(verdict: Verdict, user: Person, *, seen_revision: int | None) -> Verdict:
    """Save a verdict on `verdict.weld`, provided that the inspector saw the weld as it is now.

    A program that names no revision decides on whatever is there. An empty standard or level
    is the WPS's.
    """
    with changing(verdict.weld_id, user) as change:
        weld = change.weld
        require(user, weld, Role.INSPECTOR)
        if seen_revision is not None:
            _require_seen(weld, user, seen_revision)
        evidence = Evidence.of(weld)
        accepts = verdict.decision == Decision.ACCEPT
        verdict.created_by, verdict.concession = user, verdict.concession.strip()
        criteria = criteria_for(weld, Criteria(verdict.standard, verdict.level))
        if missing := [name for name, value in criteria._asdict().items() if not value]:
            raise ValidationError(f"Enter the acceptance {' and '.join(missing)}.")
        assessment = Assessment.of(evidence, criteria)
        if assessment and table_key(*assessment.criteria) == table_key(*criteria):
            criteria = assessment.criteria  # As the table spells them.
        verdict.standard, verdict.level = criteria
        verdict.acceptance = assessment.to_keep() if assessment else {}
        verdict.waived = obstacles(evidence, criteria) if accepts else []
        if verdict.waived and not verdict.concession:
            raise ValidationError(["It cannot be accepted without a concession.", *verdict.waived])
        if verdict.concession and not accepts:
            raise ValidationError("A concession goes only with accepting a weld. Use the remark.")
        verdict.full_clean(exclude=["repair"])

        if verdict.decision == Decision.REPAIR:
            verdict.repair = repairs.repair_for(evidence, user)
        else:
            repairs.cancel_unused(weld, user, f"The verdict on {weld} is now “{verdict}”")
            if accepts and (now := Evidence.of(weld)).is_repaired:
                verdict.repair = now.repairs[-1]
        verdict.save()
        verdict.recordings.set(evidence.recordings)
        verdict.examinations.set(evidence.examinations)
        verdict.runs.set(
            evidence.result_ids | {each.run_id for each in evidence.indications if each.run_id}
        )
        concession = verdict.concession and f", by concession: {verdict.concession}"
        summary = f"Verdict: {verdict}{concession}"
        change.record(verdict, summary, action=Action.DECIDE, reopens=False)
        if verdict.repair and not accepts:
            repairs.order(verdict.repair, evidence, change)
            events.repair_ordered(evidence.weld, verdict.repair)
        if not accepts:
            events.baseline_member_refused(evidence.weld)
        change.decide(verdict)
    return verdict


def _require_seen(weld: Weld, user: Person, revision: int) -> None:
    """An inspector has seen their own changes. Anyone else's, or a new result, they have not."""
    own = weld.revised_by_id == user.pk and weld.revised_from <= revision < weld.revision
    if revision != weld.revision and not own:
        others = weld.events.exclude(created_by=user.pk).exclude(action=Action.REOPEN)
        latest = weld.events.last() if weld.verdict_id else others.last() or weld.events.last()
        raise StaleRevisionError(
            f"The weld has changed since you opened it (latest: {latest}). "
            "Nothing was saved. Look at it again, then decide."
        )


def withdraw_verdict(verdict: Verdict, user: Person, reason: str) -> None:
    """It stays in the history, and leaves the rates. A repair that it only ordered goes with it."""
    with changing(verdict.weld_id, user) as change:
        weld = change.weld
        require(user, weld, Role.INSPECTOR)
        if not weld.verdicts.meant().contains(verdict):
            raise StaleRevisionError("This verdict has been withdrawn already.")
        reason = checked_reason(reason)
        Withdrawal.objects.create(verdict=verdict, created_by=account(user), reason=reason)
        standing = weld.verdict
        # An acceptance may rely on the repair that this verdict ordered.
        relies = standing and standing.repair_id and standing.decision != verdict.decision
        summary = f"Withdrew the verdict “{verdict}” as a mistake: {reason}"
        change.record(verdict, summary, action=Action.REMOVE, reopens=bool(relies))
        if standing == verdict:
            change.decide(None)
        if verdict.repair and not verdict.repair.orders.meant().exists():
            repairs.cancel_unused(weld, user, f"Its order was a mistake: {reason}")

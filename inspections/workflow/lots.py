"""Defining a lot, and picking its welds. A picked weld comes to require the lot's method."""

import hashlib
import secrets
from collections.abc import Collection, Iterable
from datetime import date

from django.core.exceptions import ValidationError
from django.db import transaction

from inspections.accounts.access import Person, account, require
from inspections.evidence.lots.membership import welds_of
from inspections.evidence.lots.progress import Progress
from inspections.evidence.lots.ranking import ranked
from inspections.models import Action, Examination, RequiredInspection, Role
from inspections.models.lots import Draw, Lot, Pick, Reason
from inspections.workflow import audit, editing
from inspections.workflow.changes import StaleRevisionError, changing_each
from inspections.workflow.locks import lock_project
from inspections.workflow.requirements import labels

MAX_PICKS = 200  # At a time, since each changes its weld. The lot then shows the rest as owed.


@transaction.atomic
def save(lot: Lot, user: Person) -> None:
    """Add or change a lot, in no way that would undo a draw or give its welds a second one."""
    require(user, lot, Role.MANAGER)
    lock_project(lot.project_id)
    if lot.pk:
        _keep_picks(_lock(lot), lot)
    alike = lot.project.lots.exclude(pk=lot.pk).filter(
        method=lot.method, welder=lot.welder, procedure=lot.procedure, line__iexact=lot.line
    )
    for other in alike:
        first = max(each.welded_from or date.min for each in (lot, other))
        if first <= min(each.welded_to or date.max for each in (lot, other)):
            raise ValidationError(
                f"Lot {other} holds these welds already. Give it a last day, and begin this one "
                "after that."
            )
    editing.save(lot, user)


def _keep_picks(before: Lot, lot: Lot) -> None:
    if not before.picks.exists():
        return
    if audit.differences(before, lot).keys() & {*Lot.FIXED_BY_A_DRAW}:
        raise ValidationError("Its welds have been drawn, so its method and its scope stay.")
    kept = welds_of(before).filter(picks__lot=before).exclude(pk__in=welds_of(lot).values("pk"))
    if dropped := kept.first():
        raise ValidationError(f"That last day would leave out {dropped}, which has been picked.")


@transaction.atomic
def delete(lot: Lot, user: Person) -> None:
    require(user, lot, Role.MANAGER)
    if _lock(lot).picks.exists():
        raise ValidationError("Its welds have been drawn, so it stays. Give it a last day instead.")
    audit.record(user, lot, f"Deleted lot {lot}, before any draw", action=Action.REMOVE)
    lot.delete()


def in_drawn_order(pool: Iterable[int], seed: str) -> list[int]:
    """By the SHA-256 of "seed:id". Anyone can repeat that, and nobody can foresee it."""
    return sorted(pool, key=lambda pk: hashlib.sha256(f"{seed}:{pk}".encode()).hexdigest())


@transaction.atomic
def pick_due(lot: Lot, reason: str, user: Person) -> list[Pick]:
    """Pick the welds that the lot still lacks for this reason, and never more."""
    require(user, lot, Role.INSPECTOR)
    call = Progress.of(lot := _lock(lot)).due
    if call is None or call.reason != reason:
        raise StaleRevisionError("The lot no longer calls for that. Nothing was drawn.")
    pool, draw = call.pool, None
    if call.reason != Reason.ALL:
        draw = Draw.objects.create(
            lot=lot,
            number=lot.draws.count() + 1,
            seed=secrets.token_hex(16),
            pool=pool,
            created_by=account(user),
        )
        pool = in_drawn_order(pool, draw.seed)
    chosen = sorted(pool[: min(call.to_pick, MAX_PICKS)])
    if draw:
        summary = f"{draw} of lot {lot}: {len(chosen)} of {len(pool)}, with the seed {draw.seed}"
        audit.record(user, draw, summary, action=Action.ADD)
    return _add(lot, [Pick(lot=lot, weld_id=pk, reason=reason, draw=draw) for pk in chosen], user)


@transaction.atomic
def pick_by_signals(lot: Lot, weld_ids: Collection[int], user: Person) -> list[Pick]:
    """Ask for ranked welds as well. They count towards nothing that the lot requires."""
    require(user, lot, Role.INSPECTOR)
    if not 0 < len(weld_ids) <= MAX_PICKS:
        raise ValidationError(f"Tick from 1 to {MAX_PICKS} welds.")
    if (progress := Progress.of(lot := _lock(lot))).due:
        # With the suspects taken out first, the rest would be no random sample of the lot.
        raise ValidationError("Draw the welds that the lot calls for first.")
    suspects = {each.weld.pk: each for each in ranked(progress)}
    if not suspects.keys() >= {*weld_ids}:
        raise StaleRevisionError(
            "A weld that you ticked has since been picked or examined, or has lost its signal. "
            "Nothing was saved."
        )
    picks = [
        Pick(lot=lot, weld_id=pk, reason=Reason.SIGNAL, stretches_mm=suspects[pk].stretches_mm)
        for pk in sorted({*weld_ids})
    ]
    return _add(lot, picks, user)


def _add(lot: Lot, picks: list[Pick], user: Person) -> list[Pick]:
    """A verdict lapses only if it was given without the method."""
    with changing_each([pick.weld_id for pick in picks], user) as changes:
        for pick in picks:
            pick.weld, pick.created_by = changes[pick.weld_id].weld, account(user)
        Pick.objects.bulk_create(picks)
        standing = Examination.objects.standing().filter(weld__in=changes, method=lot.method)
        examined, added = set(standing.values_list("weld", flat=True)), []
        for pick in picks:
            before = pick.weld.required_methods()
            required = {}
            if is_new := lot.method not in before:
                added.append(RequiredInspection(weld=pick.weld, method=lot.method))
                required = {"required": [labels(before), labels([*before, lot.method])]}
            changes[pick.weld_id].record(
                pick,
                f"Picked for {lot.method_code}. {pick}",
                required,
                action=Action.ADD,
                reopens=is_new and pick.weld_id not in examined,
            )
        RequiredInspection.objects.bulk_create(added)
    return picks


def _lock(lot: Lot) -> Lot:
    """The lot as it is now. Its project's lock stands for it, and for its many welds."""
    lock_project(lot.project_id)
    locked: Lot = Lot.objects.get(pk=lot.pk)
    return locked

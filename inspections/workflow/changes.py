"""The one protocol for changing a weld's evidence: lock, change, audit, reopen.

with changing(weld.pk, user) as change:
    ...
    change.record(recording, f"Withdrew {recording}", action=Action.REMOVE)
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from types import MappingProxyType

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import models, transaction
from django.db.models import Case, F, Q, QuerySet, Value, When

from inspections.accounts.access import Person, account
from inspections.evidence.snapshot import Evidence
from inspections.evidence.status import derived_fields
from inspections.models import (
    PASSED,
    UNDER_WAY,
    Action,
    AuditEvent,
    RegisterRecord,
    Upload,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.workflow import audit
from inspections.workflow.locks import lock_weld, lock_welds
from inspections.workflow.recorded_examinations import follow_recordings


class StaleRevisionError(ValidationError):
    """Someone else acted, or evidence came, after this person last saw the record."""


class VoidError(PermissionDenied):
    def __init__(self, record: RegisterRecord) -> None:
        super().__init__(f"The {record._meta.verbose_name} {record} is void. Restore it first.")


@dataclass
class _Pending:
    """What the outermost change of a weld must do when it ends."""

    user: Person | None = None
    revise: bool = False
    reopen: bool = False
    hold: bool = False


_pending: ContextVar[Mapping[int, _Pending]] = ContextVar("pending", default=MappingProxyType({}))


@dataclass(frozen=True)
class Change:
    user: Person | None  # None is the program itself.
    _weld: Weld | None = None
    _pending: _Pending = field(default_factory=_Pending)

    @property
    def weld(self) -> Weld:
        """As it was when the lock was taken."""
        assert self._weld is not None, "This change concerns no weld."
        return self._weld

    def record(
        self,
        subject: models.Model,
        summary: str,
        changes: audit.Changes | None = None,
        *,
        action: Action = Action.CHANGE,
        reopens: bool = True,
    ) -> None:
        """Add an event to the history. Unless told otherwise, it changes the evidence."""
        audit.record(self.user, subject, summary, changes, action=action, weld=self._weld)
        self._pending.revise = True
        self._pending.reopen |= reopens

    def reopen(self) -> None:
        """Note that the evidence changed: a verdict given before it no longer stands."""
        self._pending.revise = self._pending.reopen = True

    def await_reading(self, upload: Upload, summary: str, action: Action) -> None:
        """Record that a file has come. A verdict is on hold until it is known what that brings."""
        self.record(upload, summary, action=action, reopens=False)
        self._pending.hold = True

    def decide(self, verdict: Verdict | None) -> None:
        """Let this verdict stand, over all that the change has done so far."""
        Weld.objects.filter(pk=self.weld.pk).update(verdict=verdict, held_verdict=None)
        # A form that is sent twice is out of date the second time, even for its own author.
        self._pending.user, self._pending.revise, self._pending.reopen = None, True, False


@contextmanager
def changing(
    weld_id: int | None, user: Person | None, *, even_void: bool = False
) -> Iterator[Change]:
    """One transaction, in which other writers of the weld wait. Its status follows at the end.

    Changes may nest: the outermost one settles the weld, once. A file in the inbox has no weld,
    so with None this is only the transaction. A person's change to a void weld raises VoidError.
    """
    with transaction.atomic():
        if weld_id is None:
            yield Change(user)
        elif outer := _pending.get().get(weld_id):
            yield Change(user, lock_weld(weld_id), outer)
        else:
            with _changing([lock_weld(weld_id)], user, even_void=even_void) as [change]:
                yield change


@contextmanager
def changing_each(weld_ids: Collection[int], user: Person) -> Iterator[dict[int, Change]]:
    """The same for many welds, by id, which then share their queries. None may be a repair."""
    welds = Weld.objects.filter(pk__in=weld_ids)
    with transaction.atomic():
        lock_welds(welds)
        with _changing(list(welds.prefetch_related("project", "requirements")), user) as changes:
            yield {change.weld.pk: change for change in changes}


@contextmanager
def _changing(
    locked: list[Weld], user: Person | None, *, even_void: bool = False
) -> Iterator[list[Change]]:
    for weld in locked:
        if weld.is_void and user and not even_void:
            raise VoidError(weld)
    pending = {weld.pk: _Pending(user) for weld in locked}
    token = _pending.set({**_pending.get(), **pending})
    try:
        yield [Change(user, weld, pending[weld.pk]) for weld in locked]
    finally:
        _pending.reset(token)
    # A person may save a form as it was.
    _settle_each({pk: each for pk, each in pending.items() if each.revise or user is None})


@transaction.atomic
def reopen_all(
    welds: QuerySet[Weld],
    user: Person | None,
    subject: models.Model,
    summary: str,
    changes: audit.Changes,
) -> None:
    """The same protocol for a change to what many welds share, in a few statements.

    With each weld must come its repairs and its original, as all of a specimen's do.
    """
    lock_welds(welds)
    in_order = welds.order_by("repair_number", "pk")
    held = list(in_order.select_related("project", "verdict", "held_verdict"))
    events = [audit.event(user, subject, summary, changes, weld=weld) for weld in held]
    events += [_lapse(weld) for weld in held if weld.verdict or weld.held_verdict]
    AuditEvent.objects.bulk_create(events, batch_size=1000)
    busy = Q(uploads__status__in=UNDER_WAY, uploads__withdrawn_at=None)
    busy |= Q(recordings__latest_run__status__in=UNDER_WAY, recordings__withdrawn_at=None)
    welds.update(
        status=Case(
            When(Q(verdict=None) | ~Q(removed_at=None), F("status")),
            When(pk__in=welds.filter(busy).values("pk"), then=Value(WeldStatus.ANALYSING)),
            default=Value(WeldStatus.TO_REVIEW),
        ),
        verdict=None,
        held_verdict=None,
        revision=F("revision") + 1,
        revised_by=None,
    )


def _lapse(weld: Weld) -> AuditEvent:
    summary = f"Back in the review queue: “{weld.verdict or weld.held_verdict}” is out of date"
    return audit.event(None, weld, summary, action=Action.REOPEN)


def _settle_each(pending: Mapping[int, _Pending]) -> None:
    welds = Weld.objects.filter(pk__in=pending).select_related("verdict", "held_verdict")
    for evidence in Evidence.of_each(list(welds.prefetch_related("requirements", "repairs"))):
        _settle(evidence, pending[evidence.weld.pk])


def _settle(evidence: Evidence, pending: _Pending) -> None:
    weld = evidence.weld
    was_held = weld.held_verdict is not None
    _settle_verdict(weld, pending)
    values = derived_fields(Evidence.of(weld) if follow_recordings(evidence) else evidence)
    values |= {"verdict": weld.verdict, "held_verdict": weld.held_verdict}
    if pending.revise:
        author = account(pending.user)
        values |= {"revision": weld.revision + 1, "revised_by": author}
        if author is None or author.pk != weld.revised_by_id:
            values["revised_from"] = weld.revision
    Weld.objects.filter(pk=weld.pk).update(**values)
    before, weld.status = weld.status, str(values["status"])
    if weld.repair_of_id and weld.status != before:
        _update_original(weld, before, is_news=not (was_held and weld.verdict))


def _settle_verdict(weld: Weld, pending: _Pending) -> None:
    """Clear the verdict, put it on hold, or restore the one that is on hold."""
    # Whatever else happens to the weld during a hold ends it, such as a file that cannot be read.
    disturbed = weld.held_verdict is not None and pending.revise and not pending.hold
    if pending.reopen or disturbed:
        if weld.verdict or weld.held_verdict:
            _lapse(weld).save()
        weld.verdict = weld.held_verdict = None
    elif pending.hold and weld.verdict:
        weld.verdict, weld.held_verdict = None, weld.verdict
    elif weld.held_verdict and not any(each.is_pending for each in weld.uploads.waiting()):
        weld.verdict, weld.held_verdict = weld.held_verdict, None
        summary = f"No new evidence for this weld: “{weld.verdict}” stands"
        audit.record(None, weld, summary, action=Action.ANALYSE)


def _update_original(repair: Weld, before: str, *, is_news: bool) -> None:
    """A weld's history tells how its repair ended. One that failed sends it back to the queue."""
    failed = (WeldStatus.REJECTED, WeldStatus.VOID)
    with changing(repair.repair_of_id, None) as change:
        if {before, repair.status} & {*PASSED, *failed}:
            verdict = change.weld.verdict
            relies = verdict is not None and verdict.repair_id is not None
            reopens = is_news and repair.status in failed and relies and not change.weld.is_void
            # A repair that comes back was not there when its original was last judged.
            reopens |= before == WeldStatus.VOID and change.weld.status in PASSED
            summary = f"Its repair {repair} is now: {repair.get_status_display().lower()}"
            change.record(repair, summary, action=Action.DECIDE, reopens=reopens)

"""Analyse, align or withdraw a recording."""

from django.db import transaction
from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from inspections.accounts.access import Person, account, require
from inspections.evidence.alignment import PLACED_FIELDS, place
from inspections.evidence.arcs import ArcOrder
from inspections.evidence.passes import passes_of
from inspections.models import Action, Indication, JobStatus, Recording, Role, Run, Weld, WeldStatus
from inspections.models.recordings import RecordingQuerySet
from inspections.workflow import jobs
from inspections.workflow.changes import changing
from inspections.workflow.locks import lock_welds

FEW = 10  # Up to this many runs are queued as if each were asked for by itself.


def request_run(recording: Recording, user: Person | None, *, in_bulk: bool = False) -> Run:
    """Analyse the recording as things stand. A run that has not started yet will do."""
    with changing(recording.weld_id, user) as change:
        # The lock keeps a worker from claiming it, and reading old settings, before this commits.
        waiting = Run.objects.filter(latest_of=recording, status=JobStatus.QUEUED)
        run = waiting.select_for_update(no_key=True, of=["self"]).first()
        if run is None:
            run = Run.objects.create(recording=recording, created_by=account(user), in_bulk=in_bulk)
            Recording.objects.filter(pk=recording.pk).update(latest_run=run)
            jobs.submit(run)
        elif run.in_bulk and not in_bulk:  # Someone is now waiting for it.
            run.in_bulk = False
            run.save(update_fields=["in_bulk", "updated_at"])
            jobs.submit(run)
        recording.latest_run = run
        change.reopen()
    return run


@transaction.atomic
def request_runs(recordings: RecordingQuerySet, user: Person | None) -> int:
    """The same for those of many whose welds await a verdict. Say how many they are.

    More than a few are queued in a few statements, behind all that a person is waiting for.
    """
    undecided = recordings.undecided()
    welds = Weld.objects.filter(pk__in=undecided.values("weld"))
    lock_welds(welds)
    if len(few := undecided.order_by("weld", "pk")[: FEW + 1]) <= FEW:
        return len([request_run(recording, user) for recording in few])

    for pk in welds.exclude(held_verdict=None).values_list("pk", flat=True):
        with changing(pk, user) as change:
            change.reopen()
    waiting = Run.objects.filter(latest_of__in=undecided, status=JobStatus.QUEUED)
    queued = set(waiting.select_for_update(no_key=True, of=["self"]).values_list("recording"))
    chosen = list(undecided.values_list("pk"))
    Run.objects.bulk_create(  # The sweeper sends them, as fast as workers take them.
        (
            Run(recording_id=row[0], created_by=account(user), in_bulk=True)
            for row in chosen
            if row not in queued
        ),
        batch_size=500,
    )
    latest = Run.objects.filter(recording=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    Recording.objects.filter(pk__in=undecided.values("pk")).update(latest_run=Subquery(latest))
    welds.update(status=WeldStatus.ANALYSING, revision=F("revision") + 1, revised_by=None)
    return len(chosen)


def follow_arcs(recording: Recording) -> None:
    """Its arcs have come or gone: analyse again those that now fall to other passes."""
    if recording.method.finds_flaws:
        return
    weld = Weld.objects.get(pk=recording.weld_id)
    order = ArcOrder.of(weld, recording.kind, passes_of(weld))
    for each in order.recordings:
        # One that is under way comes here itself when it ends.
        if each.result_id and each.result_id == each.latest_run_id and order.is_outdated(each):
            request_run(each, None)


def analyse_again(recording: Recording, user: Person) -> None:
    with changing(recording.weld_id, user) as change:
        # A new analysis clears a verdict.
        require(user, recording, Role.INSPECTOR if change.weld.verdict_id else Role.OPERATOR)
        change.record(recording, f"Asked for a new analysis of {recording}", action=Action.ANALYSE)
        request_run(recording, user)


def realign(recording: Recording, user: Person, **values: float | bool | None) -> None:
    """Change any of start_mm, reverse, speed_mm_s and step_mm, and move all that follows."""
    require(user, recording, Role.OPERATOR)
    with changing(recording.weld_id, user) as change:
        recording.refresh_from_db()
        changes = {
            name: [getattr(recording, name), value]
            for name, value in values.items()
            if getattr(recording, name) != value
        }
        if not changes:
            return
        Recording.objects.filter(pk=recording.pk).update(**values)
        recording.refresh_from_db()
        change.record(recording, f"Aligned {recording}", changes)
        place_indications(recording)
        if recording.depends_on(set(changes)):
            request_run(recording, user)


def place_indications(recording: Recording) -> None:
    indications = list(recording.indications.current().select_related("run"))
    for indication in indications:
        place(indication, recording)
    Indication.objects.bulk_update(indications, PLACED_FIELDS, batch_size=500)


def withdraw(recording: Recording, user: Person | None, reason: str) -> None:
    """Take a recording off its weld. Its files, runs and reviews stay in the record."""
    with changing(recording.weld_id, user) as change:
        standing = Recording.objects.standing().filter(pk=recording.pk)
        if standing.update(withdrawn_at=timezone.now(), withdrawn_reason=reason):
            recording.indications.current().update(current=False)
            change.record(recording, f"Withdrew {recording}: {reason}", action=Action.REMOVE)
            follow_arcs(recording)
    recording.refresh_from_db()

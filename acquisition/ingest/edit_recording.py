"""Move, withdraw or correct a recording that has been read.

Nothing is deleted or re-pointed, so an earlier verdict still names what it rested on.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from acquisition.ingest import intake
from acquisition.ingest.carried_marks import carry_marks
from inspections.accounts import access
from inspections.accounts.access import Person
from inspections.models import JobStatus, Recording, ReviewState, Role, Upload, Weld
from inspections.search.weld_names import full_name
from inspections.workflow import recordings
from inspections.workflow.changes import Change, changing
from inspections.workflow.locks import lock_welds


def why_guarded(recording: Recording) -> str:
    """Why only an inspector may remove or correct this recording, or "" if an operator may.

    The one who welded must not be able to make a finding go away before it has been judged.
    """
    run = recording.latest_run
    if recording.verdicts.exists():
        return "A verdict is based on it."
    if recording.query:
        return "Its file has changed in the watch folder."
    if recording.indications.exists():
        return "Indications have been found in it."
    if run and run.is_pending:
        return "Its analysis has not ended."
    if recording.summary.acceptable is False:
        return "It reports the weld as not acceptable."
    return ""


def withdraw(recording: Recording, user: Person, reason: str) -> None:
    with _editing(recording, user):
        take_off(recording, user, reason)


def take_off(recording: Recording, user: Person | None, reason: str) -> None:
    """Withdraw it with its files. The caller has checked the right to."""
    with changing(recording.weld_id, user):
        recordings.withdraw(recording, user, reason)
        # The same bytes may now be sent again. A table dropped elsewhere stays that weld's.
        own = recording.uploads.filter(weld=recording.weld_id, status=JobStatus.DONE)
        own.update(withdrawn_at=timezone.now())


def keep(recording: Recording, user: Person, reason: str) -> None:
    """Answer its query: it stays as and where it is."""
    with _editing(recording, user) as change:
        access.require(user, recording, Role.INSPECTOR)
        if not Recording.objects.filter(pk=recording.pk).exclude(query="").update(query=""):
            raise ValidationError(f"Someone has answered for {recording} already.")
        change.record(recording, f"Kept {recording} on this weld: {reason}")


@transaction.atomic
def move(recording: Recording, user: Person, target: Weld, reason: str) -> Recording:
    """Withdraw it here, and analyse it afresh on `target`, whose limits may differ."""
    access.require(user, target, Role.OPERATOR)
    if target == recording.weld:
        raise ValidationError("It is on that weld already.")
    lock_welds(Weld.objects.filter(pk__in=(recording.weld_id, target.pk)))
    _check(recording, user)
    return transfer(recording, user, target, reason)


@transaction.atomic
def transfer(recording: Recording, user: Person | None, target: Weld, reason: str) -> Recording:
    """Move it. The caller has checked the right to."""
    source, originals = recording.weld, list(recording.uploads.all())
    # A table of results is one original for many welds of a project, each with its own rows.
    at_home = source.project_id == target.project_id
    is_table = any(each.is_table for each in originals)
    is_shared = is_table and at_home
    if not is_shared and has_file_of(target, recording):
        raise ValidationError(f"{target} has this file already. Withdraw it here instead.")
    # What the machine found is reviewed afresh, so the history says what had been confirmed.
    confirmed = recording.indications.current().filter(state=ReviewState.CONFIRMED)
    old, new = names_for_histories(source, target)
    summary = f"Moved {recording} here from {old}: {reason}"
    if at_home and (marks := [str(indication) for indication in confirmed.order_by("start")]):
        summary += f". Confirmed in it there: {intake.listed(marks, 20)}"

    moved = Recording.objects.get(pk=recording.pk)
    moved.pk, moved._state.adding = None, True
    moved.weld, moved.latest_run, moved.result, moved.examination = target, None, None, None
    moved.withdrawn_at, moved.withdrawn_reason, moved.query = None, "", ""
    moved.save()
    carry_marks(recording, moved)
    take_off(recording, user, f"Moved to {new}: {reason}")
    if is_table and not at_home:  # From now on it holds rows of two projects.
        recording.uploads.update(has_foreign_rows=True)
        originals = list(recording.uploads.all())
    if is_shared:
        moved.uploads.set(originals)
    else:
        copy_uploads(originals, moved)
    with changing(target.pk, user) as change:
        change.record(moved, summary)
        recordings.request_run(moved, user)
    return moved


def names_for_histories(source: Weld, target: Weld) -> tuple[str, str]:
    """Each weld's history is read by people who may not belong to the other's project."""
    if source.project_id != target.project_id:
        return "another project", "another project"
    return full_name(source), full_name(target)


def correct(recording: Recording, user: Person, arrival: intake.Arrival, purpose: str) -> None:
    """Attach a dark or response spectrum. It is checked, and takes effect, in its own job."""
    with _editing(recording, user):
        intake.admit([arrival], weld=recording.weld, user=user, corrects=recording, purpose=purpose)


def uncorrect(recording: Recording, user: Person, purpose: Upload.Purpose) -> None:
    with _editing(recording, user) as change:
        Recording.objects.filter(pk=recording.pk).update(**{purpose.value: None})
        change.record(recording, f"Took the {purpose.label.lower()} off {recording}")
        recordings.request_run(recording, user)


def mark_simulated(recording: Recording, user: Person) -> None:
    with _editing(recording, user) as change:
        Recording.objects.filter(pk=recording.pk).update(simulated=True)
        recording.indications.update(simulated=True)
        change.record(recording, f"Marked {recording} as simulated")


def mark_measured(recording: Recording, user: Person, reason: str) -> None:
    """Take back a person's word that it is simulated. A file's own word cannot be taken back."""
    with _editing(recording, user) as change:
        access.require(user, recording, Role.INSPECTOR)
        if recording.simulated_in_file:
            raise ValidationError(f"{recording} is marked as simulated in the file itself.")
        if not recording.simulated:
            raise ValidationError(f"{recording} is marked as measured already.")
        Recording.objects.filter(pk=recording.pk).update(simulated=False)
        recording.uploads.update(simulated=False)
        by_simulated_model = Q(run__model__simulated=True) & ~Q(suggested_defect="")
        recording.indications.exclude(by_simulated_model).update(simulated=False)
        change.record(recording, f"Marked {recording} as measured, not simulated: {reason}")


@contextmanager
def _editing(recording: Recording, user: Person) -> Iterator[Change]:
    """Under the weld's lock no run can finish between the check and the change."""
    with changing(recording.weld_id, user) as change:
        _check(recording, user)
        yield change


def _check(recording: Recording, user: Person) -> None:
    recording.refresh_from_db()
    if recording.withdrawn_at:
        raise ValidationError(f"{recording} has been withdrawn already.")
    require_right(recording, user)


def require_right(recording: Recording, user: Person) -> None:
    if (why := why_guarded(recording)) and access.role_on(user, recording) < Role.INSPECTOR:
        raise PermissionDenied(f"{why} Ask an inspector to change {recording}.")


def has_file_of(weld: Weld, recording: Recording) -> bool:
    checksums = recording.uploads.filter(corrects=None).values("file")
    there = Q(weld=weld, withdrawn_at=None) | Q(
        recordings__weld=weld, recordings__withdrawn_at=None
    )
    return Upload.objects.filter(there, file__in=checksums, corrects=None).exists()


def copy_uploads(originals: Iterable[Upload], recording: Recording) -> None:
    """Give the recording uploads of its own, of files that have been read already."""
    recording.uploads.add(*Upload.objects.bulk_create(_copy(each, recording) for each in originals))


def _copy(original: Upload, recording: Recording) -> Upload:
    kept = ("file_id", "name", "source", "purpose", "options", "simulated", "declared")
    read = ("is_table", "has_foreign_rows")
    return Upload(
        **{name: getattr(original, name) for name in (*kept, *read, "created_at", "created_by_id")},
        project=recording.weld.project,
        weld=recording.weld,
        corrects=None if original.purpose == Upload.Purpose.MEASUREMENT else recording,
        status=JobStatus.DONE,
        progress=1,
    )

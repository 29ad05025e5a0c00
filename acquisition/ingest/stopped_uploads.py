"""What people do about an upload that has stopped: answer, assign, move, keep or set aside."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from acquisition.ingest import attaching
from acquisition.ingest.edit_recording import names_for_histories
from acquisition.ingest.intake import identity, listed, present_at
from inspections.accounts import access
from inspections.accounts.access import Person
from inspections.models import Action, JobStatus, Project, Role, Upload, Weld
from inspections.models.intake import ColumnMapping
from inspections.models.uploads import UploadQuerySet
from inspections.workflow import attachments, audit, jobs
from inspections.workflow.changes import Change, changing
from inspections.workflow.locks import lock_welds

STOPPED = (JobStatus.NEEDS_INPUT, JobStatus.FAILED)


def answer(upload: Upload, user: Person, need: str, value: Any, words: str) -> None:
    """Give the reader what it asked for, and read the file again."""
    with _still_stopped(upload, user) as change:
        if upload.need != need:
            raise ValidationError(f"Someone has answered for {upload} already.")
        if need == "weld_names":
            upload.weld_names |= value
        elif need == "jobs":
            if not all(value.values()):  # The rows that are left out may condemn a weld.
                access.require(user, upload, Role.INSPECTOR)
            upload.jobs |= value
        else:
            upload.options |= {need: value}
        if need == "columns" and upload.project:
            upload.mapping = _remember(upload, user, value, words)
        upload.save(update_fields=["options", "weld_names", "jobs", "mapping", "updated_at"])
        change.record(upload, f"Answered for {upload}: {words}", reopens=False)
        jobs.retry(upload)


def _remember(upload: Upload, user: Person, columns: Any, words: str) -> ColumnMapping:
    key = upload.need_context["key"]
    mapping, _ = ColumnMapping.objects.update_or_create(
        project=upload.project,
        key=key,
        defaults={"columns": columns, "description": words, "created_by": user},
    )
    alike = Upload.objects.waiting().filter(
        project=upload.project, need="columns", need_context__key=key
    )
    for other in alike.exclude(pk=upload.pk):
        # Each locks a weld of its own, so each has a transaction of its own.
        transaction.on_commit(partial(jobs.retry, other))
    return mapping


@transaction.atomic
def forget(mapping: ColumnMapping, user: Person) -> None:
    audit.record(user, mapping, f"Forgot the column mapping {mapping}", action=Action.REMOVE)
    mapping.delete()


def try_again(upload: Upload, user: Person, *, afresh: bool = False) -> None:
    """Read it again. `afresh` takes back the answers, which may be what made it fail."""
    with _still_stopped(upload, user) as change:
        if afresh:
            if upload.mapping:
                forget(upload.mapping, user)
            Upload.objects.filter(pk=upload.pk).update(options={})
        change.record(
            upload, f"Had {upload} read again{', without the answers' * afresh}", reopens=False
        )
        jobs.retry(upload)


def keep_apart(upload: Upload, user: Person) -> None:
    """Make a recording of each file of a series."""
    with _still_stopped(upload, user) as change:
        change.record(
            upload, f"Kept {upload} and the spectra that came with it apart", reopens=False
        )
        _start_over(_with_parts([upload]), batch=None)


def set_aside(upload: Upload, user: Person, reason: str) -> None:
    """Stop asking about it. The file stays in the record, and can still be downloaded."""
    with _still_stopped(upload, user) as change:
        if upload.has_open_rows:  # Its rows may condemn a weld.
            access.require(user, upload, Role.INSPECTOR)
        _with_parts([upload]).update(withdrawn_at=timezone.now())
        change.record(upload, f"Set {upload} aside: {reason}", action=Action.REMOVE, reopens=False)


def abandon(uploads: Sequence[Upload], reason: str) -> None:
    """End these uploads in whatever state. The rest of their series is read again without them."""
    leads = Upload.objects.filter(parts__in=uploads)
    rest = list(_with_parts([*uploads, *leads]).standing().difference(_of(uploads)))
    ended = {"status": JobStatus.FAILED, "claim": None, "need": "", "error": reason}
    _of([each for each in uploads if each.is_pending]).update(has_foreign_rows=True)  # Unread.
    _of(uploads).update(withdrawn_at=timezone.now(), part_of=None, **ended)
    _start_over(_of(rest), batch=F("batch"))


def keep_as_attachment(upload: Upload, user: Person) -> None:
    """Stop trying to read it. It then blocks nothing, and is evidence of nothing."""
    with _still_stopped(upload, user) as change:
        if upload.weld is None or upload.corrects_id or upload.parts.exists():
            raise ValidationError("Only a single file on a weld can be kept as an attachment.")
        # A table's rows may condemn a weld.
        access.require(user, upload, Role.INSPECTOR if upload.is_table else Role.OPERATOR)
        ended = {"status": JobStatus.DONE, "error": "", "need": "", "need_context": {}}
        if not upload.is_table and user.pk == upload.created_by_id:  # They know what it holds.
            upload.has_foreign_rows = False
            upload.save(update_fields=["has_foreign_rows"])
        _of([upload]).update(**ended, declared=Upload.Declared.ATTACHMENT)
        change.record(upload, f"Kept {upload} without reading it", reopens=False)
        attachments.attach(attaching.from_upload(upload), upload.weld, user)


def assign(uploads: Sequence[Upload], user: Person, project: Project, weld: Weld | None) -> str:
    """Take files from the inbox to a weld, or only to a project. Gives what to tell the user."""
    with changing(weld.pk if weld else None, user) as change:
        members = _with_parts(uploads).standing().filter(weld=None)
        held = list(members.order_by("pk").select_for_update(no_key=True))
        if not held:
            raise ValidationError("Someone has dealt with these files already.")
        _require_free_to_leave(members, project)
        present = present_at(project, weld, [upload.file_id for upload in held])
        taken: list[Upload] = []
        twins: list[Upload] = []
        for upload in held:
            upload.project, upload.weld = project, weld
            is_first = present.setdefault(identity(upload), upload) == upload
            (taken if is_first else twins).append(upload)

        told = []
        if taken:
            told.append(f"Assigned {listed([each.name for each in taken])} to {weld or project}.")
        if twins:
            told.append(f"{weld or project} has {listed([each.name for each in twins])} already.")
            abandon(twins, told[-1])
        _of(held).exclude(project=project).update(mapping=None, weld_names={}, jobs={})
        _of(held).update(project=project, weld=weld)
        summary = " ".join(told).removesuffix(".")
        if taken:
            change.await_reading(taken[0], summary, Action.CHANGE)
        else:
            change.record(twins[0], summary, reopens=False)
        # What is assigned together may be a series, but the files of two folders are two.
        batch = Value(uuid.uuid4())
        are_apart = len({upload.batch for upload in taken} - {None}) > 1
        _start_over(_of(taken), batch=Coalesce("batch", batch) if are_apart else batch)
        return " ".join(told)


@transaction.atomic
def move(upload: Upload, user: Person, target: Weld, reason: str) -> None:
    """Take a stopped file, with its answers so far, from one weld to another."""
    source = upload.weld
    if source is None or upload.corrects_id:
        raise ValidationError(f"{upload} is no recording of a weld. Assign it, or set it aside.")
    if target == source:
        raise ValidationError("It is on that weld already.")
    access.require(user, target, Role.OPERATOR)
    lock_welds(Weld.objects.filter(pk__in=(source.pk, target.pk)))
    old, new = names_for_histories(source, target)
    with _still_stopped(upload, user) as change:
        access.require(user, upload, Role.INSPECTOR if upload.has_open_rows else Role.OPERATOR)
        members = list(_with_parts([upload]))
        _require_free_to_leave(_of(members), target.project)
        if present_at(target.project, target, [each.file_id for each in members]):
            raise ValidationError(f"{target} has this file already. Set it aside here instead.")
        _of(members).exclude(project=target.project).update(mapping=None, weld_names={}, jobs={})
        _of(members).update(project=target.project, weld=target)
        change.record(upload, f"Moved {upload} to {new}: {reason}", reopens=False)
    with changing(target.pk, user) as change:
        change.await_reading(upload, f"Moved {upload} here from {old}: {reason}", Action.UPLOAD)
        _start_over(_of(members), batch=uuid.uuid4())


def _require_free_to_leave(uploads: QuerySet[Upload], project: Project) -> None:
    if table := uploads.exclude(project=project).exclude(recordings=None).first():
        raise ValidationError(f"{table} has given results to welds of {table.project}.")


@contextmanager
def _still_stopped(upload: Upload, user: Person) -> Iterator[Change]:
    """Take the upload as it is now, provided that it is still stopped."""
    with changing(upload.weld_id, user) as change:
        stopped = Upload.objects.waiting().filter(weld=upload.weld_id, status__in=STOPPED)
        if not stopped.filter(pk=upload.pk).select_for_update(no_key=True).exists():
            raise ValidationError(f"Someone has dealt with {upload} already.")
        upload.refresh_from_db()
        yield change


def _of(uploads: Sequence[Upload]) -> QuerySet[Upload]:
    return Upload.objects.filter(pk__in=[upload.pk for upload in uploads])


def _with_parts(uploads: Sequence[Upload]) -> UploadQuerySet:
    ids = [upload.pk for upload in uploads]
    return Upload.objects.filter(Q(pk__in=ids) | Q(part_of__in=ids))


def _start_over(uploads: QuerySet[Upload], *, batch: object) -> None:
    """Queue files each by itself, whatever their state. A job under way loses its claim."""
    queued = list(uploads)
    _of(queued).update(**jobs.fresh_start(), claim=None, part_of=None, batch=batch)
    for upload in queued:
        jobs.submit(upload)

"""Claim, renew, finish, fail and requeue a job.

Each is a conditional UPDATE, so if two workers try at once, exactly one succeeds.
Leases go by the database's clock, as the clocks of workers on other machines may differ.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar, cast

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Expression, F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from inspections.models import Action, Job, JobStatus
from inspections.notifications import events
from inspections.workflow import jobs
from inspections.workflow.changes import Change, changing

J = TypeVar("J", bound=Job)

MAX_ATTEMPTS = 5  # Outlasts a few restarts, yet soon stops a file that always crashes.


class ClaimLostError(Exception):
    """The job has been taken from this worker, which must store nothing."""


def claim(model: type[J], pk: int) -> J | None:
    """The job, if it was still queued. It is now the caller's for as long as its lease lasts."""
    token = uuid.uuid4()
    model.objects.filter(pk=pk, status=JobStatus.QUEUED).update(
        status=JobStatus.RUNNING, claim=token, lease_until=_lease(), attempts=F("attempts") + 1
    )
    return cast("J | None", model.objects.filter(pk=pk, claim=token).first())


def renew(job: Job, share: float, step: str) -> None:
    """Extend the lease, and show how far the work has come."""
    with transaction.atomic():
        if connection.vendor == "postgresql":  # Frozen here, it must lose the lock with the lease.
            with connection.cursor() as cursor:
                cursor.execute(
                    "SELECT set_config('idle_in_transaction_session_timeout', %s, true)",
                    [f"{settings.JOB_LEASE_S}s"],
                )
        # The job's own process locks the row while it stores. It may hang there, too.
        if _held(job).select_for_update(skip_locked=True, no_key=True).exists():
            share = min(share, 1) if share > 0 else 0
            _held(job).update(lease_until=_lease(), progress=share, step=_storable(step)[:200])


def is_lost(job: Job) -> bool:
    return not type(job).objects.filter(pk=job.pk, claim=job.claim).exists()


@contextmanager
def finishing(job: Job, outcome: JobStatus = JobStatus.DONE, **values: Any) -> Iterator[Change]:
    """The one transaction that stores a job's results, and ends it. `job.save()` is safe in it."""
    with changing(job.affected_weld_id, None) as change:
        values |= {"status": outcome, "progress": 1, "step": "", "finished_at": timezone.now()}
        if not _held(job).update(**values):
            raise ClaimLostError
        for name, value in values.items():
            setattr(job, name, value)
        yield change


def stop(job: Job, error: str, outcome: JobStatus = JobStatus.FAILED, **values: Any) -> None:
    """End the job without a result. A person can queue it again."""
    error, values = _storable(error[:2000]), _storable(values)
    with suppress(ClaimLostError), finishing(job, outcome, error=error, **values) as change:
        change.record(
            job,
            f"{job} stopped: {str(error).removeprefix(f'{job}: ')}",
            action=Action.ANALYSE,
            reopens=False,
        )
        if outcome == JobStatus.FAILED:
            events.job_failed(job)


def retry_or_fail(job: Job, cause: str) -> None:
    """Requeue a job whose attempt broke off, or fail it. `cause` completes “The last time, …”."""
    if job.attempts < MAX_ATTEMPTS:
        requeue(job, attempts=job.attempts)
    else:
        stop(
            job,
            f"Given up after {MAX_ATTEMPTS} attempts. The last time, {cause}. "
            "The file may be damaged, or too large for this machine.",
        )


def requeue(job: Job, *, attempts: int) -> None:
    if _held(job).update(
        status=JobStatus.QUEUED, attempts=attempts, claim=None, progress=0, step=""
    ):
        jobs.submit(job)


def _held(job: Job) -> QuerySet[Job]:
    return type(job).objects.filter(pk=job.pk, status=JobStatus.RUNNING, claim=job.claim)


def _lease() -> Expression:
    return Now() + timedelta(seconds=settings.JOB_LEASE_S)


def _storable(value: Any) -> Any:
    """Messages quote files, and PostgreSQL takes neither NUL nor half a surrogate pair."""
    if isinstance(value, str):
        return value.replace("\0", "").encode(errors="replace").decode()
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    return value

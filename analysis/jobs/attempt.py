"""One attempt at one job."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from inspections import audit, status
from inspections.measurements import MeasurementError, NeedsInput
from inspections.models import Job, JobStatus
from inspections.outcomes import Progress

J = TypeVar("J", bound=Job)


class ClaimLost(Exception):
    """Another worker has taken the job over, so this one must store nothing."""


def work_off(model: type[J], pk: int, work: Callable[[J, Progress], None]) -> None:
    """Claim the job and do its work, a module-level function that ends with `finishing(job)`."""
    queued = model.objects.filter(pk=pk, status=JobStatus.QUEUED)
    if not queued.update(status=JobStatus.RUNNING, claim=uuid.uuid4(), attempts=F("attempts") + 1):
        return
    job = model.objects.get(pk=pk)
    with suppress(ClaimLost):
        try:
            work(job, _reporter(job))
        except NeedsInput as ask:
            _stop(job, JobStatus.NEEDS_INPUT, str(ask), need=ask.need, need_context=ask.context)
        except MeasurementError as error:
            _stop(job, JobStatus.FAILED, str(error))


@contextmanager
def finishing(job: Job, outcome: JobStatus = JobStatus.DONE, **values: Any) -> Iterator[None]:
    """The one transaction that stores a job's results, and ends it. `job.save()` is safe in it."""
    with transaction.atomic():
        weld_id = job.affected_weld_id
        if weld_id:
            status.lock(weld_id)
        values |= {"status": outcome, "progress": 1, "step": "", "finished_at": timezone.now()}
        held = type(job).objects.filter(pk=job.pk, status=JobStatus.RUNNING, claim=job.claim)
        if not held.update(**values):
            raise ClaimLost
        for name, value in values.items():
            setattr(job, name, value)
        yield
        if weld_id:
            status.refresh(weld_id)


def _stop(job: Job, outcome: JobStatus, error: str, **values: Any) -> None:
    with finishing(job, outcome, error=error, **values):
        weld = status.lock(job.affected_weld_id) if job.affected_weld_id else None
        audit.record(None, job, f"{job} stopped: {error}", weld=weld)


def _reporter(job: Job) -> Progress:
    reported = 0.0

    def report(share: float, step: str) -> None:
        nonlocal reported
        if time.monotonic() - reported > 0.5:
            reported = time.monotonic()
            type(job).objects.filter(pk=job.pk, claim=job.claim).update(progress=share, step=step)

    return report

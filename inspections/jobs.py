"""Asking for background work. The workers that do it are in analysis.jobs."""

import logging

from celery import current_app
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import OperationalError

from inspections import status
from inspections.models import Job, JobStatus

logger = logging.getLogger(__name__)


def submit(job: Job) -> None:
    """Wake a worker for a saved, queued job, once the transaction has committed."""
    transaction.on_commit(lambda: wake(job))


def wake(job: Job) -> None:
    try:
        current_app.send_task(job.task, args=[job.pk], queue=job.queue, retry=False)
    except OperationalError:
        logger.warning("The broker is down. The sweeper will send %s again.", job)


@transaction.atomic
def retry(job: Job) -> None:
    """Queue a job again that failed or waited for input. Any other is left as it is."""
    stopped = type(job).objects.filter(
        pk=job.pk, status__in=[JobStatus.FAILED, JobStatus.NEEDS_INPUT]
    )
    if stopped.update(
        status=JobStatus.QUEUED,
        attempts=0,
        progress=0,
        step="",
        error="",
        need="",
        queued_at=timezone.now(),
        finished_at=None,
    ):
        job.refresh_from_db()
        if job.affected_weld_id:
            status.refresh(job.affected_weld_id)
        submit(job)

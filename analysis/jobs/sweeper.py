"""Requeue the jobs that a dead worker or the broker lost. Any number of sweepers may run."""

from datetime import timedelta

from celery import current_app
from django.db.models import Q
from django.db.models.functions import Now

from inspections.models import JobStatus
from inspections.workflow import jobs

from . import claims

MAX_RESENT = 500  # Of each kind of job in one sweep. A later sweep sends the rest.


def release_abandoned(*, at_once: bool = False) -> None:
    """Take back jobs whose lease ran out, or `at_once` all, when no other worker can exist."""
    overdue = Q() if at_once else Q(lease_until__lt=Now()) | Q(lease_until=None)
    for model in jobs.job_models():
        for job in model.objects.filter(overdue, status=JobStatus.RUNNING):
            claims.retry_or_fail(job, "its worker stopped without a word")


def resend_lost() -> None:
    """Wake workers for queued jobs that the broker has no message for: lost ones, and bulk work.

    While a queue holds messages, they may be those jobs' own: a backlog is not sent again.
    """
    with current_app.connection_for_write() as broker:
        channel = broker.default_channel
        idle = {name for name in jobs.QUEUES if not channel.queue_declare(name).message_count}
    for model in jobs.job_models():
        for queue, in_it in model.by_queue().items():
            if queue in idle:
                # A job that changed a moment ago is about to be sent by whoever changed it.
                waiting = model.objects.filter(
                    in_it, status=JobStatus.QUEUED, updated_at__lt=Now() - timedelta(seconds=1)
                )
                for job in waiting.order_by("queued_at")[:MAX_RESENT]:
                    jobs.send(jobs.Message.of(job))

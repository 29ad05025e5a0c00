"""Asking for background work. The workers that do it are in analysis.jobs."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from celery import current_app
from django.apps import apps
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import OperationalError

from inspections.models import Job, JobStatus
from inspections.workflow.changes import changing

logger = logging.getLogger(__name__)

# Each has its own slots in a worker, so that nothing long stands before a new file.
QUEUES = ("analysis", "imports", "training", "bulk", "downloads")


class Message(NamedTuple):
    """What wakes a worker for a job."""

    task: str
    pk: int
    queue: str

    @classmethod
    def of(cls, job: Job) -> "Message":
        return cls(job.task, job.pk, job.own_queue)


def job_models() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]


def submit(job: Job) -> None:
    """Wake a worker for a saved, queued job, once the transaction has committed."""
    transaction.on_commit(lambda: _sender.get()(Message.of(job)), robust=True)


def send(message: Message) -> None:
    current_app.send_task(
        message.task, args=[message.pk], queue=message.queue, retry=False, ignore_result=True
    )


def send_or_leave(message: Message) -> None:
    try:
        send(message)
    except OperationalError:
        logger.warning("The broker is down. The sweeper will send %s %s.", message.task, message.pk)


_sender: ContextVar[Callable[[Message], None]] = ContextVar("sender", default=send_or_leave)


@contextmanager
def sending_through(sender: Callable[[Message], None]) -> Iterator[None]:
    """Give the messages of `submit` to this function, in place of the broker."""
    token = _sender.set(sender)
    try:
        yield
    finally:
        _sender.reset(token)


def fresh_start() -> dict[str, object]:
    """The fields of a job that nobody has tried yet."""
    return {
        "status": JobStatus.QUEUED,
        "attempts": 0,
        "progress": 0,
        "step": "",
        "error": "",
        "need": "",
        "need_context": {},
        "queued_at": timezone.now(),
        "finished_at": None,
    }


def retry(job: Job) -> None:
    """Queue a job again that failed or waited for input. Any other is left as it is."""
    stopped = type(job).objects.filter(
        pk=job.pk, status__in=[JobStatus.FAILED, JobStatus.NEEDS_INPUT]
    )
    with changing(job.affected_weld_id, None):
        if stopped.update(**fresh_start()):
            job.refresh_from_db()
            submit(job)

"""Run a job in a child process, and watch it for crashes, hangs and timeouts.

A crash or a hang there costs one attempt and nothing else. The supervisor, a thread of the
worker, renews the lease and enforces the time limits.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from threading import Event, Semaphore, Thread

from django import db
from django.conf import settings

from inspections.models import Job
from inspections.workflow import jobs

from . import attempt, claims
from .attempt import J, Work
from .processes import JobProcess, process_for

logger = logging.getLogger(__name__)

POLL_INTERVAL_S = 0.5  # Also how often a page can see new progress.
TIME_LIMITS_H = {"analysis": 2, "imports": 2, "training": 24, "downloads": 24}
# A job that reports no progress for this long may be hanging. It moves to an overflow slot, if one
# is free, so that the next job can begin.
STALLED_AFTER_S = 10
OVERFLOW_SLOTS = {queue: Semaphore(4 if queue == "analysis" else 1) for queue in jobs.QUEUES}

stopping = Event()  # Set when the worker shuts down.


def run_supervised(model: type[J], pk: int, work: Work[J]) -> None:
    """Claim the job and start it. Return when it has ended or moved to an overflow slot."""
    slot_is_free = Event()

    def supervise(job: J) -> None:
        try:
            with _log_database_outage():
                _supervise(job, work, slot_is_free.set)
        finally:
            slot_is_free.set()
            db.connections.close_all()

    with _log_database_outage():
        db.close_old_connections()
        if not stopping.is_set() and (job := claims.claim(model, pk)):
            Thread(target=supervise, args=(job,), daemon=False).start()
            slot_is_free.wait()


def _supervise(job: J, work: Work[J], free_slot: Callable[[], None]) -> None:
    with process_for(job.own_queue) as process:
        process.begin(partial(attempt.perform_in_child, job, work))
        cause = _watch(job, process, free_slot)
    if stopping.is_set():
        claims.requeue(job, attempts=job.attempts - 1)
    elif cause or process.exit_code:
        cause = cause or _cause_of(process.exit_code)
        logger.warning("%s %s, attempt %s: %s.", job.task, job.pk, job.attempts, cause)
        claims.retry_or_fail(job, cause)


def _watch(job: Job, process: JobProcess, free_slot: Callable[[], None]) -> str:
    """Wait for the job or its process to end. If that must be killed instead, say why."""
    started = heard = renewed = time.monotonic()
    progress = shown = attempt.Report(0, "")
    overflow, has_moved = OVERFLOW_SLOTS[job.own_queue], False
    try:
        while True:
            match process.receive(POLL_INTERVAL_S):
                case attempt.Idle():
                    process.is_idle = True
                    return ""
                case attempt.Report() as report:
                    progress, heard = report, time.monotonic()
                case jobs.Message() as message:
                    jobs.send_or_leave(message)
            now = time.monotonic()
            if stopping.is_set():
                return "the worker was stopped"
            if now - heard > settings.JOB_SILENCE_S:
                return f"it made no progress for {settings.JOB_SILENCE_S} s"
            if now - started > TIME_LIMITS_H[job.queue] * 3600:
                return f"it took more than {TIME_LIMITS_H[job.queue]} h"
            is_stalled = now - heard > STALLED_AFTER_S and not has_moved
            if is_stalled and (has_moved := overflow.acquire(blocking=False)):
                free_slot()
            if now - renewed > (POLL_INTERVAL_S if progress != shown else settings.JOB_LEASE_S / 5):
                renewed, shown = now, progress
                with _log_database_outage():
                    claims.renew(job, *progress)
                    if claims.is_lost(job):
                        return "it was taken from this worker"
    except EOFError:
        return ""
    finally:
        if has_moved:
            overflow.release()


def _cause_of(exit_code: int | None) -> str:
    if exit_code == attempt.EXIT_DATABASE_DOWN:
        return "the database did not answer"
    if exit_code == -9:
        return "its process was killed, perhaps for lack of memory"
    return f"its process crashed with the code {exit_code}"


@contextmanager
def _log_database_outage() -> Iterator[None]:
    """Go on without the database. What could not be written, the sweeper puts right later."""
    try:
        yield
    # The last is how PostgreSQL ends the transaction of a worker that was frozen.
    except (db.OperationalError, db.InterfaceError, db.InternalError) as error:
        logger.warning("The database does not answer: %s", error)
        with suppress(db.Error):
            db.connections.close_all()

"""Run a claimed job once, and turn each kind of failure into a status and a message."""

import logging
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NamedTuple, TypeVar

from django import db

from inspections.models import Job, JobStatus
from inspections.storage import files
from inspections.storage.measurements import MeasurementError, NeedsInput
from inspections.storage.outcomes import Progress
from inspections.workflow import jobs

from . import claims

logger = logging.getLogger(__name__)

J = TypeVar("J", bound=Job)
Work = Callable[[J, Progress], None]

REPORT_EVERY_S = 0.2  # Numerics may report far more often than anyone can look.
EXIT_DATABASE_DOWN = 75  # An exit status: EX_TEMPFAIL of sysexits.h.
MAX_KEPT_BYTES = 512 * 2**20  # At its peak, with the libraries that all such processes share.


class Report(NamedTuple):
    """A child's message of progress."""

    share: float
    step: str


class Idle:
    """A child's message that its job has ended, and that it can take another."""


def perform(job: J, work: Work[J], progress: Progress) -> None:
    """Do the work. If the input is at fault, the job stops and says why."""
    try:
        with suppress(claims.ClaimLostError):
            work(job, _throttled(progress))
    except NeedsInput as ask:
        claims.stop(job, str(ask), JobStatus.NEEDS_INPUT, need=ask.need, need_context=ask.context)
    except MeasurementError as error:
        if files.is_disk_full(error):  # A reader takes any OSError for a fault of its file.
            raise
        claims.stop(job, str(error))


def perform_in_child(job: J, work: Work[J], pipe: Connection) -> None:
    """Do the work in a child process, which then ends unless it is fit for another job.

    The jobs that this one queues go down the pipe too: an embedded broker is in the worker alone.
    """
    try:
        db.close_old_connections()
        with files.scratch() as path, jobs.sending_through(pipe.send):
            tempfile.tempdir = str(path.parent)  # So that a crash leaves nothing elsewhere.
            perform(job, work, lambda share, step: pipe.send(Report(float(share), step)))
    except Exception as error:
        logger.exception("%s %s met an error.", job.task, job.pk)
        try:
            claims.stop(job, _reason(error))
        except (db.OperationalError, db.InterfaceError):
            sys.exit(EXIT_DATABASE_DOWN)
    else:
        # A file that was refused may have left a library in a bad state.
        if job.status == JobStatus.DONE and _has_stayed_small():
            pipe.send(Idle())
            return
    db.connections.close_all()
    sys.exit()


def _has_stayed_small() -> bool:
    """Only the end of a process gives all its memory back."""
    if sys.platform == "win32":
        return False
    import resource

    unit_bytes = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit_bytes < MAX_KEPT_BYTES


def _reason(error: Exception) -> str:
    if files.is_disk_full(error):
        return "The server's disk is full. Free some space, then retry."
    if isinstance(error, db.OperationalError | db.InterfaceError):
        sys.exit(EXIT_DATABASE_DOWN)  # No fault of the job's, so it gets its next attempt.
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Retry on a machine with more."
    if isinstance(error, files.StorageError):
        return str(error)
    return (
        f"Seamline met an error that it did not expect ({type(error).__name__}). "
        "The worker's log has the details."
    )


def _throttled(progress: Progress) -> Progress:
    due = 0.0

    def report(share: float, step: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + REPORT_EVERY_S
            progress(share, step)

    return report

"""A worker: Celery consumers that take one job at a time each, and the sweeper."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from threading import Thread

from django import db
from django.conf import settings
from django.core.management import call_command
from django.db.models.functions import Now
from kombu.exceptions import OperationalError as BrokerError

from analysis.jobs import processes, supervision, sweeper
from inspections.notifications import mail
from inspections.reports import prepared
from inspections.storage import files
from inspections.workflow import drift, jobs
from seamline.celery import make_app
from seamline.models import Worker

logger = logging.getLogger(__name__)

REPEAT_EVERY_S = 2  # For sweeping, and for reconnecting to a lost broker.
DRIFT_EVERY_S = 5
CLEAN_UP_EVERY_S = 300

# On losing the broker, a consumer announces a shutdown. It is only about to be started again.
logging.getLogger("celery.worker.consumer.consumer").addFilter(
    lambda record: "broker_connection_retry" not in record.getMessage()
)


@contextmanager
def running_in_background(slots: int) -> Iterator[None]:
    """Run jobs in the background: `slots` analyses at a time, and one from each other queue."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")  # Jobs share the cores between them.
    os.environ["PYTHONSAFEPATH"] = "1"  # They import nothing from the current folder.
    consumers = [_consumer(queue) for queue in [*jobs.QUEUES, *["analysis"] * (slots - 1)]]

    heartbeat = Worker.objects.create(
        host=socket.gethostname(), process_id=os.getpid(), slots=slots, seen_at=Now()
    )
    sweeping = _repeat(lambda: _sweep(heartbeat), min(REPEAT_EVERY_S, settings.JOB_LEASE_S / 4))
    _repeat(sweeper.resend_lost, REPEAT_EVERY_S)
    _repeat(drift.check_changed, DRIFT_EVERY_S)
    _repeat(mail.send_due, REPEAT_EVERY_S)
    _repeat(_clean_up, CLEAN_UP_EVERY_S)
    Thread(target=_start_consumers, args=(consumers,), daemon=True).start()
    try:
        yield
    finally:
        supervision.stopping.set()  # Each supervisor puts its job back before the process ends.
        sweeping.join(REPEAT_EVERY_S)
        with suppress(db.Error):
            db.close_old_connections()
            heartbeat.delete()


def _start_consumers(consumers: list[Callable[[], None]]) -> None:
    with suppress(EOFError, OSError):  # Each job will try again, and say why it cannot start.
        processes.start_fork_server([f"{__package__}.preload"])
    for consume in consumers:
        _repeat(consume, REPEAT_EVERY_S)


def _consumer(queue: str) -> Callable[[], None]:
    app = make_app()  # Celery keeps the choice of queues in the app.
    app.loader.import_default_modules()  # If that fails, no worker should seem to be alive.

    def consume() -> None:
        """Returns when the broker is lost."""
        with app.connection_for_read() as broker:
            broker.ensure_connection(max_retries=0)  # Or Celery logs each try at length.
        app.set_current()
        app.WorkController(
            queues=[queue],
            pool_cls="solo",
            concurrency=1,
            use_eventloop=False,  # There is one event loop to a process.
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    return consume


def _sweep(heartbeat: Worker) -> None:
    heartbeat.seen_at = Now()
    heartbeat.save()
    sweeper.release_abandoned()


def _clean_up() -> None:
    files.clear_scratch()
    Worker.objects.filter(seen_at__lt=Now() - timedelta(days=1)).delete()
    call_command("clearsessions")
    prepared.clear_expired()


def _repeat(action: Callable[[], None], pause_s: float) -> Thread:
    """Repeat an action in a thread of its own until the worker stops, through any outage."""

    def loop() -> None:
        last_error_type = None
        while not supervision.stopping.is_set():
            try:
                db.close_old_connections()
                action()
                last_error_type = None
            except Exception as error:
                if type(error) is not last_error_type:  # One entry for an outage, however long.
                    _log(error)
                last_error_type = type(error)
            supervision.stopping.wait(pause_s)

    thread = Thread(target=loop, daemon=True)
    thread.start()
    return thread


def _log(error: Exception) -> None:
    if isinstance(error, BrokerError):
        logger.warning("The broker does not answer: %s", error)
    elif isinstance(error, db.OperationalError | db.InterfaceError):
        logger.warning("The database does not answer: %s", error)
    else:
        logger.error("The worker met an error, and carries on.", exc_info=error)

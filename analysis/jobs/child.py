"""The entry point of a job's child process. It must be importable before Django is set up."""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from threading import Thread
from typing import Any

import django
from django.apps import apps


def main(pipe: Any, niceness: int) -> None:
    """Make each pickled call, which may name models: it comes from the worker that started us."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the worker's to handle.
    _die_with_worker()
    if sys.platform != "win32":
        os.nice(niceness)
    if not apps.ready:
        django.setup()
    with suppress(EOFError):
        while True:
            pipe.recv()(pipe)


def _die_with_worker() -> None:
    worker = multiprocessing.parent_process()
    assert worker is not None

    def watch() -> None:
        wait([worker.sentinel])
        os._exit(1)

    Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":
        import fcntl

        # A job that hangs in C starves that thread. So have the kernel send the fatal SIGIO
        # when the worker's end of the pipe closes.
        fcntl.fcntl(worker.sentinel, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(worker.sentinel, fcntl.F_SETFL, os.O_ASYNC)
        # If memory runs out, the kernel is to end a job rather than the server or the database.
        if os.access(score := Path("/proc/self/oom_score_adj"), os.W_OK):
            score.write_text("1000")

"""The `seamline` command, with jobs that go wrong as their file's name says.

A job's process imports its parent's main module under another name, and so gets the traps.
Each trap leaves its process id in the folder $TRAPS when it springs.
"""

import ctypes
import multiprocessing
import os
import resource
import signal
import time
from pathlib import Path

import django


def hang():
    ctypes.PyDLL(None).sleep(3600)  # In C, holding the interpreter's lock.


def crash():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.kill(os.getpid(), signal.SIGSEGV)


def set_traps():
    from analysis.jobs import attempt
    from inspections.models import Run, Upload
    from inspections.storage import files
    from inspections.workflow import audit

    perform = attempt.perform

    def trapped(job, work, progress):
        name = getattr(job, "recording", job).name
        marker = Path(os.environ["TRAPS"]) / name

        def spring():
            with marker.open("a") as file:
                print(os.getpid(), file=file)

        def wait_at_gate():
            spring()
            while not marker.with_suffix(".open").exists():
                progress(0.5, "Waiting")
                time.sleep(0.1)

        match type(job), name.partition("_")[0]:
            case kind, "crashes" if kind is Upload:
                spring()
                crash()
            case kind, "hangs" if kind is Upload:
                spring()
                hang()
            case kind, "raises" if kind is Upload:
                raise ZeroDivisionError
            case kind, "swells" if kind is Upload:
                spring()
                b"x" * attempt.MAX_KEPT_BYTES
            case kind, "hangs-once" if kind is Run and not marker.exists():
                with files.scratch() as path:
                    path.write_text("Half a result")
                    spring()
                    hang()
            case kind, "dies-storing" if kind is Run and not marker.exists():
                spring()
                audit.record = lambda *_, **__: crash()  # After its profiles, before the commit.
            case kind, "waits" if kind is not Upload:
                wait_at_gate()
            case kind, "waits-reading" if kind is Upload:
                wait_at_gate()
        perform(job, work, progress)

    attempt.perform = trapped


def set_pace():
    """Look more often and give up sooner than a real worker, as these jobs take no time."""
    from analysis.jobs import processes, supervision
    from seamline.operations import worker

    supervision.POLL_INTERVAL_S, supervision.STALLED_AFTER_S = 0.1, 3
    worker.REPEAT_EVERY_S = int(os.environ.get("REPEAT_EVERY_S", 1))
    if method := os.environ.get("START_METHOD"):
        processes._context = multiprocessing.get_context(method)


os.environ["DJANGO_SETTINGS_MODULE"] = "seamline.settings"
django.setup()
if __name__ == "__main__":
    from seamline.cli import main

    set_pace()
    main()
else:
    set_traps()

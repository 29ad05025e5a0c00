"""The child processes that run jobs, one at a time each.

A new process spends longer on filling Django's caches and connecting to the database than a small
file takes to read. So one whose job ended well waits for the next job of its queue.
"""

import multiprocessing
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from threading import Lock
from typing import Any

from analysis.jobs import child

LOW_PRIORITY = 10  # As `nice` counts it. For every queue but that of the files that people send.

# A fork server has the libraries loaded, so a process starts in milliseconds. Windows cannot fork,
# and macOS cannot do so safely.
_context: Any = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
_lock = Lock()  # Starting a process reaps the others, which races with joining them.
_idle: dict[str, list["JobProcess"]] = defaultdict(list)


class JobProcess:
    is_idle = True

    def __init__(self, queue: str) -> None:
        self._pipe, far_end = _context.Pipe()
        niceness = 0 if queue == "analysis" else LOW_PRIORITY
        self._process = _context.Process(target=child.main, args=(far_end, niceness), daemon=True)
        with far_end:
            self._process.start()
        self.exit_code: int | None = None

    def begin(self, call: Callable[[Connection], None]) -> None:
        self.is_idle = False
        with suppress(ConnectionError):  # It has just died, as `receive` will tell.
            self._pipe.send(call)

    def receive(self, timeout_s: float) -> object:
        """Its next message, or None if there is none in time. Raises EOFError once it has ended."""
        if not wait([self._pipe], timeout_s):
            return None
        try:
            return self._pipe.recv()
        except (EOFError, OSError) as error:
            wait([self._process.sentinel], timeout_s)  # Its exit code follows in a moment.
            raise EOFError from error

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.exit_code = self._process.exitcode
        self._pipe.close()


def start_fork_server(modules: list[str]) -> None:
    """Wait for the fork server to import these, so that no job's lease runs out meanwhile."""
    _context.set_forkserver_preload(modules)
    process = _context.Process()
    process.start()
    process.join()


@contextmanager
def process_for(queue: str) -> Iterator[JobProcess]:
    """An idle process, or else a new one. Unless it is idle again at the end, it is killed."""
    with _lock:
        idle = _idle[queue] = [each for each in _idle[queue] if each.is_alive()]
        process = idle.pop() if idle else JobProcess(queue)
    try:
        yield process
    finally:
        with _lock:
            if process.is_idle:
                _idle[queue].append(process)
            else:
                process.kill()

"""What every benchmark shares: a row of the table, a stopwatch, and a process's peak memory.

A benchmark is a module here with `run() -> Iterator[Row]`. It gives a `Row` for a time or a size,
with the words of `Speed` if there are peers, and an `Accuracy` for how often a result is right.
"""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Generic, Literal, TypeVar

T = TypeVar("T")

FIRST_RELEASE = "6184917"
PROJECT = Path(__file__).resolve().parents[1]


COLUMNS = ("Work", "Result", "Peer", "Data")


@dataclass(frozen=True, kw_only=True)
class Row:
    work: str
    result: str  # One or two short clauses.
    peer: str = ""  # Its name and figure, from the same run.
    data: Literal["real", "simulated"]
    target: str = ""  # Shown only where it is missed.
    met: bool = True

    def cells(self) -> tuple[str, ...]:
        missed = "" if self.met else f". **Misses** {self.target}"
        return self.work, self.result + missed, self.peer, self.data


@dataclass(frozen=True, kw_only=True)
class Accuracy(Row):
    seen: bool  # Whether this data was at hand while the method was developed.

    def cells(self) -> tuple[str, ...]:
        *others, data = super().cells()
        return *others, f"{data}, {'seen' if self.seen else 'unseen'}"


@dataclass(frozen=True)
class Speed:
    """Seamline's seconds beside those of its peers, by name. The ratio is to the fastest."""

    seconds: float
    peers: Mapping[str, float]

    @property
    def ratio(self) -> float:
        return min(self.peers.values()) / self.seconds

    @property
    def result(self) -> str:
        times, word = (self.ratio, "fast") if self.ratio >= 1 else (1 / self.ratio, "long")
        return f"{duration(self.seconds)}, {times:,.{int(times < 20)}f}× as {word}"

    @property
    def peer(self) -> str:
        fastest_first = sorted(self.peers, key=self.peers.__getitem__)
        return "; ".join(f"{name}: {duration(self.peers[name])}" for name in fastest_first)


def duration(seconds: float) -> str:
    value, unit = (seconds, "s") if seconds >= 0.1 else (1000 * seconds, "ms")
    return f"{value:,.0f} {unit}" if value >= 10 else f"{value:#.2g} {unit}".replace(". ", " ")


def rows_of(name: str) -> list[Row]:
    return list(import_module(f"benchmarks.{name}").run())


@dataclass(frozen=True)
class Timed(Generic[T]):
    value: T
    seconds: float


def timed(work: Callable[[], T]) -> Timed[T]:
    started = time.perf_counter()
    value = work()
    return Timed(value, time.perf_counter() - started)


@dataclass(frozen=True)
class Finished:
    stdout: str
    seconds: float
    peak_mb: float


def run_process(command: Sequence[str]) -> Finished:
    """Run a command to its end, and measure its wall time and peak resident memory."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        stdout = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command, stdout)
    return Finished(stdout, time.perf_counter() - started, usage.ru_maxrss / 1024)


@contextmanager
def first_release() -> Iterator[Path]:
    """Its source, taken from the project's history. This needs a clone with git."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)

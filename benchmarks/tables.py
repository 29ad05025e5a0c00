"""Long power logs and wide tables of spectra as CSV, against only reading the same files."""

import hashlib
import json
import multiprocessing
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from acquisition.readers import open_measurement
from acquisition.simulators.power import IDLE_S, simulate_arc
from benchmarks.measure import Row, Speed, run_process, timed
from inspections.storage.measurements import Spectra
from tests.installation import Installation

T = TypeVar("T")

RATE_HZ = 20_000
ROWS = 12_000_000  # Ten minutes.
PIXELS = 2048
REPEATS = 3  # The best of these counts, for Seamline and its peers alike.
MAX_RATIO, MAX_MB = 2, 1000


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for has_dates in (False, True):
            yield _power_log(path, has_dates)
        yield _upload(path)
        for frames in (600, 10_000):
            yield _spectra(path, frames)


def _apart(work: Callable[..., T], *arguments: object) -> T:
    """A child inherits its parent's peak memory, so large tables stay out of this process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _power_log(path: Path, has_dates: bool) -> Row:
    energy_kj = _apart(_write_log, path, has_dates)
    command = [sys.executable, "-m", "seamline", "analyse", str(path), "--speed-mm-s", "2"]
    ours = min((run_process(command) for _ in range(REPEATS)), key=lambda done: done.seconds)
    speed = Speed(ours.seconds, _apart(_peers_s, path))
    assert abs(json.loads(ours.stdout)["energy_kj"] / energy_kj - 1) < 1e-4
    return Row(
        work=f"`seamline analyse`, a power log of {ROWS:,} rows" + " with dates" * has_dates,
        result=f"{speed.result}; {ours.peak_mb:.0f} MB",
        peer=speed.peer,
        data="simulated",
        target=f"{MAX_RATIO}× as long and 1 GB",
        met=speed.ratio >= 1 / MAX_RATIO and ours.peak_mb < MAX_MB,
    )


def _upload(path: Path) -> Row:
    """Against the least that keeping such a file takes: a durable copy, a checksum, a reading."""
    _apart(_write_log, path, False)
    with Installation(path.parent / "shop") as shop:
        shop.set_up()
        shop.serve()
        shop.ending(shop.upload(shop.add_weld()))  # The worker has started.
        with path.open("rb") as file:
            weld = shop.add_weld()
            ours = timed(lambda: shop.ending(shop.upload(weld, path.name, file)))
    assert ours.value["status"] == "done"
    speed = Speed(ours.seconds, {"copy, SHA-256 and `pandas.read_csv`": _apart(_keep_s, path)})
    return Row(
        work=f"A power log of {ROWS:,} rows over REST, from sending it to `done`",
        result=speed.result,
        peer=speed.peer,
        data="simulated",
    )


def _keep_s(path: Path) -> float:
    def keep_and_read() -> None:
        with Path(shutil.copy(path, path.with_suffix(".copy"))).open("r+b") as copy:
            os.fsync(copy.fileno())
            hashlib.file_digest(copy, "sha256")
            pd.read_csv(copy.name)

    return min(timed(keep_and_read).seconds for _ in range(REPEATS))


def _write_log(path: Path, has_dates: bool) -> float:
    log = simulate_arc(duration_s=ROWS / RATE_HZ - 2 * IDLE_S, rate_hz=RATE_HZ)
    assert log.current_a is not None
    assert log.voltage_v is not None
    current_a, voltage_v = log.current_a.round(2), log.voltage_v.round(2)
    dates = np.datetime64("2026-03-14T09:00", "us") + np.rint(log.time_s * 1e6).astype(int)
    times = {"Time": dates} if has_dates else {"Time [s]": log.time_s.round(5)}
    csv.write_csv(pa.table(times | {"Current [A]": current_a, "Voltage [V]": voltage_v}), path)
    return float(current_a @ voltage_v) / RATE_HZ / 1000


def _spectra(path: Path, frames: int) -> Row:
    counts = np.random.default_rng(0).integers(100, 4096, (PIXELS, frames))
    heads = (f"{nm:.3f}" for nm in np.linspace(195, 535, PIXELS))
    columns = {"time_s": np.arange(frames) / 20} | dict(zip(heads, counts, strict=True))
    csv.write_csv(pa.table(columns), path)
    ours = min((timed(lambda: _counts(path)) for _ in range(REPEATS)), key=lambda t: t.seconds)
    assert np.array_equal(ours.value, counts.T)
    speed = Speed(ours.seconds, _peers_s(path))
    return Row(
        work=f"Recognise and read a CSV file of {frames:,} spectra of {PIXELS:,} pixels",
        result=speed.result,
        peer=speed.peer,
        data="simulated",
        target=f"{MAX_RATIO}× as long",
        met=speed.ratio >= 1 / MAX_RATIO,
    )


def _counts(path: Path) -> np.ndarray:
    with open_measurement(path) as spectra:
        assert isinstance(spectra, Spectra)
        return spectra.counts[:]


def _peers_s(path: Path) -> dict[str, float]:
    reads = {
        "`pandas.read_csv`": lambda: pd.read_csv(path),
        "`pyarrow.csv`": lambda: csv.read_csv(path),
    }
    return {name: min(timed(read).seconds for _ in range(REPEATS)) for name, read in reads.items()}

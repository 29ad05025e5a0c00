"""The whole `seamline analyse` process on long recordings of spectra."""

import json
import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from acquisition.simulators.arc import (
    CASES,
    Arc,
    Disturbance,
    Spectrometer,
    simulate_arc,
    write_spectra,
)
from analysis.numerics.plasma import analyse_spectra
from analysis.numerics.plasma.model import PlasmaModel
from benchmarks.measure import Finished, Row, Speed, run_process, timed
from benchmarks.plasma_fit import NNLS, nnls_loop

RATE_HZ = 200
OIL_S = (60, 61)


def run() -> Iterator[Row]:
    for frames in (20_000, 200_000):
        done, peer_s = _analyse(frames)
        speed = Speed(done.seconds, {f"Reading, and {NNLS} with the templates given": peer_s})
        yield Row(
            work=f"`seamline analyse`, {frames:,} spectra of 2,048 pixels",
            result=f"{speed.result}; {done.peak_mb:.0f} MB",
            peer=speed.peer,
            data="simulated",
            target="1 ms a spectrum, 2 GB and the one disturbance found",
            met=done.seconds <= frames / 1000 and done.peak_mb < 2_000 and _found_the_oil(done),
        )


def _analyse(frames: int) -> tuple[Finished, float]:
    # A child inherits its parent's peak memory, so the large arrays stay in another process.
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        path = Path(folder) / "arc.npz"
        pool.submit(_record, path, frames).result()
        done = run_process([sys.executable, "-m", "seamline", "analyse", str(path)])
        return done, pool.submit(_shares_by_nnls, path).result()


def _shares_by_nnls(path: Path) -> float:
    """Time the shares alone: no calibration, temperature or search for disturbances."""
    model = PlasmaModel.from_arrays(analyse_spectra(simulate_arc(CASES["oil"])).arrays)

    def fit() -> None:
        counts = np.load(path)["counts"]
        for block in np.array_split(counts, len(counts) // 2_000):
            nnls_loop(model.rows, model.correct(block)[:, model.window])

    return timed(fit).seconds


def _record(path: Path, frames: int) -> None:
    arc = Arc(duration_s=frames / RATE_HZ - 2, disturbances=(Disturbance("oil", *OIL_S),))
    write_spectra(simulate_arc(arc, Spectrometer(rate_hz=RATE_HZ)), path)


def _found_the_oil(finished: Finished) -> bool:
    found = json.loads(finished.stdout)["indications"]
    return [(round(one["start_s"]), round(one["end_s"])) for one in found] == [OIL_S]

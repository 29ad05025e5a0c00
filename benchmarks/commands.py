"""The commands at two sizes, each a whole process with its start-up. See features.py."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from acquisition.simulators import arc, power, radiographs, scans
from benchmarks.measure import PROJECT, Row, Speed, first_release, timed
from benchmarks.shops import LARGE, SMALL, USERS, Shop, empty_installation

MOST_GROWTH = 12  # For ten times the work.


def on_shops(shops: Sequence[Shop], database: str) -> Iterator[Row]:
    small, large = (_upkeep(shop, database) for shop in shops)
    for command, seconds in large.items():
        work = f"`seamline {command}` at {LARGE:,} welds on {database}"
        print(f"{small[command]:8.3f} s {seconds:8.3f} s  {command}", file=sys.stderr)
        if command in ("backup", "restore", "verify"):
            yield _row(work, seconds, f"at {SMALL:,} welds", small[command])


def _upkeep(shop: Shop, database: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, empty_installation(database) as empty:
        archive = f"{folder}/backup.zip"
        return {
            "migrate": _seconds(shop.settings, "migrate"),
            "verify": _seconds(shop.settings, "verify"),
            "backup": _seconds(shop.settings, "backup", archive),
            "verify FILE": _seconds(shop.settings, "verify", archive),
            "restore": _seconds(empty, "restore", archive),
        }


def upgrade() -> Row:
    """The first release's own large shop, which only PostgreSQL can hold, is brought up to date."""
    seconds = []
    with first_release() as release:
        for welds in (SMALL, LARGE):
            with empty_installation("PostgreSQL") as settings:
                fill = f"from benchmarks.large_shop import fill; fill({welds}, {USERS})"
                _seconds(settings, "migrate", source=release)
                _seconds(settings, "shell", "-c", fill, source=release)
                seconds.append(_seconds(settings, "migrate"))
    work = f"`seamline migrate` from 0.1.0 at {LARGE:,} welds on PostgreSQL"
    return _row(work, seconds[1], f"at {SMALL:,} welds", seconds[0])


def analyse() -> Row:
    rng = np.random.default_rng(0)
    writers: dict[str, Callable[[Path, int], object]] = {
        "log.csv": lambda path, size: power.write_power_log(
            power.simulate_arc(duration_s=30 * size, seed=0), path
        ),
        "spectra.npz": lambda path, size: arc.write_spectra(
            arc.simulate_arc(arc.Arc(duration_s=30 * size), arc.Spectrometer()), path
        ),
        "scan.npz": lambda path, size: scans.write_scan(
            path, scans.simulate_seam([scans.Flaw("crack", 44, 58, 30)], length_mm=100 * size)
        ),
        "film.dcm": lambda path, size: radiographs.write_radiograph(
            path, radiographs.simulate_radiograph(rng=rng, length_mm=100 * size)
        ),
    }
    seconds: dict[str, list[float]] = {name: [] for name in writers}
    with empty_installation("SQLite") as settings:
        for name, write in writers.items():
            for size in (1, 10):
                write(path := Path(settings["SEAMLINE_DATA_DIR"], name), size)
                seconds[name].append(_seconds(settings, "analyse", str(path)))
            print("{:8.3f} s {:8.3f} s  analyse".format(*seconds[name]), name, file=sys.stderr)
    usual, tenfold = max(seconds.values(), key=lambda each: each[1])
    work = "`seamline analyse` of 5 minutes of arc or a metre of seam, slowest of 4 kinds"
    return _row(work, tenfold, "a tenth of it", usual)


def _row(work: str, seconds: float, peer: str, peer_seconds: float) -> Row:
    speed = Speed(seconds, {peer: peer_seconds})
    return Row(
        work=work,
        result=speed.result,
        peer=speed.peer,
        data="simulated",
        target=f"{MOST_GROWTH}× as long",
        met=seconds <= MOST_GROWTH * peer_seconds,
    )


def _seconds(settings: Mapping[str, str], *arguments: str, source: Path = PROJECT) -> float:
    command = (sys.executable, "-m", "seamline", *arguments)
    environment = {**os.environ, **settings, "PYTHONPATH": str(source)}
    run = partial(subprocess.run, command, env=environment, cwd=source, capture_output=True)
    done = timed(run)
    assert done.value.returncode == 0, done.value.stderr
    return done.seconds

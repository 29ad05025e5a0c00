"""A small file of each kind, from its upload over REST to `done`, beside the first release.

`done` includes the analysis. Both servers run at once, and get the same file in turn.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from acquisition.simulators import arc, power, radiographs, scans
from benchmarks import servers
from benchmarks.measure import Row, Speed, duration, first_release
from tests.installation import Installation

TARGET, REPEATS = 4, 5
POLL_EVERY_S = 0.02
MAX_PAUSE_S = 2  # Workers look for lost jobs this often. Uploads must not fall into step with that.


def run() -> Iterator[Row]:
    for services in servers.SET_UPS:
        yield from rows(services=services)


def rows(*, services: bool) -> Iterator[Row]:
    chance = random.Random(0)
    with (
        tempfile.TemporaryDirectory() as folder,
        first_release() as release,
        servers.installed(services=services) as shop,
        servers.installed(services=services, source=release) as peer,
    ):
        servers.start(shop)
        servers.start(peer)
        for words, path in _write_files(Path(folder)).items():
            times = []
            for _ in range(REPEATS):
                time.sleep(chance.uniform(0, MAX_PAUSE_S))
                times.append((*_upload(shop, path), *_upload(peer, path)))
            read_s, done_s, peer_read_s, peer_s = map(statistics.mean, zip(*times, strict=True))
            speed = Speed(done_s, {"Seamline 0.1.0": peer_s})
            yield Row(
                work=f"From upload to `done`: {words} of {path.stat().st_size / 1e6:.2g} MB, "
                f"{servers.SET_UPS[services]}",
                result=f"{speed.result}; read after {duration(read_s)}",
                peer=f"{speed.peer}; read after {duration(peer_read_s)}",
                data="simulated",
                target=f"{TARGET}×",
                met=speed.ratio >= TARGET,
            )


def _write_files(folder: Path) -> dict[str, Path]:
    log, spectra, scan, film = (folder / name for name in ("a.csv", "b.npz", "c.npz", "d.dcm"))
    power.write_power_log(power.simulate_arc(seed=1), log)
    arc.write_spectra(arc.simulate_arc(arc.CASES["gas_loss"]), spectra)
    scans.write_scan(scan, scans.simulate_seam([scans.Flaw("crack", 44, 58, 30)], seed=1))
    picture = radiographs.simulate_radiograph(
        rng=np.random.default_rng(1), length_mm=100, width_mm=20
    )
    radiographs.write_radiograph(film, picture)
    return {"a power log": log, "spectra": spectra, "a scan": scan, "a film": film}


def _upload(shop: Installation, path: Path) -> tuple[float, float]:
    """The seconds until it is a recording, and until that is analysed."""
    weld, content, read_s = shop.add_weld(), path.read_bytes(), 0.0
    started = time.perf_counter()
    upload = shop.upload(weld, path.name, content)
    while True:
        state, elapsed_s = shop.state(upload), time.perf_counter() - started
        if state["recording_ids"] and not read_s:
            read_s = elapsed_s
        if state["status"] not in ("queued", "running"):
            assert state["status"] == "done", state
            return read_s, elapsed_s
        time.sleep(POLL_EVERY_S)

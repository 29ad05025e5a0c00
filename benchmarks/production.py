"""Gunicorn, Redis and PostgreSQL of its own, on loopback: workers that scale, and a huge upload.

It needs 5 GB of free disk.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import psutil

from acquisition.simulators import arc
from benchmarks import servers
from benchmarks.measure import Row, Speed, timed
from tests.installation import Installation
from tests.services import eventually

BACKLOG = 30
UPLOAD_BYTES = 2 * 2**30


def run() -> Iterator[Row]:
    with servers.installed(services=True) as shop:
        servers.start(shop, workers=0)
        yield _scaling(shop)
        yield _huge_upload(shop)


def _scaling(shop: Installation) -> Row:
    arc.write_spectra(arc.simulate_arc(arc.CASES["gas_loss"]), spectra := BytesIO())

    def work_off_backlog(workers: int) -> float:
        for _ in range(BACKLOG):
            shop.upload(shop.add_weld(), "spectra.npz", spectra.getvalue())
        started = [shop.start_worker() for _ in range(workers)]
        [(first,)] = shop.query("SELECT count(*) FROM inspections_recording")
        eventually(lambda: shop.query("SELECT count(*) FROM inspections_recording") != [(first,)])
        finished = timed(lambda: servers.unfinished(shop, "upload", "run"))
        assert finished.value == 0, shop.log.read_text()
        for worker in started:
            worker.terminate()
            worker.wait()
        return finished.seconds

    one_s, two_s = work_off_backlog(1), work_off_backlog(2)
    speed = Speed(two_s, {"one worker": one_s})
    return Row(
        work=f"Two workers read and analyse {BACKLOG} recordings of spectra",
        result=speed.result,
        peer=speed.peer,
        data="simulated",
        target="1.7×",
        met=speed.ratio >= 1.7,
    )


def _huge_upload(shop: Installation) -> Row:
    """To gunicorn. The embedded server's figure is in intake.py."""
    server = psutil.Process(shop.server.pid)
    web = [server, *server.children()]
    path, weld = shop.folder / "huge.bin", shop.add_weld()
    with path.open("wb") as file:
        file.truncate(UPLOAD_BYTES)

    def resident_mb() -> float:
        return sum(process.memory_info().rss for process in web) / 2**20

    before = peak = resident_mb()
    with path.open("rb") as file, ThreadPoolExecutor() as pool:
        sending = pool.submit(timed, lambda: shop.send(weld, path.name, file))
        while not sending.done():
            peak = max(peak, resident_mb())
            time.sleep(0.02)
    sent = sending.result()
    assert sent.value.json()["size_bytes"] == UPLOAD_BYTES
    return Row(
        work="Upload of 2 GiB to gunicorn",
        data="simulated",
        result=f"{sent.seconds:.0f} s; {peak - before:.0f} MB more memory",
        target="200 MB",
        met=peak - before < 200,
    )

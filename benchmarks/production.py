"""Real servers under load, on loopback: workers that scale, a huge upload, and twenty users.

It starts a PostgreSQL and a Redis of its own, and needs 5 GB of free disk.
"""

import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path

import httpx
import psutil

from acquisition.simulators import arc
from benchmarks.measure import Row, Speed, timed
from tests.installation import Installation
from tests.services import Postgres, Redis, eventually

BACKLOG = 30
UPLOAD_BYTES = 2 * 2**30
USERS, BROWSING_S = 20, 60
GUNICORN_OPTIONS = "--worker-class gthread --workers 2 --threads 12 --keep-alive 75"  # Compose's.
PENDING = " UNION ALL ".join(
    f"SELECT id FROM inspections_{table} WHERE status IN ('queued', 'running')"
    for table in ("upload", "run")
)


def run() -> Iterator[Row]:
    with Postgres() as postgres, Redis() as redis:

        def services() -> dict[str, str]:
            redis.client().flushall()
            return {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}

        with _shop(**services()) as shop:
            yield _scaling(shop)
        with _shop(**services()) as shop:
            yield _crowd(shop, "PostgreSQL")
            yield _huge_upload(shop)
    with _shop() as shop:
        yield _crowd(shop, "SQLite")


@contextmanager
def _shop(**settings: str) -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder), **settings) as shop:
        shop.set_up()
        if settings:
            options = f"--bind 127.0.0.1:{shop.port} {GUNICORN_OPTIONS}"
            gunicorn = (sys.executable, "-m", "gunicorn", "seamline.wsgi", *options.split())
            shop.serve(*gunicorn, HOME=folder)
        else:
            shop.serve()
        yield shop


def _not_done(shop: Installation) -> int:
    """Wait for every job to end, and count those that did not end well."""
    with_errors = PENDING.replace("IN ('queued', 'running')", "<> 'done'")
    while shop.query(PENDING):
        time.sleep(0.5)
    return len(shop.query(with_errors))


def _scaling(shop: Installation) -> Row:
    arc.write_spectra(arc.simulate_arc(arc.CASES["gas_loss"]), spectra := BytesIO())

    def work_off_backlog(workers: int) -> float:
        for _ in range(BACKLOG):
            shop.upload(shop.add_weld(), "spectra.npz", spectra.getvalue())
        started = [shop.start_worker() for _ in range(workers)]
        [(first,)] = shop.query("SELECT count(*) FROM inspections_recording")
        eventually(lambda: shop.query("SELECT count(*) FROM inspections_recording") != [(first,)])
        finished = timed(lambda: _not_done(shop))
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


def _crowd(shop: Installation, name: str) -> Row:
    if "REDIS_URL" in shop.environment:
        shop.start_worker(), shop.start_worker()
    welds = [shop.add_weld() for _ in range(USERS // 2)]  # Two users to a weld, so that they meet.
    ids = [row[0] for row in shop.query("SELECT id FROM inspections_weld ORDER BY id")]
    browsers = [shop.sign_in() for _ in range(USERS)]
    deadline = time.monotonic() + BROWSING_S

    def browse(user: int) -> list[tuple[float, bool]]:
        """A request every second or so. One in five is an upload."""
        chance, answers = random.Random(user), []
        weld, page = welds[user // 2], f"/welds/{ids[user // 2]}/"
        pages = [
            "/",
            "/welds/",
            "/welds/?q=W1",
            "/queue/",
            page,
            f"{page}tracks/",
            f"{page}uploads/",
        ]
        with closing(browsers[user]) as browser:
            while time.monotonic() < deadline:
                started = time.perf_counter()
                try:
                    is_upload = chance.random() < 0.2
                    answer = shop.send(weld) if is_upload else browser.get(chance.choice(pages))
                    answers.append((time.perf_counter() - started, answer.is_success))
                except httpx.TransportError:
                    answers.append((time.perf_counter() - started, False))
                time.sleep(chance.uniform(0, 2))
        return answers

    with ThreadPoolExecutor(USERS) as pool:
        answers = [each for own in pool.map(browse, range(USERS)) for each in own]
    errors = sum(not ok for _, ok in answers) + _not_done(shop)
    centiles_ms = statistics.quantiles([1000 * seconds for seconds, _ in answers], n=100)
    return Row(
        work=f"{USERS} users browse and upload for {BROWSING_S} s, {name}",
        data="simulated",
        result=f"{errors} errors in {len(answers):,} requests; 95% within {centiles_ms[94]:.0f} ms",
        target="no error",
        met=errors == 0,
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

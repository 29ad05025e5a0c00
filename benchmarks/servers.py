"""Seamline as its manual runs it: embedded, or with gunicorn, workers, Redis and PostgreSQL."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.installation import Installation
from tests.services import Postgres, Redis

GUNICORN_OPTIONS = "--worker-class gthread --workers 2 --threads 12 --keep-alive 75"  # Compose's.
WORKERS = 2  # Compose's too.
SET_UPS = {False: "embedded, on SQLite", True: "with Redis and PostgreSQL"}


@contextmanager
def installed(*, services: bool, source: Path | None = None) -> Iterator[Installation]:
    """An empty shop with its administrator. `source` is the code of another release."""
    settings = {"PYTHONPATH": str(source), "PYTHONSAFEPATH": "1"} if source else {}
    with ExitStack() as stack:
        if services:
            settings["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
            settings["REDIS_URL"] = stack.enter_context(Redis()).url
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shop = stack.enter_context(Installation(folder, **settings))
        shop.set_up()
        yield shop


def start(shop: Installation, *, workers: int = WORKERS) -> None:
    """Return when it serves, and when a worker, if there is one, has analysed a file."""
    if "REDIS_URL" in shop.environment:
        for _ in range(workers):
            shop.start_worker()
        options = f"--bind 127.0.0.1:{shop.port} {GUNICORN_OPTIONS}"
        gunicorn = (sys.executable, "-m", "gunicorn", "seamline.wsgi", *options.split())
        shop.serve(*gunicorn, HOME=str(shop.folder))
    else:
        shop.serve()
    if workers:
        shop.ending(shop.upload(shop.add_weld()))


def unfinished(shop: Installation, *tables: str) -> int:
    """Wait for every job in these tables to end, and count those that did not end well."""

    def count(condition: str) -> int:
        rows = (f"SELECT id FROM inspections_{table} WHERE status {condition}" for table in tables)
        return len(shop.query(" UNION ALL ".join(rows)))

    while count("IN ('queued', 'running')"):
        time.sleep(0.2)
    return count("<> 'done'")

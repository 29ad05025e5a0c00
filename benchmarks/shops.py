"""Two made-up shops, one ten times the other, and the time of the same request to each.

Each shop has a process of its own, and the two take turns, so that a busy machine slows both
alike. DATABASE_URL names a PostgreSQL superuser's connection, such as postgres:///postgres.
Scratch databases are made beside that one, and dropped.
"""

import multiprocessing
import os
import secrets
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import psycopg

from benchmarks.measure import Row, Speed

SMALL, LARGE = 10_000, 100_000
DATABASES = ("PostgreSQL", "SQLite")
SUPERUSER, EVERYWHERE, ONE_PROJECT = USERS = (
    "superuser",
    "member of every project",
    "member of one old project",
)


@dataclass(frozen=True)
class Request:
    """Its addresses and its body may name what the shop has, as {weld.pk} or {heat}."""

    addresses: Sequence[str]  # All that a browser would ask for.
    user: str = SUPERUSER
    method: str = "GET"
    body: Mapping[str, Any] = field(default_factory=dict)
    after: str = ""  # A function of visiting.py that comes first, and is not timed.
    with_jobs: bool = False  # Also do, and time, what it leaves for a worker.

    def __str__(self) -> str:
        return f"{self.method} {self.addresses[0]}".removeprefix("GET ")


@dataclass(frozen=True, order=True)
class Visit:
    seconds: float
    queries: int


@dataclass(frozen=True)
class Case:
    request: Request
    small: Visit
    large: Visit

    @property
    def growth(self) -> float:
        return self.large.seconds / self.small.seconds

    def row(self, work: str, **target: Any) -> Row:
        speed = Speed(self.large.seconds, {f"at {SMALL:,} welds": self.small.seconds})
        return Row(work=work, result=speed.result, peer=speed.peer, data="simulated", **target)


@dataclass(frozen=True)
class Shop:
    welds: int
    settings: dict[str, str]  # The environment variables that lead to it.
    process: Executor

    def call(self, function: str, *arguments: Any) -> Any:
        """Run a function of visiting.py in the shop's process."""
        return self.process.submit(_call, function, *arguments).result()


def compare(shops: Sequence[Shop], request: Request, repeats: int) -> Case:
    """Each time is the best of so many."""
    turns = [[shop.call("visit", request) for shop in shops] for _ in range(repeats)]
    return Case(request, *map(min, zip(*turns, strict=True)))


@contextmanager
def two_shops(database: str) -> Iterator[tuple[Shop, Shop]]:
    with _shop(database, SMALL) as small, _shop(database, LARGE) as large:
        for filling in [shop.process.submit(_call, "fill", shop.welds) for shop in (small, large)]:
            filling.result()
        yield small, large


@contextmanager
def empty_installation(database: str) -> Iterator[dict[str, str]]:
    """The settings of a new data folder and a new database."""
    with tempfile.TemporaryDirectory() as folder:
        if database == "SQLite":
            yield {"SEAMLINE_DATA_DIR": folder, "DATABASE_URL": ""}
            return
        server = os.environ.get("DATABASE_URL", "")
        if not server.startswith("postgres"):
            raise SystemExit("Set DATABASE_URL to a PostgreSQL server, as postgres:///postgres.")
        name, parts = f"seamline_benchmark_{secrets.token_hex(4)}", urlsplit(server)
        url = f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
            try:
                yield {"SEAMLINE_DATA_DIR": folder, "DATABASE_URL": url}
            finally:
                admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def _shop(database: str, welds: int) -> Iterator[Shop]:
    spawn = multiprocessing.get_context("spawn")
    with (
        empty_installation(database) as settings,
        ProcessPoolExecutor(1, spawn, _start, (settings,)) as process,
    ):
        yield Shop(welds, settings, process)


def _start(settings: dict[str, str]) -> None:
    import django  # It can be set up only once it knows its database.

    os.environ.update(settings, DJANGO_SETTINGS_MODULE="seamline.settings")
    django.setup()


def _call(function: str, *arguments: Any) -> Any:
    return getattr(import_module("benchmarks.visiting"), function)(*arguments)

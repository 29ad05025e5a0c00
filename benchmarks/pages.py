"""The pages at 100,000 welds and 1,000,000 indications, beside the same at a tenth of each.

DATABASE_URL names a PostgreSQL superuser's connection, such as postgres:///postgres. Two scratch
databases are made beside that one, and dropped. Each has a process of its own, and the two take
turns, so that a busy machine slows both alike. A time is the best of a few whole requests.
"""

import multiprocessing
import os
import secrets
import tempfile
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import psycopg

from benchmarks.measure import Row, Speed, timed

SMALL, LARGE = 10_000, 100_000
REPEATS = 5
MAX_RATIO = 2
USERS = ("superuser", "member of every project", "member of one old project")

_SORTS = "weld specimen project status welder procedure welded_on heat_input unreviewed changed"
_WELD_PAGE = (
    "",
    "heading/",
    "tracks/",
    "neighbours/",
    "recordings/",
    "findings/",
    "verdict/",
    "history/",
)
# Each page's cases. A case is the addresses that a browser asks for; {n} is a weld of project 2.
PAGES = {
    "Weld list": [[f"/welds/?sort={sign}{name}"] for name in _SORTS.split() for sign in ("", "-")],
    "Filtered weld list": [
        [f"/welds/?{query}"]
        for query in ("status=rejected", "welder=ST-107", "process=141", "defect=crack")
    ],
    "Search": [
        [f"/welds/?q={words}"]
        for words in (
            "W-{weld}",
            "spool-{specimen}",
            "ST-107",
            "WPS-13",
            "{file}",
            "spool-{specimen}+wps",
            ".csv",
            "nowhere",
            "R1",
        )
    ],
    "Weld list by a column of the log": [
        [f"/welds/?{query}"]
        for query in (
            *("q={heat}", "q={pack}", "q=shop", "heat_numbers={heat}", "line={line}"),
            *("column=Test+pack&value={pack}", "column=Shop/Field&value=shop"),
        )
    ],
    "Search that matches the oldest tenth": [["/welds/?q={oldest}"]],
    "Review queue": [["/queue/"]],
    "Weld page": [[f"/welds/{{n}}/{part}" for part in _WELD_PAGE]],
    "Dashboard": [["/"]],
}


@dataclass(frozen=True, order=True)
class Visit:
    seconds: float
    queries: int


@dataclass(frozen=True)
class Case:
    address: str
    user: str
    small: Visit
    large: Visit

    @property
    def ratio(self) -> float:
        return self.large.seconds / self.small.seconds


def run() -> Iterator[Row]:
    with _shop(SMALL) as small, _shop(LARGE) as large:
        for filling in [small.submit(_fill, SMALL), large.submit(_fill, LARGE)]:
            filling.result()
        for page, cases in PAGES.items():
            yield _row(
                page, [compare(small, large, user, each) for each in cases for user in USERS]
            )


def compare(small: Executor, large: Executor, user: str, addresses: list[str]) -> Case:
    turns = [
        [shop.submit(_visit, user, addresses, welds).result() for shop, welds in pair]
        for pair in [((small, SMALL), (large, LARGE))] * REPEATS
    ]
    return Case(addresses[0], user, *map(min, zip(*turns, strict=True)))


def _row(page: str, cases: list[Case]) -> Row:
    worst = max(cases, key=lambda case: case.ratio)
    same_queries = all(case.large.queries <= case.small.queries for case in cases)
    speed = Speed(worst.large.seconds, {f"at {SMALL:,} welds": worst.small.seconds})
    return Row(
        work=f"{page} at {LARGE:,} welds, worst of {len(cases)}",
        result=speed.result,
        peer=speed.peer,
        data="simulated",
        target=f"{MAX_RATIO}× as long and no more queries (`{worst.address}`, {worst.user})",
        met=worst.ratio < MAX_RATIO and same_queries,
    )


@contextmanager
def _shop(welds: int) -> Iterator[Executor]:
    """A process whose Django uses a new, empty database."""
    server = os.environ.get("DATABASE_URL", "")
    if not server.startswith("postgres"):
        raise SystemExit("Set DATABASE_URL to a PostgreSQL server, such as postgres:///postgres.")
    name = f"seamline_benchmark_{welds}_{secrets.token_hex(4)}"
    parts = urlsplit(server)
    url = f"{parts.scheme}://{parts.netloc}/{name}?{parts.query}"
    spawn = multiprocessing.get_context("spawn")
    with psycopg.connect(server, autocommit=True) as admin, tempfile.TemporaryDirectory() as folder:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            with ProcessPoolExecutor(1, spawn, _start, (url, folder)) as process:
                yield process
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


# What follows runs in those processes. Django can be imported only once it knows its database.


def _start(url: str, folder: str) -> None:
    import django

    os.environ.update(
        DATABASE_URL=url, SEAMLINE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="seamline.settings"
    )
    django.setup()


def _fill(welds: int) -> None:
    from django.core.management import call_command

    from benchmarks import large_shop

    call_command("migrate", verbosity=0)
    large_shop.fill(welds, USERS)


@cache
def _client(username: str) -> Any:
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(username=username))
    return client


def _visit(user: str, addresses: list[str], welds: int) -> Visit:
    from django.db import connection

    from benchmarks import large_shop

    client, names, queries = _client(user), large_shop.names(welds), []

    def counting(execute: Any, sql: str, *arguments: Any) -> Any:
        queries.append(sql)
        return execute(sql, *arguments)

    with connection.execute_wrapper(counting):
        answers = timed(lambda: [client.get(address.format(**names)) for address in addresses])
    assert all(answer.status_code == 200 for answer in answers.value), addresses
    return Visit(answers.seconds, len(queries))

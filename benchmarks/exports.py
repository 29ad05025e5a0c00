"""Exports from a real server, on both databases: their time beside a peer's, and their memory.

DATABASE_URL names a PostgreSQL superuser's connection, such as postgres:///postgres.
A scratch database is made beside that one, and dropped.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import psycopg

from benchmarks.measure import Row, Speed, duration, timed

ROWS, WELDS, PROFILES = 1_000_000, 1000, 5
LIMIT_MB = 200
SHEET_WELDS, SHEET = 60, "specimen=Sheet"  # The welds that are fetched as a workbook.
SEAMLINE = (sys.executable, "-m", "seamline")


def run() -> Iterator[Row]:
    yield from _rows("SQLite", {})
    if not (url := os.environ.get("DATABASE_URL")):
        yield Row(work="CSV export, PostgreSQL", data="simulated", result="Needs DATABASE_URL")
        return
    name = f"seamline_exports_{secrets.token_hex(4)}"
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            address, _, options = url.partition("?")
            scratch = f"{address.rpartition('/')[0]}/{name}?{options}"
            yield from _rows("PostgreSQL", {"DATABASE_URL": scratch})
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def _rows(database: str, settings: dict[str, str]) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        inherited = {name: value for name, value in os.environ.items() if not name.endswith("_URL")}
        environment = {**inherited, **settings, "SEAMLINE_DATA_DIR": folder}
        token = _in_shell("fill", environment)
        peers = json.loads(_in_shell("time_peers", environment))
        with _server(environment, token) as (pid, api):
            # Both exports count from here, so that what the first leaves behind is not excused.
            idle_mb = _memory_mb(pid, "VmRSS")
            for table in ("profiles", "indications"):
                Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts again.
                fetched = timed(lambda table=table: _fetch(api, table))
                rows, size_mb = fetched.value
                added_mb = _memory_mb(pid, "VmHWM") - idle_mb
                assert rows == ROWS
                speed = Speed(fetched.seconds, {"`COPY`": peers[table]}) if table in peers else None
                yield Row(
                    work=f"CSV export of {rows:,} rows of {table}, {size_mb:.0f} MB, {database}",
                    result=f"{speed.result if speed else duration(fetched.seconds)}; "
                    f"{added_mb:.0f} MB more memory",
                    peer=speed.peer if speed else "",
                    data="simulated",
                    target=f"{LIMIT_MB} MB" + (" and 3× as long" if speed else ""),
                    met=added_mb < LIMIT_MB and (not speed or speed.ratio >= 1 / 3),
                )
            sheet = timed(lambda: api.get(f"export/indications.xlsx?{SHEET}").raise_for_status())
            speed = Speed(sheet.seconds, {"XlsxWriter, writing alone": peers["xlsx"]})
            yield Row(
                work=f"XLSX export of {peers['rows']:,} indications, {database}",
                result=speed.result,
                peer=speed.peer,
                data="simulated",
                target="3×",
                met=speed.ratio >= 3,
            )


def _in_shell(function: str, environment: dict[str, str]) -> str:
    code = f"from benchmarks import exports; exports.{function}()"
    command = (*SEAMLINE, "shell", "-v0", "-c", code)
    return subprocess.check_output(command, env=environment, text=True).strip()


@contextmanager
def _server(environment: dict[str, str], token: str) -> Iterator[tuple[int, httpx.Client]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    headers = {"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"}
    command = (*SEAMLINE, "serve", "--port", str(port))
    with (
        subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process,
        httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1/", headers=headers, timeout=300
        ) as api,
    ):
        try:
            while True:
                try:
                    api.get("").raise_for_status()
                    break
                except httpx.ConnectError:
                    assert process.poll() is None, "The server stopped."
                    time.sleep(0.2)
            yield process.pid, api
        finally:
            process.terminate()


def _fetch(api: httpx.Client, table: str) -> tuple[int, float]:
    lines = size = 0
    with api.stream("GET", f"export/{table}.csv") as response:
        for chunk in response.raise_for_status().iter_bytes():
            lines += chunk.count(b"\n")
            size += len(chunk)
    return lines - 1, size / 1e6


def _memory_mb(pid: int, key: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition(f"{key}:")[2].split()[0]) / 1024


def fill() -> None:
    """In `seamline shell`: make the shop, and print a token of its viewer."""
    import numpy as np
    from django.core.management import call_command
    from django.db import connection

    from inspections.accounts.tokens import issue_token
    from inspections.models import Indication, Role, Weld
    from inspections.storage.outcomes import Series
    from tests.factories import SpecimenFactory, WeldFactory, analysed, detection, member

    call_command("migrate", verbosity=0)
    weld = WeldFactory(length_mm=100)
    Weld.objects.bulk_create(
        Weld(project=weld.project, specimen=weld.specimen, code=f"L-{n}") for n in range(WELDS - 1)
    )
    sheet = SpecimenFactory(project=weld.project, code="Sheet")
    Weld.objects.filter(pk__gt=WELDS - SHEET_WELDS).update(specimen=sheet)
    time_s = np.linspace(0, 10, ROWS // PROFILES)
    noise = np.random.default_rng(0).random((PROFILES, time_s.size))
    series = [
        Series(name=f"Species {n}", unit="share", track="participation", axis=time_s, values=values)
        for n, values in enumerate(noise)
    ]
    echo = detection(evidence="Echo of 79 %, 18 dB over the threshold.", depth_mm=25.1)
    analysed(weld, echo, outcome={"series": series}, simulated=True)

    # Copies of that one indication, spread over the welds. Models would take minutes to save.
    table = Indication._meta.db_table
    # No two have the same place, depth or evidence, since repeated values are written faster.
    varied = {
        **{name: f'"{name}" + n / 7e3' for name in ("start", "end", "start_mm", "end_mm")},
        "depth_mm": "n / 3e4",
        "evidence": "evidence || ' Beam ' || n",
    }
    names = [f.column for f in Indication._meta.concrete_fields if f.name not in ("id", "weld")]
    columns = ", ".join(f'"{name}"' for name in names)
    cells = ", ".join(varied.get(name, f'"{name}"') for name in names)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # Checking three million keys takes a minute.
            cursor.execute("SET session_replication_role = replica")
        cursor.execute(
            f"INSERT INTO {table} (weld_id, {columns}) "
            "WITH RECURSIVE copy(n) AS "
            f"(SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < {ROWS - 1}) "
            f"SELECT 1 + n * {WELDS} / {ROWS}, {cells} FROM copy, {table}"
        )
        cursor.execute("ANALYZE")
    print(issue_token(member(weld.project, Role.VIEWER), "Benchmark", read_only=True))


def time_peers() -> None:
    """In `seamline shell`: print the seconds that the peers take over the same rows."""
    import xlsxwriter
    from django.db import connection

    from inspections.exports.indications import Indications
    from inspections.models import Weld

    table = Indications(Weld.objects.filter(specimen__code="Sheet"))
    rows = [
        [(at, value) for at, value in enumerate(row.values()) if value not in (None, "")]
        for batch in table.batches()
        for row in batch.to_pylist()
    ]

    def write() -> None:
        options = {"constant_memory": True, "remove_timezone": True}
        options |= {"strings_to_formulas": False, "strings_to_urls": False}
        with tempfile.TemporaryFile() as file, xlsxwriter.Workbook(file, options) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                for at, value in row:
                    sheet.write(number, at, value)

    def copy() -> None:
        table = Indications(Weld.objects.all())
        query = table.records.values_list(*table.columns.values()).query
        sql = f"COPY ({connection.ops.compose_sql(*query.sql_with_params())}) TO STDOUT CSV"
        command = ("psql", os.environ["DATABASE_URL"], "-c", sql)
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

    peers = {"rows": len(rows), "xlsx": timed(write).seconds}
    if connection.vendor == "postgresql":
        peers["indications"] = timed(copy).seconds
    print(json.dumps(peers))

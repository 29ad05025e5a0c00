"""Importing a piping log of 20,000 welds into the embedded server, while someone else writes.

The peer adds welds one by one over REST, with their joint data but without their specimens and
examinations, which the import also saves. It is timed on a sample.
"""

import tempfile
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from acquisition.simulators.weld_log import write_weld_log
from benchmarks.measure import Row, Speed, timed
from tests.installation import Installation

WELDS, SAMPLE = 20_000, 200
TARGET, LONGEST_WAIT_S = 10, 2
WRITE_EVERY_S = 0.5
JOINT = {"diameter_mm": 114.3, "line": "P-1", "heat_numbers": "H1", "own_columns": {"Sch": "40"}}


def run() -> Iterator[Row]:
    log = write_weld_log(WELDS, date(2026, 3, 14), np.random.default_rng(7))
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as shop:
        shop.set_up()
        shop.serve()
        place = shop.add_weld()
        del place["weld"]
        shop.ending(shop.upload(shop.add_weld()))  # The worker is now up.
        before_s = _one_by_one(shop, place, "A")
        imported = timed(lambda: _import(shop, place, log))
        peer_s = (before_s + _one_by_one(shop, place, "B")) / 2 * WELDS
    speed = Speed(imported.seconds, {"`POST welds/` for each": peer_s})
    wait_s = max(imported.value)
    yield Row(
        work=f"Import a piping log of {WELDS:,} welds and 26 columns, SQLite",
        result=f"{speed.result}; other writes wait {wait_s:.1f} s at most",
        peer=speed.peer,
        data="simulated",
        target=f"{TARGET}× and {LONGEST_WAIT_S} s",
        met=speed.ratio >= TARGET and wait_s <= LONGEST_WAIT_S,
    )


def _add(shop: Installation, place: dict[str, Any], code: str) -> float:
    body = {**place, **JOINT, "code": code}
    return timed(lambda: shop.api.post("welds/", json=body).raise_for_status()).seconds


def _one_by_one(shop: Installation, place: dict[str, Any], prefix: str) -> float:
    return sum(_add(shop, place, f"{prefix}{number}") for number in range(SAMPLE)) / SAMPLE


def _import(shop: Installation, place: dict[str, Any], log: bytes) -> list[float]:
    """How long each of the other writes took."""
    sent = shop.api.post(
        "registers/", data={"project": place["project"]}, files={"file": ("log.csv", log)}
    )
    job, waits_s = sent.raise_for_status().json(), list[float]()
    while job["status"] in ("queued", "running"):
        time.sleep(WRITE_EVERY_S)
        waits_s.append(_add(shop, place, f"C{len(waits_s)}"))
        job = shop.api.get(f"registers/{job['id']}/").json()
    assert job["counts"]["make"] == WELDS, job
    return waits_s

"""The routes in, against a real server: the live delay, and a large upload."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measure import Row, timed
from tests.installation import PASSWORD, Installation

UPLOAD_BYTES = 2 * 2**30
LIMIT_MB = 200
LIMIT_S = 2

# Notes, each time the page has drawn the profiles, the time and how far they reach.
WATCH_PLOT = """() => {
  const plot = document.querySelector("[data-live] [data-plot]");
  window.drawn = [];
  setInterval(() => {
    const reach = plot.querySelector(".scatterlayer path") && plot.data[0].x.at(-1);
    if (reach && reach !== drawn.at(-1)?.[1]) drawn.push([Date.now() / 1000, reach]);
  }, 20);
}"""


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as shop:
        shop.set_up()
        shop.serve()
        yield _live_delay(shop)
        yield _large_upload(shop)


def _large_upload(shop: Installation) -> Row:
    path = shop.folder / "large"
    with path.open("wb") as file:
        file.truncate(UPLOAD_BYTES)
    weld, pid = shop.add_weld(), shop.server.pid
    idle_mb = _proc(pid, "status", "VmRSS") / 1024
    Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts again.
    with path.open("rb") as file:
        sent = timed(
            lambda: shop.api.post("uploads/", data=weld, files={"file": file}, timeout=600)
        )
    assert sent.value.json()["size_bytes"] == UPLOAD_BYTES
    added_mb = _proc(pid, "status", "VmHWM") / 1024 - idle_mb
    return Row(
        work="Upload of 2 GiB to the embedded server",
        data="simulated",
        result=f"{sent.seconds:.0f} s; {added_mb:.0f} MB more memory",
        target=f"{LIMIT_MB} MB",
        met=added_mb < LIMIT_MB,
    )


def _proc(pid: int, file: str, key: str) -> int:
    return int(Path(f"/proc/{pid}/{file}").read_text().partition(f"{key}:")[2].split()[0])


def _live_delay(shop: Installation) -> Row:
    """From a frame's exposure to its point in Chromium, just before each redraw: the worst case."""
    codes = shop.add_weld()
    weld = shop.api.get("welds/", params=codes).json()["results"][0]["id"]
    chromium = shutil.which(os.environ.get("SEAMLINE_CHROMIUM", "chromium"))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{shop.url}/welds/{weld}/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.locator("[data-live]").wait_for(state="attached")
        page.evaluate(WATCH_PLOT)

        options = [f"--{name}={code}" for name, code in codes.items()]
        command = (*shop.program, "capture", "--simulate", "--server", shop.url, *options)
        capture = shop.start(*command, SEAMLINE_TOKEN=shop.token)
        while not (headers := list(shop.data.glob("spool/*/header.json"))):
            assert capture.poll() is None, shop.log.read_text()
            time.sleep(0.5)
        header = json.loads(headers[0].read_text())
        assert capture.wait() == 0, shop.log.read_text()
        drawn_s, reach_s = np.array(page.evaluate("drawn")).T

    struck_s = datetime.fromisoformat(header["recorded_at"]).timestamp() + header["struck_s"]
    delay_s = drawn_s - struck_s - np.append(0, reach_s[:-1])
    return Row(
        work="Delay of the live profiles on the weld page, 20 spectra a second",
        data="simulated",
        result=f"median {np.median(delay_s):.1f} s, worst {delay_s.max():.1f} s",
        target=f"{LIMIT_S} s",
        met=bool(delay_s.max() <= LIMIT_S),
    )

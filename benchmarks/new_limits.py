"""Saving new limits for a WPS of 3,000 undecided welds on its page, beside the first release.

Each of those welds is analysed again. A file that is sent just afterwards must not wait for them.
"""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from bs4 import BeautifulSoup

from benchmarks import analysed_shop, servers
from benchmarks.measure import Row, Speed, duration, first_release, timed

WELDS, TARGET = 3000, 10
PATIENCE_S = 20  # For the upload.
BACKLOG_AFTER_S = 4  # By now the workers have begun on the runs.


def run() -> Iterator[Row]:
    edit_s, upload_s = _edit_and_upload()
    with first_release() as release:
        peer_edit_s, peer_upload_s = _edit_and_upload(release)
    speed = Speed(edit_s, {"Seamline 0.1.0": peer_edit_s})
    yield Row(
        work=f"Saving new limits for a WPS of {WELDS:,} welds, {servers.SET_UPS[False]}",
        result=f"{speed.result}; the next upload is {_outcome(upload_s)}",
        peer=f"{speed.peer}; the next upload is {_outcome(peer_upload_s)}",
        data="simulated",
        target=f"{TARGET}×, and an upload that does not wait",
        met=speed.ratio >= TARGET and upload_s < 2,
    )


def _outcome(upload_s: float) -> str:
    if upload_s > PATIENCE_S:
        return f"not done after {PATIENCE_S} s"
    return f"done in {duration(upload_s)}"


def _edit_and_upload(source: Path | None = None) -> tuple[float, float]:
    with servers.installed(services=False, source=source) as shop:
        servers.start(shop)
        page = f"/procedures/{analysed_shop.add_procedure(shop, 'WPS-1', WELDS)}/edit/"
        weld = shop.add_weld()
        with closing(shop.sign_in()) as browser:
            fields = BeautifulSoup(browser.get(page).text, "html.parser").select("main input[name]")
            form = {
                str(each["name"]): each.get("value", "")
                for each in fields
                if each.get("type") != "checkbox"
            }
            form["current_max_a"] = "190"
            saved = timed(lambda: browser.post(page, data=form, timeout=None))
        assert saved.value.status_code == 302, saved.value.text
        assert len(shop.query("SELECT id FROM inspections_run")) > 2 * WELDS
        time.sleep(BACKLOG_AFTER_S)
        started, upload = time.perf_counter(), shop.upload(weld)
        while shop.state(upload)["status"] != "done" and time.perf_counter() < started + PATIENCE_S:
            time.sleep(0.02)
        return saved.seconds, time.perf_counter() - started

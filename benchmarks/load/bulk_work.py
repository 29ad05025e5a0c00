"""The long jobs that run beside the users. Each checks its own result, and lists what is amiss."""

import time
import zipfile
from collections.abc import Callable
from contextlib import closing
from datetime import date
from io import BytesIO

import numpy as np

from acquisition.simulators.weld_log import write_weld_log
from benchmarks import servers
from tests.installation import Installation

IMPORTED_WELDS = 5000
POLL_EVERY_S = 0.5


class BulkWork:
    """An import and a dossier are asked for again as soon as they end, until `is_over`."""

    def __init__(self, shop: Installation, is_over: Callable[[], bool]) -> None:
        self.shop, self.is_over = shop, is_over
        self.log = write_weld_log(IMPORTED_WELDS, date(2026, 3, 14), np.random.default_rng(7))

    def import_logs(self, projects: list[str]) -> list[str]:
        lost = []
        for project in projects:
            sent = self.shop.api.post(
                "registers/", data={"project": project}, files={"file": ("log.csv", self.log)}
            )
            self._wait_for("registerimport", sent.raise_for_status().json()["id"])
            its_id = f"SELECT id FROM inspections_project WHERE code = '{project}'"
            [(made,)] = self.shop.query(
                f"SELECT count(*) FROM inspections_weld WHERE project_id = ({its_id})"
            )
            if made != IMPORTED_WELDS:
                lost.append(f"{project} has {made} of its {IMPORTED_WELDS} welds")
            if self.is_over():
                return lost
        raise RuntimeError("The imports ended before the users did. Give them more projects.")

    def make_dossiers(self, project: str, welds: int) -> list[str]:
        lost = []
        with closing(self.shop.sign_in()) as browser:
            while not self.is_over():
                asked = browser.post(f"/downloads/new/?project={project}&document=dossier.zip")
                page = asked.headers["Location"]
                self._wait_for("download", int(page.split("/")[-2]))
                dossier = browser.get(f"{page}file/").raise_for_status().content
                names = zipfile.ZipFile(BytesIO(dossier)).namelist()
                if (reports := sum(name.endswith("/report.pdf") for name in names)) != welds:
                    lost.append(f"A dossier has {reports} of its {welds} reports")
        return lost

    def analyse_again(self, procedure: int) -> list[str]:
        """Its limits are changed again whenever all its welds have been analysed."""
        current_max_a = 200
        while not self.is_over():
            current_max_a -= 1
            limits = {"current_max_a": current_max_a}
            self.shop.api.patch(f"procedures/{procedure}/", json=limits).raise_for_status()
            while self.shop.query(_WAITING_IN_BULK):
                time.sleep(POLL_EVERY_S)
        servers.unfinished(self.shop, "upload", "run")
        outdated = self.shop.query(
            "SELECT recording.id FROM inspections_recording recording "
            "JOIN inspections_weld weld ON weld.id = recording.weld_id "
            "LEFT JOIN inspections_run run ON run.id = recording.result_id "
            f"WHERE weld.procedure_id = {procedure} AND coalesce(CAST(run.settings AS text), '') "
            f"""NOT LIKE '%"current_max_a": {current_max_a}%'"""
        )
        return [f"Recording {pk} was not analysed with the new limits" for (pk,) in outdated]

    def _wait_for(self, table: str, pk: int) -> None:
        pending = "status IN ('queued', 'running')"
        while self.shop.query(f"SELECT id FROM inspections_{table} WHERE id = {pk} AND {pending}"):
            time.sleep(POLL_EVERY_S)


_WAITING_IN_BULK = "SELECT id FROM inspections_run WHERE status = 'queued' AND in_bulk LIMIT 1"

"""Inspectors who browse, upload and decide, each about once a second."""

import random
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import httpx

from tests.installation import power_log

LISTS = ("/", "/welds/", "/welds/?q=W1", "/queue/")
PARTS_OF_A_WELD = ("", "tracks/", "findings/", "uploads/")
UPLOADS, VERDICTS = 0.1, 0.1  # Their shares of all that a user does.
MAX_PAUSE_S = 2


@dataclass
class Tally:
    """What all users have met with, and what the server has told them that it keeps."""

    pages_s: list[float] = field(default_factory=list)
    writes_s: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    accepted: list[int] = field(default_factory=list)


@dataclass
class User:
    browser: httpx.Client
    chance: random.Random
    welds: list[int]  # To look at and upload to. Everyone has the same.
    to_decide: list[int]  # This user's own.

    def work(self, tally: Tally, is_over: Callable[[], bool]) -> None:
        time.sleep(self.chance.uniform(0, MAX_PAUSE_S))
        while not is_over():
            choice = self.chance.random()
            try:
                if choice < UPLOADS:
                    self._upload(tally)
                elif choice < UPLOADS + VERDICTS:
                    self._decide(tally)
                else:
                    weld = f"/welds/{self.chance.choice(self.welds)}/"
                    pages = (*LISTS, *(weld + part for part in PARTS_OF_A_WELD))
                    self._ask(tally, self.chance.choice(pages))
            except httpx.HTTPError as error:
                tally.errors.append(repr(error))
            time.sleep(self.chance.uniform(0, MAX_PAUSE_S))

    def _upload(self, tally: Tally) -> None:
        name = f"{self.chance.getrandbits(64):x}.csv"
        address = f"/welds/{self.chance.choice(self.welds)}/uploads/drop/"
        self._ask(tally, address, status=202, files={"file": (name, power_log())})
        tally.files.append(name)

    def _decide(self, tally: Tally) -> None:
        weld = self.to_decide.pop()
        form = self._ask(tally, f"/welds/{weld}/verdict/")
        [revision] = re.findall(r'name="revision" value="(\d+)"', form)
        verdict = {"decision": "accept", "standard": "ISO 5817", "level": "B", "revision": revision}
        self._ask(tally, f"/welds/{weld}/decide/", status=302, data=verdict)
        tally.accepted.append(weld)

    def _ask(self, tally: Tally, address: str, status: int = 200, **body: Any) -> str:
        answer = self.browser.request("POST" if body else "GET", address, **body)
        (tally.writes_s if body else tally.pages_s).append(answer.elapsed.total_seconds())
        if answer.status_code != status:
            raise httpx.HTTPError(f"{address} answered {answer.status_code}")
        return answer.text

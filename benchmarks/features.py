"""Every page and REST route, reads and writes, at 100,000 welds beside 10,000.

The addresses are those that tests/seamline/addresses.py lists, in a project of 5,000 welds or
500. A row gives the slowest of its family. Each request's times go to standard error.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence

from benchmarks import commands
from benchmarks.measure import Row
from benchmarks.shops import DATABASES, LARGE, Case, Request, Shop, compare, two_shops

REPEATS = 2
LONGEST_S = 1

# By the names of the addresses. The first that fits counts.
FAMILIES = {
    "Lots": "lots:",
    "Control charts, baselines and signals against NDT": "drift:|baselines:|prediction:",
    "Viewers and training pages": "viewers:|spectroscopy:|training:|labelled:",
    "A weld's pages and decisions": "weld:|passes:|acquisition:|reports:|api:weld_report",
    "REST": "api:|intake_api:",
    "Lists, register, audit trail and other pages": "",
}
# These take a whole project or shop. They are timed below, for a part of it.
WHOLE = re.compile("api:export|api:weld_log|.*:project_dossier")

PROJECT = "project={project.code}"  # 500 or 5,000 welds.
WPS = f"{PROJECT}&procedure={{procedure.code}}"  # 50 or 500.
MORE = {
    "batches:prepare": [f"/welds/many/?do={do}&{WPS}" for do in ("edit", "examine", "accept")],
    "paper:ask": [f"/downloads/new/?document=weld-log.pdf&{PROJECT}"],
    "inspections:project": ["/projects/{project.pk}/?q=inconel"],
    "inspections:audit": [
        f"/audit/?{query}"
        for query in ("q=nowhere", "weld={code}", "who=nobody", "about=Verdicts", PROJECT)
    ],
    "api:welds-list": [
        f"/api/v1/welds/?{query}"
        for query in ("q={heat}", "sort=-changed", "updated_since=2025-12-01T00:00:00Z")
    ],
    "api:indications-list": [
        f"/api/v1/indications/?{query}"
        for query in ("weld={code}", "updated_since=2100-01-01T00:00:00Z", PROJECT)
    ],
}


def _job(address: str, **body: str) -> Request:
    return Request([address], method="POST", body=body, with_jobs=True)


# Work that grows with the welds that it is given, in the request or in a worker.
BULK = {
    "Exports of a project": [
        Request([f"/api/v1/export/{table}.{extension}?{PROJECT}"])
        for table in ("welds", "examinations", "indications")
        for extension in ("csv", "json", "xlsx")
    ],
    "Weld logs of a project, and dossier of a WPS": [
        *(Request([f"/api/v1/weld-log.{extension}?{PROJECT}"]) for extension in ("pdf", "xlsx")),
        _job(f"/downloads/new/?document=dossier.zip&{WPS}"),
    ],
    "Import of as many welds as a project has": [
        _job("/api/v1/registers/", project="{project.code}", file="{log}")
    ],
    "Replay of a baseline on the examined welds of a WPS": [
        _job("/procedures/{procedure.pk}/replay/", tried="baseline-{baseline.pk}")
    ],
    "One action on the welds of a WPS": [
        _job(f"/welds/many/?do={do}&{WPS}", seen="{seen}", **values)
        for do, values in {
            "edit": {"filler_batch": "F-1"},
            "examine": {"method": "PT", "result": "accept"},
            "accept": {"standard": "ISO 5817", "level": "B"},
        }.items()
    ],
}


def run() -> Iterator[Row]:
    for database in DATABASES:
        with two_shops(database) as shops:
            yield from rows(shops, database)
            yield from commands.on_shops(shops, database)
    yield commands.upgrade()
    yield commands.analyse()


def rows(shops: Sequence[Shop], database: str) -> Iterator[Row]:
    for family, requests in _families(shops[0]).items():
        slowest = max(_cases(shops, requests, REPEATS), key=lambda case: case.large)
        yield slowest.row(
            f"{family} at {LARGE:,} welds on {database}, slowest of {len(requests)}",
            target=f"{LONGEST_S} s (`{slowest.request}`)",
            met=slowest.large.seconds <= LONGEST_S,
        )
    for family, requests in BULK.items():
        steepest = max(_cases(shops, requests, 1), key=lambda case: case.growth)
        yield steepest.row(
            f"{family} at {LARGE:,} welds on {database}, steepest of {len(requests)}",
            target=f"{commands.MOST_GROWTH}× as long (`{steepest.request}`)",
            met=steepest.growth <= commands.MOST_GROWTH,
        )


def _families(shop: Shop) -> dict[str, list[Request]]:
    named = [each for each in shop.call("every_address") if not WHOLE.match(each[0])]
    named += [(name, Request([each])) for name, addresses in MORE.items() for each in addresses]
    families = defaultdict(list)
    for name, request in named:
        family = next(family for family, start in FAMILIES.items() if re.match(start, name))
        families[family].append(request)
    return families


def _cases(shops: Sequence[Shop], requests: list[Request], repeats: int) -> Iterator[Case]:
    for request in requests:
        case = compare(shops, request, repeats)
        for visit in (case.small, case.large):
            print(f"{visit.seconds:8.3f} s {visit.queries:6} queries", end="", file=sys.stderr)
        print(f"  {request}", file=sys.stderr)
        yield case

"""Set the shop up, let the users work twice, and check that nothing was lost."""

import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from benchmarks import analysed_shop, servers
from benchmarks.load.bulk_work import BulkWork
from benchmarks.load.users import Tally, User
from benchmarks.measure import Row, duration
from tests.installation import Installation

USERS, WARM_UP_S, MEASURED_S = 20, 6, 45
REANALYSED_WELDS, DECIDED_WELDS, DOSSIER_WELDS = 1000, 800, 200
IMPORTS = [f"IMPORT-{number}" for number in range(30)]
TARGET = 2


def measure(*, services: bool) -> Row:
    with servers.installed(services=services) as shop, ExitStack() as stack:
        servers.start(shop)
        reanalysed = analysed_shop.add_procedure(shop, "WPS-1", REANALYSED_WELDS)
        decided = analysed_shop.add_procedure(shop, "WPS-2", DECIDED_WELDS)
        analysed_shop.add_procedure(shop, "WPS-3", DOSSIER_WELDS, project="HANDOVER")
        for code in IMPORTS:
            shop.api.post("projects/", json={"code": code, "name": "Simulated"}).raise_for_status()
        names = [f"inspector-{number}" for number in range(USERS)]
        analysed_shop.call(shop, "add_inspectors", names)
        shared, undecided = _welds_of(shop, reanalysed), _welds_of(shop, decided)
        pool = stack.enter_context(ThreadPoolExecutor(USERS))
        browsers = [stack.enter_context(closing(each)) for each in pool.map(shop.sign_in, names)]
        users = [
            User(browser, random.Random(number), shared, undecided[number::USERS])
            for number, browser in enumerate(browsers)
        ]

        def work(is_over: Callable[[], bool]) -> Tally:
            tally = Tally()
            list(pool.map(lambda user: user.work(tally, is_over), users))
            return tally

        warm_up, quiet = work(_after(WARM_UP_S)), work(_after(MEASURED_S))
        with ThreadPoolExecutor(3) as beside:
            bulk = BulkWork(shop, _after(MEASURED_S))
            jobs = [
                beside.submit(bulk.import_logs, IMPORTS),
                beside.submit(bulk.make_dossiers, "HANDOVER", DOSSIER_WELDS),
                beside.submit(bulk.analyse_again, reanalysed),
            ]
            busy = work(bulk.is_over)
        tallies = (warm_up, quiet, busy)
        errors = [each for tally in tallies for each in tally.errors] + _logged_errors(shop)
        lost = [each for job in jobs for each in job.result()] + _lost(shop, tallies)

    print(*errors, *lost, sep="\n", file=sys.stderr)
    quiet_s, busy_s = (statistics.quantiles(each.pages_s, n=20)[-1] for each in (quiet, busy))
    return Row(
        work=f"{USERS} users browse, upload and decide beside an import, a dossier and a bulk "
        f"re-analysis, {servers.SET_UPS[services]}",
        result=f"95% of {len(busy.pages_s)} pages within {duration(busy_s)}, "
        f"{busy_s / quiet_s:.1f}× as long; slowest write {duration(max(busy.writes_s))}; "
        f"{len(errors)} errors, {len(lost)} lost",
        peer=f"the same users alone: {duration(quiet_s)}",
        data="simulated",
        target=f"{TARGET}×, with no error and nothing lost",
        met=busy_s <= TARGET * quiet_s and not errors and not lost,
    )


def _after(seconds: float) -> Callable[[], bool]:
    deadline = time.monotonic() + seconds
    return lambda: time.monotonic() > deadline


def _welds_of(shop: Installation, procedure: int) -> list[int]:
    rows = shop.query(f"SELECT id FROM inspections_weld WHERE procedure_id = {procedure}")
    return sorted(pk for (pk,) in rows)


def _logged_errors(shop: Installation) -> list[str]:
    lines = shop.log.read_text().splitlines()
    return [line for line in lines if " ERROR " in line or " WARNING " in line]


def _lost(shop: Installation, tallies: tuple[Tally, ...]) -> list[str]:
    """Each file that was taken is analysed once, and each verdict that was taken stands."""
    failed = servers.unfinished(shop, "upload", "run", "registerimport", "download")
    lost = ["A job did not end well"] * failed
    analysed = Counter(
        name for (name,) in shop.query("SELECT name FROM inspections_recording WHERE result_id > 0")
    )
    accepted = shop.query("SELECT id FROM inspections_weld WHERE status = 'accepted'")
    for tally in tallies:
        lost += [
            f"{name}: {analysed[name]} recordings" for name in tally.files if analysed[name] != 1
        ]
        lost += [f"Weld {pk} is not accepted" for pk in tally.accepted if (pk,) not in accepted]
    return lost

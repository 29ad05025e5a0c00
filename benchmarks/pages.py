"""Lists, search and dashboard at 100,000 welds on PostgreSQL, beside the same at 10,000."""

from collections.abc import Iterator

from benchmarks.measure import Row
from benchmarks.shops import LARGE, USERS, Case, Request, compare, two_shops

REPEATS = 5
MAX_RATIO = 2

_SORTS = "weld specimen project status welder procedure welded_on heat_input unreviewed changed"
_WELD_PAGE = (
    "heading tracks section passes neighbours recordings findings examinations verdict history"
)
# Each page's cases. A case is the addresses that a browser asks for, with large_shop.names.
PAGES = {
    "Weld list": [[f"/welds/?sort={sign}{name}"] for name in _SORTS.split() for sign in ("", "-")],
    "Filtered weld list": [
        [f"/welds/?{query}"]
        for query in ("status=rejected", "welder=ST-107", "process=141", "defect=crack")
    ],
    "Filter that matches nothing": [
        [f"/welds/?{query}"]
        for query in ("status=failed", "process=21", "defect=burn_through", "heat_input=no_limits")
    ],
    "Search": [
        [f"/welds/?q={words}"]
        for words in (
            "{code}",
            "{spool}",
            "ST-107",
            "WPS-13",
            "{file}",
            "{spool}+wps",
            ".csv",
            "nowhere",
            *("R1", "z", "7", "{report}", "inconel", "p355"),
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
    "Project list": [["/projects/"]],
    "Weld page": [["/welds/{id}/", *(f"/welds/{{id}}/{part}/" for part in _WELD_PAGE.split())]],
}


def run() -> Iterator[Row]:
    with two_shops("PostgreSQL") as shops:
        for page, cases in PAGES.items():
            requests = [Request(addresses, user) for addresses in cases for user in USERS]
            yield _row(page, [compare(shops, request, REPEATS) for request in requests])
        changed = [Request(["/"], user, after="change_a_weld") for user in USERS]
        yield _row("Dashboard after a change", [compare(shops, each, REPEATS) for each in changed])
        first = compare(shops, Request(["/"], after="forget_counts"), 2)
        yield first.row(f"Dashboard at {LARGE:,} welds, on the first visit after a restart")


def _row(page: str, cases: list[Case]) -> Row:
    worst = max(cases, key=lambda case: case.growth)
    # A word that is common only in the larger shop takes a few more.
    same_queries = all(case.large.queries <= case.small.queries + 3 for case in cases)
    return worst.row(
        f"{page} at {LARGE:,} welds, worst of {len(cases)}",
        target=f"{MAX_RATIO}× as long, and three more queries at most (`{worst.request}`, "
        f"{worst.request.user})",
        met=worst.growth < MAX_RATIO and same_queries,
    )

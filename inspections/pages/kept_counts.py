"""The dashboard's counts, kept between visits. A block is counted again once a weld of it changes.

Every change to a weld's evidence sets its `updated_at`: see inspections.workflow.changes.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable
from functools import lru_cache
from itertools import groupby
from typing import Any

from django.db.models import Count, FloatField, Func, Max, Q, QuerySet, Sum

from inspections.models import Procedure, Weld

from .counting import BLOCK, Block, Counts, by_block, count_blocks

KEPT_FILTERS = 16


class _Microseconds(Func):
    template = "date_part('microseconds', %(expressions)s)"
    output_field = FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="substr(%(expressions)s, 21)")


def counts_of(welds: QuerySet[Weld], filters: str) -> Counts:
    """`filters` names what chose these welds from among those of their projects."""
    kept, stamps = _kept(filters), _stamps(welds)  # Stamps first: a later change then shows.
    known = {block: kept.get(block, (None, Counts())) for block in stamps}
    if changed := [block for block, stamp in stamps.items() if known[block][0] != stamp]:
        counted = count_blocks(welds.filter(_within(changed)))
        known |= {block: (stamps[block], counted[block]) for block in changed}
        kept.update(known)
    total = Counts()
    for _, counts in known.values():
        total.add(counts)
    return total


@lru_cache(KEPT_FILTERS)
def _kept(filters: str) -> dict[Block, tuple[Hashable, Counts]]:
    return {}


def _stamps(welds: QuerySet[Weld]) -> dict[Block, Hashable]:
    """For each block, what differs once its counts may.

    The latest time alone would miss a transaction that began before another and ended after it.
    """
    microseconds = Sum(_Microseconds("updated_at"))
    rows = list(by_block(welds).annotate(Count("pk"), Max("updated_at"), sum=microseconds))
    procedures = Procedure.objects.filter(project__in={row[0] for row in rows}).order_by("pk")
    limits: dict[int, list[float | None]] = defaultdict(list)
    for project, *own in procedures.values_list("project", "pk", *Procedure.RANGES[0]):
        limits[project] += own
    return {(project, block): (*rest, *limits[project]) for project, block, *rest in rows}


def _within(blocks: Collection[Block]) -> Q:
    numbers, ranges = sorted({number for _, number in blocks}), Q()
    for _, consecutive in groupby(enumerate(numbers), lambda each: each[1] - each[0]):
        run = [number for _, number in consecutive]
        ranges |= Q(pk__gte=run[0] * BLOCK, pk__lt=(run[-1] + 1) * BLOCK)
    return Q(ranges, project__in={project for project, _ in blocks})

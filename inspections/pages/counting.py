"""The counts behind the dashboard, block by block. Those of a larger set of welds are their sum."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import Coalesce

from inspections.evidence.welders import AT_FAULT, OWN_PASSES
from inspections.models import Indication, Weld
from inspections.search.filters import HEAT_INPUT, JUDGED, SENT_BACK, UNCLASSIFIED

BLOCK = 1000  # Weld ids.

Block = tuple[int, int]  # A project's id, and the welds' ids divided by BLOCK.
# Welds that have had a verdict: by a key, whether they were sent back, and whether simulated.
Outcomes = Counter[tuple[Any, bool, bool]]


@dataclass(frozen=True)
class Counts:
    """Numbers of welds, but for `simulated_defects`, which counts indications."""

    statuses: Counter[str] = field(default_factory=Counter)
    by_simulated: Counter[bool] = field(default_factory=Counter)
    heat_inputs: Counter[str] = field(default_factory=Counter)  # By the keys of HEAT_INPUT.
    defects: Counter[tuple[str, str]] = field(default_factory=Counter)  # By type and state.
    simulated_defects: Counter[str] = field(default_factory=Counter)
    by_welder: Outcomes = field(default_factory=Counter)  # By id, which is None for nobody.
    by_procedure: Outcomes = field(default_factory=Counter)
    by_month: Outcomes = field(default_factory=Counter)  # By its first day, or None.

    def add(self, other: "Counts") -> None:
        for name, counter in vars(self).items():
            counter.update(getattr(other, name))


def by_block(welds: QuerySet[Weld], *columns: str) -> QuerySet[Any, Any]:
    return (
        welds.order_by().annotate(block=F("pk") / BLOCK).values_list("project", "block", *columns)
    )


def count_blocks(welds: QuerySet[Weld]) -> dict[Block, Counts]:
    blocks: dict[Block, Counts] = defaultdict(Counts)
    _count_states(welds, blocks)
    _count_outcomes(welds, blocks)
    _count_defects(welds, blocks)
    return blocks


def _count_states(welds: QuerySet[Weld], blocks: dict[Block, Counts]) -> None:
    heat = {key: Count("pk", filter=condition) for key, (_, condition) in HEAT_INPUT.items()}
    groups = by_block(welds, "status", "simulated").annotate(count=Count("*"), **heat)
    for project, block, status, simulated, count, *heat_counts in groups:
        counts = blocks[project, block]
        counts.statuses[status] += count
        counts.by_simulated[simulated] += count
        counts.heat_inputs.update(dict(zip(heat, heat_counts, strict=True)))


def _count_outcomes(welds: QuerySet[Weld], blocks: dict[Block, Counts]) -> None:
    """A weld counts once for each of its welders, and as sent back for those at fault."""
    returned = set(welds.filter(SENT_BACK).values_list("pk", flat=True))
    welders = _welders(OWN_PASSES.filter(weld__in=welds))
    at_fault = _welders(OWN_PASSES.filter(AT_FAULT, weld__in=returned & welders.keys()))
    judged = by_block(welds.filter(JUDGED), "pk", "simulated", "welder", "procedure", "welded_on")
    for project, block, pk, simulated, welder, procedure, day in judged:
        counts, sent_back = blocks[project, block], pk in returned
        counts.by_procedure[procedure, sent_back, simulated] += 1
        counts.by_month[day and date(day.year, day.month, 1), sent_back, simulated] += 1
        for each in welders.get(pk, (welder,)):
            is_theirs = each in at_fault.get(pk, ()) if pk in welders else sent_back
            counts.by_welder[each, is_theirs, simulated] += 1


def _welders(passes: QuerySet[Any]) -> dict[int, set[int | None]]:
    """By the weld's id, those who welded these passes."""
    welders = defaultdict(set)
    for weld, welder in passes.values_list("weld", Coalesce("welder", "weld__welder")):
        welders[weld].add(welder)
    return welders


def _count_defects(welds: QuerySet[Weld], blocks: dict[Block, Counts]) -> None:
    groups = (
        Indication.objects.standing()
        .filter(weld__in=welds)
        .annotate(block=F("weld_id") / BLOCK)
        .values_list("weld__project", "block", "defect", "state")
        .annotate(count=Count("weld", distinct=True), any=Count("weld", filter=Q(simulated=True)))
    )
    for project, block, defect, state, count, simulated in groups:
        blocks[project, block].defects[defect or UNCLASSIFIED, state] = count
        blocks[project, block].simulated_defects[defect or UNCLASSIFIED] += simulated

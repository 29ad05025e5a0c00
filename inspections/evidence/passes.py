"""A weld's passes as they apply: its own values over its WPS's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from inspections.evidence.limits import ranges_in_words
from inspections.models import Layer, Limits, Pass, Procedure, Weld, Welder
from inspections.standards.processes import find_process

HEAT_LIMITS = Limits.RANGES[0]


@dataclass(frozen=True)
class AppliedPass:
    layer: str
    welder: Welder | None
    filler: str
    arc_count: int | None
    limits: dict[str, Any]  # Each of Limits.NAMES.

    @property
    def label(self) -> str:
        return str(Layer(self.layer).label)

    @property
    def process(self) -> str:
        return str(find_process(number)) if (number := self.limits["process"]) else ""

    @property
    def ranges(self) -> list[str]:
        """The limits that are set, in words."""
        return [f"{name} {text}" for name, text in ranges_in_words(self.limits).items() if text]


def passes_of(owner: Weld | Procedure, *, as_judged: bool = False) -> list[AppliedPass]:
    """In the order of welding. `as_judged` leaves a judged weld the passes that it had then."""
    weld, procedure = (owner, owner.procedure) if isinstance(owner, Weld) else (None, owner)
    theirs = Q(weld=weld.pk if weld else 0) | Q(procedure=procedure.pk if procedure else 0)
    rows = list(Pass.objects.filter(theirs).select_related("welder"))
    return _from_rows(rows, owner, as_judged=as_judged)


def passes_of_each(
    welds: Sequence[Weld], *, as_judged: bool = False
) -> dict[int, list[AppliedPass]]:
    """Those of each weld, by its id, from one query."""
    theirs = Q(weld__in=welds) | Q(procedure__in={weld.procedure_id for weld in welds})
    rows = defaultdict(list)
    for row in Pass.objects.filter(theirs).select_related("welder"):
        rows[row.weld_id, row.procedure_id].append(row)
    return {
        weld.pk: _from_rows(own, weld, as_judged=as_judged) if own else []
        for weld in welds
        for own in [rows[weld.pk, None] + rows[None, weld.procedure_id]]
    }


def _from_rows(
    rows: list[Pass], owner: Weld | Procedure, *, as_judged: bool = False
) -> list[AppliedPass]:
    weld, procedure = (owner, owner.procedure) if isinstance(owner, Weld) else (None, owner)
    own = {row.layer: row for row in rows if row.weld_id}
    verdict = weld.verdict if weld and as_judged else None
    planned = {
        row.layer: row
        for row in rows
        if row.procedure_id
        and not (row.removed_at and (not verdict or row.removed_at < verdict.created_at))
        and not (verdict and row.created_at > verdict.created_at)
    }
    listed = [layer for layer, row in own.items() if not row.removed_at] if own else planned
    return [
        _applied(layer, own.get(layer), weld, planned.get(layer), procedure)
        for layer in Layer.values
        if layer in listed
    ]


def _applied(
    layer: str, own: Pass | None, weld: Weld | None, planned: Pass | None, wps: Procedure | None
) -> AppliedPass:
    """A weld's own values win over its WPS's, and a pass's over those for the whole weld."""
    whole = _first("process", weld, wps)
    process = _first("process", own, planned) or whole
    sources = (
        (own, process),
        (weld, whole),
        (planned, _first("process", planned, wps)),
        (wps, _first("process", wps)),
    )
    limits = {"process": process}
    for name in Limits.NAMES[1:]:
        given = ((getattr(source, name, None), made_for) for source, made_for in sources)
        values = (
            each for each, made_for in given if each and _holds(name, each, made_for, process)
        )
        limits[name] = next(values, None)
    return AppliedPass(
        layer,
        _first("welder", own, weld),
        _first("filler", own, planned) or "",
        _first("arc_count", own, planned),
        limits,
    )


def _holds(name: str, value: float, made_for: str | None, process: str | None) -> bool:
    """Whether a value that was set for one process, or for several, holds for this pass's."""
    if made_for in (None, process) or name in HEAT_LIMITS:
        return True
    if name == "efficiency":
        return value == 1  # This is how ASME IX counts every process.
    return str(process).partition("-")[0] in find_process(str(made_for)).plain_numbers


def _first(name: str, *sources: object) -> Any:
    return next(filter(None, (getattr(each, name, None) for each in sources)), None)

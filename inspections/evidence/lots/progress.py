"""How far a lot has come. It follows from its welds' examinations, and nothing of it is stored."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from inspections.evidence.lots.membership import welds_of
from inspections.evidence.welders import welded_by
from inspections.models import (
    PLANAR,
    Decision,
    Examination,
    Indication,
    Result,
    ReviewState,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.models.lots import Lot, Pick, Reason


class State(models.TextChoices):
    """Of one weld, as to the lot's method."""

    OPEN = "open", "Not examined"
    BEGUN = "begun", "Awaits a result"
    ACCEPTED = "accepted", "Accepted"
    REJECTED = "rejected", "Rejected"
    CLEARED = "cleared", "Rejected in another welder's pass"
    SCRAPPED = "scrapped", "Scrapped unexamined"
    LEFT = "left", "Void, or no longer in the lot"


WAITING = (State.OPEN, State.BEGUN)
EXAMINED = (State.ACCEPTED, State.REJECTED, State.CLEARED)
WELDS_AT_ONCE = 20_000  # A query of SQLite takes 32,766 values.


def _states(weld_ids: Collection[int], method: str) -> dict[int, State]:
    ids = list(weld_ids)
    states: dict[int, State] = {}
    for start in range(0, len(ids), WELDS_AT_ONCE):
        states |= _read_states(ids[start : start + WELDS_AT_ONCE], method)
    return states


def _read_states(ids: list[int], method: str) -> dict[int, State]:
    def by_value(records: QuerySet[Any], name: str) -> defaultdict[str, set[int]]:
        welds = defaultdict(set)
        for pk, value in records.values_list("weld", name).order_by():
            welds[value].add(pk)
        return welds

    own = {"weld__in": ids}
    results = by_value(Examination.objects.standing().filter(method=method, **own), "result")
    confirmed = Indication.objects.current().filter(state=ReviewState.CONFIRMED, **own)
    flaws = by_value(confirmed.filter(source=method), "defect")
    verdicts = Verdict.objects.meant().filter(**own)
    decisions = by_value(verdicts, "decision")
    on_it = verdicts.filter(examinations__method=method, examinations__voided_at=None)
    scrapped = Weld.objects.filter(pk__in=ids, status=WeldStatus.REJECTED)
    refused = decisions[Decision.REPAIR] | decisions[Decision.REJECT]
    planar = set[int]().union(*(flaws[defect] for defect in PLANAR))
    rules = (  # The first that holds the weld counts.
        (results[Result.REJECT], State.REJECTED),
        (results[Result.ACCEPT], State.ACCEPTED),
        # A film or a scan may have no result of its own. Then the verdict on it tells.
        (set[int]().union(*flaws.values()) & refused, State.REJECTED),
        (planar & decisions[Decision.ACCEPT], State.REJECTED),
        (by_value(on_it, "decision")[Decision.ACCEPT], State.ACCEPTED),
        (scrapped.values_list("pk", flat=True), State.SCRAPPED),
        (results[""], State.BEGUN),
        (ids, State.OPEN),
    )
    return {pk: state for welds, state in reversed(rules) for pk in welds}


def _cleared(lot: Lot, rejected: list[int]) -> set[int]:
    """Those of a welder's lot whose flaws all lie in the passes of others."""
    if not (lot.welder and rejected):
        return set()
    at_fault = Weld.objects.filter(welded_by(lot.welder.stamp, at_fault=True), pk__in=rejected)
    return {*rejected} - {*at_fault.values_list("pk", flat=True)}


@dataclass(frozen=True)
class Member:
    pk: int
    state: str
    reason: str | None
    is_signalled: bool  # Chosen for its signals, in this lot or in another.


@dataclass(frozen=True)
class Call:
    """Welds that a lot calls for, for one reason."""

    reason: Reason
    pool: list[int]  # Those from which the rest can be taken.
    required: int
    picked: int
    examined: int

    @property
    def to_pick(self) -> int:
        return self.required - self.picked

    @property
    def owed(self) -> int:
        return self.required - self.examined


@dataclass(frozen=True)
class Progress:
    lot: Lot
    members: list[Member]

    @classmethod
    def of(cls, lot: Lot) -> Self:
        return cls.of_each([lot])[0]

    @classmethod
    def of_each(cls, lots: Sequence[Lot]) -> list[Self]:
        """Each lot is asked for its welds. What became of them is read for all lots at once."""
        if not lots:
            return []
        held = {lot: sorted(welds_of(lot).values_list("pk", flat=True)) for lot in lots}
        by_method: dict[str, set[int]] = defaultdict(set)
        for lot, weld_ids in held.items():
            by_method[lot.method].update(weld_ids)
        states = {method: _states(ids, method) for method, ids in by_method.items()}
        picks = Pick.objects.order_by()
        own = picks.filter(lot__in=lots).values_list("lot", "weld", "reason")
        reasons = {(lot_id, weld_id): reason for lot_id, weld_id, reason in own}
        projects = {lot.project_id for lot in lots}
        by_signal = picks.filter(lot__project__in=projects, reason=Reason.SIGNAL)
        signalled = set(by_signal.values_list("lot__method", "weld"))

        def members(lot: Lot) -> Iterator[Member]:
            state = states[lot.method]
            cleared = _cleared(lot, [pk for pk in held[lot] if state[pk] == State.REJECTED])
            for pk in held[lot]:
                own_state = State.CLEARED if pk in cleared else state[pk]
                yield Member(
                    pk, own_state, reasons.get((lot.pk, pk)), (lot.method, pk) in signalled
                )

        return [cls(lot, list(members(lot))) for lot in lots]

    @property
    def rejections(self) -> int:
        return sum(each.state == State.REJECTED for each in self.members)

    @property
    def calls_for_all(self) -> bool:
        return self.rejections > 1

    @cached_property
    def calls(self) -> list[Call]:
        """Each with what it requires. Once all are called for, nothing more is drawn."""
        free = [each for each in self.members if not each.reason and each.state != State.SCRAPPED]
        # Rounded first, or 7 % of 100 would come to 8.
        share = math.ceil(round(self.lot.share_percent * len(self.members) / 100, 6))
        waiting = [each for each in free if each.state in WAITING]
        if self.calls_for_all:
            calls = [self._call(Reason.RANDOM), self._call(Reason.EXTRA)]
            calls.append(self._call(Reason.ALL, len(self.members), waiting))
        else:
            # A weld that happens to be examined already has the same chance as any other.
            pool = [each for each in free if not each.is_signalled]
            random = self._call(Reason.RANDOM, share, pool)
            extras = self.lot.extra_welds * self.rejections
            calls = [random, self._call(Reason.EXTRA, extras, waiting), self._call(Reason.ALL)]
        calls.append(self._call(Reason.SIGNAL))
        return [call for call in calls if call.required or call.reason == Reason.RANDOM]

    @property
    def due(self) -> Call | None:
        """The first call for which welds are still to be picked."""
        return next((call for call in self.calls if call.to_pick), None)

    @property
    def owed(self) -> int:
        return sum(call.owed for call in self.calls)

    def __str__(self) -> str:
        if not self.members:
            return "No welds yet"
        owed = f"{self.owed} weld{pluralize(self.owed)} outstanding" if self.owed else "Complete"
        if self.rejections and self.owed:
            owed += f", after {self.rejections} rejection{pluralize(self.rejections)}"
        return owed

    def _call(self, reason: Reason, wanted: int = 0, pool: Iterable[Member] = ()) -> Call:
        own = Counter(each.state for each in self.members if each.reason == reason)
        picked = own.total() - own[State.SCRAPPED]
        free = [each.pk for each in pool]
        required = min(max(wanted, picked), picked + len(free))
        return Call(reason, free, required, picked, sum(own[state] for state in EXAMINED))


@dataclass(frozen=True)
class Picked:
    pick: Pick
    state: State
    to_shoot: str


def picks_of(progress: Progress, weld: Weld | None = None) -> list[Picked]:
    """The picks that the lot has made, or that of one weld. Those that wait come first."""
    return picks_of_each([progress], weld)[0]


def picks_of_each(lots: Sequence[Progress], weld: Weld | None = None) -> list[list[Picked]]:
    related = ("weld__specimen", "weld__welder", "weld__procedure", "created_by")
    picks = Pick.objects.filter(lot__in=[each.lot for each in lots]).select_related(*related)
    picks = picks.prefetch_related("weld__passes__welder")
    by_lot = defaultdict(list)
    for pick in picks.filter(weld=weld) if weld else picks:
        by_lot[pick.lot_id].append(pick)
    return [_picked(each, by_lot[each.lot.pk]) for each in lots]


def _picked(progress: Progress, picks: list[Pick]) -> list[Picked]:
    states = {each.pk: each.state for each in progress.members}
    picked, calls_for_all = [], progress.calls_for_all
    for pick in picks:
        pick.lot, state = progress.lot, State(states.get(pick.weld_id, State.LEFT))
        stretches_mm = [] if calls_for_all and state == State.OPEN else pick.stretches_mm
        picked.append(Picked(pick, state, stretches_in_words(stretches_mm)))
    return sorted(picked, key=lambda each: each.state not in WAITING)


def stretches_in_words(stretches_mm: Sequence[Sequence[float]]) -> str:
    listed = ", ".join(f"{start:.0f}–{end:.0f}" for start, end in stretches_mm)
    return f"{listed} mm" if listed else "Whole weld"

"""How far a lot has come. It follows from its welds' examinations, and nothing of it is stored."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.db.models import Case, Exists, Expression, OuterRef, Q, QuerySet, Subquery, Value, When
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


def members(lot: Lot) -> QuerySet[Any]:
    """Its welds, each with its `state`, the `reason` of its pick or None, and `is_signalled`."""
    weld = OuterRef("pk")
    examinations = Examination.objects.standing().filter(weld=weld, method=lot.method)
    flaws = Indication.objects.current().filter(
        weld=weld, source=lot.method, state=ReviewState.CONFIRMED
    )
    verdicts = Verdict.objects.meant().filter(weld=weld)
    accepting = verdicts.filter(decision=Decision.ACCEPT)
    # A film or a scan may have no result of its own. Then the verdict on it tells.
    refused = Exists(flaws) & Exists(verdicts.exclude(decision=Decision.ACCEPT))
    passed = accepting.filter(examinations__method=lot.method, examinations__voided_at=None)
    rejected: Expression = Value(State.REJECTED)
    if lot.welder:
        at_fault = When(welded_by(lot.welder.stamp, at_fault=True), rejected)
        rejected = Case(at_fault, default=Value(State.CLEARED))
    states: tuple[tuple[Any, Expression], ...] = (
        (Exists(examinations.filter(result=Result.REJECT)), rejected),
        (Exists(examinations.filter(result=Result.ACCEPT)), Value(State.ACCEPTED)),
        (refused | Exists(flaws.filter(defect__in=PLANAR)) & Exists(accepting), rejected),
        (Exists(passed), Value(State.ACCEPTED)),
        (Q(status=WeldStatus.REJECTED), Value(State.SCRAPPED)),
        (Exists(examinations), Value(State.BEGUN)),
    )
    picks = Pick.objects.filter(weld=weld, lot__method=lot.method)
    return welds_of(lot).annotate(
        state=Case(*(When(*each) for each in states), default=Value(State.OPEN)),
        reason=Subquery(picks.filter(lot=lot).values("reason")),
        is_signalled=Exists(picks.filter(reason=Reason.SIGNAL)),
    )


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
        rows = members(lot).order_by("pk").values_list("pk", "state", "reason", "is_signalled")
        return cls(lot, [Member(*row) for row in rows])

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
    states = {each.pk: State(each.state) for each in progress.members}
    related = ("weld__specimen", "weld__welder", "weld__procedure", "created_by")
    picked, calls_for_all = [], progress.calls_for_all
    picks = progress.lot.picks.select_related(*related)
    for pick in picks.filter(weld=weld) if weld else picks:
        state = states.get(pick.weld_id, State.LEFT)
        stretches_mm = [] if calls_for_all and state == State.OPEN else pick.stretches_mm
        picked.append(Picked(pick, state, stretches_in_words(stretches_mm)))
    return sorted(picked, key=lambda each: each.state not in WAITING)


def stretches_in_words(stretches_mm: Sequence[Sequence[float]]) -> str:
    listed = ", ".join(f"{start:.0f}–{end:.0f}" for start, end in stretches_mm)
    return f"{listed} mm" if listed else "Whole weld"

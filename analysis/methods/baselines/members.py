"""Which recordings may be in a baseline, and which of a baseline's no longer should be."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, Value, When

from analysis.numerics.plasma.channels import MIN_FRAMES
from inspections.models import (
    Decision,
    Examination,
    Indication,
    Procedure,
    Recording,
    Result,
    ReviewState,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.models.baselines import Baseline, BaselineMember

ENOUGH_WELDS = 5  # With fewer, the spread between welds is little more than a guess.
SUGGESTED_RECORDINGS = 20  # More add little, and the latest are most like the next.
MAX_RECORDINGS = 50


def candidates(procedure: Procedure, kind: str) -> QuerySet[Recording]:
    """The recordings with an arc, of welds with no sign of a flaw. Accepted ones come first."""
    # A programmed step of the current is inconclusive until a baseline has shown it to be usual.
    has_arc = Q(result__summary__arc_time_s__gt=0) | Q(
        result__summary__frames_fitted__gte=MIN_FRAMES
    )
    own = Recording.objects.filter(
        Q(result__inconclusive="") | has_arc, weld__procedure=procedure, kind=kind
    )
    sound: QuerySet[Recording] = _with_objection(own, procedure).filter(objection="")
    return (
        sound.select_related("weld__specimen", "weld__welder", "result")
        .alias(pending=~Q(weld__status=WeldStatus.ACCEPTED))
        .order_by("pending", F("weld__welded_on").desc(nulls_last=True), "-pk")
    )


def accepted_welds(procedure: Procedure, kind: str) -> int:
    return count_welds(candidates(procedure, kind).filter(weld__status=WeldStatus.ACCEPTED))


def count_welds(recordings: QuerySet[Recording]) -> int:
    return recordings.order_by().values("weld").distinct().count()


def suggested(recordings: Sequence[Recording]) -> list[Recording]:
    """Of the candidates, the latest accepted ones from one instrument, and real ones if any."""
    accepted = [one for one in recordings if one.weld.status == WeldStatus.ACCEPTED]
    accepted = [one for one in accepted if not one.simulated] or accepted

    def pixels(recording: Recording) -> int:
        return getattr(recording.summary, "pixels", 0)

    return [one for one in accepted if pixels(one) == pixels(accepted[0])][:SUGGESTED_RECORDINGS]


@dataclass(frozen=True)
class Membership:
    """A baseline's members as they stand now."""

    members: list[BaselineMember]
    objections: list[str]

    @classmethod
    def of(cls, baseline: Baseline) -> "Membership":
        related = ("recording__weld__specimen", "recording__weld__welder")
        return cls(list(baseline.members.select_related(*related)), objections_to(baseline))

    @property
    def welds(self) -> int:
        return len({member.recording.weld_id for member in self.members})

    @property
    def tested(self) -> int:
        return sum(member.false_alarm is not None for member in self.members)

    @property
    def unflagged_ids(self) -> list[int]:
        return [member.recording_id for member in self.members if not member.false_alarm]

    @property
    def false_alarms(self) -> int:
        return sum(bool(member.false_alarm) for member in self.members)


def objections_to(baseline: Baseline) -> list[str]:
    """A sentence for each of its welds that no longer stands for a sound one."""
    own = Recording.objects.filter(baseline_members__baseline=baseline)
    rows = _with_objection(own, baseline.procedure).values_list("weld__code", "objection")
    return list(dict.fromkeys(f"{weld} {objection}." for weld, objection in rows if objection))


def _with_objection(recordings: QuerySet[Recording], procedure: Procedure) -> Any:
    """Add why each cannot stand for a sound weld of the procedure, or ""."""
    weld = OuterRef("weld")
    confirmed = Indication.objects.current().filter(weld=weld, state=ReviewState.CONFIRMED)
    # New evidence clears a verdict, and must not clear the weld's name with it.
    refused = Verdict.objects.meant().filter(weld=weld).exclude(decision=Decision.ACCEPT)
    rejections = Examination.objects.standing().filter(weld=weld, result=Result.REJECT)
    objections = (
        (Q(weld__status=WeldStatus.VOID), "is void"),
        (Exists(refused) & ~Q(weld__status=WeldStatus.ACCEPTED), "was rejected or sent for repair"),
        (Exists(confirmed), "has a confirmed indication"),
        (Exists(rejections), "was rejected by an examination"),
        (Exists(Weld.objects.standing().filter(repair_of=weld)), "has a repair"),
        (Q(weld__status=WeldStatus.CONCESSION), "was accepted only by concession"),
        (Q(withdrawn_at__isnull=False), "had its recording withdrawn"),
        (~Q(weld__procedure=procedure), "belongs to another WPS now"),
    )
    return recordings.annotate(
        objection=Case(
            *(When(case, then=Value(text)) for case, text in objections), default=Value("")
        )
    )

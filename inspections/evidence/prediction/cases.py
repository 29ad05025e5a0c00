"""Read from the records what each weld's signals marked, and what RT and UT confirmed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from inspections.evidence.alignment import align
from inspections.evidence.axis import Extent, joined
from inspections.evidence.coverage import Coverage
from inspections.evidence.prediction.table import WHOLE_WELD, Case, Observation, Selection
from inspections.models import (
    Decision,
    Examination,
    Indication,
    Method,
    Recording,
    Result,
    Review,
    ReviewState,
    Verdict,
    Weld,
)
from inspections.models.baselines import SIGNALS, BaselineMember
from inspections.models.lots import Pick, Reason
from inspections.storage.summaries import RadiographSummary

VOLUMETRIC = (Method.RT, Method.UT)
MAX_WELDS = 2000  # The latest so many are counted. They fix a rate to within about 2 points.
IN_BASELINE = Observation(doubt="The baseline was learned from it.")

Row = TypeVar("Row", Recording, Indication, Examination)


class Stretch(Protocol):
    """A stored indication, or a detection that is not stored."""

    @property
    def start(self) -> float: ...
    @property
    def end(self) -> float: ...
    @property
    def segment_index(self) -> int: ...


@dataclass(frozen=True)
class Recorded:
    """A weld's case, with the recordings of the signals in it."""

    case: Case
    recordings: list[Recording]


def comparable(welds: QuerySet[Weld], kinds: Sequence[str]) -> QuerySet[Weld]:
    """Those that have both one of these signals and RT or UT, the latest first."""
    examinations = Examination.objects.standing().filter(method__in=VOLUMETRIC, weld__in=welds)
    # Not EXISTS, for which PostgreSQL would first collect the flaws of the whole shop.
    flaws = _flaws().filter(weld__in=welds)
    return welds.filter(
        Exists(Recording.objects.standing().filter(kind__in=kinds, weld=OuterRef("pk"))),
        Q(pk__in=examinations.values("weld")) | Q(pk__in=flaws.values("weld")),
        removed_at=None,
    ).order_by(F("welded_on").desc(nulls_last=True), "-pk")


def read(
    welds: QuerySet[Weld], kinds: Sequence[str] = SIGNALS, *, most: int = MAX_WELDS
) -> list[Recorded]:
    """The cases of the latest comparable welds, in a fixed number of queries."""
    latest = comparable(welds, kinds).select_related("specimen")[:most]
    found = {weld.pk: weld for weld in latest}
    own = {"weld__in": list(found)}
    accepted = Verdict.objects.meant().filter(recordings=OuterRef("pk"), decision=Decision.ACCEPT)
    taught = BaselineMember.objects.filter(
        recording=OuterRef("pk"), baseline=OuterRef("result__baseline")
    )
    standing = Recording.objects.standing().filter(**own)
    recordings = _by_weld(standing.select_related("result"), found)
    accepted_ids = set(standing.filter(Exists(accepted)).values_list("pk", flat=True))
    taught_ids = set(standing.filter(Exists(taught)).values_list("pk", flat=True))
    # As the analysis gave them: a signal that an inspector dismissed was still a false alarm.
    marks = _by_weld(
        Indication.objects.filter(run=F("recording__result"), source__in=kinds, **own).only(
            "weld", "recording", "start", "end", "segment_index"
        ),
        found,
    )
    flaws = _by_weld(_flaws().filter(**own).only("weld", "source", "start_mm", "end_mm"), found)
    suggested = Indication.objects.standing().filter(
        state=ReviewState.UNREVIEWED, source__in=VOLUMETRIC, **own
    )
    unread_ids = set(suggested.values_list("recording", flat=True))
    examinations = _by_weld(
        Examination.objects.standing().filter(method__in=VOLUMETRIC, **own), found
    )
    selections = _selections(Pick.objects.filter(lot__method__in=VOLUMETRIC, **own))

    def recorded(weld: Weld) -> Recorded:
        signals = [each for each in recordings[weld.pk] if each.kind in kinds]
        others = [each for each in recordings[weld.pk] if each.method in VOLUMETRIC]
        read = [
            each
            for each in others
            if each.is_table or (each.pk in accepted_ids and each.pk not in unread_ids)
        ]
        case = Case(
            weld_id=weld.pk,
            specimen=weld.specimen.code,
            weld=weld.code,
            selection=selections.get(weld.pk, Selection.OTHER),
            simulated=any(each.simulated for each in (*signals, *others)),
            signals=IN_BASELINE
            if any(each.pk in taught_ids for each in signals)
            else signals_of(
                (each, [mark for mark in marks[weld.pk] if mark.recording_id == each.pk])
                for each in signals
            ),
            flaws=_truth(examinations[weld.pk], others, read, flaws[weld.pk]),
        )
        return Recorded(case, signals)

    return [recorded(weld) for weld in found.values()]


def signals_of(recordings: Iterable[tuple[Recording, Sequence[Stretch]]]) -> Observation:
    """What these recordings' results marked, together."""
    covered: list[Extent] = []
    found: list[Extent] = []
    doubt = "Its signals have not been analysed."
    for recording, marks in recordings:
        if (run := recording.result) is None:
            continue
        if not (run.searched or marks):
            doubt = "Its signals are inconclusive." if run.inconclusive else _unsearched(recording)
            continue
        if run.searched:
            covered += Coverage.of([recording]).with_data_mm or [WHOLE_WELD]
        for mark in marks:
            alignment = align(recording, run, mark.segment_index)
            found.append(alignment.extent_mm(mark.start, mark.end) if alignment else WHOLE_WELD)
    if not (covered or found):
        return Observation(doubt=doubt)
    return Observation(joined([*covered, *found]), joined(found))


def _selections(picks: QuerySet[Pick]) -> dict[int, Selection]:
    """A weld that any lot chose for its signals is no random one."""
    reasons = {Reason.RANDOM: Selection.RANDOM, Reason.SIGNAL: Selection.SIGNAL}
    rows = list(picks.values_list("weld", "reason"))
    return {pk: reasons[wanted] for wanted in reasons for pk, reason in rows if reason == wanted}


def _unsearched(recording: Recording) -> str:
    return f"Its {recording.get_kind_display().lower()} had no limits or baseline to be judged by."


def _flaws() -> QuerySet[Indication]:
    """What an inspector confirmed by RT or UT, or a radiographer reported. No suggestion is."""
    confirmed = Q(state=ReviewState.CONFIRMED)
    seen_on_film = Q(review__basis=Review.Basis.RADIOGRAPH) & ~Q(defect="")
    reported = Q(source=Method.RT, axis="mm")
    return Indication.objects.standing().filter(
        reported | confirmed & (Q(source__in=VOLUMETRIC) | seen_on_film)
    )


def _truth(
    examinations: list[Examination],
    recordings: list[Recording],
    read: list[Recording],
    flaws: list[Indication],
) -> Observation:
    """`read` holds those of the films, scans and tables that a person has read to the end."""
    found = [_place(each) for each in flaws]
    covered = [extent for each in read if not _is_blind(each) for extent in _reach([each])]
    located = {each.source if each.source in VOLUMETRIC else Method.RT for each in flaws}
    for examination in examinations:
        if not examination.result:
            continue
        stretches = [_place(examination)]
        if examination.start_mm is None or not examination.entered:
            stretches = _reach(each for each in recordings if each.examination_id == examination.pk)
        covered += stretches
        if examination.result == Result.REJECT and examination.method not in located:
            found += stretches
    if not (covered or found):
        return Observation(doubt="Its RT or UT has no result yet.")
    return Observation(joined([*covered, *found]), joined(found))


def _is_blind(recording: Recording) -> bool:
    """Whether it shows nothing. An inspector can read a film that the search could not."""
    if isinstance(summary := recording.summary, RadiographSummary):
        return summary.blank
    return recording.result is None or bool(recording.result.inconclusive)


def _reach(recordings: Iterable[Recording]) -> list[Extent]:
    return Coverage.of(recordings).with_data_mm or [WHOLE_WELD]


def _place(record: Indication | Examination) -> Extent:
    if record.start_mm is None or record.end_mm is None:
        return WHOLE_WELD
    return record.start_mm, record.end_mm


def _by_weld(rows: Iterable[Row], welds: dict[int, Weld]) -> dict[int, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        row.weld = welds[row.weld_id]
        grouped[row.weld_id].append(row)
    return grouped

"""What is known about one weld right now."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.utils.text import capfirst

from inspections.models import (
    PASSED,
    Examination,
    Indication,
    Job,
    JobStatus,
    Method,
    Recording,
    Result,
    ReviewState,
    Upload,
    Weld,
    WeldStatus,
)
from inspections.storage.summaries import RadiographSummary

M = TypeVar("M", bound=Model)


def by_weld(welds: Sequence[Weld], records: QuerySet[M]) -> dict[int, list[M]]:
    """Each weld's own records, by its id, from one query."""
    known = {weld.pk: weld for weld in welds}
    groups: dict[int, list[M]] = {pk: [] for pk in known}
    record: Any
    for record in records.filter(weld__in=list(known)):
        record.weld = known[record.weld_id]
        groups[record.weld_id].append(record)
    return groups


@dataclass(frozen=True)
class Evidence:
    weld: Weld
    recordings: list[Recording]  # Not withdrawn, each with its latest_run and result.
    unread: list[Upload]  # On their way in, or stopped there.
    indications: list[Indication]  # The current ones, along the seam.
    examinations: list[Examination]  # Not void.
    required: list[Method]
    repairs: list[Weld]  # Not void, in their order.

    @classmethod
    def of(cls, weld: Weld) -> "Evidence":
        return cls.of_each([weld])[0]

    @classmethod
    def of_each(cls, welds: Sequence[Weld]) -> "list[Evidence]":
        """The same queries serve them all, if their requirements and repairs are prefetched."""
        runs = ("latest_run", "result__model", "result__arrays")
        recordings = by_weld(welds, Recording.objects.standing().select_related(*runs))
        unread = by_weld(welds, Upload.objects.waiting())
        current = Indication.objects.current().order_by("start_mm", "start", "id")
        indications = by_weld(welds, current.select_related("review__created_by"))
        examinations = by_weld(welds, Examination.objects.standing())
        return [
            cls(
                weld,
                recordings[weld.pk],
                unread[weld.pk],
                indications[weld.pk],
                examinations[weld.pk],
                weld.required_methods(),
                weld.standing_repairs(),
            )
            for weld in welds
        ]

    def recordings_by(self, method: Method) -> list[Recording]:
        return [each for each in self.recordings if each.method == method]

    @property
    def jobs(self) -> list[Job]:
        return [*self.unread, *(each.latest_run for each in self.recordings if each.latest_run)]

    @property
    def unreviewed(self) -> list[Indication]:
        return [each for each in self.indications if each.state == ReviewState.UNREVIEWED]

    @property
    def open_repairs(self) -> list[Weld]:
        return [each for each in self.repairs if each.status not in (*PASSED, WeldStatus.REJECTED)]

    @property
    def is_repaired(self) -> bool:
        """Whether its last repair has passed, and no other is open."""
        return bool(self.repairs) and self.repairs[-1].status in PASSED and not self.open_repairs

    @property
    def is_empty(self) -> bool:
        return not (self.recordings or self.unread or self.indications or self.examinations)

    @property
    def result_ids(self) -> set[int]:
        return {each.result_id for each in self.recordings if each.result_id}

    @property
    def searched(self) -> list[Method]:
        """The methods whose silence means something."""
        methods = {each.method for each in self.recordings if each.result and each.result.searched}
        return [method for method in Method if method in methods]

    @property
    def without_findings(self) -> str:
        """What a page or a report says where there is no finding. It never reads as a verdict."""
        sentences = [f"{capfirst(each.in_sentence)}: no indication." for each in self.searched]
        sentences += filter(None, [self.film_searches])
        return " ".join(sentences) or "Nothing has been searched for indications yet."

    @property
    def film_searches(self) -> str:
        """What the search made of the films, for a weld on which none is marked."""
        summaries = (each.summary for each in self.recordings if each.is_film)
        words = dict.fromkeys(
            each.search for each in summaries if isinstance(each, RadiographSummary)
        )
        said = "; ".join(words).lower()
        return said and f"Film: {said}. Only an inspector's reading can accept it."

    def is_rejected_by(self, method: Method) -> bool:
        return any(each.method == method for each in self.rejections)

    @property
    def rejections(self) -> list[Examination]:
        return [each for each in self.examinations if each.result == Result.REJECT]

    @property
    def outstanding(self) -> list[Method]:
        """The required methods of which there is neither an examination nor a recording."""
        begun = {each.method for each in self.examinations}
        begun |= {each.method for each in self.recordings}
        return [method for method in self.required if method not in begun]

    def shortfall(self, method: Method) -> str:
        """Why this method does not count as carried out, or "" if it does."""
        if any(each.entered and each.method == method for each in self.examinations):
            return ""
        recordings = self.recordings_by(method)
        if not recordings:
            return "is missing"
        runs = [each.latest_run for each in recordings if each.latest_run]
        if any(run.status == JobStatus.FAILED for run in runs):
            return "could not be analysed"
        if not any(run.status == JobStatus.DONE for run in runs):
            return "is not analysed yet"
        if not any(map(_counts, recordings)):
            return "is inconclusive"
        return ""


def _counts(recording: Recording) -> bool:
    """Whether its latest analysis is done, and left something that can be judged."""
    run, summary = recording.latest_run, recording.summary
    if run is None or run.status != JobStatus.DONE:
        return False
    readable = recording.is_film and isinstance(summary, RadiographSummary) and not summary.blank
    return readable or not run.inconclusive

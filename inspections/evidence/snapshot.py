"""What is known about one weld right now."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol, TypeVar

from django.db.models import Model, QuerySet
from django.utils.text import capfirst

from inspections.evidence.passes import AppliedPass, passes_of_each
from inspections.models import (
    PASSED,
    AcceptanceTable,
    Examination,
    Indication,
    Job,
    JobStatus,
    Method,
    Recording,
    Result,
    ReviewState,
    Upload,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.storage.summaries import RadiographSummary


class OfWeld(Protocol):
    @property
    def weld(self) -> Weld: ...


M = TypeVar("M", bound=Model)
T = TypeVar("T", bound=OfWeld)


def by_weld(welds: Sequence[Weld], records: QuerySet[M]) -> dict[int, list[M]]:
    """Each weld's own records, by its id, from one query."""
    known = {weld.pk: weld for weld in welds}
    groups: dict[int, list[M]] = {pk: [] for pk in known}
    record: Any
    for record in records.filter(weld__in=list(known)):
        record.weld = known[record.weld_id]
        groups[record.weld_id].append(record)
    return groups


def at_one_revision(weld_ids: list[int], read: Callable[[list[int]], Iterable[T]]) -> list[T]:
    """Read again what changed meanwhile, so that no verdict appears over later evidence.

    `read` gives something for each id, with the `weld` that it read before all else.
    """
    found: dict[int, T] = {}
    wanted = weld_ids
    while wanted:
        found |= {each.weld.pk: each for each in read(wanted)}
        revisions = Weld.objects.filter(pk__in=wanted).values_list("pk", "revision")
        wanted = [pk for pk, revision in revisions if revision != found[pk].weld.revision]
    return [found[pk] for pk in weld_ids]


@dataclass(frozen=True)
class _Group:
    """Welds that are looked at together. Each kind of record is read once, for all of them."""

    welds: Sequence[Weld]

    @cached_property
    def recordings(self) -> dict[int, list[Recording]]:
        runs = ("latest_run", "result__model", "result__arrays")
        return by_weld(self.welds, Recording.objects.standing().select_related(*runs))

    @cached_property
    def unread(self) -> dict[int, list[Upload]]:
        return by_weld(self.welds, Upload.objects.waiting())

    @cached_property
    def indications(self) -> dict[int, list[Indication]]:
        current = Indication.objects.current().order_by("start_mm", "start", "id")
        return by_weld(self.welds, current.select_related("review__created_by"))

    @cached_property
    def examinations(self) -> dict[int, list[Examination]]:
        return by_weld(self.welds, Examination.objects.standing())

    @cached_property
    def verdicts(self) -> dict[int, list[Verdict]]:
        return by_weld(self.welds, Verdict.objects.meant())

    @cached_property
    def passes(self) -> dict[int, list[AppliedPass]]:
        return passes_of_each(self.welds)

    @cached_property
    def with_replaced(self) -> set[int]:
        replaced = Indication.objects.filter(weld__in=self.welds, current=False, review=None)
        return set(replaced.values_list("recording", flat=True).distinct())

    @cached_property
    def tables(self) -> list[AcceptanceTable]:
        projects = {weld.project_id for weld in self.welds}
        return list(AcceptanceTable.objects.filter(project__in=projects))


@dataclass(frozen=True)
class Evidence:
    weld: Weld
    _group: _Group

    @classmethod
    def of(cls, weld: Weld) -> "Evidence":
        return cls.of_each([weld])[0]

    @classmethod
    def of_each(cls, welds: Sequence[Weld]) -> "list[Evidence]":
        """The same queries serve them all, if their requirements and repairs are prefetched."""
        group = _Group(welds)
        found = [cls(weld, group) for weld in welds]
        for each in found:  # Now, so that what the caller then changes is not in it.
            _ = each.recordings, each.unread, each.indications, each.examinations
            _ = each.required, each.repairs
        return found

    @classmethod
    def on_demand(cls, weld: Weld) -> "Evidence":
        """For a page that changes nothing. Only the records that it asks for are read."""
        return cls(weld, _Group([weld]))

    @property
    def recordings(self) -> list[Recording]:
        """Not withdrawn, each with its latest_run and result."""
        return self._group.recordings[self.weld.pk]

    @property
    def unread(self) -> list[Upload]:
        """On their way in, or stopped there."""
        return self._group.unread[self.weld.pk]

    @property
    def indications(self) -> list[Indication]:
        """The current ones, along the seam."""
        return self._group.indications[self.weld.pk]

    @property
    def examinations(self) -> list[Examination]:
        """Not void."""
        return self._group.examinations[self.weld.pk]

    @cached_property
    def required(self) -> list[Method]:
        return self.weld.required_methods()

    @cached_property
    def repairs(self) -> list[Weld]:
        """Not void, in their order."""
        return self.weld.standing_repairs()

    @property
    def last_verdict(self) -> Verdict | None:
        """Whether or not it still stands. One that was withdrawn as a mistake does not count."""
        return next(reversed(self._group.verdicts[self.weld.pk]), None)

    @property
    def passes(self) -> list[AppliedPass]:
        return self._group.passes[self.weld.pk]

    @property
    def acceptance_tables(self) -> list[AcceptanceTable]:
        return [each for each in self._group.tables if each.project_id == self.weld.project_id]

    def had_indications(self, recording: Recording) -> bool:
        """Whether an earlier analysis of it found any, which a later one replaced unreviewed."""
        return recording.pk in self._group.with_replaced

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

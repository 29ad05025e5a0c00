"""Read what the weld log says of each weld, in a few queries for each thousand."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from inspections.evidence.passes import AppliedPass, passes_of_each
from inspections.evidence.snapshot import at_one_revision, by_weld
from inspections.models import (
    Examination,
    Method,
    RequiredInspection,
    Weld,
    WeldStatus,
)
from inspections.search.sorts import BY_SPECIMEN
from inspections.storage.outcomes import Progress

BATCH = 1000
METHODS = (Method.VT, Method.PT, Method.MT, Method.RT, Method.UT, Method.OTHER)
LEGEND = (
    "Not examined: required, and not yet carried out. "
    "On file: a scan or film with no result of its own; see the verdict. "
    "Each repair has a row of its own."
)


@dataclass(frozen=True)
class Entry:
    weld: Weld
    examinations: list[Examination]  # Not void.
    required: list[str]
    repairs: list[Weld]
    passes: list[AppliedPass]

    def examined_by(self, method: Method) -> list[Examination]:
        return [each for each in self.examinations if each.method == method]

    def unexamined(self, method: Method) -> str:
        """What stands in the place of a result."""
        return "Not examined" if method in self.required else ""

    @property
    def process(self) -> str:
        of_passes = dict.fromkeys(each.limits["process"] for each in self.passes)
        return str(self.weld.limits()["process"] or "/".join(filter(None, of_passes)))

    @property
    def welders(self) -> str:
        if len(welders := {each.welder for each in self.passes} or {self.weld.welder}) == 1:
            return str(welders.pop() or "")
        return "\n".join(f"{each.label}: {each.welder or '–'}" for each in self.passes)

    @property
    def repair_states(self) -> str:
        return "\n".join(f"{each}: {verdict_of(each).lower()}" for each in self.repairs)


def verdict_of(weld: Weld) -> str:
    return weld.get_status_display() if weld.verdict_id or weld.is_void else "Pending"


def result_of(examination: Examination) -> str:
    result = examination.get_result_display() or "On file"
    return result if examination.start_mm is None else f"{result}, {examination.stretch}"


@dataclass(frozen=True)
class WeldLog:
    subject: str
    entries: list[Entry]
    read_at: datetime

    @classmethod
    def of(cls, subject: str, welds: QuerySet[Weld], progress: Progress) -> "WeldLog":
        read_at = timezone.now()
        order = ("project__sort_key", "project", *BY_SPECIMEN)
        ids = list(welds.order_by(*order).values_list("pk", flat=True))
        entries: list[Entry] = []
        for start in range(0, len(ids), BATCH):
            progress(start / len(ids), f"Reading weld {start + 1:,} of {len(ids):,}")
            entries += at_one_revision(ids[start : start + BATCH], _entries)
        return cls(subject, entries, read_at)

    @property
    def methods(self) -> list[Method]:
        """Those that some weld has had, or needs."""
        used = {each.method for entry in self.entries for each in entry.examinations}
        used |= {each for entry in self.entries for each in entry.required}
        return [method for method in METHODS if method in used]

    @property
    def totals(self) -> str:
        counts = Counter(verdict_of(each.weld) for each in self.entries)
        words = [word for word in (*WeldStatus.labels, "Pending") if word in counts]
        parts = ", ".join(f"{word.lower()} {counts[word]:,}" for word in words)
        repairs = sum(each.weld.repair_of_id is not None for each in self.entries)
        return f"Welds: {len(self.entries):,}, of which repairs: {repairs:,}. Verdicts: {parts}."

    @property
    def is_simulated(self) -> bool:
        return any(each.weld.simulated for each in self.entries)


def _entries(ids: list[int]) -> list[Entry]:
    named = ("project", "specimen", "welder", "procedure", "repair_of", "verdict__created_by")
    welds = list(Weld.objects.filter(pk__in=ids).prefetch_related(*named))
    examinations = by_weld(welds, Examination.objects.standing())
    required = by_weld(welds, RequiredInspection.objects.all())
    repairs = defaultdict(list)
    for repair in Weld.objects.standing().filter(repair_of__in=ids).order_by("repair_number"):
        repairs[repair.repair_of_id].append(repair)
    passes = passes_of_each(welds, as_judged=True)
    return [
        Entry(
            weld,
            examinations[weld.pk],
            [each.method for each in required[weld.pk]],
            repairs[weld.pk],
            passes[weld.pk],
        )
        for weld in welds
    ]

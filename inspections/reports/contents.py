"""Load everything that a weld's report shows, at one revision of the weld."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile

from django.db.models import Prefetch, prefetch_related_objects
from django.utils import timezone

from inspections.evidence.findings import Finding, findings_of
from inspections.evidence.passes import AppliedPass, passes_of_each
from inspections.evidence.snapshot import Evidence, at_one_revision, by_weld
from inspections.models import (
    Action,
    Attachment,
    AuditEvent,
    Letterhead,
    Recording,
    Review,
    Run,
    Upload,
    Verdict,
    Weld,
)


def report_number(weld: Weld) -> str:
    """It stays the same when the weld, its specimen or its project is given another code."""
    return f"WR-{weld.pk:06}"


@dataclass(frozen=True)
class ReportContents:
    weld: Weld
    evidence: Evidence
    withdrawn: list[Recording]
    attachments: list[Attachment]
    verdicts: list[Verdict]  # The latest first.
    events: list[AuditEvent]
    passes: list[AppliedPass]
    letterhead: Letterhead
    read_at: datetime

    @classmethod
    def of(cls, weld_id: int) -> "ReportContents":
        return cls.of_each([weld_id])[0]

    @classmethod
    def of_each(cls, weld_ids: list[int]) -> "list[ReportContents]":
        return at_one_revision(weld_ids, cls._read)

    @classmethod
    def _read(cls, weld_ids: list[int]) -> "list[ReportContents]":
        named = ("project", "specimen", "welder", "procedure", "repair_of", "verdict__repair")
        chosen = Weld.objects.filter(pk__in=weld_ids).prefetch_related(
            "requirements", "repairs", "passes__welder"
        )
        welds = list(chosen.select_related(*named, "verdict__created_by"))
        evidence = Evidence.of_each(welds)
        reviews = Prefetch("reviews", Review.objects.select_related("created_by"))
        indications = [each for own in evidence for each in own.indications]
        prefetch_related_objects(indications, reviews, "created_by", "recording")
        uploads = Prefetch("uploads", Upload.objects.select_related("file").order_by("pk"))
        recordings = [each for own in evidence for each in own.recordings]
        prefetch_related_objects(recordings, uploads, "created_by", "result__profiles")
        runs = Prefetch("runs", Run.objects.select_related("model"))
        given = Verdict.objects.select_related("created_by", "withdrawal").order_by("-pk")
        verdicts = by_weld(welds, given.prefetch_related("examinations", "recordings", runs))
        withdrawn = by_weld(welds, Recording.objects.exclude(withdrawn_at=None))
        attached = Attachment.objects.standing().select_related("examination", "file", "upload")
        attachments = by_weld(welds, attached)
        events = by_weld(welds, AuditEvent.objects.select_related("created_by"))
        passes = passes_of_each(welds, as_judged=True)
        shop, now = Letterhead.current(), timezone.now()
        return [
            cls(
                weld=weld,
                evidence=own,
                withdrawn=withdrawn[weld.pk],
                attachments=attachments[weld.pk],
                verdicts=verdicts[weld.pk],
                events=events[weld.pk],
                passes=passes[weld.pk],
                letterhead=shop,
                read_at=now,
            )
            for weld, own in zip(welds, evidence, strict=True)
        ]

    @property
    def revision(self) -> str:
        """The first verdict's report is 0, and the next one's 1. Two later entries make 0.2."""
        if self.weld.verdict is None:
            return "draft"
        given = ("verdict", str(self.weld.verdict_id), Action.DECIDE)
        since = takewhile(
            lambda each: (each.record_type, each.record_id, each.action) != given,
            reversed(self.events),
        )
        later = sum(each.action != Action.DECIDE for each in since)
        earlier = sum(each.pk < self.weld.verdict.pk for each in self.verdicts)
        return f"{earlier}.{later}" if later else str(earlier)

    @property
    def reference(self) -> str:
        return f"{report_number(self.weld)}, {'rev. ' * bool(self.weld.verdict)}{self.revision}"

    @cached_property
    def findings(self) -> list[Finding]:
        return findings_of(self.evidence)

    @cached_property
    def labels(self) -> dict[int, str]:
        """By id: each indication's finding number and, where there are several, its own."""
        return {
            indication.pk: f"{number}.{rank}" if len(finding.indications) > 1 else str(number)
            for number, finding in enumerate(self.findings, 1)
            for rank, indication in enumerate(finding.indications, 1)
        }

    @property
    def simulated(self) -> list[str]:
        """What in this record is simulated, in sentences."""
        recordings = self.evidence.recordings
        models = {each.result.model for each in recordings if each.result and each.result.model}
        found = [
            f"The model {model} was trained on simulated scans."
            for model in models
            if model.simulated
        ]
        if names := ", ".join(each.name for each in recordings if each.simulated):
            found.insert(0, f"Made by a simulator, not measured on a weld: {names}.")
        examinations = (each for each in self.evidence.examinations if each.entered)
        if codes := ", ".join(dict.fromkeys(each.code for each in examinations if each.simulated)):
            found.append(f"These examinations are simulated: {codes}.")
        if not found and any(each.simulated for each in self.evidence.indications):
            found.append("A suggested type comes from a model trained on simulated scans.")
        return found

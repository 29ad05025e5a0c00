"""What is known about one weld right now, and what stands in the way of accepting it."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from inspections.models import (
    Indication,
    Job,
    JobStatus,
    Kind,
    Recording,
    ReviewState,
    Upload,
    Weld,
)


@dataclass(frozen=True)
class Evidence:
    weld: Weld
    recordings: list[Recording]  # Not withdrawn, each with its latest_run and result.
    unread: list[Upload]  # On their way in, or stopped there.
    indications: list[Indication]  # The current ones, along the seam.
    required: list[Kind]

    @classmethod
    def of(cls, weld: Weld) -> "Evidence":
        required = set(weld.requirements.values_list("kind", flat=True))
        return cls(
            weld,
            list(
                weld.recordings.filter(withdrawn_at=None).select_related(
                    "latest_run", "result__model", "result__arrays"
                )
            ),
            list(weld.uploads.filter(withdrawn_at=None).exclude(status=JobStatus.DONE)),
            list(
                weld.indications.filter(current=True)
                .select_related("review__created_by")
                .order_by("start_mm", "start", "id")
            ),
            [kind for kind in Kind if kind in required],
        )

    @property
    def jobs(self) -> list[Job]:
        return [*self.unread, *(each.latest_run for each in self.recordings if each.latest_run)]

    @property
    def unreviewed(self) -> list[Indication]:
        return [each for each in self.indications if each.state == ReviewState.UNREVIEWED]

    @property
    def result_ids(self) -> set[int]:
        return {each.result_id for each in self.recordings if each.result_id}

    @property
    def searched(self) -> list[str]:
        """The methods whose silence means something."""
        kinds = {each.kind for each in self.recordings if each.result and each.result.searched}
        return [kind.label for kind in Kind if kind in kinds]

    def shortfall(self, kind: Kind) -> str:
        """Why this method does not count as carried out and passed, or "" if it does."""
        recordings = [each for each in self.recordings if each.kind == kind]
        if not recordings:
            return "is missing"
        runs = [each.latest_run for each in recordings if each.latest_run]
        if any(run.status == JobStatus.FAILED for run in runs):
            return "could not be analysed"
        if any(run.summary.get("acceptable") is False for run in runs):
            return "was reported as not acceptable"
        if not any(run.status == JobStatus.DONE for run in runs):
            return "is not analysed yet"
        if not any(run.status == JobStatus.DONE and not run.inconclusive for run in runs):
            return "is inconclusive"
        return ""

    def obstacles(self) -> list[str]:
        """What only a recorded concession can set aside."""
        found = [
            f"The required {kind.label.lower()} inspection {shortfall}."
            for kind in self.required
            if (shortfall := self.shortfall(kind))
        ]
        if not self.recordings and not self.required:
            found.append("Nothing has been recorded for this weld.")
        if any(job.is_pending for job in self.jobs):
            found.append("An analysis is still under way.")
        if count := len(self.unreviewed):
            found.append(f"{count} indication{pluralize(count, ' is,s are')} unreviewed.")
        return found

    def cautions(self) -> list[str]:
        """What the inspector should know before deciding, though it blocks nothing."""
        found = [f"{each} has not been read." for each in self.unread if not each.is_pending]
        for recording in self.recordings:
            run = recording.latest_run
            if run and run.status == JobStatus.FAILED:
                found.append(f"The analysis of {recording} failed.")
            elif run and run.inconclusive:
                found.append(f"{recording} is inconclusive.")
            elif run and run.summary.get("acceptable") is False:
                found.append(f"{recording} reports the weld as not acceptable.")
            elif run and run.gaps:
                found.append(f"{recording} leaves stretches that were not inspected.")
        return found

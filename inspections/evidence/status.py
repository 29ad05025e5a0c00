"""A weld's status, and the figures that lists sort by. They follow from its evidence."""

from inspections.evidence.pass_heat import heat_by_pass, heat_fields
from inspections.evidence.snapshot import Evidence
from inspections.models import (
    PLANAR,
    Decision,
    Indication,
    JobStatus,
    ReviewState,
    WeldStatus,
)
from inspections.storage.summaries import PowerSummary

REJECTED = 2.0  # A rejecting result ranks with the gravest of the flaws that are not planar.


def derived_fields(evidence: Evidence) -> dict[str, object]:
    """The fields of a weld that repeat what its evidence says, so that lists need not read it."""
    summaries = (each.summary for each in evidence.recordings)
    logs = [each for each in summaries if isinstance(each, PowerSummary) and each.heat_input_kj_mm]
    heat_inputs = [log.heat_input_kj_mm for log in logs if log.heat_input_kj_mm]
    return {
        "status": _status(evidence),
        "unreviewed": len(evidence.unreviewed),
        "severity": max(
            [REJECTED * bool(evidence.rejections), *map(_severity, evidence.indications)]
        ),
        "heat_input_kj_mm": max(heat_inputs, default=None),
        "coldest_kj_mm": min(heat_inputs, default=None),
        **heat_fields(heat_by_pass(evidence.recordings)),
        "heat_input_estimated": any(log.speed_estimated for log in logs),
        "simulated": any(each.simulated for each in evidence.recordings)
        or any(each.simulated for each in evidence.examinations),
    }


def _status(evidence: Evidence) -> WeldStatus:
    weld = evidence.weld
    if weld.is_void:
        return WeldStatus.VOID
    if verdict := weld.verdict:
        if verdict.decision == Decision.REJECT:
            return WeldStatus.REJECTED
        if verdict.repair_id and not evidence.is_repaired:
            return WeldStatus.REPAIR
        if verdict.concession:
            return WeldStatus.CONCESSION
        return WeldStatus.REPAIRED if verdict.repair_id else WeldStatus.ACCEPTED

    if any(job.is_pending for job in evidence.jobs):
        return WeldStatus.ANALYSING
    # Nothing that is missing or stopped may hide a flaw, or a lapsed verdict, from the queue.
    if (
        any(each.state != ReviewState.DISMISSED for each in evidence.indications)
        or evidence.rejections
        or weld.verdicts.meant().exists()
    ):
        return WeldStatus.TO_REVIEW
    stopped = {job.status for job in evidence.jobs}
    if JobStatus.NEEDS_INPUT in stopped:
        return WeldStatus.NEEDS_INPUT
    if JobStatus.FAILED in stopped:
        return WeldStatus.FAILED
    if evidence.is_empty:
        return WeldStatus.NOT_INSPECTED
    if evidence.outstanding:
        return WeldStatus.INCOMPLETE
    return WeldStatus.TO_REVIEW


def _severity(indication: Indication) -> float:
    """Planar flaws rank from 2, other flaws from 1, and process signals from 0, each by score."""
    if not indication.stands:
        return 0
    return (indication.defect in PLANAR) + indication.may_be_flaw + (indication.score or 1)

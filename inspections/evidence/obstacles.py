"""What stands in the way of accepting a weld, and what its inspector should know first."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from inspections.evidence.acceptance import Assessment, Criteria
from inspections.evidence.arcs import ArcOrder
from inspections.evidence.axis import Extent
from inspections.evidence.coverage import Coverage, length_within
from inspections.evidence.overruns import misfits, misplaced_rows
from inspections.evidence.sides import one_side_only, sweeps_of
from inspections.evidence.snapshot import Evidence
from inspections.models import (
    PASSED,
    PLANAR,
    Decision,
    Examination,
    Indication,
    JobStatus,
    Kind,
    Method,
    Recording,
    Result,
    Review,
    ReviewState,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.standards.acceptance import Fit
from inspections.standards.processes import find_process

WHOLE = 0.95  # A scan seldom reaches the very ends of a seam.


def obstacles(evidence: Evidence, criteria: Criteria | None = None) -> list[str]:
    """What only a recorded concession can set aside, under these criteria or the weld's usual."""
    repaired = _Repaired.of(evidence)
    return [
        *_missing(evidence, repaired),
        *_unfinished(evidence),
        *_unacceptable(evidence, repaired, criteria),
        *_rejected(evidence, repaired),
        *(row for each in evidence.recordings for row in misplaced_rows(each, evidence)),
        *_unrepaired(evidence),
    ]


@dataclass(frozen=True)
class _Repaired:
    """What a repair that has since passed was ordered for. It no longer counts against the weld."""

    order: Verdict | None
    acceptance: Verdict | None = None  # Of a repair that was listed, and so has no order.

    @classmethod
    def of(cls, evidence: Evidence) -> "_Repaired":
        if not evidence.is_repaired:
            return cls(None)
        orders = evidence.weld.verdicts.meant().filter(decision=Decision.REPAIR)
        last = evidence.repairs[-1]
        acceptance = None if orders.filter(repair=last).exists() else last.verdict
        return cls(orders.filter(repair__status__in=PASSED).last(), acceptance)

    def covers_flaw(self, flaw: Indication) -> bool:
        if self.order is None or flaw.created_at > self.order.created_at:
            return False
        then = flaw.reviews.filter(created_at__lte=self.order.created_at).last()
        return then is None or then.action not in (Review.Action.DISMISS, Review.Action.GEOMETRY)

    def covers_result(self, examination: Examination) -> bool:
        if self.order and examination.created_at <= self.order.created_at:
            return True
        if self.acceptance is None or examination.created_at > self.acceptance.created_at:
            return False
        repeated = self.acceptance.examinations.filter(method=examination.method, voided_at=None)
        return repeated.exists() and not repeated.filter(result=Result.REJECT).exists()


def _missing(evidence: Evidence, repaired: _Repaired) -> list[str]:
    found = [
        f"The required {method.in_sentence} {shortfall}."
        for method in evidence.required
        if (shortfall := evidence.shortfall(method))
    ]
    found += [
        f"{original} was rejected by {method.code}, and this repair's {method.code} {shortfall}."
        for method, original in _to_pass_again(evidence.weld).items()
        if method not in evidence.required and (shortfall := evidence.shortfall(method))
    ]
    if not (evidence.recordings or evidence.examinations or evidence.required or repaired.order):
        found.append("Nothing has been recorded for this weld.")
    return found


def _to_pass_again(weld: Weld) -> dict[Method, Weld]:
    """The methods that rejected what this weld repairs. A listed repair has no order to say so."""
    found: dict[Method, Weld] = {}
    while (original := weld.repair_of) and weld in original.standing_repairs()[-1:]:
        rejections = original.examinations.standing().filter(result=Result.REJECT)
        found = {Method(each.method): original for each in rejections} | found
        weld = original
    return found


def _unfinished(evidence: Evidence) -> list[str]:
    found = ["An analysis is still under way."] * any(job.is_pending for job in evidence.jobs)
    found += [
        f"{upload} has not been read in full. Answer it, or set it aside."
        for upload in evidence.unread
        if not upload.is_pending
    ]
    found += [
        f"{recording} was checked against limits that have changed. Analyse it again."
        for recording in evidence.recordings
        if _has_old_limits(recording, evidence.weld)
    ]
    found += [recording.query for recording in evidence.recordings if recording.query]
    found += [
        f"{recording} was analysed with passes that have changed. Analyse it again."
        for recording in _with_old_passes(evidence)
    ]
    if count := len(evidence.unreviewed):
        found.append(f"{count} indication{pluralize(count, ' is,s are')} unreviewed.")
    return found


def _confirmed(evidence: Evidence) -> list[Indication]:
    return [each for each in evidence.indications if each.state == ReviewState.CONFIRMED]


def _against_table(
    evidence: Evidence, flaws: list[Indication], fit: Fit, criteria: Criteria | None = None
) -> dict[int, str]:
    assessment = Assessment.of(evidence, criteria) if flaws else None
    return assessment.sentences(flaws, fit) if assessment else {}


def _unacceptable(evidence: Evidence, repaired: _Repaired, criteria: Criteria | None) -> list[str]:
    """A table adds to what needs a concession. A planar flaw needs one whatever its size."""
    flaws = [each for each in _confirmed(evidence) if not repaired.covers_flaw(each)]
    planar = {each.pk: f"{each} is confirmed." for each in flaws if each.defect in PLANAR}
    return list((planar | _against_table(evidence, flaws, Fit.BEYOND, criteria)).values())


def _rejected(evidence: Evidence, repaired: _Repaired) -> list[str]:
    return [
        f"The weld was rejected by {_source(examination, evidence)}."
        for examination in evidence.rejections
        if not repaired.covers_result(examination)
    ]


def _source(examination: Examination, evidence: Evidence) -> str:
    files = (each.name for each in evidence.recordings if each.examination_id == examination.pk)
    named = examination.report_number or next(files, "")
    return f"{examination.code} ({named})" if named else examination.code


def _unrepaired(evidence: Evidence) -> list[str]:
    """A repair that was only ordered is no obstacle: another verdict cancels it."""
    found = [
        f"Its repair {repair} has not been accepted."
        for repair in evidence.open_repairs
        if not is_only_ordered(repair)
    ]
    if evidence.repairs and (last := evidence.repairs[-1]).status == WeldStatus.REJECTED:
        found.append(f"Its repair {last} was rejected.")
    return found


def is_only_ordered(repair: Weld) -> bool:
    """Whether a verdict made this repair, and nobody has welded or examined it since."""
    return (
        not (repair.welder_id or repair.welded_on)
        and not repair.passes.exclude(welder=None).exists()
        and repair.orders.filter(created_at__lte=repair.created_at).exists()
        and Evidence.of(repair).is_empty
        and not repair.verdicts.meant().exists()
    )


def cautions(evidence: Evidence) -> list[str]:
    """What the inspector should know before deciding, though it blocks nothing."""
    found = [
        f"The {method.in_sentence} covers {covered:,.0f} of the weld's {length:,.0f} mm."
        for method in Method
        if method.finds_flaws
        and (length := evidence.weld.length_mm)
        and (stretches := _examined_mm(evidence, method, length))
        and (covered := length_within(stretches, length)) < WHOLE * length
    ]
    found += _contradictions(evidence)
    found += filter(None, [one_side_only(sweeps_of(evidence.recordings))])
    found += (misfit for each in evidence.recordings for misfit in misfits(each))
    found += _unjudged(evidence)
    # Correcting a speed or a procedure must not make a finding go away unnoticed.
    marked = {each.recording_id for each in evidence.indications}
    for recording in evidence.recordings:
        if recording.pk not in marked and evidence.had_indications(recording):
            found.append(
                f"An earlier analysis of {recording} found indications that the latest does "
                "not. The history shows what was changed."
            )
        run = recording.latest_run
        if run and run.status == JobStatus.FAILED:
            found.append(f"The analysis of {recording} failed.")
        elif run and run.inconclusive:
            reason = f" {run.inconclusive}" if recording.is_film else ""
            found.append(f"{recording} is inconclusive.{reason}")
        elif run and run.gaps:
            found.append(f"{recording} leaves stretches that were not inspected.")
    return found


def _unjudged(evidence: Evidence) -> list[str]:
    """The confirmed indications to which no rule applies, so that nothing stops them."""
    flaws = _confirmed(evidence)
    untyped = {
        each.pk: f"{each} is confirmed, but has no type. Check that it is not planar."
        for each in flaws
        if not (each.defect or each.is_signal)
    }
    return list((_against_table(evidence, flaws, Fit.NOT_COVERED) | untyped).values())


def _contradictions(evidence: Evidence) -> Iterator[str]:
    """What the weld's record says that cannot all be right."""
    weld, wps = evidence.weld, evidence.weld.procedure
    if weld.process and wps and wps.process:
        used, allowed = find_process(weld.process), find_process(wps.process)
        if not used.is_among(allowed):  # It sets the k of the heat input, too.
            yield f"The weld's process is {used}, but WPS {wps} is for {allowed}."
    for each in evidence.examinations:
        if (day := each.examined_on) and weld.welded_on and day < weld.welded_on:
            yield f"The {each.code} is dated {day}, before the weld was made on {weld.welded_on}."


def _examined_mm(evidence: Evidence, method: Method, length_mm: float) -> list[Extent]:
    """What inspectors say that they examined or, short of that, what the recordings cover."""
    entered = [each for each in evidence.examinations if each.entered and each.method == method]
    recorded = Coverage.of(evidence.recordings_by(method)).stretches_mm
    # Films that cover a part do not grow because their result names no stretch.
    unstated = recorded or [(0.0, length_mm)]
    stated = [(each.start_mm, each.end_mm) for each in entered]
    ends = [(start, end) for start, end in stated if start is not None and end is not None]
    return [*ends, *(unstated if len(ends) < len(entered) else recorded)]


def _with_old_passes(evidence: Evidence) -> Iterator[Recording]:
    """A change to a WPS's passes leaves a judged weld's analyses as they were."""
    kinds = {each.kind for each in evidence.recordings if not each.method.finds_flaws}
    passes = evidence.passes if kinds else []
    limits = {each.layer: each.limits for each in passes}
    for kind in sorted(kinds):
        own = [each for each in evidence.recordings if each.kind == kind]
        order = ArcOrder.of(evidence.weld, kind, passes) if own[1:] else ArcOrder(passes, own)
        for each in order.recordings:
            if (run := each.result) and run == each.latest_run:
                is_checked = kind != Kind.POWER or run.settings.get("passes", {}) == limits
                if order.is_outdated(each) or not is_checked:
                    yield each


def _has_old_limits(recording: Recording, weld: Weld) -> bool:
    run = recording.result
    if not recording.depends_on({"limits"}) or run is None or run != recording.latest_run:
        return False
    now = weld.limits()
    return any(run.settings[name] != now[name] for name in now.keys() & run.settings.keys())

"""The report's first sections: the verdict, the weld's identity, its examinations, signatures."""

from collections import Counter
from collections.abc import Iterator

from django.utils import timezone
from reportlab.platypus import Flowable

from inspections.evidence.coverage import Coverage
from inspections.evidence.limits import ranges_in_words
from inspections.evidence.obstacles import cautions, obstacles
from inspections.evidence.sides import one_side_only, sweeps_of
from inspections.evidence.snapshot import Evidence
from inspections.evidence.welders import stamps_of
from inspections.models import (
    Examination,
    Method,
    Recording,
    Result,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.reports import typesetting as ts
from inspections.reports.contents import ReportContents, report_number
from inspections.reports.fonts import in_dejavu, needs_readers_fonts
from inspections.reports.letterhead import letterhead
from inspections.reports.typesetting import format_amount, format_time, format_user
from inspections.standards.processes import find_process
from inspections.storage.summaries import PowerSummary

TONES: dict[str, str] = {WeldStatus.ACCEPTED: "good", WeldStatus.CONCESSION: "attention"}


def opening(contents: ReportContents) -> Iterator[Flowable]:
    weld = contents.weld
    about = [
        ts.text("Weld inspection report", ts.STRONG),
        ts.text(f"Report no. {report_number(weld)}\nRevision: {contents.revision}"),
    ]
    yield letterhead(contents.letterhead, about)
    yield ts.text(f"Weld {weld.code}", ts.TITLE)
    yield ts.text(f"Specimen {weld.specimen} · Project {weld.project}", ts.LABEL)
    if needs_readers_fonts(codes := f"{weld.project} / {weld.specimen} / {weld}"):
        yield ts.text(f"Where a PDF reader lacks East Asian fonts: {in_dejavu(codes)}", ts.NOTE)
    if weld.is_void:
        yield ts.box("bad", "Void", [weld.removed_reason, "This report releases nothing."])
    else:
        yield _verdict_box(contents, weld.verdict) if weld.verdict else _draft_box(contents)
    if simulated := contents.simulated:
        yield ts.box("simulated", "Simulated data", simulated)


def _verdict_box(contents: ReportContents, verdict: Verdict) -> Flowable:
    weld = contents.weld
    lines = [
        f"Inspected to {verdict.standard}, level {verdict.level}, "
        f"by {format_user(verdict.created_by)} on {format_time(verdict.created_at)}.",
        verdict.remark and f"Remark: {verdict.remark}",
        verdict.concession and f"Concession: {verdict.concession}",
        *(f"Waived by the concession: {each}" for each in verdict.waived),
    ]
    if verdict.repair:
        lines.append(f"The repair is weld {_with_status(verdict.repair)}. It has its own report.")
    lines += [f"Note: {each}" for each in cautions(contents.evidence)]
    tone = "attention" if weld.status == WeldStatus.REPAIRED else TONES.get(weld.status, "bad")
    return ts.box(tone, f"Verdict: {weld.get_status_display().lower()}", lines)


def _draft_box(contents: ReportContents) -> Flowable:
    lines = [f"Status: {contents.weld.get_status_display().lower()}. This report releases nothing."]
    if last := next((each for each in contents.verdicts if not hasattr(each, "withdrawal")), None):
        lines.append(
            f"“{last}” of {format_time(last.created_at)} predates a change to the evidence."
        )
    lines += [*obstacles(contents.evidence), *cautions(contents.evidence)]
    return ts.box("attention", "Draft: verdict pending", lines)


def _with_status(weld: Weld | None) -> str:
    return f"{weld} ({weld.get_status_display().lower()})" if weld else ""


def identity(contents: ReportContents) -> Iterator[Flowable]:
    weld, limits = contents.weld, contents.weld.limits()
    process = limits["process"] and find_process(str(limits["process"]))
    welder, procedure = weld.welder, weld.procedure
    derived = " (π × diameter)" if weld.length_from_diameter else ""
    yield from ts.heading("Identity")
    joint = {label: " / ".join(texts) for _, label, texts in weld.joint_facts()}
    facts = {
        "Project": _described(weld.project.code, weld.project.name),
        "Specimen": weld.specimen.code,
        "Material": weld.specimen.material or "–",
        "Outside diameter": format_amount(weld.diameter_mm, "mm"),
        "Thickness": format_amount(weld.wall_mm, "mm") or "–",
        "Length": format_amount(weld.length_mm, "mm") + derived or "–",
        **joint,
        "Process, ISO 4063": str(process or "–"),
        "WPS": _described(procedure.code, procedure.description) if procedure else "–",
        "Welder": _described(welder.stamp, welder.name)
        if welder and not weld.passes.all()
        else stamps_of(weld) or "–",
        "Welded on": str(weld.welded_on or "–"),
        **{f"{name} limits": text for name, text in ranges_in_words(limits).items()},
        "Repair of": weld.repair_of.code if weld.repair_of else "",
        "Repaired by": ", ".join(map(_with_status, contents.evidence.repairs)),
    }
    yield ts.facts_in_two_columns(facts.items())
    if cells := weld.own_cells():
        yield ts.facts_in_two_columns(cells)
    if weld.remark:
        yield ts.facts([("Remark", weld.remark)])


def _described(code: str, description: str) -> str:
    return f"{code} ({description})" if description else code


def inspections(contents: ReportContents) -> Iterator[Flowable]:
    evidence = contents.evidence
    rows: list[list[ts.Cell]] = []
    for method in Method:
        is_required, recordings = method in evidence.required, evidence.recordings_by(method)
        lead = [method.long_name, "Yes" if is_required else "No"]
        entered = (each for each in evidence.examinations if each.entered and each.method == method)
        rows += ([*lead, *_entered(each)] for each in entered)
        is_expected = is_required or method in (Method.UT, Method.RT)
        if (recordings or is_expected) and (result := _result(evidence, method, recordings)):
            days = {timezone.localdate(each.recorded_at) for each in recordings if each.recorded_at}
            names = ts.text("\n".join(each.name for each in recordings), ts.LABEL)
            rows.append([*lead, str(max(days, default="–")), "–", "–", [ts.text(result), names]])
    if marked := _indication_counts(evidence, "inspector"):
        rows.append(["Inspector's marks", "–", "–", "–", "–", marked])
    yield from ts.heading("Examinations")
    header = ["Method", "Required", "Date", "Examiner", "Report no.", "Result"]
    yield ts.table(header, rows, [33, 15, 20, 28, 23])


def _entered(examination: Examination) -> list[ts.Cell]:
    result = f"{examination.get_result_display()}, {examination.stretch}. {examination.remark}"
    return [
        str(examination.examined_on or "–"),
        examination.examiner or "–",
        examination.report_number or "–",
        ts.text(result, ts.STRONG if examination.result == Result.REJECT else ts.BODY),
    ]


def signatures(contents: ReportContents) -> Iterator[Flowable]:
    verdict = contents.weld.verdict
    examiners = dict.fromkeys(each.examiner for each in contents.evidence.examinations)
    names = {
        "Examiner": "\n".join(filter(None, examiners)),
        "Inspector": format_user(verdict.created_by) if verdict else "",
        "Client": "",
    }
    statement = f"They are for report {contents.reference}, with all its pages."
    yield ts.signatures(names, statement + " A draft releases nothing." * (verdict is None))


def _result(evidence: Evidence, method: Method, recordings: list[Recording]) -> str:
    """What a method found. Only a search that was carried through may say "no indication"."""
    if not recordings and not evidence.shortfall(method):
        return ""
    if not recordings:
        return "Not examined."
    runs = [each.result for each in recordings if each.result]
    sentences = [f"It {shortfall}."] if (shortfall := evidence.shortfall(method)) else []
    if rejected := evidence.is_rejected_by(method):
        sentences.append("It was reported as not acceptable.")
    if counts := _indication_counts(evidence, method):
        sentences.append(counts)
    elif not shortfall and not rejected:
        searched = any(run.searched for run in runs)
        sentences.append("No indication." if searched else recordings[0].traits.unsearched)
        if method == Method.RT and evidence.film_searches:
            sentences[-1] = f"None marked. {evidence.film_searches}"
    if covered := str(Coverage.of(recordings)):  # A scan may pass over only a part of the weld.
        sentences.append(f"Covers {covered}.")
    if not shortfall and (inconclusive := sum(not _is_conclusive(each) for each in recordings)):
        sentences.append(f"No conclusive analysis of {inconclusive} of the recordings.")
    sentences += filter(None, [one_side_only(sweeps_of(recordings))])
    if any(run.gaps for run in runs):
        sentences.append("Some stretches were not inspected.")
    logs = [summary for each in recordings if isinstance(summary := each.summary, PowerSummary)]
    if logs and (heat_input := evidence.weld.heat_input_kj_mm):
        estimated = any(log.speed_estimated for log in logs)
        sentences.append(f"Heat input {heat_input:.3g} kJ/mm{', estimated' * estimated}.")
    return " ".join(sentences)


def _is_conclusive(recording: Recording) -> bool:
    return recording.result is not None and not recording.result.inconclusive


def _indication_counts(evidence: Evidence, source: str) -> str:
    own = (each for each in evidence.indications if each.source == source)
    states = Counter(each.state_label.lower() for each in own)
    counts = ", ".join(f"{count} {state}" for state, count in sorted(states.items()))
    return counts and f"Indications: {counts}."

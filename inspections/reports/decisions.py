"""The report's sections on findings, reviews, verdicts and history."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from inspections.evidence.findings import Finding
from inspections.evidence.history import changes_in
from inspections.evidence.indication_table import COLUMNS, row_of
from inspections.evidence.machine_values import as_analysed
from inspections.models import AuditEvent, Indication, ReviewState, Run, Verdict
from inspections.reports import typesetting as ts
from inspections.reports.contents import ReportContents
from inspections.reports.typesetting import format_time, format_user
from inspections.standards.intervals import confidence_in_words
from inspections.templatetags.seamline import quantity

MAX_OVERVIEW_ROWS = 15  # The overview is for a glance. Every finding follows in full.


def overview(contents: ReportContents) -> Iterator[Flowable]:
    evidence = contents.evidence
    if evidence.examinations and not (evidence.recordings or contents.findings):
        return  # The examiners' own reports say what they found.
    yield from ts.heading("Findings", room_mm=25)
    if not contents.findings:
        yield ts.text(evidence.without_findings)
        return
    # If not all can be shown, the confirmed and the unreviewed come before the dismissed.
    numbered = sorted(
        enumerate(contents.findings, 1), key=lambda each: each[1].state == ReviewState.DISMISSED
    )
    rows = [
        [str(number), _extent(finding), _types(finding), _state(finding), finding.agreement]
        for number, finding in numbered[:MAX_OVERVIEW_ROWS]
    ]
    yield ts.table(["No.", "Place", "Type", "Review", "Methods"], rows, [10, 38, 34, 22])
    if len(numbered) > MAX_OVERVIEW_ROWS:
        yield ts.text(f"All {len(numbered):,} findings follow in full.", ts.NOTE)


def _state(finding: Finding) -> str:
    """With a word of warning if the latest analysis bears out none of its indications."""
    labels = dict.fromkeys(each.outdated_label for each in finding.indications)
    state = finding.indications[0].state_label if finding.state == ReviewState.DISMISSED else ""
    return ". ".join([state or finding.state.label, *(() if "" in labels else labels)])


def _extent(finding: Finding) -> str:
    if finding.geometry:
        return "root and cap"
    if finding.extent_mm is None:
        return "not placed on the seam"
    about = "≈ " * any(each.estimated for each in finding.indications)
    return f"{about}{finding.extent_mm[0]:.1f}–{finding.extent_mm[1]:.1f} mm"


def _types(finding: Finding) -> str:
    """A dismissed suggestion names the finding only if all of it was dismissed."""
    standing = [each for each in finding.indications if each.state != ReviewState.DISMISSED]
    typed_first = sorted(standing or finding.indications, key=lambda each: not each.defect)
    return ", ".join(dict.fromkeys(each.type_name for each in typed_first)).capitalize()


def echoes(contents: ReportContents) -> Iterator[Flowable]:
    """The table of an ultrasonic report. Root and cap, and what was dismissed, are not in it."""
    found = (each for finding in contents.findings for each in finding.indications)
    rows: list[list[ts.Cell]] = []
    for row in (row_of(each) for each in found if each.is_echo and each.stands):
        echo = row.indication
        technique = "TOFD" if echo.details.get("technique") == "tofd" else "–"
        seen_from = f"skew {echo.skew_deg:g}" if echo.skew_deg else technique
        name = [contents.labels[echo.pk], echo.type_name, seen_from]
        rows.append([*name, *row.figures, row.sized_by, echo.state_label])
        for figures in row.machine:
            rows.append(
                [ts.text(each, ts.LABEL) for each in ("", "as analysed", "", *figures, "", "")]
            )
    if rows:
        yield from ts.heading("Ultrasonic indications", room_mm=30)
        header = ["No.", "Type", "From", *COLUMNS, "Sized by", "Review"]
        yield ts.table(header, rows, [9, 30, 17, 16, 14, 12, 13, 13, 17, 18])
        yield ts.text(
            "In millimetres. Depth is of the middle, from the scanned surface; offset is from the "
            "centre line. Level is from the reference reflector or, with none, of screen height.",
            ts.NOTE,
        )


def findings(contents: ReportContents) -> Iterator[Flowable]:
    if not contents.findings:
        return
    yield from ts.heading("Indications and their reviews", room_mm=80)
    yield ts.text(
        "Indications of one flaw are one finding. Depth is from the scanned "
        "surface, and offset from the weld's centre line. ≈ marks an estimated position.",
        ts.NOTE,
    )
    for number, finding in enumerate(contents.findings, 1):
        yield from ts.heading(f"Finding {number}: {_extent(finding)}", ts.TOPIC, room_mm=50)
        yield ts.text(finding.agreement, ts.NOTE)
        rows = [
            [contents.labels[each.pk], _position(each), _description(each), _reviews(each)]
            for each in finding.indications
        ]
        yield ts.table(["No.", "Place", "Indication", "Review"], rows, [12, 34, 82])


def _position(indication: Indication) -> str:
    figures = {
        "Depth": (indication.depth_mm, "1 mm"),
        "Offset": (indication.offset_mm, "1 mm"),
        "Width": (indication.width_mm, "1 mm"),
        "Height": (indication.height_mm, "1 mm"),
        "Ligament": (indication.ligament_mm, "1 mm"),
        "Level": (indication.level_db, "1 dB"),
        "Amplitude": (indication.amplitude_percent, "0 %"),
    }
    known = (f"{name} {quantity(*each)}" for name, each in figures.items() if each[0] is not None)
    return "\n".join([indication.extent, *known])


def _description(indication: Indication) -> list[Flowable]:
    name = indication.type_name + (
        indication.iso_code and f", ISO 6520-1 no. {indication.iso_code}"
    )
    sentences = [indication.evidence]
    if indication.machine:
        sentences.insert(0, f"Sized by the inspector. As analysed: {as_analysed(indication)}.")
    if indication.outdated:
        sentences.append(f"{indication.outdated_label}. {indication.outdated}")
    if indication.cause and indication.is_signal:
        sentences.append(f"Likely cause: {indication.cause}")
    elif indication.cause and not (indication.geometry or indication.defect):
        sentences.append(indication.cause)  # Why it has no type.
    if indication.suggested_defect:
        lead = "Reported as" if indication.is_reported else "Suggested"
        confidence = (
            ""
            if indication.confidence is None
            else f", confidence {confidence_in_words(indication.confidence)}"
        )
        sentences.append(
            f"{lead}: {indication.get_suggested_defect_display().lower()}{confidence}."
        )
    origin = [
        indication.get_source_display(),
        indication.recording and indication.recording.name,
        f"run {indication.run_id}" if indication.run_id else f"marked by {indication.created_by}",
        indication.simulated and "simulated",
    ]
    return [
        ts.text(name, ts.STRONG),
        *(ts.text(each) for each in sentences if each),
        ts.text(" · ".join(map(str, filter(None, origin))), ts.LABEL),
    ]


def _reviews(indication: Indication) -> list[Flowable]:
    """The latest first, which is the one that counts."""
    blocks: list[Flowable] = []
    for review in reversed(indication.reviews.all()):
        action = review.get_action_display()
        if review.defect:
            action += f" as {review.get_defect_display().lower()}"
        blocks.append(
            ts.text(f"Earlier: {action.lower()}") if blocks else ts.text(action, ts.STRONG)
        )
        if review.reason:
            blocks.append(ts.text(review.reason))
        basis = review.get_basis_display().lower()
        by = f"{format_user(review.created_by)}, {format_time(review.created_at)}, on {basis}"
        blocks.append(ts.text(by, ts.LABEL))
    return blocks or [ts.text("Unreviewed", ts.STRONG)]


def verdicts(contents: ReportContents) -> Iterator[Flowable]:
    if contents.verdicts:
        yield from ts.heading("Verdicts and their evidence", room_mm=50)
    for verdict in contents.verdicts:
        stands = "current" if verdict.pk == contents.weld.verdict_id else "superseded"
        if withdrawal := getattr(verdict, "withdrawal", None):
            stands = "withdrawn"
        yield from ts.heading(f"{verdict} ({stands})", ts.TOPIC)
        yield ts.facts(
            [
                (
                    "Given by",
                    f"{format_user(verdict.created_by)}, {format_time(verdict.created_at)}",
                ),
                ("Mistake", str(withdrawal or "")),
                ("Remark", verdict.remark),
                ("Concession", verdict.concession),
                ("Waived", "\n".join(verdict.waived)),
                ("Based on", "\n".join(_basis(verdict)) or "No examination or recording."),
            ]
        )


def _basis(verdict: Verdict) -> Iterator[str]:
    yield from (str(each) for each in verdict.examinations.all() if each.entered)
    for recording in verdict.recordings.all():
        runs = [_run(run) for run in verdict.runs.all() if run.recording_id == recording.pk]
        analyses = "; ".join(runs) or "no finished analysis"
        yield f"{recording.get_kind_display()} {recording.name}: {analyses}"


def _run(run: Run) -> str:
    return f"run {run.pk}, Seamline {run.version}" + (f", model {run.model}" if run.model else "")


def history(contents: ReportContents) -> Iterator[Flowable]:
    if contents.events:
        rows = [
            [format_time(each.created_at), format_user(each.created_by), _event(each)]
            for each in contents.events
        ]
        yield from ts.heading("History", room_mm=50)
        yield ts.table(["When", "Who", "What"], rows, [38, 30])


def _event(event: AuditEvent) -> list[Flowable]:
    changes = "; ".join(map(str, changes_in(event)))
    return [ts.text(event.summary), *([ts.text(changes, ts.LABEL)] if changes else [])]

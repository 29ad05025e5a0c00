"""A table of X-ray results reaches each weld that it names, within its own project."""

from collections import defaultdict
from dataclasses import replace

from django.db.models import Q
from django.template.defaultfilters import pluralize

from acquisition.ingest.intake import listed, printable
from acquisition.ingest.reading import storing
from acquisition.ingest.reading.table_jobs import job_name, own_jobs
from analysis.jobs.claims import finishing
from inspections.models import Action, Recording, Upload, Weld
from inspections.search.weld_names import NoSuchWeld, find_weld
from inspections.storage.measurements import FilmReport, FilmResult, NeedsInput
from inspections.storage.outcomes import Progress
from inspections.storage.recordings import measurement_of
from inspections.workflow import audit
from inspections.workflow.changes import changing
from inspections.workflow.turns import in_turns

PROMPT_WELDS = 50  # A table's further welds are analysed in bulk, so that they hold up no new file.
SAME_PLACE_DIGITS = 2  # Saving a table anew, or in inches, may change a place by less than 0.01 mm.
EXTRACTED = "The file holds more than this project's rows. Only those were taken from it."


def note_table(upload: Upload, *, has_foreign_rows: bool = True) -> None:
    """Until all its rows are known to be the project's, a table is kept from the project."""
    upload.is_table, upload.has_foreign_rows = True, has_foreign_rows
    Upload.objects.filter(pk=upload.pk).update(is_table=True, has_foreign_rows=has_foreign_rows)


def deliver(report: FilmReport, upload: Upload, progress: Progress) -> None:
    """Rows that fit no weld stop the upload, after all others have been delivered.

    Its error goes into histories and reports, so only the question's own form names such rows.
    """
    note_table(upload)
    if upload.project_id is None:
        raise NeedsInput(
            "It holds X-ray results. Assign it to their project in the inbox.", need="project"
        )
    jobs = own_jobs(report, upload)
    own = [row for row in report.results if jobs[job_name(row.job)]]
    by_weld, unmatched = _by_weld(own, upload, progress)
    # A reader's notes tell of what it left unread, such as other sheets, and may quote it.
    if unmatched or len(own) < len(report.results) or report.provenance.notes:
        report = replace(report, provenance=replace(report.provenance, notes=(EXTRACTED,)))
    else:
        note_table(upload, has_foreign_rows=False)

    for index, (weld, rows) in enumerate(in_turns(by_weld.items())):
        progress(0.2 + 0.8 * index / len(by_weld), f"Weld {index + 1:,} of {len(by_weld):,}")
        _deliver_rows(report, rows, upload, weld, in_bulk=index >= PROMPT_WELDS)

    if question := _question(jobs, unmatched, reached=len(by_weld)):
        _leave_judged_weld(upload)
        raise question
    with finishing(upload):
        changed = list(dict(upload.recordings.values_list("weld", "weld__code")).values())
        summary = f"{upload} gave new X-ray results to {listed(changed, 10) or 'no weld'}"
        if upload.weld and upload.weld not in by_weld:
            summary += f". It has no row for {upload.weld}"
        if len(own) < len(report.results):
            summary += ". Its rows of other jobs were passed over"
        audit.record(None, upload, summary)


def _by_weld(
    rows: list[FilmResult], upload: Upload, progress: Progress
) -> tuple[dict[Weld, list[FilmResult]], dict[str, str]]:
    """The rows of each weld, and what is wrong with each name that fits none."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[printable(row.specimen), printable(row.weld)].append(row)
    by_weld: dict[Weld, list[FilmResult]] = defaultdict(list)
    unmatched = {}
    for index, ((specimen, code), named) in enumerate(by_name.items()):
        progress(0.2 * index / len(by_name), "Finding the welds")
        name = " / ".join(filter(None, (specimen, code))) or "(no weld)"
        try:
            by_weld[_weld_for(upload, name, specimen, code)] += named
        except NoSuchWeld as error:
            unmatched[name] = f"{_rows(named)}: {error}"
    return by_weld, unmatched


def _weld_for(upload: Upload, name: str, specimen: str, code: str) -> Weld:
    welds = Weld.objects.standing().filter(project=upload.project_id)
    if chosen := welds.filter(pk=upload.weld_names.get(name)).first():
        return chosen
    # Many specimens may have a W1. The one that the table was dropped on is meant, and stays
    # meant if the table is moved.
    if upload.weld and not specimen and code in ("", upload.weld.code):
        upload.weld_names[name] = upload.weld.pk
        Upload.objects.filter(pk=upload.pk).update(weld_names=upload.weld_names)
        return upload.weld
    return find_weld(welds, code, specimen)


def _deliver_rows(
    report: FilmReport, rows: list[FilmResult], upload: Upload, weld: Weld, *, in_bulk: bool
) -> None:
    """Give the weld those rows that it does not have yet."""
    with changing(weld.pk, upload.created_by, even_void=True) as change:
        # What was withdrawn from an earlier attempt at this upload stays withdrawn.
        others = Q(uploads__is_table=True, withdrawn_at=None)
        if not (upload.simulated or report.provenance.simulated):
            others &= Q(simulated=False)
        for earlier in weld.recordings.filter(Q(uploads=upload) | others).distinct():
            rows = _without(rows, earlier)
        if not rows:
            return
        rows.sort(key=lambda row: row.row)
        recording = storing.draft(replace(report, results=tuple(rows)), upload, weld)
        recording.details["Rows of the table"] = ", ".join(str(row.row) for row in rows)
        if weld != upload.weld:
            change.record(upload, f"Uploaded {upload}, which names it", action=Action.UPLOAD)
        storing.add(recording, [upload], in_bulk=in_bulk)


def _without(rows: list[FilmResult], earlier: Recording) -> list[FilmResult]:
    """Leave out what an earlier table said, however this one spells, orders or numbers it."""
    remarks: dict[object, list[str]] = defaultdict(list)
    with measurement_of(earlier) as report:
        for row in report.results:
            remarks[_statement(row)].append(_remark(row))
    new = []
    # A row with no remark repeats any, so it chooses last.
    for row in sorted(rows, key=lambda row: not _remark(row)):
        said = remarks[_statement(row)]
        if _remark(row) in said:
            said.remove(_remark(row))
        elif said and not _remark(row):
            said.pop()
        else:
            new.append(row)
    return new


def _statement(row: FilmResult) -> object:
    places = (
        place and tuple(round(end, SAME_PLACE_DIGITS) for end in place)
        for place in (row.extent_mm, row.examined_mm)
    )
    return *places, row.iso_code, row.acceptable


def _remark(row: FilmResult) -> str:
    return " ".join(row.remark.casefold().split())


def _question(
    jobs: dict[str, bool | None], unmatched: dict[str, str], *, reached: int
) -> NeedsInput | None:
    so_far = f"Its results went to {reached:,} weld{pluralize(reached)}. " if reached else ""
    if unknown := [job for job, is_own in jobs.items() if is_own is None]:
        return NeedsInput(
            f"{so_far}Some rows are under a job that is not this project's code or name. "
            "Say which jobs are this project's.",
            need="jobs",
            context={"jobs": unknown},
        )
    if unmatched:
        return NeedsInput(
            f"{so_far}Some rows fit no weld of this project. Say which welds they are, or "
            "add those and try again. If they are another job's, an inspector can set them aside.",
            need="weld_names",
            context={"names": list(unmatched.items())},
        )
    return None


def _leave_judged_weld(upload: Upload) -> None:
    """Rows of other welds must not cost this one its verdict, so they wait in the inbox."""
    with changing(upload.weld_id, None) as change:
        if upload.weld_id and change.weld.held_verdict_id:
            summary = f"{upload} waits in the inbox, with rows that fit no weld"
            audit.record(None, upload, summary)
            upload.weld = None
            Upload.objects.filter(pk=upload.pk).update(weld=None)


def _rows(results: list[FilmResult]) -> str:
    rows = listed([str(result.row) for result in results])
    failed = any(result.acceptable is False for result in results)
    return f"Row{'s' * (len(results) > 1)} {rows}{' (not acceptable)' * failed}"

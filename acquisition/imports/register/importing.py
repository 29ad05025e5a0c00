"""The job that tries a register out, and later carries out what the dry run showed."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from acquisition.imports.register import saving
from acquisition.imports.register.planning import Planner
from acquisition.imports.register.steps import Action, Step
from acquisition.readers.options import ReadOptions
from acquisition.readers.recognition import prefix_errors, read_sheets
from acquisition.readers.register import Entry, Register, read_register
from analysis.jobs.claims import finishing
from inspections.accounts.access import Person, account
from inspections.exports.examinations import Examinations
from inspections.exports.welds import Welds
from inspections.models import Project, Role
from inspections.models.register_imports import RegisterImport
from inspections.storage import files
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import Progress
from inspections.workflow import audit, jobs, own_columns

MAX_BYTES = 20 * 2**20
BATCH_ROWS = 500  # Planned together. They are saved in as many transactions as their time needs.
DETAILED_ROWS = 1000  # Past these, a new weld is listed without its values, as nobody reads on.

Row = dict[str, Any]


def check_size(file: "File[Any]") -> None:
    if (file.size or 0) > MAX_BYTES:
        raise ValidationError(
            f"The limit is {MAX_BYTES // 2**20} MiB. Save the list alone, as CSV."
        )


def start(
    project: Project,
    file: UploadedFile,
    user: Person,
    *,
    dry_run: bool = True,
    options: Mapping[str, Any] | None = None,
) -> RegisterImport:
    job = RegisterImport(project=project, file=files.keep_copy(file), name=str(file.name))
    job.created_by, job.options = account(user), dict(options or {})
    if not dry_run:
        job.confirmed_at, job.confirmed_by = timezone.now(), job.created_by
    job.save()
    jobs.submit(job)
    return job


def import_register(job: RegisterImport, progress: Progress) -> None:
    """A job that was cut short finds its earlier rows in place when it runs again."""
    progress(0, "Reading the list")
    user = job.confirmed_by or job.created_by
    assert user is not None, "A register is always sent by a person."
    register = _read(job)
    planner = Planner(job.project, user, register)
    if planner.role < Role.OPERATOR:
        raise MeasurementError(f"{user} may no longer add welds to {job.project}.")
    _add_headings(job, [*register.own_headings, *planner.material_headings(register.entries)])

    entries, rows = register.entries, list[Row]()
    importer = _Importer(job, planner, user)
    for first in range(0, len(entries), BATCH_ROWS):
        batch = entries[first : first + BATCH_ROWS]
        for row in importer.carry_out(batch) if job.confirmed_at else importer.try_out(batch):
            if len(rows) % 100 == 0:
                progress(len(rows) / len(entries), f"Row {len(rows) + 1:,} of {len(entries):,}")
            rows.append(row)

    with finishing(job):
        job.rows, job.notes = rows, register.notes
        job.need_context = {"questions": [asdict(each) for each in register.questions]}
        job.save()
        if job.confirmed_at:
            audit.record(user, job, f"Imported the weld log {job}")


def _read(job: RegisterImport) -> Register:
    options = dict(job.options)
    answers = options.pop("answers", {})
    with files.local_path(job.file).open("rb") as file, prefix_errors(job.name):
        return read_register(
            read_sheets(file),
            ReadOptions(**options),
            answers=answers,
            exported={*Welds.columns, *Examinations.columns},
            own=job.project.own_columns,
            stamps=list(job.project.welders.values_list("stamp", flat=True)),
        )


def _add_headings(job: RegisterImport, headings: list[str]) -> None:
    """They come first, so that the project has them in the list's order."""
    try:
        if job.confirmed_at:
            with transaction.atomic():
                own_columns.add_headings(job.project, headings)
        else:
            own_columns.with_headings(job.project.own_columns, headings)
    except ValidationError as error:
        raise MeasurementError(error.messages[0]) from error


class _Importer:
    def __init__(self, job: RegisterImport, planner: Planner, user: Person) -> None:
        self.job, self.planner, self.saver = job, planner, saving.Saver(job.project, user)
        self.shown = {row["line"]: row for row in job.rows} if job.confirmed_at else {}
        self.count = 0

    def try_out(self, entries: list[Entry]) -> Iterator[Row]:
        self.planner.load(entries)
        return (self._row(self.planner.plan(entry)) for entry in entries)

    def carry_out(self, entries: list[Entry]) -> Iterator[Row]:
        """Rows are planned outside the transaction. If one then fails, each goes by itself."""
        self.planner.known.clear()  # They are stored by now, and may have been edited since.
        self.planner.load(entries)
        steps, done = [self._plan(entry) for entry in entries], 0
        try:
            for step in self.saver.save(steps):
                done += 1
                yield self._row(step)
        except saving.FAILURES as error:
            if len(entries) == 1:
                yield self._row(saving.refused(steps[0], error))
            else:
                for entry in entries[done:]:
                    yield from self.carry_out([entry])

    def _plan(self, entry: Entry) -> Step:
        """Refuse what the dry run refused, and replace no value that it did not show."""
        if (shown := self.shown.get(entry.line)) is None:
            return self.planner.plan(entry)
        if shown["action"] == Action.REFUSE:
            return Step(entry, Action.REFUSE, shown["reasons"])
        return self.planner.plan(entry, shown["changes"])

    def _row(self, step: Step) -> Row:
        self.count += 1
        return step.as_json(in_detail=self.count <= DETAILED_ROWS) | self._done_earlier(step)

    def _done_earlier(self, step: Step) -> Row:
        """What an attempt that was cut off did with a row that is unchanged now."""
        since, weld = self.job.confirmed_at, step.weld
        if not (since and weld and step.action == Action.KEEP and weld.updated_at >= since):
            return {}
        if shown := self.shown.get(step.entry.line):
            return {"action": shown["action"], "changes": shown["changes"]}
        return {"action": Action.MAKE} if weld.created_at >= since else {}

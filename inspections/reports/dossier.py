"""A dossier: the reports, tables and original files of a specimen or a project, as one zip."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import metadata
from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from inspections.evidence.snapshot import by_weld
from inspections.exports import formats
from inspections.exports.examinations import Examinations
from inspections.exports.extracts import extract_chunks, extract_name
from inspections.exports.indications import Indications
from inspections.exports.profiles import Profiles
from inspections.exports.table import Row, spell
from inspections.exports.welds import Welds
from inspections.models import (
    Attachment,
    JobStatus,
    Pass,
    Recording,
    Specimen,
    StoredFile,
    Upload,
    Weld,
)
from inspections.models.attachments import AttachmentQuerySet
from inspections.reports.archive import Member, zip_chunks
from inspections.reports.contents import ReportContents
from inspections.reports.document import pdf_of
from inspections.reports.file_names import Folder
from inspections.search.sorts import BY_SPECIMEN
from inspections.storage.files import open_stored
from inspections.storage.outcomes import Progress, no_progress

CHUNK_BYTES = 1 << 20
WELDS_AT_ONCE = 50  # They share their queries, and are in memory together.
CONTENTS_COLUMNS = ["path", "project", "specimen", "weld", "original_name", "size_bytes", "note"]
README = """\
Inspection dossier: {subject}
Written by Seamline {version} at {time}

welds/SPECIMEN/WELD/report.pdf   The weld's report. While its verdict is pending it is a draft.
welds/SPECIMEN/WELD/originals/   What the instruments wrote, byte for byte. Withdrawn files are
                                 named in the report, but are not here. Of a table of X-ray results
                                 that covers other jobs too, there is an extract.
welds/SPECIMEN/WELD/attachments/ Reports, certificates and photographs of the weld.
specimens/ welders/ procedures/  The attachments of those that these welds name.
tables/                          Welds, examinations, indications and profiles. Times are in UTC.
contents.csv                     Each file's weld and original name. Names here are plain ASCII.
SHA256SUMS                       Checksums. Those of originals are from the day they arrived.

To check every file, run this in the folder that holds SHA256SUMS:

    sha256sum -c SHA256SUMS
"""


def dossier_chunks(
    subject: str, welds: QuerySet[Weld], progress: Progress = no_progress
) -> Iterator[bytes]:
    share, step = 0.0, ""

    def note(*state: Any) -> None:
        nonlocal share, step
        share, step = state
        progress(share, step)

    for chunk in zip_chunks(_members(subject, welds, note)):
        progress(share, step)  # One large original may take minutes.
        yield chunk


def _members(subject: str, welds: QuerySet[Weld], progress: Progress) -> Iterator[Member]:
    version, time = metadata.version("seamline"), formats.iso_time(timezone.now())
    yield Member(
        "README.txt", [README.format(subject=subject, version=version, time=time).encode()]
    )

    contents: list[Row] = []
    top = Folder("welds")
    specimens: dict[int, Folder] = {}
    ids = list(welds.order_by(*BY_SPECIMEN).values_list("pk", flat=True))
    for start in range(0, len(ids), WELDS_AT_ONCE):
        batch = ReportContents.of_each(ids[start : start + WELDS_AT_ONCE])
        others = by_weld([each.weld for each in batch], _other_uploads())
        for done, record in enumerate(batch, start):
            tick = partial(progress, done / (len(ids) + 1), f"Weld {done + 1:,} of {len(ids):,}")
            tick()
            weld = record.weld
            if weld.specimen_id not in specimens:
                specimens[weld.specimen_id] = Folder(top.add(weld.specimen.code))
            path = specimens[weld.specimen_id].add(weld.code)
            yield from _weld_members(record, others[weld.pk], path, contents, tick)

    for name in ("specimen", "welder", "procedure"):
        theirs = Q((f"{name}__in", welds.values(name)))
        if name == "welder":
            theirs |= Q(
                welder__in=Pass.objects.standing().filter(weld__in=welds.values("pk")).values(name)
            )
        named = Attachment.objects.filter(theirs)
        yield from _owners_members(named.order_by(name, "pk"), Folder(f"{name}s"), contents)

    progress(len(ids) / (len(ids) + 1), "Writing the tables")
    for table in (Welds, Examinations, Indications, Profiles):
        yield Member(f"tables/{table.name}.csv", formats.csv_chunks(table(welds)))
    rows = (spell(row, formats.CSV_SPELLING) for row in contents)
    yield Member("contents.csv", formats.csv_of(CONTENTS_COLUMNS, rows))


def _weld_members(
    record: ReportContents,
    others: list[Upload],
    path: str,
    contents: list[Row],
    tick: Callable[[], None],
) -> Iterator[Member]:
    """The weld's report and originals. Each is noted in `contents`."""
    weld = record.weld
    codes = weld.project.code, weld.specimen.code, weld.code
    report = pdf_of(record, lambda share, step: tick())  # It may have thousands of findings.
    contents.append([f"{path}/report.pdf", *codes, "", len(report), ""])
    yield Member(f"{path}/report.pdf", [report])

    originals = Folder(f"{path}/originals")
    for upload, own in _originals(record, others):
        simulated = any(each.simulated for each in own) if own else upload.simulated
        notes = ["simulated"] * simulated
        name, size_bytes, checksum = upload.name, upload.file.size_bytes, upload.file_id
        if not upload.is_private:
            member = Member(originals.add(name), _read(upload.file), checksum)
        elif own and upload.is_table:
            extract = b"".join(extract_chunks(own))
            member, size_bytes = (
                Member(originals.add(extract_name(upload)), [extract]),
                len(extract),
            )
            notes.append(f"this weld's rows, extracted from the original with SHA-256 {checksum}")
        else:
            why = "may hold other jobs' results" if upload.has_foreign_rows else "is not read yet"
            notes.append(f"left out, as it {why}; SHA-256 {checksum}")
            contents.append(["", *codes, name, size_bytes, "; ".join(notes)])
            continue
        contents.append([member.path, *codes, name, size_bytes, "; ".join(notes)])
        yield member

    attached = Folder(f"{path}/attachments")
    for attachment in record.attachments:
        yield from _attachment_member(attachment, attached, codes, contents)


def _owners_members(
    attached: AttachmentQuerySet, top: Folder, contents: list[Row]
) -> Iterator[Member]:
    """A folder for each specimen, welder or procedure that has attachments."""
    for owner, own in groupby(attached.standing().select_related("file"), attrgetter("owner")):
        folder = Folder(top.add(str(owner)))
        codes = owner.project.code, owner.code if isinstance(owner, Specimen) else "", ""
        for attachment in own:
            yield from _attachment_member(attachment, folder, codes, contents)


def _attachment_member(
    attachment: Attachment, folder: Folder, codes: tuple[str, str, str], contents: list[Row]
) -> Iterator[Member]:
    stored, notes = attachment.file, ["simulated"] * attachment.simulated
    if attachment.examination:
        notes.append(f"of the examination {attachment.examination}")
    if attachment.is_private:
        notes.append(f"left out, as it may hold other jobs' results; SHA-256 {stored.sha256}")
    path = "" if attachment.is_private else folder.add(attachment.name)
    contents.append([path, *codes, attachment.name, stored.size_bytes, "; ".join(notes)])
    if path:
        yield Member(path, _read(stored), stored.sha256)


def _other_uploads() -> QuerySet[Upload]:
    """A weld's files that are neither recordings nor attachments: corrections, and the unread."""
    of_its_weld = {"weld": OuterRef("weld")}
    return (
        Upload.objects.standing()
        .exclude(Exists(Recording.objects.filter(uploads=OuterRef("pk"), **of_its_weld)))
        .exclude(Exists(Attachment.objects.standing().filter(upload=OuterRef("pk"), **of_its_weld)))
        .exclude(is_table=True, status=JobStatus.DONE)  # It brought this weld nothing.
        .select_related("file")
    )


def _originals(
    record: ReportContents, others: list[Upload]
) -> list[tuple[Upload, list[Recording]]]:
    """The weld's files, each with those of its standing recordings that came from it."""
    found: dict[Upload, list[Recording]] = {upload: [] for upload in others}
    for recording in record.evidence.recordings:
        for upload in recording.uploads.all():
            found.setdefault(upload, []).append(recording)
    own = (each for each in found.items() if each[0].project_id == record.weld.project_id)
    return sorted(own, key=lambda each: each[0].pk)


def _read(stored: StoredFile) -> Iterator[bytes]:
    with open_stored(stored) as file:
        yield from file.chunks(CHUNK_BYTES)

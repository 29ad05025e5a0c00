"""Files that a worker prepares for one person: asking, making, handing out and expiring."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import storages
from django.db import transaction
from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone

from inspections.accounts.access import Person, account, visible
from inspections.models import UNDER_WAY, JobStatus, Project, Weld
from inspections.models.paper import KEPT_FOR, Download
from inspections.reports.selection import Selection
from inspections.storage import files
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import Progress
from inspections.workflow import jobs

MAX_PENDING, MAX_KEPT = 3, 10  # For each person, so that nobody fills the queue or the disk.
PENDING = Q(status__in=UNDER_WAY)


@transaction.atomic
def ask_for(document: str, selection: Selection, user: Person) -> Download:
    """Queue it, unless the same is on its way. Raises ValidationError."""
    selection.check(document)
    own, query = Download.objects.filter(created_by=account(user)), selection.query.urlencode()
    for same in own.filter(PENDING, document=document, query=query):
        if is_open_to(same, user):
            return same
    if own.filter(PENDING).count() >= MAX_PENDING:
        raise ValidationError(
            f"{MAX_PENDING} of your downloads are being made. Wait for one, or discard it."
        )
    for oldest in own.exclude(PENDING).order_by("-pk")[MAX_KEPT - 1 :]:
        oldest.delete()
    projects = list(selection.welds.order_by().values_list("project", flat=True).distinct())
    download = Download.objects.create(
        project_id=projects[0] if len(projects) == 1 else None,
        project_ids=projects,
        document=document,
        query=query,
        subject=selection.subject,
        created_by=account(user),
    )
    jobs.submit(download)
    return download


def is_open_to(download: Download, user: Person) -> bool:
    """Only to its maker, until it expires, and while they may see every project in it."""
    is_expired = download.expires_at and download.expires_at < timezone.now()
    if is_expired or download.created_by_id != user.pk or not user.is_active:
        return False
    projects = visible(user, Project).filter(pk__in=download.project_ids)
    return projects.count() == len(download.project_ids)


def selection_of(download: Download) -> Selection:
    welds = Weld.objects.filter(project__in=download.project_ids)
    return Selection(QueryDict(download.query), welds)


def make(download: Download, progress: Progress) -> int:
    """Write its file into storage, and return the size."""
    from inspections.reports.writing import write  # reportlab and its fonts are slow to load.

    if not (download.created_by and is_open_to(download, download.created_by)):
        raise MeasurementError("Whoever asked for it may no longer see these welds.")
    with files.scratch() as path:
        try:
            with path.open("wb") as file:
                write(download.document, selection_of(download), file, progress)
        except ValidationError as error:
            raise MeasurementError(" ".join(error.messages)) from error
        size_bytes = path.stat().st_size
        files.put_as(path, download.stored_name)
    return size_bytes


def open_file(download: Download) -> "File[bytes] | None":
    """None if it is not made, or no longer there, as after a backup was restored."""
    if download.status == JobStatus.DONE:
        with suppress(FileNotFoundError):
            return storages["default"].open(download.stored_name)
    return None


def clear_expired() -> None:
    """Forget the downloads whose time is up, and delete every file that has no download."""
    Download.objects.filter(finished_at__lt=timezone.now() - KEPT_FOR).delete()
    storage = storages["default"]
    with suppress(FileNotFoundError):  # Nobody has asked for one yet.
        # Listed before the rows are read, so that a file that is being stored is never taken.
        stored = {f"{Download.FOLDER}/{name}" for name in storage.listdir(Download.FOLDER)[1]}
        for name in stored - {each.stored_name for each in Download.objects.all()}:
            with suppress(PermissionError):  # Windows keeps a file while it is being sent.
                storage.delete(name)

"""Find the upload that was made of a watched file before it grew or was renamed."""

import hashlib
import os
from collections.abc import Collection
from pathlib import Path

from django.db.models import QuerySet

from acquisition.ingest.intake import printable
from acquisition.watch.folder import begins_with, checksums_of_beginnings
from inspections.models import Project, StoredFile, Upload
from inspections.models.intake import WatchedFile
from inspections.storage import files

PATHS_A_QUERY = 500


def key_of(path: Path) -> str:
    """The key of its WatchedFile."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()


def source_of(path: Path, folder: Path) -> str:
    return printable(path.relative_to(folder).as_posix())


class EarlierUploads:
    def __init__(self, folder: Path, project: Project | None) -> None:
        self._folder = folder
        # Not tables of X-ray results: each of their rows counts once, however it is sent.
        uploads = Upload.objects.standing().filter(corrects=None, is_table=False)
        uploads = uploads.filter(project=project) if project else uploads
        self._uploads: QuerySet[Upload] = (
            uploads.exclude(source="").select_related("file", "weld").order_by("-pk")
        )

    def taken_from(self, paths: Collection[Path]) -> list[Upload]:
        sources = [source_of(path, self._folder) for path in paths]
        return [
            upload
            for first in range(0, len(sources), PATHS_A_QUERY)
            for upload in self._uploads.filter(source__in=sources[first : first + PATHS_A_QUERY])
        ]

    def renamed_to(self, file: StoredFile) -> Upload | None:
        """The upload of these bytes from a path in this folder that no longer holds them."""
        return next(filter(self.has_left, self._uploads.filter(file=file)), None)

    def has_left(self, upload: Upload) -> bool:
        old = self._folder / upload.source
        was_here = WatchedFile.objects.filter(pk=key_of(old)).exists()
        return was_here and not begins_with(old, upload.file)


def beginnings_of(file: StoredFile, uploads: list[Upload]) -> list[Upload]:
    """Those of the uploads that are shorter than this file, and have its first bytes."""
    shorter = [each for each in uploads if each.file.size_bytes < file.size_bytes]
    if not shorter:
        return []
    sizes = {each.file.size_bytes for each in shorter}
    checksums = set(checksums_of_beginnings(files.local_path(file), sizes))
    return [each for each in shorter if each.file_id in checksums]

"""Write a backup, while the server may keep running."""

import hashlib
import os
import tempfile
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.management import CommandError
from django.utils import timezone
from rich.progress import Progress

from inspections.models import StoredFile
from inspections.storage import files
from seamline.operations import schema

from . import manifest, tables
from .manifest import FILE_TABLE, Manifest


def write_backup(target: Path, progress: Progress) -> Manifest:
    """The archive has its name only once it is whole. Only its owner may read it."""
    if target.exists() and (target.is_dir() or target.stat().st_size):
        raise CommandError(f"{target} exists already. Give the backup a name of its own.")
    descriptor, partial = tempfile.mkstemp(".partial", f"{target.name}.", target.parent)
    try:
        with open(descriptor, "w+b") as file:  # noqa: PTH123
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                written = _fill(archive, progress)
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(target)
    finally:
        Path(partial).unlink(missing_ok=True)
    files.sync_folder(target.parent)
    return written


def _fill(archive: ZipFile, progress: Progress) -> Manifest:
    loader = schema.read_migrations().loader
    migrations = tables.applied(loader)
    kept = tables.backed_up(tables.models_at(loader, migrations)) if migrations else {}
    if FILE_TABLE not in kept:
        raise CommandError(f"There is nothing to back up in {schema.describe_database()}.")

    made_at, contents = timezone.now(), {}
    with tables.snapshot():
        for label, table in progress.track(kept.items(), description="Records"):
            rows = 0
            with archive.open(manifest.table_member(label), "w", force_zip64=True) as member:
                for count, lines in tables.dump(table):
                    member.write(lines)
                    rows += count
            contents[label] = manifest.Table(tables.columns(table), rows)
        # A stored file never changes or goes, so these can be copied after the snapshot ends.
        digests = list(kept[FILE_TABLE]._base_manager.values_list("pk", flat=True))

    lost = [
        digest
        for digest in progress.track(digests, description="Files")
        if not _add_file(archive, StoredFile(sha256=digest))
    ]
    written = Manifest(
        release=metadata.version("seamline"),
        made_at=made_at.isoformat(),
        migrations=[list(key) for key in migrations],
        tables=contents,
        lost_files=lost,
    )
    archive.writestr(manifest.NAME, written.to_json())
    return written


def _add_file(archive: ZipFile, stored: StoredFile) -> bool:
    """False if it is missing or changed. One lost file must not cost the backup of the rest."""
    try:
        source = files.open_stored(stored)
    except files.StorageError:
        return False
    digest = hashlib.sha256()
    name = manifest.file_member(stored.sha256)
    with source, archive.open(name, "w", force_zip64=True) as member:
        for chunk in source.chunks(files.CHUNK_BYTES):
            digest.update(chunk)
            member.write(chunk)
    return digest.hexdigest() == stored.sha256

"""Restore a backup into an empty installation."""

import shutil
from contextlib import nullcontext
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django import db
from django.conf import settings
from django.core.management import CommandError, call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from rich.progress import Progress

from inspections.storage import files
from seamline.operations import schema
from seamline.operations.server import data_folder_lock

from . import tables
from .manifest import Manifest, file_digests, file_member, open_archive, table_member


def restore_backup(path: Path, progress: Progress) -> Manifest:
    """Files first, then all rows in one transaction: if it is cut short, it can be run again."""
    with (
        open_archive(path) as (archive, manifest),
        data_folder_lock() if settings.EMBEDDED else nullcontext(),
        schema.collecting_seldom(),
    ):
        _require_empty()
        _migrate_to(manifest)
        _restore_files(archive, manifest, progress)
        _restore_rows(archive, manifest, progress)
        call_command("migrate", verbosity=0, keep_copy=False)
    return manifest


def _require_empty() -> None:
    loader = schema.read_migrations().loader
    if migrations := tables.applied(loader):
        for table in tables.backed_up(tables.models_at(loader, migrations)).values():
            if table._base_manager.exists():
                raise CommandError(
                    f"Nothing was restored: {schema.describe_database()} is not empty (it has "
                    f"{table._meta.verbose_name_plural}). Restore into a new data folder or "
                    "database, before you make any account there."
                )


def _migrate_to(manifest: Manifest) -> None:
    """Give the empty database the schema that the archive's rows have, forwards or back."""
    wanted = [(app, name) for app, name in manifest.migrations]
    executor = schema.read_migrations()
    graph = executor.loader.graph
    if not all(key in graph.nodes for key in wanted):
        raise CommandError(f"Seamline {manifest.release} made this backup. Upgrade to it first.")
    for app in tables.APPS:
        own = [key for key in wanted if key[0] == app]
        latest = [
            key for key in own if not any(each in own for each in graph.node_map[key].children)
        ]
        executor = schema.read_migrations()  # It reads what is applied only once.
        executor.migrate(latest)


def _restore_files(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    wanted = set(file_digests(archive, manifest)) - set(manifest.lost_files)
    if absent := set(map(file_member, wanted)) - set(archive.namelist()):
        raise BadZipFile(f"it lacks {min(absent)}")
    for digest in progress.track(sorted(wanted), description="Files"):
        with files.scratch() as path:
            with archive.open(file_member(digest)) as member, path.open("wb") as copy:
                shutil.copyfileobj(member, copy, files.CHUNK_BYTES)
            if files.put(path).sha256 != digest:
                raise BadZipFile(f"{file_member(digest)} has changed")


def _restore_rows(archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    kept = tables.backed_up(tables.models_at(schema.read_migrations().loader, manifest.migrations))
    task = progress.add_task("Records", total=sum(each.rows for each in manifest.tables.values()))
    try:
        # Foreign keys are checked at the commit, so neither their order nor their cycles matter.
        with transaction.atomic():
            for label, table in manifest.tables.items():
                rows = 0
                with archive.open(table_member(label)) as lines:
                    for count in tables.load(kept[label], table.columns, lines):
                        progress.advance(task, count)
                        rows += count
                if rows != table.rows:
                    raise BadZipFile(f"{label} has {rows} rows of {table.rows}")
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), [*kept.values()]):
                    cursor.execute(statement)
    except (db.DataError, db.IntegrityError) as error:
        raise CommandError(f"Nothing was restored. The database refused a row: {error}") from error

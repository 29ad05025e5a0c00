"""Check that the database's migrations match this release, and copy it before an upgrade."""

import gc
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django import db
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from inspections.storage import files

COLLECT_EVERY = 300_000  # New objects.


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Each migration builds the models anew. Collecting them as often as usual doubles the time."""
    usual = gc.get_threshold()
    gc.set_threshold(COLLECT_EVERY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def read_migrations() -> MigrationExecutor:
    """Connect, and refuse a database that a later release has migrated."""
    try:
        executor = MigrationExecutor(connection)
    except db.DatabaseError as error:
        raise CommandError(f"The database cannot be opened: {str(error).strip()}") from error
    loader = executor.loader
    replaced = {key for each in loader.disk_migrations.values() for key in each.replaces}
    for app, name in loader.applied_migrations.keys() - loader.disk_migrations.keys() - replaced:
        if app == "inspections":
            raise CommandError(
                f"A later release of Seamline has upgraded this database ({name}). "
                "Install that release again."
            )
    return executor


def is_behind(executor: MigrationExecutor) -> bool:
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def require_current() -> None:
    if is_behind(read_migrations()):
        raise CommandError("The database is not up to date. Run `seamline migrate` first.")


def copy_sqlite() -> Path:
    """A whole and consistent copy of the embedded database, in the data folder."""
    name = f"seamline-{timezone.now():%Y-%m-%d-%H%M%S}.db"
    target: Path = settings.DATA_DIR / "before-upgrade" / name
    target.parent.mkdir(exist_ok=True)
    with files.scratch() as path:
        with closing(sqlite3.connect(path)) as copy:
            connection.connection.backup(copy)
        path.replace(target)
    files.sync_folder(target.parent)
    return target


def describe_database() -> str:
    """Which installation a message means, for someone who has forgotten to set a variable."""
    return f"the database {connection.settings_dict['NAME']}"

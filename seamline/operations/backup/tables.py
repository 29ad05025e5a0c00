"""Choose the tables to back up, and dump and load their rows as lines of JSON.

Django's own fixtures would not do, as they round times to the millisecond.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any
from zipfile import BadZipFile

from django.apps.registry import Apps
from django.db import connection, connections, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast

Table = type[models.Model]

BATCH = 1000
_PLAIN = (
    *(models.BooleanField, models.IntegerField, models.FloatField),
    *(models.CharField, models.TextField, models.JSONField),
)
APPS = ("auth", "inspections")
# The tables that a backup does not hold, and why none is missed. A test keeps this complete.
LEFT_BEHIND = {
    **dict.fromkeys(
        ("auth.group", "auth.group_permissions", "auth.user_groups", "auth.user_user_permissions"),
        "Rights come from a project's memberships instead.",
    ),
    **dict.fromkeys(("auth.permission", "contenttypes.contenttype"), "Migrating makes them."),
    **dict.fromkeys(
        (
            "axes.accessattempt",
            "axes.accessattemptexpiration",
            "axes.accessfailurelog",
            "axes.accesslog",
        ),
        "A lockout lasts minutes.",
    ),
    "seamline.worker": "Each worker announces itself.",
    "sessions.session": "People sign in again.",
}


def models_at(loader: MigrationLoader, migrations: Iterable[Any]) -> Apps:
    """The models as they were once these migrations had been applied."""
    return loader.project_state([tuple(key) for key in migrations]).apps


def applied(loader: MigrationLoader) -> list[tuple[str, str]]:
    return sorted(
        key for key in loader.applied_migrations if key[0] in APPS and key in loader.graph.nodes
    )


def backed_up(apps: Apps) -> dict[str, Table]:
    """The tables that a backup holds: accounts, and every record with its links."""
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label == "inspections" or model._meta.label == "auth.User"
    }


def columns(table: Table) -> list[str]:
    return [field.attname for field in table._meta.concrete_fields]


@contextmanager
def snapshot() -> Iterator[None]:
    """See the database as it is at one moment, while others go on writing to it."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            # It locks no row, and may have to wait for a slow disk.
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")  # atomic() would take the lock that writers need.
            try:
                yield
            finally:
                cursor.execute("ROLLBACK")


def dump(table: Table) -> Iterator[tuple[int, bytes]]:
    """Yields the rows in batches, each with its size."""
    # JSON travels as its text, which keeps its null apart from the database's.
    values = [
        Cast(field.attname, models.TextField()) if _is_json(field) else field.attname
        for field in table._meta.concrete_fields
    ]
    rows = table._base_manager.order_by("pk").values_list(*values).iterator(BATCH)
    encode = json.JSONEncoder(default=str, separators=(",", ":"), check_circular=False).encode
    while batch := list(islice(rows, BATCH)):
        yield len(batch), "".join(f"{encode(row)}\n" for row in batch).encode()


def load(table: Table, names: list[str], lines: Iterable[bytes]) -> Iterator[int]:
    """Insert rows just as they were, with no default or time stamp. Yields each batch's size."""
    database = connections["default"]
    by_name = {field.attname: field for field in table._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    spelt = [(at, field) for at, field in enumerate(fields) if not _is_plain(field)]
    quote = database.ops.quote_name
    target = f"{quote(table._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)})"

    def prepared(line: bytes) -> list[Any]:
        row: list[Any] = json.loads(line)
        if len(row) != len(fields):
            raise BadZipFile(f"a row of {table._meta.label_lower} has {len(row)} values")
        for at, field in spelt:
            row[at] = field.get_db_prep_save(field.to_python(row[at]), database)
        return row

    rows = map(prepared, lines)
    with database.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            if database.vendor == "postgresql":
                with (
                    database.wrap_database_errors,
                    cursor.copy(f"COPY {target} FROM STDIN") as copy,
                ):
                    for row in batch:
                        copy.write_row(row)
            else:
                marks = ", ".join(["%s"] * len(fields))
                cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", batch)
            yield len(batch)


def _is_plain(field: "models.Field[Any, Any]") -> bool:
    """Whether the database takes its value just as JSON gives it."""
    return isinstance(field.target_field if isinstance(field, models.ForeignKey) else field, _PLAIN)


def _is_json(field: "models.Field[Any, Any]") -> bool:
    return isinstance(field, models.JSONField)

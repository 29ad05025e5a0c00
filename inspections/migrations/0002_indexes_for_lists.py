"""Indexes that keep lists and the search as quick at 100,000 welds as at 10,000.

They are PostgreSQL's alone: SQLite has no trigram index, and serves shops that need none of them.
"""

from typing import Any

from django.db import migrations

SEARCHED = {"weld": "code", "specimen": "code", "upload": "name", "recording": "name"}
SPELLINGS = {"search": "{}::text", "search_doubled": r"regexp_replace({}, '(.)', '\1\1', 'g')"}
INDEXES = {
    # What inspections.search reads, spelt as Django spells `icontains`.
    **{
        f"{name}_{table}": f"{table} USING gin (upper({spelling.format(column)}) gin_trgm_ops)"
        for table, column in SEARCHED.items()
        for name, spelling in SPELLINGS.items()
    },
    # inspections.filters.SORTS. The project is there to skip others' welds without reading them.
    "sort_weld": "weld (code, id) INCLUDE (project_id)",
    "sort_specimen": "specimen (code)",
    "sort_project": "weld (project_id, id)",
    "sort_status": "weld (status, id) INCLUDE (project_id)",
    "sort_welder": "welder (stamp)",
    "sort_procedure": "procedure (code)",
    "sort_welded_on": "weld (welded_on, id) INCLUDE (project_id)",
    "sort_heat_input": "weld (heat_input_kj_mm, id) INCLUDE (project_id)",
    "sort_unreviewed": "weld (unreviewed, id) INCLUDE (project_id)",
    "sort_changed": "weld (updated_at, id) INCLUDE (project_id)",
    # The defect filter, and the dashboard's defects by type.
    "standing_defects": "indication (defect, state, weld_id) INCLUDE (simulated) "
    "WHERE current AND state IN ('confirmed', 'unreviewed')",
    # The audit trail's filters.
    "trail_by_project": "auditevent (project_id, id)",
    "trail_by_time": "auditevent (created_at)",
}


def create(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        for name, definition in INDEXES.items():
            schema_editor.execute(f"CREATE INDEX {name} ON inspections_{definition}")


def drop(apps: Any, schema_editor: Any) -> None:
    for name in INDEXES:
        schema_editor.execute(f"DROP INDEX IF EXISTS {name}")


class Migration(migrations.Migration):
    dependencies = (("inspections", "0001_initial"),)
    operations = (migrations.RunPython(create, drop),)

"""Indexes for the list of projects and, on PostgreSQL, for materials, reports and short words.

Those are spelt as in 0002_indexes_for_lists. Tripled letters take the place of doubled ones.
"""

from typing import Any

from django.db import migrations, models

_DOUBLED = {
    "weld": ("weld", "code"),
    "remark": ("weld", "remark"),
    "log": ("weld", "search_text"),
    "specimen": ("specimen", "code"),
    "upload": ("upload", "name"),
    "recording": ("recording", "name"),
}
_NEW = {"material": ("specimen", "material"), "report": ("examination", "report_number")}


def _indexes(prefix: str, spelling: str, columns: dict[str, tuple[str, str]]) -> dict[str, str]:
    return {
        f"{prefix}_{name}": f"{table} USING gin (upper({spelling.format(column)}) gin_trgm_ops)"
        for name, (table, column) in columns.items()
    }


BEFORE = _indexes("search_doubled", r"regexp_replace({}, '(.)', '\1\1', 'g')", _DOUBLED)
AFTER = {
    **_indexes("search", "{}::text", _NEW),
    **_indexes("search_tripled", r"regexp_replace({}, '(.)', '\1\1\1', 'g')", _DOUBLED | _NEW),
}


def _replacing(old: dict[str, str], new: dict[str, str]) -> Any:
    def replace(apps: Any, schema_editor: Any) -> None:
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.execute(f"DROP INDEX {', '.join(old)}")
            for name, definition in new.items():
                schema_editor.execute(f"CREATE INDEX {name} ON inspections_{definition}")

    return replace


class Migration(migrations.Migration):
    dependencies = (("inspections", "0009_name_the_wps"),)
    operations = (
        migrations.RunPython(_replacing(BEFORE, AFTER), _replacing(AFTER, BEFORE)),
        migrations.AddIndex(
            "weld", models.Index(fields=["project", "status"], name="project_welds_by_status")
        ),
    )

"""Drop the columns that are converted or unused, and index those that are now filled."""

from typing import Any

from django.db import migrations, models

_SEARCHED_BEFORE = {"weld": "code", "specimen": "code", "upload": "name", "recording": "name"}
_OLD = {table: (table, column) for table, column in _SEARCHED_BEFORE.items()}
_NEW = {
    "remark": ("weld", "remark"),
    "log": ("weld", "search_text"),
    "material": ("specimen", "material"),
    "report": ("examination", "report_number"),
}


def _trigrams(prefix: str, spelling: str, columns: dict[str, tuple[str, str]]) -> dict[str, str]:
    return {
        f"{prefix}_{name}": f"{table} USING gin (upper({spelling.format(column)}) gin_trgm_ops)"
        for name, (table, column) in columns.items()
    }


# PostgreSQL's own indexes, spelt as in 0002_indexes_for_lists. Tripled letters take the place of
# doubled ones, and so find words of one letter too.
DROPPED = _trigrams("search_doubled", r"regexp_replace({}, '(.)', '\1\1', 'g')", _OLD)
ADDED = {
    **_trigrams("search", "{}::text", _NEW),
    **_trigrams("search_tripled", r"regexp_replace({}, '(.)', '\1\1\1', 'g')", _OLD | _NEW),
    # However few the projects, without it a list by project sorts every weld of the shop.
    "projects_in_order": "project (sort_key)",
}


def _replacing(old: dict[str, str], new: dict[str, str]) -> Any:
    def replace(apps: Any, schema_editor: Any) -> None:
        if schema_editor.connection.vendor == "postgresql":
            schema_editor.execute(f"DROP INDEX {', '.join(old)}")
            for name, definition in new.items():
                schema_editor.execute(f"CREATE INDEX {name} ON inspections_{definition}")

    return replace


class Migration(migrations.Migration):
    dependencies = [
        ("inspections", "0007_convert_welds_and_trail"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="labelledset",
            name="counts",
        ),
        migrations.RemoveField(
            model_name="spectraplan",
            name="reference",
        ),
        migrations.AddIndex(
            model_name="indication",
            index=models.Index(
                condition=models.Q(
                    ("current", True),
                    models.Q(
                        models.Q(("geometry", False), ("state", "unreviewed")),
                        ("state", "confirmed"),
                        _connector="OR",
                    ),
                ),
                fields=["defect", "state", "weld", "simulated"],
                name="standing_by_type",
            ),
        ),
        migrations.AddIndex(
            model_name="procedure",
            index=models.Index(fields=["sort_key"], name="procedures_in_order"),
        ),
        migrations.AddIndex(
            model_name="specimen",
            index=models.Index(fields=["sort_key"], name="specimens_in_order"),
        ),
        migrations.AddIndex(
            model_name="specimen",
            index=models.Index(fields=["project", "sort_key"], name="project_specimens_in_order"),
        ),
        migrations.AddIndex(
            model_name="weld",
            index=models.Index(fields=["sort_key", "id"], name="welds_in_order"),
        ),
        migrations.AddIndex(
            model_name="weld",
            index=models.Index(fields=["project", "sort_key", "id"], name="project_welds_in_order"),
        ),
        migrations.AddIndex(
            model_name="weld",
            index=models.Index(fields=["project", "line"], name="welds_of_line"),
        ),
        migrations.AddIndex(
            model_name="weld",
            index=models.Index(
                fields=["project", "updated_at", "id"], name="project_welds_by_change"
            ),
        ),
        migrations.AddIndex(
            model_name="welder",
            index=models.Index(fields=["sort_key"], name="welders_in_order"),
        ),
        migrations.AddIndex(
            model_name="weld",
            index=models.Index(fields=["project", "status"], name="project_welds_by_status"),
        ),
        migrations.RunPython(_replacing(DROPPED, ADDED), _replacing(ADDED, DROPPED)),
    ]

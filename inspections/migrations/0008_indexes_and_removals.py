"""Drop the columns that are converted or unused, and index those that are now filled."""

from typing import Any

from django.db import migrations, models

_TRIGRAMS = "weld USING gin (upper({}) gin_trgm_ops)"  # Spelt as in 0002_indexes_for_lists.
POSTGRESQL_INDEXES = {
    "search_remark": _TRIGRAMS.format("remark::text"),
    "search_doubled_remark": _TRIGRAMS.format(r"regexp_replace(remark, '(.)', '\1\1', 'g')"),
    "search_log": _TRIGRAMS.format("search_text::text"),
    "search_doubled_log": _TRIGRAMS.format(r"regexp_replace(search_text, '(.)', '\1\1', 'g')"),
    # However few the projects, without it a list by project sorts every weld of the shop.
    "projects_in_order": "project (sort_key)",
}


def create(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "postgresql":
        for name, definition in POSTGRESQL_INDEXES.items():
            schema_editor.execute(f"CREATE INDEX {name} ON inspections_{definition}")


def drop(apps: Any, schema_editor: Any) -> None:
    for name in POSTGRESQL_INDEXES:
        schema_editor.execute(f"DROP INDEX IF EXISTS {name}")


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
        migrations.RunPython(create, drop),
    ]

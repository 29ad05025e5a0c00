"""Convert the uploads and recordings that 0.1.0 stored."""

import re
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

RESULTS = {True: "accept", False: "reject", None: ""}
UNMATCHED = (
    "Some of its rows fit no weld of this project. Say which welds they are, or add those and try "
    "again. If they are another job's, an inspector can set them aside."
)


def note_tables(apps: Any, schema_editor: Any) -> None:
    """Mark the tables of X-ray results, and those that may hold another project's rows."""
    uploads = apps.get_model("inspections", "Upload").objects
    recordings = apps.get_model("inspections", "Recording").objects
    read = recordings.filter(file_format__startswith="X-ray results")
    known = uploads.filter(Q(recordings__in=read) | Q(need__in=("project", "weld_names")))
    tables = uploads.filter(file__in=list(known.values_list("file", flat=True)))
    tables.update(is_table=True)
    elsewhere = uploads.filter(file=OuterRef("file")).exclude(project=OuterRef("project"))
    partly_read = [each.pk for each in read.only("notes") if each.notes]
    shared = ~Q(status="done") | Exists(elsewhere) | Q(recordings__in=partly_read)
    uploads.filter(pk__in=tables.filter(shared).values("pk")).update(has_foreign_rows=True)
    tables.filter(need="weld_names").update(error=UNMATCHED)


def note_rows(apps: Any, schema_editor: Any) -> None:
    """Keep the row that an indication came from, which only its wording held."""
    indications = apps.get_model("inspections", "Indication").objects
    reported = indications.filter(source="radiograph", axis="mm", current=True).exclude(run=None)
    for pk, evidence in list(reported.values_list("pk", "evidence")):
        if row := re.search(r"\(row (\d+)\)", evidence):
            indications.filter(pk=pk).update(details={"row": int(row[1])})


def note_simulated_files(apps: Any, schema_editor: Any) -> None:
    """A recording that no person called simulated was called so by its file."""
    events = apps.get_model("inspections", "AuditEvent").objects
    marked = events.filter(record_type="recording", summary__endswith=" as simulated")
    by_hand = [int(pk) for pk in marked.values_list("record_id", flat=True)]
    simulated = apps.get_model("inspections", "Recording").objects.filter(simulated=True)
    simulated.exclude(uploads__simulated=True).exclude(pk__in=by_hand).update(
        simulated_in_file=True
    )


def make_examinations(apps: Any, schema_editor: Any) -> None:
    """Scans, films and tables of results become the evidence of examinations."""
    examinations = apps.get_model("inspections", "Examination").objects
    recordings = apps.get_model("inspections", "Recording").objects
    standing = recordings.filter(kind__in=("scan", "radiograph"), withdrawn_at=None)
    columns = ("pk", "weld", "kind", "created_at", "created_by", "recorded_at", "simulated")
    waiting: dict[tuple[int, str], int] = {}
    pk = 0
    for row in list(standing.exclude(result=None).order_by("pk").values(*columns)):
        summary = recordings.values_list("result__summary", flat=True).get(pk=row["pk"])
        result, key = RESULTS[summary.get("acceptable")], (row["weld"], row["kind"])
        if result or key not in waiting:
            pk = examinations.create(
                weld_id=row["weld"],
                method=row["kind"],
                result=result,
                examined_on=row["recorded_at"] and timezone.localdate(row["recorded_at"]),
                entered=False,
                created_at=row["created_at"],
                created_by_id=row["created_by"],
            ).pk
        if not result:
            pk = waiting.setdefault(key, pk)
        examinations.filter(pk=pk, simulated=False).update(simulated=row["simulated"])
        recordings.filter(pk=row["pk"]).update(examination=pk)


def link_verdicts(apps: Any, schema_editor: Any) -> None:
    """A verdict rests on the examinations of the recordings that it rested on."""
    verdict = apps.get_model("inspections", "Verdict")
    evidence = verdict.recordings.through.objects.exclude(recording__examination=None)
    link = verdict.examinations.through
    link.objects.bulk_create(
        [
            link(verdict_id=pk, examination_id=examination)
            for pk, examination in set(evidence.values_list("verdict", "recording__examination"))
        ],
        batch_size=1000,
    )


class Migration(migrations.Migration):
    dependencies = [("inspections", "0005_convert_analyses")]

    operations = [
        migrations.RunPython(note_tables, migrations.RunPython.noop),
        migrations.RunPython(note_rows, migrations.RunPython.noop),
        migrations.RunPython(note_simulated_files, migrations.RunPython.noop),
        migrations.RunPython(make_examinations, migrations.RunPython.noop),
        migrations.RunPython(link_verdicts, migrations.RunPython.noop),
    ]

"""Convert the runs, indications and reference welds that 0.1.0 stored."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef

Json = dict[str, Any]


def convert_gaps(convert: Callable[[Json, Json], Json], apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("inspections", "Run").objects
    for pk in list(runs.exclude(gaps=[]).values_list("pk", flat=True)):
        run = runs.filter(pk=pk)
        gaps, summary = run.values_list("gaps", "summary").get()
        run.update(gaps=[convert(gap, summary) for gap in gaps])


def new_gap(gap: Json, summary: Json) -> Json:
    """Among several groups of a scan, only the start of its reason told whose a gap was."""
    names = [each["name"] or f"Group {n}" for n, each in enumerate(summary.get("groups", ()), 1)]
    fitting = [name for name in names if gap["reason"].startswith(f"{name}: ")]
    group = names.index(max(fitting, key=len)) if fitting else 0
    segment_index = gap.pop("pass_index", 0)
    return gap | {"segment_index": segment_index, "group": group}


def old_gap(gap: Json, summary: Json) -> Json:
    kept = {key: gap[key] for key in ("start", "end", "reason")}
    return kept | {"pass_index": gap["segment_index"]}


def mark_outdated(apps: Any, schema_editor: Any) -> None:
    """Mark the reviewed indications that a later analysis no longer finds as they were."""
    indications = apps.get_model("inspections", "Indication").objects
    found_again = indications.filter(
        run=OuterRef("recording__result"),
        **{name: OuterRef(name) for name in ("start", "end", "evidence")},
    )
    earlier = indications.filter(~Exists(found_again), current=True, run__lt=F("recording__result"))
    earlier.update(outdated="The latest analysis does not find this, or finds it much changed.")


def make_baselines(apps: Any, schema_editor: Any) -> None:
    """Each procedure's reference weld becomes a baseline of one, which a worker then learns."""
    plans = apps.get_model("inspections", "SpectraPlan").objects.exclude(reference=None)
    for plan in plans.select_related("recipe", "reference__weld"):
        reference = plan.reference
        is_refused = reference.weld.status in ("rejected", "repair", "repaired")
        baseline = apps.get_model("inspections", "Baseline").objects.create(
            procedure_id=plan.procedure_id,
            kind="spectra",
            number=1,
            is_in_use=reference.withdrawn_at is None and not is_refused,
            simulated=reference.simulated,
            settings=plan.recipe.settings if plan.recipe else {},
        )
        baseline.members.create(recording=reference)


class Migration(migrations.Migration):
    dependencies = [("inspections", "0004_new_tables")]

    operations = [
        migrations.RunPython(partial(convert_gaps, new_gap), partial(convert_gaps, old_gap)),
        migrations.RunPython(mark_outdated, migrations.RunPython.noop),
        migrations.RunPython(make_baselines, migrations.RunPython.noop),
    ]

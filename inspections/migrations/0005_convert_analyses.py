"""Convert the runs, indications and reference welds that 0.1.0 stored."""

from functools import partial
from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef


def rename_in_gaps(old: str, new: str, apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("inspections", "Run").objects
    for pk in list(runs.exclude(gaps=[]).values_list("pk", flat=True)):
        run = runs.filter(pk=pk)
        gaps = run.values_list("gaps", flat=True).get()
        run.update(gaps=[{new if key == old else key: gap[key] for key in gap} for gap in gaps])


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
        migrations.RunPython(
            partial(rename_in_gaps, "pass_index", "segment_index"),
            partial(rename_in_gaps, "segment_index", "pass_index"),
        ),
        migrations.RunPython(mark_outdated, migrations.RunPython.noop),
        migrations.RunPython(make_baselines, migrations.RunPython.noop),
    ]

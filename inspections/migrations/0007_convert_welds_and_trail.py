"""Convert the codes, repairs and audit events that 0.1.0 stored."""

from typing import Any

from django.db import migrations
from django.db.models import Case, OuterRef, Q, Subquery, Value, When

from inspections.models import append_only
from inspections.standards.natural_order import sort_key
from inspections.standards.repair_codes import split_code

KEYED = ("project", "specimen", "welder", "procedure", "weld", "recipe")


def fill_sort_keys(apps: Any, schema_editor: Any) -> None:
    for name in KEYED:
        model = apps.get_model("inspections", name)
        codes = model.objects.values_list(model._meta.get_field("sort_key").source, "pk")
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany(
                f"UPDATE inspections_{name} SET sort_key = %s WHERE id = %s",
                [(sort_key(code), pk) for code, pk in codes],
            )


def link_repairs(apps: Any, schema_editor: Any) -> None:
    """Link each order to its repair, and each loose W1R1 to the weld that it repairs."""
    welds = apps.get_model("inspections", "Weld").objects
    ordered = welds.filter(repair_of=OuterRef("weld")).values("pk")[:1]
    with append_only.lifted(schema_editor.connection.alias):
        verdicts = apps.get_model("inspections", "Verdict").objects
        verdicts.filter(decision="repair").update(repair=Subquery(ordered))

    loose = welds.filter(repair_of=None, code__iregex=r"R\d+$").values_list(
        "specimen", "code", "pk"
    )
    for specimen, code, pk in list(loose):
        stem, number = split_code(code)
        kin = welds.filter(specimen=specimen, code__istartswith=stem).order_by("-pk")
        earlier = {
            own_number: own_pk
            for own_code, own_pk in kin.values_list("code", "pk")
            for own_stem, own_number in [split_code(own_code)]
            if own_stem.casefold() == stem.casefold() and own_number < number
        }
        if 0 in earlier and not welds.filter(pk__in=earlier.values(), repair_of=pk).exists():
            welds.filter(pk=pk).update(repair_of=earlier[max(earlier)], repair_number=number)


def name_actions(apps: Any, schema_editor: Any) -> None:
    """Tell each stored event's action from its subject and its wording, which both stay."""

    def begins(*words: str) -> Q:
        return Q(*(("summary__startswith", word) for word in words), _connector=Q.OR)

    rules = {
        "analyse": Q(record_type="run") | begins("Asked for a new analysis"),
        "review": Q(record_type="review"),
        "decide": Q(record_type="verdict") | begins("Ordered the repair"),
        "reopen": begins("Back in the review queue"),
        "add": begins("Added ", "Made the account ") | Q(begins("Made "), record_type="apitoken"),
        "upload": Q(begins("Uploaded ", "Sent "), record_type="upload"),
        "remove": begins("Withdrew ", "Revoked ", "Forgot ", "Removed ")
        | Q(begins("Set "), record_type="upload"),
    }
    action = Case(*(When(test, Value(name)) for name, test in rules.items()), default="action")
    with append_only.lifted(schema_editor.connection.alias):
        apps.get_model("inspections", "AuditEvent").objects.update(action=action)


class Migration(migrations.Migration):
    dependencies = [("inspections", "0006_convert_uploads")]

    operations = [
        migrations.RunPython(fill_sort_keys, migrations.RunPython.noop),
        migrations.RunPython(link_repairs, migrations.RunPython.noop),
        migrations.RunPython(name_actions, migrations.RunPython.noop),
    ]

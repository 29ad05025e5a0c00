"""When a row last changed, for `updated_since`.

A row shows more than its own record: an indication names its weld, that weld's specimen, and its
recording's run. So its time is the latest of all the records that it reads from, and those are
found from its columns, where none can be forgotten.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from django.core.exceptions import FieldDoesNotExist
from django.db.models import Expression, F, Model, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest

from inspections.models import Record


def relations(model: type[Model], lookups: Iterable[str]) -> dict[str, type[Model]]:
    """Each single related record that these lookups pass through, by its path."""
    return dict(step for lookup in lookups for step in _steps(model, lookup.split("__")))


def _steps(model: type[Model], parts: list[str]) -> Iterator[tuple[str, type[Model]]]:
    for depth, part in enumerate(parts, 1):
        try:
            field = model._meta.get_field(part)
        except FieldDoesNotExist:
            return
        # `weld_id` finds the field `weld` too, but reads nothing of the weld.
        if field.name != part or not (field.many_to_one or field.one_to_one):
            return
        assert isinstance(field.related_model, type)
        model = field.related_model
        yield "__".join(parts[:depth]), model


def with_changed_at(
    records: QuerySet[Any], lookups: Iterable[str], *other_times: Expression | Subquery
) -> QuerySet[Any]:
    related = relations(records.model, lookups)
    stamps = [f"{path}__updated_at" for path in related if issubclass(related[path], Record)]
    # On SQLite the greatest of anything and NULL is NULL.
    times = [Coalesce(each, "updated_at") for each in (*stamps, *other_times)]
    return records.annotate(changed_at=Greatest("updated_at", *times) if times else F("updated_at"))

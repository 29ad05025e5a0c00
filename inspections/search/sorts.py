"""The orders in which welds can be listed. Codes sort naturally, by their keys."""

from django.db.models import QuerySet

from inspections.models import Weld

# Each order's columns. The weld's id comes after them.
SORTS = {
    "weld": ("sort_key",),
    "specimen": ("specimen__sort_key", "specimen_id", "sort_key"),
    "project": ("project__sort_key", "sort_key"),
    "status": ("status",),
    "welder": ("welder__sort_key", "sort_key"),
    "procedure": ("procedure__sort_key", "sort_key"),
    "welded_on": ("welded_on",),
    "heat_input": ("heat_input_kj_mm",),
    "unreviewed": ("unreviewed",),
    "changed": ("updated_at",),
}

BY_SPECIMEN = (*SORTS["specimen"], "pk")  # As documents list them.


def order_of(sort: str) -> tuple[str, list[str]]:
    """The column that a sort such as "-welder" is by, and the order among its equal values."""
    column, *ties = SORTS[sort.removeprefix("-")]
    return column, ["-" * sort.startswith("-") + each for each in (*ties, "pk")]


def welds_around(weld: Weld, welds: QuerySet[Weld], count: int) -> list[Weld]:
    """Of its project's welds by specimen: so many before this one, and so many from it on."""
    key = weld.specimen.sort_key
    welds = welds.filter(project=weld.project_id, specimen__project=weld.project_id)
    earlier = welds.filter(specimen__sort_key__lte=key)
    earlier = earlier.exclude(specimen__sort_key=key, sort_key__gte=weld.sort_key)
    later = welds.filter(specimen__sort_key__gte=key)
    later = later.exclude(specimen__sort_key=key, sort_key__lt=weld.sort_key)
    nearest_first = list(earlier.order_by(*BY_SPECIMEN).reverse()[:count])
    return [*reversed(nearest_first), *later.order_by(*BY_SPECIMEN)[:count]]

"""Row locks, in the one order that rules out deadlock on PostgreSQL. Take them in a transaction.

First the project, then an original weld, then its repairs, and last a weld's uploads and runs.
A change to one weld and its repairs needs no lock on the project. A change to several welds, or
to what they share, begins with it, and may then take the welds in any order.
"""

from django.db.models import QuerySet

from inspections.accounts.access import project_of
from inspections.models import Project, Record, Weld


def lock_project(project_id: int) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project_id)


def lock_project_of(record: Record) -> None:
    if (project := project_of(record)) and project.pk:  # A new project has no row yet.
        lock_project(project.pk)


def lock_weld(weld_id: int) -> Weld:
    """The weld as it is now. Its originals are locked too, since its status reaches them."""
    if original := Weld.objects.values_list("repair_of", flat=True).get(pk=weld_id):
        lock_weld(original)
    return Weld.objects.select_for_update(no_key=True).get(pk=weld_id)


def lock_welds(welds: QuerySet[Weld]) -> None:
    """Lock any number of welds, with their projects and originals, in three statements."""
    with_repairs = welds.exclude(repair_of=None).values("specimen")
    originals = Weld.objects.filter(specimen__in=with_repairs).values("repair_of")
    for rows in (
        Project.objects.filter(pk__in=welds.values("project")).order_by("pk"),
        Weld.objects.filter(pk__in=originals).order_by("repair_number", "pk"),
        welds.order_by("pk"),
    ):
        list(rows.select_for_update(no_key=True, of=["self"]).values_list("pk"))

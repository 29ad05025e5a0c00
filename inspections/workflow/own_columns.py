"""The shop's own columns. A project keeps their headings, and each weld its cells."""

from collections.abc import Iterable, Mapping

from django.core.exceptions import ValidationError
from django.db.models import F

from inspections.models import Project
from inspections.models.joints import MAX_OWN_COLUMNS
from inspections.workflow.locks import lock_project


def tidy(cells: Mapping[str, str], headings: Iterable[str]) -> dict[str, str]:
    """Drop empty cells, and spell each heading as the project does. Of two alike, the last wins."""
    known = {name.casefold(): name for name in headings}
    spelt = {known.setdefault(name.casefold(), name): text for name, text in cells.items()}
    return {name: text for name, text in spelt.items() if text}


def with_headings(headings: list[str], more: Iterable[str]) -> list[str]:
    """Those that are new come last. Raises ValidationError where that makes too many."""
    both = list(tidy(dict.fromkeys([*headings, *more], "filled"), headings))
    if len(both) > MAX_OWN_COLUMNS:
        raise ValidationError(
            f"A project holds at most {MAX_OWN_COLUMNS} columns of its own, and this would make "
            f"{len(both)}. Leave some out."
        )
    return both


def add_headings(project: Project, names: Iterable[str]) -> None:
    """Call it in a transaction that has locked no weld before the project."""
    if new := [name for name in names if name not in project.own_columns]:
        lock_project(project.pk)
        stored = Project.objects.filter(pk=project.pk)
        known = stored.values_list("own_columns", flat=True).get()
        project.own_columns = with_headings(known, new)
        # An empty column changes none of its welds, so programs need not fetch them again.
        stored.update(own_columns=project.own_columns, updated_at=F("updated_at"))

"""Assign a recipe to a procedure."""

from django.db import transaction

from inspections.accounts.access import Person
from inspections.models import Procedure
from inspections.models.spectroscopy import Recipe, SpectraPlan
from inspections.workflow import editing
from inspections.workflow.locks import lock_project


@transaction.atomic
def assign(procedure: Procedure, user: Person | None, recipe: Recipe | None) -> SpectraPlan:
    """Later uploads follow it; earlier results stand. None means the default settings."""
    lock_project(procedure.project_id)
    plan = SpectraPlan.objects.filter(procedure=procedure).first() or SpectraPlan(
        procedure=procedure
    )
    plan.recipe = recipe
    editing.save(plan, user)
    return plan

"""Recipes, and which of them a WPS uses."""

from collections.abc import Sequence

from django.contrib import messages
from django.db import transaction
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_safe

from analysis.methods.baselines.managing import analyse_undecided
from analysis.methods.spectra import plans
from analysis.numerics.plasma.settings import PlasmaSettings, format_windows
from analysis.spectroscopy.forms import PlanForm, RecipeForm
from inspections.accounts.access import permitted, require, rights, visible
from inspections.models import Kind, Procedure, Project, Role
from inspections.models.spectroscopy import BandSelection, Recipe
from inspections.workflow import editing

RECENT_SELECTIONS = 5


@require_safe
def recipes(request: HttpRequest) -> HttpResponse:
    latest = BandSelection.objects.defer("result", "stretches")[:RECENT_SELECTIONS]
    projects = visible(request.user, Project).prefetch_related(
        "recipes__plans__procedure", Prefetch("band_selections", latest, to_attr="recent")
    )
    managed, inspected = (
        set(visible(request.user, Project, role).values_list("pk", flat=True))
        for role in (Role.MANAGER, Role.INSPECTOR)
    )
    cards = [
        {
            "project": project,
            "recipes": [
                (one, format_windows(PlasmaSettings(**one.settings).windows))
                for one in project.recipes.all()
            ],
            "may": {"manage": project.pk in managed, "inspect": project.pk in inspected},
        }
        for project in projects
    ]
    return render(request, "analysis/spectroscopy/recipes.html", {"cards": cards})


def add_recipe(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk, Role.MANAGER)
    return _edit(request, Recipe(project=project), request.GET.getlist("wps"))


def recipe_from_selection(request: HttpRequest, pk: int) -> HttpResponse:
    selection = permitted(request.user, BandSelection, pk, Role.MANAGER)
    settings = {"windows": selection.result.get("windows", [])}
    recordings = {stretch["recording"] for stretch in selection.stretches}
    used = Procedure.objects.filter(welds__recordings__in=recordings)
    recipe = Recipe(project=selection.project, name=str(selection), settings=settings)
    return _edit(request, recipe, [str(one.pk) for one in used])


def recipe(request: HttpRequest, pk: int) -> HttpResponse:
    role = Role.MANAGER if request.method == "POST" else Role.VIEWER
    return _edit(request, permitted(request.user, Recipe, pk, role))


def _edit(request: HttpRequest, recipe: Recipe, ticked: Sequence[str] = ()) -> HttpResponse:
    form = RecipeForm(recipe, request.POST if request.method == "POST" else None, ticked=ticked)
    if not form.is_valid():
        context = {"recipe": recipe, "form": form, "may": rights(request.user, recipe)}
        return render(request, "analysis/spectroscopy/recipe.html", context)
    with transaction.atomic():
        is_changed = PlasmaSettings(**recipe.settings) != PlasmaSettings(**form.settings())
        recipe.name, recipe.settings = form.cleaned_data["name"], form.settings()
        editing.save(recipe, request.user)
        chosen = set(form.cleaned_data["procedures"])
        before = {plan.procedure for plan in recipe.plans.all()}
        moves = []
        for one in sorted(chosen ^ before, key=str):
            plans.assign(one, request.user, recipe if one in chosen else None)
            moves.append(f"{one} now uses {'it' if one in chosen else 'the default settings'}.")
        affected = chosen | before if is_changed else chosen ^ before
        if form.cleaned_data["again"] and affected:
            count = sum(analyse_undecided(one, Kind.SPECTRA, request.user) for one in affected)
            moves.append(f"Analysing again: {count} recording{pluralize(count)}.")
    messages.success(request, " ".join([f"Saved the recipe {recipe}.", *moves]))
    return redirect("spectroscopy:recipes")


def procedure(request: HttpRequest, pk: int) -> HttpResponse:
    """The card on a WPS's page."""
    procedure = permitted(request.user, Procedure, pk)
    if request.method == "POST":
        require(request.user, procedure, Role.MANAGER)
    form = PlanForm(procedure, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with transaction.atomic():
            plans.assign(procedure, request.user, form.cleaned_data["recipe"])
            if form.cleaned_data["again"]:
                analyse_undecided(procedure, Kind.SPECTRA, request.user)
        return redirect("spectroscopy:procedure", pk)
    context = {
        "procedure": procedure,
        "plan": getattr(procedure, "spectra_plan", None),
        "form": form,
        "may": rights(request.user, procedure),
    }
    return render(request, "analysis/spectroscopy/procedure.html", context)

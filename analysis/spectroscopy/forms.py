"""Forms for recipes, a WPS's choice of one, and band selections."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any, cast

from django import forms

from analysis.methods.spectra.band_selection import MAX_RECORDINGS, with_examples
from analysis.numerics.plasma.settings import (
    LIMITS,
    PlasmaSettings,
    Window,
    format_windows,
    parse_species,
    parse_windows,
)
from inspections.models import Procedure, Project, Recording
from inspections.models.base import validate_printable
from inspections.models.spectroscopy import BandSelection, Recipe
from inspections.pages.edit_form import EditForm

LISTED_RECORDINGS = 200


def _limited(name: str, label: str, help_text: str = "") -> forms.IntegerField:
    kind: Any = (
        forms.IntegerField if isinstance(getattr(PlasmaSettings, name), int) else forms.FloatField
    )
    least, most = LIMITS[name]
    return kind(label=label, min_value=least, max_value=most, help_text=help_text)


def _again_field() -> forms.BooleanField:
    label = "Analyse again the welds that have no verdict"
    return forms.BooleanField(required=False, initial=True, label=label)


class ProcedureChoices(forms.ModelMultipleChoiceField):
    recipe: Recipe

    def other_recipe(self, procedure: Procedure) -> Recipe | None:
        plan = getattr(procedure, "spectra_plan", None)
        return plan.recipe if plan and plan.recipe_id != self.recipe.pk else None

    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} (now uses {other})" if (other := self.other_recipe(obj)) else str(obj)


class RecipeForm(EditForm, forms.Form):
    GROUPS = {
        "What is fitted": ("windows", "species", "lines", "temperature"),
        "Indications": ("threshold", "min_duration_s", "settle_s"),
    }
    SWARM = ("start", "form", "particles", "iterations", "tolerance", "seed")

    name = forms.CharField(max_length=100, validators=[validate_printable])
    procedures = ProcedureChoices(
        Procedure.objects.none(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Use it for these WPSs",
    )
    take_over = forms.BooleanField(required=False, label="Yes, use this recipe in its place")
    again = _again_field()
    windows = forms.CharField(
        label="Windows (nm)",
        required=False,
        max_length=1000,
        widget=forms.Textarea,
        help_text="Such as 340-350, 470-480. The whole spectrum is judged as well.",
    )
    species = forms.CharField(
        required=False,
        max_length=500,
        help_text="Such as Ar II, Fe. Leave empty to find them in the spectra.",
    )
    lines = forms.ChoiceField(
        label="Line strengths",
        choices={"thermal": "From the fitted temperature", "nist": "NIST's relative intensities"},
    )
    temperature = forms.ChoiceField(
        choices={
            "boltzmann": "Boltzmann plot",
            "two_line": "Two Ar II lines",
            "two_line_arc": "Two Ar II lines, variant for arcs",
        }
    )
    threshold = _limited("threshold", "Threshold", "In standard deviations of a profile.")
    min_duration_s = _limited("min_duration_s", "Shortest indication (s)")
    settle_s = _limited("settle_s", "Ignored at arc start and end (s)")
    start = forms.ChoiceField(
        label="Swarms start from",
        choices={"least_squares": "The least-squares fit", "zero": "Zero, as in the paper"},
    )
    form = forms.ChoiceField(
        label="Velocity update",
        choices={"constriction": "Constriction", "inertia": "Inertia weight"},
    )
    particles = _limited("particles", "Particles")
    iterations = _limited("iterations", "Most iterations")
    tolerance = _limited("tolerance", "Tolerance", "The largest error left in a share.")
    seed = _limited("seed", "Seed")

    def __init__(self, recipe: Recipe, data: Any = None, *, ticked: Sequence[str] = ()) -> None:
        """`ticked` holds the ids of the WPSs that a new recipe is meant for."""
        settings = PlasmaSettings(**recipe.settings)
        procedures = recipe.project.procedures.select_related("spectra_plan__recipe")
        initial = asdict(settings) | {
            "name": recipe.name,
            "windows": format_windows(settings.windows),
            "species": ", ".join(settings.species),
            "procedures": list(procedures.filter(spectra_plan__recipe=recipe))
            if recipe.pk
            else [one for one in procedures if str(one.pk) in ticked],
        }
        super().__init__(data, initial=initial)
        self.recipe, self.is_editing = recipe, recipe.pk is not None
        self.choices = cast(ProcedureChoices, self.fields["procedures"])
        self.choices.recipe, self.choices.queryset = recipe, procedures

    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in self.GROUPS.items()}

    def swarm(self) -> list[forms.BoundField]:
        return [self[name] for name in self.SWARM]

    def has_swarm_errors(self) -> bool:
        return any(field.errors for field in self.swarm())

    def taken_over(self) -> list[str]:
        """Name the ticked procedures that use another recipe now."""
        ticked = getattr(self, "cleaned_data", {}).get("procedures", ())
        others = {procedure: self.choices.other_recipe(procedure) for procedure in ticked}
        return [
            f"{procedure} uses the recipe {other}" for procedure, other in others.items() if other
        ]

    def clean(self) -> None:
        if (taken := self.taken_over()) and not self.cleaned_data["take_over"]:
            self.add_error(
                "take_over", f"{'; '.join(taken)}. A WPS has one recipe: confirm, or untick it."
            )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if self.recipe.project.recipes.filter(name=name).exclude(pk=self.recipe.pk).exists():
            raise forms.ValidationError("The project has a recipe of this name. Choose another.")
        return name

    def clean_windows(self) -> tuple[Window, ...]:
        try:
            return PlasmaSettings(windows=parse_windows(self.cleaned_data["windows"])).windows
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_species(self) -> tuple[str, ...]:
        try:
            return parse_species(self.cleaned_data["species"])
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error

    def settings(self) -> dict[str, Any]:
        """The settings as they come back from JSON, so that an unchanged recipe compares equal."""
        values = {field.name: self.cleaned_data[field.name] for field in fields(PlasmaSettings)}
        return values | {
            "windows": list(map(list, values["windows"])),
            "species": list(values["species"]),
        }


class PlanForm(EditForm, forms.Form):
    recipe = forms.ModelChoiceField(
        Recipe.objects.none(), required=False, empty_label="Default settings"
    )
    again = _again_field()

    def __init__(self, procedure: Procedure, data: Any = None) -> None:
        plan = getattr(procedure, "spectra_plan", None)
        super().__init__(data, initial={"recipe": plan and plan.recipe_id}, auto_id="spectra_%s")
        self.fields["recipe"].queryset = procedure.project.recipes.all()  # type: ignore[attr-defined]


class SelectionForm(forms.Form):
    recordings = forms.ModelMultipleChoiceField(
        Recording.objects.none(), error_messages={"required": "Choose at least one recording."}
    )
    count = forms.IntegerField(label="Bands to select", initial=5, min_value=1, max_value=20)
    distance = forms.ChoiceField(choices=BandSelection.Distance.choices)
    reviews = forms.BooleanField(
        required=False,
        initial=True,
        label="Use reviews as well as marks",
        help_text="A confirmed plasma indication is flawed. A reviewed or accepted weld is sound "
        "wherever it is clear of indications.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        self.offered = with_examples(project)
        self.fields["recordings"].queryset = self.offered  # type: ignore[attr-defined]

    def clean_recordings(self) -> list[Recording]:
        if len(recordings := list(self.cleaned_data["recordings"])) > MAX_RECORDINGS:
            raise forms.ValidationError(f"Choose at most {MAX_RECORDINGS} recordings.")
        return recordings

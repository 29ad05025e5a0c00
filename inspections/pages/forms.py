"""Forms for the register. They save through workflow.editing, like REST and the import."""

from contextlib import suppress
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q

from inspections.accounts.access import Person, role_on
from inspections.evidence.limits import QUANTITIES
from inspections.evidence.welders import stamps_of
from inspections.models import Limits, Method, Procedure, Project, Specimen, Weld, Welder
from inspections.models.base import validate_positive, validate_printable
from inspections.models.joints import MAX_CELL
from inspections.standards.own_headings import MAX_HEADING
from inspections.standards.processes import unit_for, units_of
from inspections.workflow import editing, requirements
from inspections.workflow.rights import RoleError, role_to_edit

from .edit_form import EditForm
from .suggestions import JOINT_WIDGETS, process_field

LIMIT_NAMES = tuple(name for name in Limits.NAMES if name != "process")
ELECTRON_BEAM = "51"  # By ISO 4063.
DEFAULTS_HELP = "Welds that have a verdict are not changed. For a share of the welds, add a lot."


class RecordForm(EditForm, forms.ModelForm):
    def __init__(self, *args: Any, user: Person, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user, self.is_editing = user, self.instance.pk is not None
        self.prepare()
        self.visible_fields()[0].field.widget.attrs["autofocus"] = True

    def prepare(self) -> None:
        """Fit the fields to the record and the user."""

    def _get_validation_exclusions(self) -> set[str]:
        """A stored value that would be refused today does not block the edit of another."""
        left_alone = self.fields.keys() - self.changed_data if self.is_editing else set()
        return super()._get_validation_exclusions() | left_alone  # type: ignore[misc]

    def saved(self) -> bool:
        """Save if all is well; if not, the form shows why."""
        if not self.is_valid():
            return False
        try:
            with transaction.atomic():
                self.store()
        except ValidationError as error:
            self.add_error(None, [self._plainly(each) for each in _flat(error)])
        except RoleError as error:
            self.add_error(None, str(error))
        except IntegrityError:  # Someone took the code between the check and the saving.
            self.add_error(None, self.taken())
        return not self.errors

    def store(self) -> None:
        record = self.instance
        if self.is_editing:
            editing.update(record, self.edited_values(), self.user)
        else:
            editing.save(record, self.user)

    def edited_values(self) -> dict[str, Any]:
        own = {field.name for field in self.instance._meta.fields}.intersection(self.changed_data)
        return {name: getattr(self.instance, name) for name in own}

    def taken(self) -> str:
        name = self.instance._meta.verbose_name
        return (
            f"The {name} {self.instance} exists already, though it may be "
            f"{self.instance.removed_as}. Give this one another code, or restore that one."
        )

    def _plainly(self, error: ValidationError) -> ValidationError | str:
        return self.taken() if error.code in ("unique", "unique_together") else error


def _flat(error: ValidationError) -> list[ValidationError]:
    by_field = error.update_error_dict({NON_FIELD_ERRORS: []})
    return [each for errors in by_field.values() for each in errors]


class MethodsField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def __init__(self, label: str, help_text: str) -> None:
        choices = [
            (each.value, each.long_name)
            for each in sorted(Method, key=lambda each: not each.finds_flaws)
        ]
        super().__init__(label=label, help_text=help_text, choices=choices, required=False)

    def clean(self, value: Any) -> list[str]:
        return sorted(super().clean(value))


class ProjectForm(RecordForm):
    required = MethodsField("Required of every weld", DEFAULTS_HELP)

    class Meta:
        model = Project
        fields = ("code", "name", "required")
        help_texts = {"code": "The job or order number."}


class SpecimenForm(RecordForm):
    class Meta:
        model = Specimen
        fields = ("code", "material", "thickness_mm")


class WelderForm(RecordForm):
    class Meta:
        model = Welder
        fields = ("stamp", "name")


class ScaledField(forms.FloatField):
    """A quantity that is typed in another unit than it is stored in."""

    def __init__(self, factor: float, **kwargs: Any) -> None:
        super().__init__(required=False, validators=[validate_positive], **kwargs)
        self.factor = factor

    def prepare_value(self, value: Any) -> Any:
        return f"{value * self.factor:.12g}" if isinstance(value, float) else value

    def to_python(self, value: Any) -> Any:
        typed = super().to_python(value)
        return typed and float(f"{typed / self.factor:.12g}")


def use_units_of(form: forms.BaseForm, process: object) -> None:
    """An electron beam's current is entered in mA, and its voltage in kV."""
    for ends, stored_in in zip(Limits.RANGES, QUANTITIES.values(), strict=True):
        unit, factor = unit_for(process, stored_in)
        for name in ends if factor != 1 else ():
            label = str(form.fields[name].label).replace(f"({stored_in})", f"({unit})")
            form.fields[name] = ScaledField(factor, label=label)


class ProcedureForm(RecordForm):
    process = process_field()
    required = MethodsField("Required of every weld", DEFAULTS_HELP)

    class Meta:
        model = Procedure
        fields = ("code", "description", "process", "standard", "level", "required", *LIMIT_NAMES)

    def prepare(self) -> None:
        """The labels name the units of the stored process. A new WPS's name both."""
        if self.is_editing:
            use_units_of(self, self.instance.process)
            return
        labels = {name: str(self.fields[name].label) for name in LIMIT_NAMES}
        with suppress(ValidationError):  # The field itself reports it.
            use_units_of(self, self.fields["process"].clean(self["process"].data))
        for name, label in labels.items():
            for stored_in, (unit, _) in units_of(ELECTRON_BEAM).items():
                label = label.replace(f"({stored_in})", f"({stored_in}; electron beam: {unit})")
            self.fields[name].label = label


class WeldForm(RecordForm):
    specimen = forms.CharField(
        max_length=100,
        validators=[validate_printable],
        widget=forms.TextInput({"list": "specimens", "autocomplete": "off"}),
        help_text="A new code makes a new specimen.",
    )
    required = MethodsField(
        "Required examinations",
        "Without these, the weld can be accepted only by concession. "
        "A new weld also gets those of its project and its WPS.",
    )
    process = process_field("As 141, TIG or 141/111. Leave empty for the WPS's.")
    new_heading = forms.CharField(
        label="New column", required=False, max_length=MAX_HEADING, validators=[validate_printable]
    )
    new_text = forms.CharField(label="Its text", required=False, max_length=MAX_CELL)
    field_order = ("code", "specimen")

    class Meta:
        model = Weld
        fields = (
            *("code", "length_mm", "welded_on", "welder", "procedure", "process", "remark"),
            *Weld.JOINT,
            *LIMIT_NAMES,
        )
        labels = {"code": "Weld code"}
        widgets = {
            "welded_on": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
            **JOINT_WIDGETS,
        }

    def prepare(self) -> None:
        weld = self.instance
        role = role_on(self.user, weld)
        use_units_of(self, weld.limits()["process"])
        for name in ("welder", "procedure"):
            field: Any = self.fields[name]
            in_use = Q(removed_at=None) | Q(pk=getattr(weld, f"{name}_id"))
            field.queryset = field.queryset.filter(in_use, project=weld.project)
        for name in LIMIT_NAMES:
            self.fields[name].disabled = role < role_to_edit(Weld, name)
        self.headings = {f"own_{n}": name for n, name in enumerate(weld.project.own_columns)}
        for name, heading in self.headings.items():
            text = self.initial[name] = weld.own_columns.get(heading, "")
            widget = forms.Textarea({"rows": 2}) if "\n" in text else None
            self.fields[name] = forms.CharField(
                label=heading, required=False, max_length=MAX_CELL, widget=widget
            )
        if weld.length_from_diameter:
            self.fields["length_mm"].help_text = "π × diameter, until you enter another."
        self.initial.setdefault("required", weld.project.required)
        if weld.pk:
            self.initial["specimen"] = weld.specimen.code
            if (stamps := stamps_of(weld)) != str(weld.welder or ""):
                self.fields["welder"].help_text = f"Its passes are by {stamps}."
            self.initial["required"] = sorted(weld.required_methods())
            if weld.repair_of_id or weld.repairs.exists():
                self.fields["specimen"].disabled = True
                self.fields["specimen"].help_text = "A weld and its repair stay together."

    def main_fields(self) -> list[forms.BoundField]:
        folded = {field.name for field in (*self.joint_fields(), *self.limit_fields())}
        return [field for field in self.visible_fields() if field.name not in folded]

    def joint_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*Weld.JOINT, *self.headings, "new_heading", "new_text")]

    def has_joint_data(self) -> bool:
        return any(field.value() or field.errors for field in self.joint_fields())

    def clean(self) -> None:
        super().clean()
        heading, text = (self.cleaned_data.get(name) for name in ("new_heading", "new_text"))
        if text and heading == "":
            self.add_error("new_heading", "Give the new column a heading.")
        elif heading and text == "":
            self.add_error("new_text", "Give this weld's text in the new column.")

    def edited_cells(self) -> dict[str, str]:
        given = self.cleaned_data
        cells = {self.headings[n]: given[n] for n in self.changed_data if n in self.headings}
        return cells | ({given["new_heading"]: given["new_text"]} if given["new_heading"] else {})

    def edited_values(self) -> dict[str, Any]:
        return super().edited_values() | {"own_columns": self.edited_cells()}

    def limit_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*LIMIT_NAMES[1:], LIMIT_NAMES[0])]  # Pairs, then k.

    def has_own_limits(self) -> bool:
        return any(field.value() for field in self.limit_fields())

    def store(self) -> None:
        weld, code = self.instance, self.cleaned_data["specimen"]
        specimen = weld.project.specimens.called(code)
        if specimen is None:
            specimen = Specimen(project=weld.project, code=code)
            editing.save(specimen, self.user)
        weld.specimen = specimen
        if not self.is_editing:
            weld.own_columns = self.edited_cells()
        shown = set(self.initial["required"] if weld.pk else ())
        super().store()
        if "required" in self.changed_data:
            kept = set(weld.required_methods()) - shown  # Saving may have added a WPS's defaults.
            requirements.set_requirements(weld, {*kept, *self.cleaned_data["required"]}, self.user)

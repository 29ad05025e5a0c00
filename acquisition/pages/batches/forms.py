"""What is to be done to many welds."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from inspections.accounts.access import Person, account
from inspections.models import Batch, Method, Procedure, Project, Verdict, Weld, Welder
from inspections.models.base import validate_printable
from inspections.models.joints import MAX_CELL
from inspections.pages.forms import MethodsField
from inspections.pages.suggestions import JOINT_WIDGETS, SuggestingInput, process_field
from inspections.pages.weld.examinations import ExaminationForm, usual_values
from inspections.search.log_columns import headings_of
from inspections.standards.own_headings import MAX_HEADING

Welds = QuerySet[Weld]


class BatchForm(forms.ModelForm):
    button: str

    def __init__(self, data: Any, *, welds: Welds, user: Person) -> None:
        super().__init__(data)
        self.prepare(welds, user)

    def prepare(self, welds: Welds, user: Person) -> None:
        raise NotImplementedError

    def values(self) -> dict[str, Any]:
        """What was filled in. An empty field says nothing."""
        return {name: value for name, value in self.cleaned_data.items() if value}

    def _post_clean(self) -> None:
        """There is no one record here to check as a whole: the worker checks each weld's."""
        for field in self.instance._meta.fields:
            if value := self.cleaned_data.get(field.name):
                try:
                    field.run_validators(value)
                except forms.ValidationError as error:
                    self.add_error(field.name, error)


class ExamineForm(BatchForm, ExaminationForm):
    button = "Record the examination"

    class Meta(ExaminationForm.Meta):
        fields = ("method", "result", "examined_on", "examiner", "report_number", "remark")  # type: ignore[assignment]

    def prepare(self, welds: Welds, user: Person) -> None:
        self.initial = usual_values(user) | {"method": Method.VT}


class AcceptForm(BatchForm):
    button = "Accept the welds that are not blocked"

    class Meta:
        model = Verdict
        fields = ("standard", "level", "remark")
        widgets = {"remark": forms.TextInput}

    def prepare(self, welds: Welds, user: Person) -> None:
        """Where a WPS names them, the fields are left empty unless all the welds agree."""
        named = set(welds.order_by().values_list("procedure__standard", "procedure__level"))
        if any(standard for standard, _ in named):
            for name, values in zip(("standard", "level"), zip(*named, strict=True), strict=True):
                self.fields[name].required = False
                self.fields[name].help_text = "Leave empty to use each weld's WPS."
                self.initial[name] = values[0] if len(named) == 1 else ""
            return
        projects = set(welds.order_by().values_list("project", flat=True).distinct())
        given = Verdict.objects.filter(weld__project__in=projects)
        last = given.filter(created_by=account(user)).last_criteria() or given.last_criteria()
        self.initial = dict(zip(("standard", "level"), last or (), strict=False))


class EditForm(BatchForm):
    button = "Save"

    welder = forms.ChoiceField(required=False)
    procedure = forms.ChoiceField(label="WPS", required=False)
    required = MethodsField("Also require", "")
    process = process_field("")
    heading = forms.CharField(
        label="Own column", required=False, max_length=MAX_HEADING, validators=[validate_printable]
    )
    text = forms.CharField(label="Its text", required=False, max_length=MAX_CELL)
    field_order = ("welder", "procedure")

    class Meta:
        model = Weld
        fields = ("welded_on", "process", "length_mm", *Weld.JOINT, "remark")
        widgets = {
            "welded_on": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
            "remark": forms.TextInput,
            **JOINT_WIDGETS,
        }
        help_texts = {"thickness_mm": ""}

    def prepare(self, welds: Welds, user: Person) -> None:
        for name, model, column in (("welder", Welder, "stamp"), ("procedure", Procedure, "code")):
            records = model.objects.standing().filter(project__in=welds.values("project"))
            codes = dict.fromkeys(records.values_list(column, flat=True))
            field: Any = self.fields[name]
            field.choices = [("", "Leave as it is"), *((code, code) for code in codes)]
        projects = Project.objects.filter(pk__in=welds.values("project"))
        self.fields["heading"].widget = SuggestingInput(headings_of(projects))

    def values(self) -> dict[str, Any]:
        values = super().values()
        if heading := values.pop("heading", ""):
            values["own_columns"] = {heading: values.pop("text")}
        return values

    def clean(self) -> None:
        super().clean()
        if not self.errors and bool(self.cleaned_data["heading"]) != bool(
            self.cleaned_data["text"]
        ):
            raise forms.ValidationError("Give both the own column and its text, or neither.")
        if not self.errors and not self.values():
            raise forms.ValidationError("Fill in at least one field.")


FORMS: dict[str, type[BatchForm]] = {
    Batch.Operation.EXAMINE: ExamineForm,
    Batch.Operation.ACCEPT: AcceptForm,
    Batch.Operation.EDIT: EditForm,
}

"""Forms for training and comparing models, correcting a label, and a WPS's gate."""

from collections.abc import Iterable
from typing import Any, ClassVar

from django import forms

from analysis.methods.scan import labelled_sets, training_data
from analysis.numerics.ultrasound import ScanSettings
from analysis.numerics.ultrasound.classifier.counting import (
    Candidate,
    count_flaws,
    trainable_classes,
)
from analysis.numerics.ultrasound.classifier.labels import DEFECTS, SOUND
from analysis.numerics.ultrasound.classifier.methods import DEFAULT_METHOD, METHODS
from inspections.models import Defect, JobStatus, Project, Review
from inspections.models.base import validate_printable
from inspections.models.training import LabelledSet, ScanGate, TrainedModel
from inspections.pages.edit_form import EditForm
from inspections.storage.measurements import MeasurementError


def _flaws(candidates: list[Candidate]) -> str:
    counts = count_flaws(candidates)
    count = sum(counts[defect] for defect in DEFECTS)
    return f"{count} flaw{'s' * (count != 1)}"


class LabelsForm(forms.Form):
    """A choice among a project's reviews and its labelled sets."""

    purpose: ClassVar[str]  # Completes "the labels to ...".

    review_bases = forms.MultipleChoiceField(
        label="Reviewed indications, by source of truth",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Reviews by judgement may repeat the errors of the model that the inspector saw.",
    )
    labelled_sets = forms.ModelMultipleChoiceField(
        LabelledSet.objects.none(), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data)
        offered = project.labelled_sets.filter(status=JobStatus.DONE, retired_at=None)
        self.reviews = training_data.review_candidates(project.pk)
        self.sets = {each: labelled_sets.candidates(each) for each in offered}
        self.has_labels = bool(self.reviews or self.sets)
        bases_field: Any = self.fields["review_bases"]
        bases_field.choices = {
            basis: f"{Review.Basis(basis).label} ({_flaws(candidates)})"
            for basis, candidates in self.reviews.items()
        }
        sets_field: Any = self.fields["labelled_sets"]
        sets_field.queryset, sets_field.label_from_instance = offered, self._name_of
        for field, choices in ((bases_field, self.reviews), (sets_field, self.sets)):
            if not choices:
                field.widget = forms.MultipleHiddenInput()

    def _name_of(self, labelled: LabelledSet) -> str:
        about = _flaws(self.sets.get(labelled, []))
        about += ", simulated" * labelled.simulated + ", kept for testing" * labelled.for_testing
        return f"{labelled} ({about})"

    def candidates(self, bases: Iterable[str], sets: Iterable[LabelledSet]) -> list[Candidate]:
        sources = [*(self.sets.get(x, []) for x in sets), *(self.reviews[x] for x in bases)]
        return [candidate for source in sources for candidate in source]

    def clean(self) -> None:
        chosen = self.cleaned_data.get("review_bases") or self.cleaned_data.get("labelled_sets")
        if not (chosen or self.errors):
            raise forms.ValidationError(f"Tick the reviews or the labelled sets to {self.purpose}.")


class TrainingForm(LabelsForm):
    purpose = "train on"
    field_order = ("name",)

    name = forms.CharField(max_length=100, validators=[validate_printable])
    method = forms.ChoiceField(
        choices=METHODS,
        initial=DEFAULT_METHOD,
        widget=forms.RadioSelect,
        help_text="If in doubt, keep the first. On simulated flaws the second is as accurate but "
        "slower, and the third is much less accurate.",
    )
    split = forms.ChoiceField(
        label="Validate on",
        choices={
            "flaw": "Unseen flaws",
            "specimen": "Unseen specimens (stricter)",
        },
        initial="flaw",
        widget=forms.RadioSelect,
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(project, data)
        sets = [each for each in self.sets if not each.for_testing]
        # Simulated sets are ticked only while the other labels are too few to learn from.
        measured = [each for each in sets if not each.simulated]
        self.initial = {
            "name": f"Model {project.trained_models.count() + 1}",
            "review_bases": list(self.reviews),
            "labelled_sets": sets if self._refusal(self.reviews, measured, "flaw") else measured,
        }

    def _refusal(self, bases: Iterable[str], sets: Iterable[LabelledSet], split: str) -> str:
        try:
            trainable_classes(self.candidates(bases, sets), split)
        except MeasurementError as error:
            return str(error)
        return ""

    def clean(self) -> None:
        super().clean()
        chosen = (self.cleaned_data.get(x, "") for x in ("review_bases", "labelled_sets", "split"))
        if not self.errors and (refusal := self._refusal(*chosen)):
            raise forms.ValidationError(refusal)


class ComparisonForm(LabelsForm):
    purpose = "compare on"
    field_order = ("first", "second")

    first = forms.ModelChoiceField(TrainedModel.objects.none(), label="Compare", empty_label=None)
    second = forms.ModelChoiceField(TrainedModel.objects.none(), label="With", empty_label=None)

    def __init__(self, project: Project, data: Any = None, *, wanted: str = "") -> None:
        """At first it offers the `wanted` model or the newest, beside the one in use."""
        super().__init__(project, data)
        models = project.trained_models.filter(status=JobStatus.DONE, retired_at=None)
        for name in ("first", "second"):
            self.fields[name].queryset = models  # type: ignore[attr-defined]
        ordered = sorted(models, key=lambda model: (str(model.pk) != wanted, model.active))
        self.has_models = len(ordered) > 1
        if self.has_models:
            first, second = ordered[0], max(ordered[1:], key=lambda model: model.active)
            self.initial = {
                "first": first,
                "second": second,
                "review_bases": list(self.reviews),
                "labelled_sets": project.labelled_sets.exclude(trained_models__in=(first, second)),
            }

    def clean(self) -> None:
        super().clean()
        if self.errors:
            return
        pair: list[TrainedModel] = [self.cleaned_data["first"], self.cleaned_data["second"]]
        if pair[0] == pair[1]:
            raise forms.ValidationError("Choose two different models.")
        for model in pair:
            if learnt := self.cleaned_data["labelled_sets"].filter(trained_models=model).first():
                raise forms.ValidationError(
                    f"{model} was trained on {learnt}. Tick only sets that neither has seen."
                )


class RelabelForm(forms.Form):
    LEAVE_OUT = "leave_out"

    defect = forms.ChoiceField(
        label="Correct label",
        choices={
            **{defect: Defect(defect).label for defect in DEFECTS},
            SOUND: "Sound",
            LEAVE_OUT: "Geometry, or in doubt: leave it out",
        },
        widget=forms.RadioSelect,
    )
    whole_flaw = forms.BooleanField(required=False, initial=True)
    reason = forms.CharField(max_length=2000, help_text="Such as the section that showed it.")

    def __init__(self, images_of_flaw: int, data: Any = None) -> None:
        super().__init__(data)
        self.fields["whole_flaw"].label = f"For all {images_of_flaw} images of this flaw"
        if images_of_flaw == 1:
            del self.fields["whole_flaw"]

    def clean_defect(self) -> str:
        defect: str = self.cleaned_data["defect"]
        return labelled_sets.LEFT_OUT if defect == self.LEAVE_OUT else defect


class GateForm(EditForm, forms.ModelForm):
    field_order = ("reference_percent", "recording_level_db")

    class Meta:
        model = ScanGate
        fields = ScanGate.NAMES
        labels = {"reference_percent": "Reference level (%)"}
        error_messages = {
            "reference_percent": {"min_value": "Give it in per cent of screen height, such as 80."}
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if (default := getattr(ScanSettings(), name)) is not None:
                field.widget.attrs["placeholder"] = f"{default:g}"

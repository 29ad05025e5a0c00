"""What people enter on the weld page."""

from typing import Any

from django import forms
from django.core.validators import RegexValidator

from inspections.models import Decision, Defect, Indication, Layer, Recording, Review, Verdict, Weld
from inspections.models.base import validate_positive
from inspections.pages.edit_form import EditForm

iso_number = RegexValidator(r"^\d{3,5}$", "An ISO 6520-1 code is a number such as 401 or 2011.")


class AlignmentForm(EditForm, forms.ModelForm):
    reverse = forms.TypedChoiceField(
        label="Direction",
        choices=((False, "With the seam"), (True, "Against the seam")),
        coerce=lambda choice: choice == "True",
    )

    class Meta:
        model = Recording
        fields = ("start_mm", "reverse", "speed_mm_s", "step_mm")
        help_texts = dict.fromkeys(fields, "")

    def __init__(self, data: Any = None, *, instance: Recording) -> None:
        super().__init__(data, instance=instance, auto_id=f"recording-{instance.pk}-%s")
        axis = instance.result.axis if instance.result else ""
        if instance.traits.axis != "s":
            del self.fields["speed_mm_s"]
        if axis in ("px", "frame"):
            self.fields["step_mm"].label = f"Scale (mm/{axis})"
        else:
            del self.fields["step_mm"]


class ReviewForm(forms.ModelForm):
    seen_review = forms.IntegerField(required=False)

    class Meta:
        model = Review
        fields = ("action", "defect", "basis", "reason")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["basis"].required = False


class ShownForm(forms.Form):
    """The indications that the page offered to act on together."""

    indication = forms.ModelMultipleChoiceField(Indication.objects.none())

    def __init__(self, data: Any, *, weld: Weld) -> None:
        super().__init__(data)
        self.fields["indication"].queryset = weld.indications.all()  # type: ignore[attr-defined]


class PassAssignmentForm(ShownForm):
    layer = forms.ChoiceField(choices=Layer.choices, required=False)


class IndicationForm(forms.ModelForm):
    start = forms.FloatField(label="From (mm)", min_value=-1e6, max_value=1e6)
    end = forms.FloatField(label="To (mm)", min_value=-1e6, max_value=1e6)
    defect = forms.ChoiceField(label="Type", choices=[("", "Choose…"), *Defect.choices])
    iso_code = forms.CharField(label="ISO 6520-1 code", required=False, validators=[iso_number])
    depth_mm = forms.FloatField(label="Depth (mm)", required=False, min_value=0)
    height_mm = forms.FloatField(
        label="Height (mm)", required=False, validators=[validate_positive]
    )
    basis = forms.ChoiceField(label="Source of truth", choices=Review.Basis.choices)
    evidence = forms.CharField(label="What you saw", required=False, max_length=2000)

    class Meta:
        model = Indication
        fields = (
            "start",
            "end",
            "defect",
            "iso_code",
            "depth_mm",
            "height_mm",
            "basis",
            "evidence",
        )

    def clean(self) -> None:
        super().clean()
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start is not None and end is not None and end < start:
            self.add_error("end", f"It must end at {start:g} mm or later.")


class VerdictForm(forms.ModelForm):
    decision = forms.ChoiceField(choices=Decision.choices, widget=forms.RadioSelect)
    revision = forms.IntegerField(required=False)  # Of the weld, as the page showed it.

    class Meta:
        model = Verdict
        fields = ("decision", "standard", "level", "remark", "concession")
        help_texts = {"standard": "", "level": ""}
        widgets = {
            "standard": forms.TextInput({"placeholder": "such as ISO 5817"}),
            "level": forms.TextInput({"placeholder": "such as B"}),
            "remark": forms.TextInput,
        }


class WindowForm(forms.Form):
    """Which part of which chart is in view."""

    chart = forms.CharField(required=False)
    start = forms.FloatField(required=False)
    end = forms.FloatField(required=False)
    secondary = forms.BooleanField(required=False)

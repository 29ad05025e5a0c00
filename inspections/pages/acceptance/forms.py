"""An acceptance table's heading, and a row for each of its limits."""

from typing import Any

from django import forms

from inspections.models import AcceptanceTable, Defect
from inspections.models.base import validate_positive
from inspections.standards.acceptance import DIMENSIONS, NOT_PERMITTED, AcceptanceLimit

MAX_LIMITS = 100  # A dozen types, with a few dimensions and ranges of thickness each.
SPARE_ROWS = 4
LEAST_PERCENT = 1  # A smaller share is a fraction, such as the 0.3 of "0.3 t".


class TableForm(forms.ModelForm):
    revision = forms.IntegerField(widget=forms.HiddenInput, required=False, min_value=0)

    class Meta:
        model = AcceptanceTable
        fields = ("standard", "level")
        help_texts = {"standard": "Such as ISO 5817.", "level": "Such as B."}


def _amount(label: str) -> forms.FloatField:
    return forms.FloatField(label=label, required=False, validators=[validate_positive])


class LimitForm(forms.Form):
    defect = forms.ChoiceField(label="Imperfection", choices=[("", "Choose…"), *Defect.choices])
    dimension = forms.ChoiceField(label="Limit on", choices=[("", "Choose…"), *DIMENSIONS.items()])
    max_mm = _amount("At most (mm)")
    max_percent = _amount("At most (% of t)")
    over_mm = _amount("For t over (mm)")
    up_to_mm = _amount("For t up to (mm)")

    def clean(self) -> None:
        if self.errors:
            return
        limit = self.limit()
        is_bounded = bool(limit.max_mm or limit.max_percent)
        if limit.dimension == NOT_PERMITTED and is_bounded:
            self.add_error(
                None, "“Not permitted” takes no size. Clear the size, or choose what it limits."
            )
        elif limit.dimension != NOT_PERMITTED and not is_bounded:
            self.add_error(None, "Enter a limit in mm, in % of t, or both.")
        if limit.max_percent and limit.max_percent < LEAST_PERCENT:
            share = limit.max_percent
            self.add_error("max_percent", f"This is in per cent: {share:g} t is {100 * share:g}.")
        if limit.over_mm and limit.up_to_mm and limit.over_mm >= limit.up_to_mm:
            self.add_error("up_to_mm", f"It must be above {limit.over_mm:g} mm.")

    def limit(self) -> AcceptanceLimit:
        values = self.cleaned_data
        return AcceptanceLimit(**{name: values[name] for name in self.base_fields})


class BaseLimitFormSet(forms.BaseFormSet):
    def add_fields(self, form: Any, index: int | None) -> None:
        super().add_fields(form, index)
        form.fields["DELETE"].label = "Remove"

    def limits(self) -> list[AcceptanceLimit]:
        """Those that were filled in and not removed, by type."""
        kept = (form for form in self if form.cleaned_data and form not in self.deleted_forms)
        limits = dict.fromkeys(form.limit() for form in kept)
        return sorted(limits, key=lambda each: Defect.values.index(each.defect))


LimitFormSet: Any = forms.formset_factory(
    LimitForm,
    BaseLimitFormSet,
    extra=SPARE_ROWS,
    can_delete=True,
    max_num=MAX_LIMITS,
    absolute_max=MAX_LIMITS,
    validate_max=True,
)

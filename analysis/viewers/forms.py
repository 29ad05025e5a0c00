"""What both viewers' forms share, and what an inspector draws on a radiograph.

Points are in its pixels, with the seam along x.
"""

import math
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import JsonResponse

from inspections.models import ISO_CODES, Defect

MIN_SCALE_PX = 10


class ChosenField(forms.RegexField):
    """Indications as "id:review id:review", each with the review that the inspector saw on it.

    They share one field, since a request may hold only 1,000 fields.
    """

    widget = forms.HiddenInput

    def __init__(self, *, required: bool = True) -> None:
        messages = dict.fromkeys(("required", "invalid"), "Choose an indication first.")
        super().__init__(
            r"\A\d{1,18}:\d{0,18}( \d{1,18}:\d{0,18})*\Z",
            required=required,
            error_messages=messages,
        )

    def clean(self, value: Any) -> dict[int, int | None]:
        pairs = (each.split(":") for each in super().clean(value).split())
        return {int(pk): int(seen) if seen else None for pk, seen in pairs}


def error_response(form: forms.Form) -> JsonResponse:
    errors = [
        str(message) if name == NON_FIELD_ERRORS else f"{form[name].label}: {message}"
        for name, messages in form.errors.items()
        if name == NON_FIELD_ERRORS or not form[name].is_hidden
        for message in messages
    ]
    return JsonResponse({"errors": errors}, status=400)


class TwoPointsForm(forms.Form):
    x0, y0, x1, y1 = (forms.FloatField(min_value=0, widget=forms.HiddenInput) for _ in range(4))

    def __init__(self, data: Any = None, *, size: tuple[int, int]) -> None:
        super().__init__(data, auto_id=f"{type(self).__name__.lower()}-%s")
        self.size = size

    def clean(self) -> dict[str, Any]:
        limits = zip(("x0", "y0", "x1", "y1"), self.size * 2, strict=True)
        if any(self.cleaned_data.get(name, math.inf) > limit for name, limit in limits):
            raise forms.ValidationError("Choose two points on the image first.")
        return self.cleaned_data

    @property
    def box(self) -> tuple[float, float, float, float]:
        """The start, end, top and bottom of the box between the points."""
        x0, y0, x1, y1 = (self.cleaned_data[name] for name in ("x0", "y0", "x1", "y1"))
        return min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1)


class MarkForm(TwoPointsForm):
    defect = forms.ChoiceField(
        label="Type",
        choices=[
            ("", "Choose, or enter a code"),
            *(
                (value, f"{ISO_CODES.get(value, '')} {label}".strip())
                for value, label in Defect.choices
            ),
        ],
        required=False,
    )
    iso_code = forms.RegexField(
        r"^[1-6][0-9]{2,4}\Z",
        label="ISO 6520-1 code",
        required=False,
        strip=True,
        widget=forms.TextInput({"inputmode": "numeric", "size": 6}),
        error_messages={"invalid": "An ISO 6520-1 code has 3 to 5 digits, such as 2011."},
    )
    remark = forms.CharField(required=False, max_length=500)

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        defect, code = values.get("defect"), values.get("iso_code")
        if code:
            values["defect"] = defect or Defect.for_code(code)
        elif not self.errors and defect not in ISO_CODES:
            raise forms.ValidationError("Choose a type, or enter its ISO 6520-1 code.")
        return values


class ResizeForm(TwoPointsForm):
    chosen = ChosenField()
    defect = forms.ChoiceField(
        label="Type", choices=[("", "As listed"), *Defect.choices], required=False
    )
    reason = forms.CharField(label="Remark", required=False, max_length=500)

    def clean(self) -> dict[str, Any]:
        if "chosen" in self.errors:
            raise forms.ValidationError("Choose an indication first.")
        return super().clean()


class ScaleForm(TwoPointsForm):
    distance_mm = forms.FloatField(label="Their distance (mm)", min_value=0.01, max_value=1e4)
    first_at_mm = forms.FloatField(
        label="First point on the seam (mm, optional)",
        required=False,
        min_value=-1e5,
        max_value=1e5,
    )

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        values["distance_px"] = math.hypot(values["x1"] - values["x0"], values["y1"] - values["y0"])
        if values["distance_px"] < MIN_SCALE_PX:
            raise forms.ValidationError(f"Choose points at least {MIN_SCALE_PX} pixels apart.")
        return values

"""One pass of a weld or a WPS, and the passes that a recording's arcs belong to."""

from typing import Any

from django import forms
from django.db.models import Q

from inspections.evidence.arcs import ArcOrder, layers_used, spans_of
from inspections.evidence.passes import AppliedPass
from inspections.models import Layer, Pass, Procedure, Recording, Weld
from inspections.pages.edit_form import EditForm
from inspections.pages.forms import LIMIT_NAMES, use_units_of
from inspections.pages.suggestions import process_field
from inspections.standards.processes import find_process

MAX_SHOWN_ARCS = 200  # A form posts at most a thousand fields, and each arc takes two.
NO_PASS = "none"


class PassForm(EditForm, forms.ModelForm):
    has_it = forms.BooleanField(required=False)
    process = process_field("As 141, TIG or 135-P.")

    class Meta:
        model = Pass
        fields = ("process", "welder", "filler", "arc_count", *LIMIT_NAMES)
        help_texts = {"efficiency": "Leave empty for its process's value in EN 1011-1."}

    def __init__(
        self,
        data: Any,
        *,
        owner: Weld | Procedure,
        layer: Layer,
        applied: AppliedPass | None,
        may_limit: bool,
    ) -> None:
        """An empty field shows, as its placeholder, the value that applies in its place."""
        row = owner.passes.standing().filter(layer=layer).first() or Pass(project=owner.project)
        super().__init__(data, instance=row, prefix=layer, initial={"has_it": bool(applied)})
        self.layer = layer
        self.fields["has_it"].label = f"{layer.label} pass"
        inherited = vars(applied) | applied.limits if applied else {}
        use_units_of(self, inherited.get("process") or owner.process)
        usual = {"arc_count": "All that are left" if layer == Layer.FILL else 1}
        for name, field in self.fields.items():
            field.disabled = name in LIMIT_NAMES and not may_limit
            value = None if self.initial.get(name) else inherited.get(name)
            if (value := value or usual.get(name)) and name != "welder":
                if name in LIMIT_NAMES:
                    value = f"{value * getattr(field, 'factor', 1):g}"
                field.widget.attrs["placeholder"] = value
        if isinstance(owner, Weld):
            welder: Any = self.fields["welder"]
            in_use = Q(removed_at=None) | Q(pk=row.welder_id)
            welder.queryset = welder.queryset.filter(in_use, project=owner.project)
            welder.empty_label = f"The weld's ({owner.welder or 'nobody yet'})"
        else:
            del self.fields["welder"]

    def clean_process(self) -> str:
        number: str = self.cleaned_data["process"]
        if number and find_process(number).parts:
            raise forms.ValidationError("A pass has one process. Give each its own.")
        return number

    def clean(self) -> None:
        if not self.cleaned_data["has_it"] and {*self.changed_data} - {"has_it"}:
            self.add_error("has_it", "Tick this to keep what you entered for the pass.")

    def main_fields(self) -> list[forms.BoundField]:
        return [each for each in self if each.name not in ("has_it", *LIMIT_NAMES)]

    def limit_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*LIMIT_NAMES[1:], LIMIT_NAMES[0])]  # Pairs, then k.

    def has_own_limits(self) -> bool:
        return any(field.value() for field in self.limit_fields())

    def edit(self) -> dict[str, Any] | None:
        values = self.changes()
        return values if values.pop("has_it", True) else None


class ArcsForm(EditForm, forms.Form):
    """A menu for each arc, named by its index."""

    def __init__(self, data: Any, *, recording: Recording, order: ArcOrder) -> None:
        super().__init__(data, auto_id=f"arc-{recording.pk}-%s")
        self.recording = recording
        choices = [*((each.layer, each.label) for each in order.passes), (NO_PASS, "No pass")]
        analysed = layers_used(recording) if recording.weld.verdict_id else []
        layers = analysed or order.layers(recording)
        self.arcs = list(zip(spans_of(recording), layers, strict=True))
        for index, ((start, end), layer) in enumerate(self.arcs[:MAX_SHOWN_ARCS]):
            self.fields[str(index)] = forms.ChoiceField(
                label=f"Arc {index + 1}: {start:.0f}–{end:.0f} s",
                choices=choices,
                initial=layer or NO_PASS,
            )

    def layers(self) -> dict[int, str]:
        changes = self.changes().items()
        return {int(index): "" if layer == NO_PASS else layer for index, layer in changes}

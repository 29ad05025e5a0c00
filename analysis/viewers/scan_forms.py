"""What an inspector enters in the scan viewer. Places along the weld are as the page shows them."""

from dataclasses import replace
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from analysis.numerics.ultrasound.cursors import Cursor
from analysis.numerics.ultrasound.gate import side_deg
from analysis.viewers.forms import ChosenField
from analysis.viewers.review_list import as_seen
from analysis.viewers.scan_gauge import NOT_ALIGNED, ScanGauge
from inspections.accounts.access import Person
from inspections.models import Defect, Indication
from inspections.workflow import sizing
from inspections.workflow.reviews import PENETRATION_MM, add_indication
from inspections.workflow.sizing import Judgement, Sizes

SHOWN_MM = 0.1  # The form's figures are rounded to this.
FURTHEST_MM = 1e6


def _figure(label: str, *, least: float = -FURTHEST_MM, required: bool = True) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=least, max_value=FURTHEST_MM, required=required)


class CursorForm(forms.Form):
    position, beam = (forms.IntegerField(min_value=0, widget=forms.HiddenInput) for _ in range(2))
    sample = forms.FloatField(min_value=0, widget=forms.HiddenInput)

    def __init__(self, data: Any = None, *, gauge: ScanGauge, **options: Any) -> None:
        super().__init__(data, **options)
        self.gauge = gauge

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        indices = [values.get(name) for name in ("position", "beam", "sample")]
        shape = self.gauge.group.amplitude.shape
        if any(at is None or at > count - 1 for at, count in zip(indices, shape, strict=True)):
            raise ValidationError("Put the cursor on an echo first.")
        values["cursor"] = Cursor(values["position"], values["beam"], values["sample"])
        return values


class JudgedForm(CursorForm):
    """The cursor is the peak of the echo that is sized."""

    chosen = ChosenField(required=False)
    defect = forms.ChoiceField(label="Type", choices=Defect.choices, required=False)
    reason = forms.CharField(label="Remark", max_length=2000, required=False)

    @property
    def judgement(self) -> Judgement:
        return Judgement(self.cleaned_data["defect"], reason=self.cleaned_data["reason"])

    def seen(self) -> list[Indication]:
        seen = as_seen(self.gauge.recording, self.cleaned_data["chosen"])
        if any(each.peak is None or each.peak.group != self.gauge.index for each in seen):
            raise ValidationError("Choose indications of the group that is shown.")
        return seen

    def own(self, shown: float) -> float:
        return (self.gauge.alignment or NOT_ALIGNED).to_own(shown)


class SizeForm(JudgedForm):
    """Marks a new indication if none is chosen, resizes one, and merges several."""

    start = _figure("Start")
    length_mm = _figure("Length", least=0)
    depth_mm = _figure("Depth", least=0, required=False)
    height_mm = _figure("Height", least=SHOWN_MM, required=False)
    offset_mm = _figure("Offset", required=False)

    def clean(self) -> dict[str, Any]:
        values = super().clean()
        if not values.get("chosen") and values.get("defect") == "":
            self.add_error("defect", "Choose its type.")
        depth_mm, half_mm = values.get("depth_mm"), (values.get("height_mm") or 0) / 2
        wall_mm = self.gauge.group.thickness_mm
        if depth_mm is not None and depth_mm - half_mm < -PENETRATION_MM:
            self.add_error(
                "height_mm", "Its top would be above the surface. Depth is to its middle."
            )
        if depth_mm is not None and wall_mm and depth_mm + half_mm > wall_mm + PENETRATION_MM:
            self.add_error(None, f"Its bottom would be below the {wall_mm:g} mm wall.")
        return values

    def save(self, user: Person) -> str:
        seen, gauge = self.seen(), self.gauge
        sizes = self._sizes(seen)
        if len(seen) > 1:
            return f"Merged: {sizing.merge(seen, sizes, user, self.judgement).sizes_in_words}."
        if seen:
            return f"Resized: {sizing.resize(seen[0], sizes, user, self.judgement).sizes_in_words}."
        mark = Indication(
            weld=gauge.recording.weld,
            recording=gauge.recording,
            defect=self.cleaned_data["defect"],
            skew_deg=side_deg(gauge.group),
            evidence=f"Marked in {gauge.recording}. {self.cleaned_data['reason']}".strip(),
        )
        sizes.apply_to(mark)
        return f"Marked: {add_indication(mark, user).sizes_in_words}."

    def _sizes(self, seen: list[Indication]) -> Sizes:
        values, gauge = self.cleaned_data, self.gauge
        cursor, shown = values["cursor"], (values["start"], values["start"] + values["length_mm"])
        start, end = sorted(map(self.own, shown))
        figures = {name: values[name] for name in ("depth_mm", "height_mm", "offset_mm")}
        sizes = Sizes(start, end, **figures, wall_mm=gauge.group.thickness_mm)
        if not gauge.holds(sizes, cursor):
            raise ValidationError(
                "{:g}–{:g} is outside the scan. Check start and length.".format(*shown)
            )
        peak = gauge.peak_within(sizes, cursor)
        # Of the echo that was sized before, the level stays, and each figure that was not changed.
        before = next((each for each in seen if _peak_of(each) == peak), None)
        if before is None:
            sizes = gauge.at_peak(sizes, peak)
        else:
            sizes = replace(
                Sizes.of(before), start=start, end=end, wall_mm=sizes.wall_mm, **figures
            )
        return self._unrounded(sizes, seen[0]) if len(seen) == 1 else sizes

    def _unrounded(self, sizes: Sizes, before: Indication) -> Sizes:
        """A figure that the form only rounded is not the inspector's."""
        steps = dict.fromkeys(("start", "end"), abs(self.own(SHOWN_MM) - self.own(0)))
        steps |= dict.fromkeys(("depth_mm", "height_mm", "offset_mm"), SHOWN_MM)
        kept: dict[str, Any] = {
            name: old
            for name, step in steps.items()
            if (old := getattr(before, name)) is not None
            and (new := getattr(sizes, name)) is not None
            and round(abs(new - old) / step, 6) <= 0.5
        }
        return replace(sizes, **kept)


class SplitForm(JudgedForm):
    first_end = _figure("First part ends")
    second_start = _figure("Second part starts")

    def save(self, user: Person) -> str:
        if len(seen := self.seen()) != 1:
            raise ValidationError("Choose one indication to split.")
        whole, values = seen[0], self.cleaned_data
        cuts = sorted(self.own(values[name]) for name in ("first_end", "second_start"))
        if values["second_start"] < values["first_end"]:
            raise ValidationError("The second part must not start before the first has ended.")
        if not whole.start < cuts[0] <= cuts[1] < whole.end:
            raise ValidationError(f"Split it between its ends, within {whole.extent}.")
        sizes = replace(Sizes.of(whole), wall_mm=self.gauge.group.thickness_mm)
        first, second = (
            self.gauge.part(part, _peak_of(whole))
            for part in (replace(sizes, end=cuts[0]), replace(sizes, start=cuts[1]))
        )
        parts = sizing.split(whole, (first, second), user, self.judgement)
        return f"Split: {parts[0].sizes_in_words}; and {parts[1].sizes_in_words}."


def _peak_of(indication: Indication) -> Cursor:
    peak = indication.peak
    assert peak, "Only echoes are chosen."
    return Cursor(peak.position, peak.beam, peak.sample)

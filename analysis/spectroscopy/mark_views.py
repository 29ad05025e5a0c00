"""Mark stretches of a recording as sound or flawed, adjust or remove a mark, and undo that."""

from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from analysis.methods.spectra.axis import SeamAxis
from analysis.methods.spectra.band_selection import stretches_of
from analysis.spectroscopy import figures
from analysis.spectroscopy.recording_views import SPECTRA
from inspections.accounts.access import account, permitted, rights
from inspections.models import Action, Recording, Role
from inspections.models.spectroscopy import MarkedStretch
from inspections.workflow import audit

MAX_MARKS = 100  # On one recording.


class MarkForm(forms.Form):
    start = forms.FloatField(required=False)
    end = forms.FloatField(required=False)
    kind = forms.ChoiceField(choices={"sound": "Sound", "flawed": "Flawed"})
    replaces = forms.ModelChoiceField(
        MarkedStretch.objects.none(),
        required=False,
        widget=forms.HiddenInput,
        error_messages={"invalid_choice": "That mark has been removed. Cancel, and mark it again."},
    )

    def __init__(self, recording: Recording, data: Any = None) -> None:
        super().__init__(data)
        self.recording, self.axis = recording, SeamAxis.of(recording)
        self.fields["start"].label = f"From ({self.axis.unit})"
        self.fields["end"].label = f"To ({self.axis.unit})"
        self.fields["replaces"].queryset = recording.marked_stretches.all()  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        if None in (self.cleaned_data["start"], self.cleaned_data["end"]):
            raise forms.ValidationError("Drag over the heat map first, or type both ends.")
        if not self.recording.result or self.recording.result.inconclusive:
            raise forms.ValidationError("This recording has no arc long enough to mark.")
        segments, replaced = self.recording.result.segments, self.cleaned_data["replaces"]
        first, last = segments[0].start, segments[-1].end
        start_s, end_s = sorted(
            self.axis.time_s(self.cleaned_data[end]) for end in ("start", "end")
        )
        start_s, end_s = max(start_s, first), min(end_s, last)
        if start_s >= end_s:
            raise forms.ValidationError(f"Give a stretch within {self.axis.extent(first, last)}.")
        others = [one for one in self.recording.marked_stretches.all() if one != replaced]
        if len(others) >= MAX_MARKS:
            raise forms.ValidationError(f"A recording takes at most {MAX_MARKS} marks.")
        for other in others:  # A drag that runs a little into its neighbour stops at it.
            if other.start_s <= start_s < other.end_s < end_s:
                start_s = other.end_s
            elif start_s < other.start_s < end_s <= other.end_s:
                end_s = other.start_s
            elif other.start_s < end_s and start_s < other.end_s:
                extent = self.axis.extent(other.start_s, other.end_s)
                raise forms.ValidationError(f"That overlaps the mark at {extent}. Adjust that one.")
        flawed = self.cleaned_data["kind"] == "flawed"
        self.mark = MarkedStretch(
            recording=self.recording, start_s=start_s, end_s=end_s, flawed=flawed
        )


@require_safe
def marks(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, SPECTRA, pk)
    return _marks(
        request, MarkForm(recording), undo=request.session.pop(_undo_key(recording), None)
    )


@require_POST
def mark(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, SPECTRA, pk, Role.INSPECTOR)
    form = MarkForm(recording, request.POST)
    if not form.is_valid():
        return _marks(request, form)
    new, old = form.mark, form.cleaned_data["replaces"]
    with transaction.atomic():
        if old:
            _remove(request, old)
        new.created_by = account(request.user)
        new.save()
        summary = f"Marked {new} in {recording}"
        audit.record(request.user, new, summary, action=Action.ADD, weld=recording.weld)
    shown = _shown(new, form.axis)
    done = f"Marked {shown['extent']} as {shown['kind']}."
    if old:
        return _offer_undo(request, recording, done, request.path, old, replaces=new.pk)
    return _offer_undo(request, recording, done, reverse("spectroscopy:unmark", args=[new.pk]))


@require_POST
def unmark(request: HttpRequest, pk: int) -> HttpResponse:
    stretch = permitted(request.user, MarkedStretch, pk, Role.INSPECTOR)
    recording = stretch.recording
    with transaction.atomic():
        _remove(request, stretch)
    done = f"Removed the mark at {_shown(stretch, SeamAxis.of(recording))['extent']}."
    url = reverse("spectroscopy:mark", args=[recording.pk])
    return _offer_undo(request, recording, done, url, stretch)


def _remove(request: HttpRequest, stretch: MarkedStretch) -> None:
    summary = f"Removed the mark of {stretch} in {stretch.recording}"
    audit.record(request.user, stretch, summary, action=Action.REMOVE, weld=stretch.recording.weld)
    stretch.delete()


def _offer_undo(
    request: HttpRequest,
    recording: Recording,
    done: str,
    url: str,
    restored: MarkedStretch | None = None,
    **fields: int,
) -> HttpResponse:
    """Show the marks with a form that posts the opposite change to `url`."""
    shown = _shown(restored, SeamAxis.of(recording)) if restored else {}
    values = {name: shown[name] for name in ("start", "end", "kind") if restored} | fields
    request.session[_undo_key(recording)] = {"done": done, "url": url, "fields": values}
    return redirect("spectroscopy:marks", recording.pk)


def _undo_key(recording: Recording) -> str:
    return f"undo-mark-{recording.pk}"


def _shown(stretch: MarkedStretch, axis: SeamAxis) -> dict[str, Any]:
    start, end = sorted((axis.place(stretch.start_s), axis.place(stretch.end_s)))
    return {
        "pk": stretch.pk,
        "flawed": stretch.flawed,
        "kind": "flawed" if stretch.flawed else "sound",
        "extent": axis.extent(stretch.start_s, stretch.end_s),
        "start": repr(float(start)),
        "end": repr(float(end)),
    }


def _marks(
    request: HttpRequest, form: MarkForm, undo: dict[str, Any] | None = None
) -> HttpResponse:
    recording = form.recording
    context = {
        "recording": recording,
        "marks": [_shown(one, form.axis) for one in recording.marked_stretches.all()],
        "shapes": figures.mark_shapes(form.axis, stretches_of(recording, reviews=False)),
        "form": form,
        "undo": undo,
        "may": rights(request.user, recording),
    }
    return render(request, "analysis/spectroscopy/marks.html", context)

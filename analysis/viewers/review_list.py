"""The list of indications under a film or a scan, where one or many are reviewed at once."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from analysis.viewers.forms import ChosenField
from analysis.viewers.lookups import marks_of, rights_over
from inspections.accounts.access import Person
from inspections.models import Defect, Indication, Recording, Review, Role
from inspections.workflow.changes import StaleRevisionError, changing
from inspections.workflow.reviews import review


class ChosenReviewForm(forms.Form):
    chosen = ChosenField()
    action = forms.ChoiceField(choices=[(each, each) for each in ("confirm", "dismiss")])
    defect = forms.ChoiceField(choices=Defect.choices, required=False)
    reason = forms.CharField(max_length=2000, required=False)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.get("action") == "dismiss" and values.get("reason") == "":
            raise ValidationError("Give a reason for dismissing.")
        return values

    def save(self, recording: Recording, user: Person) -> None:
        """Review all that were chosen, or none of them."""
        values = self.cleaned_data
        basis = Review.Basis.RADIOGRAPH if recording.is_film else Review.Basis.JUDGEMENT
        with changing(recording.weld_id, user):
            for indication in as_seen(recording, values["chosen"]):
                new = Review(
                    indication=indication,
                    action=values["action"],
                    defect=values["defect"],
                    reason=values["reason"] if values["action"] == "dismiss" else "",
                    basis=basis,
                )
                review(new, user, seen_review_id=indication.review_id)


def as_seen(recording: Recording, chosen: dict[int, int | None]) -> list[Indication]:
    """The chosen indications, each with the `review_id` that the inspector was shown."""
    found = [each for each in marks_of(recording) if each.pk in chosen]
    if len(found) < len(chosen):
        raise StaleRevisionError("Some of these have been replaced or merged. Choose again.")
    for indication in found:
        indication.review_id = chosen[indication.pk]
    return found


def role_for(request: HttpRequest) -> Role:
    return Role.INSPECTOR if request.method == "POST" else Role.VIEWER


def review_list(
    request: HttpRequest, recording: Recording, template: str, context: dict[str, Any]
) -> HttpResponse:
    """Save a review of the chosen indications, if one was sent, or else render the list."""
    form = ChosenReviewForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            form.save(recording, request.user)
        except ValidationError as error:
            form.add_error(None, error.messages)
        else:
            return redirect(request.path)
    context = context | {
        "recording": recording,
        "form": form,
        "defects": Defect.choices,
        "may": rights_over(request, recording),
    }
    return render(request, template, context)

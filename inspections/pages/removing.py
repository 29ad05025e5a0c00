"""Voiding, retiring and restoring a record of the register."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from inspections.accounts.access import permitted, require
from inspections.workflow import removing
from inspections.workflow.reasons import MAX_REASON
from inspections.workflow.rights import role_to_edit

EFFECTS = {
    "weld": "The weld and its repairs are left out of lists, rates and dossiers.",
    "specimen": "The specimen and its welds are left out of lists, rates and dossiers.",
    "welder": "The stamp stays on its welds, and cannot be chosen for new ones.",
    "procedure": "It stays on its welds, and cannot be chosen for new ones.",
    "project": "It is hidden from the project list, and nothing can be added. Its welds stay.",
}


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=MAX_REASON, widget=forms.TextInput({"autofocus": True}))


def remove(request: HttpRequest, pk: int, model: Any) -> HttpResponse:
    record = permitted(request.user, model, pk, role_to_edit(model))
    require(request.user, record, removing.role_to_remove(record))
    name, verb = model._meta.verbose_name, removing.VERBS[record.removed_as].capitalize()
    form = ReasonForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            removing.remove(record, request.user, form.cleaned_data["reason"])
            messages.success(request, f"The {name} {record} is now {record.removed_as}.")
            return redirect(record)
        except ValidationError as error:
            form.add_error(None, error)
    context = {
        "title": f"{verb} {name} {record}",
        "project": getattr(record, "project", None),
        "form": form,
        "note": f"{EFFECTS[model._meta.model_name]} Nothing is deleted, and it can be restored.",
        "submit": verb,
        "back": record.get_absolute_url(),
    }
    return render(request, "inspections/pages/form.html", context)


@require_POST
def restore(request: HttpRequest, pk: int, model: Any) -> HttpResponse:
    record = permitted(request.user, model, pk, role_to_edit(model))
    try:
        removing.restore(record, request.user)
        messages.success(request, f"Restored {model._meta.verbose_name} {record}.")
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    return redirect(record)

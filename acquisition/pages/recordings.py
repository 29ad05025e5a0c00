"""A recording's originals, and the forms that correct, move or withdraw it."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from acquisition.ingest import edit_recording, intake
from acquisition.pages.dropping import with_files
from acquisition.pages.forms import MoveForm, ReasonForm, RowPlaceForm
from inspections.accounts.access import permitted, rights
from inspections.models import Recording, Role, Upload
from inspections.workflow import reported_places

CORRECTIONS = (Upload.Purpose.DARK, Upload.Purpose.RESPONSE)


@require_safe
def actions(request: HttpRequest, pk: int) -> HttpResponse:
    return _render(request, permitted(request.user, Recording, pk))


@require_POST
def move(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, Recording, pk, Role.OPERATOR)
    form = MoveForm(request.user, request.POST, auto_id=f"move-{pk}-%s")
    if not form.is_valid():
        return _render(request, recording, move=form)
    values = form.cleaned_data
    return _act(request, recording, edit_recording.move, values["weld"], values["reason"])


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, Recording, pk, Role.OPERATOR)
    return _act_with_reason(request, recording, edit_recording.withdraw, "withdraw")


@require_POST
def keep(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, Recording, pk, Role.INSPECTOR)
    return _act_with_reason(request, recording, edit_recording.keep, "keep")


@require_POST
def mark_simulated(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, Recording, pk, Role.OPERATOR)
    return _act(request, recording, edit_recording.mark_simulated)


@require_POST
def mark_measured(request: HttpRequest, pk: int) -> HttpResponse:
    recording = permitted(request.user, Recording, pk, Role.INSPECTOR)
    return _act_with_reason(request, recording, edit_recording.mark_measured, "measured")


@require_http_methods(["GET", "HEAD", "POST"])
def row_places(request: HttpRequest, pk: int) -> HttpResponse:
    """The form in which an inspector corrects the place of a row of X-ray results."""
    recording = permitted(request.user, Recording.objects.standing(), pk, Role.INSPECTOR)
    rows = reported_places.describe_rows(recording) if recording.is_table else {}
    sent = request.POST if request.method == "POST" else None
    form = RowPlaceForm(rows, sent, auto_id=f"row-{pk}-%s")
    if form.is_valid():
        values = form.cleaned_data
        place = values["start_mm"], values["end_mm"]
        try:
            reported_places.correct_place(
                recording, request.user, values["row"], place, values["reason"]
            )
        except ValidationError as error:
            form.add_error(None, error)
        else:
            return redirect("acquisition:row_places", pk)
    context = {"recording": recording, "form": form}
    return render(request, "acquisition/pages/row_places.html", context)


@csrf_exempt
@require_POST
def correct(request: HttpRequest, pk: int) -> HttpResponseBase:
    """Attach a dark or response spectrum, or take it off."""
    recording = permitted(request.user, Recording, pk, Role.OPERATOR)

    def take(request: HttpRequest) -> HttpResponse:
        if not recording.traits.takes_corrections:
            raise intake.Refused("Only spectra take a dark or response spectrum.")
        if (purpose := request.POST.get("remove")) in CORRECTIONS:
            return _act(request, recording, edit_recording.uncorrect, Upload.Purpose(purpose))
        purpose, file = request.POST.get("purpose"), request.FILES.get("file")
        if purpose not in CORRECTIONS or file is None:
            raise intake.Refused("Choose the file first.")
        edit_recording.require_right(recording, request.user)  # Before anything is stored.
        arrival = intake.store(file, file.name or "")
        return _act(request, recording, edit_recording.correct, arrival, purpose)

    try:
        return with_files(request, take)
    except intake.Refused as refusal:
        return _render(request, recording, error=str(refusal))


def _act_with_reason(
    request: HttpRequest, recording: Recording, action: Callable[..., Any], form_name: str
) -> HttpResponse:
    form = ReasonForm(request.POST, auto_id=f"{form_name}-{recording.pk}-%s")
    if not form.is_valid():
        return _render(request, recording, **{form_name: form})
    return _act(request, recording, action, form.cleaned_data["reason"])


def _act(
    request: HttpRequest, recording: Recording, action: Callable[..., Any], *args: Any
) -> HttpResponse:
    try:
        action(recording, request.user, *args)
    except ValidationError as error:
        return _render(request, recording, error=error.messages[0])
    return redirect("acquisition:recording_actions", recording.pk)


def _render(request: HttpRequest, recording: Recording, **shown: Any) -> HttpResponse:
    pk, weld = recording.pk, recording.weld
    uploads = list(recording.uploads.select_related("file", "created_by").order_by("pk"))
    may, guard = rights(request.user, recording), edit_recording.why_guarded(recording)
    latest = {upload.purpose: upload for upload in uploads}
    here = {"project": weld.project_id, "specimen": weld.specimen.code}
    context = {
        "recording": recording,
        "originals": [upload for upload in uploads if not upload.corrects_id],
        "corrections": [
            (purpose, latest.get(purpose) if getattr(recording, f"{purpose}_id") else None)
            for purpose in CORRECTIONS
            if recording.traits.takes_corrections
        ],
        "guard": guard if may["operate"] else "",
        "may_change": may["inspect" if guard else "operate"] and not recording.withdrawn_at,
        "move": MoveForm(request.user, initial=here, auto_id=f"move-{pk}-%s"),
        "withdraw": ReasonForm(auto_id=f"withdraw-{pk}-%s"),
        "keep": ReasonForm(auto_id=f"keep-{pk}-%s"),
        "measured": ReasonForm(auto_id=f"measured-{pk}-%s"),
        "may": may,
        **shown,
    }
    return render(request, "acquisition/pages/recording_actions.html", context)

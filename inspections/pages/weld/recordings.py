"""The list of a weld's recordings, where each is aligned or analysed again."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from inspections.accounts import access
from inspections.evidence.alignment import align
from inspections.evidence.coverage import Coverage
from inspections.evidence.overruns import misfits, misplaced_rows
from inspections.evidence.snapshot import Evidence
from inspections.models import Recording, Role, Weld
from inspections.workflow import recordings

from .forms import AlignmentForm


@require_safe
def listing(request: HttpRequest, pk: int) -> HttpResponse:
    return _render(request, access.permitted(request.user, Weld, pk))


@require_POST
def correct_alignment(request: HttpRequest, pk: int) -> HttpResponse:
    recording = access.permitted(request.user, Recording.objects.standing(), pk, Role.OPERATOR)
    form = AlignmentForm(request.POST, instance=recording)
    if not form.is_valid():
        return _render(request, recording.weld, form)
    recordings.realign(recording, request.user, **form.changes())
    return redirect("weld:recordings", recording.weld_id)


@require_POST
def analyse_again(request: HttpRequest, pk: int) -> HttpResponse:
    recording = access.permitted(request.user, Recording.objects.standing(), pk, Role.OPERATOR)
    recordings.analyse_again(recording, request.user)
    return redirect("weld:recordings", recording.weld_id)


def _render(request: HttpRequest, weld: Weld, refused: AlignmentForm | None = None) -> HttpResponse:
    evidence = Evidence.on_demand(weld)
    rows = [
        {
            "recording": recording,
            "coverage": Coverage.of([recording]),
            "overruns": misplaced_rows(recording, evidence) or misfits(recording),
            "alignment": recording.result and align(recording, recording.result),
            "form": refused
            if refused and refused.instance == recording
            else AlignmentForm(instance=recording),
        }
        for recording in evidence.recordings
    ]
    context = {
        "weld": weld,
        "rows": rows,
        "pending": any(job.is_pending for job in evidence.jobs),
        "may": access.rights(request.user, weld),
    }
    return render(request, "inspections/pages/weld/recordings.html", context)

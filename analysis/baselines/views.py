"""Choose a baseline's welds, see its false alarms, and put it in use."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from analysis.methods.baselines import managing, members
from inspections.accounts.access import Person, permitted, rights
from inspections.models import Procedure, Recording, ReviewState, Role
from inspections.models.baselines import SIGNALS, Baseline, signal_name
from inspections.standards.intervals import wilson_interval
from inspections.workflow import jobs

LISTED_RECORDINGS = 200
LISTED_BASELINES = 5  # Of each signal, beside the one in use.
HIGH_FALSE_ALARMS = 0.2  # As a share. Inspectors learn to ignore a signal that is wrong so often.
BASELINES = Baseline.objects.select_related("procedure__project", "created_by")


class MembersForm(forms.Form):
    recordings = forms.ModelMultipleChoiceField(
        Recording.objects.none(),
        error_messages={
            "required": "Tick the sound welds first.",
            "invalid_choice": "A weld that you ticked no longer counts as sound, and is off the "
            "list. Check the rest, and build again.",
        },
    )

    def __init__(self, procedure: Procedure, kind: str, data: Any = None) -> None:
        super().__init__(data)
        self.offered = members.candidates(procedure, kind)
        self.fields["recordings"].queryset = self.offered  # type: ignore[attr-defined]


@require_safe
def procedure(request: HttpRequest, pk: int) -> HttpResponse:
    """The card on a WPS's page."""
    procedure = permitted(request.user, Procedure, pk)
    signals = []
    for kind in SIGNALS:
        own = procedure.baselines.filter(kind=kind)
        current = own.in_use().first()
        signals.append(
            {
                "name": signal_name(kind),
                "add_url": f"baselines:{kind}",
                "current": current,
                "membership": current and members.Membership.of(current),
                "others": own.filter(is_in_use=False)[:LISTED_BASELINES],
                "accepted": members.accepted_welds(procedure, kind),
                "candidates": members.count_welds(members.candidates(procedure, kind)),
            }
        )
    context = {
        "procedure": procedure,
        "signals": signals,
        "enough": members.ENOUGH_WELDS,
        "may": rights(request.user, procedure),
    }
    return render(request, "analysis/baselines/procedure.html", context)


def add(request: HttpRequest, pk: int, kind: str) -> HttpResponse:
    procedure = permitted(request.user, Procedure, pk, Role.MANAGER)
    form = MembersForm(procedure, kind, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            chosen = form.cleaned_data["recordings"]
            return redirect(managing.request_baseline(procedure, kind, chosen, request.user))
        except ValidationError as error:
            form.add_error("recordings", error)
    open_ones = Q(indications__current=True, indications__state=ReviewState.UNREVIEWED)
    offered = list(
        form.offered.annotate(unreviewed=Count("indications", filter=open_ones))[:LISTED_RECORDINGS]
    )
    ticked = request.GET.getlist("recordings") or [
        str(one.pk) for one in members.suggested(offered)
    ]
    context = {
        "procedure": procedure,
        "signal": signal_name(kind),
        "form": form,
        "offered": offered,
        "ticked": request.POST.getlist("recordings") if form.is_bound else ticked,
        "enough": members.ENOUGH_WELDS,
    }
    return render(request, "analysis/baselines/add.html", context)


@require_safe
def page(request: HttpRequest, pk: int) -> HttpResponse:
    baseline = permitted(request.user, BASELINES, pk)
    membership = members.Membership.of(baseline)
    context = {
        "baseline": baseline,
        "membership": membership,
        "add_url": f"baselines:{baseline.kind}",
        "enough": members.ENOUGH_WELDS,
        "current": Baseline.objects.in_use()
        .filter(procedure=baseline.procedure, kind=baseline.kind)
        .first(),
        "judged": baseline.runs.filter(result_of__isnull=False).count(),
        "may": rights(request.user, baseline),
    }
    if membership.tested:
        share = membership.false_alarms / membership.tested
        low, high = wilson_interval(share, membership.tested)
        context |= {
            "interval_percent": (100 * low, 100 * high),
            "is_noisy": share > HIGH_FALSE_ALARMS,
        }
    return render(request, "analysis/baselines/page.html", context)


@require_safe
def progress(request: HttpRequest, pk: int) -> HttpResponse:
    baseline = permitted(request.user, Baseline, pk)
    return render(request, "analysis/progress.html", {"job": baseline})


@require_POST
def use(request: HttpRequest, pk: int) -> HttpResponse:
    return _switch(request, pk, managing.put_in_use, "are judged against this baseline")


@require_POST
def stop_using(request: HttpRequest, pk: int) -> HttpResponse:
    return _switch(request, pk, managing.take_out_of_use, "are not judged against this baseline")


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    baseline = permitted(request.user, Baseline, pk, Role.MANAGER)
    jobs.retry(baseline)
    return redirect(baseline)


def _switch(
    request: HttpRequest, pk: int, change: Callable[[Baseline, Person], None], outcome: str
) -> HttpResponse:
    baseline = permitted(request.user, BASELINES, pk, Role.MANAGER)
    message = f"Later {baseline.signal} of {baseline.procedure} {outcome}."
    try:
        with transaction.atomic():
            change(baseline, request.user)
            if "again" in request.POST:
                count = managing.analyse_undecided(baseline.procedure, baseline.kind, request.user)
                message += f" Analysing again: {count} recording{pluralize(count)}."
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, message)
    return redirect(baseline)

"""The inspector's part of the page: findings to review, and the verdict."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from inspections.accounts import access
from inspections.evidence.acceptance import Assessment, Criteria, usual_criteria
from inspections.evidence.findings import findings_of
from inspections.evidence.obstacles import cautions, obstacles
from inspections.evidence.pass_assignment import PassAssignment
from inspections.evidence.passes import passes_of
from inspections.evidence.snapshot import Evidence
from inspections.models import Defect, Indication, Review, Role, Verdict, Weld
from inspections.workflow import reviews
from inspections.workflow.passes import assign_flaw
from inspections.workflow.verdicts import give_verdict, withdraw_verdict

from .finding_pages import page_of
from .forms import IndicationForm, PassAssignmentForm, ReviewForm, ShownForm, VerdictForm


@require_safe
def findings(request: HttpRequest, pk: int) -> HttpResponse:
    return _findings(request, access.permitted(request.user, Weld, pk), request.GET)


@require_POST
def review(request: HttpRequest, pk: int) -> HttpResponse:
    indication = access.permitted(request.user, Indication, pk, Role.INSPECTOR)
    form = ReviewForm(request.POST, instance=Review(indication=indication))
    if form.is_valid():
        try:
            seen = form.cleaned_data["seen_review"]
            reviews.review(form.instance, request.user, seen_review_id=seen)
            return _to_findings(indication.weld, after=pk)
        except ValidationError as error:
            form.add_error(None, error)
    return _findings(request, indication.weld, {"indication": pk}, refused=form)


@require_POST
def confirm_geometry(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld, pk, Role.INSPECTOR)
    form = ShownForm(request.POST, weld=weld)
    if form.is_valid():
        try:
            seen_ids = [each.pk for each in form.cleaned_data["indication"]]
            reviews.confirm_geometry(weld, seen_ids, request.user)
            return _to_findings(weld, after=seen_ids[0])
        except ValidationError as error:
            form.add_error(None, error)
    return _findings(request, weld, {"indication": request.POST.get("indication")}, refused=form)


@require_POST
def assign_pass(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Indication, pk, Role.INSPECTOR).weld
    form = PassAssignmentForm(request.POST, weld=weld)
    if form.is_valid():
        try:
            seen_ids = [each.pk for each in form.cleaned_data["indication"]]
            assign_flaw(weld, seen_ids, form.cleaned_data["layer"], request.user)
            return _to_findings(weld, indication=pk)
        except ValidationError as error:
            form.add_error(None, error)
    return _findings(request, weld, {"indication": pk}, refused=form)


@require_POST
def add_indication(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld, pk, Role.INSPECTOR)
    form = IndicationForm(request.POST, instance=Indication(weld=weld), auto_id="new-%s")
    if form.is_valid():
        try:
            reviews.add_indication(form.instance, request.user, basis=form.cleaned_data["basis"])
            return _to_findings(weld, indication=form.instance.pk)
        except ValidationError as error:
            form.add_error(None, error)
    return _findings(request, weld, {}, add_form=form)


@require_safe
def verdict(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld, pk)
    # The decision is never filled in.
    return _verdict(request, weld, VerdictForm(initial=usual_criteria(weld)._asdict()))


@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld, pk, Role.INSPECTOR)
    form = VerdictForm(request.POST, instance=Verdict(weld=weld))
    is_valid = form.is_valid()
    seen = -1 if form.cleaned_data.get("revision") is None else form.cleaned_data["revision"]
    if not is_valid:  # It keeps its revision until its user has been told of what has changed.
        return _verdict(request, weld, form, revision=seen)
    try:
        give_verdict(form.instance, request.user, seen_revision=seen)
    except ValidationError as error:
        form.add_error(None, error)
        return _verdict(request, weld, form)
    return redirect("weld:verdict", pk)


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    verdict = access.permitted(request.user, Verdict, pk, Role.INSPECTOR)
    try:
        withdraw_verdict(verdict, request.user, request.POST.get("reason", "").replace("\0", ""))
    except ValidationError as error:
        return _verdict(request, verdict.weld, VerdictForm(), withdrawal_errors=error.messages)
    return redirect("weld:verdict", verdict.weld_id)


def _to_findings(weld: Weld, **place: int) -> HttpResponse:
    return redirect(reverse("weld:findings", args=[weld.pk], query=place))


def _findings(
    request: HttpRequest, weld: Weld, place: Mapping[str, object], **forms: Any
) -> HttpResponse:
    evidence = Evidence.on_demand(weld)
    page = page_of(findings_of(evidence), place)
    found = page[0].findings
    passes = passes_of(weld, as_judged=True) if found else []
    assignments = (PassAssignment.of(each, passes, evidence) for each in found if passes)
    context = {
        "weld": weld,
        "evidence": evidence,
        "assessment": Assessment.shown(evidence),
        "findings": found,
        "page": page,
        "passes": passes,
        "assignments": dict(
            zip((each.indications[0].pk for each in found), assignments, strict=False)
        ),
        "defects": Defect.choices,
        "bases": Review.Basis.choices,
        "add_form": IndicationForm(auto_id="new-%s"),
        "may": access.rights(request.user, weld),
        **forms,
    }
    return render(request, "inspections/pages/weld/findings.html", context)


def _verdict(request: HttpRequest, weld: Weld, form: VerdictForm, **shown: Any) -> HttpResponse:
    evidence = Evidence.on_demand(weld)
    typed = Criteria(form.instance.standard, form.instance.level)
    context = {
        "weld": weld,
        "form": form,
        "kept": weld.verdict and Assessment.kept_by(weld.verdict),
        "passed": [
            each.in_sentence
            for each in evidence.required
            if not evidence.shortfall(each) and not evidence.is_rejected_by(each)
        ],
        "obstacles": obstacles(evidence, typed if all(typed) else None),
        "cautions": cautions(evidence),
        "given": list(weld.verdicts.meant().select_related("created_by").order_by("-pk")),
        "may": access.rights(request.user, weld),
        "revision": weld.revision,
        **shown,
    }
    return render(request, "inspections/pages/weld/verdict.html", context)

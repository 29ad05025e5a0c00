"""A weld's examinations: what is required, what was done, and recording or voiding one."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from inspections.accounts import access
from inspections.evidence.lots.membership import lots_holding
from inspections.evidence.lots.progress import Progress, picks_of_each
from inspections.evidence.snapshot import Evidence
from inspections.models import Examination, Method, Result, Role, Weld
from inspections.workflow.examinations import record_examination, void_examination


class ExaminationForm(forms.ModelForm):
    method = forms.ChoiceField(
        choices=[(each, each.long_name) for each in Method if each.finds_flaws]
    )
    result = forms.ChoiceField(choices=Result.choices, widget=forms.RadioSelect)

    class Meta:
        model = Examination
        fields = (
            *("method", "result", "examined_on", "examiner", "report_number"),
            *("start_mm", "end_mm", "remark"),
        )
        widgets = {
            "examined_on": forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
            "remark": forms.TextInput,
        }


def usual_values(user: access.Person) -> dict[str, Any]:
    """Today, and whom this user named last time. The result is never filled in."""
    own = Examination.objects.filter(created_by=access.account(user), entered=True)
    examiner = own.values_list("examiner", flat=True).last()
    return {"examined_on": timezone.localdate(), "examiner": examiner or user.get_username()}


@require_safe
def listing(request: HttpRequest, pk: int) -> HttpResponse:
    return _render(request, access.permitted(request.user, Weld, pk))


@require_POST
def add(request: HttpRequest, pk: int) -> HttpResponse:
    weld = access.permitted(request.user, Weld, pk, Role.INSPECTOR)
    form = ExaminationForm(request.POST, instance=Examination(weld=weld), auto_id="exam-%s")
    if form.is_valid():
        try:
            record_examination(form.instance, request.user)
            return redirect("weld:examinations", pk)
        except ValidationError as error:
            form.add_error(None, error.messages)
    return _render(request, weld, form=form)


@require_POST
def void(request: HttpRequest, pk: int) -> HttpResponse:
    examination = access.permitted(request.user, Examination, pk, Role.INSPECTOR)
    try:
        reason = request.POST.get("reason", "").replace("\0", "")
        void_examination(examination, request.user, reason)
    except ValidationError as error:
        return _render(request, examination.weld, errors=error.messages)
    return redirect("weld:examinations", examination.weld_id)


def _render(request: HttpRequest, weld: Weld, **refused: Any) -> HttpResponse:
    evidence = Evidence.on_demand(weld)
    prefetch_related_objects(evidence.examinations, "recordings")
    owed = [each for each in evidence.outstanding if each.finds_flaws]
    waiting = [each.method for each in evidence.examinations if not each.result]
    initial = usual_values(request.user) | {"method": next(iter([*owed, *waiting]), Method.VT)}
    lots = Progress.of_each(lots_holding(weld))
    context = {
        "weld": weld,
        "examinations": evidence.examinations,
        "owed": owed,
        "lots": list(zip(lots, picks_of_each(lots, weld), strict=True)),
        "form": ExaminationForm(initial=initial, auto_id="exam-%s"),
        "may": access.rights(request.user, weld),
        **refused,
    }
    return render(request, "inspections/pages/weld/examinations.html", context)

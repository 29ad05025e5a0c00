"""The attachments of a record: listing, adding and withdrawing them."""

from collections.abc import Callable
from copy import copy
from typing import cast

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from acquisition.ingest import attaching, intake
from acquisition.pages.dropping import with_files
from inspections.accounts.access import permitted, require, role_on
from inspections.models import Attachment, Examination, Role
from inspections.models.attachments import OWNERS, Owner
from inspections.workflow import attachments

MAX_SHARING = 200  # Other examinations that get a report in one request.


@require_safe
def listing(request: HttpRequest, pk: int, owner: str) -> HttpResponse:
    return _render(request, _find(request, owner, pk))


@csrf_exempt
@require_POST
def add(request: HttpRequest, pk: int, owner: str) -> HttpResponseBase:
    record = _find(request, owner, pk)
    require(request.user, record, attachments.role_to_attach(record))

    def take(request: HttpRequest) -> HttpResponse:
        if not (files := request.FILES.getlist("file")):
            return _render(request, record, ["Choose a file first."])
        if empty := [file.name for file in files if not file.size]:
            return _render(request, record, [f"{empty[0]} is empty, so nothing was attached."])

        others = _sharing(record) if "whole_report" in request.POST else []

        def attach_all() -> None:
            for file in files:
                arrival = intake.store(file, file.name or "")
                new = attaching.draft(arrival.file, arrival.name)
                for each in (record, *others):
                    attachments.attach(copy(new), each, request.user)

        return _act(request, record, attach_all)

    try:
        return with_files(request, take)
    except intake.Refused as refusal:
        return _render(request, record, [str(refusal)])


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    attachment = permitted(request.user, Attachment, pk, Role.OPERATOR)
    reason = request.POST.get("reason", "").replace("\0", "")
    return _act(
        request, attachment.owner, lambda: attachments.withdraw(attachment, request.user, reason)
    )


@require_POST
def read_as_radiograph(request: HttpRequest, pk: int) -> HttpResponse:
    attachment = permitted(request.user, Attachment, pk, Role.OPERATOR)
    return _act(
        request, attachment.owner, lambda: attaching.read_as_radiograph(attachment, request.user)
    )


def _find(request: HttpRequest, owner: str, pk: int) -> Owner:
    return cast(Owner, permitted(request.user, OWNERS[owner], pk))


def _sharing(owner: Owner) -> list[Examination]:
    """One NDT report usually covers several welds."""
    if not isinstance(owner, Examination):
        return []
    found = Examination.objects.standing().in_report_of(owner).exclude(pk=owner.pk)
    others = list(found.select_related("weld")[: MAX_SHARING + 1])
    return others if len(others) <= MAX_SHARING else []


def _act(request: HttpRequest, owner: Owner, action: Callable[[], None]) -> HttpResponse:
    try:
        action()
    except ValidationError as error:
        return _render(request, owner, error.messages)
    return redirect(f"acquisition:{owner._meta.model_name}_attachments", owner.pk)


def _render(request: HttpRequest, owner: Owner, errors: list[str] | None = None) -> HttpResponse:
    name = owner._meta.model_name
    own = Attachment.objects.standing().of(owner).select_related("file", "created_by", "upload")
    if name == "weld":
        own = own.filter(examination=None)  # Those are listed with their examinations.
    is_void = (owner.weld if isinstance(owner, Examination) else owner).is_void
    role = 0 if is_void else role_on(request.user, owner)
    context = {
        "owner": owner,
        "is_card": name in ("specimen", "procedure"),
        "rows": [(each, role >= attachments.role_to_withdraw(each)) for each in own],
        "may_add": role >= attachments.role_to_attach(owner),
        "kind": name,
        "sharing": len(_sharing(owner)),
        "add_url": f"acquisition:attach_to_{name}",
        "errors": errors,
    }
    return render(request, "acquisition/pages/attachments.html", context)

"""Files that match no weld wait here, to be assigned by hand."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from acquisition.ingest import intake, stopped_uploads
from acquisition.pages.forms import PlaceForm, ReasonForm
from acquisition.pages.uploads import drop_limits, for_listing, set_aside_among
from inspections.accounts.access import permitted, visible
from inspections.models import Project, Role, Upload
from inspections.models.intake import ColumnMapping
from inspections.pages.ids import ids_in

PAGE_ROWS = 100


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    mappings = visible(request.user, ColumnMapping, Role.OPERATOR)
    context = {
        "projects": visible(request.user, Project, Role.OPERATOR),
        "mappings": mappings.select_related("project", "created_by"),
        "limits": drop_limits(),
    }
    return render(request, "acquisition/pages/inbox.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def listing(request: HttpRequest) -> HttpResponse:
    action = request.POST.get("action")
    place = PlaceForm(request.user, request.POST if action == "assign" else None)
    reason = ReasonForm(request.POST if action == "aside" else None, use_required_attribute=False)
    place.use_required_attribute = False
    ticked = ids_in(request.POST.getlist("upload"))
    error = ""
    if place.is_valid() or reason.is_valid():
        try:
            told = _act(request, list(_waiting(request).filter(pk__in=ticked)), place, reason)
        except ValidationError as refusal:
            error = refusal.messages[0]
        else:
            request.session["inbox_notice"] = told
            return redirect(f"{reverse('acquisition:inbox_list')}?{request.GET.urlencode()}")

    rows = Paginator(for_listing(_waiting(request)).order_by("-pk"), PAGE_ROWS)
    shown = rows.get_page(request.GET.get("page"))
    context = {
        "page": shown,
        "pending": any(upload.is_pending for upload in shown),
        "ticked": ticked,
        "place": place,
        "reason": reason,
        "error": error,
        "notice": request.session.pop("inbox_notice", ""),
        "aside": set_aside_among(visible(request.user, Upload, Role.OPERATOR).filter(weld=None)),
    }
    return render(request, "acquisition/pages/inbox_list.html", context)


@require_POST
def forget_mapping(request: HttpRequest, pk: int) -> HttpResponse:
    stopped_uploads.forget(permitted(request.user, ColumnMapping, pk, Role.OPERATOR), request.user)
    messages.success(request, "The next file with that header will ask for its columns.")
    return redirect("acquisition:inbox")


def _waiting(request: HttpRequest) -> QuerySet[Upload]:
    return visible(request.user, Upload.objects.in_inbox(), Role.OPERATOR)


@transaction.atomic
def _act(request: HttpRequest, uploads: list[Upload], place: PlaceForm, reason: ReasonForm) -> str:
    if not uploads:
        raise ValidationError("Tick the files first.")
    if place.is_bound:
        project, weld = place.cleaned_data["project"], place.cleaned_data["weld"]
        if weld is None and all(upload.project == project for upload in uploads):
            raise ValidationError("Name the weld.")
        return stopped_uploads.assign(uploads, request.user, project, weld)
    for upload in uploads:
        stopped_uploads.set_aside(upload, request.user, reason.cleaned_data["reason"])
    return f"Set {intake.listed([upload.name for upload in uploads])} aside."

"""Uploads that are under way or stopped, and what can be done about each."""

import io
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import Count, QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from acquisition.ingest import intake, stopped_uploads
from acquisition.ingest.clutter import CLUTTER
from acquisition.pages.forms import MoveForm, ReasonForm
from acquisition.pages.questions import Question, question_for
from inspections.accounts.access import Person, permitted, rights, role_on
from inspections.exports.extracts import extract_chunks, extract_name
from inspections.models import Role, Upload, Weld
from inspections.reports.downloads import plain_bytes
from inspections.storage import files

MAX_ROWS = 20


def drop_limits() -> dict[str, int | str]:
    return {
        "max_bytes": settings.MAX_UPLOAD_BYTES,
        "max_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
        "together_bytes": intake.MAX_SINGLE_BYTES,
        "clutter": CLUTTER.pattern,
    }


def for_listing(uploads: QuerySet[Upload]) -> QuerySet[Upload]:
    return uploads.select_related("file", "project").annotate(part_count=Count("parts"))


def set_aside_among(uploads: QuerySet[Upload]) -> QuerySet[Upload]:
    aside = uploads.filter(status__in=stopped_uploads.STOPPED, withdrawn_at__isnull=False)
    return aside.select_related("file").order_by("-withdrawn_at")[:MAX_ROWS]


@require_safe
def weld_uploads(request: HttpRequest, pk: int) -> HttpResponse:
    weld = permitted(request.user, Weld, pk)
    context = {"weld": weld, "may": rights(request.user, weld), "limits": drop_limits()}
    return render(request, "acquisition/pages/weld_uploads.html", context)


@require_safe
def listing(request: HttpRequest, pk: int) -> HttpResponse:
    return _listing(request, permitted(request.user, Weld, pk))


def _listing(
    request: HttpRequest, weld: Weld, refused: Question | None = None, error: str = ""
) -> HttpResponse:
    waiting = weld.uploads.waiting()
    stopped = for_listing(waiting.filter(status__in=stopped_uploads.STOPPED)).order_by("pk")
    pending = for_listing(waiting.exclude(status__in=stopped_uploads.STOPPED)).order_by(
        "-status", "pk"
    )
    shown = [*pending[:3], *stopped[:MAX_ROWS]]
    context = {
        "weld": weld,
        "rows": [
            (
                upload,
                refused
                if refused and refused.upload == upload
                else _question_for(request.user, upload),
            )
            for upload in shown
        ],
        "more": waiting.count() - len(shown),
        "pending": any(upload.is_pending for upload in shown),
        "aside": set_aside_among(weld.uploads.all()),
        "error": error,
        "may": rights(request.user, weld),
    }
    return render(request, "acquisition/pages/upload_list.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def question(request: HttpRequest, pk: int) -> HttpResponse:
    """The upload's own page, which has room for a preview. Small forms post here too."""
    upload = permitted(request.user, Upload, pk, Role.OPERATOR)
    if upload.withdrawn_at or upload.status not in stopped_uploads.STOPPED:
        return _back(request, upload)
    form = _question_for(request.user, upload, request.POST if request.method == "POST" else None)
    if form and form.is_valid():
        need, (value, words) = upload.need, form.answer()
        return _act(request, upload, stopped_uploads.answer, need, value, words)
    if _in_fragment(request) and upload.weld:
        return _listing(request, upload.weld, form)
    context = {
        "upload": for_listing(Upload.objects.all()).get(pk=pk),
        "form": form,
        "may": rights(request.user, upload),
    }
    return render(request, "acquisition/pages/question.html", context)


def _may_answer(user: Person, upload: Upload) -> bool:
    """A question about a table's rows names other jobs and their welds.

    It is for the table's sender, and for the inspectors who must decide whose rows they are.
    """
    if not upload.has_open_rows or user.pk == upload.created_by_id:
        return True
    return role_on(user, upload) >= Role.INSPECTOR


def _question_for(user: Person, upload: Upload, data: QueryDict | None = None) -> Question | None:
    if _may_answer(user, upload):
        return question_for(upload, data)
    if data is not None:
        raise PermissionDenied("Only the sender or an inspector can answer this.")
    return None


@require_POST
def try_again(request: HttpRequest, pk: int) -> HttpResponse:
    upload = permitted(request.user, Upload, pk, Role.OPERATOR)
    return _act(request, upload, stopped_uploads.try_again, afresh="afresh" in request.POST)


@require_POST
def keep_apart(request: HttpRequest, pk: int) -> HttpResponse:
    return _act(
        request, permitted(request.user, Upload, pk, Role.OPERATOR), stopped_uploads.keep_apart
    )


@require_POST
def keep_as_attachment(request: HttpRequest, pk: int) -> HttpResponse:
    upload = permitted(request.user, Upload, pk, Role.OPERATOR)
    return _act(request, upload, stopped_uploads.keep_as_attachment)


@require_POST
def set_aside(request: HttpRequest, pk: int) -> HttpResponse:
    upload = permitted(request.user, Upload, pk, Role.OPERATOR)
    form = ReasonForm(request.POST)
    if not form.is_valid():
        return _back(request, upload, "Give a reason, of up to 500 characters.")
    return _act(request, upload, stopped_uploads.set_aside, form.cleaned_data["reason"])


@require_http_methods(["GET", "HEAD", "POST"])
def move(request: HttpRequest, pk: int) -> HttpResponse:
    upload = permitted(request.user, Upload.objects.exclude(weld=None), pk, Role.OPERATOR)
    assert upload.weld is not None
    here = {"project": upload.project_id, "specimen": upload.weld.specimen.code}
    form = MoveForm(request.user, request.POST if request.method == "POST" else None, initial=here)
    if form.is_valid():
        target, reason = form.cleaned_data["weld"], form.cleaned_data["reason"]
        try:
            stopped_uploads.move(upload, request.user, target, reason)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, f"Moved {upload} here.")
            return redirect(target)
    return render(request, "acquisition/pages/move_upload.html", {"upload": upload, "form": form})


@require_safe
def original(request: HttpRequest, pk: int) -> FileResponse:
    return plain_bytes(*_download(permitted(request.user, Upload, pk), request.user))


def _download(upload: Upload, user: Person) -> tuple[Any, str]:
    """What may hold other jobs' results goes whole only to its sender and to superusers."""
    if not upload.is_private or user.is_superuser or user.pk == upload.created_by_id:
        return files.open_stored(upload.file), upload.name
    if upload.is_table and (own := upload.recordings.standing().order_by("pk")):
        return io.BytesIO(b"".join(extract_chunks(own))), extract_name(upload)
    why = "may hold other jobs' results" if upload.has_foreign_rows else "has not been read yet"
    raise PermissionDenied(f"{upload} {why}. Only its sender or an administrator can download it.")


def _act(
    request: HttpRequest, upload: Upload, action: Callable[..., None], *args: Any, **kwargs: Any
) -> HttpResponse:
    try:
        action(upload, request.user, *args, **kwargs)
    except ValidationError as error:
        return _back(request, upload, error.messages[0])
    return _back(request, upload)


def _back(request: HttpRequest, upload: Upload, error: str = "") -> HttpResponse:
    """To where the upload is listed."""
    if _in_fragment(request) and upload.weld:
        if error:
            return _listing(request, upload.weld, error=error)
        return redirect("acquisition:upload_list", upload.weld_id)
    if error:
        messages.error(request, error)
    return redirect(upload.weld or "acquisition:inbox")


def _in_fragment(request: HttpRequest) -> bool:
    return request.headers.get("X-Requested-With") == "fetch"

"""Attachments as downloads, and previews of those that are pictures."""

from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from inspections.accounts.access import permitted
from inspections.models import Attachment
from inspections.reports.downloads import plain_bytes
from inspections.storage import files, previews

SMALL_PX, LARGE_PX = 240, 2400


@require_safe
def download(request: HttpRequest, pk: int) -> FileResponse:
    attachment, user = permitted(request.user, Attachment, pk), request.user
    if attachment.is_private and not (user.is_superuser or user.pk == attachment.created_by_id):
        raise PermissionDenied(
            f"{attachment} may hold other jobs' results. Only its sender or an administrator can "
            "download it."
        )
    return plain_bytes(files.open_stored(attachment.file), attachment.name)


@require_safe
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    attachment = permitted(request.user, Attachment.objects.filter(is_picture=True), pk)
    size_px = SMALL_PX if "small" in request.GET else LARGE_PX
    if not (jpeg := previews.preview_jpeg(files.local_path(attachment.file), size_px)):
        raise Http404
    headers = {"Cache-Control": "private, max-age=3600"}
    return HttpResponse(jpeg, content_type="image/jpeg", headers=headers)

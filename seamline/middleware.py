"""What stands between the web server and every view."""

import ipaddress
import shutil
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

from inspections.files import is_disk_full

Handler = Callable[[HttpRequest], HttpResponseBase]

TEXT_TYPES = ("text/", "application/json", "application/vnd.oai.openapi", "image/svg+xml")
RESERVE_BYTES = 200 * 2**20


def explain_unknown_host(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        try:
            request.get_host()
        except DisallowedHost:
            sentence = "Seamline does not answer to this host name. Add it to SEAMLINE_HOSTS."
            return _refusal(request, sentence, 400)
        return get_response(request)

    return middleware


class CompressText(GZipMiddleware):
    """Pages, plot data and scripts. Files keep their length, so a download shows its progress."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        is_text = response.get("Content-Type", "").startswith(TEXT_TYPES)
        is_download = response.get("Content-Disposition", "").startswith("attachment")
        if is_text and not is_download and response.status_code == 200:
            return super().process_response(request, response)
        return response


class RefuseWhenFull(MiddlewareMixin):
    """Turn files away before they take the room that the database needs to go on working."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        length = request.META.get("CONTENT_LENGTH", "")
        if request.content_type == "multipart/form-data" and length.isdecimal():
            disk = shutil.disk_usage(settings.DATA_DIR)
            if disk.free - int(length) < min(RESERVE_BYTES, disk.total / 20):
                return self.refuse(request)
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return self.refuse(request) if is_disk_full(error) else None

    def refuse(self, request: HttpRequest) -> HttpResponse:
        sentence = "The server's disk is full, so this was not stored. Send it again later."
        return _refusal(request, sentence, 507)


def _refusal(request: HttpRequest, sentence: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": sentence}, status=status)
    return HttpResponse(sentence, content_type="text/plain; charset=utf-8", status=status)


def client_address(request: HttpRequest) -> str | None:
    """Whose failed logins to count. Only the entry that our own proxy added can be believed."""
    address = request.META.get("REMOTE_ADDR", "")
    if settings.BEHIND_TLS_PROXY:
        address = request.headers.get("X-Forwarded-For", address).rpartition(",")[2]
    try:
        return str(ipaddress.ip_address(address.strip()))
    except ValueError:
        return None

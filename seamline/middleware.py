"""Middleware for HEAD, compression, unknown hosts and paths, a full disk; the client's address."""

import ipaddress
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import (
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    JsonResponse,
    StreamingHttpResponse,
)
from django.middleware.common import CommonMiddleware
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found

from inspections.storage.files import is_disk_full

Handler = Callable[[HttpRequest], HttpResponseBase]

TEXT_TYPES = ("text/", "application/json", "application/vnd.oai.openapi", "image/svg+xml")


class OmitBodyForHead(MiddlewareMixin):
    """Neither Django nor waitress does this, and a body would spoil the next answer."""

    def process_response(
        self, request: HttpRequest, response: HttpResponse | StreamingHttpResponse
    ) -> HttpResponseBase:
        if request.method == "HEAD":
            if isinstance(response, StreamingHttpResponse):
                response.streaming_content = ()
            else:
                response.content = b""
        return response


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


class ExplainFullDisk(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        sentence = "The server's disk is full, so nothing was stored. Try again once it has room."
        return _refusal(request, sentence, 507) if is_disk_full(error) else None


class AppendSlashToReads(CommonMiddleware):
    """A redirected POST is repeated as a GET. Its sender would see 200, with nothing saved."""

    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        return request.method in ("GET", "HEAD") and super().should_redirect_with_slash(request)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if not request.path.startswith("/api/"):
        return page_not_found(request, exception)
    sentence = "There is no such address. Most end with a slash. /api/v1/docs/ lists them."
    return _refusal(request, sentence, 404)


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

"""A document that is made within a request gives way to the pages that others wait for.

Python runs one thread at a time, so a dossier would otherwise make each page three times as slow.
"""

import time
from collections.abc import Callable
from threading import Condition, get_ident

from django.http import HttpRequest, HttpResponseBase

from inspections.storage.outcomes import Progress

QUICK_S = 1  # A request that has lasted longer is no page. It may be a large upload.
HEAD_START_S = 0.5  # A document that is made within this is as good as a page.
MAX_PAUSE_RATIO = 3  # To the time worked, so that a document is finished on a busy server too.

_changed = Condition()
_begun_s: dict[int, float] = {}  # Of each request under way, by its thread.


def track_requests(
    get_response: Callable[[HttpRequest], HttpResponseBase],
) -> Callable[[HttpRequest], HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        with _changed:
            _begun_s[get_ident()] = time.monotonic()
        try:
            return get_response(request)
        finally:
            _forget_own()

    return middleware


def giving_way() -> Progress:
    """A progress callback that pauses while this process is answering other requests."""
    resumed_s = time.monotonic() + HEAD_START_S

    def pause(share: float, step: str) -> None:
        nonlocal resumed_s
        if (worked_s := time.monotonic() - resumed_s) > 0:
            _forget_own()
            with _changed:
                _changed.wait_for(_is_quiet, min(MAX_PAUSE_RATIO * worked_s, QUICK_S))
            resumed_s = time.monotonic()

    return pause


def _is_quiet() -> bool:
    return all(time.monotonic() - each > QUICK_S for each in _begun_s.values())


def _forget_own() -> None:
    with _changed:
        if _begun_s.pop(get_ident(), None):
            _changed.notify_all()

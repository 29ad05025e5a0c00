import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from inspections.reports import pacing


@pytest.fixture
def page_ends(monkeypatch):
    """Another thread is answering a request, until this is set."""
    monkeypatch.setattr(pacing, "QUICK_S", 600)
    monkeypatch.setattr(pacing, "HEAD_START_S", 0)
    began, ends = Event(), Event()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(pacing.track_requests(lambda request: (began.set(), ends.wait())), None)
        began.wait()
        yield ends
        ends.set()


def document(request):
    progress = pacing.giving_way()
    time.sleep(0.01)
    progress(0.5, "Weld 1 of 2")
    return "made"


def test_a_document_waits_for_a_page_but_not_for_itself(page_ends, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_PAUSE_RATIO", 10**6)
    with ThreadPoolExecutor(1) as pool:
        making = pool.submit(pacing.track_requests(document), None)
        with pytest.raises(TimeoutError):
            making.result(0.1)

        page_ends.set()

        assert making.result(60) == "made"


def test_a_document_goes_on_while_the_server_stays_busy(page_ends):
    assert pacing.track_requests(document)(None) == "made"

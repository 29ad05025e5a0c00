import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from inspections.workflow import editing
from inspections.workflow.recordings import realign
from tests.factories import UserFactory, analysed, detection, make_recording
from tests.forms import as_sent

VERDICT = {"decision": "accept", "standard": "ISO 5817", "level": "B"}


def post(client, name, record, **data):
    return client.post(reverse(f"weld:{name}", args=[record.pk]), data, follow=True)


def test_dismissing_without_a_reason_says_so(client, weld, manager):
    indication = analysed(weld, detection()).indications.get()

    assert "Give a reason" in post(client, "review", indication, action="dismiss").text
    assert not indication.reviews.exists()


def test_a_refused_verdict_keeps_what_was_typed(client, weld, manager):
    analysed(weld, detection())

    answer = post(client, "decide", weld, **VERDICT, revision=weld.revision, remark="Looks fine")

    assert "cannot be accepted without a concession" in answer.text
    assert 'value="Looks fine"' in answer.text
    assert not weld.verdicts.exists()


@pytest.mark.parametrize("stale", [{"revision": 0}, {}])
def test_a_verdict_from_a_stale_page_is_not_saved(client, weld, manager, stale):
    analysed(weld)

    assert "changed since you opened it" in post(client, "decide", weld, **VERDICT, **stale).text
    assert not weld.verdicts.exists()


def test_an_added_indication_is_confirmed_and_its_text_stays_text(client, weld, manager):
    values = {"start": 5, "end": 9, "defect": "undercut", "basis": "judgement", "evidence": "<i>"}

    answer = post(client, "add_indication", weld, **values)

    indication = weld.indications.get()
    assert (indication.state, indication.iso_code, indication.end_mm) == ("confirmed", "501", 9)
    assert "&lt;i&gt;" in answer.text


def test_a_speed_of_zero_is_refused(client, weld, manager):
    recording = analysed(weld)

    assert "above zero" in post(client, "align", recording, reverse="False", speed_mm_s=0).text


@pytest.mark.parametrize("part", ["findings", "verdict", "history", "tracks", "recordings"])
def test_more_indications_cost_no_more_queries(client, weld, manager, part):
    def queries_with(count):
        other = type(weld).objects.create(project=weld.project, specimen=weld.specimen, code=count)
        analysed(other, *(detection(each, each + 0.5) for each in range(count)), speed_mm_s=5)
        with CaptureQueriesContext(connection) as queries:
            assert client.get(reverse(f"weld:{part}", args=[other.pk])).status_code == 200
        return len(queries)

    assert queries_with(1) == queries_with(9)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"start": -5}, "The weld begins at 0 mm"),
        ({"end": 900}, "The weld ends at 100 mm"),
        ({"depth_mm": 80}, "The wall is 8 mm thick"),
        ({"iso_code": "401"}, "falls under “Lack of fusion”, not “Gas pore”"),
        ({"defect": "other", "iso_code": "104"}, "falls under “Crack”"),
        ({"iso_code": "200", "end": 100}, ""),
        ({"defect": "lack_of_fusion", "iso_code": "4011"}, ""),
    ],
)
def test_mark_must_lie_on_the_weld_and_agree_with_its_code(client, weld, manager, values, words):
    editing.update(weld, {"length_mm": 100}, manager)
    editing.update(weld.specimen, {"thickness_mm": 8}, manager)
    mark = {"start": 10, "end": 12, "defect": "pore", "basis": "judgement"}

    answer = client.post(reverse("weld:add_indication", args=[weld.pk]), mark | values)

    assert words in answer.text
    assert weld.indications.exists() == (not words)


def test_incomplete_verdict_keeps_the_revision_that_its_inspector_saw(client, weld, manager):
    seen = weld.revision
    editing.update(weld, {"length_mm": 80}, UserFactory(is_superuser=True))

    answer = client.post(reverse("weld:decide", args=[weld.pk]), {"revision": seen})

    assert f'name="revision" value="{seen}"' in answer.text


def test_align_leaves_alone_a_speed_that_was_set_meanwhile(client, weld, manager):
    log = make_recording(weld)
    page = client.get(reverse("weld:recordings", args=[weld.pk]))
    opened = as_sent(page, page.context["rows"][0]["form"])
    realign(log, manager, speed_mm_s=4)

    client.post(reverse("weld:align", args=[log.pk]), opened | {"start_mm": 7})

    assert weld.recordings.values_list("start_mm", "speed_mm_s").get() == (7, 4)

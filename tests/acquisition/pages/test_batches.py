import re

import pytest
from django.urls import reverse

from inspections.models import Batch, Role, Weld
from inspections.workflow import requirements
from tests.factories import WelderFactory, WeldFactory, analysed, decide, examine, mark, member

VT = {"method": "VT", "result": "accept", "examined_on": "2026-03-01", "report_number": "VT-9"}
LEVEL = {"standard": "ISO 5817", "level": "B"}


@pytest.fixture
def welds(weld):
    return [weld, *WeldFactory.create_batch(4, project=weld.project, specimen=weld.specimen)]


def form_at(client, **query):
    """Open the page now, and give a function that sends its form later."""
    address = reverse("batches:prepare", query=query)
    seen = re.search(r'name="seen" value="([^"]*)"', client.get(address).text)[1]
    return lambda **values: client.post(address, {"seen": seen, **values})


def statuses(welds):
    return [Weld.objects.get(pk=weld.pk).status for weld in welds]


def test_a_filter_is_examined_and_then_accepted_weld_by_weld(client, manager, welds, work):
    outsider = WeldFactory()
    form_at(client, status="not_inspected")(**VT)
    work()

    form_at(client, batch=Batch.objects.get().pk, do="accept")(**LEVEL, leave=[welds[0].pk])
    work()

    assert statuses([outsider, *welds]) == ["not_inspected", "to_review", *["accepted"] * 4]
    for weld in welds[1:]:
        assert weld.verdicts.get().examinations.get().report_number == "VT-9"
        assert [each.created_by for each in weld.events.all()] == [manager, manager]


def test_the_rest_are_left_and_listed_with_their_reasons(client, manager, welds, work):
    for weld in welds:
        examine(weld, manager)
    clean, lacking, cracked, rejected, changed = welds
    requirements.set_requirements(lacking, ["PT"], manager)
    mark(cracked, manager)
    decide(rejected, manager, "reject")
    send = form_at(client, ticked="", weld=[each.pk for each in welds], do="accept")
    mark(changed, member(changed.project), "pore")

    send(**LEVEL)
    work()

    assert statuses(welds) == ["accepted", "incomplete", "to_review", "rejected", "to_review"]
    page = client.get(reverse("batches:progress", args=[Batch.objects.get().pk])).text
    for words in ("T is missing", "is confirmed", "verdict already", "changed since you opened"):
        assert words in page
    assert clean.get_absolute_url() not in page


def test_a_film_that_nobody_has_read_is_not_accepted_with_the_rest(client, manager, weld, work):
    analysed(weld, kind="radiograph", outcome={"axis": "px"})

    for expected in ("to_review", "accepted"):
        form_at(client, do="accept")(**LEVEL)
        work()
        assert statuses([weld]) == [expected]
        examine(weld, manager, "radiograph")


def test_a_batch_that_runs_twice_repeats_nothing(client, manager, weld, work):
    for operation, values in (("examine", VT), ("accept", LEVEL)):
        form_at(client, do=operation)(**values)
        work()
        Batch.objects.filter(operation=operation).update(status="queued")
        work()

    assert (weld.examinations.count(), weld.verdicts.count()) == (1, 1)
    assert not Batch.objects.exclude(refusals={})


def test_only_the_fields_that_were_filled_in_are_set(client, weld, work):
    client.force_login(member(weld.project, Role.OPERATOR))
    welder = WelderFactory(project=weld.project)
    Weld.objects.update(length_mm=80)
    send = form_at(client)
    assert "cannot be right" in send(length_mm=-3).text
    assert "at least one field" in send().text

    send(welder=welder.stamp, welded_on="2026-03-01", required=["VT"])
    work()

    weld.refresh_from_db()
    assert (weld.welder, str(weld.welded_on), weld.length_mm) == (welder, "2026-03-01", 80)
    assert weld.required_methods() == ["VT"]


def test_the_role_counts_in_each_welds_own_project(client, manager, weld, work):
    theirs, hidden = WeldFactory(), WeldFactory()
    manager.memberships.create(project=theirs.project, role=Role.OPERATOR)

    seen = " ".join(f"{each.pk}:0" for each in (weld, theirs, hidden))
    client.post(reverse("batches:prepare"), VT | {"seen": seen})
    work()

    assert [each.examinations.count() for each in (weld, theirs, hidden)] == [1, 0, 0]
    page = client.get(reverse("batches:progress", args=[Batch.objects.get().pk])).text
    assert "role of inspector" in page
    assert hidden.get_absolute_url() not in page


@pytest.mark.parametrize("decision", ["reject", "repair"])
def test_a_refused_weld_is_not_accepted_once_its_verdict_has_lapsed(
    client, manager, weld, work, decision
):
    decide(weld, manager, decision)
    form_at(client)(**VT)
    work()

    form_at(client, do="accept", ticked="", weld=weld.pk)(**LEVEL)
    work()

    assert statuses([weld]) == ["to_review"]
    assert "Its last verdict was" in Batch.objects.latest("pk").refusals[str(weld.pk)][0]


def test_a_lots_results_are_recorded_and_their_report_is_offered(client, weld, manager, work):
    query = {"ticked": "", "weld": weld.pk, "method": "radiograph"}
    form = client.get(reverse("batches:prepare"), query).context["form"]

    form_at(client, **query)(**VT | {"method": form["method"].value()})
    work()

    examination = weld.examinations.get(method="radiograph")
    page = client.get(reverse("batches:progress", args=[Batch.objects.get().pk])).text
    assert reverse("acquisition:examination_attachments", args=[examination.pk]) in page

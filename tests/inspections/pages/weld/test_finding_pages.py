import pytest
from django.urls import reverse

from tests.factories import analysed, detection


@pytest.fixture
def ids(weld, manager):
    analysed(weld, *(detection(start, start + 1) for start in range(0, 1000, 10)), speed_mm_s=1)
    return list(weld.indications.order_by("start").values_list("pk", flat=True))


@pytest.fixture
def shown(client, weld):
    return lambda **query: listed(client.get(reverse("weld:findings", args=[weld.pk]), query))


def listed(page):
    return [each.pk for finding in page.context["findings"] for each in finding.indications]


def dismiss(client, pk, reason="Spatter"):
    form = {"action": "dismiss", "reason": reason}
    return listed(client.post(reverse("weld:review", args=[pk]), form, follow=True))


def test_many_findings_come_in_pages_from_the_first_to_review(weld, ids, shown):
    weld.indications.filter(pk__in=ids[:45]).update(state="dismissed")

    assert shown() == ids[40:80]
    assert shown(page=1) == shown(page="x") == shown(indication=ids[3]) == ids[:40]
    assert shown(page=99) == ids[80:]


def test_a_review_keeps_its_page_until_that_is_reviewed(client, weld, ids):
    weld.indications.filter(pk__in=ids[42:99]).update(state="dismissed")

    assert dismiss(client, ids[40], reason="") == ids[40:80]
    assert dismiss(client, ids[40]) == ids[40:80]
    assert dismiss(client, ids[41]) == ids[80:]
    assert dismiss(client, ids[99]) == ids[:40]


def test_echoes_of_root_and_cap_are_paged_too(weld, ids, shown):
    weld.indications.filter(pk__in=ids[10:]).update(geometry=True)

    pages = [shown(page=number) for number in (1, 2, 3, 4)]

    assert [len(each) for each in pages] == [10, 40, 40, 10]
    assert sorted(pk for each in pages for pk in each) == ids

import html
import json
import re
from datetime import date

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from inspections.models import Role
from inspections.pages import paging
from inspections.search.sorts import SORTS
from tests.factories import (
    ProcedureFactory,
    WelderFactory,
    WeldFactory,
    analysed,
    detection,
    member,
)

WELDS = reverse("inspections:welds")


def listed(client, url=WELDS, **query):
    return [weld.code for weld in client.get(url, query).context["page"].rows]


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(paging, "PAGE_SIZE", 2)
    monkeypatch.setattr(paging, "COUNT_LIMIT", 3)


def test_other_projects_show_in_neither_the_list_nor_its_menus(client, weld, manager):
    other = WeldFactory(code="secret-weld", project__code="secret-project")
    WelderFactory(project=other.project, stamp="secret-stamp")
    ProcedureFactory(project=other.project, code="secret-procedure")

    assert listed(client) == [weld.code]
    assert "secret" not in client.get(WELDS).text
    assert listed(client, q="secret") == listed(client, project="secret-project") == []


def test_every_sort_pages_through_what_its_export_holds(client, weld, manager, small_pages):
    project = weld.project
    for code, day in (("b", 3), ("a", 1), ("c", 2)):
        WeldFactory(
            project=project,
            code=code,
            welded_on=date(2026, 1, day),
            heat_input_kj_mm=day,
            welder=WelderFactory(project=project, stamp=code),
        )
    WeldFactory(project=project, code="d")

    for sort in (sign + name for name in SORTS for sign in ("", "-")):
        shown = [code for page in (1, 2, 3) for code in listed(client, sort=sort, page=page)]
        export = client.get(reverse("api:export", args=["welds", "json"]), {"sort": sort})
        assert shown == [row["weld"] for row in json.loads(export.getvalue())], sort
    assert listed(client, sort="-welded_on") == ["b", "c"]
    assert listed(client, sort="welder") == ["a", "b"]


def test_the_export_link_keeps_the_filters_and_drops_the_page(client, weld, manager):
    WeldFactory(project=weld.project, code="A&B", status="rejected")
    page = client.get(WELDS, {"status": "rejected", "q": "a&b", "welder": "", "page": 1})

    link = html.unescape(re.search(r'href="([^"]*welds\.json[^"]*)"', page.text)[1])

    assert [row["weld"] for row in json.loads(client.get(link).getvalue())] == ["A&B"]


def test_a_long_list_is_counted_only_when_asked(client, weld, manager, small_pages):
    WeldFactory.create_batch(4, project=weld.project)

    assert re.search(r"1–2 of\s+more than 3", client.get(WELDS).text)
    assert re.search(r"1–2 of\s+5", client.get(WELDS, {"count": "all"}).text)
    assert re.search(r"5–5 of\s+5", client.get(WELDS, {"page": 3}).text)


@pytest.mark.parametrize("page", ["0", "-1", "x", "²", "9" * 30])
def test_a_page_number_that_is_none_gives_the_first_page(client, weld, manager, page):
    assert listed(client, page=page) == [weld.code]


@pytest.mark.parametrize("query", [{"welded_from": "soon"}, {"project": "a\0"}, {"sort": "x"}])
def test_a_filter_that_cannot_be_read_says_so_and_matches_nothing(client, manager, query):
    page = client.get(WELDS, query)

    assert 'class="notice error"' in page.text
    assert page.context["page"].rows == []


def test_the_queue_is_worst_first_and_for_inspectors(client, weld, sign_in):
    for code, found in (
        ("clean", ()),
        ("signal", (detection(score=1.0),)),
        ("crack", (detection(defect="pore"), detection(defect="crack", score=0.5))),
        ("pore", (detection(defect="pore", score=0.9),)),
    ):
        analysed(WeldFactory(project=weld.project, code=code), *found)
    analysed(WeldFactory(code="another project's"), detection())

    sign_in(Role.INSPECTOR)
    page = client.get(reverse("inspections:queue"))

    first, seen = page.context["rows"][0]
    assert [each.code for each, _ in page.context["rows"]] == ["crack", "pore", "signal", "clean"]
    assert seen == [("Crack", 1, True), ("Gas pore", 1, False)]
    assert f"{first.get_absolute_url()}?queue=1" in page.text
    sign_in(Role.OPERATOR)
    assert listed(client, reverse("inspections:queue")) == []


def test_a_specimen_lists_each_repair_under_its_weld(client, weld, manager, decide):
    WeldFactory(project=weld.project, specimen=weld.specimen, code=f"{weld}-A")
    decide(weld, "repair")
    decide(weld.repairs.get(), "repair")

    welds = client.get(reverse("inspections:specimen", args=[weld.specimen_id])).context["welds"]

    assert [each.code for each in welds] == [weld.code, f"{weld}-R1", f"{weld}-R2", f"{weld}-A"]


def test_pages_make_as_many_queries_for_many_rows_as_for_few(client, weld, manager, decide):
    project = weld.project

    def add_rows():
        member(project)
        for decision in (None, "repair"):
            new = WeldFactory(
                project=project,
                welder=WelderFactory(project=project),
                procedure=ProcedureFactory(project=project),
                welded_on=date(2026, 1, 1),
                **({"specimen": weld.specimen} if decision else {}),
            )
            summary = {"summary": {"heat_input_kj_mm": 1.0}}
            analysed(new, detection(defect="pore"), outcome=summary)
            if decision:
                decide(new, decision)

    def count_queries():
        counts = {}
        for url in (
            *(
                reverse(f"inspections:{name}")
                for name in ("dashboard", "welds", "queue", "projects")
            ),
            *(reverse(f"inspections:{name}", args=[project.pk]) for name in tabs),
            reverse("inspections:specimen", args=[weld.specimen_id]),
            reverse("inspections:audit"),
            f"{WELDS}?q=recording",
        ):
            with CaptureQueriesContext(connection) as queries:
                assert client.get(url).status_code == 200
            counts[url] = len(queries)
        return counts

    tabs = ("project", "welders", "procedures", "members")
    add_rows()
    few = count_queries()
    add_rows()
    add_rows()

    assert count_queries() == few
    assert max(few.values()) <= 28

import re
from datetime import date

import pytest
from django.urls import reverse
from django.utils import timezone

from inspections.models import Indication, Weld
from tests.factories import (
    ProcedureFactory,
    ProjectFactory,
    UserFactory,
    WelderFactory,
    WeldFactory,
    analysed,
    detection,
)


@pytest.fixture
def shop(weld, manager, decide):
    """Four judged welds, of which one was repaired twice and one rejected; and one unjudged."""
    project = weld.project
    first, second = (WelderFactory(project=project, stamp=stamp) for stamp in ("A&B", "C"))
    procedure = ProcedureFactory(project=project, heat_input_min_kj_mm=1, heat_input_max_kj_mm=2)
    for welder, day, heat_input, defects, decision in (
        (first, date(2026, 1, 5), 2.5, ("crack", "crack"), "repair"),
        (first, date(2026, 1, 31), 1.5, (), "accept"),
        (second, date(2026, 2, 1), 0.5, ("pore", None), "accept"),
        (None, None, None, ("crack",), "reject"),
    ):
        new = WeldFactory(project=project, welder=welder, welded_on=day, procedure=procedure)
        found = (detection(defect=defect) for defect in defects)
        summary = {"summary": {"heat_input_kj_mm": heat_input}}
        analysed(new, *found, outcome=summary, simulated=welder == second)
        decide(new, decision)
        if decision == "repair":
            decide(new.repairs.get(), "repair")
            decide(new.repairs.get().repairs.get(), "accept")
    Indication.objects.filter(weld__welder=first).update(state="confirmed")
    outside = WeldFactory(welded_on=date(2026, 1, 5))
    analysed(outside, detection(defect="slag"))
    decide(outside, "reject")


def counts(rates):
    return {rate.label: (rate.sent_back, rate.judged) for rate in rates}


def test_a_repaired_weld_stays_counted_and_its_repairs_are_not(client, shop):
    page = client.get("/").context

    assert (page["rate"].sent_back, page["rate"].judged, page["rate"].percent) == (2, 4, 50)
    assert counts(page["rates"]["Welder"]) == {"No welder": (1, 1), "A&B": (1, 2), "C": (0, 1)}
    assert counts(page["rates"]["Month"]) == {
        "Feb 2026": (0, 1),
        "Jan 2026": (1, 2),
        "No date": (1, 1),
    }


def test_same_stamp_in_two_projects_has_a_row_for_each(client, administrator, decide):
    for code, decision in (("P1", "accept"), ("P2", "reject")):
        welder = WelderFactory(project__code=code, stamp="K7")
        decide(WeldFactory(project=welder.project, welder=welder), decision)

    rates = client.get("/").context["rates"]["Welder"]

    assert counts(rates) == {"K7 (P2)": (1, 1), "K7 (P1)": (0, 1)}
    assert [client.get(rate.judged_url).context["page"].total for rate in rates] == [1, 1]


def test_defects_count_welds_and_keep_suggestions_apart(client, shop):
    rows = client.get("/").context["defects"]

    assert [(row.label, row.confirmed.count, row.unreviewed.count) for row in rows] == [
        ("Crack", 1, 1),
        ("Gas pore", 0, 1),
        ("Unclassified", 0, 1),
    ]


@pytest.mark.parametrize("query", ["", "welded_from=2026-01-10&simulated=false"])
def test_every_figure_links_to_as_many_welds_as_it_says(client, shop, query):
    page = client.get(f"/?{query}").context
    rates = [page["rate"], *(rate for rows in page["rates"].values() for rate in rows)]
    tallies = [page["all"], *page["attention"], *page["statuses"], *page["heat_inputs"]]
    tallies += [each for row in page["defects"] for each in (row.confirmed, row.unreviewed)]
    links = {tally.url: tally.count for tally in tallies}
    links |= {rate.sent_back_url: rate.sent_back for rate in rates}
    links |= {rate.judged_url: rate.judged for rate in rates}

    assert {url: client.get(url).context["page"].total for url in links} == links
    assert len(links) > 15


def test_simulated_data_says_so_and_can_be_left_out(client, shop):
    page = client.get("/")

    assert "1 weld with simulated recordings" in page.text
    assert [rate.label for rate in page.context["rates"]["Welder"] if rate.simulated] == ["C"]
    assert client.get("/?simulated=false").context["rate"].judged == 3


def test_the_heat_chart_marks_what_is_outside_its_limits(client, shop):
    traces = {each["name"]: each for each in client.get("/").context["heat_chart"]["data"]}

    assert [(traces[name]["x"], traces[name]["y"]) for name in ("Above", "Within", "Below")] == [
        ([0], [2.5]),
        ([1], [1.5]),
        ([2], [0.5]),
    ]
    assert set(traces["Limits"]["y"]) == {1, 2, None}


def test_a_filter_that_cannot_be_read_shows_no_figures_of_other_welds(client, shop):
    page = client.get("/?welded_from=soon")

    assert "Enter a valid date" in page.text
    assert (page.context["all"].count, page.context["defects"]) == (0, [])


def test_the_sign_in_page_says_how_to_make_the_first_account(client, db):
    assert "seamline createsuperuser" in client.get(reverse("login")).text
    UserFactory()
    assert "createsuperuser" not in client.get(reverse("login")).text


def test_an_empty_installation_leads_to_the_first_verdict(client, administrator, decide):
    def step():
        found = re.search(r'aria-current="step">\s*<h3>(.*?)<', client.get("/").text)
        return found and found[1]

    assert step() == "Add a project"
    project = ProjectFactory()
    assert step() == "Add a weld"
    weld = WeldFactory(project=project)
    assert step() == "Examine it"
    analysed(weld)
    assert step() == "Give the verdict"
    decide(weld, "accept")
    assert step() is None


def test_someone_in_no_project_learns_whom_to_ask(client, weld):
    client.force_login(UserFactory())

    assert "You are in no project yet" in client.get("/").text


def test_defects_of_the_whole_shop_leave_out_a_weld_as_soon_as_it_is_void(client, administrator):
    welds = [WeldFactory(), WeldFactory()]
    for each in welds:
        analysed(each, detection(defect="pore"))
    (before,) = client.get("/").context["defects"]

    Weld.objects.filter(pk=welds[0].pk).update(removed_at=timezone.now())
    (after,) = client.get("/").context["defects"]

    assert (before.unreviewed.count, after.unreviewed.count) == (2, 1)
    assert client.get(after.unreviewed.url).context["page"].total == 1

"""Letter case makes no second record, and a date must be one that can be right."""

from datetime import date

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from acquisition.imports.register.planning import Planner
from acquisition.readers.options import ReadOptions
from acquisition.readers.register import read_register
from inspections.models import Specimen, Weld
from inspections.workflow import editing
from tests.acquisition.readers.tabular import sheet_of
from tests.factories import ProcedureFactory, WeldFactory
from tests.forms import as_sent


@pytest.fixture
def stored(weld, manager):
    """The weld Ü1 on the specimen S1, and a procedure WPS-1."""
    editing.update(weld.specimen, {"code": "S1"}, manager)
    ProcedureFactory(project=weld.project, code="WPS-1")
    return editing.update(weld, {"code": "Ü1"}, manager)


@pytest.fixture
def dry_run(stored, manager):
    def run(*rows):
        sheet = sheet_of("\n".join(["Specimen;Weld;WPS;Date;Remark", *rows]))
        register = read_register([sheet], ReadOptions())
        planner = Planner(stored.project, manager, register)
        planner.load(register.entries)
        steps = [planner.plan(entry).as_json() for entry in register.entries]
        return [(step["action"], step["weld_id"], " ".join(step["reasons"])) for step in steps]

    return run


def test_dry_run_says_what_it_matched(dry_run, stored):
    assert dry_run("s1;ü1;wps-1;;", "S2;a;new;;", "s2;b;NEW;;", "S2;A;;;") == [
        (
            "change",
            stored.pk,
            "s1 is matched to the specimen S1. ü1 is matched to the weld Ü1. "
            "wps-1 is matched to the WPS WPS-1.",
        ),
        ("make", None, ""),
        ("make", None, "s2 is matched to the specimen S2. NEW is matched to the WPS new."),
        ("refuse", None, "Row 3 has the same weld. Keep one of the two."),
    ]


def test_stored_pair_stays_two_welds_that_can_be_edited(dry_run, stored, manager):
    place = {"project": stored.project, "specimen": stored.specimen}
    pair = [WeldFactory(**place, code=code) for code in ("Ab", "aB")]

    assert dry_run("S1;Ab;;;", "S1;aB;;;", "S1;AB;;;") == [
        ("keep", pair[0].pk, ""),
        ("keep", pair[1].pk, ""),
        ("refuse", None, "The weld AB could be Ab or aB. Spell it as one of them."),
    ]
    assert editing.update(pair[1], {"remark": "Seen"}, manager).remark == "Seen"


def test_page_and_rest_match_a_code_and_refuse_its_double(client, stored, manager):
    body = {"project": stored.project.code.lower(), "specimen": "s1", "code": "ü1"}

    for url in (reverse("inspections:weld_add"), "/api/v1/welds/"):
        assert "exists already, as Ü1" in client.post(url, body).text
    made = client.post("/api/v1/welds/", body | {"code": "Ü2", "procedure": "wps-1"}).json()

    assert (made["specimen"], made["procedure"], Specimen.objects.count()) == ("S1", "WPS-1", 1)
    assert editing.update(stored, {"code": "ü1"}, manager).code == "ü1"
    with pytest.raises(ValidationError, match="exists already"):
        editing.update(stored, {"code": "ü2"}, manager)


@pytest.mark.parametrize("day", ["2206-03-14", "1026-03-14"])
def test_impossible_date_is_refused_by_every_route(client, dry_run, stored, day):
    page = client.post(reverse("inspections:weld_edit", args=[stored.pk]), {"welded_on": day})
    rest = client.patch(f"/api/v1/welds/{stored.pk}/", {"welded_on": day}, "application/json")
    [(action, _, _)] = dry_run(f"S1;Ü1;;{day};")

    assert f"{day} cannot be right" in page.text
    assert f"{day} cannot be right" in rest.json()["welded_on"][0]
    assert (action, Weld.objects.get().welded_on) == ("refuse", None)


def test_stored_impossible_date_blocks_no_other_edit(client, dry_run, stored):
    Weld.objects.update(welded_on=date(2062, 3, 14))
    url = reverse("inspections:weld_edit", args=[stored.pk])
    echoed = {"welded_on": "2062-03-14", "length_mm": 80}

    client.post(url, as_sent(client.get(url)) | {"remark": "Page"})
    client.patch(f"/api/v1/welds/{stored.pk}/", echoed, "application/json")

    assert Weld.objects.values_list("remark", "length_mm").get() == ("Page", 80)
    assert dry_run("S1;Ü1;;2062-03-14;List") == [("change", stored.pk, "")]

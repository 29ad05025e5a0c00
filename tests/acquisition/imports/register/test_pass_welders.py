"""A weld log's root and cap welders each get the weld on their record."""

import pytest
from django.urls import reverse

from inspections.evidence.passes import passes_of
from inspections.evidence.welders import weld_counts
from inspections.models import Pass, Role, Weld
from inspections.search.words import search
from inspections.workflow import removing
from tests.factories import ProcedureFactory, WelderFactory, member

HEADER = "Spool;Weld;WPS;Root welder;Cap welder\n"


def welders(code="1"):
    return {each.layer: str(each.welder) for each in passes_of(Weld.objects.get(code=code))}


def test_different_welders_go_to_their_passes_and_a_lone_one_to_the_weld(shop, client):
    log = HEADER + "S1;1;;A;B\nS1;2;;a;A\nS1;3;;B;\n"

    shop.load(log)

    assert (welders("1"), welders("2"), welders("3")) == ({"root": "A", "cap": "B"}, {}, {})
    assert weld_counts(Weld.objects.all()) == {"A": 2, "B": 2}
    assert "A / B" in client.get(reverse("inspections:welds"), {"welder": "B"}).text
    assert {weld.code for weld in search(Weld.objects.all(), "B")} == {"1", "3"}
    assert {row["action"] for row in shop.send(log).rows} == {"keep"}


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("Welder root/hot;Welder fill/cap", "A;B", {"root": "A", "fill": "B", "cap": "B"}),
        ("Root welder;Hot pass welder", "A;B", {"root": "A", "fill": "B", "cap": "None"}),
        ("Welder;Cap welder", "A;B", {"root": "A", "cap": "B"}),
        ("Welder 1;Welder 2", "A;B", {}),
        ("Hot pass welder;Fill welder", "A;B", {}),
    ],
)
def test_headings_name_the_passes(shop, headings, cells, expected):
    [row] = shop.load(f"Spool;Weld;{headings}\nS1;1;{cells}\n").rows

    assert welders() == expected
    assert any("only kept as text" in each for each in row["reasons"]) == (not expected)


def test_a_pass_of_the_wps_that_the_log_does_not_name_stays(shop, project):
    wps = ProcedureFactory(project=project, code="P")
    for layer in ("root", "fill", "cap"):
        Pass.objects.create(project=project, procedure=wps, layer=layer)

    shop.load(HEADER + "S1;1;P;A;B\n")

    assert welders() == {"root": "A", "fill": "None", "cap": "B"}


def test_a_later_log_adds_and_corrects_the_cap_welder(shop):
    shop.load(HEADER + "S1;1;;A;\n")

    [row] = shop.load(HEADER + "S1;1;;A;B\n").rows
    assert ["Cap welder", "A", "B"] in row["changes"]
    assert welders() == {"root": "A", "cap": "B"}

    shop.load(HEADER + "S1;1;;A;A\n")
    assert weld_counts(Weld.objects.all()) == {"A": 1}


def test_a_pass_takes_no_retired_welder_and_an_operator_adds_none(shop, project):
    WelderFactory(project=project, stamp="A")
    removing.remove(
        WelderFactory(project=project, stamp="B"), member(project, Role.MANAGER), "Left"
    )
    shop.sign_in(Role.OPERATOR)

    retired, unknown = shop.load(HEADER + "S1;1;;A;B\nS1;2;;A;C\n").rows

    assert "B is retired" in retired["reasons"][0]
    assert "role of manager" in unknown["reasons"][0]
    assert not Weld.objects.exists()

"""A weld log's root and cap welders each get the weld on their record."""

import io

import pytest
from django.urls import reverse

from acquisition.readers.options import ReadOptions
from acquisition.readers.recognition import read_sheets
from acquisition.readers.register import read_register
from inspections.evidence.passes import passes_of
from inspections.evidence.welders import weld_counts
from inspections.models import Pass, Role, Weld, Welder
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


def test_a_cap_welder_alone_leaves_the_root_to_the_stored_welder(shop):
    shop.load("Spool;Weld;Welder\nS1;1;A\n")

    shop.load(HEADER + "S1;1;;;B\n")

    assert welders() == {"root": "A", "cap": "B"}


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("Welder root/hot;Welder fill/cap", "A;B", {"root": "A", "fill": "B", "cap": "B"}),
        ("Root welder;Hot pass welder", "A;B", {"root": "A", "fill": "B", "cap": "None"}),
        ("Welder;Cap welder", "A;B", {"root": "A", "cap": "B"}),
        ("Welder 1;Welder 2", "A;B", {"root": "A", "cap": "B"}),
        ("Welder 2;Welder 1", "A;B", {"root": "B", "cap": "A"}),
        ("Welder;Welder 2", "A;B", {"root": "A", "cap": "B"}),
        ("Welders", "W1/W2/W3", {"root": "W1", "fill": "W2", "cap": "W3"}),
        ("Welder root/cap", "W1/W2", {"root": "W1", "cap": "W2"}),
        ("Welder;Root welder;Cap welder", "A/B;B;A", {"root": "B", "cap": "A"}),
        ("Welder", "W1/W2/W3/W4", {}),
        ("Root welder;Cap welder", "W1/W2;W3", {}),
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


def test_two_welders_in_a_cell_each_get_the_weld(shop):
    cells = ["W01/W07", "W01, W07", "W01 + W07", "w01 & W07", "W01 and W07", '"W01\nW07"']
    log = "Spool;Weld;Welder\n" + "".join(f"S1;{n};{cell}\n" for n, cell in enumerate(cells))

    job = shop.send(log)
    assert "in the order of welding" in shop.page(job)
    shop.post("confirm", job)

    assert welders() == {"root": "W01", "cap": "W07"}
    assert weld_counts(Weld.objects.all()) == {"W01": 6, "W07": 6}
    assert Welder.objects.count() == 2
    assert {row["action"] for row in shop.send(log).rows} == {"keep"}
    [row] = shop.send("Spool;Weld;Welder\nS1;1;W01\n").rows
    assert "Its passes stay with W01 / W07" in row["reasons"][0]


def test_a_stamp_of_the_project_is_never_split(shop, project):
    for stamp in ("W01/W07", "12/A", "B"):
        WelderFactory(project=project, stamp=stamp)

    shop.load("Spool;Weld;Welder\nS1;1;12/A + B\nS1;2;w01/w07\nS1;3;12/A\nS1;4;N/A\nS1;5;B/-\n")

    assert welders() == {"root": "12/A", "cap": "B"}
    assert weld_counts(Weld.objects.exclude(welder=None)) == {"W01/W07": 1, "12/A": 1, "B": 1}
    assert Welder.objects.count() == 3


@pytest.mark.parametrize("cell", ["12/A", "12/14", "Smith, J"])
def test_a_cell_that_may_be_one_stamp_is_asked_about(shop, cell):
    job = shop.send(f"Spool;Weld;Welder\nS1;1;{cell}\nS1;2;W 01\n")

    assert [row["action"] for row in job.rows] == ["refuse", "make"]
    assert f"What is “{cell}” under “Welder”?" in shop.page(job)


@pytest.mark.parametrize(
    ("answers", "welder", "passes", "own"),
    [
        ({"Welder: 12/A": "one"}, "12/A", {}, {}),
        ({"Welder: 12/A": "several"}, None, {"root": "12", "cap": "A"}, {}),
        ({"Welder: 12/A": "text"}, None, {}, {"Welder": "12/A"}),
        ({"Welder: 12/A": "several", "Order of welders": "text"}, None, {}, {"Welder": "12/A"}),
    ],
)
def test_the_answers_say_what_the_cell_is(answers, welder, passes, own):
    sheets = read_sheets(io.BytesIO(b"Spool;Weld;Welder\nS1;1;12/A\n"))

    [entry] = read_register(sheets, ReadOptions(), answers=answers).entries

    assert (entry.texts.get("welder"), entry.pass_welders, entry.own) == (welder, passes, own)

from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from acquisition.imports.register import importing
from acquisition.readers.options import ReadOptions
from acquisition.readers.register import read_register
from inspections.models import AuditEvent, Procedure, Role, Specimen, Weld, Welder
from inspections.models.register_imports import RegisterImport
from tests.acquisition.readers.tabular import sheet_of, table, workbook
from tests.factories import ProcedureFactory, ProjectFactory, member

REGISTER = """Weld list, job 4711

Part;Weld No.;Process;Length (mm);Welder;WPS;Date;NDT;Material;Heat input max (kJ/cm);Paint
S1;007;TIG;120,5;K7;WPS-1;14.03.2026;RT + UT;304L;12;red
S1;1-2;135;80;K7;WPS-1;15.03.2026;;304L;12;red
S2;007;;;;WPS-1;;RT;;9;
"""


def actions(job):
    return [row["action"] for row in job.rows]


def test_a_dry_run_shows_each_row_and_saves_nothing(shop):
    job = shop.send(REGISTER)

    assert [(row["line"], row["weld"], row["action"]) for row in job.rows] == [
        (4, "007", "make"),
        (5, "1-2", "make"),
        (6, "007", "make"),
    ]
    assert "own columns: Paint." in shop.page(job)
    assert "Import 3 welds" in shop.page(job)
    assert not any(model.objects.exists() for model in (Weld, Specimen, Welder, Procedure))


@pytest.mark.parametrize("batch_rows", [1, 50])
def test_confirming_makes_what_the_dry_run_showed(shop, monkeypatch, batch_rows):
    monkeypatch.setattr(importing, "BATCH_ROWS", batch_rows)
    tried = shop.send(REGISTER)

    job = shop.post("confirm", tried)

    assert [row["changes"] for row in job.rows] == [row["changes"] for row in tried.rows]
    first, second, third = Weld.objects.order_by("pk")
    assert (first.code, first.process, first.length_mm) == ("007", "141", 120.5)
    assert (first.welder.stamp, first.welded_on) == ("K7", date(2026, 3, 14))
    assert {each.method for each in first.requirements.all()} == {"radiograph", "scan"}
    assert (second.code, second.specimen, second.specimen.material) == (
        "1-2",
        first.specimen,
        "304L",
    )
    assert (first.procedure.heat_input_max_kj_mm, first.heat_input_max_kj_mm) == (1.2, None)
    assert third.heat_input_max_kj_mm == 0.9
    assert AuditEvent.objects.filter(weld=first, created_by=job.confirmed_by).exists()


def test_importing_twice_changes_nothing(shop):
    def state():
        return list(Weld.objects.values()), AuditEvent.objects.exclude(weld=None).count()

    shop.load(REGISTER)
    before = state()

    assert actions(shop.load(REGISTER)) == ["keep"] * 3
    assert state() == before


def test_a_changed_cell_is_shown_and_an_empty_one_erases_nothing(shop):
    shop.load(REGISTER)

    job = shop.load("specimen,weld,length,welder,required\nS1,007,130,,\n")

    assert job.rows[0]["changes"] == [["Length (mm)", "120.5", "130"]]
    weld = Weld.objects.get(length_mm=130)
    assert (weld.welder.stamp, weld.requirements.count()) == ("K7", 2)


def test_an_edit_made_after_the_dry_run_is_not_overwritten(shop):
    shop.load(REGISTER)
    tried = shop.send("specimen,weld,length\nS1,1-2,90\n")
    Weld.objects.filter(code="1-2").update(length_mm=85)

    assert actions(shop.post("confirm", tried)) == ["refuse"]
    assert Weld.objects.get(code="1-2").length_mm == 85


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"Weld": ""}, "“Weld” is empty"),
        ({"Weld": "W" * 101}, "at most 100 characters"),
        ({"Specimen": "S1", "Weld": "W1"}, "Row 2 has the same weld"),
        ({"OD": "-60"}, "OD: -60 cannot be right"),
        ({"OD": '4"'}, "may be the size NPS 4, or 101.6 mm"),
        ({"Heat no.": "H" * 201}, "Heat no.: Ensure this value has at most 200"),
        ({"Paint": "x" * 2001}, "“Paint” takes text of at most 2,000"),
        ({"RT": "RS"}, "RT: “RS” is neither accept or reject"),
        ({"RT Acc (Y/N)": "N"}, "“N” is neither accept or reject"),
        ({"RT accepted": "FALSE"}, "“FALSE” is neither accept or reject"),
        ({"RT": "ACC", "RT date": "soon"}, "RT date: “soon” is not a date"),
        ({"RT": "ACC", "RT date": "2099-01-01"}, "RT date: 2099-01-01 cannot be right"),
        ({"Length": "long"}, "“long” is not a number"),
        ({"Length (yd)": "5"}, "The unit of “Length (yd)” is not known"),
        ({"Length": "-5"}, "above zero"),
        ({"Process": "glue"}, "not a known welding process"),
        ({"Date": "2026-02-30"}, "not a date"),
        ({"Required": "sniff"}, "not a list of inspections"),
        ({"Min current": 90, "Max current": 80}, "above the highest"),
        ({"Project": "Other"}, "belongs to the project Other"),
    ],
)
def test_a_bad_row_is_refused_whole_and_the_others_go_in(shop, cells, words):
    good = {"Specimen": "S1", "Weld": "W1", "Material": "304"}
    bad = {"Specimen": "S2", "Weld": "W2", "Welder": "K9", **cells}
    header = list(good | bad)

    job = shop.load(
        table([header, *([row.get(name, "") for name in header] for row in (good, bad))])
    )

    assert actions(job) == ["make", "refuse"]
    assert words in shop.page(job, show="refuse")
    assert (Weld.objects.count(), Specimen.objects.count(), Welder.objects.count()) == (1, 1, 0)


def test_an_operator_imports_only_what_an_operator_may(shop, project):
    shop.load("Specimen,Weld,RT\nS1,W0,yes\n")
    ProcedureFactory(project=project, code="WPS-1")
    shop.sign_in(Role.OPERATOR)

    job = shop.load(
        "Specimen,Weld,WPS,Welder,Max voltage,RT\n"
        "S1,W1,WPS-1,,,yes\nS1,W2,WPS-2,,,\nS1,W3,,K1,,\nS1,W4,,,20,\nS1,W0,,,,no\n"
    )

    assert actions(job) == ["make", *["refuse"] * 4]
    assert "role of inspector" in job.rows[-1]["reasons"][0]


def test_a_workbook_keeps_codes_as_shown_and_refuses_one_turned_into_a_date(shop):
    rows = [
        ["Specimen", "Weld"],
        ["S1", 7],
        ["S1", 1.1],
        ["S1", "1-2"],
        ["S1", date(2026, 2, 1)],
    ]

    job = shop.load(workbook(Cover=[["Job 4711"]], Welds=rows, formats={"B2": "000", "B3": "0.00"}))

    assert sorted(Weld.objects.values_list("code", flat=True)) == ["007", "1-2", "1.10"]
    assert "turned this code into a date" in job.rows[-1]["reasons"][0]


def test_a_date_that_reads_two_ways_is_asked_about(shop):
    job = shop.send("Specimen,Weld,Date\nS1,W1,03/04/2026\n")
    assert "Month first" in shop.page(job)

    shop.post("confirm", shop.post("answer", job, answer="month_first"))

    assert Weld.objects.get().welded_on == date(2026, 3, 4)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("time,current\n1,2\n", "No column of weld codes"),
        ("Weld,Length\nW1,2\n", "Add one headed “Specimen”"),
        ("Specimen,Weld,Weld No.\nS,1,2\n", "mean the same"),
        ("Specimen,Weld\n", "has 0 welds"),
        (b"%PDF-1.7", "PDF document"),
    ],
)
def test_a_file_that_is_no_register_fails_with_the_reason(shop, content, words):
    job = shop.load(content)

    assert (job.status, job.confirmed_at) == ("failed", None)
    assert words in shop.page(job)


def test_codes_are_shown_as_text(shop):
    assert "&lt;script&gt;" in shop.page(shop.send("Specimen,Weld\nS1,<script>\n"))


@pytest.mark.parametrize(("code", "encoding"), [("Шов-1", "cp1251"), ("Złącze", "cp1250")])
def test_a_code_in_an_older_code_page_is_refused_rather_than_misread(shop, code, encoding):
    content = f"Specimen,Weld\nS1,{code}\nS1,W2\n"

    old, new = shop.send(content.encode(encoding)), shop.send(content)

    assert [row["action"] == "refuse" for row in old.rows + new.rows] == [True, False, False, False]
    assert "CSV UTF-8" in shop.page(old)


def test_viewers_and_other_projects_get_nothing(shop, client, project):
    job = shop.send(REGISTER)
    form = {"project": project.pk, "file": SimpleUploadedFile("welds.csv", REGISTER.encode())}

    for user, status in ((member(project, Role.VIEWER), 403), (member(ProjectFactory()), 404)):
        client.force_login(user)
        for name in ("review", "progress", "answer", "retry", "confirm"):
            assert client.post(reverse(f"register:{name}", args=[job.pk])).status_code == status
        client.post(reverse("register:import"), form)

    assert RegisterImport.objects.get().confirmed_at is None


def test_a_code_decides_no_decimal_mark_and_a_joint_type_is_no_weld():
    sheet = sheet_of("Part;Joint;Weld;Welder;Stamp;Length (m)\nS1;butt;1.2;Night shift;K7;1,250\n")

    (entry,) = read_register([sheet], ReadOptions()).entries

    assert entry.texts == {"specimen": "S1", "weld": "1.2", "welder": "K7", "joint_type": "butt"}
    assert entry.numbers == {"length_mm": 1250}


CODES = st.text(st.characters(categories=["L", "N", "P", "S"], max_codepoint=0x24F), min_size=1)


@given(st.lists(st.tuples(CODES, CODES), min_size=1, max_size=8), st.sampled_from(",;\t"))
def test_any_printable_codes_stay_as_typed(rows, separator):
    quoted = [['"{}"'.format(code.replace('"', '""')) for code in row] for row in rows]
    sheet = sheet_of(table([["Specimen", "Weld"], *quoted], separator))

    entries = read_register([sheet], ReadOptions()).entries

    assert [(entry.texts["specimen"], entry.texts["weld"]) for entry in entries] == rows


def test_limits_on_gas_flow_and_wire_feed_come_in_the_registers_own_units(shop):
    shop.load("Part;Weld;WPS;Gas flow min (CFH);Max wire feed [in/min]\nS1;1;WPS-1;30;250\n")

    procedure = Procedure.objects.get()
    limits = procedure.gas_flow_min_l_min, procedure.wire_feed_max_m_min
    assert limits == pytest.approx((14.16, 6.35), abs=0.01)

"""A shop's whole weld log: joint data, its own columns and its results, in and out again."""

import io
from datetime import date

import numpy as np
import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from acquisition.imports.register import importing, saving
from acquisition.simulators.weld_log import write_weld_log
from analysis.jobs import claims
from inspections.exports import formats
from inspections.exports.welds import Welds
from inspections.models import AuditEvent, Examination, Project, Role, Specimen, Weld, WeldStatus
from inspections.models.lots import Lot, Reason
from inspections.models.register_imports import RegisterImport
from inspections.workflow import adding, editing, lots, removing, requirements
from inspections.workflow.examinations import record_examination, void_examination
from tests.factories import ProjectFactory, WeldFactory, decide, member

LOG = write_weld_log(36, date(2026, 3, 14), np.random.default_rng(1))


def actions(job):
    return [row["action"] for row in job.rows]


def test_a_piping_log_is_taken_whole(shop, project):
    job = shop.load(LOG)

    assert actions(job) == ["make"] * 36
    own = ["Shop/Field", "NPS", "Sch", "RT %", "Test Pack"]
    assert Project.objects.get().own_columns == own
    weld, branch = (Weld.objects.get(line="P-1001-CS", code=code) for code in ("W1", "W4"))
    assert (weld.process, weld.drawing, weld.position) == ("141/111", "ISO-1001", "1G")
    assert (weld.diameter_mm, weld.wall_mm, weld.length_mm) == (114.3, 6.02, 359.1)
    assert (branch.diameter_mm, branch.wall_mm, branch.length_mm) == (33.4, 3.38, None)
    assert weld.own_cells() == list(zip(own, ["Shop", '4"', "40", "20%", "TP-01"], strict=True))
    assert Examination.objects.filter(method="VT", simulated=True).count() == 36
    rejected = Examination.objects.filter(result="reject")
    assert len(rejected) == LOG.count(b"REJ") > 0
    assert all(each.weld.repairs.get().code == f"{each.weld}-R1" for each in rejected)
    assert actions(shop.load(LOG)) == ["keep"] * 36


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_an_export_imports_again_with_no_change(shop, client, project, extension):
    shop.load(LOG)
    shop.load(
        "Spool;Weld;Thickness;WPS;Max current;Date\nS1;007;10;A;90;2026-01-02\nS1;8;10;A;80;\n"
    )
    user, weld = member(project), Weld.objects.get(code="007")
    editing.update(weld.procedure, {"process": "135-P"}, user)
    cells = {"status": "=1+1", "=x": "-", "Date": "12/13", "VT": "odd", "Material": "a\nb"}
    values = {"own_columns": cells, "remark": "+ two\nlines", "length_mm": 100 / 3}
    editing.update(weld, values, user)
    decide(Weld.objects.get(code="W1", line="P-1001-CS"), user)
    before = (
        list(Weld.objects.values()),
        list(Project.objects.values()),
        Examination.objects.count(),
    )

    for name, count in (("welds", 38), ("examinations", before[2])):
        exported = b"".join(client.get(f"/api/v1/export/{name}.{extension}").streaming_content)
        assert actions(shop.load(exported)) == ["keep"] * count

    assert (list(Weld.objects.values()), list(Project.objects.values())) == before[:2]


def test_own_headings_stay_text_in_an_export(shop, client):
    shop.load("Spool;Weld;=1+1;status\nS1;W1;@a;Done\n")

    def export(extension):
        return b"".join(client.get(f"/api/v1/export/welds.{extension}").streaming_content)

    header, cells = export("csv").decode().splitlines()
    assert header.endswith(",'=1+1,status (own)")
    assert cells.endswith(",'@a,Done")
    heading = [*openpyxl.load_workbook(io.BytesIO(export("xlsx"))).active[1]][-2]
    assert (heading.value, heading.data_type) == ("=1+1", "s")


def test_a_specimen_takes_only_what_holds_for_all_its_welds(shop):
    def walls():
        return [(each.thickness_mm, each.wall_mm) for each in Weld.objects.order_by("pk")]

    shop.load("Spool;Weld;Thk;Material\nA;1;6;P235\nA;2;6;\nB;1;6;P235\nB;2;8;316L\n")
    assert walls() == [(None, 6), (None, 6), (6, 6), (8, 8)]
    assert [each.material for each in Specimen.objects.all()] == ["P235", ""]
    assert Weld.objects.last().own_columns == {"Material": "316L"}

    shop.load("Spool;Weld;Thk\nA;1;7\nA;2;7\n")
    assert walls()[:2] == [(None, 7), (None, 7)]
    shop.load("Spool;Weld;Thk\nA;1;5\n")
    assert walls()[:2] == [(5, 5), (None, 7)]


def test_many_at_once_end_as_one_by_one_would(shop, project):
    Project.objects.update(required=["VT"])
    shop.load(
        "Spool;Weld;OD;Paint;PT;RT;RT report\nS;1;60.3;red;x;REJ;7\nS;2;;;x;ACC;8\nS;3;;;x;;\n"
    )
    other = ProjectFactory(required=["VT"])
    user, specimen = member(other), Specimen.objects.create(project=other, code="S")
    for code, values, result in (
        ("1", {"diameter_mm": 60.3, "own_columns": {"Paint": "red"}}, ("reject", "7")),
        ("2", {}, ("accept", "8")),
        ("3", {}, None),
    ):
        editing.save(weld := Weld(project=other, specimen=specimen, code=code, **values), user)
        requirements.add_requirements(weld, ["PT"], user)
        if result:
            made = Examination(weld=weld, method="radiograph", result=result[0])
            made.report_number = result[1]
            record_examination(made, user)

    def state(owner):
        welds = owner.welds.order_by("pk")
        events = AuditEvent.objects.filter(weld__project=owner, action="add").order_by("weld", "pk")
        return (
            list(welds.values("status", "severity", "search_text", "length_mm", "sort_key")),
            [each.required_methods() for each in welds],
            [(each.summary, each.changes | {"project": ""}) for each in events],
        )

    assert state(project) == state(other)
    assert [each["status"] for each in state(project)[0]] == [
        "to_review",
        "incomplete",
        "not_inspected",
    ]


def test_queries_do_not_grow_with_the_new_rows(shop, django_assert_max_num_queries):
    tried = shop.send("Spool;Weld;VT\n" + "".join(f"S{n // 5};W{n};ACC\n" for n in range(200)))

    with django_assert_max_num_queries(150):
        shop.post("confirm", tried)

    assert Examination.objects.count() == 200


def test_a_repair_finds_its_original_in_a_later_list(shop):
    shop.load("Spool;Weld\nS;W1-R1\n")
    shop.load("Spool;Weld\nS;w1\n")

    assert Weld.objects.get(code="W1-R1").repair_of.code == "w1"


def test_an_import_that_is_cut_off_resumes(shop, work, monkeypatch):
    add_all, calls = adding.add_all, []

    def fail_once(additions, *others):
        add_all(additions, *others)
        calls.append(additions)
        if len(calls) == 2:
            raise RuntimeError("The power went.")

    monkeypatch.setattr(importing, "BATCH_ROWS", 10)
    monkeypatch.setattr(adding, "add_all", fail_once)
    with pytest.raises(RuntimeError):
        shop.load(LOG)
    job = RegisterImport.objects.get()
    assert Weld.objects.count() == 10

    claims.retry_or_fail(job, "its lease ran out")
    work()

    job.refresh_from_db()
    assert actions(job) == ["make"] * 36
    assert {*Weld.objects.values_list("status", "simulated")} == {("to_review", True)}
    assert Weld.objects.count() == Examination.objects.filter(method="VT").count() == 36


def test_what_others_do_between_plan_and_saving_costs_only_their_rows(shop, project, monkeypatch):
    user, save = member(project), saving.Saver.save
    first, second = (WeldFactory(project=project, specimen__code=code, code="1") for code in "AB")

    def after_others(*arguments):
        monkeypatch.setattr(saving.Saver, "save", save)
        editing.update(first, {"length_mm": 50}, user)
        removing.remove(second.specimen, user, "A mistake")
        return save(*arguments)

    monkeypatch.setattr(saving.Saver, "save", after_others)
    job = shop.load("Spool;Weld;Length\nC;1;10\nA;1;20\nB;2;30\nC;2;40\n")

    assert actions(job) == ["make", "refuse", "refuse", "make"]
    assert Weld.objects.get(pk=first.pk).length_mm == 50


def test_a_table_of_examinations_needs_an_inspector_and_reopens_a_verdict(shop, project):
    table = (
        "Spool;Weld;Method;Result;Date;Examiner;Report No.\n"
        "S;1;RT;Reject;14.03.2026;Lab;R-7\nS;1;PMI;OK;;;\nS;9;VT;OK;;;\n"
    )
    shop.load("Spool;Weld;VT\nS;1;ACC\n")
    decide(weld := Weld.objects.get(), inspector := member(project, Role.INSPECTOR))
    shop.sign_in(Role.OPERATOR)
    assert "only an inspector records them" in shop.page(shop.load(table))
    assert Examination.objects.count() == 1

    shop.sign_in(Role.INSPECTOR)
    assert actions(shop.load(table)) == ["change", "change", "refuse"]

    _, shot, other = weld.examinations.all()
    assert (shot.result, shot.examined_on, shot.examiner) == ("reject", date(2026, 3, 14), "Lab")
    assert (other.method, other.remark) == ("other", "PMI.")
    weld.refresh_from_db()
    assert (weld.status, weld.welded_on) == (WeldStatus.TO_REVIEW, None)
    void_examination(shot, inspector, "Another weld's film")
    assert "not recorded again" in shop.page(shop.load(table))
    assert weld.examinations.count() == 3


def test_an_answer_brings_the_rows_in_that_waited_for_it(shop):
    job = shop.send("Spool;Weld;RT\nS;1;RS\nS;2;ACC\n")
    assert actions(job) == ["refuse", "make"]
    assert "What is “RS” under “RT”?" in shop.page(job)

    shop.post("confirm", shop.post("answer", job, meaning_0="required"))

    assert Weld.objects.get(code="1").required_methods() == ["radiograph"]


def test_confirming_with_a_changed_answer_repeats_the_dry_run(shop):
    job = shop.send("Spool;Weld;RT %\nS;1;10%\n")
    [(kept, _), (required, _)] = job.questions[0]["choices"]

    job = shop.post("confirm", job, meaning_0=required)
    assert job.questions[0]["answer"] == required != kept
    assert not Weld.objects.exists()

    shop.post("confirm", job, meaning_0=required)
    assert Weld.objects.get().required_methods() == ["radiograph"]


def test_rows_with_a_problem_are_listed_first(shop):
    page = shop.page(shop.send("Spool;Weld;Date\nS;good;\nS;bad;soon\n"))

    assert page.index(">bad<") < page.index(">good<")


def test_a_list_is_sent_over_rest(client, project, work):
    client.force_login(member(project))

    def send(**body):
        file = SimpleUploadedFile("log.csv", b"Spool;Weld;RT;Date\nS;1;RS;\nS;2;ACC;03/04/2026\n")
        sent = client.post("/api/v1/registers/", {"file": file, "project": project.code, **body})
        assert sent.status_code == 202, sent.text
        work()
        return client.get(f"/api/v1/registers/{sent.json()['id']}/").json()

    assert send().items() >= {"status": "needs_input", "need": "date_order"}.items()
    tried = send(dry_run="true", date_order="day_first")
    assert tried["counts"] == {"make": 1, "change": 0, "keep": 0, "refuse": 1}
    assert (tried["status"], tried["problems"][0]["line"], Weld.objects.count()) == ("done", 2, 0)

    assert tried["questions"][0]["key"] == "RT: RS"

    done = send(date_order="day_first", answers='{"RT: RS": "reject"}')

    assert (done["problems"], Examination.objects.count()) == ([], 2)
    assert client.get("/api/v1/registers/").json()["count"] == 3


def test_materials_that_differ_within_a_specimen_are_exported(shop, project):
    shop.load("Spool,Weld,Material\nS1,1,A106\nS1,2,A105\n")

    export = b"".join(formats.csv_chunks(Welds(Weld.objects.all())))

    assert [line.split(b",")[-1] for line in export.splitlines()] == [b"Material", b"A106", b"A105"]
    assert actions(shop.load(export)) == ["keep", "keep"]


def test_a_list_of_inspections_takes_no_default_pick_or_repairs_method_away(shop, project):
    inspector = member(project)
    editing.update(project, {"required": ["VT"]}, inspector)
    header = "Spool,Weld,Line,NDT\n"
    shop.sign_in(Role.OPERATOR)
    shop.load(header + "S1,1,L1,PT\nS1,2,L2,PT\n")
    lot = Lot.objects.create(project=project, code="L1", line="L1", share_percent=100)
    lots.pick_due(lot, Reason.RANDOM, inspector)
    decide(Weld.objects.get(code="2"), inspector, "repair")
    shop.sign_in(Role.INSPECTOR)

    shop.load(header + "S1,1,L1,MT\nS1,2-R1,L2,MT\n")

    required = {weld.code: {*weld.required_methods()} for weld in Weld.objects.all()}
    assert required["1"] == {"VT", "MT", "radiograph"}
    assert required["2-R1"] == {"VT", "PT", "MT"}

import json
from datetime import date

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse

from inspections.evidence.obstacles import cautions
from inspections.evidence.snapshot import Evidence
from inspections.models import Examination, Role, Weld
from inspections.workflow import editing, recordings, requirements
from inspections.workflow.examinations import record_examination, void_examination
from tests.factories import ProcedureFactory, WeldFactory, analysed, decide, examine, member

REJECTING = {"kind": "radiograph", "outcome": {"axis": "mm", "summary": {"acceptable": False}}}


def status(weld):
    weld.refresh_from_db()
    return weld.status


def test_a_visual_test_meets_its_requirement_with_no_file(weld, manager):
    requirements.set_requirements(weld, ["VT", "radiograph"], manager)
    examine(weld, manager, "VT")
    assert status(weld) == "incomplete"
    with pytest.raises(ValidationError, match="required RT is missing"):
        decide(weld, manager)

    examine(weld, manager, "radiograph")

    assert status(weld) == "to_review"
    assert decide(weld, manager).examinations.count() == 2


def test_recording_or_voiding_one_needs_an_inspector_and_reopens_the_weld(weld, manager):
    operator = member(weld.project, Role.OPERATOR)
    first = examine(weld, manager)
    for change in (
        lambda user: examine(weld, user, "PT"),
        lambda user: void_examination(first, user, "Wrong weld"),
    ):
        decide(weld, manager)
        with pytest.raises(PermissionDenied):
            change(operator)
        assert status(weld) == "accepted"
        change(manager)
        assert status(weld) == "to_review"


def test_the_same_examination_again_changes_nothing(weld, manager):
    first = examine(weld, manager, report_number="VT-1")
    decide(weld, manager)

    assert examine(weld, manager, report_number="VT-1") == first
    assert status(weld) == "accepted"


def test_a_rejection_blocks_acceptance_and_its_repair_must_pass_that_method(weld, manager):
    examine(weld, manager, "MT", "reject", report_number="MT-7")
    examine(weld, manager, "MT")
    examine(weld, manager, "VT")
    with pytest.raises(ValidationError, match=r"rejected by MT \(MT-7\)"):
        decide(weld, manager)

    repair = decide(weld, manager, "repair").repair
    examine(repair, manager, "VT")
    with pytest.raises(ValidationError, match="MT is missing"):
        decide(repair, manager)
    examine(repair, manager, "MT")
    decide(repair, manager)

    assert status(weld) == "repaired"


def test_scans_are_the_evidence_of_one_examination_which_a_result_completes(weld, manager):
    scans = [analysed(weld, kind="scan") for _ in range(2)]
    analysed(weld)
    waiting = weld.examinations.get()
    assert (waiting.code, waiting.result, list(waiting.recordings.all())) == ("UT", "", scans)

    done = examine(weld, manager, "scan", report_number="UT-3")
    assert (weld.examinations.get(), list(done.recordings.all())) == (done, scans)

    void_examination(done, manager, "Wrong report")
    again = weld.examinations.standing().get()
    assert (again.result, list(again.recordings.all())) == ("", scans)


def test_a_table_of_results_is_an_examination_for_as_long_as_it_stands(weld, manager):
    table = analysed(weld, **REJECTING)
    examination = weld.examinations.get()
    assert (examination.code, examination.result) == ("RT", "reject")
    with pytest.raises(ValidationError, match="Withdraw that recording"):
        void_examination(examination, manager, "No")

    recordings.withdraw(table, manager, "Another job's")

    assert not weld.examinations.standing()


def test_a_stretch_that_leaves_some_of_the_weld_out_is_a_caution(db):
    weld = WeldFactory(length_mm=200)
    user = member(weld.project)
    examine(weld, user, "PT", start_mm=0, end_mm=50)
    assert cautions(Evidence.of(weld)) == ["The PT covers 50 of the weld's 200 mm."]

    examine(weld, user, "PT")
    assert cautions(Evidence.of(weld)) == []


@pytest.mark.parametrize(
    "values",
    [
        {"examined_on": date(2099, 1, 1)},
        {"examined_on": date(26, 3, 1)},
        {"start_mm": 10},
        {"start_mm": 50, "end_mm": 10},
        {"start_mm": 10, "end_mm": 300},
        {"start_mm": 0, "end_mm": float("nan")},
        {"method": "power"},
        {"result": ""},
    ],
)
def test_what_cannot_be_right_is_refused(db, values):
    weld = WeldFactory(length_mm=200)
    examination = Examination(weld=weld, **{"method": "VT", "result": "accept", **values})

    with pytest.raises(ValidationError):
        record_examination(examination, member(weld.project))


def test_defaults_reach_new_and_undecided_welds_and_leave_verdicts_alone(weld, manager):
    project = weld.project
    judged, begun = (WeldFactory(project=project) for _ in range(2))
    analysed(begun)
    analysed(judged)
    decide(judged, manager)
    procedure = ProcedureFactory(project=project, required=["PT"])

    project = editing.update(project, {"required": ["VT"]}, manager)
    new = Weld(project=project, specimen=weld.specimen, code="new", procedure=procedure)
    editing.save(new, member(project, Role.OPERATOR))

    required = [each.required_methods() for each in (weld, begun, judged, new)]
    assert required == [["VT"], ["VT"], [], ["VT", "PT"]]
    assert (status(begun), status(judged)) == ("incomplete", "accepted")


def test_they_are_recorded_over_rest_and_exported_by_the_trades_codes(client, weld, manager):
    codes = {"project": weld.project.code, "specimen": weld.specimen.code, "weld": weld.code}
    body = {"method": "rt", "result": "accept", "examined_on": "2026-03-01", "examiner": "Lab"}
    address = f"/api/v1/welds/{weld.pk}/"
    required = client.patch(address, {"requirements": ["RT", "vt"]}, "application/json").json()

    made = client.post("/api/v1/examinations/", codes | body | {"report_number": "007"})

    assert (made.status_code, required["requirements"]) == (201, ["VT", "radiograph"])
    assert client.get("/api/v1/examinations/", {"method": "RT"}).json()["count"] == 1
    [row] = json.loads(client.get("/api/v1/export/examinations.json").getvalue())
    assert row.items() >= (codes | body | {"method": "RT", "report_number": "007"}).items()
    assert "007" in client.get(reverse("weld:examinations", args=[weld.pk])).text

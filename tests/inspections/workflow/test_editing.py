"""What follows from an edit, and which edits are refused."""

from datetime import date

import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from inspections.evidence.lots.progress import Progress
from inspections.evidence.obstacles import cautions
from inspections.evidence.snapshot import Evidence
from inspections.models import Method, Role, Weld
from inspections.models.lots import Lot
from inspections.workflow import editing, lots, recordings, removing
from inspections.workflow.passes import set_weld_passes
from tests.factories import ProcedureFactory, WelderFactory, decide, examine, make_recording, member


@pytest.mark.parametrize(
    ("standard", "level", "status"),
    [
        ("", "", "accepted"),
        ("iso5817", "b", "accepted"),
        ("ISO 5817", "", "accepted"),
        ("ISO 5817", "B+", "to_review"),
        ("ASME B31.3", "", "to_review"),
    ],
)
def test_an_acceptance_does_not_pass_to_a_wps_with_other_criteria(
    weld, manager, standard, level, status
):
    examine(weld, manager)
    decide(weld, manager)
    wps = ProcedureFactory(project=weld.project, standard=standard, level=level)

    editing.update(weld, {"procedure": wps}, manager)

    weld.refresh_from_db()
    assert weld.status == status


def test_a_welds_own_limit_cannot_cross_that_of_its_wps(weld, manager):
    wps = ProcedureFactory(project=weld.project, current_max_a=140)
    editing.update(weld, {"procedure": wps}, manager)

    with pytest.raises(ValidationError, match="lowest limit of 150 and a highest of 140"):
        editing.update(weld, {"current_min_a": 150}, manager)
    assert editing.update(weld, {"current_min_a": 150, "current_max_a": 180}, manager)


def test_an_ordered_repair_gets_a_default_that_came_after_its_original_was_judged(weld, manager):
    examine(weld, manager)
    decide(weld, manager)
    editing.update(weld.project, {"required": ["PT"]}, manager)

    assert Method.PT in decide(weld, manager, "repair").repair.required_methods()


def test_a_restored_weld_has_the_defaults_that_came_while_it_was_void(weld, manager):
    removing.remove(weld, manager, "Entered twice")
    editing.update(weld.project, {"required": ["PT"]}, manager)
    removing.restore(weld, manager)

    assert (weld.status, weld.required_methods()) == ("not_inspected", [Method.PT])


@pytest.fixture
def lot(weld, manager):
    lot = Lot(project=weld.project, code="L1", share_percent=5)
    lot.welder = WelderFactory(project=weld.project)
    lots.save(lot, manager)
    editing.update(weld, {"welder": lot.welder}, manager)
    return lot


def test_only_an_inspector_takes_a_rejection_out_of_a_lot(weld, manager, lot):
    operator, other = member(weld.project, Role.OPERATOR), WelderFactory(project=weld.project)
    examine(weld, manager, "radiograph", "reject")

    with pytest.raises(PermissionDenied, match="out of lot L1"):
        editing.update(weld, {"welder": other}, operator)
    with pytest.raises(PermissionDenied, match="out of lot L1"):
        set_weld_passes(weld, {"root": {"welder": other}}, operator)
    editing.update(weld, {"line": "P-101"}, operator)
    assert Progress.of(lot).rejections == 1

    editing.update(weld, {"welder": other}, member(weld.project, Role.INSPECTOR))
    assert Progress.of(lot).rejections == 0


def test_an_operator_cannot_take_a_rejection_out_of_a_lot_as_a_repair(weld, manager, lot):
    operator = member(weld.project, Role.OPERATOR)
    examine(weld, manager, "radiograph", "reject")
    editing.update(weld, {"code": "X9R1"}, operator)

    with pytest.raises(PermissionDenied, match="out of lot L1"):
        editing.save(Weld(project=weld.project, specimen=weld.specimen, code="X9"), operator)

    assert Progress.of(lot).rejections == 1


def test_an_operator_cannot_undo_a_draw(weld, manager, lot):
    operator = member(weld.project, Role.OPERATOR)
    editing.update(weld, {"welder": None}, operator)
    editing.update(weld, {"welder": lot.welder}, operator)
    lots.pick_due(lot, "random", manager)

    with pytest.raises(PermissionDenied, match="out of lot L1"):
        editing.update(weld, {"welder": None}, operator)
    with pytest.raises(PermissionDenied, match="inspector"):
        removing.remove(weld, operator, "Entered twice")


def test_the_inspector_is_told_of_an_examination_from_before_the_weld_was_made(weld, manager):
    examine(weld, manager, examined_on=date(2026, 3, 1))
    assert not cautions(Evidence.of(editing.update(weld, {"welded_on": date(2026, 3, 1)}, manager)))

    weld = editing.update(weld, {"welded_on": date(2026, 3, 2)}, manager)
    assert cautions(Evidence.of(weld)) == [
        "The VT is dated 2026-03-01, before the weld was made on 2026-03-02."
    ]


@pytest.mark.parametrize(
    ("used", "allowed", "told"),
    [
        ("141", "135", ["The weld's process is 141 TIG, but WPS 7 is for 135 MAG."]),
        (
            "141/111",
            "141",
            ["The weld's process is 141/111 TIG and MMA, but WPS 7 is for 141 TIG."],
        ),
        ("135-P", "13", []),
        ("13", "135", []),
        ("141", "141/111", []),
    ],
)
def test_the_inspector_is_told_of_a_process_that_the_wps_lacks(weld, manager, used, allowed, told):
    wps = ProcedureFactory(project=weld.project, code="7", process=allowed)
    weld = editing.update(weld, {"procedure": wps, "process": used}, manager)

    assert cautions(Evidence.of(weld)) == told


def test_a_code_cannot_differ_from_another_by_an_invisible_character(weld, manager):
    with pytest.raises(ValidationError, match=r"“W1” holds an invisible character \(U\+200B\)"):
        editing.update(weld, {"code": "W1\u200b"}, manager)


def test_the_run_of_a_withdrawn_recording_does_not_keep_a_weld_from_the_queue(weld, manager):
    recordings.withdraw(make_recording(weld), manager, "Wrong weld")
    examine(weld, manager)
    decide(weld, manager)

    editing.update(weld.specimen, {"material": "S355"}, manager)

    weld.refresh_from_db()
    assert weld.status == "to_review"

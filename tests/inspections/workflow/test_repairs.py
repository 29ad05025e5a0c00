import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from inspections.models import Review, Role, Verdict, Weld
from inspections.search.filters import WeldFilter
from inspections.standards.repair_codes import split_code
from inspections.workflow import editing, removing
from inspections.workflow.changes import StaleRevisionError
from inspections.workflow.reviews import review
from inspections.workflow.verdicts import give_verdict, withdraw_verdict
from tests.factories import WeldFactory, analysed, decide, detection, examine, mark, member


@pytest.fixture
def weld(db):
    weld = WeldFactory(code="W2", length_mm=100)
    analysed(weld)
    return weld


def status(weld):
    weld.refresh_from_db()
    return weld.status


def history(weld):
    return "\n".join(weld.events.values_list("summary", flat=True))


def counted(outcome):
    return sorted(WeldFilter({"outcome": outcome}, Weld.objects.all()).qs.values_list("code"))


def listed(weld, code, user):
    editing.save(new := Weld(project=weld.project, specimen=weld.specimen, code=code), user)
    return new


def passed_repair(weld, user):
    repair = decide(weld, user, "repair").repair
    analysed(repair)
    decide(repair, user)
    return repair


def test_a_new_flaw_in_a_repaired_weld_orders_another_repair(weld, manager):
    mark(weld, manager)
    passed_repair(weld, manager)
    assert status(weld) == "repaired"

    mark(weld, manager, start=60, end=70)
    with pytest.raises(ValidationError, match=r"60\.0–70\.0 mm is confirmed") as refusal:
        decide(weld, manager)
    second = decide(weld, manager, "repair").repair

    assert len(refusal.value.messages) == 2  # The crack that was repaired is not held against it.
    assert (second.code, second.repair_of, status(weld)) == ("W2-R2", weld, "repair")
    analysed(second)
    decide(second, manager)
    assert status(weld) == "repaired"


def test_ordering_an_open_repair_again_makes_no_second_one(weld, manager):
    assert decide(weld, manager, "repair").repair == decide(weld, manager, "repair").repair


def test_a_flaw_found_after_its_repair_was_examined_gets_one_of_its_own(weld, manager):
    first = decide(weld, manager, "repair").repair
    analysed(first)
    mark(weld, manager)
    second = decide(weld, manager, "repair").repair
    analysed(second)
    decide(second, manager)

    assert (second.code, status(weld)) == ("W2-R2", "repair")
    decide(first, manager)
    assert status(weld) == "repaired"


def test_accepting_a_repaired_weld_again_still_relies_on_its_repair(weld, manager):
    mark(weld, manager)
    repair = passed_repair(weld, manager)
    analysed(weld)

    decide(weld, manager)
    assert status(weld) == "repaired"
    analysed(repair)
    assert status(weld) == "repair"


@pytest.mark.parametrize("defect", ["crack", "lack_of_fusion", "lack_of_penetration"])
def test_a_confirmed_planar_flaw_needs_a_concession(weld, manager, defect):
    mark(weld, manager, defect)

    with pytest.raises(ValidationError, match="is confirmed"):
        decide(weld, manager)
    assert "is confirmed" in decide(weld, manager, concession="Client, letter 7").waived[0]
    assert status(weld) == "concession"


def test_a_rejecting_result_needs_a_concession_though_nothing_requires_it(weld, manager):
    outcome = {"axis": "mm", "summary": {"acceptable": False}}
    flaw = analysed(weld, detection(), kind="radiograph", outcome=outcome).indications.get()
    review(Review(indication=flaw, action="dismiss", reason="No"), manager, seen_review_id=None)

    with pytest.raises(ValidationError, match="rejected by RT"):
        decide(weld, manager)
    assert decide(weld, manager, "repair").repair.required_methods() == ["radiograph"]


@pytest.mark.parametrize("values", [{"code": "New"}, {"material": "316L"}, {"thickness_mm": 8}])
def test_a_changed_specimen_sends_its_welds_back_and_says_why(weld, manager, values):
    bare = WeldFactory(project=weld.project, specimen=weld.specimen)
    decide(weld, manager)

    editing.update(weld.specimen, values, manager)

    assert (status(weld), weld.verdict, status(bare)) == ("to_review", None, "not_inspected")
    for each in (weld, bare):
        assert each.events.get(record_type="specimen").changes.keys() == values.keys()


def test_a_changed_material_has_the_scans_analysed_again(weld, manager):
    scan = analysed(weld, kind="scan")

    editing.update(weld.specimen, {"material": "Ti-6Al-4V"}, manager)

    assert [run.status for run in scan.runs.all()] == ["done", "queued"]
    assert weld.recordings.get(kind="power").runs.count() == 1


def test_a_mistaken_verdict_takes_its_repair_and_its_count_with_it(weld, manager):
    verdict = decide(weld, manager, "repair")
    assert counted("sent_back") == [("W2",)]

    withdraw_verdict(verdict, manager, "Meant W3")

    assert (status(weld), status(verdict.repair)) == ("to_review", "void")
    assert counted("sent_back") == counted("judged") == []
    assert "as a mistake: Meant W3" in history(weld)
    with pytest.raises(StaleRevisionError):
        withdraw_verdict(verdict, manager, "Again")
    again = decide(weld, manager, "repair").repair
    assert (again, status(again)) == (verdict.repair, "not_inspected")


def test_accepting_after_repair_leaves_no_phantom_and_the_mistake_can_follow(weld, manager):
    mistake = decide(weld, manager, "repair")

    decide(weld, manager)
    assert (status(weld), status(mistake.repair)) == ("accepted", "void")

    withdraw_verdict(mistake, manager, "Slip")
    assert (status(weld), counted("sent_back"), counted("judged")) == ("accepted", [], [("W2",)])


def test_a_repair_that_was_begun_stays_and_stands_in_the_way(weld, manager):
    verdict = decide(weld, manager, "repair")
    analysed(verdict.repair)

    withdraw_verdict(verdict, manager, "Slip")

    assert (status(verdict.repair), counted("sent_back")) == ("to_review", [])
    with pytest.raises(ValidationError, match="W2-R1 has not been accepted"):
        decide(weld, manager)


def test_only_an_inspector_withdraws_a_verdict_and_gives_a_reason(weld, manager):
    verdict = decide(weld, manager)

    with pytest.raises(PermissionDenied):
        withdraw_verdict(verdict, member(weld.project, Role.OPERATOR), "Slip")
    with pytest.raises(ValidationError, match="reason"):
        withdraw_verdict(verdict, manager, " ")
    assert status(weld) == "accepted"


def test_a_rejected_repair_sends_its_original_back_to_the_queue(weld, manager):
    repair = decide(weld, manager, "repair").repair

    decide(repair, manager, "reject")

    assert status(weld) == "to_review"
    assert "Its repair W2-R1 is now: rejected" in history(weld)
    with pytest.raises(ValidationError, match="W2-R1 was rejected"):
        decide(weld, manager)
    assert passed_repair(weld, manager).code == "W2-R2"
    assert status(weld) == "repaired"
    assert "Its repair W2-R2 is now: accepted" in history(weld)


def test_a_voided_repair_sends_its_original_back_to_the_queue(weld, manager):
    removing.remove(passed_repair(weld, manager), manager, "Never welded")

    assert status(weld) == "to_review"


@pytest.mark.parametrize("codes", [("W11", "W11-R1", "w11 r2"), ("w11 r2", "W11-R1", "W11")])
def test_listed_repairs_belong_to_their_weld_in_any_order(weld, manager, codes):
    for code in codes:
        listed(weld, code, manager)

    links = Weld.objects.exclude(repair_of=None).values_list("code", "repair_of__code")
    assert sorted(links) == [("W11-R1", "W11"), ("w11 r2", "W11-R1")]


def test_a_listed_repair_counts_against_its_weld_and_meets_its_order(weld, manager):
    repair = listed(weld, "W2R1", manager)
    analysed(repair)
    decide(repair, manager)

    decide(weld, manager)

    assert status(weld) == "repaired"
    assert counted("judged") == counted("sent_back") == [("W2",)]
    assert decide(weld, manager, "repair").repair == repair


def test_a_repair_entered_by_mistake_is_a_weld_again_once_renamed(weld, manager):
    decide(weld, manager)
    slip = listed(weld, "W2-R1", manager)
    assert status(weld) == "to_review"

    renamed = editing.update(slip, {"code": "W3"}, manager)

    assert (renamed.repair_of, renamed.repair_number) == (None, 0)


@pytest.mark.parametrize("code", ["FLOOR1", "R1", "W7-R0", "W7-R", "W7-R100"])
def test_other_codes_name_no_repair(code):
    assert split_code(code) == (code, 0)


def test_an_inspectors_own_reviews_do_not_make_their_page_out_of_date(weld, manager):
    flaw = analysed(weld, detection()).indications.get()
    seen = weld.revision

    def accept():
        verdict = Verdict(weld=weld, decision="accept", standard="ISO 5817", level="B")
        give_verdict(verdict, manager, seen_revision=seen)

    review(Review(indication=flaw, action="confirm"), manager, seen_review_id=None)
    mark(weld, manager, "pore")
    accept()

    assert status(weld) == "accepted"
    with pytest.raises(StaleRevisionError):  # The same form, sent twice.
        accept()


@pytest.mark.parametrize("by_colleague", [True, False])
def test_a_change_by_anyone_else_does_though_ones_own_follows(weld, manager, by_colleague):
    mark(weld, manager, "pore")
    status(weld)
    seen = weld.revision

    if by_colleague:
        mark(weld, member(weld.project), "slag")
    else:
        analysed(weld)
    mark(weld, manager, "pore")

    verdict = Verdict(weld=weld, decision="accept", standard="ISO 5817", level="B")
    with pytest.raises(StaleRevisionError):
        give_verdict(verdict, manager, seen_revision=seen)


def test_a_listed_repair_must_pass_the_method_that_rejected_its_weld(weld, manager):
    examine(weld, manager, "radiograph", "reject")
    examine(repair := listed(weld, "W2-R1", manager), manager, "VT")
    with pytest.raises(ValidationError, match="rejected by RT, and this repair's RT is missing"):
        decide(repair, manager)

    examine(repair, manager, "radiograph")
    decide(repair, manager)
    decide(weld, manager)

    assert (status(weld), status(repair)) == ("repaired", "accepted")


def test_a_listed_repair_that_was_let_off_the_method_clears_no_rejection(weld, manager):
    examine(weld, manager, "radiograph", "reject")
    decide(listed(weld, "W2-R1", manager), manager, concession="By the client.")

    with pytest.raises(ValidationError, match="rejected by RT"):
        decide(weld, manager)


@pytest.mark.parametrize("find", [mark, lambda *who: examine(*who, "PT", "reject")])
def test_a_fault_found_after_a_listed_repair_passed_orders_another(weld, manager, find):
    examine(repair := listed(weld, "W2-R1", manager), manager)
    decide(repair, manager)
    find(weld, manager)

    assert decide(weld, manager, "repair").repair.code == "W2-R2"
    assert (status(weld), status(repair)) == ("repair", "accepted")

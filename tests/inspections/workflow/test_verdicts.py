import pytest
from django.core.exceptions import ValidationError

from inspections.evidence.obstacles import cautions
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, Review, Role, Verdict, Weld
from inspections.models.base import AppendOnlyError
from inspections.search.filters import WeldFilter
from inspections.workflow import editing, recordings, requirements
from inspections.workflow.changes import StaleRevisionError
from inspections.workflow.reviews import add_indication, review
from inspections.workflow.verdicts import give_verdict
from tests.factories import (
    ProcedureFactory,
    WeldFactory,
    analysed,
    decide,
    detection,
    finish_run,
    make_recording,
    member,
)


def test_a_verdict_names_the_recordings_and_runs_it_rests_on(weld, manager):
    recording = analysed(weld)
    recordings.withdraw(analysed(weld), manager, "Wrong weld")

    verdict = decide(weld, manager)

    assert weld.status == "accepted"
    assert list(verdict.recordings.all()) == [recording]
    assert list(verdict.runs.all()) == [recording.result]


def test_a_weld_with_no_evidence_cannot_be_accepted(weld, manager):
    with pytest.raises(ValidationError, match="Nothing has been recorded"):
        decide(weld, manager)


def test_an_unreviewed_indication_blocks_acceptance_until_it_is_reviewed(weld, manager):
    indication = analysed(weld, detection()).indications.get()
    with pytest.raises(ValidationError, match="1 indication is unreviewed"):
        decide(weld, manager)

    review(Review(indication=indication, action="confirm"), manager, seen_review_id=None)
    decide(weld, manager)

    assert weld.status == "accepted"


@pytest.mark.parametrize(
    ("kind", "outcome", "words"),
    [
        ("power", {}, "is missing"),
        ("scan", {"inconclusive": "No data."}, "is inconclusive"),
        ("scan", {"summary": {"acceptable": False}}, "rejected by UT"),
    ],
)
def test_a_required_inspection_must_count(weld, manager, kind, outcome, words):
    requirements.set_requirements(weld, ["scan"], manager)
    analysed(weld, kind=kind, outcome=outcome)

    with pytest.raises(ValidationError, match=words):
        decide(weld, manager)


def test_a_failed_analysis_of_a_required_inspection_blocks_acceptance(weld, manager):
    requirements.set_requirements(weld, ["power"], manager)
    analysed(weld)
    make_recording(weld).runs.update(status="failed")

    with pytest.raises(ValidationError, match="could not be analysed"):
        decide(weld, manager)


def test_an_analysis_under_way_blocks_acceptance(weld, manager):
    make_recording(weld)

    with pytest.raises(ValidationError, match="under way"):
        decide(weld, manager)


def test_a_concession_records_what_it_set_aside(weld, manager):
    analysed(weld, detection())

    verdict = decide(weld, manager, concession="Customer's concession C-12")

    assert weld.status == "concession"
    assert verdict.waived == ["1 indication is unreviewed."]


def test_later_evidence_puts_the_weld_back_in_the_queue(weld, manager):
    analysed(weld)
    verdict = decide(weld, manager)

    analysed(weld)

    assert (weld.status, weld.verdict) == ("to_review", None)
    assert list(weld.verdicts.all()) == [verdict]


def test_a_new_alignment_puts_the_weld_back_in_the_queue(weld, manager):
    recording = analysed(weld)
    decide(weld, manager)

    recordings.realign(recording, manager, start_mm=20.0)

    assert Weld.objects.get().status == "to_review"


def test_the_second_of_two_inspectors_is_told_of_the_first(weld, manager):
    analysed(weld)
    seen = weld.revision
    decide(weld, manager, "reject")

    late = Verdict(weld=weld, decision="accept", standard="ISO 5817", level="B")
    with pytest.raises(StaleRevisionError, match="Reject"):
        give_verdict(late, manager, seen_revision=seen)

    assert Weld.objects.get().status == "rejected"


def test_a_repair_needs_the_inspection_that_found_the_flaw(weld, manager):
    analysed(weld, detection(defect="crack"), kind="scan")
    decide(weld, manager, "repair")

    assert (weld.status, weld.repairs.get().code) == ("repair", f"{weld.code}-R1")
    with pytest.raises(ValidationError, match="UT is missing"):
        decide(weld.repairs.get(), manager)


def test_accepting_the_last_repair_closes_the_chain(weld, manager):
    decide(weld, manager, "repair")
    decide(weld.repairs.get(), manager, "repair")
    second = Weld.objects.get(code=f"{weld.code}-R2")
    finish_run(make_recording(second))

    decide(second, manager)

    statuses = Weld.objects.order_by("id").values_list("status", flat=True)
    assert list(statuses) == ["repaired", "repaired", "accepted"]


def test_a_verdict_is_never_changed(weld, manager):
    verdict = decide(weld, manager, "reject")

    for change in (verdict.save, verdict.delete, Verdict.objects.all().delete):
        with pytest.raises(AppendOnlyError):
            change()
    with pytest.raises(AppendOnlyError):
        Verdict.objects.update(decision="accept")


def test_a_file_that_could_not_be_read_blocks_acceptance(weld, manager):
    analysed(weld).uploads.update(status="needs_input")

    with pytest.raises(ValidationError, match="has not been read"):
        decide(weld, manager)


def test_a_reopened_weld_is_not_accepted_against_limits_that_have_changed(weld, manager, work):
    weld.procedure = ProcedureFactory(project=weld.project, current_max_a=150)
    editing.save(weld, manager)
    recording = make_recording(weld, speed_mm_s=5)
    work()
    decide(weld, manager)
    weld.procedure.current_max_a = 50
    editing.save(weld.procedure, manager)
    recordings.realign(recording, manager, start_mm=1.0)

    with pytest.raises(ValidationError, match="limits that have changed"):
        decide(weld, manager)


def test_a_verdict_does_not_follow_a_weld_to_another_name(weld, manager):
    analysed(weld)
    decide(weld, manager)

    weld.code = "Another"
    editing.save(weld, manager)

    assert Weld.objects.get().status == "to_review"


def test_a_flaw_seen_on_film_calls_for_a_film_of_its_repair(weld, manager):
    crack = Indication(weld=weld, start=1, end=2, defect="crack")
    add_indication(crack, manager, basis="radiograph")

    decide(weld, manager, "repair")

    assert [each.method for each in weld.repairs.get().requirements.all()] == ["radiograph"]


def test_a_confirmed_flaw_stays_in_the_queue_while_an_inspection_is_missing(weld, manager):
    requirements.set_requirements(weld, ["radiograph"], manager)

    add_indication(Indication(weld=weld, start=1, end=2, defect="crack"), manager)

    assert Weld.objects.get().status == "to_review"


def test_the_inspector_is_told_how_little_was_scanned(db):
    weld = WeldFactory(length_mm=1000)
    for start_mm in (0, 5, 995):
        analysed(weld, kind="scan", start_mm=start_mm, outcome={"axis": "mm"})

    assert cautions(Evidence.of(weld)) == ["The UT covers 20 of the weld's 1,000 mm."]


def test_the_inspector_is_told_when_a_correction_cleared_an_indication(weld, manager):
    recording = analysed(weld, detection(), speed_mm_s=5)
    recordings.realign(recording, manager, speed_mm_s=50.0)
    finish_run(recording)

    (caution,) = cautions(Evidence.of(weld))
    assert "An earlier analysis" in caution


def test_the_coldest_log_counts_and_an_estimate_says_so(weld):
    analysed(weld, outcome={"summary": {"heat_input_kj_mm": 1.2}})
    analysed(weld, outcome={"summary": {"heat_input_kj_mm": 0.1, "speed_estimated": True}})
    Weld.objects.update(heat_input_min_kj_mm=1)

    assert (weld.heat_input_kj_mm, weld.heat_input_estimated) == (1.2, True)
    assert list(WeldFilter({"heat_input": "below"}).qs) == [weld]


def test_an_operator_cannot_set_limits_over_rest(weld, client):
    client.force_login(member(weld.project, Role.OPERATOR))
    new = {"project": weld.project.code, "specimen": weld.specimen.code, "code": "New"}

    assert client.post("/api/v1/welds/", {**new, "current_max_a": 999}).status_code == 403
    assert client.post("/api/v1/welds/", new).status_code == 201

import pytest
from django.core.exceptions import ValidationError

from inspections import editing, recordings
from inspections.models import Review, Verdict, Weld
from inspections.models.base import AppendOnlyError
from inspections.reviewing import Overtaken, review
from inspections.verdicts import give_verdict
from tests.factories import analysed, detection, finish_run, make_recording


def decide(weld, user, decision="accept", **values):
    weld.refresh_from_db()
    verdict = Verdict(weld=weld, decision=decision, standard="ISO 5817", level="B", **values)
    give_verdict(verdict, user, seen_revision=weld.revision)
    weld.refresh_from_db()
    return verdict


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
        ("scan", {"summary": {"acceptable": False}}, "not acceptable"),
    ],
)
def test_a_required_inspection_must_count(weld, manager, kind, outcome, words):
    editing.set_requirements(weld, ["scan"], manager)
    analysed(weld, kind=kind, outcome=outcome)

    with pytest.raises(ValidationError, match=words):
        decide(weld, manager)


def test_a_failed_analysis_of_a_required_inspection_blocks_acceptance(weld, manager):
    editing.set_requirements(weld, ["power"], manager)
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
    with pytest.raises(Overtaken, match="Reject"):
        give_verdict(late, manager, seen_revision=seen)

    assert Weld.objects.get().status == "rejected"


def test_a_repair_needs_the_inspection_that_found_the_flaw(weld, manager):
    analysed(weld, detection(defect="crack"), kind="scan")
    decide(weld, manager, "repair")

    assert (weld.status, weld.repair.code) == ("repair", f"{weld.code}-R1")
    with pytest.raises(ValidationError, match="ultrasonic scan inspection is missing"):
        decide(weld.repair, manager)


def test_accepting_the_last_repair_closes_the_chain(weld, manager):
    decide(weld, manager, "repair")
    decide(weld.repair, manager, "repair")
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

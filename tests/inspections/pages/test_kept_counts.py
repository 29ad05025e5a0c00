from datetime import timedelta

import pytest
from django.db.models import QuerySet

from inspections.models import Review, Weld
from inspections.pages import kept_counts
from inspections.pages.counting import BLOCK, count_blocks
from inspections.pages.kept_counts import counts_of
from inspections.workflow import editing, removing, reviews
from inspections.workflow.passes import set_weld_passes
from inspections.workflow.verdicts import withdraw_verdict
from tests.factories import (
    ProcedureFactory,
    WelderFactory,
    WeldFactory,
    analysed,
    decide,
    detection,
)


def kept():
    return counts_of(Weld.objects.standing(), "")


def test_each_change_shows_at_once(weld, manager):
    project = weld.project
    procedure = ProcedureFactory(project=project, heat_input_max_kj_mm=2)
    welder, other = WelderFactory.create_batch(2, project=project)
    weld = editing.update(weld, {"procedure": procedure}, manager)
    summary = {"summary": {"heat_input_kj_mm": 1.5}}

    def confirm():
        review = Review(indication=weld.indications.get(), action="confirm")
        reviews.review(review, manager, seen_review_id=None)

    def list_a_repair():
        repair = Weld(project=project, specimen=weld.specimen, code=f"{weld.code}-R1")
        editing.save(repair, manager)

    changes = [
        lambda: analysed(weld, detection(defect="pore"), outcome=summary),
        confirm,
        lambda: decide(weld, manager, "reject"),
        lambda: editing.update(procedure, {"heat_input_max_kj_mm": 1}, manager),
        lambda: editing.update(weld, {"welder": welder}, manager),
        lambda: set_weld_passes(weld, {"root": {"welder": other}}, manager),
        lambda: withdraw_verdict(weld.verdicts.get(), manager, "Wrong weld"),
        list_a_repair,
        lambda: removing.remove(weld.repairs.get(), manager, "Entered twice"),
    ]
    for change in changes:
        before = kept()
        change()
        [fresh] = count_blocks(Weld.objects.standing()).values()
        assert before != kept() == fresh


def test_a_change_shows_though_a_later_one_was_committed_first(weld):
    WeldFactory(project=weld.project)
    kept()

    moment = weld.updated_at + timedelta(microseconds=1)
    QuerySet(Weld).filter(pk=weld.pk).update(status="to_review", updated_at=moment)

    assert kept().statuses["to_review"] == 1


@pytest.mark.parametrize("changed", [[], [1], [0, 1, 3]])
def test_only_the_blocks_that_changed_are_counted_again(weld, monkeypatch, changed):
    welds = [WeldFactory(project=weld.project, pk=(1000 + n) * BLOCK) for n in range(4)]
    kept()
    counted = []
    monkeypatch.setattr(
        kept_counts, "count_blocks", lambda own: counted.extend(own) or count_blocks(own)
    )

    Weld.objects.filter(pk__in=[welds[n].pk for n in changed]).update(simulated=True)

    assert (kept().by_simulated[True], kept().statuses.total()) == (len(changed), 5)
    assert set(counted) == {welds[n] for n in changed}

import csv
import hashlib
import io
from collections import Counter
from datetime import date

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import IntegrityError, connection, transaction
from django.urls import reverse
from pypdf import PdfReader

from inspections.evidence.lots.membership import lots_holding, welds_of
from inspections.evidence.lots.progress import Progress, State, picks_of
from inspections.evidence.lots.ranking import ranked
from inspections.evidence.prediction import cases
from inspections.models import Method, Review, Role, Weld
from inspections.models.lots import Draw, Lot, Pick
from inspections.workflow import examinations, lots, removing, reviews
from inspections.workflow.passes import assign_flaw, set_weld_passes
from tests import factories
from tests.factories import analysed, decide, detection, examine
from tests.forms import as_sent


@pytest.fixture
def lot(weld, manager):
    """A fifth of ten welds of one line."""
    lot = Lot(project=weld.project, code="L1", line="P-101", share_percent=20)
    lots.save(lot, manager)
    add_welds(lot, 10)
    return lot


def add_welds(lot, count, **values):
    values = {"project": lot.project, "line": "P-101", "length_mm": 100} | values
    return factories.WeldFactory.create_batch(count, **values)


def draw(lot, user, reason="random"):
    return [Weld.objects.get(pk=pick.weld_id) for pick in lots.pick_due(lot, reason, user)]


def unpicked(lot):
    return list(welds_of(lot).filter(picks=None).order_by("pk"))


def calls(lot):
    return {call.reason: (call.required, call.owed) for call in Progress.of(lot).calls}


def signal(weld, *detections, **values):
    return analysed(weld, *detections, speed_mm_s=10, **values)


def printed(client, lot):
    pdf = client.get(reverse("lots:request", args=[lot.pk])).content
    return " ".join(PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())


def test_drawn_welds_require_the_method_and_are_owed_until_they_have_a_result(lot, manager):
    first, second = draw(lot, manager)
    assert first.required_methods() == second.required_methods() == [Method.RT]
    assert first.events.last().summary == "Picked for RT. Drawn at random, in lot L1"

    examine(first, manager, "radiograph")
    examine(second, manager, "VT")
    examine(unpicked(lot)[0], manager, "radiograph")
    assert calls(lot) == {"random": (2, 1)}


@pytest.mark.parametrize(("share_percent", "drawn"), [(0.1, 1), (21, 3), (70, 7), (100, 10)])
def test_the_share_is_rounded_up(lot, share_percent, drawn):
    lot.share_percent = share_percent

    assert Progress.of(lot).due.to_pick == drawn


def test_a_draw_cannot_be_repeated_or_removed(lot, manager):
    draw(lot, manager)

    with pytest.raises(ValidationError, match="no longer calls"):
        draw(lot, manager)
    with pytest.raises(ValidationError, match="so it stays"):
        lots.delete(lot, manager)
    with pytest.raises(ValidationError, match="holds these welds already"):
        lots.save(Lot(project=lot.project, code="L2", line="p-101", share_percent=20), manager)
    for change in ({"line": "P-102"}, {"method": "scan"}, {"welded_to": date(2000, 1, 1)}):
        changed = Lot.objects.get()
        vars(changed).update(change)
        with pytest.raises(ValidationError, match=r"drawn|picked"):
            lots.save(changed, manager)
    with pytest.raises(IntegrityError), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("DELETE FROM inspections_pick")
    assert (Draw.objects.count(), Pick.objects.count()) == (1, 2)


def test_anyone_can_check_a_draw_from_its_record(client, lot, manager):
    drawn = {weld.code for weld in draw(lot, manager)}

    record = client.get(reverse("lots:draw_record", args=[Draw.objects.get().pk]))

    rows = list(csv.DictReader(io.StringIO(record.content.decode("utf-8-sig"))))
    rows.sort(key=lambda row: hashlib.sha256("{seed}:{weld_id}".format(**row).encode()).digest())
    assert {row["weld"] for row in rows[:2]} == drawn
    assert [row["drawn"] for row in rows] == 2 * ["true"] + 8 * ["false"]


def test_every_weld_has_the_same_chance():
    firsts = Counter(lots.in_drawn_order(range(5), f"{seed:032x}")[0] for seed in range(2000))

    assert all(350 < firsts[pk] < 450 for pk in range(5))


def test_a_lot_that_grows_or_loses_a_drawn_weld_owes_more_and_says_so(lot, manager):
    lost, _ = draw(lot, manager)
    add_welds(lot, 2)
    removing.remove(lost, manager, "Entered twice.")

    assert len(draw(lot, manager)) == 2
    states = [each.state for each in picks_of(Progress.of(lot))]
    assert states == [State.OPEN, State.OPEN, State.OPEN, State.LEFT]


def test_a_weld_that_is_scrapped_before_its_examination_is_replaced(lot, manager):
    scrapped, _ = draw(lot, manager)
    examine(scrapped, manager, "VT", "reject")
    decide(scrapped, manager, "reject")

    assert len(draw(lot, manager)) == 1
    assert calls(lot) == {"random": (2, 2)}


def test_a_verdict_lapses_only_if_it_lacked_the_method(lot, manager):
    lot.share_percent = 100
    lots.save(lot, manager)
    seen, shot, *_ = unpicked(lot)
    for weld, method in ((seen, "VT"), (shot, "radiograph")):
        examine(weld, manager, method)
        decide(weld, manager)

    statuses = {weld: weld.status for weld in draw(lot, manager)}

    assert (statuses[seen], statuses[shot]) == ("to_review", "accepted")
    assert calls(lot) == {"random": (10, 9)}


def test_a_rejection_calls_for_two_more_and_a_second_for_all(client, lot, manager):
    good, bad = draw(lot, manager)
    examine(good, manager, "radiograph")
    examine(bad, manager, "radiograph", "reject")
    decide(bad, manager, "repair")
    assert calls(lot) == {"random": (2, 0), "extra": (2, 2)}
    panel = client.get(reverse("weld:examinations", args=[bad.pk])).text
    assert "2 welds outstanding, after 1 rejection" in panel

    extra, _ = draw(lot, manager, "extra")
    examine(extra, manager, "radiograph", "reject")
    assert calls(lot) == {"random": (2, 0), "extra": (2, 1), "all": (6, 6)}

    draw(lot, manager, "all")
    assert all(weld.required_methods() == [Method.RT] for weld in welds_of(lot))
    assert Progress.of(lot).due is None


def test_a_rejection_that_is_voided_calls_for_nothing(lot, manager):
    mistake = examine(unpicked(lot)[0], manager, "radiograph", "reject")
    examinations.void_examination(mistake, manager, "Wrong weld.")

    assert calls(lot) == {"random": (2, 2)}


@pytest.mark.parametrize(("decision", "state"), [("accept", "accepted"), ("repair", "rejected")])
def test_a_film_with_no_result_of_its_own_follows_the_verdict(lot, manager, decision, state):
    weld, _ = draw(lot, manager)
    film = analysed(weld, detection(defect="pore"), kind="radiograph", outcome={"axis": "px"})
    reviews.review(
        Review(indication=film.indications.get(), action="confirm"), manager, seen_review_id=None
    )
    assert picks_of(Progress.of(lot), weld)[0].state == State.BEGUN

    decide(weld, manager, decision)
    assert picks_of(Progress.of(lot), weld)[0].state == state


def test_a_flaw_in_another_welders_pass_is_no_rejection_of_this_lot(weld, manager):
    rooter, filler = factories.WelderFactory.create_batch(2, project=weld.project)
    own = [
        Lot.objects.create(project=weld.project, code=each.stamp, welder=each, share_percent=5)
        for each in (rooter, filler)
    ]
    set_weld_passes(weld, {"root": {"welder": rooter}, "cap": {"welder": filler}}, manager)
    examine(weld, manager, "radiograph", "reject")
    assign_flaw(weld, [factories.mark(weld, manager).pk], "root", manager)

    assert set(lots_holding(weld)) == set(own)
    assert [Progress.of(each).rejections for each in own] == [1, 0]


def test_a_lot_with_dates_holds_only_the_welds_between_them(lot):
    lot.welded_from, lot.welded_to = date(2026, 3, 1), date(2026, 3, 31)
    lot.save()
    days = (date(2026, 2, 28), date(2026, 3, 1), date(2026, 3, 31), date(2026, 4, 1), None)
    welds = [add_welds(lot, 1, welded_on=day, line="p-101")[0] for day in days]

    assert set(welds_of(lot)) == set(welds[1:3]) == {each for each in welds if lots_holding(each)}


def test_welds_are_ranked_by_their_signals_with_the_stretch_to_shoot(lot, manager):
    weak, strong, agreed, dismissed, examined, quiet, *_ = unpicked(lot)
    signal(weak, detection(1, 1.5, score=0.55), detection(8, 9, score=0.5))
    signal(strong, detection(0, 10, score=0.9))
    for kind in ("power", "spectra"):
        signal(agreed, detection(4, 5, score=0.6), kind=kind)
    refuted = Review(indication=signal(dismissed, detection()).indications.get())
    refuted.action, refuted.reason = "dismiss", "A tack weld."
    reviews.review(refuted, manager, seen_review_id=None)
    signal(examined, detection())
    examine(examined, manager, "radiograph")
    signal(quiet)

    assert [(each.weld, each.to_shoot) for each in ranked(Progress.of(lot))] == [
        (agreed, "20–70 mm"),
        (strong, "Whole weld"),
        (weak, "0–35, 60–100 mm"),
    ]


def test_a_weld_chosen_for_its_signal_never_counts_as_random(lot, manager):
    for weld in unpicked(lot):
        signal(weld, detection())
    with pytest.raises(ValidationError, match="Draw the welds"):
        lots.pick_by_signals(lot, [unpicked(lot)[0].pk], manager)
    drawn, _ = draw(lot, manager)
    chosen = unpicked(lot)[0]

    lots.pick_by_signals(lot, [chosen.pk], manager)
    for weld in (drawn, chosen):
        examine(weld, manager, "radiograph")

    assert calls(lot) == {"random": (2, 1), "signal": (1, 0)}
    assert chosen.required_methods() == [Method.RT]
    selections = {each.case.weld: each.case.selection for each in cases.read(Weld.objects.all())}
    assert selections == {drawn.code: "random", chosen.code: "signal"}
    other = Lot.objects.create(project=lot.project, code="L2", line="P-101", share_percent=100)
    assert chosen not in draw(other, manager)


def test_the_request_list_names_what_waits_and_what_to_shoot(client, lot, manager):
    done, waiting = draw(lot, manager)
    examine(done, manager, "radiograph")
    [chosen] = add_welds(lot, 1, code="<b>&X")
    lot.share_percent = 10
    lots.save(lot, manager)
    signal(chosen, detection(4, 5), simulated=True)
    client.post(reverse("lots:choose", args=[lot.pk]), {"weld": chosen.pk})

    said = printed(client, lot)

    assert f"{waiting} {waiting.specimen} P-101 length 100 mm Whole weld Drawn at random" in said
    assert f"<b>&X {chosen.specimen} P-101 length 100 mm 20–70 mm Chosen for its signals" in said
    assert f"{done} " not in said
    assert "SIMULATED" in said


def test_the_request_list_says_when_it_is_short(client, lot):
    assert "Still to be picked: 2" in printed(client, lot)


def test_only_an_inspector_draws_and_only_a_manager_defines(lot):
    with pytest.raises(PermissionDenied):
        draw(lot, factories.member(lot.project, Role.OPERATOR))
    with pytest.raises(PermissionDenied):
        lots.save(lot, factories.member(lot.project, Role.INSPECTOR))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"line": ""}, "welder, WPS or line"),
        ({"code": "L1"}, "lot of this name"),
        ({"share_percent": 120}, "less than or equal to 100"),
        ({"welded_from": "2026-02-01", "welded_to": "2026-01-01"}, "Swap its dates"),
    ],
)
def test_the_form_says_what_is_wrong(client, lot, values, message):
    good = {"code": "L2", "method": "scan", "share_percent": 5, "extra_welds": 2, "line": "P-102"}

    page = client.post(reverse("lots:add", args=[lot.project_id]), good | values)

    assert message in page.text
    assert Lot.objects.count() == 1


def test_a_drawn_lot_takes_a_new_share_and_keeps_its_scope(client, lot, manager):
    draw(lot, manager)
    address = reverse("lots:edit", args=[lot.pk])

    client.post(address, as_sent(client.get(address)) | {"share_percent": 50, "line": "P-9"})

    lot.refresh_from_db()
    assert (lot.line, calls(lot)) == ("P-101", {"random": (5, 5)})
    assert lot.project.events.last().changes == {"share_percent": [20, 50]}


def test_lots_read_together_are_as_each_alone_for_one_more_query_each(
    lot, manager, django_assert_num_queries
):
    others = [
        Lot.objects.create(
            project=lot.project, code=method, method=method, line=line, share_percent=50
        )
        for method, line in (("PT", "P-101"), ("radiograph", "P-102"))
    ]
    add_welds(lot, 4, line="P-102")
    every = [lot, *others]
    for each in every:
        examine(draw(each, manager)[0], manager, each.method, "reject")
    alone = [Progress.of(each) for each in every]

    with django_assert_num_queries(len(every) + 2 + 2 * 5):  # Picks, and two methods' states.
        assert Progress.of_each(every) == alone
    assert [each.rejections for each in alone] == [1, 1, 1]

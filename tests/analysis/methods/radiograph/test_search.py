"""A film from its upload to the shop's score."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from django.urls import reverse

from acquisition.simulators.radiographs import Flaw, simulate_radiograph
from analysis.methods.radiograph.score import reviewed_films, scores_by_procedure
from inspections.evidence.findings import findings_of
from inspections.evidence.obstacles import obstacles
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, Method, Recording, Review, Role, Run
from inspections.workflow import editing
from inspections.workflow.recordings import realign
from inspections.workflow.requirements import set_requirements
from tests.factories import ProcedureFactory, WeldFactory, decide, make_recording, member

pytestmark = pytest.mark.usefixtures("manager")

FLAWS = (Flaw("pore", 8, 9.5, 2), Flaw("pore", 29, 30.5, -2.5), Flaw("porosity", 48, 54))


@cache
def image(*flaws, **options):
    options = {"length_mm": 60, "width_mm": 20, "pixel_mm": 0.125} | options
    return simulate_radiograph(flaws, rng=np.random.default_rng(1), **options)


@pytest.fixture
def weld(db):
    procedure = ProcedureFactory()
    return WeldFactory(project=procedure.project, procedure=procedure, length_mm=60)


@pytest.fixture
def shoot(weld, work):
    def shoot(film, on=weld, **values):
        recording = make_recording(on, film, **{"step_mm": film.pixel_mm} | values)
        work()
        return Recording.objects.get(pk=recording.pk)

    return shoot


def evidence(weld):
    weld.refresh_from_db()
    return Evidence.of(weld)


def post_review(client, film, indications, **values):
    chosen = " ".join(f"{each.pk}:{each.review_id or ''}" for each in indications)
    url = reverse("viewers:film_review", args=[film.pk])
    return client.post(url, {"chosen": chosen, "action": "confirm"} | values)


def along(film):
    return list(film.indications.current().order_by("start"))


def score(weld):
    films = reviewed_films(Recording.objects.all())
    return scores_by_procedure(films).get((weld.project_id, weld.procedure_id))


def test_suggestions_lie_on_the_seam_with_their_sizes(shoot):
    pore, _, cluster = along(shoot(image(*FLAWS), start_mm=100))

    assert (pore.state, pore.suggested_defect, pore.pore_count) == ("unreviewed", "pore", None)
    assert (pore.start_mm, pore.offset_mm, pore.largest_mm) == pytest.approx((108, 2, 1.5), abs=0.4)
    assert cluster.pore_count == pytest.approx(6, abs=1)
    assert cluster.largest_mm < 1.3 < cluster.width_mm


def test_sizes_stay_in_pixels_until_a_scale_is_set_and_reviews_survive_it(
    client, shoot, manager, work
):
    film = shoot(image(*FLAWS), step_mm=None)
    pore = along(film)[0]
    page = client.get(reverse("viewers:film_review", args=[film.pk])).text
    post_review(client, film, [pore])

    realign(film, manager, step_mm=0.125)
    work()

    assert (pore.largest_mm, pore.offset_mm) == (None, None)
    assert " px</td>" in page
    assert [each.state for each in along(film)] == ["confirmed", "unreviewed", "unreviewed"]
    assert along(film)[0].largest_mm == pytest.approx(1.5, abs=0.4)


@pytest.mark.parametrize("turn", [lambda pixels: pixels, np.fliplr, lambda each: each[::-1, ::-1]])
def test_a_flaw_in_the_overlap_of_two_films_counts_once(client, shoot, weld, turn):
    whole = image(*FLAWS)
    first = shoot(replace(whole, pixels=whole.pixels[:, :304]))
    pixels = turn(whole.pixels[:, 176:])
    reverse = pixels[0, 0] != whole.pixels[0, 176]
    second = shoot(replace(whole, pixels=pixels), start_mm=60 if reverse else 22, reverse=reverse)
    for film in (first, second):
        post_review(client, film, along(film))

    assert [len(each.indications) for each in findings_of(evidence(weld))] == [1, 2, 1]
    assert (score(weld).counts["found"], score(weld).length_m) == (3, pytest.approx(0.06))


def test_nothing_suggested_is_never_shown_as_no_indication(client, shoot, weld):
    shoot(image())

    page = client.get(reverse("weld:findings", args=[weld.pk])).text

    assert "Film: nothing suggested. Only an inspector&#x27;s reading can accept it." in page
    assert (evidence(weld).searched, weld.status) == ([], "to_review")


def test_an_ellipse_shot_counts_as_carried_out_and_a_blank_film_does_not(shoot, weld, manager):
    set_requirements(weld, [Method.RT], manager)
    shoot(replace(image(), pixels=np.zeros((160, 480), np.uint16)))
    assert evidence(weld).shortfall(Method.RT) == "is inconclusive"

    ellipse = shoot(image(shot="ellipse", width_mm=40, bead_mm=7))

    assert "ellipse" in ellipse.result.inconclusive
    assert obstacles(evidence(weld)) == []


def test_a_film_from_before_the_search_shows_as_not_searched_and_counts(shoot, weld, manager):
    set_requirements(weld, [Method.RT], manager)
    film = shoot(image())
    released = {"width_px": 480, "height_px": 160, "pixel_mm": 0.125}
    Run.objects.filter(pk=film.result_id).update(summary=released, settings={})
    decide(evidence(weld).weld, manager, "accept")

    assert "Film: not searched." in evidence(weld).without_findings
    assert (weld.status, score(weld)) == ("accepted", None)


def test_many_are_dismissed_at_once_each_with_its_own_review(client, shoot):
    film = shoot(image(*FLAWS))

    post_review(client, film, along(film)[:2], action="dismiss", reason="Spatter")

    assert [each.state for each in along(film)] == ["dismissed", "dismissed", "unreviewed"]
    assert list(Review.objects.values_list("reason", "basis")) == [("Spatter", "radiograph")] * 2


def test_a_review_of_many_is_refused_whole(client, shoot):
    film, other = shoot(image(*FLAWS)), shoot(image(*FLAWS))
    seen = along(film)
    post_review(client, film, seen[-1:], defect="slag")
    dismissal = {"action": "dismiss", "reason": "Spatter"}

    assert "Meanwhile" in post_review(client, film, seen, **dismissal).text
    assert "Give a reason" in post_review(client, film, seen[:1], action="dismiss").text
    assert "Choose an indication" in post_review(client, film, [], **dismissal).text
    assert "Choose again" in post_review(client, film, along(other), **dismissal).text
    assert list(Indication.objects.exclude(review=None).values_list("defect", flat=True)) == [
        "slag"
    ]


def test_the_score_counts_found_missed_and_false_only_on_films_that_were_read(client, shoot, weld):
    film = shoot(image(*FLAWS))
    shoot(image())  # Nobody has opened this one.
    first, second, third = along(film)
    post_review(client, film, [first, third])
    assert score(weld) is None

    post_review(client, film, [second], action="dismiss", reason="A mark on the surface")
    box = {"x0": 150, "x1": 170, "y0": 70, "y1": 90, "defect": "crack"}
    client.post(reverse("viewers:mark", args=[film.pk]), box)

    counts = {"found": 2, "missed": 1, "false": 1}
    assert (score(weld).films, score(weld).counts) == (1, counts)
    assert score(weld).by_sensitivity["normal"] == counts | {"unjudged": 0}
    assert "(33.3/m)" in client.get(reverse("viewers:film_scores")).text
    client.force_login(member(WeldFactory().project))
    assert "33.3" not in client.get(reverse("viewers:film_scores")).text


def test_the_score_foretells_what_another_sensitivity_suggests(client, shoot, weld, work):
    faint = image(*(Flaw("pore", 5 + 7 * n, 5.55 + 7.05 * n) for n in range(8)), grain=0.016)
    film = shoot(faint)
    post_review(client, film, along(film))
    foretold = score(weld).by_sensitivity
    confirmed = len(along(film))

    client.post(reverse("viewers:film_procedure", args=[weld.procedure_id]), {"level": "high"})
    work()

    assert foretold["low"]["missed"] > 0
    assert len(along(film)) - confirmed == foretold["high"]["unjudged"] > 0
    assert not any(each.outdated for each in along(film))


def test_a_new_sensitivity_leaves_decided_welds_alone(client, shoot, weld, manager):
    film = shoot(image())
    decide(evidence(weld).weld, manager, "accept")
    url = reverse("viewers:film_procedure", args=[weld.procedure_id])

    client.post(url, {"level": "high"})

    assert (film.runs.count(), evidence(weld).weld.status) == (1, "accepted")
    client.force_login(member(weld.project, Role.INSPECTOR))
    assert client.post(url, {"level": "low"}).status_code == 403
    assert "<dd>High</dd>" in client.get(url).text


def test_another_procedure_does_not_search_a_film_from_before_the_search(shoot, weld, manager):
    old, new = shoot(image()), shoot(image())
    Run.objects.filter(pk=old.result_id).update(settings={})

    editing.update(weld, {"procedure": ProcedureFactory(project=weld.project)}, manager)

    assert (old.runs.count(), new.runs.count()) == (1, 2)


def post_box(client, film, indications, **values):
    chosen = " ".join(f"{each.pk}:{each.review_id or ''}" for each in indications)
    box = {"x0": 88, "y0": 104, "x1": 56, "y1": 88, "chosen": chosen}
    return client.post(reverse("viewers:film_resize", args=[film.pk]), box | values).json()


def test_a_resized_suggestion_is_confirmed_and_keeps_what_the_search_measured(client, shoot):
    film = shoot(image(*FLAWS))
    seen = along(film)[:1]

    post_box(client, film, seen)

    pore = along(film)[0]
    assert (pore.state, pore.start_mm, pore.largest_mm, pore.width_mm) == ("confirmed", 7, 4, 2)
    assert pore.offset_mm == pytest.approx(2, abs=0.4)
    assert pore.machine[0]["start"] == seen[0].start
    assert "Meanwhile" in post_box(client, film, seen)["errors"][0]
    assert post_box(client, film, [])["errors"] == ["Choose an indication first."]


def test_pores_resized_together_become_one_cluster(client, shoot):
    film = shoot(image(*FLAWS))

    post_box(client, film, along(film)[:2], x0=56, x1=250, defect="clustered_porosity")

    cluster, other = along(film)
    post_review(client, film, [other])
    assert score(film.weld).by_sensitivity["normal"]["unjudged"] == 0
    assert (cluster.pore_count, cluster.largest_mm) == (2, pytest.approx(1.5, abs=0.4))

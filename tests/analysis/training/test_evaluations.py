from dataclasses import replace

import pytest
from django.apps import apps
from django.urls import reverse

from analysis.methods.scan import active_models
from inspections.models import Weld
from inspections.models.training import ModelComparison, ModelReplay
from tests.analysis.training.records import imported, reviewed, trained
from tests.scan_data import labelled_images, relabelled, small_model

# Flaws that `small_model` has not seen, under names that it does not know.
UNSEEN = [relabelled(x, flaw=f"new {x.label.flaw}") for x in labelled_images(4, sound=1, seed=7)]


def muddled():
    """The small model, but with each type under the next one's name."""
    classes = small_model().classes
    return replace(small_model(), classes=(*classes[1:], classes[0]))


def compare(client, work, first, second, **labels):
    url = reverse("training:compare", args=[first.project_id])
    answer = client.post(url, {"first": first.pk, "second": second.pk, **labels})
    work()
    if job := ModelComparison.objects.first():
        answer = client.get(reverse("training:comparison_result", args=[job.pk]))
    return job, answer.text


def test_models_are_scored_on_the_same_unseen_flaws(client, manager, weld, work):
    good, bad = trained(weld.project, "Good"), trained(weld.project, "Bad", muddled())
    learnt = labelled_images(10, sound=3)
    renamed_copy = relabelled(learnt[0], flaw="renamed")
    its_other_image = relabelled(labelled_images(1, seed=8)[0], flaw="renamed")
    same_name = relabelled(labelled_images(1, seed=8)[1], flaw=learnt[1].label.flaw)
    labelled = imported(
        weld.project, [*UNSEEN, UNSEEN[0], its_other_image, renamed_copy, same_name]
    )

    job, page = compare(client, work, bad, good, labelled_sets=[labelled.pk])

    worse, better = job.report["right"]
    assert (worse["count"], better["count"], job.report["learnt"]) == (16, 16, 2)
    assert better["hits"] >= 12 > 3 >= worse["hits"]
    assert job.report["ahead"] == [worse["hits"], better["hits"]]
    assert "Good does better on these 16 unseen flaws" in page
    assert page.count("?image=") == len(job.report["differences"]) >= 12


def test_equal_models_are_not_told_apart(client, manager, weld, work):
    reviewed(weld.project, manager, work, "lack_of_penetration", 50)
    models = trained(weld.project), trained(weld.project)

    job, page = compare(client, work, *models, review_bases=["judgement"])

    assert [each["hits"] for each in job.report["right"]] == [1, 1]
    assert "Neither model is clearly better" in page
    assert "favour the model whose suggestion" in page


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("one model", "two different models"),
        ("its own set", "First was trained on set.zip"),
        ("a copy of that set", "No flaw is left to compare on"),
    ],
)
def test_comparison_that_cannot_be_fair_says_why(client, manager, weld, work, mistake, message):
    first, other = trained(weld.project, "First"), trained(weld.project)
    second = first if mistake == "one model" else other
    labelled = imported(weld.project, labelled_images(10, sound=3)[:2])
    first.labelled_sets.set([labelled] * (mistake == "its own set"))

    _, page = compare(client, work, first, second, labelled_sets=[labelled.pk])

    assert message in page


def records():
    models = set(apps.get_app_config("inspections").get_models()) - {ModelReplay}
    return {model: list(model.objects.order_by("pk").values()) for model in models}


def replay(client, work, model):
    url = reverse("training:replay", args=[model.pk])
    client.post(url)
    client.post(url)
    work()
    return model.replays.get().report, client.get(url).text


def test_replay_lists_what_would_change_and_changes_no_record(client, manager, weld, work):
    project = weld.project
    in_use, candidate = trained(project), trained(project, model=muddled())
    thin = trained(project, thickness_mm=20.0)
    active_models.activate(in_use, manager)
    reviewed(project, manager, work, "lack_of_penetration", 50)
    pore = reviewed(project, manager, work, "pore", 51)
    Weld.objects.filter(pk=pore.weld_id).update(status="accepted")
    before = records()

    (same, _), (report, page), (outside, _) = (
        replay(client, work, model) for model in (in_use, candidate, thin)
    )

    assert records() == before
    assert (same["same"], same["changes"], outside["outside"]) == (2, [], 2)
    assert [report["right"][when]["hits"] for when in ("before", "after")] == [2, 0]
    assert [(x["before"], x["after"], x["is_grave"]) for x in report["changes"]] == [
        ("pore", "crack", True),
        ("lack_of_penetration", "pore", False),
    ]
    assert "planar flaw for 1 echo in welds that have passed" in page

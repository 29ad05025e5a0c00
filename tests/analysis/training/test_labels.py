import pytest
from django.urls import reverse

from acquisition.simulators.scans import Flaw, simulate_image, simulate_seam
from analysis.methods.scan import labelled_sets
from analysis.numerics.ultrasound.classifier.labels import DEFECTS, SOUND
from inspections.models import AuditEvent
from inspections.models.training import Relabelling, TrainedModel
from tests.analysis.training.records import imported, judge, start_training
from tests.factories import make_recording
from tests.scan_data import changed, labelled_images, relabelled

IMAGES = labelled_images(6, sound=2)
PORES, CRACKS, SOUND_IMAGES = (
    [image for image in IMAGES if image.label.defect == defect]
    for defect in ("pore", "crack", SOUND)
)


def total_on_the_page(client, project):
    total = client.get(reverse("training:overview", args=[project.pk])).context["total"]
    return {defect: n for defect, n in zip((*DEFECTS, SOUND), total, strict=True) if n}


def relabel(client, labelled, index, defect, **values):
    url = f"{reverse('training:example', args=[labelled.pk])}?image={index}"
    return client.post(url, {"defect": defect, "reason": "Sectioned", **values}, follow=True)


def labels_of(labelled):
    return [image.label.defect for image in labelled_sets.set_images([labelled])]


def test_counts_on_the_page_are_those_that_training_uses(client, manager, weld, work):
    invisible = relabelled(SOUND_IMAGES[0], defect="pore")
    copy = relabelled(CRACKS[0], flaw="another name")
    sets = [
        imported(weld.project, [*PORES, *CRACKS, invisible]),
        imported(weld.project, [copy, SOUND_IMAGES[1]]),
    ]
    two_pores = [Flaw("pore", 5, 10, 30), Flaw("pore", 25, 30, 40)]
    make_recording(weld, simulate_seam(two_pores, length_mm=36))
    make_recording(weld, changed(simulate_image("crack"), skew_deg=0, exit_mm=None))
    make_recording(weld, changed(simulate_image("crack", seed=1), technique="conventional"))
    work()
    for echo in weld.indications.all():
        judge(echo, manager, defect="pore" if echo.recording.summary.positions > 1 else "crack")

    total = total_on_the_page(client, weld.project)
    start_training(
        client, weld.project, labelled_sets=[x.pk for x in sets], review_bases=["judgement"]
    )
    work()

    assert weld.indications.count() >= 4
    assert total == TrainedModel.objects.get().report["flaws"] == {"pore": 7, "crack": 6, SOUND: 1}


def test_set_from_the_first_release_is_searched_when_it_is_trained_on(client, manager, weld, work):
    labelled = imported(weld.project, [*PORES, *CRACKS, relabelled(SOUND_IMAGES[0], defect="pore")])
    for label in labelled.labels:
        del label["digest"], label["detected"], label["source"]
    labelled.save()

    start_training(client, weld.project, labelled_sets=[labelled.pk])
    work()

    assert total_on_the_page(client, weld.project) == {"pore": 6, "crack": 6}


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ({"defect": "crack"}, ["pore", "crack", "pore"]),
        ({"defect": "crack", "whole_flaw": "on"}, ["crack", "crack", "pore"]),
        ({"defect": "leave_out", "whole_flaw": "on"}, ["pore"]),
    ],
)
def test_relabelling_changes_what_is_learnt_and_keeps_the_imported_label(
    client, manager, weld, values, labels
):
    twin = relabelled(PORES[1], flaw=PORES[0].label.flaw)
    labelled = imported(weld.project, [PORES[0], twin, PORES[2]])

    page = relabel(client, labelled, 1, **values)

    labelled.refresh_from_db()
    assert labels_of(labelled) == labels
    assert [label["defect"] for label in labelled.labels] == ["pore"] * 3
    assert "Imported as gas pore" in page.text
    assert AuditEvent.objects.get(summary__startswith="Relabelled").created_by == manager


def test_latest_relabelling_stands_and_one_that_changes_nothing_is_refused(client, manager, weld):
    labelled = imported(weld.project, PORES[:1])
    relabel(client, labelled, 0, "leave_out")
    relabel(client, labelled, 0, "crack")

    assert "has that label already" in relabel(client, labelled, 0, "crack").text
    assert "is required" in relabel(client, labelled, 0, "pore", reason=" ").text
    assert relabel(client, labelled, 1, "pore").status_code == 404
    assert (labels_of(labelled), Relabelling.objects.count()) == (["crack"], 2)


def test_sets_page_says_why_an_image_is_not_learnt_from(client, manager, weld):
    images = [
        PORES[0],
        relabelled(PORES[0], name="copy"),
        relabelled(SOUND_IMAGES[0], defect="pore"),
    ]
    url = imported(weld.project, images).get_absolute_url()

    rows = client.get(url, {"type": "unused"}).context["page"].rows

    assert [row["why_unused"] for row in rows] == ["Repeats image-0", "No echo: counts as missed"]


def test_retired_set_is_neither_counted_nor_trained_on(client, manager, weld):
    labelled = imported(weld.project, [*PORES, *CRACKS])
    retire = reverse("training:retire_set", args=[labelled.pk])

    client.post(retire)
    start_training(client, weld.project, labelled_sets=[labelled.pk])

    assert total_on_the_page(client, weld.project) == {}
    assert not TrainedModel.objects.exists()
    client.post(retire, {"restore": ""})
    assert total_on_the_page(client, weld.project) == {"pore": 6, "crack": 6}

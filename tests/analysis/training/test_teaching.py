import pytest
from django.urls import reverse

from acquisition.simulators.butt_welds import simulate_v_butt
from acquisition.simulators.scans import Flaw, simulate_seam
from analysis.methods.scan import active_models, training_data
from analysis.numerics.ultrasound.classifier.model_file import load_model
from analysis.training.forms import TrainingForm
from inspections.models import AuditEvent, Indication, Role
from inspections.models.training import LabelledSet, ScanGate, TrainedModel
from tests.analysis.training.records import imported, judge, reviewed, start_training, trained
from tests.factories import ProcedureFactory, ProjectFactory, WeldFactory, make_recording, member
from tests.scan_data import labelled_images, small_model

ROOT = simulate_seam([Flaw("lack_of_penetration", 10, 20)], length_mm=30, seed=4)


def test_model_learns_from_sets_and_from_reviews_of_the_chosen_basis(client, manager, weld, work):
    project = weld.project
    pores = imported(project, [x for x in labelled_images(6) if x.label.defect == "pore"])
    roots = [
        reviewed(project, manager, work, "lack_of_penetration", seed, basis="section")
        for seed in range(5)
    ]
    reviewed(project, manager, work, "lack_of_penetration", 5, basis="judgement")
    reviewed(project, manager, work, "pore", 6, basis="section", action="dismiss", reason="Cap")
    reviewed(other := ProjectFactory(), member(other), work, "pore", 7, basis="section")

    start_training(client, project, labelled_sets=[pores.pk], review_bases=["section"])
    work()

    model = TrainedModel.objects.get()
    page = client.get(reverse("training:result", args=[model.pk])).text
    assert (model.status, model.active, model.simulated) == ("done", False, True)
    assert model.report["bases"] == {"not stated": 6, "section": 5}
    assert {review.indication_id for review in model.reviews.all()} == {each.pk for each in roots}
    assert "are from simulated flaws" in page
    assert "5 more of crack" in page
    assert "Eigen-image 1" in page


def test_latest_review_gives_the_label(manager, weld, work):
    indication = reviewed(weld.project, manager, work, "crack", 1)
    judge(indication, manager, defect="clustered_porosity", basis="radiograph")

    (image,) = training_data.images_of([], training_data.reviewed(weld.project_id))

    assert (image.label.defect, image.label.basis) == ("pore", "radiograph")
    assert list(training_data.review_candidates(weld.project_id)) == ["radiograph"]


def test_geometry_is_no_label_unless_an_inspector_calls_it_a_flaw(manager, weld, work):
    make_recording(weld, simulate_v_butt(length_mm=40))
    work()
    echo = weld.indications.filter(geometry=True).first()
    assert not training_data.found_echoes(weld.project_id)

    judge(echo, manager, action="reclassify", defect="lack_of_penetration")
    assert training_data.reviewed(weld.project_id) == [echo]

    judge(echo, manager, action="geometry")
    assert not training_data.found_echoes(weld.project_id)


def test_too_few_labels_are_refused_at_once_with_what_is_missing(client, manager, weld):
    few = imported(weld.project, labelled_images(1))

    answer = start_training(client, weld.project, labelled_sets=[few.pk])

    assert "4 more of crack" in answer.text
    assert not TrainedModel.objects.exists()


def test_failed_model_cannot_be_activated(client, manager, weld):
    model = TrainedModel.objects.create(project=weld.project, status="failed", error="No room")

    page = client.post(reverse("training:activate", args=[model.pk]), follow=True)

    assert "No room" in page.text
    assert not TrainedModel.objects.filter(active=True)


def test_form_ticks_simulated_sets_only_while_the_rest_are_too_few(manager, weld, work):
    project, images = weld.project, labelled_images(6)
    simulated = imported(project, images)
    imported(project, images[:4], for_testing=True)
    reviewed(project, manager, work, "crack", 1)

    assert TrainingForm(project).initial["labelled_sets"] == [simulated]

    measured = imported(project, images)
    LabelledSet.objects.filter(pk=measured.pk).update(simulated=False)

    assert TrainingForm(project).initial["labelled_sets"] == [measured]


def test_retired_model_stops_classifying_and_cannot_be_activated_until_brought_back(
    client, manager, weld
):
    model = trained(weld.project, "Old")
    active_models.activate(model, manager)
    retire, activate = (reverse(f"training:{x}", args=[model.pk]) for x in ("retire", "activate"))

    client.post(retire)
    client.post(activate)

    overview = client.get(reverse("training:overview", args=[weld.project_id]))
    assert not TrainedModel.objects.get().active
    assert (overview.context["models"], overview.context["retired"]) == ([], [model])
    assert AuditEvent.objects.filter(summary="Retired the model Old", created_by=manager)

    client.post(retire, {"restore": ""})
    client.post(activate)

    assert TrainedModel.objects.get().active


def test_another_projects_set_cannot_be_trained_on(client, manager, weld):
    theirs = imported(ProjectFactory(), labelled_images(1))

    start_training(client, weld.project, labelled_sets=[theirs.pk])

    assert not TrainedModel.objects.exists()


def test_activation_serves_new_runs_and_earlier_ones_keep_their_model(client, manager, weld, work):
    old, new = trained(weld.project, "Old"), trained(weld.project, "New")
    active_models.activate(trained(ProjectFactory()), None)
    recording = make_recording(weld, ROOT, simulated=False)
    work()
    for model in (old, new):
        client.post(reverse("training:activate", args=[model.pk]), {"again": "on"})
        work()

    indication = Indication.objects.get(current=True)
    assert [run.model for run in recording.runs.all()] == [None, old, new]
    assert list(weld.project.trained_models.filter(active=True)) == [new]
    assert (indication.suggested_defect, indication.iso_code) == ("lack_of_penetration", "402")
    assert indication.simulated
    assert AuditEvent.objects.filter(summary="Deactivated the model Old", created_by=manager)


def test_models_of_different_scope_are_active_together_and_the_fitting_one_judges(weld, work):
    thick, thin = trained(weld.project), trained(weld.project, thickness_mm=20.0)
    active_models.activate(thick, None)
    active_models.activate(thin, None)

    recording = make_recording(weld, ROOT)
    work()

    assert TrainedModel.objects.filter(active=True).count() == 2
    assert recording.runs.get().model == thick


def test_specimens_material_counts_towards_the_scope(db, work):
    weld = WeldFactory(specimen__material="S355")
    active_models.activate(trained(weld.project, material="Ti-6Al-4V"), None)

    make_recording(weld, ROOT)
    work()

    assert "S355, not Ti-6Al-4V" in Indication.objects.get().cause


def test_only_a_manager_activates(client, weld):
    model = trained(weld.project)
    client.force_login(member(weld.project, Role.INSPECTOR))

    assert client.post(reverse("training:activate", args=[model.pk])).status_code == 403
    assert "Activate" not in client.get(reverse("training:result", args=[model.pk])).text


def test_suggestion_shows_its_similar_examples(client, manager, weld, work):
    active_models.activate(trained(weld.project), None)
    make_recording(weld, ROOT)
    work()

    panel = client.get(reverse("training:similar", args=[Indication.objects.get().pk])).text

    assert panel.count("<strong>Lack of penetration</strong>") == 4
    assert panel.count("data:image/png") == 5


def test_weld_page_never_claims_certainty(client, manager, weld, work):
    active_models.activate(trained(weld.project), None)
    make_recording(weld, ROOT)
    work()
    Indication.objects.update(confidence=0.9975)  # As a model of the first release can give.

    page = client.get(reverse("weld:findings", args=[weld.pk])).text

    assert "confidence 99\N{NO-BREAK SPACE}% on simulated flaws" in page


def test_downloaded_model_is_one_that_the_command_takes(client, manager, weld, tmp_path):
    answer = client.get(reverse("training:download", args=[trained(weld.project).pk]))
    (tmp_path / "model").write_bytes(answer.getvalue())

    assert load_model(tmp_path / "model").labels == small_model().labels


@pytest.mark.parametrize(("threshold", "found"), [("180", 0), ("0", 1)])
def test_procedures_threshold_applies_to_its_welds(client, manager, weld, work, threshold, found):
    procedure = ProcedureFactory(project=weld.project)
    recording = make_recording(WeldFactory(project=weld.project, procedure=procedure), ROOT)
    make_recording(weld, ROOT)
    work()

    url = reverse("training:procedure", args=[procedure.pk])
    client.post(url, {"threshold_percent": threshold})
    work()

    assert recording.indications.filter(current=True).count() == found
    assert ScanGate.objects.count() == 1 - found
    assert weld.indications.filter(current=True).count() == 1

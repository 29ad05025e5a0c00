from dataclasses import asdict, fields

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from analysis.methods.spectra import plans
from analysis.numerics.plasma import PlasmaSettings
from inspections.models import AuditEvent, Role
from inspections.models.spectroscopy import Recipe, SpectraPlan
from tests.factories import ProcedureFactory, ProjectFactory, make_recording, member


@pytest.fixture
def procedure(weld):
    weld.procedure = ProcedureFactory(project=weld.project)
    weld.save()
    return weld.procedure


def form_data(**values):
    return (
        asdict(PlasmaSettings()) | {"name": "Argon window", "windows": "", "species": ""} | values
    )


def add(client, project, **values):
    return client.post(reverse("spectroscopy:add_recipe", args=[project.pk]), form_data(**values))


def test_later_uploads_use_the_recipe_and_earlier_results_stand(
    client, manager, procedure, recording, spectra, work
):
    add(
        client,
        procedure.project,
        windows="470-480",
        species="ar",
        seed=5,
        procedures=[procedure.pk],
    )
    later = make_recording(recording.weld, spectra)
    work()

    later.refresh_from_db()
    assert set(Recipe.objects.get().settings) == {field.name for field in fields(PlasmaSettings)}
    assert later.result.summary["species"] == ["Ar II", "Ar I"]
    settings = later.result.settings
    assert (settings["windows"], settings["seed"], settings["recipe"]) == (
        [[470, 480]],
        5,
        "Argon window",
    )
    assert recording.runs.count() == 1


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"windows": "480-470"}, "windows"),
        ({"species": "Xe"}, "species"),
        ({"particles": 0}, "particles"),
        ({"name": "Taken"}, "name"),
    ],
)
def test_a_bad_recipe_names_its_field(client, manager, weld, values, field):
    Recipe.objects.create(project=weld.project, name="Taken")

    assert list(add(client, weld.project, **values).context["form"].errors) == [field]


def test_unticking_a_procedure_takes_the_recipe_off_it_with_a_trace(client, manager, procedure):
    add(client, procedure.project, procedures=[procedure.pk])

    client.post(Recipe.objects.get().get_absolute_url(), form_data())

    assert SpectraPlan.objects.get().recipe is None
    assert AuditEvent.objects.latest("pk").changes == {"recipe": ["Argon window", None]}


def test_a_changed_recipe_analyses_its_welds_again_and_a_renamed_one_does_not(
    client, manager, procedure, recording
):
    add(client, procedure.project, procedures=[procedure.pk])
    url, kept = Recipe.objects.get().get_absolute_url(), {"procedures": [procedure.pk], "again": 1}

    client.post(url, form_data(name="Renamed", **kept))
    assert recording.runs.count() == 1
    client.post(url, form_data(windows="470-480", **kept))
    assert recording.runs.count() == 2


def test_a_recipe_that_is_added_from_a_wps_has_it_ticked(client, manager, procedure):
    url = reverse("spectroscopy:add_recipe", args=[procedure.project_id])

    assert client.get(url, {"wps": procedure.pk}).context["form"]["procedures"].value() == [
        procedure.pk
    ]


def test_an_inspector_reads_a_recipe_but_does_not_change_it(client, weld):
    url = Recipe.objects.create(project=weld.project, name="Plain").get_absolute_url()
    client.force_login(member(weld.project, Role.INSPECTOR))

    assert client.get(url).status_code == 200
    assert client.post(url, form_data()).status_code == 403


def test_a_procedure_cannot_take_another_projects_recipe(client, manager, procedure):
    foreign = Recipe.objects.create(project=ProjectFactory(), name="Foreign")

    answer = client.post(
        reverse("spectroscopy:procedure", args=[procedure.pk]), {"recipe": foreign.pk}
    )

    assert list(answer.context["form"].errors) == ["recipe"]


def test_a_recipe_takes_a_procedure_from_another_only_when_told_to(client, manager, procedure):
    add(client, procedure.project, name="First", procedures=[procedure.pk])

    asked = add(client, procedure.project, name="Second", procedures=[procedure.pk])

    assert f"{procedure} uses the recipe First" in asked.text
    assert (Recipe.objects.count(), SpectraPlan.objects.get().recipe.name) == (1, "First")
    add(client, procedure.project, name="Second", procedures=[procedure.pk], take_over="on")
    assert SpectraPlan.objects.get().recipe.name == "Second"
    assert f"{procedure} now uses it." in client.get(reverse("spectroscopy:recipes")).text


def test_the_list_takes_as_many_queries_for_many_recipes_as_for_one(client, manager, weld):
    def queries(name):
        recipe = Recipe.objects.create(project=weld.project, name=name)
        plans.assign(ProcedureFactory(project=weld.project), manager, recipe=recipe)
        with CaptureQueriesContext(connection) as captured:
            assert name in client.get(reverse("spectroscopy:recipes")).text
        return len(captured)

    assert queries("First") == queries("Second") == queries("Third")

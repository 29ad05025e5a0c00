import csv
import io
from dataclasses import replace

import openpyxl
import pytest
from django.apps import apps
from django.urls import reverse

from acquisition.simulators import arc, power
from analysis.methods.baselines.managing import request_baseline
from inspections.models.replays import SignalReplay
from inspections.models.spectroscopy import Recipe
from tests import factories
from tests.factories import analysed, detection, examine


@pytest.fixture
def procedure(weld):
    return factories.ProcedureFactory(
        project=weld.project, process="141", current_min_a=50, current_max_a=200
    )


def new_weld(procedure, **values):
    return factories.WeldFactory(
        project=procedure.project, procedure=procedure, length_mm=100, **values
    )


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def every_record():
    others = (each for each in apps.get_app_config("inspections").get_models())
    return {each: list(each.objects.values()) for each in others if each is not SignalReplay}


@pytest.fixture
def url(procedure, manager):
    """A page with one flaw 30 mm after its signal, and one sound, quiet weld."""
    late, quiet = new_weld(procedure, code="=LATE"), new_weld(procedure, code="QUIET")
    analysed(late, detection(2, 3))
    examine(late, manager, "radiograph", "reject", start_mm=60, end_mm=70)
    analysed(quiet, simulated=True)
    examine(quiet, manager, "radiograph")
    return reverse("prediction:procedure", args=[procedure.pk])


def test_a_cell_lists_its_welds(client, url):
    page = client.get(url, {"cell": "stored-other-flaw_only"}).text

    assert "=LATE" in page
    assert "QUIET" not in page


def test_the_export_follows_the_lag_and_the_filters(client, url):
    [near] = rows_of(client.get(url, {"export": "table.csv"}))
    [far] = rows_of(client.get(url, {"export": "table.csv", "lag_mm": 30, "real": "true"}))

    assert (near["flaw_only"], near["neither"], near["simulated_welds"]) == ("1", "1", "1")
    assert (far["signal_and_flaw"], far["neither"], far["lag_mm"]) == ("1", "0", "30.0")
    assert (far["detection_rate_low_percent"], far["false_alarm_rate_percent"]) == ("20.7", "")
    assert rows_of(client.get(url, {"export": "welds.csv", "kind": "spectra"})) == []


def test_codes_stay_text_in_the_exports(client, url):
    rows = rows_of(client.get(url, {"export": "welds.csv"}))
    book = openpyxl.load_workbook(io.BytesIO(client.get(url, {"export": "welds.xlsx"}).getvalue()))

    assert {row["weld"] for row in rows} == {"'=LATE", "QUIET"}
    assert {cell.data_type for cell in book.active["E"]} == {"s"}


@pytest.mark.parametrize("query", [{"lag_mm": "-1"}, {"lag_mm": "nan"}, {"welded_to": "soon"}])
def test_a_wrong_choice_gives_a_message_and_no_figures(client, url, query):
    response = client.get(url, query | {"export": "table.csv"})

    assert response.context["form"].errors.keys() == query.keys()
    assert response.context["tables"] == []


def test_replaying_a_baseline_shows_what_it_would_find_and_changes_nothing(
    client, manager, procedure, work
):
    def welded(seed, result, **values):
        weld = new_weld(procedure)
        examine(weld, manager, "radiograph", result)
        return factories.make_recording(weld, power.simulate_arc(seed=seed, **values))

    members = [welded(seed, "accept") for seed in range(5)]
    welded(5, "accept")
    cold = welded(6, "reject", current_a=70)
    work()
    baseline = request_baseline(procedure, "power", members, manager)
    factories.decide(cold.weld, manager, "reject")
    work()
    records = every_record()

    start = reverse("prediction:replay_project", args=[procedure.project_id])
    for _ in range(2):
        address = client.post(start, {"tried": f"baseline-{baseline.pk}"}).url
    work()

    before, after = rows_of(client.get(address, {"export": "table.csv"}))
    cells = ("signal_and_flaw", "flaw_only", "neither", "left_out")
    assert [before[cell] for cell in cells] == ["0", "1", "1", "5"]
    assert [after[cell] for cell in cells] == ["1", "0", "1", "5"]
    assert "1 weld would count differently" in client.get(address).text
    assert SignalReplay.objects.count() == 1
    assert every_record() == records


def test_a_recipe_is_replayed_as_it_was_when_asked_for(client, manager, procedure, work):
    weld = new_weld(procedure)
    light = replace(arc.CASES["gas_loss"], duration_s=12)
    factories.make_recording(weld, arc.simulate_arc(light, arc.Spectrometer(pixels=1024)))
    examine(weld, manager, "scan", "reject")
    work()
    recipe = Recipe.objects.create(
        project=weld.project, name="Slow", settings={"min_duration_s": 2.5}
    )

    start = reverse("prediction:replay_procedure", args=[procedure.pk])
    address = client.post(start, {"tried": f"recipe-{recipe.pk}"}).url
    Recipe.objects.update(settings={})
    work()

    rows = rows_of(client.get(address, {"export": "welds.csv"}))
    assert [row["cell"] for row in rows] == ["signal_and_flaw", "left_out"]
    assert rows[1]["remark"] == "Its signals are inconclusive."


@pytest.mark.parametrize(
    ("tried", "message"), [("defaults", "nothing to replay"), ("recipe-{}", "from the list")]
)
def test_a_replay_that_cannot_be_made_says_why(client, manager, procedure, tried, message):
    foreign = Recipe.objects.create(project=factories.ProjectFactory(), name="Theirs")
    start = reverse("prediction:replay_procedure", args=[procedure.pk])

    page = client.post(start, {"tried": tried.format(foreign.pk)}, follow=True).text

    assert message in page
    assert not SignalReplay.objects.exists()

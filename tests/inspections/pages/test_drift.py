from datetime import date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from inspections.evidence import drift
from inspections.models import DriftCheck, Run, Topic, Weld
from inspections.models.baselines import Baseline
from inspections.notifications import inbox
from inspections.workflow.drift import check_changed
from tests import factories

START = date(2026, 3, 2)
STEADY = [0.5, 0.51, 0.49, 0.505, 0.495] * 2
RISING = [0.5 + 0.015 * step for step in range(1, 7)]


@pytest.fixture
def procedure(weld):
    return factories.ProcedureFactory(project=weld.project)


def weld_with(procedure, heat_inputs, first_day=0, distance=None, **values):
    """Add a weld a day, with a made-up result. Returns their recordings."""
    made = []
    for day, heat_input in enumerate(heat_inputs, start=first_day):
        weld = factories.WeldFactory(
            project=procedure.project,
            procedure=procedure,
            welded_on=START + timedelta(days=day),
            **values,
        )
        arc = {"arc_time_s": 10, "heat_input_kj_mm": heat_input, "current_a": 110}
        summary = {"passes": [arc], "baseline_distance": distance}
        made.append(factories.analysed(weld, outcome={"summary": summary}))
    return made


def charts(procedure):
    return {chart.quantity.key: chart for chart in drift.control_charts_of(procedure)}


def test_drift_is_listed_and_told_once_and_ends_with_its_welds(client, procedure, manager):
    inbox.subscribe(manager, [procedure.project], {(procedure.project_id, Topic.DRIFT)})
    weld_with(procedure, STEADY)
    check_changed()
    assert "that drift" not in client.get("/").text

    drifted = weld_with(procedure, RISING, 10)
    check_changed()
    drifted += weld_with(procedure, [0.605], 16)
    check_changed()

    finding = (
        "Heat input has been rising since 2026-03-12: it now lies near 0.605 kJ/mm, 21 % above"
    )
    assert finding in client.get("/").text
    assert finding in client.get(inbox.alerts_of(manager).get().url).text
    client.force_login(factories.member(factories.WeldFactory().project))
    assert "that drift" not in client.get("/").text

    Weld.objects.filter(recordings__in=drifted).update(procedure=None)
    check_changed()
    assert not DriftCheck.objects.get().is_drifting


def test_points_go_by_the_date_of_welding_and_leave_out_void_welds(procedure):
    weld_with(procedure, [0.7], 5)
    (void,) = weld_with(procedure, [0.6], 3)
    weld_with(procedure, [0.5], 1)
    Weld.objects.filter(pk=void.weld_id).update(removed_at=timezone.now())

    heat_input = charts(procedure)["heat_input"]

    assert (heat_input.values.tolist(), heat_input.limits) == ([0.5, 0.7], None)


def test_one_welders_welds_keep_the_procedures_limits_and_link_to_their_pages(
    client, procedure, manager
):
    steady, hot = factories.WelderFactory.create_batch(2, project=procedure.project)
    weld_with(procedure, STEADY, welder=steady)
    own = weld_with(procedure, [0.6] * 5, 10, welder=hot)
    address = reverse("drift:page", args=[procedure.pk])

    (chart, figure), _ = client.get(address, {"welder": hot.stamp}).context["charts"]

    assert (chart.limits.centre, chart.signal.kind) == (pytest.approx(0.5), "shift")
    assert figure["data"][-1]["customdata"] == [each.weld.get_absolute_url() for each in own]
    assert "Shift" not in client.get(address, {"welder": steady.stamp}).text


def test_the_baseline_in_use_sets_the_limits_and_the_distances(procedure):
    weld_with(procedure, [0.3] * 2, distance=9)
    members = weld_with(procedure, STEADY[:5], 2)
    judged = weld_with(procedure, [0.5] * 4, 7, distance=1.6)
    baseline = Baseline.objects.create(
        procedure=procedure, kind="power", number=1, is_in_use=True, status="done"
    )
    for recording in members:
        baseline.members.create(recording=recording)
    Run.objects.filter(recording__in=judged).update(baseline=baseline)

    found = charts(procedure)

    assert found["heat_input"].limits.centre == pytest.approx(0.5)
    assert found["power"].values.tolist() == [1.6] * 4
    assert "shifted up since 2026-03-09" in found["power"].finding


def test_the_first_welds_still_set_the_limits_once_they_have_left_the_chart(procedure, monkeypatch):
    monkeypatch.setattr(drift, "MAX_WELDS", 10)
    weld_with(procedure, STEADY + [0.6] * 10)

    heat_input = charts(procedure)["heat_input"]

    assert (heat_input.values.min(), heat_input.limits.centre) == pytest.approx((0.6, 0.5))


def test_each_pass_has_its_own_charts_so_half_done_welds_are_no_drift(procedure):
    root, fill = ({"arc_time_s": 10, "current_a": amperes} for amperes in (90, 240))
    for arcs in [[root, fill]] * 10 + [[root]] * 5:
        weld = factories.WeldFactory(project=procedure.project, procedure=procedure)
        summary = {"passes": arcs, "arc_layers": ["root", "fill"][: len(arcs)]}
        factories.analysed(weld, outcome={"summary": summary})

    found = charts(procedure).values()

    assert [(each.quantity.label, each.limits.centre, each.signal) for each in found] == [
        ("Current of the root pass", 90, None),
        ("Current of the fill pass", 240, None),
    ]


def test_an_electron_beams_current_is_charted_in_milliamperes(client, procedure, manager):
    procedure.process = "511"
    procedure.save()
    weld = factories.WeldFactory(project=procedure.project, procedure=procedure)
    arc = {"arc_time_s": 10, "current_a": 0.045, "voltage_v": 150_000}
    factories.analysed(weld, outcome={"summary": {"passes": [arc]}})

    page = client.get(reverse("drift:page", args=[procedure.pk]))

    assert page.context["rows"][0][1] == [("45.0 mA", False), ("150 kV", False)]


def test_the_page_takes_the_same_queries_for_any_number_of_welds(client, procedure, manager):
    counts = []
    for welds in (1, 4):
        weld_with(
            procedure, [0.5] * welds, welder=factories.WelderFactory(project=procedure.project)
        )
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse("drift:page", args=[procedure.pk]))
        counts.append(len(queries))

    assert counts[0] == counts[1]

import io
from dataclasses import replace

import numpy as np
import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse
from pypdf import PdfReader

from acquisition.simulators import arc
from analysis.methods.baselines.managing import put_in_use, request_baseline
from inspections.accounts.tokens import issue_token
from inspections.evidence.arcs import layers_used
from inspections.evidence.obstacles import obstacles
from inspections.evidence.pass_heat import heat_by_pass
from inspections.evidence.passes import passes_of
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, Role
from inspections.reports.document import report_of
from inspections.storage.measurements import PowerLog, Provenance
from inspections.workflow import recordings, reviews
from inspections.workflow.passes import (
    assign_arcs,
    assign_flaw,
    set_procedure_passes,
    set_weld_passes,
)
from tests import factories
from tests.factories import decide, make_recording, mark

PLAN = {
    "root": {"process": "141", "filler": "ER70S-6", "heat_input_max_kj_mm": 0.3},
    "fill": {"process": "111", "heat_input_max_kj_mm": 0.7},
    "cap": {"process": "111"},
}


def log_of(*currents_a, seed=0):
    """Arcs of 20 s at 20 V. On a weld of 100 mm, 100 A is an arc energy of 0.4 kJ/mm."""
    current_a = np.concatenate(
        [np.repeat([0.0, each, 0.0], [100, 200, 100]) for each in currents_a]
    )
    noise = np.random.default_rng(seed).normal(1, 0.005, (2, current_a.size))
    return PowerLog(
        provenance=Provenance(file_format="CSV", simulated=True),
        time_s=np.arange(current_a.size) / 10,
        current_a=current_a * noise[0],
        voltage_v=20.0 * (current_a > 0) * noise[1],
    )


@pytest.fixture
def weld(db):
    specimen = factories.SpecimenFactory(thickness_mm=12)
    project = specimen.project
    return factories.WeldFactory(
        project=project,
        specimen=specimen,
        length_mm=100,
        procedure=factories.ProcedureFactory(project=project),
        welder=factories.WelderFactory(project=project, stamp="FILLER"),
    )


@pytest.fixture
def planned(weld, manager):
    set_procedure_passes(weld.procedure, PLAN, manager)


def sibling(weld):
    shared = ("project", "specimen", "procedure", "welder", "length_mm")
    return factories.WeldFactory(**{name: getattr(weld, name) for name in shared})


def heats(weld):
    found = heat_by_pass(Evidence.of(weld).recordings)
    return [(each.layer, round(each.hottest_kj_mm, 2), each.is_above) for each in found]


def used(*logs):
    for each in logs:
        each.refresh_from_db()
    return [" ".join(layers_used(each)) for each in logs]


def test_heat_input_is_judged_pass_by_pass_with_its_own_k(weld, planned, work, client):
    make_recording(weld, log_of(150, 200, 200, 300))
    work()

    assert heats(weld) == [("root", 0.36, True), ("fill", 0.64, False), ("cap", 0.96, False)]
    (found,) = weld.indications.current()
    assert (found.segment_index, found.details["limit"]) == (0, 0.3)
    assert found.evidence.startswith("Root pass: Heat input reaches")
    counts = client.get(reverse("inspections:dashboard")).context["heat_inputs"]
    assert [each.key for each in counts if each.count] == ["above"]
    measured = client.get(reverse("passes:weld", args=[weld.pk])).text
    assert "Above 0.3" in measured
    text = PdfReader(io.BytesIO(report_of(weld.pk))).pages[0].extract_text()
    assert "(k = 0.6, estimated)" in " ".join(text.split())


def test_one_hot_run_is_not_hidden_by_the_others_of_its_pass(weld, planned, work, client):
    make_recording(weld, log_of(100, 150, 250, 200))
    work()

    assert heats(weld)[1] == ("fill", 0.8, True)
    with_token = {"Authorization": f"Bearer {issue_token(factories.member(weld.project), 'Test')}"}
    fill = client.get(reverse("api:weld_passes", args=[weld.pk]), headers=with_token).json()[1]
    assert (fill["welder"], fill["limits"]["process"]) == ("FILLER", "111")
    assert fill["measured"][0]["coldest_kj_mm"] == pytest.approx(0.48, abs=0.01)


def test_values_for_another_process_do_not_carry_over(weld, manager, planned):
    wps = weld.procedure
    wps.process, wps.efficiency, wps.current_max_a, wps.heat_input_min_kj_mm = "141", 0.65, 120, 0.1
    weld.heat_input_max_kj_mm = 2
    names = ("efficiency", "current_max_a", "heat_input_min_kj_mm", "heat_input_max_kj_mm")

    def values():
        return [[each.limits[name] for name in names] for each in passes_of(weld)[:2]]

    assert values() == [[0.65, 120, 0.1, 2], [None, None, 0.1, 2]]
    wps.process = "141/111"
    assert values() == [[None, 120, 0.1, 2]] * 2
    wps.efficiency = 1
    assert values() == [[1, 120, 0.1, 2]] * 2


def test_arcs_count_on_from_file_to_file_as_files_come_and_go(weld, manager, planned, work):
    logs = [make_recording(weld, log_of(100)) for _ in range(3)]
    work()
    assert used(*logs) == ["root", "fill", "cap"]

    logs.append(make_recording(weld, log_of(100)))
    work()
    assert used(*logs) == ["root", "fill", "fill", "cap"]

    recordings.withdraw(logs.pop(0), manager, "Another weld's")
    work()
    assert used(*logs) == ["root", "fill", "cap"]


def test_reassigning_an_arc_reopens_the_weld_and_judges_it_again(
    weld, manager, planned, work, client
):
    log = make_recording(weld, log_of(100, 200, 200))
    work()
    decide(weld, manager)
    with pytest.raises(PermissionDenied):
        assign_arcs(log, {1: "root"}, factories.member(weld.project, Role.OPERATOR))

    client.post(reverse("passes:assign", args=[log.pk]), {"0": "root", "1": "root", "2": "none"})
    work()

    weld.refresh_from_db()
    assert (weld.verdict, used(log)) == (None, ["root root "])
    assert [each.segment_index for each in weld.indications.current()] == [0, 1]  # Halves.


def test_new_passes_of_a_wps_leave_a_judged_weld_as_it_was(weld, manager, work, client):
    waiting = sibling(weld)
    logs = [make_recording(each, log_of(100, 200)) for each in (weld, waiting)]
    work()
    verdict = decide(weld, manager)

    set_procedure_passes(weld.procedure, PLAN, manager)
    work()

    weld.refresh_from_db()
    assert (weld.verdict, used(*logs)) == (verdict, ["", "root fill"])
    assert client.get(reverse("passes:weld", args=[weld.pk])).text == ""
    assert "passes that have changed" in obstacles(Evidence.of(weld))[0]


def test_operator_names_a_welder_but_sets_no_limit(weld, manager, planned, client):
    rooter = factories.WelderFactory(project=weld.project)
    factories.examine(weld, manager)
    decide(weld, manager)
    operator = factories.member(weld.project, Role.OPERATOR)
    client.force_login(operator)
    address = reverse("passes:weld_edit", args=[weld.pk])
    ticked = {"root-has_it": "on", "fill-has_it": "on"}

    assert "Tick this" in client.post(address, ticked | {"cap-filler": "E7018"}).text
    assert "one process" in client.post(address, ticked | {"root-process": "141/111"}).text
    client.post(address, ticked | {"root-welder": rooter.pk, "root-heat_input_max_kj_mm": 9})

    weld.refresh_from_db()
    root, fill = passes_of(weld)
    assert (root.welder, fill.welder, weld.verdict) == (rooter, weld.welder, None)
    assert (root.filler, root.limits["heat_input_max_kj_mm"]) == ("ER70S-6", 0.3)
    with pytest.raises(PermissionDenied):
        set_weld_passes(weld, {"root": {"efficiency": 0.1}}, operator)
    with pytest.raises(ValidationError, match=r"0\.5 and a highest of 0\.3"):
        set_weld_passes(weld, {"root": {"heat_input_min_kj_mm": 0.5}}, manager)
    set_weld_passes(weld, {"cap": {}}, operator)
    assert len(passes_of(weld)) == 3


def test_flaw_counts_only_for_the_welder_of_its_pass(weld, manager, planned, client):
    rooter = factories.WelderFactory(project=weld.project, stamp="ROOTER")
    set_weld_passes(weld, {"root": {"welder": rooter}}, manager)
    deep = Indication(weld=weld, start=1, end=9, defect="slag", depth_mm=11)
    reviews.add_indication(deep, manager)
    decide(weld, manager, "repair")
    decide(sibling(weld), manager, concession="Not examined")

    def rates():
        rows = client.get(reverse("inspections:dashboard")).context["rates"]["Welder"]
        for row in rows:
            listed = (
                client.get(url).context["page"] for url in (row.sent_back_url, row.judged_url)
            )
            assert [len(page.rows) for page in listed] == [row.sent_back, row.judged]
        return {row.label: (row.sent_back, row.judged) for row in rows}

    findings = reverse("weld:findings", args=[weld.pk])
    assert "Suggested: the root pass" in client.get(findings).text
    assert rates() == {"ROOTER": (1, 1), "FILLER": (1, 2)}

    client.post(
        reverse("weld:assign_pass", args=[deep.pk]), {"indication": deep.pk, "layer": "root"}
    )
    weld.refresh_from_db()
    assert weld.verdict is None
    assert "Assigned to the root pass, welded by ROOTER" in client.get(findings).text
    assert rates() == {"ROOTER": (1, 1), "FILLER": (0, 2)}
    with pytest.raises(ValidationError, match="assigned to the root"):
        set_weld_passes(weld, {"root": None}, manager)

    listed = client.get(reverse("inspections:welders", args=[weld.project_id])).context["welders"]
    assert {str(welder): count for welder, count in listed} == {"ROOTER": 1, "FILLER": 2}

    mark(weld, manager, "pore", 50, 52)
    assert rates()["FILLER"] == (1, 2)


def test_assigning_a_flaw_after_its_repair_began_orders_no_second_repair(weld, manager, planned):
    set_weld_passes(weld, {"cap": None}, manager)
    flaw = mark(weld, manager)
    repair = decide(weld, manager, "repair").repair
    factories.examine(repair, manager)

    assign_flaw(weld, [flaw.pk], "root", manager)

    assert decide(weld, manager, "repair").repair == repair
    assert [each.layer for each in passes_of(repair)] == ["root", "fill"]


def test_power_baseline_compares_root_with_root(weld, manager, work):
    sound = [
        make_recording(sibling(weld), log_of(100, *[200] * (1 + seed % 2), 150, seed=seed))
        for seed in range(5)
    ]
    set_procedure_passes(weld.procedure, {layer: {"process": "135"} for layer in PLAN}, manager)
    work()
    baseline = request_baseline(weld.procedure, "power", sound, manager)
    work()
    put_in_use(baseline, manager)

    make_recording(weld, log_of(150, 200, 200, 200, 150))  # A root at the cap's current.
    work()

    assert baseline.by_pass == {"root": 5, "fill": 5, "cap": 5}
    assert {each.false_alarm for each in baseline.members.all()} == {False}
    (found,) = weld.indications.current()
    assert (found.segment_index, found.cause) == (0, "Current above its baseline")


def test_spectra_baseline_compares_root_with_root(weld, manager, work):
    def spectra(*, airy):
        faults = (arc.Disturbance("gas_loss", -9, 99),) * airy
        light = replace(arc.Arc(duration_s=8), disturbances=faults)
        return arc.simulate_arc(light, arc.Spectrometer(pixels=1024, fwhm_nm=0.8))

    set_procedure_passes(weld.procedure, {"root": {}, "cap": {}}, manager)
    usual = sibling(weld)
    sound = [make_recording(usual, spectra(airy=each)) for each in (False, True)]
    work()
    baseline = request_baseline(weld.procedure, "spectra", sound, manager)
    work()
    put_in_use(baseline, manager)

    root, cap = (make_recording(weld, spectra(airy=True)) for _ in range(2))
    work()

    assert used(root, cap) == ["root", "cap"]
    assert root.summary.baseline_distance > 1 > cap.summary.baseline_distance
    assert root.indications.first().evidence.startswith("Root pass:")
    assert not cap.indications.exists()

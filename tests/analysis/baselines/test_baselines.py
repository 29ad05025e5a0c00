import html
import re
from dataclasses import replace
from functools import cache

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse

from acquisition.simulators import arc, power
from analysis.methods.baselines import managing, members
from analysis.methods.power.run import evaluate
from inspections.charts.seam.stored import charts_of
from inspections.evidence.snapshot import Evidence
from inspections.models import Notification, Role, Run, Topic, Verdict
from inspections.models.baselines import Baseline
from inspections.storage import files
from inspections.workflow import recordings
from inspections.workflow.verdicts import give_verdict
from tests import factories


@cache
def log(seed, **values):
    return power.simulate_arc(seed=seed, habits=power.MANUAL_TIG, **values)


def spectra(seed, *faults, pixels=512):
    spectrometer = arc.Spectrometer(pixels=pixels, range_nm=(340, 535), fwhm_nm=0.9)
    return arc.simulate_arc(replace(arc.MANUAL_TIG, disturbances=faults), spectrometer, seed=seed)


@pytest.fixture
def procedure(weld):
    return factories.ProcedureFactory(project=weld.project, process="141")


@pytest.fixture
def welded(procedure, work):
    def make(measurement):
        weld = factories.WeldFactory(project=procedure.project, procedure=procedure)
        recording = factories.make_recording(weld, measurement, speed_mm_s=4)
        work()
        recording.refresh_from_db()
        return recording

    return make


@pytest.fixture
def decide(manager):
    def give(recording, decision):
        recording.weld.refresh_from_db()
        verdict = Verdict(weld=recording.weld, decision=decision, standard="ISO 5817", level="B")
        give_verdict(verdict, manager, seen_revision=recording.weld.revision)
        return recording

    return give


@pytest.fixture
def in_use(procedure, manager, work):
    def build(*chosen):
        baseline = managing.request_baseline(procedure, chosen[0].kind, chosen, manager)
        work()
        managing.put_in_use(baseline, manager)
        return baseline

    return build


def test_five_accepted_welds_are_offered_built_and_put_in_use(
    client, manager, procedure, welded, decide, work
):
    card, add = (
        reverse(f"baselines:{name}", args=[procedure.pk]) for name in ("procedure", "power")
    )
    sound = [decide(welded(log(seed)), "accept") for seed in range(4)]
    hot = welded(log(9, current_a=150))
    assert "enough for a baseline" not in client.get(card).text
    sound.append(decide(welded(log(4)), "accept"))
    assert "5 accepted welds have no confirmed flaw" in client.get(card).text

    ticked = client.get(add).context["ticked"]
    page = client.post(add, {"recordings": ticked}).url
    work()
    assert sorted(map(int, ticked)) == [one.pk for one in sound]
    assert "0 in 5" in client.get(page).text
    assert not hot.indications.exists()

    client.post(f"{page}use/", {"again": "on"})
    work()
    hot.refresh_from_db()
    assert hot.result.baseline == Baseline.objects.in_use().get()
    assert hot.summary.baseline_distance > 1
    assert "above the usual 110 A" in hot.indications.current().first().evidence
    assert all(one.runs.count() == 1 for one in sound)


def test_logs_that_are_inconclusive_for_want_of_a_baseline_can_make_one(welded, in_use):
    def stepped(seed):
        plain = log(seed)
        late = plain.time_s > plain.time_s.mean()
        return replace(plain, current_a=plain.current_a * (1 - 0.25 * late))

    sound = [welded(stepped(seed)) for seed in range(3)]
    assert all("Only limits or a baseline" in one.result.inconclusive for one in sound)

    in_use(*sound)

    later = welded(stepped(3))
    assert (later.result.inconclusive, later.indications.count()) == ("", 0)


def test_the_weld_page_says_why_a_log_was_not_compared(client, manager, welded, in_use):
    in_use(welded(log(0)), welded(log(1)))

    short = welded(log(2, duration_s=6))

    page = client.get(reverse("weld:recordings", args=[short.weld_id])).text
    assert '<p class="notice">The baseline was not used: arc 1 lasts' in page
    assert "Not judged: it has no limits." in page


def test_a_baseline_can_be_built_again_without_its_flagged_welds(
    client, manager, procedure, welded, work
):
    sound = [welded(log(seed)) for seed in range(5)]
    chosen = [*sound, welded(log(9, current_a=150))]
    baseline = managing.request_baseline(procedure, "power", chosen, manager)
    work()

    page = client.get(baseline.get_absolute_url()).text
    (link,) = re.findall(r'href="([^"]*)">Build one without the flagged', page)

    assert client.get(html.unescape(link)).context["ticked"] == [str(one.pk) for one in sound]


def test_a_baseline_of_spectra_finds_oil_all_along_and_draws_its_band(welded, in_use):
    in_use(welded(spectra(0)), welded(spectra(1)))

    oily = welded(spectra(2, arc.Disturbance("oil", 0, 99)))

    assert oily.indications.get().cause.startswith("Contamination")
    (chart,) = charts_of(Evidence.of(oily.weld))
    argon = next(line for line in chart.tracks[0].lines if line.name == "Ar II")
    x, y = argon.usual_outline(chart.extent)
    assert (x.min(), x.max()) == pytest.approx((0, 100), abs=2)
    assert 0.1 < y.min() < y.max() < 0.9
    assert "pale range: baseline" in chart.tracks[0].remarks


def test_a_new_baseline_replaces_the_one_in_use_and_old_runs_keep_theirs(welded, in_use):
    first = in_use(member := welded(log(0)))
    earlier = welded(log(1))

    second = in_use(member, earlier)

    assert (second.number, Baseline.objects.in_use().get()) == (2, second)
    assert (earlier.result.baseline, welded(log(2)).result.baseline) == (first, second)


def test_a_rejected_weld_cannot_be_chosen_even_once_it_is_reopened(
    client, manager, procedure, welded, decide, work
):
    rejected = decide(welded(log(0)), "reject")
    recordings.analyse_again(rejected, manager)
    work()

    answer = client.post(
        reverse("baselines:power", args=[procedure.pk]), {"recordings": rejected.pk}
    )

    assert "no longer counts as sound" in answer.text
    with pytest.raises(ValidationError, match=f"Leave out {rejected.weld}"):
        managing.request_baseline(procedure, "power", [rejected], manager)


def test_a_member_that_is_rejected_later_is_told_of_and_bars_its_baseline(
    client, manager, welded, decide, in_use
):
    baseline = in_use(member := decide(welded(log(0)), "accept"))

    decide(member, "reject")

    told = Notification.objects.get(topic=Topic.BASELINE)
    assert (told.user, told.url) == (manager, baseline.get_absolute_url())
    assert f"{member.weld} was rejected" in client.get(baseline.get_absolute_url()).text
    assert "Not all of its welds are still sound" in welded(log(1)).result.notes[-1]
    managing.take_out_of_use(baseline, manager)
    with pytest.raises(ValidationError, match="Build a new baseline"):
        managing.put_in_use(baseline, manager)


def test_a_comparison_that_fails_is_inconclusive(welded, in_use):
    files.local_path(in_use(welded(log(0))).arrays).unlink()

    run = welded(log(1)).result

    assert run.inconclusive.startswith("It could not be compared with baseline 1.")
    assert not run.searched


def test_a_baseline_that_cannot_be_learned_names_the_recording(procedure, manager, welded, work):
    chosen = [welded(spectra(0)), welded(spectra(1, pixels=600))]

    baseline = managing.request_baseline(procedure, "spectra", chosen, manager)
    work()

    baseline.refresh_from_db()
    assert baseline.error.startswith(
        f"{chosen[1]} on weld {chosen[1].weld}: These spectra have 600"
    )
    with pytest.raises(ValidationError, match="has not been learned"):
        managing.put_in_use(baseline, manager)


def test_only_a_manager_builds_one(procedure, welded):
    inspector = factories.member(procedure.project, Role.INSPECTOR)

    with pytest.raises(PermissionDenied):
        managing.request_baseline(procedure, "power", [welded(log(0))], inspector)


def test_real_welds_are_suggested_before_simulated_ones(procedure, welded, decide):
    real = replace(log(0), provenance=replace(log(0).provenance, simulated=False))
    chosen = [decide(welded(one), "accept") for one in (real, log(1))]

    assert members.suggested(list(members.candidates(procedure, "power"))) == chosen[:1]


def test_a_weld_that_was_found_faulty_is_no_candidate_before_its_verdict(procedure, manager):
    welds = factories.WeldFactory.create_batch(3, project=procedure.project, procedure=procedure)
    sound, rejected, repaired = (factories.analysed(weld) for weld in welds)

    factories.examine(rejected.weld, manager, "radiograph", "reject")
    factories.WeldFactory(project=procedure.project, repair_of=repaired.weld, repair_number=1)

    assert list(members.candidates(procedure, "power")) == [sound]


def test_evaluating_against_a_baseline_stores_nothing(welded, in_use):
    hot = welded(log(9, current_a=150))
    baseline, runs = in_use(welded(log(0))), Run.objects.count()

    outcome = evaluate(hot, log(9, current_a=150), baseline=baseline)

    assert outcome.detections
    assert (Run.objects.count(), hot.indications.count()) == (runs, 0)

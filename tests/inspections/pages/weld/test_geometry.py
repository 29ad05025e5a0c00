import json
import re

import pytest
from django.urls import reverse

from acquisition.simulators.butt_welds import ButtFlaw, bevel_mm, simulate_v_butt
from inspections.charts.cross_section import CrossSection
from inspections.charts.seam.stored import charts_of
from inspections.evidence.findings import findings_of
from inspections.evidence.geometry import geometry_of
from inspections.evidence.obstacles import cautions, obstacles
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, Review
from inspections.models.training import ScanGate
from inspections.workflow.reviews import review
from tests import factories
from tests.scan_data import changed

CRACK = ButtFlaw("crack", 20, 35, 15, 20)
FUSION = ButtFlaw("lack_of_fusion", 20, 35, 5, 9, -bevel_mm(7, 20))


@pytest.fixture
def scanned(weld, work):
    def scanned(*flaws, skews=(90, 270), **values):
        for skew_deg in skews:
            scan = simulate_v_butt(flaws, skew_deg=skew_deg, length_mm=50)
            factories.make_recording(weld, changed(scan, **values))
        work()
        weld.refresh_from_db()
        return Evidence.of(weld)

    return scanned


def confirm_all(client, weld):
    routine = [each.indication.pk for each in geometry_of(Evidence.of(weld)) if each.is_routine]
    return client.post(reverse("weld:confirm_geometry", args=[weld.pk]), {"indication": routine})


def test_geometry_blocks_acceptance_but_does_not_rank_until_one_action_confirms_it(
    client, weld, manager, scanned
):
    evidence = scanned()

    assert (weld.severity, weld.unreviewed) == (0, 4)
    assert [len(each.geometry) for each in findings_of(evidence)] == [4]
    assert obstacles(evidence) == ["4 indications are unreviewed."]
    assert all(each.is_mirrored for each in geometry_of(evidence))
    assert {band.state for band in charts_of(evidence)[0].bands} == {"geometry"}
    assert not Indication.objects.standing().exists()

    assert confirm_all(client, weld).status_code == 302

    assert obstacles(Evidence.of(weld)) == []
    assert [each.action for each in Review.objects.filter(created_by=manager)] == ["geometry"] * 4


def test_confirming_all_leaves_flaws_and_what_was_decided_meanwhile(client, weld, manager, scanned):
    evidence = scanned(CRACK)
    root = geometry_of(evidence)[0].indication
    review(Review(indication=root, action="confirm", defect="crack"), manager, seen_review_id=None)
    url = reverse("weld:confirm_geometry", args=[weld.pk])

    stale = client.post(url, {"indication": [each.pk for each in evidence.indications]})

    assert "changed since" in stale.text
    assert Review.objects.count() == 1
    confirm_all(client, weld)
    states = Indication.objects.order_by("state").values_list("state", flat=True)
    assert list(states) == ["confirmed", *["dismissed"] * 3, *["unreviewed"] * 2]


def test_type_given_from_one_side_is_offered_for_the_other(client, weld, manager, scanned):
    first, _ = findings_of(scanned(CRACK))[0].indications
    url, offered = reverse("weld:findings", args=[weld.pk]), '<option value="crack" selected>'
    assert offered not in client.get(url).text

    confirmation = Review(indication=first, action="confirm", defect="crack")
    review(confirmation, manager, seen_review_id=None)

    assert client.get(url).text.count(offered) == 2  # And not for the root or the cap.


def test_echo_that_is_confirmed_with_no_type_is_a_caution(weld, manager, scanned):
    first, _ = findings_of(scanned(CRACK))[0].indications

    review(Review(indication=first, action="confirm"), manager, seen_review_id=None)

    (caution,) = cautions(Evidence.of(weld))
    assert "has no type" in caution


@pytest.mark.parametrize(("wall_mm", "is_told"), [(22, False), (25, True), (12, True)])
def test_scan_of_another_thickness_is_a_caution(client, weld, manager, scanned, wall_mm, is_told):
    weld.thickness_mm = wall_mm
    weld.save()

    told = " ".join(cautions(scanned(skews=(90,))))

    page = client.get(reverse("weld:recordings", args=[weld.pk])).text
    assert [f"20 mm, but the weld is {wall_mm} mm" in each for each in (told, page)] == [
        is_told
    ] * 2


def test_scan_summary_gives_the_side_and_says_if_there_is_no_reference(
    client, weld, manager, scanned
):
    scanned(skews=(270,), reference_percent=None)

    page = client.get(reverse("weld:recordings", args=[weld.pk])).text

    assert "skew 270" in page
    assert re.search(r"Reference level</dt>\s*<dd>\s*None", page)


def test_one_flaw_from_both_sides_is_one_finding_and_another_above_it_a_second(scanned):
    *findings, _ = findings_of(scanned(CRACK, FUSION))

    assert sorted((len(each.indications), each.sides) for each in findings) == [
        (1, "From skew 90 only."),
        (2, "From both sides."),
    ]


def test_echo_where_the_other_side_sees_a_flaw_is_not_confirmed_with_the_rest(
    client, weld, manager, scanned
):
    scanned()
    far_root = Indication.objects.get(skew_deg=90, depth_mm=20)
    Indication.objects.filter(skew_deg=270, depth_mm=20).update(
        geometry=False, offset_mm=far_root.offset_mm - 1
    )

    page = client.get(reverse("weld:findings", args=[weld.pk])).text
    forced = client.post(
        reverse("weld:confirm_geometry", args=[weld.pk]), {"indication": [far_root.pk]}
    )

    assert "Confirm the other 2 as geometry" in page
    assert "may be an imperfection" in page
    assert (forced.status_code, Review.objects.count()) == (200, 0)


def test_confirmed_geometry_stays_confirmed_when_the_scan_is_analysed_again(
    client, weld, manager, scanned, work
):
    (recording,) = scanned(skews=[90]).recordings
    confirm_all(client, weld)

    client.post(reverse("weld:analyse", args=[recording.pk]))
    work()

    assert recording.runs.count() == 2
    assert not Evidence.of(weld).unreviewed


def test_one_side_is_said_to_be_one_side_and_sweeps_less(client, weld, manager, scanned):
    evidence = scanned(skews=[270])
    alone = CrossSection.of(evidence)

    assert "Only one side was scanned (skew 270)." in cautions(evidence)
    assert "Only one side" in client.get(reverse("weld:section", args=[weld.pk])).text

    both = CrossSection.of(evidence := scanned(skews=[90]))
    assert (both.caution, cautions(evidence)) == ("", [])
    assert 50 < alone.percent <= both.percent


def test_beams_that_stop_short_leave_the_top_of_the_groove_unswept(scanned):
    first_leg = simulate_v_butt(length_mm=50).groups[0].amplitude[..., :240]

    assert CrossSection.of(scanned(skews=[90], amplitude=first_leg)).percent < 50


def test_recording_level_of_the_wps_is_applied(weld, scanned):
    weld.procedure = factories.ProcedureFactory(project=weld.project)
    weld.save()
    ScanGate.objects.create(procedure=weld.procedure, recording_level_db=-1)

    evidence = scanned(CRACK, ButtFlaw("pore", 5, 11, 9, 9), skews=[90])

    assert [each.sized_by for each in evidence.indications] == ["tip_echo"]


def test_rest_and_exports_carry_heights_and_geometry(client, weld, manager, scanned):
    scanned(CRACK, skews=[90])
    root = Indication.objects.get(cause="Root geometry")

    answer = client.post(
        reverse("api:reviews-list"), {"indication_id": root.pk, "action": "confirm"}
    )

    assert answer.json()["action"] == "geometry"
    (listed,) = client.get(reverse("api:indications-list"), {"geometry": False}).json()["results"]
    exported = client.get("/api/v1/export/indications.json")
    for row in (listed, json.loads(exported.getvalue())[0]):
        assert row["height_mm"] == pytest.approx(5, abs=0.5)
        assert (row["sized_by"], row["ligament_mm"], row["geometry"]) == ("tip_echo", 0, False)
        assert row["level_db"] == pytest.approx(0, abs=2)

import numpy as np
import pytest
from django.urls import reverse

from acquisition.simulators.butt_welds import ButtFlaw, simulate_tofd
from inspections.models import Role
from tests.analysis.viewers.test_scans import get, unpacked
from tests.factories import make_recording, member
from tests.imaging import scan_of, sector

pytestmark = pytest.mark.usefixtures("manager")

ON_ECHO = {"position": 20, "beam": 1, "sample": 100}
MISSED = {"position": 50, "beam": 1, "sample": 60}


@pytest.fixture
def scan(weld, work):
    """An echo of 80 % from 41 to 61 mm, and one at 110 mm that is too low to be found."""
    group = sector(positions=60, reference_percent=40.0)
    group.amplitude[:] = 2
    group.amplitude[15:27, 1, 100] = [20, *[60] * 4, 80, *[60] * 5, 20]
    group.amplitude[48:53, 1, 60] = [4, 6, 8, 6, 4]
    recording = make_recording(weld, scan_of(group), start_mm=0)
    work()
    recording.refresh_from_db()
    return recording


def post(client, name, scan, *chosen, **values):
    values["chosen"] = " ".join(f"{each.pk}:{each.review_id or ''}" for each in chosen)
    return client.post(reverse(f"viewers:{name}", args=[scan.pk]), values).json()


def test_one_cursor_measures_an_echo_by_its_6_db_drop(client, scan):
    measured = get(client, "scan_measure", scan, position=17, beam=1, sample=103).json()

    assert measured["ends"] == [41, 61]
    assert (measured["position"], measured["sample"], measured["percent"]) == (20, 100, 80)
    figures = [measured[name] for name in ("depth", "offset", "level")]
    assert figures == pytest.approx([14.14, 1.14, 6.02], abs=0.05)


def test_two_cursors_give_the_ends_and_the_height(client, scan):
    reference = {"reference-position": 18, "reference-beam": 1, "reference-sample": 80}

    measured = get(
        client, "scan_measure", scan, position=24, beam=1, sample=110, **reference
    ).json()

    assert (measured["ends"], measured["percent"]) == ([46, 58], 80)
    assert measured["height"] == pytest.approx(30 * 0.2 * np.cos(np.pi / 4), abs=0.01)


def test_a_missed_echo_is_marked_with_its_level_read_from_the_scan(client, scan):
    sizes = {"start": 106, "length_mm": 8, "depth_mm": 8.5, "height_mm": 2, "offset_mm": -4.5}

    post(client, "scan_size", scan, defect="slag", **MISSED, **sizes)

    mark = scan.indications.get(run=None)
    assert (mark.extent, mark.state, mark.skew_deg) == ("106.0–114.0 mm", "confirmed", 90)
    assert (mark.top_mm, mark.ligament_mm, mark.level_db) == (7.5, 7.5, -13.98)


def test_places_are_on_the_seam_when_the_scan_runs_against_it(client, scan):
    type(scan).objects.update(start_mm=200, reverse=True)

    ends = get(client, "scan_measure", scan, **MISSED).json()["ends"]
    post(client, "scan_size", scan, defect="slag", start=86, length_mm=5, **MISSED)

    mark = scan.indications.get(run=None)
    assert (ends, mark.extent, mark.start) == ([86, 94], "86.0–91.0 mm", 109)


def test_a_resize_away_from_the_peak_takes_the_level_of_what_is_left(client, scan):
    echo = scan.indications.get()
    shown = {"depth_mm": round(echo.depth_mm, 1), "offset_mm": round(echo.offset_mm, 1)}

    post(client, "scan_size", scan, echo, start=53, length_mm=8, **shown, **ON_ECHO)

    resized = scan.indications.get()
    assert (resized.amplitude_percent, resized.depth_mm) == (60, echo.depth_mm)
    assert "as analysed" in get(client, "scan_review", scan).text


def test_each_part_of_a_split_has_its_own_level_and_they_merge_again(client, scan):
    echo = scan.indications.get()

    post(client, "scan_split", scan, echo, first_end=52, second_start=54, **ON_ECHO)
    parts = list(scan.indications.order_by("start"))
    post(client, "scan_size", scan, *parts, start=41, length_mm=20, **ON_ECHO)

    assert [(each.end_mm, each.amplitude_percent) for each in parts] == [(52, 80), (echo.end, 60)]
    assert scan.indications.current().get().extent == "41.0–61.0 mm"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"defect": ""}, "Type: Choose its type."),
        ({"start": 1060}, "1060–1068 is outside the scan. Check start and length."),
        ({"length_mm": "nan"}, "Length: Enter a number."),
        ({"depth_mm": 85}, "Its bottom would be below the 20 mm wall."),
        ({"height_mm": 2}, "A height needs a depth."),
        ({"position": 60}, "Put the cursor on an echo first."),
    ],
)
def test_a_mistake_is_named_and_nothing_is_saved(client, scan, mistake, message):
    values = {"defect": "slag", "start": 106, "length_mm": 8, **MISSED, **mistake}

    assert post(client, "scan_size", scan, **values) == {"errors": [message]}
    assert scan.indications.count() == 1


def test_a_split_outside_the_indication_is_refused(client, scan):
    answer = post(
        client, "scan_split", scan, scan.indications.get(), first_end=5, second_start=54, **ON_ECHO
    )

    assert answer["errors"][0].startswith("Split it between its ends")


def test_a_viewer_can_measure_and_is_offered_no_sizing(client, scan):
    client.force_login(member(scan.weld.project, Role.VIEWER))

    page = get(client, "scan", scan).text

    assert "Reference cursor" in page
    assert 'data-action="mark"' not in page


@pytest.fixture
def tofd_scan(weld, work):
    flaw = ButtFlaw("lack_of_fusion", 40, 70, top_mm=10, bottom_mm=15)
    scan = simulate_tofd([flaw])
    recording = make_recording(weld, scan)
    work()
    return recording


def test_tofd_is_straightened_and_loses_its_lateral_wave_but_not_its_flaw(client, tofd_scan):
    layout = get(client, "scan_group", tofd_scan).json()
    recorded, straightened, removed = (
        unpacked(get(client, "scan_overview", tofd_scan, view="bscan", treatment=name)).reshape(
            layout["positions"], -1
        )
        for name in ("", "straightened", "lateral_removed")
    )
    (flaw,) = layout["marks"]
    due = round(
        (layout["separation"] / 2 - layout["plane"]["firstPath"][0]) / layout["plane"]["step"]
    )
    lateral, tips = np.s_[:, due - 5 : due + 6], np.s_[flaw["position"], flaw["sample"] - 9 :]
    a_scan = get(client, "scan_position", tofd_scan, position=7, treatment="lateral_removed")

    assert straightened[lateral].std(axis=0).mean() < recorded[lateral].std(axis=0).mean() / 1.5
    assert np.abs(removed[lateral]).mean() < np.abs(straightened[lateral]).mean() / 4
    np.testing.assert_allclose(removed[tips], straightened[tips], atol=1)
    np.testing.assert_allclose(unpacked(a_scan), removed[7], atol=0.1)


def test_a_tofd_flaw_is_measured_between_its_tips(client, tofd_scan):
    peak = tofd_scan.indications.get().peak

    measured = get(client, "scan_measure", tofd_scan, **vars(peak)).json()

    assert measured["ends"] == pytest.approx([40, 70], abs=5)
    assert (measured["depth"], measured["height"]) == pytest.approx((12.5, 5), abs=0.7)

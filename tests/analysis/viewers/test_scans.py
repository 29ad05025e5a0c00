import tracemalloc

import numpy as np
import pytest
from django.urls import reverse

from tests.factories import make_recording
from tests.imaging import scan_of, sector, tofd

pytestmark = pytest.mark.usefixtures("manager")


def get(client, name, recording, **query):
    return client.get(reverse(f"viewers:{name}", args=[recording.pk]), query)


def unpacked(response):
    counts = np.frombuffer(response.content, "<i2", offset=4)
    return np.where(counts == -32768, np.nan, counts * np.frombuffer(response.content, "<f4", 1))


def test_one_position_is_sent_without_reading_the_cube(client, weld):
    group = sector(positions=5_000)  # 18 MB
    recording = make_recording(weld, scan_of(group))
    get(client, "scan_position", recording)

    tracemalloc.start()
    response = get(client, "scan_position", recording, position=2_500)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    np.testing.assert_allclose(unpacked(response), group.amplitude[2_500].ravel(), atol=0.002)
    assert peak_bytes < 2e6


def test_an_a_scan_without_data_is_not_sent_as_silence(client, weld):
    has_data = np.ones((9, 3), bool)
    has_data[0, 2] = False
    recording = make_recording(weld, scan_of(sector(has_data=has_data)))

    image = unpacked(get(client, "scan_position", recording)).reshape(3, 300)

    assert np.isnan(image).all(axis=1).tolist() == [False, False, True]


def test_layout_follows_the_alignment_and_names_the_indication(client, weld, work):
    recording = make_recording(weld, scan_of(sector()), start_mm=100, reverse=True)
    work()

    layout = get(client, "scan_group", recording).json()

    assert layout["travel"]["own"][:2] == [10, 12]
    assert layout["travel"]["shown"][:2] == [90, 88]
    assert layout["plane"]["outlines"][1] == [[-8, 40], [-1, 20], [1, 20], [8, 40]]
    (mark,) = layout["marks"]
    assert (mark["position"], mark["beam"], mark["sample"]) == (4, 1, 100)
    assert [view["name"] for view in layout["views"]] == ["top", "side"]
    assert np.nanmax(unpacked(get(client, "scan_overview", recording, view="side"))) == (
        pytest.approx(80)
    )


def test_a_scan_across_the_weld_is_not_shown_as_along_the_seam(client, weld, work):
    recording = make_recording(weld, scan_of(tofd(travel="across")))
    work()

    layout = get(client, "scan_group", recording).json()

    assert (layout["travel"]["label"], layout["travel"]["shown"][0]) == ("Across the weld", 10)
    assert [view["name"] for view in layout["views"]] == ["bscan"]


@pytest.mark.parametrize("names", [("A", "B"), ("", ""), ("A", "A: root")])
def test_each_group_shows_only_its_own_gaps(client, weld, work, names):
    has_data = np.ones((9, 3), bool)
    has_data[6:8] = False
    whole, holed = sector(name=names[0]), sector(name=names[1], has_data=has_data)
    recording = make_recording(weld, scan_of(whole, holed))
    work()

    gaps = [get(client, "scan_group", recording, group=index).json()["gaps"] for index in (0, 1)]

    assert [len(each) for each in gaps] == [0, 1]


@pytest.mark.parametrize("name", ["scan", "scan_page"])
def test_viewer_lists_groups_and_says_why_others_are_missing(client, weld, name):
    scan = scan_of(sector(name="<b>"), tofd(name="T"), unsupported={"FMC": "It holds raw data."})

    page = get(client, name, make_recording(weld, scan), at="nan").text

    assert "&lt;b&gt;: Sectorial 40–50°" in page
    assert "T: TOFD" in page
    assert "FMC is not shown. It holds raw data." in page
    assert '"at": null' in page


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("scan_position", {"position": 9}),
        ("scan_position", {"position": -1}),
        ("scan_position", {"group": "one"}),
        ("scan_group", {"group": 1}),
        ("scan_overview", {"view": "../top"}),
        ("radiograph", {}),
    ],
)
def test_what_the_scan_does_not_have_is_not_found(client, weld, work, name, query):
    recording = make_recording(weld, scan_of(sector()))
    work()

    assert get(client, name, recording, **query).status_code == 404


def test_full_page_leads_to_the_welds_other_scans(client, weld):
    first, second = (make_recording(weld, scan_of(sector(positions=count))) for count in (9, 10))

    page = get(client, "scan_page", first).text

    assert reverse("viewers:scan_page", args=[second.pk]) in page

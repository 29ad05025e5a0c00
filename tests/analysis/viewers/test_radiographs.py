import io

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from inspections.models import Indication, Role
from inspections.storage.measurements import FilmReport, FilmResult
from inspections.workflow.recordings import withdraw
from tests.factories import WeldFactory, make_recording, member
from tests.imaging import PROVENANCE, radiograph

pytestmark = pytest.mark.usefixtures("manager")

BOX = {"x0": 300, "y0": 250, "x1": 100, "y1": 200}


def url(name, recording):
    return reverse(f"viewers:{name}", args=[recording.pk])


@pytest.fixture
def shot(weld, work):
    recording = make_recording(weld, radiograph(), step_mm=0.1)
    work()
    return recording


def tile(client, recording, **query):
    return np.frombuffer(client.get(url("tile", recording), query).content, "<u2")


@pytest.mark.parametrize("size", [(1100, 600), (600, 1100)])
def test_tiles_hold_every_bit_with_the_longer_side_along_the_seam(client, weld, work, size):
    image = radiograph(*size)
    recording = make_recording(weld, image)
    work()
    upright = image.pixels if size[0] > size[1] else np.rot90(image.pixels)

    corner = tile(client, recording, column=2, row=1)
    halved = tile(client, recording, level=1)

    np.testing.assert_array_equal(corner, upright[512:, 1024:].ravel())
    assert halved[0] == pytest.approx(upright[:2, :2].mean(), abs=0.5)
    assert halved.size == 300 * 512


@pytest.mark.parametrize("query", [{"level": 3}, {"column": 3}, {"level": 1, "row": 1}])
def test_tiles_beyond_the_film_are_not_found(client, shot, query):
    assert client.get(url("tile", shot), query).status_code == 404


def test_strip_is_a_windowed_png_of_bounded_length(client, weld, work):
    recording = make_recording(weld, radiograph(width=50, height=3400))
    work()

    strip = Image.open(io.BytesIO(client.get(url("strip", recording)).content))

    assert (strip.format, strip.width) == ("PNG", 1600)
    assert strip.getpixel((800, 0)) == pytest.approx(255 * (40 * 49 + 17 * 1700) / 60_000, abs=2)


def test_strip_can_be_mirrored(client, shot):
    plain, mirrored = (
        np.asarray(Image.open(io.BytesIO(client.get(url("strip", shot), query).content)))
        for query in ({}, {"mirror": 1})
    )

    np.testing.assert_array_equal(mirrored, plain[:, ::-1])


@pytest.mark.parametrize(
    ("entered", "defect", "code"),
    [({"defect": "crack"}, "crack", "100"), ({"iso_code": " 4011 "}, "lack_of_fusion", "4011")],
)
def test_a_mark_becomes_a_confirmed_indication_on_the_seam(client, shot, entered, defect, code):
    client.post(url("mark", shot), BOX | entered)

    mark = Indication.objects.get()
    assert (mark.start_mm, mark.end_mm) == pytest.approx((10, 30))
    assert (mark.defect, mark.iso_code, mark.state) == (defect, code, "confirmed")
    assert mark.review.basis == "radiograph"
    assert client.get(url("film", shot)).json()["marks"][0]["across"] == [200, 250]


@pytest.mark.parametrize(
    ("entered", "message"),
    [
        ({}, "Choose a type"),
        ({"defect": "other"}, "enter its ISO 6520-1 code"),
        ({"defect": "crack", "iso_code": "2011"}, "falls under “Gas pore”"),
        ({"iso_code": "pore"}, "3 to 5 digits"),
        ({"defect": "crack", "x1": 1101}, "two points on the image"),
        ({"defect": "crack", "y0": "nan"}, "two points on the image"),
    ],
)
def test_an_unclear_mark_is_refused_with_the_cause(client, shot, entered, message):
    response = client.post(url("mark", shot), BOX | entered)

    assert message in " ".join(response.json()["errors"])
    assert not Indication.objects.exists()


def test_two_points_set_scale_and_place_and_marks_follow(client, shot):
    client.post(url("mark", shot), BOX | {"defect": "crack"})

    points = {"x0": 100, "y0": 0, "x1": 500, "y1": 300}
    answer = client.post(url("scale", shot), points | {"distance_mm": 100, "first_at_mm": 300})

    assert "The film is 220 mm long." in answer.json()["saved"]
    shot.refresh_from_db()
    mark = Indication.objects.get()
    assert (shot.step_mm, shot.start_mm) == (0.2, 280)
    assert (mark.start_mm, mark.end_mm) == pytest.approx((300, 340))


@pytest.mark.parametrize("entered", [{"x1": 301, "y1": 250}, {"distance_mm": 0}, {"x0": ""}])
def test_a_scale_that_cannot_be_right_is_refused(client, shot, entered):
    response = client.post(url("scale", shot), BOX | {"distance_mm": 10} | entered)

    shot.refresh_from_db()
    assert (response.status_code, shot.step_mm) == (400, 0.1)


@pytest.mark.parametrize("name", ["mark", "scale"])
def test_a_withdrawn_shot_takes_no_changes(client, shot, manager, name):
    withdraw(shot, manager, "Wrong weld")

    response = client.post(url(name, shot), BOX | {"defect": "crack", "distance_mm": 10})

    assert "withdrawn" in response.json()["errors"][0]


@pytest.mark.parametrize(
    ("role", "allowed"),
    [(Role.VIEWER, set()), (Role.OPERATOR, {"scale"}), (Role.INSPECTOR, {"scale", "mark"})],
)
def test_tools_follow_the_role(client, shot, role, allowed):
    client.force_login(member(shot.weld.project, role))
    page = client.get(url("radiograph_page", shot)).text

    for name in ("scale", "mark"):
        response = client.post(url(name, shot), BOX | {"defect": "crack", "distance_mm": 10})
        assert response.status_code == (200 if name in allowed else 403)
        assert (f'data-tool="{name}"' in page) == (name in allowed)


def test_another_projects_film_is_not_found(client, shot):
    client.force_login(member(WeldFactory().project))

    for name in ("radiograph", "film", "tile", "strip"):
        assert client.get(url(name, shot)).status_code == 404


def test_a_table_of_results_is_shown_as_one_and_has_no_strip(client, weld, work):
    row = FilmResult(row=2, weld="W", iso_code="2011", acceptable=False, remark="<i>")
    recording = make_recording(weld, FilmReport(provenance=PROVENANCE, results=(row,)))
    work()

    page = client.get(url("radiograph", recording)).text

    assert "Not acceptable" in page
    assert "&lt;i&gt;" in page
    assert client.get(url("strip", recording)).status_code == 404

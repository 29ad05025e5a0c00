"""A viewer shows the indication that is open among the findings, in whatever order things load."""

import re
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

from acquisition.simulators.butt_welds import ButtFlaw, simulate_v_butt
from acquisition.simulators.radiographs import Flaw, simulate_radiograph, write_radiograph
from acquisition.simulators.scans import write_scan

CRACKS = [ButtFlaw("crack", start, start + 12, top_mm=15, bottom_mm=20) for start in (10, 40)]
FIRST, SECOND = r"^(1\d|2[0-2])\.", r"^(4\d|5[0-2])\."  # The places of a scan's or a film's flaws.


@contextmanager
def held_back(page, pattern):
    """Requests wait until the block ends. It yields a function that waits for the first."""
    held = []
    page.route(re.compile(pattern), lambda route: held.append(route))

    def wait():
        while not held:
            page.wait_for_timeout(20)

    yield wait
    for route in held:  # The list grows while this goes through it.
        route.continue_()
    page.unroute(re.compile(pattern))


def weld_with(server, path):
    codes, address = server.add_weld()
    server.ending(server.upload(path, codes)["id"])
    return address


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    write_scan(folder / "scan.npz", simulate_v_butt(CRACKS, length_mm=60))
    pores = [Flaw("pore", start, start + 1.5) for start in (15, 45)]
    film = simulate_radiograph(pores, rng=np.random.default_rng(0), length_mm=60, width_mm=20)
    write_radiograph(folder / "film.dcm", film)
    return folder


def expect_viewer_on(page, place):
    expect(page.locator('.viewer [data-out="place"]')).to_have_text(re.compile(place))
    chosen = page.locator("[data-indication][open]").get_attribute("data-indication")
    expect(page.locator(".viewer tr.chosen")).to_have_attribute("data-mark", chosen)
    expect(page.locator(".viewer[aria-busy]")).to_have_count(0)


@pytest.mark.parametrize(
    ("name", "late"),
    [
        ("scan.npz", r"/viewers/scan\b.*\.js$"),
        ("scan.npz", "/group/"),
        ("scan.npz", "/position/"),
        ("film.dcm", "/viewer/"),
    ],
)
def test_viewer_goes_to_an_indication_that_was_chosen_while_it_loaded(
    page, server, folder, name, late
):
    address = weld_with(server, folder / name)

    with held_back(page, late) as wait_for_request:
        page.goto(address)
        wait_for_request()
        expect(page.locator("[data-chosen]")).to_be_attached()
        page.keyboard.press("j")
        expect(page.locator("[data-position]")).to_have_text(re.compile(r"^4\d\."))

    expect_viewer_on(page, SECOND)


def test_full_page_opens_on_the_chosen_indication(page, server, folder):
    page.goto(weld_with(server, folder / "scan.npz"))
    expect_viewer_on(page, FIRST)

    page.get_by_role("link", name="Full page").click()

    expect(page.locator('[data-alone] [data-out="place"]')).to_have_text(re.compile(FIRST))
    expect(page.locator("tr.chosen")).to_have_count(1)


def test_viewer_goes_to_a_new_indication_that_the_findings_list_first(page, server, folder):
    page.goto(weld_with(server, folder / "scan.npz"))
    expect_viewer_on(page, FIRST)
    first = page.locator("[data-indication][open]").get_attribute("data-indication")
    place = page.locator("[data-position]").inner_text()
    page.locator(".viewer").get_by_role("button", name="Split").click()

    with held_back(page, "/group/"):
        page.get_by_role("button", name="Save as confirmed").last.click()
        confirmed = '[data-indication][data-state="confirmed"]'
        page.locator(f'{confirmed}:not([data-indication="{first}"]) > summary').click()
        expect(page.locator("[data-position]")).not_to_have_text(place)

    expect_viewer_on(page, FIRST)


def test_review_that_is_sent_while_another_is_being_saved_is_saved_too(page, server, folder):
    page.goto(weld_with(server, folder / "film.dcm"))
    expect_viewer_on(page, FIRST)

    with held_back(page, "/review/$") as wait_for_request:
        page.keyboard.press("c")
        wait_for_request()
        for key in "cjc":  # The first is a double press.
            page.keyboard.press(key)

    expect(page.locator('[data-indication][data-state="confirmed"]')).to_have_count(2)
    expect(page.get_by_role("alert")).to_have_count(0)

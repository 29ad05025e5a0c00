import re

import numpy as np
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from acquisition.simulators.butt_welds import ButtFlaw, simulate_v_butt
from acquisition.simulators.radiographs import Flaw, simulate_radiograph, write_radiograph
from acquisition.simulators.scans import write_scan


def readout(page, name):
    return page.locator(f'.viewer [data-out="{name}"]')


def open_full_page(page):
    """With nothing chosen. The link itself leads to whatever the weld page shows by then."""
    page.goto(page.get_by_role("link", name="Full page").get_attribute("href").split("?")[0])


def violations(page):
    return [found["id"] for found in Axe().run(page, context=".viewer").response["violations"]]


def test_scan_viewer_reads_out_a_real_echo_and_shares_the_cursor(page, server, samples):
    codes, address = server.add_weld()
    server.upload(samples / "scans/nde/Plate_Escan.nde", codes)
    page.goto(address)
    expect(page.locator("[data-confirm]").first).to_be_attached()

    page.keyboard.press("j")
    expect(readout(page, "amplitude")).to_have_text("48.8 %")
    expect(readout(page, "offset")).to_have_text("−1.5 mm")
    page.keyboard.press("k")

    expected = {"amplitude": "58.9 %", "depth": "20.7 mm", "offset": "−2.6 mm", "path": "55.6 mm"}
    for name, text in (expected | {"place": "4.0 mm", "leg": "2"}).items():
        expect(readout(page, name)).to_have_text(text)

    page.evaluate("document.addEventListener('seamline:seek', (e) => (window.at = e.detail.at))")
    page.locator('[data-canvas="section"]').focus()
    page.keyboard.press("g")
    expect(readout(page, "gain")).to_have_text("+3 dB")
    expect(readout(page, "amplitude")).to_have_text("58.9 %")
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("ArrowLeft")
    expect(readout(page, "place")).to_have_text("13.0 mm")
    assert page.evaluate("window.at") == 13
    assert violations(page) == []


def test_inspector_measures_and_marks_a_radiograph(page, server, tmp_path):
    image = simulate_radiograph([Flaw("crack", 30, 45)], rng=np.random.default_rng(0), width_mm=16)
    write_radiograph(tmp_path / "shot.dcm", image)
    codes, address = server.add_weld()
    server.upload(tmp_path / "shot.dcm", codes)
    page.goto(address)
    open_full_page(page)
    expect(readout(page, "grey")).to_have_text(f"{image.pixels[80, 600]:,}")

    page.keyboard.press("r")
    for key in ("+", "Enter", "Shift+ArrowRight", "Enter", "0"):  # Ten steps of two pixels.
        page.keyboard.press(key)
    expect(readout(page, "measured")).to_have_text("2.00 mm")

    page.keyboard.press("m")
    canvas = page.locator(".viewer canvas")
    size = canvas.bounding_box()
    for along_mm, down in ((30, -20), (45, 40)):
        x = round(along_mm / 120 * size["width"])
        canvas.click(position={"x": x, "y": size["height"] / 2 + down})
    page.get_by_label("ISO 6520-1 code").fill("101")
    assert violations(page) == []
    page.keyboard.press("Enter")

    expect(page.locator("[data-mark]", has_text="marked")).to_contain_text("30.0–45.0 mm")


def test_inspector_reviews_a_films_suggestions_by_keyboard(page, server, tmp_path):
    pores = [Flaw("pore", start, start + 1.5) for start in (10, 25, 40, 55)]
    image = simulate_radiograph(pores, rng=np.random.default_rng(0), length_mm=70, width_mm=20)
    write_radiograph(tmp_path / "shot.dcm", image)
    codes, address = server.add_weld()
    server.upload(tmp_path / "shot.dcm", codes)
    page.goto(address)
    open_full_page(page)
    expect(page.locator("[data-mark]")).to_have_count(4)
    expect(readout(page, "scale")).to_have_text("0.1 mm/px")

    page.keyboard.type("jc")
    expect(page.locator(".chosen")).to_contain_text("25.")
    page.keyboard.type("udSpatter\n")

    expect(page.locator('[data-mark][data-state="dismissed"]')).to_have_count(3)
    expect(page.locator('[data-mark][data-state="confirmed"]')).to_contain_text("10.")
    assert violations(page) == []


def test_inspector_splits_an_echo_and_marks_it_between_two_cursors(page, server, tmp_path):
    crack = ButtFlaw("crack", 20, 44, top_mm=15, bottom_mm=20)
    write_scan(tmp_path / "scan.npz", simulate_v_butt([crack], length_mm=60))
    codes, address = server.add_weld()
    server.ending(server.upload(tmp_path / "scan.npz", codes)["id"])
    page.goto(address)
    open_full_page(page)
    flaws = page.locator("[data-mark]:not(.faint)")
    flaws.get_by_role("button").click()
    expect(readout(page, "depth")).to_have_text(re.compile(r"(19|20)\.\d mm"))

    page.keyboard.press("x")
    page.get_by_label("First part ends").fill("30")
    page.get_by_label("Second part starts").fill("33")
    page.keyboard.press("Enter")
    expect(flaws).to_have_count(2)
    expect(page.locator(".machine")).to_have_count(2)

    for key in ("p", "r", "Shift+ArrowRight"):
        page.keyboard.press(key)
    expect(readout(page, "placeChange")).to_have_text("+10.0 mm")
    page.keyboard.press("m")
    expect(page.get_by_label("Length")).to_have_value("10")
    assert violations(page) == []
    page.locator('[data-form="size"]').get_by_label("Type").select_option("crack")
    page.get_by_role("button", name="Save as confirmed").click()
    expect(flaws).to_have_count(3)

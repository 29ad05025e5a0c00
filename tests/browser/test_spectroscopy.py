import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from acquisition.simulators.arc import CASES, simulate_arc, write_spectra

RECORDING_S = 22


def drag(page, start_s, end_s):
    box = page.locator("[data-map] .nsewdrag").bounding_box()
    start_x, end_x = (box["x"] + box["width"] * at / RECORDING_S for at in (start_s, end_s))
    page.mouse.move(start_x, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(end_x, box["y"] + 100, steps=4)
    page.mouse.up()
    expect(page.locator("[data-stretch]")).to_be_visible()


def mark(page, kind):
    page.get_by_role("button", name=f"Mark as {kind}").click()
    expect(page.locator("[data-undo]")).to_contain_text(f"as {kind}")
    expect(page.locator("[data-stretch]")).to_be_hidden()


def test_from_a_spectrum_on_the_weld_page_to_a_recipe(server, page, tmp_path):
    codes, address = server.add_weld()
    write_spectra(simulate_arc(CASES["off_joint"]), tmp_path / "arc.npz")
    server.upload(tmp_path / "arc.npz", codes, speed_mm_s=5)

    page.goto(address)
    expect(page.locator("[data-plot=spectrum]")).to_contain_text("Ar II 434.81")
    page.get_by_role("button", name="Next frame").click()
    page.get_by_text("Position on the seam").click()
    for start_mm, shown in (("500", r"^5\d\d\.\d mm"), ("", r"^\d\d\.\d mm")):
        page.get_by_label("Start (mm)").fill(start_mm)
        page.get_by_role("button", name="Align").click()
        expect(page.locator("[data-viewer] [data-title]")).to_have_text(re.compile(shown))
        expect(page.get_by_text("Aligned arc.npz")).to_have_count(1 if start_mm else 2)
    page.get_by_role("link", name="Heat map and marks").click()
    expect(page.locator("[data-plot=boltzmann]")).to_contain_text("Ar II lines")
    expect(page.get_by_text("No marks yet")).to_be_visible()
    drag(page, 2, 6)
    drag(page, 6, 10)  # That takes hold of the stretch's edge.
    assert float(page.get_by_label("From (mm)").input_value()) < 10
    assert float(page.get_by_label("To (mm)").input_value()) > 40
    mark(page, "sound")
    drag(page, 12.3, 14.7)
    mark(page, "flawed")
    page.get_by_role("button", name="Remove the mark").last.click()
    expect(page.locator("form.mark")).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("form.mark")).to_have_count(2)
    assert not Axe().run(page).response["violations"]

    page.get_by_role("link", name="Select bands").click()
    page.get_by_role("button", name="Select bands").click()
    expect(page.locator("[data-figure]")).to_contain_text("In the windows")
    page.get_by_role("link", name="Save as a recipe").click()
    page.get_by_label("Name", exact=True).fill("Off the joint")
    page.get_by_role("button", name="Save the recipe").click()

    expect(page.get_by_role("row", name="Off the joint")).not_to_contain_text("Whole range")

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from acquisition.simulators.arc import CASES, simulate_arc, write_spectra

RECORDING_S = 22


def drag_and_mark(page, start_s, end_s, kind):
    expect(page.locator("[data-plot=convergence] .main-svg").first).to_be_visible()
    box = page.locator("[data-map] .nsewdrag").bounding_box()
    start_x, end_x = (box["x"] + box["width"] * at / RECORDING_S for at in (start_s, end_s))
    page.mouse.move(start_x, box["y"] + 100)
    page.mouse.down()
    page.mouse.move(end_x, box["y"] + 100, steps=4)
    page.mouse.up()
    expect(page.get_by_label("From (mm)")).not_to_have_value("")
    with page.expect_navigation():
        page.get_by_role("button", name=f"Mark as {kind}").click()


def test_from_a_spectrum_on_the_weld_page_to_a_recipe(server, page, tmp_path):
    codes, address = server.add_weld()
    write_spectra(simulate_arc(CASES["off_joint"]), tmp_path / "arc.npz")
    server.upload(tmp_path / "arc.npz", codes, speed_mm_s=5)

    page.goto(address)
    expect(page.locator("[data-plot=spectrum]")).to_contain_text("Ar II 434.81")
    page.get_by_role("link", name="Heat map and marks").click()
    drag_and_mark(page, 2, 10, "sound")
    drag_and_mark(page, 12.3, 14.7, "flawed")
    expect(page.locator("[data-plot=boltzmann]")).to_contain_text("Ar II lines")
    assert not Axe().run(page).response["violations"]

    page.get_by_role("link", name="Select bands").click()
    page.get_by_role("button", name="Select bands").click()
    expect(page.locator("[data-figure]")).to_contain_text("In the windows")
    page.get_by_role("link", name="Save as a recipe").click()
    page.get_by_label("Name", exact=True).fill("Off the joint")
    page.get_by_role("button", name="Save the recipe").click()

    expect(page.get_by_role("row", name="Off the joint")).not_to_contain_text("Whole range")

import re
import secrets

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from acquisition.simulators.power import simulate_arc, write_power_log


def test_from_a_new_project_to_the_queue_at_tablet_width(page, server, tmp_path):
    def check():
        violations = Axe().run(page).response["violations"]
        assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 768, page.url
        assert page.locator(".topbar").bounding_box()["height"] < 60

    project = f"P-{secrets.token_hex(3)}"
    page.set_viewport_size({"width": 768, "height": 1024})
    page.goto("/projects/add/")
    page.get_by_label("Code").fill(project)
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Add a weld").click()
    page.get_by_label("Specimen").fill(f"{project}-spool")
    page.get_by_label("Length (mm)").fill("100")
    page.get_by_label("Process").fill("141")
    check()
    for seed, code in enumerate(("first", "second")):
        page.get_by_label("Weld code").fill(code)
        page.get_by_role("button", name="Save and add another").click()
        expect(page.get_by_role("status")).to_have_text(f"Added weld {code}.")
        write_power_log(simulate_arc(seed=seed), log := tmp_path / f"{code}.csv")
        codes = {"project": project, "specimen": f"{project}-spool", "weld": code}
        server.upload(log, codes, speed_mm_s=5)

    page.get_by_role("heading", name="Add a weld").click()
    page.keyboard.press("/")
    page.keyboard.type(f"{project}-SPOOL\n")
    expect(page.locator("tbody tr")).to_have_count(2)
    for _ in range(180):
        if page.locator("tbody").get_by_text("To review").count() == 2:
            break
        page.wait_for_timeout(500)
        page.reload()
    check()

    page.get_by_label("Tick all").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.locator(".legend .traces")).to_have_count(2)
    check()

    page.goto(f"/?project={project}")
    expect(page.locator(".heat-chart .scatterlayer .point")).to_have_count(2)
    check()
    page.locator(".heat-chart .scatterlayer .point").first.click(force=True)
    expect(page.get_by_role("heading", level=1)).to_have_text("first")

    page.goto("/queue/")
    welds = page.locator("[data-weld]")
    expect(welds.first).to_be_focused()
    check()
    page.keyboard.press("j")
    expect(welds.nth(1)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"/welds/\d+/\?queue=1"))

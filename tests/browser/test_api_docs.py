from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_docs_work_offline_under_the_content_security_policy(page, server):
    server.add_weld(code="Documented")
    page.goto("/api/v1/docs/")

    listing = page.locator("#operations-welds-welds_list")
    listing.locator(".opblock-summary-control").click()
    listing.get_by_role("button", name="Try it out").click()
    listing.get_by_role("button", name="Execute").click()

    expect(listing.locator(".live-responses-table")).to_contain_text('"code": "Documented"')
    violations = Axe().run(page).response["violations"]
    serious = [each for each in violations if each["impact"] in ("serious", "critical")]
    assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []

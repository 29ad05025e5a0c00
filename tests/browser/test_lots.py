from playwright.sync_api import expect


def test_a_lot_is_drawn_and_rejections_on_the_weld_page_call_for_all(server, page):
    codes, address = server.add_weld(line="LOT-1")
    for number in range(2, 6):
        weld = {"project": codes["project"], "specimen": "S1", "code": f"W{number}"}
        server.api.post("welds/", json=weld | {"line": "LOT-1"}).raise_for_status()
    page.goto(address)
    page.locator(".crumbs a").first.click()
    page.get_by_role("link", name="Lots").click()
    page.get_by_role("link", name="Add a lot").click()
    page.get_by_label("Name").fill("First line")
    page.get_by_label("Share").fill("20")
    page.get_by_label("Line", exact=True).fill("lot-1")
    page.get_by_role("button", name="Save").click()

    for button, owed in (
        ("Draw 1 weld of 5", "2 welds outstanding, after 1 rejection"),
        ("Draw 2 extra welds of 4", "3 welds outstanding, after 2 rejections"),
    ):
        page.get_by_role("button", name=button).click()
        page.locator("#picked tbody a").first.click()
        form = page.locator("form[action*='examinations/add']")
        form.get_by_label("Reject").check()
        form.get_by_role("button", name="Record").click()
        expect(page.get_by_text(owed)).to_be_visible()
        page.get_by_role("link", name="First line").click()

    page.get_by_role("button", name="Require RT of the other 2").click()
    expect(page.locator("#picked tbody tr")).to_have_count(5)

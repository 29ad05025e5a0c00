from playwright.sync_api import expect

MARK_PORES = """
from inspections.models import Indication, Method
from inspections.workflow.changes import changing
with changing({weld}, None) as change:
    for mm in range(0, 1000, 10):
        place = dict(axis="mm", start=mm, end=mm + 3, start_mm=mm, end_mm=mm + 3)
        Indication.objects.create(weld=change.weld, source=Method.RT, defect="pore", **place)
    change.reopen()
"""


def test_an_inspector_keeps_their_place_among_many_findings(server, page):
    _, address = server.add_weld(length_mm=1000)
    server.output("shell", "--command", MARK_PORES.format(weld=address.split("/")[2]))
    page.goto(address)
    pager = page.get_by_label("Pages of findings")
    shown = pager.locator("option:checked")
    chosen = page.locator(".finding:has([data-indication][open]) h3")

    pager.get_by_role("button", name="Next").click()
    expect(chosen).to_contain_text("400.0–403.0")
    page.keyboard.press("k")
    expect(chosen).to_contain_text("390.0–393.0")
    page.get_by_role("button", name="Next page").click()
    expect(chosen).to_contain_text("400.0–403.0")
    expect(chosen).to_be_in_viewport()
    page.keyboard.press("c")
    expect(chosen).to_contain_text("410.0–413.0")
    expect(shown).to_have_text("41–80")
    pager.get_by_role("combobox").select_option(label="81–100")
    expect(pager.get_by_role("button", name="Next")).to_be_disabled()
    pager.get_by_role("button", name="Previous").click()
    expect(shown).to_have_text("41–80")

"""From real files to one page and the exports, and from a register to an accepted repair."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from acquisition.simulators.scans import Flaw, simulate_seam, write_scan


def export(server, name, **filters):
    answer = server.api.get(f"export/{name}.csv", params=filters).raise_for_status()
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


def drop(page, *paths):
    page.locator("[data-zone] input[type=file]").set_input_files(paths)


def expect_status(page, words):
    expect(page.locator("[data-status]")).to_contain_text(words)


def test_real_files_become_tracks_on_one_page_and_rows_in_the_exports(page, server, samples):
    project = server.api.post("projects/", json={"code": "REAL", "name": "Samples"}).json()
    page.goto(f"/welds/add/?project={project['id']}")
    page.get_by_label("Specimen").fill("Plate")
    page.get_by_label("Weld code").fill("W1")
    page.get_by_label("Length (mm)").fill("150")
    page.get_by_label("Process").fill("135")
    page.get_by_role("button", name="Save", exact=True).click()

    drop(
        page,
        samples / "spectra/argon-plasma.csv",
        samples / "power/robot-mag/good_weld_02-16-23-0081-00.csv",
        samples / "scans/nde/Plate_Escan.nde",
        samples / "radiographs/vlut_04.dcm",
    )
    page.get_by_label("Sample rate (Hz)").fill("9")
    page.get_by_role("button", name="Continue").click()

    seam = page.locator("[data-chart=seam]")
    for track in ("Participation", "Heat input", "Current", "Ultrasonic amplitude", "Radiograph"):
        expect(seam.locator(f"[data-track='{track}']")).to_be_visible()
    expect(page.locator("[data-recording=spectra] dd").first).to_have_text(re.compile("^Ar "))
    expect_status(page, "To review")
    profiles = {row["profile"] for row in export(server, "profiles", project="REAL")}
    assert {"Ar I", "Heat input", "Current", "Voltage", "Echo height"} <= profiles
    assert "scan" in {row["source"] for row in export(server, "indications", project="REAL")}
    (weld,) = export(server, "welds", project="REAL")
    assert float(weld["heat_input_kj_mm"]) == pytest.approx(0.8 * 2.6428 * 280 / 9 / 150, rel=0.02)


def test_an_indication_follows_the_speed_that_is_entered(page, server, samples):
    codes, address = server.add_weld()
    page.goto(address)
    drop(page, samples / "spectra/simulated/oil.npz")
    expect(page.get_by_text("has no place on the seam yet")).to_be_visible()

    page.get_by_label("Travel speed (mm/s)").last.fill("5")
    page.get_by_role("button", name="Align").click()

    expect(page.locator("[data-chart=seam]")).to_be_visible()
    (row,) = export(server, "indications", **codes)
    assert (float(row["start_mm"]), float(row["end_mm"])) == pytest.approx((65, 71), abs=1.5)

    plot = page.locator("[data-chart=seam] [data-plot]")
    plot.click(position={"x": plot.bounding_box()["width"] / 4, "y": 80})
    expect(page.locator("[data-chart=seam] [data-position]")).to_have_text(
        re.compile(r"^\d\d\.\d mm")
    )
    expect(page.locator("[data-viewer] .js-plotly-plot").first).to_be_visible()


def test_a_flaw_is_found_repaired_accepted_and_reported(page, server, tmp_path):
    server.api.post("projects/", json={"code": "DAY", "name": "A day"}).raise_for_status()
    (register := tmp_path / "register.csv").write_text(
        "Specimen;Weld;Length (mm);Process;Welder;Inspections\nBlock 1;007;60;EB;W-12;UT\n"
    )
    flawed = simulate_seam([Flaw("crack", 20, 34, depth_mm=30)], length_mm=60)
    write_scan(tmp_path / "flawed.npz", flawed)
    write_scan(tmp_path / "repaired.npz", simulate_seam(length_mm=60, seed=1))

    page.goto("/register/")
    page.get_by_label("Project").select_option(label="DAY")
    page.locator("input[type=file]").set_input_files(register)
    page.get_by_role("button", name="dry run").click()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text(re.compile("imported", re.I)).first).to_be_visible()
    page.goto("/welds/?project=DAY")
    page.get_by_role("link", name="007", exact=True).click()

    drop(page, tmp_path / "flawed.npz")
    expect(page.locator("[data-indication][open]")).to_be_visible()
    expect_status(page, "To review")
    page.locator("[data-indication]").get_by_label("Type", exact=True).select_option("crack")
    page.locator("[data-indication]").get_by_role("button", name="Confirm").click()
    expect(page.locator("[data-indication]")).to_contain_text("Confirmed")
    expect(page.locator("[data-verdict] .notice").first).to_contain_text("crack", ignore_case=True)
    page.get_by_label("Repair", exact=True).check()
    page.get_by_label("Standard").fill("ISO 13919-1")
    page.get_by_role("textbox", name="Level").fill("B")
    page.get_by_role("button", name="Record the verdict").click()
    expect_status(page, "Repair ordered")

    page.locator("[data-standing]").get_by_role("link", name="007-R1").click()
    expect(page.get_by_text("The required UT")).to_be_visible()
    drop(page, tmp_path / "repaired.npz")
    expect(page.get_by_text("Required and carried out")).to_be_visible()
    page.locator("[data-verdict]").get_by_label("Accept", exact=True).check()
    page.get_by_role("button", name="Record the verdict").click()
    expect_status(page, "Accepted")

    with page.expect_download() as download:
        page.get_by_role("link", name="Report (PDF)").click()
    report = " ".join(each.extract_text() for each in PdfReader(download.value.path()).pages)
    assert all(fact in report for fact in ("007-R1", "Accept", "ISO 13919-1", "repaired.npz"))
    assert "draft" not in report.lower()
    welds = export(server, "welds", project="DAY")
    assert {row["weld"]: row["status"] for row in welds} == {
        "007": "repaired",
        "007-R1": "accepted",
    }
    (crack,) = export(server, "indications", project="DAY")
    assert (crack["weld"], crack["defect"], crack["simulated"]) == ("007", "crack", "true")

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pypdf import PdfReader

from acquisition.simulators.radiographs import simulate_radiograph
from acquisition.simulators.scans import Flaw, simulate_seam
from inspections.models import Indication, Review, Run, Verdict
from inspections.reports import document
from inspections.reports.contents import ReportContents
from inspections.storage import files
from inspections.workflow import editing, recordings, requirements, reviews
from inspections.workflow.verdicts import give_verdict
from tests.factories import WeldFactory, analysed, detection, examine, make_recording


def pages_of(weld):
    return PdfReader(io.BytesIO(document.report_of(weld.pk))).pages


def words(*pages):
    return " ".join(word for page in pages for word in page.extract_text().split())


def report(weld):
    return words(*pages_of(weld))


def decide(weld, user, decision="accept", **values):
    weld.refresh_from_db()
    verdict = Verdict(weld=weld, decision=decision, standard="ISO 5817", level="B", **values)
    give_verdict(verdict, user, seen_revision=weld.revision)


def review(user, action, **values):
    indication = Indication.objects.get()
    new = Review(indication=indication, action=action, **values)
    reviews.review(new, user, seen_review_id=indication.review_id)


def test_report_gives_the_verdict_and_all_that_it_rests_on(client, weld, manager):
    recording = analysed(weld, detection(2, 3, evidence="Current dips."), speed_mm_s=10)
    run = recording.result
    Run.objects.update(settings={"smoothing_s": 0.25, "particles": 20})
    review(manager, "reclassify", defect="pore")
    review(manager, "dismiss", reason="Only a tack weld.")
    decide(weld, manager, remark="Sound throughout.")

    response = client.get(f"/welds/{weld.pk}/report.pdf")

    assert response["Content-Type"] == "application/pdf"
    said = words(*PdfReader(io.BytesIO(response.content)).pages)
    for fact in (
        f"Weld {weld.code} Specimen {weld.specimen} · Project {weld.project}",
        f"Verdict: accepted Inspected to ISO 5817, level B, by {manager}",
        "Remark: Sound throughout.",
        "Finding 1: 20.0–30.0 mm",
        "Current dips.",
        "Dismissed Only a tack weld.",
        "Earlier: reclassified as gas pore",
        f"Based on Power log {recording}: run {run.pk}, Seamline {run.version}",
        recording.uploads.get().file_id,
        "lie at 0.0 to 100.0 mm, at 10 mm/s",
        "Values are means over 0.25 s.",
    ):
        assert fact in said
    assert "particles" not in said
    assert "DRAFT" not in said
    assert "SIMULATED" not in said


def test_report_has_a_number_a_revision_and_lines_to_sign(weld, manager):
    examine(weld, manager, examiner="Level 2, no. 7", report_number="VT-031")
    number = f"WR-{weld.pk:06}"
    assert f"Report no. {number} Revision: draft" in report(weld)

    decide(weld, manager)
    pages = pages_of(weld)

    assert all(f"Report {number}, rev. 0 ·" in words(page) for page in pages)
    first = words(pages[0])
    assert "Level 2, no. 7 VT-031 Accept, whole weld." in first
    assert f"Examiner Inspector Client Name Level 2, no. 7 {manager} Signature Date" in first
    assert "Based on VT: accept, report VT-031" in words(*pages)
    assert "Nothing has been searched" not in first


def test_revision_rises_with_each_verdict_and_each_change_after_one(weld, manager):
    def revision():
        return ReportContents.of(weld.pk).revision

    examine(weld, manager)
    decide(weld, manager)
    editing.update(weld, {"remark": "Painted."}, manager)
    assert revision() == "0.1"
    examine(weld, manager, "PT", "reject")
    assert revision() == "draft"
    decide(weld, manager, "repair")
    assert revision() == "1"


def test_electron_beam_is_in_milliamperes_and_kilovolts(db):
    weld = WeldFactory(process="511", current_min_a=0.04, current_max_a=0.05, voltage_max_v=150e3)
    arc = {"current_a": 0.045, "voltage_v": 149e3}
    analysed(weld, outcome={"summary": {"passes": [arc]}}, speed_mm_s=5)
    Run.objects.update(settings={"process": "511"})

    said = report(weld)

    assert all(each in said for each in ("40–50 mA", "≤ 150 kV", "45 mA, 149 kV"))
    assert "Current (mA)" in said
    assert "105,000" in said  # A tick of the made-up profile, which runs from 100 to 110 A.


def test_every_page_says_draft_and_simulated_where_that_is_so(weld):
    analysed(weld, detection(), simulated=True)

    pages = pages_of(weld)

    assert len(pages) > 1
    for number, page in enumerate(pages, 1):
        assert "DRAFT · SIMULATED" in words(page)
        assert f"Page {number} of {len(pages)}" in words(page)


def test_later_evidence_makes_a_draft_again(weld, manager):
    analysed(weld)
    decide(weld, manager)
    make_recording(weld)

    said = report(weld)

    assert "Draft: verdict pending" in said
    assert "Accept to ISO 5817, level B (superseded)" in said
    assert "No conclusive analysis of 1 of the recordings." in said


def test_evidence_that_comes_while_it_is_read_never_appears_under_the_old_verdict(
    weld, manager, monkeypatch
):
    decide(weld, manager, concession="Granted.")
    read = ReportContents._read

    def read_then_change(weld_ids):
        contents = read(weld_ids)
        if not weld.recordings.exists():
            make_recording(weld)
        return contents

    monkeypatch.setattr(ReportContents, "_read", read_then_change)

    assert ReportContents.of(weld.pk).weld.verdict is None


def test_concession_names_what_it_set_aside(weld, manager):
    requirements.set_requirements(weld, ["scan"], manager)
    decide(weld, manager, concession="Customer's letter 12.")

    first = words(pages_of(weld)[0])

    assert "Verdict: accepted by concession" in first
    assert "Concession: Customer's letter 12." in first
    assert "Waived by the concession: The required UT is missing" in first


def test_weld_and_its_repair_name_each_other(weld, manager):
    decide(weld, manager, "repair")
    weld.refresh_from_db()

    assert f"The repair is weld {weld}-R1 (not inspected)" in report(weld)
    assert f"Repair of {weld}" in report(weld.repairs.get())


def test_what_failed_or_was_withdrawn_never_reads_as_sound(weld, manager):
    failed = make_recording(weld)
    Run.objects.filter(pk=failed.latest_run_id).update(status="failed", error="It is cut off.")
    recordings.withdraw(analysed(weld, kind="scan"), manager, "Wrong weld.")

    said = report(weld)

    assert "It could not be analysed." in said
    assert "failed. It is cut off." in said
    assert ": Wrong weld." in said
    assert "No indication" not in said


def test_first_page_says_how_far_a_method_looked_and_against_what(weld):
    for start_mm in (0, 15, 60):
        analysed(weld, kind="spectra", speed_mm_s=2, start_mm=start_mm)
    analysed(weld, kind="power", outcome={"searched": False})

    first = words(pages_of(weld)[0])

    assert "No indication. Covers 0.0–35.0, 60.0–80.0 mm." in first
    assert "No limits were set to check it against." in first


def test_plot_scan_and_radiograph_are_pictured(weld, work):
    make_recording(weld, simulate_seam([Flaw("crack", 6, 14, depth_mm=25)], length_mm=24))
    film = simulate_radiograph(rng=np.random.default_rng(0), length_mm=24)
    make_recording(weld, film, step_mm=0.1, reverse=True)
    work()

    pages = pages_of(weld)

    assert sum(len(page.images) for page in pages) >= 3
    assert "Along the seam" in words(*pages)
    assert f"Depth {Indication.objects.get().depth_mm:.1f} mm" in words(*pages)


def test_lost_arrays_cost_the_pictures_and_say_so(weld):
    recording = analysed(weld, outcome={"arrays": {"only_here": np.arange(3)}})
    files.local_path(recording.result.arrays).unlink()

    assert "Pictures are missing here" in report(weld)


@pytest.mark.filterwarnings("error")  # matplotlib warns of each letter that it cannot draw.
@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ('<img src="x"/> &amp; <b>', '<img src="x"/> &amp; <b>'),
        (r"$\frac{$ _x^", r"$\frac{$ _x^"),
        ("Шов Ραφή Spoina-ż 焊缝", "Шов Ραφή Spoina-ż 焊缝"),
        ("ก אב", "[U+0E01] [U+05D0][U+05D1]"),
    ],
)
def test_users_text_stays_text(db, typed, printed):
    weld = WeldFactory(code=typed, remark=typed)
    for name in (typed, f"_{typed}"):  # Two of a kind are told apart by name in the plot's legend.
        analysed(weld, detection(evidence=typed), name=name, speed_mm_s=5)

    said = report(weld)

    for lead in ("Weld", "Remark", "Process signal", "Power log:"):
        assert f"{lead} {printed}" in said


def test_text_longer_than_a_line_or_a_page_is_all_there(weld, manager):
    lines = [f"L{number}" for number in range(300)]
    reviews.add_indication(Indication(weld=weld, start=1, end=2, defect="pore"), manager)
    review(manager, "dismiss", reason="\n".join(lines))
    decide(weld, manager, "reject", remark="\n".join(["Ω" * 500, *lines]))

    said = report(weld)

    assert said.count("Ω") == 2 * 500  # In the opening, and with the verdict.
    assert all(said.split().count(line) == 4 for line in lines)  # And the review, and its history.


def test_reports_made_at_once_equal_one_made_alone(weld, monkeypatch):
    contents = ReportContents.of(weld.pk)
    monkeypatch.setattr(ReportContents, "of", lambda weld_id: contents)
    monkeypatch.setattr("reportlab.rl_config.invariant", 1)
    alone = document.report_of(weld.pk)

    with ThreadPoolExecutor(4) as threads:
        assert set(threads.map(document.report_of, [weld.pk] * 12)) == {alone}


def test_report_is_for_members_only(client, manager):
    assert client.get(f"/welds/{WeldFactory().pk}/report.pdf").status_code == 404

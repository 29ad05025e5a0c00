"""What a table of X-ray results says of its examination reaches that examination."""

import io
from datetime import date

import pytest

from acquisition.ingest import intake


@pytest.mark.parametrize(
    ("cell", "day"),
    [
        ("2026-03-04", date(2026, 3, 4)),
        ("4.3.2026", date(2026, 3, 4)),
        ("04/03/2026", None),
        ("2206-03-04", None),
        ("soon", None),
    ],
)
def test_report_examiner_and_a_sure_date_are_kept(weld, manager, work, cell, day):
    table = f"Weld,Result,Report No.,Radiographer,Date\n{weld},Reject,RT-014,L2-07,{cell}\n"

    intake.receive(io.BytesIO(table.encode()), "results.csv", weld=weld, user=manager)
    work()

    made = weld.examinations.values_list("result", "report_number", "examiner", "examined_on")
    assert made.get() == ("reject", "RT-014", "L2-07", day)


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("RT report,Lab\nReport No.: RT-014\nRadiographer: L2-07\nDate: 2026-03-04 10:30\n", ""),
        ("Report No.,RT-014,,Date of test:,4.3.2026\nWelder:,S7,Examiner:,L2-07\n", ""),
        ("Report No:,RT-014\nExaminer:,,Client:,Shop\n", "Examiner:,L2-07\nDate,4.3.2026\nSigned:"),
    ],
)
def test_they_may_stand_once_above_or_below_the_table(weld, drop, above, below):
    (upload,) = drop({"results.csv": f"{above}Weld,Result\n{weld},Reject\n{below}".encode()})

    made = weld.examinations.values_list("result", "report_number", "examiner", "examined_on")
    assert upload.status == "done"
    assert made.get() == ("reject", "RT-014", "L2-07", date(2026, 3, 4))

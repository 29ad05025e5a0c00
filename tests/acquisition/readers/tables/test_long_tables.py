"""A file of many blocks reads like a short one, and its faults are still named by their lines."""

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from acquisition.readers import open_measurement
from acquisition.readers.tables import text
from tests.acquisition.readers.tabular import question, read, refusal, table, workbook

HEADER = "Time [s],Current [A],Voltage [V],Comment"
COUNT = 1500
ROWS = [f"{n / 100},{100 + n}.5,20.25," for n in range(COUNT)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 8000)
    monkeypatch.setattr(text, "SHORT_BYTES", 1000)


def log(rows, end="\n"):
    return end.join([HEADER, *rows, ""])


@settings(
    max_examples=25,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    between=st.dictionaries(
        st.integers(10, COUNT - 1), st.sampled_from(["", ",,,", HEADER, "# 1,2,3,", "Gas changed"])
    ),
    comments=st.dictionaries(
        st.integers(0, COUNT - 1), st.sampled_from(['"root, left"', '"two\nlines"', "Größe", '6"'])
    ),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8-sig", "cp1252", "utf-16"]),
    bad=st.integers(0, COUNT - 1),
)
def test_no_row_is_lost_and_a_fault_keeps_its_line(between, comments, end, encoding, bad):
    rows = [
        f"{between[n]}{end}{row}" if n in between else row + comments.get(n, "")
        for n, row in enumerate(ROWS)
    ]
    content = log(rows, end)
    before, _, after = content.partition(f",{100 + bad}.5,")

    found = read(content.encode(encoding))

    np.testing.assert_array_equal(found.current_a, 100.5 + np.arange(COUNT))
    assert f"Line {len(before.splitlines())}, column “Current [A]” holds “x”" in refusal(
        (before + ",x," + after).encode(encoding)
    )


@pytest.mark.parametrize("comment", ['6"', '"two\nlines"'])
def test_quotes_in_every_row_cost_none(comment):
    assert read(log([row + comment for row in ROWS])).time_s.size == COUNT


@pytest.mark.parametrize("below", [",,,", "", "Calibration data: 370.0, 10.0"])
@pytest.mark.parametrize("count", [COUNT - 7, COUNT])
def test_a_table_is_read_to_its_ends_however_much_stands_around_it(below, count):
    content = "\n" * 333 + log([*ROWS[:count], *[below] * 1000])

    assert read(content).time_s.size == count


def test_a_fault_that_shows_only_in_the_numbers_keeps_its_line():
    rows = [*ROWS[:700], "", "# note", *ROWS[700:]]
    rows[1202] = "12.0,65535,20.25,"

    assert "Line 1204, column “Current [A]” holds 65535" in refusal(log(rows))


def test_an_empty_line_after_every_row_costs_no_row_and_no_faults_line():
    rows = [*ROWS[:1200], "12.0,65535,20.25,", *ROWS[1201:]]

    assert read(log(ROWS, "\r\r\n")).time_s.size == COUNT  # As Python's csv writes on Windows.
    assert "Line 2403, column “Current [A]” holds 65535" in refusal(log(rows, "\r\r\n"))


def test_times_of_day_run_on_through_blocks_and_midnight():
    stamps = np.datetime64("2026-03-14T23:59:50") + np.arange(COUNT) * np.timedelta64(10, "ms")
    rows = [[f"{str(stamp).removesuffix('.000')}+05:30", 900] for stamp in stamps]

    found = read(table([["Time", "Power [W]"], *rows]))

    np.testing.assert_allclose(found.time_s, np.arange(COUNT) / 100, atol=1e-6)
    assert found.provenance.recorded_at.isoformat() == "2026-03-14T23:59:50+05:30"
    rows[900][0] = "2026-03-14T23:61:00"
    assert "Line 902, column “Time” holds “2026-03-14T23:61:00”" in refusal(
        table([["Time", "Power [W]"], *rows])
    )


def test_a_decimal_comma_that_the_excerpt_missed_is_not_taken_for_thousands():
    rows = [[n, "2,500" if n == 705 else 3] for n in range(COUNT)]
    content = table([["Time [s]", "Power [kW]"], *rows], "\t")

    assert "Line 707" in str(question(content))
    assert read(content, decimal="comma").power_w[705] == 2500


def test_an_axis_that_is_repeated_between_frames_is_no_frame():
    axis, frame = 400.5 + np.arange(20), [7] * 20

    assert (read(table([axis, *[frame] * 500, axis, *[frame] * 500]), rate_hz=1).counts == 7).all()


def test_a_long_table_of_words_is_read_whole():
    rows = [[f"W{n}", 1, 2, 2011, "Accept", '"root\nside"'] for n in range(COUNT)]

    results = read(table([["Weld", "From", "To", "Code", "Result", "Remark"], *rows])).results

    assert [result.weld for result in results] == [row[0] for row in rows]
    assert results[-1].row == 2 * COUNT


@pytest.mark.parametrize("as_workbook", [False, True])
def test_progress_is_reported_all_through_the_reading(tmp_path, as_workbook):
    rows = [line.split(",") for line in [HEADER, *ROWS]]
    (path := tmp_path / "log").write_bytes(
        workbook(Log=rows) if as_workbook else log(ROWS).encode()
    )
    shares = []

    with open_measurement(path, progress=lambda share, step: shares.append(share)) as found:
        assert found.time_s.size == COUNT

    assert shares == sorted(shares)
    assert np.diff([0, *shares, 1]).max() < 0.35


def test_a_workbook_that_declares_no_size_reports_progress_too(tmp_path):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for line in [HEADER, *ROWS]:
        sheet.append(line.split(","))
    book.save(path := tmp_path / "log")
    shares = []

    with open_measurement(path, progress=lambda share, step: shares.append(share)):
        pass

    assert shares.count(0) > 5  # While openpyxl looks through it for its size.
    assert any(0 < share < 0.9 for share in shares)


@pytest.mark.parametrize("blank", [b"\0", b"\xff"])
@pytest.mark.parametrize(
    ("start", "stop"), [(0, 512), (20, 60), (4096, 8192), (7990, 8010), (20_000, None), (90, None)]
)
def test_a_hole_or_a_blank_tail_is_refused_with_its_place(start, stop, blank):
    content = bytearray(log(ROWS).encode())
    line = content[:start].count(b"\n") + 1
    content[start:stop] = blank * len(content[start:stop])

    assert f"The file is damaged: line {line} holds" in refusal(bytes(content))


def test_a_hole_in_utf16_is_refused_too():
    content = log(ROWS).encode("utf-16")

    assert "is damaged: line" in refusal(content[:1000] + bytes(512) + content[1512:])

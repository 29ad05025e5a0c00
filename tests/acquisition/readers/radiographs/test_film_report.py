import pytest
from hypothesis import given
from hypothesis import strategies as st

from inspections.storage.measurements import FilmResult
from tests.acquisition.readers.tabular import read, refusal, table, workbook

HEADER = ["Weld", "From", "To", "Code", "Result"]
ROWS = [["007", 10.5, 22, 2011, "Accept"], ["1-2", 40, 55, 401, "REJECT"], ["W3", "", "", "", "ok"]]


def facts(content):
    return [(r.weld, r.start_mm, r.end_mm, r.iso_code, r.acceptable) for r in read(content).results]


def with_row(*cells):
    return table([HEADER, cells], ";")


@pytest.mark.parametrize(
    "content",
    [
        table([HEADER, *ROWS]),
        table(
            [
                ["RT report 12"],
                [],
                ["Weld No.", "Start (mm)", "End (mm)", "ISO 6520-1", "Verdict"],
                *ROWS,
            ]
        ),
        table([["Naht", "von", "bis", "Befund", "Bewertung"], *ROWS], ";").replace(".", ","),
        workbook(RT=[HEADER, [7, *ROWS[0][1:]], *ROWS[1:]], formats={"A2": "000"}),
    ],
    ids=["clean", "titled", "German", "workbook"],
)
def test_results_are_read_and_weld_codes_stay_as_typed(content):
    assert facts(content) == [
        ("007", 10.5, 22, "2011", True),
        ("1-2", 40, 55, "401", False),
        ("W3", None, None, "", True),
    ]


def test_a_row_keeps_its_line_specimen_and_remark_and_converts_centimetres():
    content = 'Part,Weld,From (cm),Code,Result,Remarks\n\nS1,W1,4,Crack,,"root, left"\n'

    assert read(content).results == (
        FilmResult(
            row=3,
            weld="W1",
            specimen="S1",
            start_mm=40,
            end_mm=40,
            iso_code="100",
            remark="root, left",
        ),
    )


def test_a_tubes_settings_make_no_power_log_and_a_logs_result_no_film_report():
    shots = table([[*HEADER, "Voltage (kV)", "Current (mA)"], *([*row, 160, 5] for row in ROWS)])
    log = table(
        [["Weld", "Time [s]", "Power [W]", "Result"], *(["W1", n, 900, "OK"] for n in range(5))]
    )

    assert len(read(shots).results) == 3
    assert read(log).power_w[0] == 900


def test_a_row_with_two_codes_is_two_results():
    assert [code for *_, code, _ in facts(with_row("W1", 1, 2, "2011, 301", "ne"))] == [
        "2011",
        "301",
    ]


@pytest.mark.parametrize(
    ("cell", "codes"),
    [
        ("Slag 120 mm", "301"),
        ("slag, 200mm long", "301"),
        ("Slag 100-150 mm", "301"),
        ("Pores 3x", "2011"),
        ("Pore Ø2,5", "2011"),
        ("401 L=105", "401"),
        ("401 in root", "401"),
        ("2011 (1.5 mm)", "2011"),
        ("2011.0", "2011"),
        ("2011,301", "2011 301"),
        ("Crack 101", "101"),
        ("ISO 6520-1 2014", "2014"),
        ("Crack 200 mm + 2012", "100 2012"),
    ],
)
def test_a_size_is_never_a_code(cell, codes):
    assert [code for *_, code, _ in facts(with_row("W1", 1, 2, cell, "ne"))] == codes.split()


@pytest.mark.parametrize("cell", ["Slag 120", "Slag 200", "120", "120 mm", "Blob 200 mm", "12"])
def test_a_number_that_may_be_a_size_is_refused(cell):
    assert "Give the ISO 6520-1 number" in refusal(with_row("W1", 1, 2, cell, "ne"))


@pytest.mark.parametrize("result", ["not acceptable", "Not OK", "n.i.O.", "unacceptable", "Repair"])
def test_a_negative_result_is_never_taken_for_an_acceptance(result):
    assert facts(with_row("W1", 1, 2, 100, result))[0][-1] is False


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (("", 1, 2, 100, "ok"), "column “Weld” is empty"),
        (("W1", "near", 2, 100, "ok"), "column “From” cannot be used"),
        (("W1", 9, 2, 100, "ok"), "must not lie before the start"),
        (("W1", 1, 2, "Aa", "ok"), "Give the ISO 6520-1 number"),
        (("W1", 1, 2, 100, "maybe"), "Write accept or reject"),
        (("W1", 1, 2, 100, "✗"), "Write accept or reject"),
    ],
)
def test_a_bad_cell_is_named_with_its_remedy(cells, words):
    message = refusal(with_row(*cells))

    assert "Line 2" in message
    assert words in message


@given(st.lists(st.from_regex(r"[0-9A-Z][0-9A-Z.,;/ -]{0,6}[0-9]", fullmatch=True), min_size=1))
def test_any_weld_code_stays_as_typed(codes):
    content = table([HEADER, *([f'"{code}"', 1, 2, 100, "Reject"] for code in codes)])

    assert [result.weld for result in read(content).results] == codes


def test_job_and_examined_stretch_are_read():
    header = ["Customer", "Job no.", *HEADER, "Examined from (cm)", "Examined to (cm)"]
    (row,) = read(table([header, ["ACME", "J-12", *ROWS[0], 0, 30]])).results
    assert (row.job, row.examined_mm, row.extent_mm) == ("J-12", (0, 300), (10.5, 22))


@pytest.mark.parametrize(
    "rows",
    [
        [["Weld", "Method", "Result"], ["W1", "RT", "Accept"], ["W2", "VT", "Accept"]],
        [["Weld", "NDT type", "Result"], ["W1", "Dye penetrant", "Accept"]],
        [["Ultrasonic test report 12"], [], HEADER, *ROWS],
    ],
)
def test_results_of_another_method_are_not_taken_for_radiographs(rows):
    assert "another method than RT" in str(refusal(table(rows)))


@pytest.mark.parametrize(
    "rows",
    [
        [["Weld", "VT result", "RT result"], ["W1", "ACC", "ACC"], ["W2", "ACC", ""]],
        [["Weld", "WPS no.", "RT result"], ["W1", "P1", "ACC"], ["W2", "P1", "-"]],
        [["Weld", "Procedure", "RT result"], ["W1", "P1", "ACC"], ["W2", "P1", ""]],
        [["Weld", "Welder", "RT result"], ["W1", "K7", "ACC"], ["W2", "K7", ""]],
        [["Weld", "VT", "PT", "Result"], ["W1", "x", "x", "Accept"]],
    ],
)
def test_a_weld_log_is_not_taken_for_radiographs(rows):
    assert "looks like a weld log" in str(refusal(table(rows)))


def test_a_report_may_name_the_wps_of_welds_that_were_all_shot():
    rows = [["Weld", "WPS", "Code", "Result"], ["W1", "P1", "", "Accept"], ["W2", "P1", "2011", ""]]
    assert len(read(table(rows)).results) == 2


def test_a_report_that_names_welders_may_leave_a_clean_row_empty():
    rows = [["Weld", "Welder", "Code", "Result"], ["W1", "K7", "", ""]]
    assert facts(table(rows)) == [("W1", None, None, "", None)]


def test_a_table_may_name_rt_as_its_method():
    rows = [["PT Baja"], [], ["Weld", "Method", "Result"], ["W1", "VT + RT", "Accept"]]

    assert facts(table(rows)) == [("W1", None, None, "", True)]

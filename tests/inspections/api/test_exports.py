import csv
import io
import json
from datetime import UTC, date, datetime
from itertools import product
from types import SimpleNamespace

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from django.db import connection
from hypothesis import example, given
from hypothesis import strategies as st

from inspections.evidence.welders import stamps_of
from inspections.exports import batches, formats, workbooks
from inspections.exports.table import spell
from inspections.exports.welds import Welds
from inspections.models import Indication, Pass, Review, Run, Verdict, Weld
from inspections.storage.outcomes import Segment, Series
from inspections.workflow import recordings, requirements, reviews
from inspections.workflow.verdicts import give_verdict
from tests.factories import (
    ProcedureFactory,
    WelderFactory,
    WeldFactory,
    analysed,
    detection,
    finish_run,
    make_recording,
)

TABLES = ["welds", "indications", "profiles"]


def download(api, file, **filters):
    response = api.get(f"/api/v1/export/{file}", filters)
    assert response.status_code == 200, response.text
    return response.getvalue()


def rows(api, name, **filters):
    return json.loads(download(api, f"{name}.json", **filters))


def csv_rows(api, name, **filters):
    text = download(api, f"{name}.csv", **filters).decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def sheet_rows(api, name):
    header, *cells = openpyxl.load_workbook(io.BytesIO(download(api, f"{name}.xlsx"))).active
    return [{name.value: cell for name, cell in zip(header, row, strict=True)} for row in cells]


def confirm(indication, user, **values):
    new = Review(indication=indication, action="confirm", **values)
    reviews.review(new, user, seen_review_id=indication.review_id)


def accept(weld, user):
    weld.refresh_from_db()
    verdict = Verdict(weld=weld, decision="accept", standard="ISO 5817", level="B")
    give_verdict(verdict, user, seen_revision=weld.revision)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("welds", "project,specimen,weld,status,"),
        ("indications", "project,specimen,weld,source,start_mm,end_mm,defect,"),
        ("profiles", "project,specimen,weld,profile,unit,time_s,position_mm,value,"),
    ],
)
def test_csv_is_streamed_with_a_byte_order_mark_and_the_public_columns(api, name, start):
    response = api.get(f"/api/v1/export/{name}.csv", headers={"Accept": "text/csv"})

    assert response.streaming
    assert response.getvalue().startswith(b"\xef\xbb\xbf" + start.encode())


@pytest.mark.parametrize("name", TABLES)
def test_the_three_formats_hold_the_same_table(api, weld, name, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 2)
    for _ in range(3):
        analysed(WeldFactory(project=weld.project), detection(), speed_mm_s=5)

    as_json, as_csv, as_sheet = rows(api, name), csv_rows(api, name), sheet_rows(api, name)

    assert len(as_json) == {"welds": 4, "indications": 3, "profiles": 33}[name]
    assert list(as_json[0]) == list(as_csv[0]) == list(as_sheet[0])
    for one, other, third in zip(as_json, as_csv, as_sheet, strict=True):
        for column, value in one.items():
            if isinstance(value, int | float):
                assert value == json.loads(other[column]) == third[column].value


@pytest.mark.parametrize("name", TABLES)
def test_export_holds_only_the_chosen_welds_of_ones_own_projects(api, weld, name):
    sibling = WeldFactory(project=weld.project)
    for each in (weld, sibling, WeldFactory(code=weld.code)):
        analysed(each, detection())

    def welds(**filters):
        return {row["weld_id"] for row in rows(api, name, **filters)}

    assert welds() == welds(project=weld.project.code) == {weld.pk, sibling.pk}
    assert welds(weld=weld.code) == welds(specimen=weld.specimen.code) == {weld.pk}
    assert welds(project="Another") == set()


def test_welds_come_in_the_order_of_the_list(api, weld):
    WeldFactory(project=weld.project, code="Z")

    assert [row["weld"] for row in rows(api, "welds", sort="-weld")] == ["Z", weld.code]


@pytest.mark.parametrize(
    "address",
    [
        "welds.csv?projet=P",
        "welds.csv?source=scan",
        "welds.csv?limit=5",
        "welds.csv?process=100%25",
        "welds.csv?weld=A&weld=B",
        "indications.json?status=fine",
        "profiles.xlsx?updated_since=yesterday",
    ],
)
def test_filter_that_is_not_understood_is_400(api, address):
    assert api.get(f"/api/v1/export/{address}").status_code == 400


@pytest.mark.parametrize("file", ["welds.pdf", "users.csv"])
def test_unknown_export_is_404(api, file):
    assert api.get(f"/api/v1/export/{file}").status_code == 404


def test_weld_row_has_its_verdict_and_what_it_takes_from_its_procedure(
    api, weld, inspector, settings
):
    settings.TIME_ZONE = "Asia/Tokyo"
    weld.procedure = ProcedureFactory(project=weld.project, process="141", heat_input_max_kj_mm=2)
    weld.welded_on = date(2026, 3, 1)
    weld.save()
    analysed(weld, simulated=True, outcome={"summary": {"heat_input_kj_mm": 1.5}})
    accept(weld, inspector)
    given_at = Verdict.objects.get().created_at

    (row,), (cells,) = csv_rows(api, "welds"), sheet_rows(api, "welds")

    assert (
        row.items()
        >= {
            "status": "accepted",
            "process": "141",
            "welded_on": "2026-03-01",
            "heat_input_kj_mm": "1.5",
            "heat_input_max_kj_mm": "2.0",
            "verdict": "accept",
            "verdict_by": "inspector",
            "simulated": "true",
        }.items()
    )
    assert row["verdict_at"].endswith("Z")
    assert datetime.fromisoformat(row["verdict_at"]) == given_at
    assert abs((cells["verdict_at"].value.replace(tzinfo=UTC) - given_at).total_seconds()) < 0.01
    assert cells["welded_on"].value == datetime.fromisoformat("2026-03-01")


def test_weld_that_nothing_has_searched_has_no_count_rather_than_zero(api, weld):
    requirements.set_requirements(weld, ["scan"], None)
    analysed(weld, kind="spectra", outcome={"inconclusive": "No plasma."})
    (before,) = rows(api, "welds")
    analysed(weld, kind="power")
    Run.objects.filter(pk=make_recording(weld).latest_run_id).update(status="failed")
    (after,) = rows(api, "welds")

    assert (before["indications"], after["indications"]) == (None, 0)
    assert [after[f"{kind}_run_status"] for kind in ("spectra", "power", "scan", "radiograph")] == [
        "inconclusive",
        "failed",
        "missing",
        None,
    ]


def test_indications_are_the_latest_runs_and_all_that_people_touched(api, weld, inspector):
    recording = analysed(weld, detection(1, 2), detection(3, 4), speed_mm_s=10)
    confirm(Indication.objects.get(start=1), inspector, defect="pore")
    reviews.add_indication(Indication(weld=weld, start=70, end=75, defect="crack"), inspector)
    recordings.request_run(recording, None)
    finish_run(recording, detection(5, 6))
    Run.objects.filter(pk=recordings.request_run(recording, None).pk).update(status="failed")

    found = [
        (row["source"], row["start_mm"], row["defect"], row["review_state"], row["run_status"])
        for row in rows(api, "indications")
    ]

    assert found == [
        ("power", 10, "pore", "confirmed", "failed"),
        ("inspector", 70, "crack", "confirmed", None),
        ("power", 50, "", "unreviewed", "failed"),
    ]
    (row,) = rows(api, "welds")
    assert (row["indications"], row["confirmed"], row["unreviewed"]) == (3, 2, 1)
    for filters, start_mm in [({"defect": "pore"}, 10), ({"source": "inspector"}, 70)]:
        assert [row["start_mm"] for row in rows(api, "indications", **filters)] == [start_mm]


@pytest.mark.parametrize(
    ("length_mm", "speed_mm_s", "end_mm", "estimated"),
    [(None, 5, 50, False), (200, None, 200, True), (None, None, None, None)],
)
def test_profile_is_placed_by_speed_or_length_or_not_at_all(
    api, weld, length_mm, speed_mm_s, end_mm, estimated
):
    weld.length_mm = length_mm
    weld.save()
    analysed(weld, speed_mm_s=speed_mm_s)

    last = rows(api, "profiles")[-1]

    assert (last["profile"], last["unit"], last["time_s"], last["value"]) == (
        "Current",
        "A",
        10,
        110,
    )
    assert (last["position_mm"], last["estimated"]) == (end_mm, estimated)


def test_scan_profile_has_no_time_and_a_gap_has_no_value(api, weld):
    axis, values = np.array([0.0, 1, 2]), np.array([20, np.nan, np.inf])
    series = Series(name="Amplitude", unit="%", track="ultrasound", axis=axis, values=values)
    outcome = {"axis": "frame", "segments": (Segment(0, 2),), "series": (series,)}
    analysed(weld, kind="scan", step_mm=2, outcome=outcome)
    analysed(weld)

    found = rows(api, "profiles", profile="Amplitude")

    assert [(row["time_s"], row["frame"], row["position_mm"], row["value"]) for row in found] == [
        (None, 0, 0, 20),
        (None, 1, 2, None),
        (None, 2, 4, None),
    ]
    assert len(rows(api, "profiles", source="power")) == 11


@pytest.mark.parametrize(
    ("code", "in_csv"),
    [
        ("=1+1", "'=1+1"),
        ("+A1", "'+A1"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("{=A1}", "{=A1}"),
        ("007", "007"),
        ("1-2", "1-2"),
        ("-5", "-5"),
        ('a,"b"; ü', 'a,"b"; ü'),
        ("<r>&</r>", "<r>&</r>"),
        ("_x0041_", "_x0041_"),
    ],
)
def test_text_stays_text_and_numbers_stay_numbers(api, weld, code, in_csv):
    analysed(WeldFactory(project=weld.project, code=code), detection(offset_mm=-1.5))

    (row,), (cells,) = csv_rows(api, "indications"), sheet_rows(api, "indications")

    assert (row["weld"], row["offset_mm"]) == (in_csv, "-1.5")
    assert csv_rows(api, "profiles")[0]["weld"] == in_csv
    assert (openpyxl.utils.escape.unescape(cells["weld"].value), cells["weld"].data_type) == (
        code,
        "s",
    )
    assert (cells["offset_mm"].value, cells["simulated"].data_type) == (-1.5, "b")
    assert rows(api, "indications")[0]["weld"] == code


def test_workbook_is_refused_whole_when_a_sheet_cannot_hold_it(api, weld, monkeypatch):
    analysed(weld)

    monkeypatch.setattr(workbooks, "EXCEL_ROWS", 12)
    assert len(sheet_rows(api, "profiles")) == 11
    monkeypatch.setattr(workbooks, "EXCEL_ROWS", 11)
    response = api.get("/api/v1/export/profiles.xlsx")

    assert response.status_code == 400
    assert "has 11 rows, and an Excel sheet holds 10" in response.json()["detail"]


@pytest.mark.parametrize("name", TABLES)
def test_queries_do_not_grow_with_the_rows(api, weld, name, django_assert_max_num_queries):
    for _ in range(3):
        analysed(WeldFactory(project=weld.project), detection())
    download(api, "welds.csv")  # A token's first use is noted.

    # The token, the own columns and the rows. PostgreSQL's COPY has three statements around it.
    with django_assert_max_num_queries(6 if connection.vendor == "postgresql" else 3):
        download(api, f"{name}.csv")


CELLS = {
    pa.string(): st.text() | st.text(' =+-1.,"\r\n'),
    pa.float64(): st.floats() | st.floats(-1e17, 1e17) | st.floats(-1e-3, 1e-3),
    pa.int64(): st.integers(-(2**62), 2**62),
    pa.bool_(): st.booleans(),
    pa.date32(): st.dates(),
    batches.TIME: st.datetimes(timezones=st.just(UTC)),
}


@given(st.lists(st.tuples(*(st.none() | cell for cell in CELLS.values())), max_size=5))
@example([("", number, 0, True, None, None) for number in (0.0, -0.0, 2.0, 1e-5, 1e10, 1e16)])
def test_csv_by_columns_has_the_bytes_of_pythons_writer(cells):
    schema = pa.schema((str(kind), kind) for kind in CELLS)
    table = SimpleNamespace(schema=schema, batches=lambda: batches.of_rows(cells, schema))

    by_rows = formats.csv_of(schema.names, (spell(row, formats.CSV_SPELLING) for row in cells))

    assert b"".join(formats.csv_chunks(table)) == b"".join(by_rows)


@pytest.mark.parametrize("remark", ["", "NULL", 'Two\r\nlines, "quoted"\n\\.\n', "100 %s"])
def test_text_comes_from_the_database_as_it_is(api, weld, remark):
    Weld.objects.update(remark=remark)

    (row,) = rows(api, "welds")

    assert (row["remark"], row["verdict"]) == (remark, None)


def test_error_while_a_workbook_is_written_reaches_the_caller_as_itself(weld):
    def progress(share, text):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        workbooks.write_workbook(Welds(Weld.objects.all()), io.BytesIO(), progress)


def test_welders_has_the_stamps_of_the_passes_as_the_weld_list_shows_them(api, weld):
    project = weld.project
    a, b = (WelderFactory(project=project, stamp=stamp) for stamp in "AB")
    for own, *by_pass in product([None, a], *[[None, a, b]] * 3):
        made = WeldFactory(project=project, welder=own)
        for layer, welder in zip(("root", "fill", "cap"), by_pass, strict=True):
            Pass.objects.create(project=project, weld=made, layer=layer, welder=welder)
    WeldFactory(project=project, welder=b)

    found = {row["weld_id"]: (row["welder"], row["welders"]) for row in rows(api, "welds")}

    assert (None, "B / A") in found.values()
    assert found == {
        each.pk: (each.welder and each.welder.stamp, stamps_of(each) or None)
        for each in Weld.objects.all()
    }
    since = datetime.now(UTC).isoformat()
    b.stamp = "C"
    b.save()
    assert "A / C" in {row["welders"] for row in rows(api, "welds", updated_since=since)}

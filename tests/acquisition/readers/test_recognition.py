import contextlib
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acquisition.readers import archives, open_measurement
from acquisition.readers.tables.text import MAX_TEXT_BYTES
from inspections.storage.measurements import MeasurementError, PowerLog, Radiograph, Scan
from tests.acquisition.readers.tabular import read, refusal, zipped

LOG = "time_s,current_a,voltage_v\n0,100,10\n0.5,100,10\n"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("scans/nde/Plate_Escan.nde", Scan),
        ("scans/simulated/scan-0001.npz", Scan),
        ("radiographs/vlut_04.dcm", Radiograph),
        ("power/layouts/energy-counter.csv", PowerLog),
    ],
)
def test_the_content_decides_whatever_the_name_says(samples, name, kind):
    assert isinstance(read((samples / name).read_bytes(), "spectrum.png"), kind)


@pytest.mark.parametrize(
    "rows",
    [
        ["T-1,10,20,100,reject,", "T-2,10,20,100,reject,"],
        ["SEC-9,10,20,100,reject,"],
        ["W1,10,20,401,reject,second shot"],
        ["W1,410,420,501,reject,2nd time", "W2,10,20,401,reject,"],
    ],
)
def test_x_ray_results_are_not_taken_for_spectra_by_a_word_of_time_in_a_row(rows):
    report = read("\n".join(["weld,from,to,code,result,remark", *rows]))
    assert [each.acceptable for each in report.results] == [False] * len(rows)


@pytest.mark.parametrize("name", ["T-1", "SEC 4", "timed spot"])
def test_a_power_log_is_not_taken_for_spectra_by_a_word_of_time_in_a_row(name):
    rows = (f"{name},{tenths / 10},20,150" for tenths in range(1, 50))
    assert read("\n".join(["weld,time_s,voltage_v,current_a", *rows])).current_a[0] == 150


def test_a_zip_of_one_file_gives_what_that_holds():
    assert isinstance(read(zipped({"log.csv": LOG})), PowerLog)


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        (b"", "a.csv", "a.csv: The file is empty"),
        (b"\n \n", "a.csv", "holds no data"),
        ("time_s,current_a,voltage_v\n", "a.csv", "a header but no data"),
        ("Dear all\nThe welds are fine.\nRegards\n", "a.csv", "not recognised"),
        (bytes(range(256)) * 4, "a.csv", "not recognised"),
        (bytes(range(256)) * 4, "Weld.OPD", "OmniScan .opd scan"),
        (bytes(range(256)) * 4, "weld.rdt", "TomoView .rdt scan"),
        ("##TITLE= lamp\n", "a.txt", "JCAMP-DX"),
        (zipped({"OOIVersion.txt": "1"}), "a.zip", "ProcSpec"),
        (struct.pack("<f", 70) * 50, "a.roh", "AvaSoft 7"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "a.xlsx", "Save it as XLSX or CSV"),
        (b"BM6\n\0\0" + bytes(600), "a.bmp", "BMP, GIF or WebP"),
        ('[{"time": 0, "current": 1}]', "a.json", "JSON document"),
        (b"%PDF-1.7", "a.csv", "PDF document"),
        (zipped({}), "a.zip", "holds no spectra"),
        (zipped({"log.csv": LOG})[:-30], "a.zip", "damaged or cut off"),
        (zipped({"xl/workbook.xml": "<"}), "a.xlsx", "workbook is damaged"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_what_is_not_read_is_refused_by_name(content, name, words):
    assert words in refusal(content, name)


@given(
    st.sampled_from([b"", b"PK\3\4", b"AVS84", b"STR84", b"\0K", b"\0M", b">>>>>", b"\xff\xfe"]),
    st.binary(max_size=700),
)
def test_any_bytes_end_in_a_measurement_or_in_words(start, rest):
    with contextlib.suppress(MeasurementError):
        assert read(start + rest).provenance.file_format


def test_a_table_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("w") as file:
        file.write(LOG * 200)
        file.truncate(MAX_TEXT_BYTES + 1)

    with pytest.raises(MeasurementError, match=r"limit .* is 8 GiB"), open_measurement(path):
        pass


@pytest.mark.parametrize("entry", ["a.txt", "xl/workbook.xml"])
def test_an_archive_that_declares_too_much_is_refused_unpacked(entry):
    content = bytearray(zipped({entry: LOG}))
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, 2**31)

    assert "unpacks to 2,048 MiB" in refusal(bytes(content))


def test_an_archive_of_too_many_files_is_refused(monkeypatch):
    content = bytearray(zipped({f"{n}.txt": LOG for n in range(3)}))
    monkeypatch.setattr(archives, "MAX_ENTRIES", 2)
    assert "more than 2 files" in refusal(bytes(content))

    monkeypatch.undo()
    struct.pack_into("<I", content, len(content) - 10, 2**30)
    assert "more than 20,000 files" in refusal(bytes(content))

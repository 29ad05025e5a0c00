"""Ocean Optics, Avantes, SPC and plain columns, from files written here to each format."""

import contextlib
import struct

import numpy as np
import pytest
from avaread import AvaTypes
from hypothesis import given
from hypothesis import strategies as st

from inspections.storage.measurements import MeasurementError
from tests.acquisition.readers.tabular import question, read, refusal, table, workbook, zipped

NM = 400.25 + np.arange(20) / 2
COUNTS = np.arange(20) * 12.5 + 100
COLUMNS = table(zip(NM, COUNTS, strict=True), "\t")
FRAMES = np.array([COUNTS, COUNTS + 1, COUNTS + 2])


def ocean_view(data=COLUMNS, node="arc", date="Wed Aug 05 18:51:43 BST 2026", axis="Wavelengths"):
    return (
        f"Data from {node}.txt Node\n\nDate: {date}\nSpectrometer: FLMS1\n"
        f"Integration Time (sec): 2.000000E-2\nXAxis mode: {axis}\n"
        f"Number of Pixels in Spectrum: 20\n>>>>>Begin Spectral Data<<<<<\n{data}"
    )


def spectra_suite(data=COLUMNS, title="SpectraSuite Data File", setting="Integration Time"):
    return (
        f"{title}\n++++++++\nDate: Fri Aug 19 13:19:52 CDT 2016\n{setting} (usec): 20000 (FLMS1)\n"
        f"Number of Pixels in Processed Spectrum: 20\n>>>>>Begin<<<<<\n{data}>>>>>End<<<<<\n"
    )


def avantes_text(counts=COUNTS, ticks=5):
    rows = [["Wave ", "Dark ", "Sample"], ["[nm]", "[counts]", "[counts]"]]
    return (
        "\nIntegration time: 20,00 ms\nData measured with spectrometer name: FLMS1\0\0\n"
        f"Timestamp [10 microsec ticks]{ticks}\n"
    ) + table([*rows, *zip(NM, NM * 0, counts, strict=True)], ";").replace(".", ",")


def avasoft8(*channels):
    content = b"AVS84" + bytes([len(channels)])
    for wavelength_nm, counts in channels:
        header = AvaTypes.AVSInfoBlock()
        header.ID.SerialNumber = b"FLMS1"
        header.Measurement.StopPixel, header.Measurement.IntegrationTime = len(counts) - 1, 20
        body = (
            bytes(header)[4:] + np.array([wavelength_nm, counts, counts, counts], "<f4").tobytes()
        )
        content += struct.pack("<I", len(body) + 4) + body + bytes(10)
    return content


def spc(frames, *, order="<", flags=0, exponent=-128, x_unit=3, z_unit=4, times=(0, 0.5, 1)):
    flags |= 4 * (len(frames) > 1)
    version = 0x4B if order == "<" else 0x4C
    fields = flags, version, exponent, 20, NM[0], NM[-1], len(frames), x_unit, z_unit
    content = struct.pack(f"{order}BBxbIddIBxB", *fields).ljust(512, b"\0")
    axis = NM.astype(f"{order}f4").tobytes()
    content += axis * (flags & 192 == 128)
    bits = 16 if flags & 1 else 32
    for counts, time in zip(frames, times, strict=False):
        content += struct.pack(f"{order}xb2xff4xI12x", exponent, time, time + 0.5, 20)
        content += axis * bool(flags & 64)
        if exponent == -128:
            content += counts.astype(f"{order}f4").tobytes()
        else:
            content += (counts * 2.0 ** (bits - exponent)).astype(f"{order}i{bits // 8}").tobytes()
    return content


def old_spc():
    header = struct.pack("<BBhfffB", 0, 0x4D, 12, 20, NM[0], NM[-1], 3).ljust(256, b"\0")
    return header + b"".join(struct.pack("<hH", *divmod(int(c * 2**20), 2**16)) for c in COUNTS)


WITH_SETTINGS = {
    "OceanView": ocean_view(),
    "OceanView in Chinese": ocean_view(node="节点").encode("gb18030"),
    "SpectraSuite": spectra_suite(),
    "SpectraSuite in German": spectra_suite(
        COLUMNS.replace(".", ","), "SpectraSuite-Datendatei", "Integrationszeit"
    ),
    "Jaz": spectra_suite(
        table([list("WDRSP"), *([nm, 1, 2, c, 3] for nm, c in zip(NM, COUNTS, strict=True))], "\t"),
        "Jaz Data File",
    ),
    "Avantes text": avantes_text(),
    "AvaSoft 8": avasoft8((NM, COUNTS)),
    "AvaSoft 8 in two channels": avasoft8((NM[8:], COUNTS[8:]), (NM[:12], COUNTS[:12])),
}
SINGLE = WITH_SETTINGS | {
    "bare columns": COLUMNS,
    "bare columns with spaces and decimal commas": COLUMNS.replace("\t", " ").replace(".", ","),
    "columns counting down": table(zip(NM[::-1], COUNTS[::-1], strict=True)),
    "named columns": table(
        [["Pixel", "Wavelength (nm)", "Dark", "Raw"], *zip(range(20), NM, NM, COUNTS, strict=True)]
    ),
    "columns between markers": f"#Type\temission\n[Data]\n{COLUMNS}[EndOfFile]\n",
    "micrometres": table([["Wavelength [µm]", "I"], *zip(NM / 1000, COUNTS, strict=True)]),
    "columns under settings": f"Integration time\t100\n{COLUMNS}",
    "a workbook": workbook(Arc=[["nm", "counts"], *zip(NM.tolist(), COUNTS.tolist(), strict=True)]),
    "SPC": spc([COUNTS]),
    "SPC with a listed axis": spc([COUNTS], flags=128),
    "SPC, big-endian": spc([COUNTS], order=">"),
    "SPC in 32-bit fractions": spc([COUNTS], exponent=12),
    "SPC in 16-bit fractions": spc([COUNTS], flags=1, exponent=12),
    "old SPC": old_spc(),
}
STAMPED = [[f"18:51:4{n // 2}.{n % 2 * 5}", *counts] for n, counts in enumerate(FRAMES)]
SERIES = {
    "CSV": table([["time_s", *NM], *([n / 2, *counts] for n, counts in enumerate(FRAMES))]),
    "CSV under settings": "Calibration,400.25,0.5,0\n"
    + table([["time_s", *NM], *([n / 2, *counts] for n, counts in enumerate(FRAMES))]),
    "CSV in milliseconds": table(
        [["Time [ms]", *NM], *([n * 500, *counts] for n, counts in enumerate(FRAMES))], ";"
    ).replace(".", ","),
    "OceanView": ocean_view(table([NM, *STAMPED], "\t")),
    "OceanView with epochs": ocean_view(
        table(
            [
                ["", "", *NM],
                *([t, 1469002932000 + 500 * n, *c] for n, (t, *c) in enumerate(STAMPED)),
            ],
            "\t",
        )
    ),
    "SPC": spc(FRAMES),
    "SPC in any order": spc(FRAMES[::-1], flags=8, z_unit=23, times=(1000, 500, 0)),
    "SPC with an axis each": spc(FRAMES, flags=192),
}


def assert_holds(spectra, counts):
    np.testing.assert_allclose(spectra.wavelength_nm, NM)
    np.testing.assert_allclose(spectra.counts, counts)


@pytest.mark.parametrize("kind", SINGLE)
def test_a_single_spectrum_is_read(kind):
    spectra = read(SINGLE[kind])

    assert_holds(spectra, [COUNTS])
    if kind in WITH_SETTINGS:
        assert (spectra.integration_ms, spectra.provenance.instrument) == (20, "FLMS1")


@pytest.mark.parametrize("kind", SERIES)
def test_a_series_is_read_with_its_times(kind):
    spectra = read(SERIES[kind])

    assert_holds(spectra, FRAMES)
    np.testing.assert_allclose(spectra.time_s, [0, 0.5, 1], atol=1e-6)


@pytest.mark.parametrize(
    "content",
    [table([NM, *FRAMES]), table(zip(NM, *FRAMES, strict=True)), spc(FRAMES, z_unit=0)],
    ids=["rows", "columns", "SPC"],
)
def test_a_series_with_no_times_asks_for_its_rate(content):
    assert question(content).need == "rate_hz"
    spectra = read(content, rate_hz=4)
    assert_holds(spectra, FRAMES)
    assert spectra.time_s.tolist() == [0, 0.25, 0.5]


def test_an_spc_file_of_another_writer_is_read():
    from spc_io import high_level

    written = high_level.SPC(xarray=NM, xtype="XNMETR", ztype="XSECS")
    written.add_subfile(yarray=COUNTS)

    assert_holds(read(written.to_spc_raw().to_bytes()), [COUNTS])


def test_an_avasoft_channel_longer_than_sixteen_bits_does_not_hide_the_next():
    low, high = np.linspace(200, 400, 4096), np.linspace(401, 600, 4096)

    assert read(avasoft8((low, low), (high, high))).wavelength_nm[-1] == 600


def test_an_avasoft_store_to_ram_series_is_read():
    header = AvaTypes.STRInfoBlock()
    header.Measurement.StopPixel = 19
    content = (b"STR84" + struct.pack("<H", 3) + bytes(header)).ljust(10_000, b"\0")
    content += struct.pack("<hbhb", 20, 0, 20, 0) + np.array([NM * 0, NM, NM * 0, NM * 0]).tobytes()
    for n, counts in enumerate(FRAMES):
        content += struct.pack("<I", n * 50_000) + counts.tobytes()

    spectra = read(content)

    assert_holds(spectra, FRAMES)
    np.testing.assert_allclose(spectra.time_s, [0, 0.5, 1])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (ocean_view(axis="Raman Shifts"), "Raman shift, not wavelength"),
        (ocean_view(axis="Pixels"), "pixel number, not wavelength"),
        (spc([COUNTS], x_unit=13), "Raman shift, not wavelength"),
        (f"Raman shift (cm-1)\tcounts\n{COLUMNS}", "Raman shift, not wavelength"),
        (f"Wavenumber\tcounts\n{COLUMNS}", "wavenumber, not wavelength"),
        (table([["time_s", 0, 1, 2, 3], [0, 5, 6, 7, 8]]), "not a spectrum's wavelengths"),
        (ocean_view(COLUMNS.replace("125.0", "NaN")), "Line 11, column 2 holds “NaN”"),
        (COLUMNS.replace("100.0", "NaN"), "Line 1, column 2 holds “NaN”"),
        (spc([COUNTS * np.inf]), "holds inf at 400.25 nm"),
        (SERIES["CSV"].replace("401.25", "n/a"), "Column 4 of the header"),
        (SERIES["CSV"][:-30], "cut off"),
        (spectra_suite().partition("405.25")[0], "holds 10 of its 20 pixels"),
        (ocean_view()[:-30], "cut off"),
        (ocean_view(""), "cut off"),
        (avasoft8((NM, COUNTS))[:400], "cut off"),
        (spc(FRAMES)[:-5], "cut off"),
        (spc([COUNTS])[:4] + b"\xff" * 4 + spc([COUNTS])[8:], "cut off"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "binary",
)
def test_what_cannot_be_right_is_refused_with_the_reason(content, words):
    assert words in refusal(content)


@pytest.mark.parametrize(
    "kind", ["Jaz", "Avantes text", "AvaSoft 8", "SPC", "old SPC", "OceanView"]
)
@given(data=st.data())
def test_a_damaged_spectrum_is_refused_in_words_or_read_as_finite_numbers(kind, data):
    whole = SERIES.get(kind) or SINGLE[kind]
    content = bytearray(whole.encode() if isinstance(whole, str) else whole)
    places = st.integers(0, 40) | st.integers(0, len(content) - 1)
    for place, byte in data.draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=4)):
        content[place] = byte

    with contextlib.suppress(MeasurementError):
        spectra = read(bytes(content[: data.draw(st.none() | places)]), rate_hz=1)
        assert np.isfinite(spectra.counts).all()
        assert (np.diff(spectra.wavelength_nm) > 0).all()


def with_first(count):
    return COLUMNS.replace("\t100.0", f"\t{count}")


@given(st.permutations(range(5)))
def test_a_zip_is_put_in_time_order_whatever_its_names(names):
    stamps = ["23-59-59-500", "23-59-59-750", "00-00-00-000", "00-00-00-250", "00-00-00-500"]
    files = {
        f"{name}.txt": ocean_view(with_first(n), f"arc_{stamp}", "Wed Aug 05 23:59:59 BST 2026")
        for n, (name, stamp) in enumerate(zip(names, stamps, strict=True))
    }

    spectra = read(zipped(files))

    assert spectra.counts[:, 0].tolist() == [0, 1, 2, 3, 4]
    np.testing.assert_allclose(spectra.time_s, np.arange(5) / 4)
    assert (spectra.integration_ms, spectra.provenance.recorded_at.microsecond) == (20, 500_000)


def test_files_are_timed_by_their_names_or_else_by_their_headers():
    named = {f"arc_{n}_10-00-0{9 - 3 * n}-500.txt": ocean_view(with_first(n)) for n in range(3)}
    dated = {
        f"{n}.txt": ocean_view(with_first(n), date=f"Wed Aug 05 10:00:0{9 - 3 * n} BST 2026")
        for n in range(3)
    }

    for files in (named, dated):
        spectra = read(zipped(files))
        assert (spectra.counts[:, 0].tolist(), spectra.time_s.tolist()) == ([2, 1, 0], [0, 3, 6])


def test_avantes_files_follow_the_instruments_clock_as_it_wraps():
    ticks = {"c": 2**32 - 10_000, "a": 0, "b": 10_000}

    spectra = read(zipped({n: avantes_text(COUNTS + ord(n), t) for n, t in ticks.items()}))

    assert [chr(int(count - 100)) for count in spectra.counts[:, 0]] == ["c", "a", "b"]
    np.testing.assert_allclose(spectra.time_s, [0, 0.1, 0.2], atol=1e-6)


def test_files_with_no_times_ask_for_a_rate_and_follow_their_numbers():
    files = {f"arc/frame{n}.txt": with_first(n) for n in (10, 2, 1)}
    clutter = {"__MACOSX/._frame1.txt": b"\0\5", "readme.txt": "Cell two", "dark.txt": COLUMNS}

    assert question(zipped(files)).need == "rate_hz"
    spectra = read(zipped(files | clutter), rate_hz=10)

    assert spectra.counts[:, 0].tolist() == [1, 2, 10]
    assert "Left out (2): dark.txt, readme.txt." in spectra.provenance.notes


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (COLUMNS.replace("400.25", "399.25"), "b.txt has other wavelengths than a.txt"),
        (SERIES["CSV"], "b.txt holds 3 spectra"),
        (ocean_view(with_first("NaN")), "all.zip: b.txt: Line 9"),
        ("Current,Voltage\n1,2\n3,4\n", "b.txt: It is not a single spectrum"),
    ],
    ids=["axis", "series", "damage", "log"],
)
def test_a_file_that_does_not_belong_in_a_zip_is_named(other, words):
    assert words in refusal(zipped({"a.txt": COLUMNS, "b.txt": other}), "all.zip")


def frames_at(heading, times):
    return table([[heading, 400.5, 500.5, 600.5], *([time, 1, 2, 3] for time in times)])


def test_frame_times_take_their_headings_unit_and_never_an_invented_one():
    assert read(frames_at("Time (milliseconds)", [0, 50, 100])).time_s[-1] == 0.1
    assert question(frames_at("time", [0, 50, 100])).need == "rate_hz"


def test_two_recordings_in_one_table_are_not_shuffled_together():
    assert "steps back on line 8" in refusal(frames_at("time_s", [*range(6)] * 2))


def test_settings_above_unnamed_columns_say_what_the_axis_is():
    data = "[Data]\n" + table([[400.5 + n, 7 + n % 2] for n in range(20)], ";")

    assert read(f"#Date;20260314\n#XAxisUnit;nm_air\n{data}").wavelength_nm[0] == 400.5
    assert "wavenumber" in refusal(f"#XAxisUnit;cm^-1\n{data}")


def test_a_row_that_was_left_out_is_noted_in_a_vendors_export_and_in_a_series():
    note = "was taken as a title, not as data."
    doubtful = f"??\t5\n{COLUMNS}"

    series = read(zipped({"1.txt": COLUMNS, "2.txt": doubtful}), rate_hz=1)

    assert read(ocean_view(doubtful)).provenance.notes[0].endswith(note)
    assert series.provenance.notes[-1] == f"2.txt: Line 1 {note}"


def at_minute(folder, minute, first_second=0):
    names = (f"{folder}/arc_10-{minute:02}-0{first_second + n}-000.txt" for n in range(3))
    return dict.fromkeys(names, COLUMNS)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (at_minute("W1", 0) | at_minute("W1", 5), "W1/arc_10-05-00-000.txt are parted by a long"),
        (at_minute("root", 0) | at_minute("cap", 5), "a long pause"),
        (
            {f"{folder}/{n}.txt": COLUMNS for folder in ("root", "cap") for n in range(3)},
            "cap/0.txt and root/0.txt stand in different folders",
        ),
        (
            {f"{'ab'[n % 2]}/{n}.txt": avantes_text(COUNTS, 1000 * n) for n in range(1, 7)},
            "stand in different folders",
        ),
    ],
    ids=["pause", "folders and pause", "folders with no times", "clocks that start again"],
)
def test_a_zip_of_several_passes_is_refused(files, words):
    message = refusal(zipped(files), rate_hz=1)

    assert "holds 2 passes" in message
    assert words in message


@pytest.mark.parametrize(
    "files",
    [at_minute("a", 0) | at_minute("b", 0, 3), {f"{n}/arc.txt": COLUMNS for n in range(6)}],
    ids=["folders that run on", "a folder for each file"],
)
def test_folders_alone_make_no_passes(files):
    assert read(zipped(files), rate_hz=1).time_s.tolist() == [0, 1, 2, 3, 4, 5]

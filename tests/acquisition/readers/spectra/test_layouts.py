"""Spectra among titles and settings, stacked frames, labelled axes and unequal exposures."""

import struct

import pytest
from avaread import AvaTypes

from tests.acquisition.readers.spectra.test_spectrometers import (
    COLUMNS,
    COUNTS,
    FRAMES,
    NM,
    SERIES,
    assert_holds,
    avasoft8,
    spc,
)
from tests.acquisition.readers.tabular import question, read, refusal, table

ANDOR = (
    "\nDate and Time:      Sat Mar 14 09:00:00.250 2026\nSoftware Version:   4.30.30034.0\n"
    "Exposure Time (secs):   0.02\nKinetic Cycle Time (secs): 0.5\n"
    + "".join(f"Setting {'abc' * n}:  {n}\n" for n in range(30))
    + "Calibration data for frame 1 : 370.0, 10.0, 0, 0\n"
)


def pixels(counts, *before):
    return [[*before, nm, count] for nm, count in zip(NM, counts, strict=True)]


@pytest.mark.parametrize(
    "content",
    [
        '" File: C:\\arc 1.ssm"\n" SCOPE->  Wave:700.00nm  Pix:32  Time:20ms  Avg:1"\n'
        + table((["", *row] for row in pixels(COUNTS)), "  "),
        "SCOPE  Wave:700.00nm  Time:20ms  Avg:1\n" + table(pixels(COUNTS), " "),
        table([*row, ""] for row in pixels(COUNTS)) + ANDOR,
        COLUMNS + ANDOR,
        table(pixels(COUNTS), " ") + ANDOR,
        ANDOR + table(pixels(COUNTS), ";"),
    ],
    ids=["StellarNet", "no quotes", "Andor", "tabs", "spaces", "settings above"],
)
def test_titles_and_settings_are_no_data_and_give_the_exposure(content):
    spectra = read(content)

    assert_holds(spectra, [COUNTS])
    assert spectra.integration_ms == pytest.approx(20)


STACKED = table(row for counts in FRAMES for row in pixels(counts))
UNTIMED = {
    "stacked": STACKED,
    "stacked under titles": table(
        row for n, counts in enumerate(FRAMES) for row in [[], [f"Frame {n}"], *pixels(counts)]
    ),
    "stacked under headers": table(
        row for counts in FRAMES for row in [["nm", "counts"], *pixels(counts)]
    ),
    "stacked and numbered": "ROI,Frame,Wavelength,Value\n"
    + table(row for n, counts in enumerate(FRAMES) for row in pixels(counts, 1, n)),
    "stacked behind bare numbers": table(
        row for n, counts in enumerate(FRAMES) for row in pixels(counts, n)
    ),
    "an axis, then frames": table([["Pixels: 20"], ["Wavelength:"], NM, ["Data:"], *FRAMES], "\t"),
    "an axis, then named frames": table(
        [["Wavelength", *NM], *([f"Scan {n}", *counts] for n, counts in enumerate(FRAMES))]
    ),
    "LabSpec": table(
        [["#AxisUnit[1]=", "nm"], ["", *NM], *([n, *counts] for n, counts in enumerate(FRAMES))],
        "\t",
    ),
}


@pytest.mark.parametrize("layout", UNTIMED)
def test_frames_below_each_other_are_a_series(layout):
    assert question(UNTIMED[layout]).need == "rate_hz"
    assert_holds(read(UNTIMED[layout], rate_hz=2), FRAMES)


@pytest.mark.parametrize(
    "content",
    [
        STACKED + ANDOR,
        table(zip(NM, *FRAMES, strict=True)) + ANDOR,
        table([NM, *FRAMES]) + ANDOR,
        "Time [ms],Wavelength,Intensity\n"
        + table(row for n, counts in enumerate(FRAMES) for row in pixels(counts, 500 * n)),
    ],
    ids=["stacked", "columns", "rows", "a time column"],
)
def test_frames_take_their_times_from_the_settings_or_a_column(content):
    spectra = read(content)

    assert_holds(spectra, FRAMES)
    assert spectra.time_s.tolist() == [0, 0.5, 1]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (STACKED.rpartition("409.25")[0], "At line 58, a spectrum is cut off"),
        (STACKED.replace("402.25,151.0\n", ""), "At line 25, a spectrum is cut off"),
        (SERIES["CSV"].replace("400.25", ""), "Column 2 of the header"),
        (SERIES["CSV"].replace("409.75", "NaN"), "Column 21 of the header"),
        (table([["Frame", "Wavelength"], *([1, nm] for nm in NM)]), "no column of intensities"),
        (UNTIMED["LabSpec"].replace("\tnm", "\t1/cm"), "wavenumber"),
        (UNTIMED["an axis, then frames"].replace("Wavelength", "Raman shift (cm-1)"), "Raman"),
        (f"{COLUMNS}\nX Axis Units: Raman shift\n", "Raman"),
        ("Raman shift  raw counts\n" + table(pixels(COUNTS), " "), "Raman"),
    ],
    ids=range(9),
)
def test_a_short_frame_or_another_axis_is_refused(content, words):
    assert words in refusal(content, rate_hz=1)


def labelled(frames, labels, **options):
    content = spc(frames, flags=32 | 16, **options)
    return content[:218] + labels.encode("latin-1").ljust(30, b"\0") + content[248:]


@pytest.mark.parametrize(
    ("label", "words"),
    [("Wavenumber (cm-1)", "wavenumber"), ("Raman Shift", "Raman shift"), ("m/z", "“m/z”")],
)
@pytest.mark.parametrize("x_unit", [0, 3])
def test_an_spc_label_of_another_axis_is_refused(label, words, x_unit):
    assert f"The axis is {words}" in refusal(labelled([COUNTS], label, x_unit=x_unit))


@pytest.mark.parametrize("label", ["Wavelength (nm)", "Wellenlänge [nm]"])
def test_spc_labels_win_over_the_numbers_of_the_units(label):
    spectra = read(labelled(FRAMES, f"{label}\0I\0t (ms)", x_unit=1, times=(0, 500, 1000)))

    assert_holds(spectra, FRAMES)
    assert spectra.time_s[-1] == pytest.approx(1)


def test_avasoft_channels_are_brought_to_one_exposure():
    content = bytearray(avasoft8((NM[:10], COUNTS[:10]), (NM[10:], 4 * COUNTS[10:])))
    at = len(avasoft8((NM[:10], COUNTS[:10]))) + AvaTypes.AVSInfoBlock.Measurement.offset + 4
    struct.pack_into("<f", content, at, 80)

    spectra = read(bytes(content))

    assert_holds(spectra, [COUNTS])
    assert "integrated for 20 and 80 ms" in spectra.provenance.notes[-1]
    assert spectra.integration_ms == 20


def test_intensities_may_stand_before_the_wavelengths_and_start_flat():
    rows = [[7 * (n > 5), 400.5 + n] for n in range(20)]

    assert read(table([["Spectrum", "Wavelength"], *rows])).counts[0, 4:8].tolist() == [0, 0, 7, 7]


BARE_ROWS = [f"{400.5 + n / 4},{500 + n}" for n in range(40)]


@pytest.mark.parametrize("spoilt", ["4O0.25,500", "n/a,5", "#N/A,#N/A", "4x0.25,5x0", "400.2 nm,5"])
@pytest.mark.parametrize(("header", "row"), [([], 0), ([], 20), (["Wavelength,Counts"], 0)])
def test_a_spoilt_row_is_refused_with_its_line(spoilt, header, row):
    lines = [*header, *BARE_ROWS[:row], spoilt, *BARE_ROWS[row:]]

    assert f"Line {len(header) + row + 1}, column" in refusal("\n".join(lines))


@pytest.mark.parametrize(
    "first", ["abc,5", "about 400.25,5", ",500", "400.25;500", "400.25", "40", "2026-03-14"]
)
def test_a_first_row_that_may_be_a_title_is_left_out_with_a_note(first):
    spectra = read("\n".join([first, *BARE_ROWS]))

    assert spectra.wavelength_nm.size == 40
    assert spectra.provenance.notes == ("Line 1 was taken as a title, not as data.",)


@pytest.mark.parametrize("first", ["Spectrum 1", "Integration time,100", "T01,T02"])
def test_a_plain_title_setting_or_header_needs_no_note(first):
    spectra = read("\n".join([first, *BARE_ROWS]))

    assert (spectra.wavelength_nm.size, spectra.provenance.notes) == (40, ())

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from acquisition.simulators.power import simulate_arc, write_power_log
from acquisition.simulators.radiographs import Flaw, simulate_radiograph, write_radiograph
from acquisition.standalone.command import main

KEYS = {
    "spectra": "frames pixels wavelength_nm integration_ms species participation temperature_k "
    "indications",
    "scan": "positions beams samples thickness_mm peak_percent indications",
    "power": "arc_time_s energy_kj method arc_energy_kj_mm heat_input_kj_mm",
    "radiograph": "width_px height_px pixel_mm indications",
}


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "<b>log.csv"
    write_power_log(simulate_arc(duration_s=10, current_a=100, voltage_v=10), path)
    return path


@pytest.fixture
def analyse(capsys):
    def run(*arguments):
        main([*map(str, arguments)])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def fail(analyse, capsys):
    def run(*arguments, status):
        with pytest.raises(SystemExit) as stop:
            analyse(*arguments)
        assert stop.value.code == status
        return capsys.readouterr()

    return run


def test_it_needs_no_data_folder_loads_no_heavy_library_and_goes_on_after_a_failure(log, tmp_path):
    environment = {**os.environ, "SEAMLINE_DATA_DIR": str(tmp_path / "data")}
    environment.pop("DJANGO_SETTINGS_MODULE", None)
    command = [sys.executable, "-X", "importtime", "-m", "seamline", "analyse", "missing.csv", log]

    done = subprocess.run(command, env=environment, capture_output=True, text=True)

    failed, analysed = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 1
    assert failed == {
        "file": "missing.csv",
        "error": "missing.csv cannot be opened: No such file or directory.",
    }
    assert (analysed["file"], analysed["kind"], analysed["simulated"]) == (str(log), "power", True)
    assert not (tmp_path / "data").exists()
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    heavy = {"scipy", "sklearn", "h5py", "pydicom", "openpyxl", "plotly", "celery", "django"}
    assert not imported & heavy


def test_each_kind_has_its_keys_and_all_share_one_plot(analyse, samples, log, tmp_path):
    names = "spectra/simulated/oil.npz", "scans/nde/Plate_Escan.nde", "radiographs/vlut_04.dcm"
    plot = tmp_path / "plot.html"

    lines = analyse(*(samples / name for name in names), log, "--speed-mm-s", 5, "--plot", plot)

    assert [line["kind"] for line in lines] == ["spectra", "scan", "radiograph", "power"]
    for line in lines:
        assert set(KEYS[line["kind"]].split()) <= set(line)
    (oil,) = lines[0]["indications"]
    assert (oil["start_mm"], oil["end_mm"]) == pytest.approx((65, 71), abs=1.5)
    page = plot.read_text(encoding="utf-8")
    assert page.count('class="plotly-graph-div"') == 5
    assert "&lt;b&gt;log.csv (simulated)" in page
    assert "<script src" not in page


def test_window_and_species_reach_the_fit(analyse, samples):
    path = samples / "spectra/simulated/sound-1.npz"

    (line,) = analyse(path, "--window", "470-480", "--species", "Ar II,Mn I", "--lines", "nist")

    assert set(line["participation"]) == {"Ar II", "Mn I"}


def test_process_and_speed_give_the_heat_input(analyse, log):
    (line,) = analyse(log, "--process", "TIG", "--speed-mm-s", "2,5")

    assert line["heat_input_kj_mm"] == pytest.approx(0.24, rel=0.02)


def test_what_a_file_lacks_is_asked_for_by_its_option(analyse, fail, tmp_path):
    (path := tmp_path / "log.csv").write_text("CH1,CH2\n" + "100,10\n" * 20)
    columns = "--columns", "current=1:A,voltage=2:V"

    for given, asked in (((), "Use --columns."), (columns, "Use --rate-hz.")):
        printed = fail(path, *given, status=1)
        assert "1 of 1 files failed" in printed.err
        assert json.loads(printed.out)["error"].endswith(asked)
    assert analyse(path, *columns, "--rate-hz", 10)[0]["energy_kj"] == pytest.approx(2)


def test_a_sensors_signal_takes_its_scale_factor(analyse, tmp_path):
    (path := tmp_path / "log.csv").write_text("voltage_V,current_V\n" + "10,1.5\n" * 20)

    (line,) = analyse(path, "--columns", "voltage=1:V,current=2:A:100", "--rate-hz", 10)

    assert line["energy_kj"] == pytest.approx(3)


def test_each_line_says_when_it_was_recorded_and_whether_it_counts(analyse, log, tmp_path):
    rows = "".join(f"2026-03-14T09:00:0{n}-05:00,0\n" for n in range(5))
    (idle := tmp_path / "idle.csv").write_text(f"Time,Power [W]\n{rows}")

    lines = analyse(idle, log)

    assert [(line["recorded_at"], line["inconclusive"]) for line in lines] == [
        ("2026-03-14T09:00:00-05:00", "The log shows no arc."),
        (None, ""),
    ]


def test_a_pattern_that_the_shell_left_is_expanded(analyse, log, tmp_path):
    (folder := tmp_path / "[cell 2]").mkdir()
    for name in ("b.csv", "a.csv", "c.txt"):
        (folder / name).write_bytes(log.read_bytes())

    lines = analyse(folder / "*.csv")

    assert [line["file"] for line in lines] == [str(folder / "a.csv"), str(folder / "b.csv")]


def test_letters_beyond_ascii_survive_an_ascii_locale(tmp_path):
    (path := tmp_path / "größe.csv").write_bytes("Zeit,Größe\n0,900\n500000,900\n".encode())
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    columns = "--columns", "time=1:µs,power=2:W"

    output = subprocess.check_output(
        [sys.executable, "-m", "seamline", "analyse", path, *columns], env=os.environ | locale
    )

    line = json.loads(output)
    assert (line["file"], line["energy_kj"]) == (str(path), pytest.approx(0.9))


@pytest.mark.parametrize(
    ("option", "value", "words"),
    [
        ("--process", "glue", "not a known welding process"),
        ("--speed-mm-s", "nan", "not a number above zero"),
        ("--window", "blue", "not a list of windows"),
        ("--species", "Kryptonite", "Kryptonite"),
        ("--model", "missing.npz", "There is no file"),
        ("--columns", "amps=1", "is not like current=2:A"),
        ("--plot", "recording.csv", "such as plot.html"),
    ],
)
def test_a_bad_option_fails_with_a_sentence(fail, log, option, value, words):
    assert words in fail(log, option, value, status=2).err


@pytest.fixture
def sound_logs(tmp_path):
    (folder := tmp_path / "sound").mkdir()
    for seed in range(3):
        write_power_log(simulate_arc(duration_s=10, seed=seed), folder / f"{seed}.csv")
    (folder / "notes.txt").write_text("Welded on Monday.")
    return folder


def test_files_are_judged_against_the_baseline_in_a_folder(analyse, sound_logs, tmp_path):
    paths = [tmp_path / "sound.csv", tmp_path / "hot.csv"]
    for path, current_a in zip(paths, (110, 150), strict=True):
        write_power_log(simulate_arc(duration_s=10, current_a=current_a, seed=9), path)

    sound, hot = analyse("--baseline", sound_logs, *paths)

    assert sound["baseline_distance"] < 1 < hot["baseline_distance"]
    assert (len(sound["indications"]), len(hot["indications"])) == (0, 1)
    assert sound["notes"][-1] == "Left out of it as unreadable: notes.txt."


def test_a_baseline_that_cannot_be_learned_fails_and_names_the_file(fail, sound_logs, log):
    (sound_logs / "1.csv").write_text("Current (A),Voltage (V)\n" + "100,10\n" * 50)

    error = json.loads(fail("--baseline", sound_logs, log, status=1).out)["error"]

    assert f"No baseline could be learned from {sound_logs}. 1.csv: The log has no time" in error
    assert error.endswith("Use --rate-hz.")
    assert "takes a folder" in fail("--baseline", log, log, status=2).err


def test_a_film_is_searched_and_the_given_scale_wins_over_its_own(analyse, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "film.dcm"
    film = simulate_radiograph([Flaw("pore", 20, 22)], rng=rng, length_mm=40, width_mm=20)
    write_radiograph(path, film)

    (own,), (given,) = analyse(path), analyse(path, "--pixel-mm", "0,15")

    starts_mm = [each["start_mm"] for line in (own, given) for each in line["indications"]]
    assert starts_mm == pytest.approx([20, 30], abs=0.4)
    assert (own["pixel_mm"], given["pixel_mm"]) == (0.1, 0.15)

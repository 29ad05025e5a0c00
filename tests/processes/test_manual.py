"""The manual's commands, run as written but for their paths, hosts and ports.

The REST examples are run by tests/inspections/api/test_manual.py.
"""

import json
import re
import shlex
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from acquisition.readers import open_measurement
from acquisition.simulators import arc, power, radiographs, scans
from tests.installation import PASSWORD, SEAMLINE, Installation
from tests.services import PATIENCE_S, eventually

pytestmark = pytest.mark.processes

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [block for page in pages for block in pattern.findall(page.read_text())]


def documented():
    """The arguments of each `seamline` command in the manual, by the command's name."""
    commands = {}
    for line in "".join(examples("sh")).replace("\\\n", "").splitlines():
        if found := re.match(r"(?:uv run )?seamline (.*)", line.replace("$(date +%F)", "today")):
            arguments = shlex.split(found[1], comments=True)
            commands.setdefault(arguments[0], []).append(arguments)
    return commands


def swapped(arguments, old, new):
    assert old in arguments
    return [str(new) if each == old else each for each in arguments]


def test_every_command_in_the_manual_is_run_below():
    files_only = {"train", "analyse"}
    shop = {"createsuperuser", "serve", "watch", "capture", "backup", "verify"}
    assert set(documented()) == {"demo", *files_only, *shop}


def test_the_commands_that_need_no_database(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arc.write_spectra(arc.simulate_arc(arc.CASES["oil"]), tmp_path / "arc.npz")
    power.write_power_log(power.simulate_arc(), tmp_path / "power.csv")
    film = radiographs.simulate_radiograph(rng=np.random.default_rng(0), length_mm=30)
    Image.fromarray(film.pixels).save(tmp_path / "film.tif")
    (tmp_path / "sound-welds").mkdir()
    for name in ("sound-welds/weld-1.npz", "weld-17.npz", "weld-18.npz"):
        shutil.copy(tmp_path / "arc.npz", tmp_path / name)
    scans.write_labelled_set(tmp_path, 10)
    scans.write_scan(tmp_path / "weld.nde", scans.simulate_seam(length_mm=10))
    commands = documented()

    with Installation(tmp_path) as shop:
        shop.output(*commands["train"][0])
        printed = "".join(shop.output(*arguments) for arguments in commands["analyse"])

    kinds = Counter(json.loads(line)["kind"] for line in printed.splitlines())
    assert kinds == {"spectra": 3, "power": 1, "scan": 1, "radiograph": 1}
    assert (tmp_path / "weld.html").exists()
    assert not shop.data.exists()


def test_the_notebook_examples_fit_a_window_and_use_a_baseline(tmp_path, capsys):
    arc.write_spectra(arc.simulate_arc(), tmp_path / "arc.npz")
    fitting, comparing = examples("python", [ROOT / "docs/commands.md"])
    sound = [arc.simulate_arc(seed=seed) for seed in range(2)]

    exec(fitting, {"path": tmp_path / "arc.npz"})
    exec(comparing, given := {"sound_recordings": sound, "spectra": arc.simulate_arc(seed=2)})

    assert "Ar II" in capsys.readouterr().out
    assert given["outcome"].summary["baseline_distance"] < 1


def test_a_scan_saved_as_the_manual_shows_can_be_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = {"numpy": np, "cube": np.ones((3, 31, 100))}

    exec(*examples("python", [ROOT / "docs/formats-scans.md"]), given)

    with open_measurement(tmp_path / "scan.npz") as scan:
        assert scan.groups[0].thickness_mm == 30


def test_the_commands_that_run_a_shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = documented()
    (watched := tmp_path / "watched").mkdir()
    power.write_power_log(power.simulate_arc(), watched / "log.csv")

    with Installation(tmp_path, XDG_DATA_HOME=str(tmp_path)) as shop:
        account = ("--noinput", "--username", "admin", "--email", "")
        shop.output(*commands["createsuperuser"][0], *account, DJANGO_SUPERUSER_PASSWORD=PASSWORD)
        shop.use_token(shop.output("token", "admin").strip())
        shop.serve(*SEAMLINE, *commands["serve"][0], "--port", str(shop.port))
        for kind, values in {
            "projects": {"code": "BRIDGE-7", "name": "Bridge"},
            "specimens": {"project": "BRIDGE-7", "code": "S1"},
            "welds": {"project": "BRIDGE-7", "specimen": "S1", "code": "W1"},
        }.items():
            shop.api.post(f"{kind}/", json=values).raise_for_status()

        shop.start(*SEAMLINE, *swapped(commands["watch"][0], "/mnt/inspection", watched))
        capture = swapped(commands["capture"][0], "https://seamline.example.com", shop.url)
        shop.output(*capture, "--simulate", SEAMLINE_TOKEN=shop.token)
        eventually(lambda: shop.api.get("uploads/").json()["count"] == 2)
        for arguments in (*commands["backup"], *commands["verify"]):
            shop.output(*arguments)

    assert (tmp_path / "seamline-today.zip").exists()


def test_the_demo_holds_the_papers_cases_and_leaves_real_data_alone(tmp_path):
    elsewhere = {"DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}
    with Installation(tmp_path, **elsewhere) as shop:
        shop.serve(*SEAMLINE, *documented()["demo"][0], "--port", str(shop.port))
        ended = re.compile("Every weld is analysed|Traceback")
        eventually(lambda: ended.search(shop.log.read_text()), 3 * PATIENCE_S)
        password = re.search(r"Password: +(\S+)", shop.log.read_text())[1]
        with closing(shop.sign_in("viewer", password)) as browser:
            rows = browser.get("/api/v1/export/indications.json").json()
            tour = re.findall(r'<a href="(.+?)">(.+?)</a>', browser.get("/tour/").text)
            pages = {words: browser.get(address) for address, words in tour}
            table = browser.get(pages["Do signals predict flaws?"].url, params="export=table.csv")

    def found(weld):
        return {row["defect"] or row["source"] for row in rows if row["weld"] == weld}

    assert found("T-01") == found("E-03") == set()
    assert found("T-04") == {"spectra"}
    assert found("T-02") == {"spectra", "clustered_porosity"}
    assert found("T-03") == {"spectra", "power", "lack_of_fusion"}
    assert found("T-05") == {"spectra", "power", "clustered_porosity"}
    assert len(found("R-01")) == 7
    assert found("E-01") == {"pore", "crack", "lack_of_fusion", "lack_of_penetration"}
    assert found("M-03") == found("M-08") == set()
    assert found("M-07") == {"spectra", "power", "clustered_porosity"}
    assert found("M-11") == {"spectra", "clustered_porosity"}
    assert len(pages) >= 20
    assert {page.status_code for page in pages.values()} == {200}
    assert "Current has been rising" in pages["A WPS that drifts"].text
    assert "stored,other,20.0,3,1,1,5," in table.text
    assert all(row["simulated"] for row in rows)
    assert [path.name for path in tmp_path.iterdir()] == ["log"]

"""What only a browser, or real processes, can show of the routes in."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from tests.acquisition.contents import power_log, stamped, unnamed_columns

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, dataTransfer }));
}"""


def test_dropped_file_is_mapped_and_a_second_drop_is_told(server, page):
    _, address = server.add_weld()
    page.goto(address)
    page.locator("[data-zone]").wait_for()
    page.get_by_text("Drop files here").wait_for()
    page.wait_for_timeout(500)  # For the drop zone's module to load.
    page.get_by_label("The next files are simulated").check()
    page.evaluate(DROP, ["logger.csv", unnamed_columns().decode()])
    expect(page.get_by_label("The next files are simulated")).not_to_be_checked()

    page.get_by_role("link", name="Map the columns").click()
    for column, meaning in (("Sample", "time s"), ("CH1", "current A"), ("CH2", "voltage V")):
        page.get_by_label(column, exact=True).select_option(meaning)
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("[data-recording=power]")).to_contain_text("Done")

    page.evaluate(DROP, ["copy.csv", unnamed_columns().decode()])
    expect(page.get_by_text("copy.csv is here already, as logger.csv")).to_be_visible()


def test_senders_who_race_with_the_same_bytes_make_one_upload(server, tmp_path):
    codes, _ = server.add_weld()
    (path := tmp_path / "log.csv").write_bytes(power_log())

    with ThreadPoolExecutor(6) as pool:
        receipts = list(pool.map(lambda _: server.upload(path, codes), range(6)))

    assert len({receipt["id"] for receipt in receipts}) == 1
    assert sorted(receipt["duplicate"] for receipt in receipts) == [False] + [True] * 5


def test_capture_shows_live_and_a_killed_one_is_sent_later(server, page, tmp_path):
    codes, address = server.add_weld()
    token = server.api.headers["Authorization"].split()[1]
    command = [sys.executable, "-m", "seamline", "capture", "--server", server.url]
    command += ["--spool", tmp_path]
    environment = server.environment | {"SEAMLINE_TOKEN": token}
    page.goto(address)

    names = [f"--{name}={code}" for name, code in codes.items()]
    with subprocess.Popen([*command, *names, "--simulate"], env=environment) as capture:
        try:
            expect(page.locator("[data-live] .legend")).to_contain_text("Ar II")
        finally:
            capture.kill()
    expect(page.locator("[data-live]")).to_contain_text("No data from the capture")
    subprocess.run([*command, "--send"], env=environment, check=True)

    expect(page.locator("[data-recording=spectra]")).to_contain_text("Simulated")
    expect(page.locator("[data-live]")).to_be_hidden()
    assert not list(tmp_path.iterdir())


def test_dropped_folder_gives_a_recording_for_each_subfolder(server, page, tmp_path):
    for folder, level in (("root", 100), ("cap", 200), ("cap/@eaDir", 300)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "dark.txt").write_bytes(stamped(level / 100, 0))
        for second in range(3):
            (tmp_path / folder / f"{second}.txt").write_bytes(stamped(level + second, second))
    codes, address = server.add_weld()
    page.goto(address)
    expect(page.get_by_text("Drop files here")).to_be_visible()
    page.wait_for_timeout(500)  # For the drop zone's module to load.

    # Only the browser itself can make a drop that holds a folder.
    session = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": dragged})

    names = page.locator("[data-recording=spectra]").get_by_role("heading")
    expect(names).to_have_text(["0.txt and 2 more"] * 2)
    frames = server.api.get("uploads/", params=codes | {"name": "0.txt"}).json()
    assert frames["count"] == 2

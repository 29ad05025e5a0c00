"""Whatever happens, an accepted upload ends done once, or failed with a reason."""

import re
import signal
import socket

import httpx
import psutil
import psycopg
import pytest
from celery import Celery

from tests.installation import power_log
from tests.services import eventually

pytestmark = pytest.mark.processes


def kill(process):
    process.kill()
    process.wait()


def test_a_run_outlives_its_killed_worker(shop):
    upload = shop.upload(shop.add_weld(), "hangs-once_killed.csv")
    child = shop.wait_for_trap("hangs-once_killed.csv")
    [leftover] = [path for path in shop.data.glob("scratch/*/file") if path.is_file()]

    kill(shop.worker)

    eventually(lambda: shop.has_ended(child))
    shop.bring_up()
    shop.assert_done_once(upload)
    assert shop.attempts("run", "hangs-once_killed.csv") >= 2
    eventually(lambda: not leftover.exists())


def test_the_embedded_server_does_not_wait_for_leases_when_it_restarts(embedded):
    embedded.stop()
    embedded.bring_up(SEAMLINE_JOB_LEASE_S="3600")
    upload = embedded.upload(embedded.add_weld(), "hangs-once_leased.csv")
    embedded.wait_for_trap("hangs-once_leased.csv")

    kill(embedded.server)
    embedded.bring_up()

    embedded.assert_done_once(upload)


def test_two_embedded_servers_cannot_share_a_data_folder(embedded):
    second = embedded.run("serve", "--port", 0)

    assert second.returncode == 1
    assert second.stderr.startswith("CommandError: A Seamline server is already using")


@pytest.mark.parametrize("path", ["/health/", "/login/", "/api/v1/export/welds.csv"])
def test_a_monitor_that_asks_for_headers_only_can_ask_again(embedded, path):
    embedded.api.head(embedded.url + path)

    assert embedded.api.get("welds/").status_code == 200


def test_a_taken_port_is_named(production):
    second = production.run("serve", "--port", production.port)

    assert second.returncode == 1
    assert second.stderr.startswith(f"CommandError: Port {production.port} on 127.0.0.1")


def test_a_killed_web_server_costs_a_run_nothing(production):
    upload = production.upload(production.add_weld(), "waits_web.csv")
    production.wait_for_trap("waits_web.csv")

    kill(production.server)
    production.open_gate("waits_web.csv")
    production.bring_up()

    production.assert_done_once(upload)


def test_a_server_killed_in_mid_upload_keeps_nothing_of_it(shop):
    weld, content = shop.add_weld(), power_log(seconds=5000)
    request = shop.api.build_request(
        "POST", "uploads/", data=weld, files={"file": ("a.csv", content)}
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    with socket.create_connection(("127.0.0.1", shop.port)) as sender:
        sender.sendall(f"POST /api/v1/uploads/ HTTP/1.1\r\n{head}\r\n".encode())
        sender.sendall(request.read()[:-1000])
        kill(shop.server)
    shop.bring_up()

    assert shop.api.get("uploads/", params=weld).json()["results"] == []
    shop.assert_done_once(shop.upload(weld, "a.csv", content))


def test_an_upload_is_safe_the_moment_it_is_accepted(shop):
    upload = shop.upload(shop.add_weld())

    kill(shop.server)
    shop.bring_up()

    shop.assert_done_once(upload)


def test_a_job_that_dies_while_it_stores_leaves_no_half_result(shop):
    upload = shop.upload(shop.add_weld(), "dies-storing_once.csv")

    shop.assert_done_once(upload)
    assert shop.attempts("run", "dies-storing_once.csv") >= 2


def test_ctrl_c_puts_a_run_back_without_counting_the_attempt(shop):
    upload = shop.upload(shop.add_weld(), "waits_stopped.csv")
    child = shop.wait_for_trap("waits_stopped.csv")
    logged = len(shop.log.read_text())

    shop.worker.send_signal(signal.SIGINT)

    assert shop.worker.wait(60) == 0
    assert shop.has_ended(child)
    assert shop.log.read_text()[logged:] == ""
    assert shop.attempts("run", "waits_stopped.csv") == 0
    if not shop.is_embedded:
        assert "No worker is running" in shop.sign_in().get("/status/worker-notice/").text
    shop.open_gate("waits_stopped.csv")
    shop.bring_up()
    shop.assert_done_once(upload)
    assert shop.sign_in().get("/status/worker-notice/").text == ""


def test_an_upload_while_redis_is_down_is_read_later(production, redis):
    weld = production.add_weld()
    redis.stop()

    upload = production.upload(weld)

    assert production.state(upload)["status"] == "queued"
    assert production.api.get(f"{production.url}/health/").json()["broker"]["ok"] is False
    redis.start()
    production.assert_done_once(upload)


def test_emptying_redis_loses_nothing(production, redis):
    weld = production.add_weld()
    running = production.upload(weld, "waits_emptied.csv")
    production.wait_for_trap("waits_emptied.csv")
    waiting = production.upload(weld)
    assert redis.client().llen("analysis") > 0

    redis.client().flushall()
    production.open_gate("waits_emptied.csv")

    production.assert_done_once(running)
    production.assert_done_once(waiting)


def test_a_task_delivered_twice_runs_once(production, redis):
    second = production.start_worker()
    upload = production.upload(production.add_weld(), "waits_twice.csv")
    production.wait_for_trap("waits_twice.csv")
    [(run,)] = production.query("SELECT max(id) FROM inspections_run")

    with Celery(broker=redis.url, set_as_current=False, fixups=[]) as sender:
        for task, pk in [("acquisition.read_upload", upload), ("analysis.analyse_run", run)] * 2:
            sender.send_task(task, [pk], queue="analysis")
    eventually(lambda: redis.client().llen("analysis") == 0)
    production.open_gate("waits_twice.csv")

    production.assert_done_once(upload)
    assert len(production.sprung("waits_twice.csv")) == 1
    second.terminate()
    second.wait()


def test_work_goes_on_after_the_database_restarts(production, postgres):
    weld = production.add_weld()
    upload = production.upload(weld, "waits_database.csv")
    production.wait_for_trap("waits_database.csv")

    postgres.stop()
    production.open_gate("waits_database.csv")
    eventually(lambda: "attempt 1: the database did not answer" in production.log.read_text())
    assert httpx.get(f"{production.url}/health/").json() == {"status": "down"}
    postgres.start()

    production.assert_done_once(upload)
    production.assert_done_once(production.upload(weld, "after.csv"))
    assert postgres.password not in production.log.read_text()


def freeze_with_the_jobs_row_locked(shop):
    """The worst moment: while it renews a lease. A lock on the table makes that moment last."""
    worker, url = psutil.Process(shop.worker.pid), shop.environment["DATABASE_URL"]
    with psycopg.connect(url) as connection:
        connection.execute("LOCK inspections_run IN SHARE MODE")
        renewing = "wait_event_type = 'Lock' AND query LIKE 'UPDATE%lease_until%'"
        eventually(lambda: shop.query(f"SELECT 1 FROM pg_stat_activity WHERE {renewing}"))
        worker.suspend()
        eventually(lambda: worker.status() == psutil.STATUS_STOPPED)


def test_a_frozen_worker_cannot_store_a_run_that_another_took_over(production):
    upload = production.upload(production.add_weld(), "waits_frozen.csv")
    child = production.wait_for_trap("waits_frozen.csv")
    frozen = production.worker
    try:
        freeze_with_the_jobs_row_locked(production)
        production.worker = production.start_worker()
        eventually(lambda: len(production.sprung("waits_frozen.csv")) == 2)
        production.open_gate("waits_frozen.csv")
        eventually(lambda: production.has_ended(child))
    finally:
        kill(frozen)
        production.open_gate("waits_frozen.csv")  # Or a failure here would block later tests.

    production.assert_done_once(upload)


def test_a_file_that_always_crashes_stops_after_five_attempts(shop):
    weld = shop.add_weld()
    bad, good = shop.upload(weld, "crashes_always.csv"), shop.upload(weld)

    state = shop.ending(bad)

    assert state["status"] == "failed"
    assert "5 attempts" in state["error"]
    assert "crashed" in state["error"]
    assert len(shop.sprung("crashes_always.csv")) == 5
    shop.assert_done_once(good)

    browser = shop.sign_in()
    [(weld_id,)] = shop.query(f"SELECT weld_id FROM inspections_upload WHERE id = {bad}")
    button = re.search(
        r'action="([^"]*again[^"]*)"', browser.get(f"/welds/{weld_id}/uploads/list/").text
    )
    browser.post(button[1])
    eventually(lambda: len(shop.sprung("crashes_always.csv")) == 10)


def test_files_that_hang_hold_up_nothing_else(shop):
    weld, names = shop.add_weld(), ["hangs_first.csv", "hangs_second.csv"][: 1 + shop.is_embedded]
    hanging = [shop.upload(weld, name) for name in names]  # One for each of the worker's slots.
    for name in names:
        shop.wait_for_trap(name)

    shop.assert_done_once(shop.upload(weld))

    assert {shop.state(upload)["status"] for upload in hanging} == {"running"}
    assert {shop.attempts("upload", name) for name in names} == {1}
    assert shop.sign_in().get("/").status_code == 200

    # Under a short limit, they then use up their attempts.
    shop.worker.terminate()
    shop.worker.wait()
    shop.bring_up(SEAMLINE_JOB_SILENCE_S="1")
    for upload, name in zip(hanging, names, strict=True):
        assert "5 attempts. The last time, it made no progress" in shop.ending(upload)["error"]
        assert all(map(shop.has_ended, shop.sprung(name)))
    shop.stop()


def test_an_unexpected_error_ends_as_failed_with_a_reason(shop):
    state = shop.ending(shop.upload(shop.add_weld(), "raises_error.csv"))

    assert state["status"] == "failed"
    assert "ZeroDivisionError" in state["error"]
    assert "Traceback" in shop.log.read_text()


def test_a_process_takes_another_job_only_after_one_that_ended_well(production):
    def process_that_read(name, content=None):
        production.open_gate(name)
        production.ending(production.upload(production.add_weld(), name, content))
        return production.sprung(name)[0]

    first = process_that_read("waits-reading_first.csv")
    refusing = process_that_read("waits-reading_refused.csv", b"No log at all")
    swollen = process_that_read("swells_once.csv")
    killed = process_that_read("waits-reading_killed.csv")
    psutil.Process(killed).kill()
    eventually(lambda: not psutil.pid_exists(killed))
    last = process_that_read("waits-reading_last.csv")

    assert first == refusing
    assert len({refusing, swollen, killed, last}) == 4
    assert production.has_ended(refusing)
    assert production.has_ended(swollen)
    assert production.attempts("upload", "waits-reading_last.csv") == 1


def test_the_embedded_server_analyses_what_it_has_read_without_the_sweeper(embedded):
    embedded.stop()
    embedded.bring_up(REPEAT_EVERY_S="3600")

    embedded.assert_done_once(embedded.upload(embedded.add_weld()))
    embedded.stop()


def test_an_import_never_holds_up_an_analysis(production):
    weld = production.add_weld()
    register = {"file": ("waits_import.csv", b"Specimen,Weld\nS1,W2\n")}
    sent = production.api.post("registers/", data={"project": weld["project"]}, files=register)
    production.wait_for_trap("waits_import.csv")

    production.assert_done_once(production.upload(weld))

    assert production.api.get(f"registers/{sent.json()['id']}/").json()["status"] == "running"
    production.open_gate("waits_import.csv")


def test_training_never_holds_up_an_analysis(shop):
    weld = shop.add_weld()
    queue_training = f"""
from inspections.workflow import jobs
project = Project.objects.get(code={weld["project"]!r})
for name in ("waits_training", "waits_training-2", "waits_training-3"):
    jobs.submit(TrainedModel.objects.create(project=project, name=name))
"""
    shop.output("shell", "--command", queue_training)
    shop.wait_for_trap("waits_training")

    shop.assert_done_once(shop.upload(weld))

    states = shop.query("SELECT status FROM inspections_trainedmodel ORDER BY id")
    assert states == [("running",), ("queued",), ("queued",)]


def test_jobs_also_run_in_spawned_processes_as_on_windows_and_macos(embedded):
    embedded.stop()
    embedded.bring_up(START_METHOD="spawn")

    embedded.assert_done_once(embedded.upload(embedded.add_weld()))

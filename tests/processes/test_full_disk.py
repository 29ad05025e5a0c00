"""A data folder on a small disk of its own, which the tests fill to the last byte."""

import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest

from tests.installation import power_log
from tests.services import eventually, lacking

pytestmark = pytest.mark.processes


@pytest.fixture(params=["embedded", "production"])
def shop(request, shops):
    settings = {}
    if request.param == "production":
        postgres, redis = map(request.getfixturevalue, ["postgres", "redis"])
        settings = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    shop = shops(**settings)
    shop.data.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", shop.data]
    if subprocess.run(mount, capture_output=True).returncode:
        lacking("Mounting a small disk needs root, on Linux.")
    try:
        with shop:
            shop.set_up()
            shop.bring_up()
            yield shop
            print(shop.log.read_text()[-8000:])
    finally:
        subprocess.run(["umount", "--lazy", shop.data], check=True)


@contextmanager
def full(folder):
    ballast = folder / "ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**16))
    try:
        yield
    finally:
        ballast.unlink()


def test_a_full_disk_refuses_uploads_stops_runs_and_loses_nothing(shop):
    weld, content = shop.add_weld(), power_log()
    caught = shop.upload(weld, "waits_full.csv", content)
    child = shop.wait_for_trap("waits_full.csv")

    with full(shop.data):
        refusal = shop.send(weld, "refused.csv")
        assert refusal.status_code == 507
        assert "disk is full" in refusal.json()["detail"]
        assert httpx.get(f"{shop.url}/health/").status_code == 503
        shop.open_gate("waits_full.csv")
        eventually(lambda: shop.has_ended(child))

    # If even its failure could not be written down, the run has had another attempt by itself.
    state = shop.ending(caught)
    if state["status"] == "failed" or not shop.is_embedded:
        assert "disk is full" in state["error"]
        [recording] = state["recording_ids"]
        assert shop.sign_in().post(f"/recordings/{recording}/analyse/").status_code < 400
    assert shop.ending(caught)["status"] == "done"
    shop.assert_done_once(shop.upload(weld, "refused.csv"))
    assert len(shop.api.get("uploads/", params=weld).json()["results"]) == 2
    assert "All are as they were" in shop.output("verify")

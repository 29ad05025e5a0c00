import errno
import hashlib
import io
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from acquisition.ingest import spooling
from acquisition.tasks import read_upload
from analysis.jobs.runner import run_job
from inspections.models import Membership, Recording, Role, Run, Upload
from inspections.storage import files
from inspections.storage.measurements import MeasurementError
from tests.acquisition.contents import power_log
from tests.factories import WeldFactory, member


def state(api, response):
    return api.get(f"/api/v1/uploads/{response.json()['id']}/").json()


def test_upload_is_done_only_once_it_is_analysed(api, post, work, weld):
    response = post(power_log(), speed_mm_s=5, start_mm=12)
    assert (response.status_code, response.json()["status"]) == (202, "queued")
    assert response.json()["sha256"] == hashlib.sha256(power_log()).hexdigest()

    read_upload(response.json()["id"])
    assert state(api, response)["status"] == "running"
    work()

    recording = weld.recordings.get()
    assert state(api, response)["status"] == "done"
    assert state(api, response)["recording_ids"] == [recording.pk]
    assert (recording.kind, recording.speed_mm_s, recording.start_mm) == ("power", 5, 12)
    assert recording.result.summary["arc_energy_kj_mm"] == pytest.approx(0.2, rel=0.03)


def test_failed_analysis_shows_as_a_failed_upload_until_it_is_sent_again(api, post):
    def fail(run, progress):
        raise MeasurementError("No arc.")

    response = post(power_log())
    read_upload(response.json()["id"])
    run_job(Run, Run.objects.get().pk, fail)

    assert (state(api, response)["status"], state(api, response)["error"]) == ("failed", "No arc.")

    assert post(power_log()).json()["status"] == "running"


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02 not a measurement"])
def test_unreadable_file_is_kept_and_says_why(api, post, work, content):
    response = post(content, name="odd.bin")
    work()

    assert state(api, response)["status"] == "failed"
    assert state(api, response)["error"].startswith("odd.bin: ")
    assert files.local_path(Upload.objects.get().file).read_bytes() == content


def test_sending_a_file_again_with_its_rate_answers_it(api, post, work, weld):
    first = post(power_log(timed=False))
    work()
    assert (state(api, first)["status"], state(api, first)["need"]) == ("needs_input", "rate_hz")

    second = post(power_log(timed=False), rate_hz=25)
    work()

    assert second.json()["id"] == first.json()["id"]
    assert state(api, first)["status"] == "done"
    assert weld.recordings.get().result.summary["arc_time_s"] == pytest.approx(2, abs=0.05)


def test_same_bytes_twice_make_one_recording_and_the_sender_is_told(post, work):
    first = post(power_log())
    work()
    second = post(power_log(), name="copy.csv", speed_mm_s=7)
    work()

    assert (first.json()["duplicate"], second.json()["duplicate"]) == (False, True)
    assert "as log.csv" in second.json()["notice"]
    assert "not applied" in second.json()["notice"]
    assert Recording.objects.get().speed_mm_s is None


def test_same_bytes_on_another_weld_are_another_recording(post, work, weld):
    other = WeldFactory(project=weld.project, specimen=weld.specimen)
    post(power_log())
    assert not post(power_log(), weld=other.code).json()["duplicate"]
    work()
    assert Recording.objects.count() == 2


def test_sender_can_say_that_a_file_is_simulated(post, work, weld):
    post(power_log(), simulated="true")
    work()
    weld.refresh_from_db()
    assert weld.simulated


def test_file_without_a_weld_waits_in_the_inbox(api, post, work):
    response = post(power_log(), specimen="", weld="")
    work()
    assert (state(api, response)["status"], state(api, response)["need"]) == ("needs_input", "weld")


@pytest.mark.parametrize(
    "values",
    [
        {"weld": "nowhere"},
        {"weld": ""},
        {"project": "nowhere"},
        {"speed_mm_s": "0"},
        {"speed_mm_s": "nan"},
        {"rate_hz": "-1"},
        {"start_mm": "inf"},
        {"speed": "5"},
        {"file": [SimpleUploadedFile("a", b"a"), SimpleUploadedFile("b", b"b")]},
    ],
    ids=str,
)
def test_bad_field_is_refused_by_name(post, values, settings):
    response = post(power_log(), **values)

    assert (response.status_code, list(response.json())) == (400, list(values))
    assert not Upload.objects.exists()
    assert not list(settings.SCRATCH_DIR.iterdir())


def test_only_an_operator_of_the_project_can_send(post, api, operator):
    foreign = WeldFactory()
    codes = {"project": foreign.project.code, "specimen": "", "weld": foreign.code}
    assert post(power_log(), **codes).status_code == 400
    Membership.objects.create(project=foreign.project, user=operator, role=Role.VIEWER)
    assert post(power_log(), **codes).status_code == 403
    assert Client().post("/api/v1/uploads/").status_code == 401
    assert not Upload.objects.exists()


def test_file_over_the_limit_is_refused(post, settings):
    settings.MAX_UPLOAD_BYTES = 1000
    response = post(bytes(2 * 2**20))
    assert response.status_code == 413
    assert "larger than the limit" in response.json()["detail"]


def test_full_disk_is_refused_before_anything_is_written(post, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=10)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    response = post(power_log())
    assert response.status_code == 507
    assert "disk is full" in response.json()["detail"]


def test_disk_that_fills_during_the_upload_leaves_nothing_behind(post, monkeypatch, settings):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spooling.Spooler, "receive_data_chunk", full)

    assert post(power_log()).status_code == 507
    assert not Upload.objects.exists()
    assert not list(settings.SCRATCH_DIR.iterdir())


def test_list_filters_by_status_and_shows_only_own_projects(api, drop):
    drop({"good.csv": power_log(), "bad.csv": b""})
    drop({"foreign.csv": b""}, to=WeldFactory())

    def names(query):
        return [row["name"] for row in api.get(f"/api/v1/uploads/{query}").json()["results"]]

    assert names("") == ["good.csv", "bad.csv"]
    assert names("?status=failed") == ["bad.csv"]
    assert names("?status=done&updated_since=2020-01-01") == ["good.csv"]
    assert api.get("/api/v1/uploads/?state=done").status_code == 400


@pytest.mark.parametrize("count", [1, 6])
def test_list_takes_the_same_queries_at_any_length(api, drop, count, django_assert_num_queries):
    drop({f"{index}.csv": power_log(current=100 + index) for index in range(count)})
    api.get("/api/v1/uploads/")
    with django_assert_num_queries(6):
        assert api.get("/api/v1/uploads/").json()["count"] == count


@pytest.mark.parametrize(
    ("path", "role", "status"),
    [
        ("/api/v1/uploads/", None, 401),
        ("/api/v1/uploads/", Role.VIEWER, 403),
        ("/login/", None, 302),
        ("/login/", Role.VIEWER, 403),
    ],
)
def test_large_body_is_not_read_unless_an_operator_sends_it(weld, path, role, status):
    client = Client(enforce_csrf_checks=True)
    client.get("/login/")  # With this cookie, the check of the CSRF token reads the whole body.
    if role:
        client.force_login(member(weld.project, role))

    response = client.post(path, {"file": io.BytesIO(bytes(3 * 2**20))})

    assert response.status_code == status
    assert not response.wsgi_request._read_started

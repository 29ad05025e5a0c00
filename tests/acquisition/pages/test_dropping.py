from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from inspections.models import Role, Upload
from tests.acquisition.contents import power_log
from tests.factories import WeldFactory, member


def send(client, weld, *contents, name="log.csv", **values):
    files = [SimpleUploadedFile(name, content) for content in contents]
    return client.post(
        reverse("acquisition:drop_on_weld", args=[weld.pk]), {"file": files, **values}
    )


def test_many_files_are_dropped_at_once(client, operator, weld, work):
    response = send(client, weld, power_log(), power_log(current=120), power_log(), simulated="on")
    work()

    assert response.json() == {"notices": ["log.csv is here already. Nothing was added."]}
    assert [each.simulated for each in weld.recordings.all()] == [True, True]


def test_too_many_files_are_refused_with_the_limit(client, operator, weld, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 2
    response = send(client, weld, b"1", b"2", b"3")
    assert response.json() == {"detail": "Send at most 2 files together."}
    assert not Upload.objects.exists()


def test_drop_needs_the_csrf_token(operator, weld):
    client = Client(enforce_csrf_checks=True)
    client.force_login(operator)
    assert send(client, weld, power_log()).status_code == 403
    client.get(weld.get_absolute_url())
    token = client.cookies["csrftoken"].value
    assert send(client, weld, power_log(), csrfmiddlewaretoken=token).status_code == 202


def test_viewer_sees_no_drop_zone_and_cannot_drop(client, weld):
    client.force_login(member(weld.project, Role.VIEWER))
    assert "Drop files" not in client.get(reverse("acquisition:weld_uploads", args=[weld.pk])).text
    assert send(client, weld, power_log()).status_code == 403


def test_original_is_a_download_for_members_only(client, operator, weld, drop):
    page = b"<html><script>alert(1)</script>"
    (upload,) = drop({'a"\r\n<b>.html': page})
    Upload.objects.update(created_by=operator)  # It might be a table, and so is its sender's.
    url = reverse("acquisition:original", args=[upload.pk])

    response = client.get(url)
    assert response.getvalue() == page
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"].startswith("attachment;")
    assert "<b>" not in client.get(reverse("acquisition:upload_list", args=[weld.pk])).text
    client.force_login(member(WeldFactory().project))
    assert client.get(url).status_code == 404

"""A laboratory's table may cover several customers. A project gets its own rows, and no others."""

import csv
import hashlib
import io
import zipfile

import pytest
from django.urls import reverse
from pypdf import PdfReader

from acquisition.ingest import edit_recording, intake, stopped_uploads
from inspections.accounts.tokens import issue_token
from inspections.models import AuditEvent, Role
from inspections.reports.dossier import dossier_chunks
from tests.acquisition.readers.tabular import workbook
from tests.factories import ProjectFactory, WeldFactory, member

HEADER = ["job", "weld", "from", "to", "code", "result", "remark"]
SECRETS = ("RIVAL", "X-99", "Reactor", "777.5")


def table(*rows):
    return "\n".join(",".join(map(str, row)) for row in [HEADER, *rows]).encode()


def own_row(weld, job=None):
    return [weld.project.code if job is None else job, weld.code, 10, 14, 2011, "accept", "Ours"]


def foreign_row(job="RIVAL", weld="X-99"):
    return [job, weld, 777.5, 780, 100, "reject", "Reactor"]


def dossier_of(project):
    archive = zipfile.ZipFile(io.BytesIO(b"".join(dossier_chunks("P", project.welds.all()))))
    return {name: archive.read(name) for name in archive.namelist()}


def text_of(pdf):
    return " ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages)


def all_that_a_viewer_gets(client, weld):
    viewer = member(weld.project, Role.VIEWER)
    client.force_login(viewer)
    token = {"Authorization": f"Bearer {issue_token(viewer, 'reports')}"}
    addresses = [
        *(f"/api/v1/{name}/" for name in ("uploads", "recordings", "runs", "indications")),
        *(f"/welds/{weld.pk}/{part}/" for part in ("history", "uploads/list", "findings")),
        *(f"/uploads/{each.pk}/original/" for each in weld.project.uploads.all()),
    ]
    got = [client.get(address, headers=token).getvalue() for address in addresses]
    texts = [each.decode(errors="replace") for each in got]
    for name, content in dossier_of(weld.project).items():
        assert not content.startswith(b"PK"), name
        texts.append(text_of(content) if name.endswith(".pdf") else content.decode())
    events = AuditEvent.objects.filter(project=weld.project).values("summary", "changes")
    return " ".join([*texts, str(list(events))])


CASES = {
    "unknown weld": lambda weld: table(own_row(weld, ""), foreign_row("")),
    "another project": lambda weld: table(own_row(weld), foreign_row(weld=weld.code)),
    "unknown job": lambda weld: table(own_row(weld), foreign_row("RIVAL 2", weld.code)),
    "another sheet": lambda weld: workbook(
        Ours=[HEADER, own_row(weld), own_row(weld)], RIVAL=[HEADER, foreign_row()]
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_no_route_shows_another_jobs_rows(client, drop, weld, case):
    ProjectFactory(code="RIVAL")
    drop({"lab.csv": CASES[case](weld)})

    got = all_that_a_viewer_gets(client, weld)

    assert "Ours" in got
    assert [secret for secret in SECRETS if secret in got] == []


@pytest.mark.parametrize("column", [2, 3, 4, 5])
def test_table_that_cannot_be_read_is_kept_from_the_project_too(client, drop, weld, column):
    spoilt = foreign_row()
    spoilt[column] = "Reactor"
    (upload,) = drop({"lab.csv": table(own_row(weld), spoilt)})

    got = all_that_a_viewer_gets(client, weld)

    assert upload.status == "failed"
    assert f"Line 3, column “{HEADER[column]}”" in upload.error
    assert [secret for secret in SECRETS if secret in got] == []


def zipped(*contents):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number}.csv", content)
    return file.getvalue()


UNRECOGNISED = {
    "power cut": lambda content: content.replace(b"Ours", b"O\0\0rs"),
    "open quotation": lambda content: content.replace(b"Ours", b'"Ours'),
    "unknown heading": lambda content: content.replace(b"weld,", b"svets,", 1),
    "only words": lambda _: b"jobb,svets,utfall\nOurs,A,bra\nRIVAL,B,fel\n",
    "cut-off workbook": lambda _: workbook(All=[HEADER, foreign_row()])[:-30],
    "old workbook": lambda content: b"\xd0\xcf\x11\xe0" + content,
    "two in a zip": lambda content: zipped(content, content),
}


@pytest.mark.parametrize("case", UNRECOGNISED)
def test_table_that_is_not_recognised_is_kept_from_the_project(client, drop, weld, case):
    (upload,) = drop({"lab.csv": UNRECOGNISED[case](table(own_row(weld), foreign_row()))})

    got = all_that_a_viewer_gets(client, weld) + str(upload.need_context)

    assert upload.status == "failed"
    assert client.get(f"/uploads/{upload.pk}/original/").status_code == 403
    assert [secret for secret in SECRETS if secret in got] == []


def test_table_that_was_abandoned_unread_stays_private(operator, weld):
    content = io.BytesIO(table(own_row(weld), foreign_row()))
    upload = intake.receive(content, "lab.csv", weld=weld, user=operator).upload

    stopped_uploads.abandon([upload], "A longer version has come.")

    upload.refresh_from_db()
    assert (upload.status, upload.is_private) == ("failed", True)


def test_only_its_sender_shares_an_unknown_table_by_keeping_it(operator, work, weld):
    for user, is_private in ((member(weld.project, Role.INSPECTOR), True), (operator, False)):
        content = io.BytesIO(f"wire,batch,maker\nER70S,A,{user}\nER308,B,\n".encode())
        upload = intake.receive(content, "wires.csv", weld=weld, user=operator).upload
        work()

        stopped_uploads.keep_as_attachment(upload, user)

        assert upload.attachments.get().is_private == is_private


def test_question_about_the_decimal_mark_quotes_no_cell(drop, weld):
    content = table(own_row(weld), foreign_row()).replace(b"777.5", b'"777,500"')

    (upload,) = drop({"lab.csv": content})

    assert upload.need == "decimal"
    assert "Line 3, column “from” holds a number like 1,234" in upload.error


def test_rows_moved_to_another_project_take_no_others_along(client, drop, work, weld, admin_user):
    foreign = WeldFactory()
    WeldFactory(project=weld.project, code="X-99")
    drop({"lab.csv": table(own_row(weld, ""), foreign_row(""))})

    edit_recording.move(weld.recordings.get(), admin_user, foreign, "Wrong job")
    work()

    got = all_that_a_viewer_gets(client, foreign)
    assert "Ours" in got
    assert [secret for secret in SECRETS if secret in got] == []


def test_dossier_has_an_extract_under_its_own_checksum_and_names_the_originals(drop, weld):
    (upload,) = drop({"lab.csv": CASES["unknown weld"](weld)})

    dossier = dossier_of(weld.project)

    listed = csv.DictReader(io.StringIO(dossier["contents.csv"].decode("utf-8-sig")))
    (entry,) = (each for each in listed if each["original_name"] == "lab.csv")
    extract = dossier[entry["path"]]
    assert upload.file_id in entry["note"]
    assert f"{hashlib.sha256(extract).hexdigest()}  {entry['path']}" in str(dossier["SHA256SUMS"])
    (again,) = drop({"extract.csv": extract})
    assert (again.status, weld.recordings.count()) == ("done", 1)


def test_table_of_one_project_alone_stays_whole(drop, weld):
    content = table(own_row(weld, "Order 4711"))
    drop({"lab.csv": content})
    assert content in dossier_of(weld.project).values()


def test_a_long_tables_further_welds_are_analysed_in_bulk(drop, weld, monkeypatch):
    monkeypatch.setattr("acquisition.ingest.reading.film_results.PROMPT_WELDS", 1)
    other = WeldFactory(project=weld.project, specimen=weld.specimen)

    drop({"results.csv": table(own_row(weld), own_row(other))})

    runs = [each.recordings.get().result for each in (weld, other)]
    assert [run.own_queue for run in runs] == ["analysis", "bulk"]


def test_sender_can_download_what_they_sent(client, operator, work, weld):
    content = CASES["unknown weld"](weld)
    upload = intake.receive(io.BytesIO(content), "lab.csv", weld=weld, user=operator).upload
    work()
    assert client.get(reverse("acquisition:original", args=[upload.pk])).getvalue() == content


def test_jobs_under_the_laboratorys_numbers_are_asked_about(client, operator, drop, work, weld):
    (upload,) = drop({"lab.csv": table(own_row(weld, 4711), foreign_row(4712, weld.code))})
    url, answer = (
        reverse("acquisition:question", args=[upload.pk]),
        {"job_0": "own", "job_1": "other"},
    )
    assert (upload.need, weld.recordings.count()) == ("jobs", 0)
    assert client.post(url, answer).status_code == 403

    client.force_login(member(weld.project, Role.INSPECTOR))
    client.post(url, answer)
    work()

    assert [each.iso_code for each in weld.indications.all()] == ["2011"]
    assert not weld.uploads.waiting().exists()


def test_table_of_another_project_alone_does_not_vanish(drop, weld, manager):
    ProjectFactory(code="RIVAL")
    (upload,) = drop({"lab.csv": table(foreign_row(weld=weld.code))})
    assert (upload.need, weld.recordings.count()) == ("jobs", 0)
    stopped_uploads.set_aside(upload, manager, "Not ours")
    assert not weld.uploads.waiting().exists()

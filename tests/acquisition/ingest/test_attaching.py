import io
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import ExifTags, Image

from inspections.evidence.obstacles import obstacles
from inspections.evidence.snapshot import Evidence
from inspections.models import Attachment, Role
from inspections.workflow import editing, requirements
from tests.factories import ProcedureFactory, WelderFactory, analysed, decide, examine, member

PDF = b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n%%EOF"
GREY = np.random.default_rng(0).integers(60, 200, (60, 300), np.uint8)


def picture(pixels, file_format="JPEG", **tags):
    exif = Image.Exif()
    exif.update({getattr(ExifTags.Base, name): value for name, value in tags.items()})
    Image.fromarray(pixels).save(buffer := io.BytesIO(), file_format, exif=exif)
    return buffer.getvalue()


def zipped(entries):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def rgb(red=0, columns=slice(None)):
    pixels = np.dstack([GREY] * 3)
    pixels[:, columns, 0] += red
    return pixels


@pytest.mark.parametrize(
    "content",
    [
        PDF,
        b"{\\rtf1 Report}",
        b"\xd0\xcf\x11\xe0" + bytes(500) + "WordDocument".encode("utf-16-le"),
        zipped({"word/document.xml": "<w/>"}),
        zipped({"mimetype": "application/vnd.oasis.opendocument.text"}),
        b"\0\0\0\x18ftypheic" + bytes(40),
        picture(rgb(50)),
        picture(rgb(50), "PNG"),
        picture(GREY, Make="Maker", Model="Phone"),
        picture(GREY, "TIFF", FocalLength=4.2),
    ],
    ids=range(10),
)
def test_documents_and_photographs_are_kept_and_meet_no_requirement(drop, weld, manager, content):
    requirements.set_requirements(weld, ["radiograph"], manager)

    (upload,) = drop({"file.bin": content})

    assert (upload.status, weld.attachments.get().file_id) == ("done", upload.file_id)
    assert obstacles(Evidence.of(weld)) == ["The required RT is missing."]


@pytest.mark.parametrize(
    "content",
    [
        picture(rgb()),
        picture(rgb(50, slice(5)), "PNG"),  # A coloured note.
        picture(GREY, "TIFF", Make="Digitiser"),
    ],
    ids=range(3),
)
def test_grey_is_a_radiograph_however_it_is_saved(drop, weld, content):
    drop({"film": content})

    assert (weld.recordings.get().kind, weld.attachments.count()) == ("radiograph", 0)


def test_its_sender_can_say_that_a_photograph_is_a_radiograph(client, drop, weld, manager, work):
    drop({"said at once.jpg": picture(rgb(40))}, declared="radiograph")
    drop({"sent again.jpg": picture(rgb(45)), "on the page.jpg": picture(rgb(50))})

    drop({"sent again.jpg": picture(rgb(45))}, declared="radiograph")
    wrong = weld.attachments.get(name="on the page.jpg")
    client.post(reverse("acquisition:read_as_radiograph", args=[wrong.pk]))
    work()

    assert (weld.recordings.count(), weld.attachments.standing().count()) == (3, 0)


def test_an_attachment_leaves_a_verdict_standing(drop, weld, manager):
    analysed(weld)
    decide(weld, manager)

    drop({"report.pdf": PDF})

    weld.refresh_from_db()
    assert weld.status == "accepted"


def test_an_unreadable_file_blocks_until_a_person_keeps_it(client, drop, weld, manager):
    analysed(weld)
    (upload,) = drop({"scan.opd": bytes(range(256))})
    assert "has not been read in full" in obstacles(Evidence.of(weld))[0]

    client.post(reverse("acquisition:keep_as_attachment", args=[upload.pk]))

    assert (obstacles(Evidence.of(weld)), weld.attachments.get().name) == ([], "scan.opd")


def attach(client, owner, name, content):
    address = reverse(f"acquisition:attach_to_{owner._meta.model_name}", args=[owner.pk])
    return client.post(address, {"file": SimpleUploadedFile(name, content)}, follow=True)


def test_a_senders_bytes_are_only_ever_downloaded(client, weld, manager):
    page = attach(client, weld, "<b>.html", b"<script>alert(1)</script>")
    attach(client, weld, "cap.png", picture(rgb(50), "PNG") + b"<script>")
    text, photograph = (each.pk for each in weld.attachments.all())

    got = client.get(reverse("reports:attachment", args=[text]))
    shown = client.get(reverse("reports:attachment_preview", args=[photograph]))

    assert "&lt;b&gt;.html" in page.text
    assert got["Content-Type"] == "application/octet-stream"
    assert got["Content-Disposition"].startswith("attachment")
    assert client.get(reverse("reports:attachment_preview", args=[text])).status_code == 404
    assert (shown["Content-Type"], b"<script>" in shown.content) == ("image/jpeg", False)


def test_a_dossier_holds_the_attachments_of_all_that_its_welds_name(client, drop, weld, manager):
    project = weld.project
    welder, procedure = WelderFactory(project=project), ProcedureFactory(project=project)
    editing.update(weld, {"welder": welder, "procedure": procedure}, manager)
    owners = (weld.specimen, welder, procedure, examine(weld, manager))
    for index, owner in enumerate((*owners, WelderFactory(project=project), weld)):
        attach(client, owner, f"{index}.pdf", PDF + bytes(index))
    gone = Attachment.objects.get(name="5.pdf")
    client.post(reverse("acquisition:withdraw_attachment", args=[gone.pk]), {"reason": "Draft"})
    drop({"dropped.pdf": PDF + b"dropped"})

    dossier = client.get(reverse("reports:project_dossier", args=[project.pk])).getvalue()

    own = f"welds/{weld.specimen}/{weld}"
    assert {name for name in zipfile.ZipFile(io.BytesIO(dossier)).namelist() if ".pdf" in name} == {
        *(f"{own}/report.pdf", f"{own}/attachments/3.pdf", f"{own}/attachments/dropped.pdf"),
        f"specimens/{weld.specimen}/0.pdf",
        f"welders/{welder}/1.pdf",
        f"procedures/{procedure}/2.pdf",
    }


def test_once_a_weld_is_judged_only_an_inspector_withdraws_its_attachments(client, weld, manager):
    attach(client, weld, "report.pdf", PDF)
    decide(weld, manager, "reject")
    client.force_login(member(weld.project, Role.OPERATOR))

    address = reverse("acquisition:withdraw_attachment", args=[weld.attachments.get().pk])

    assert client.post(address, {"reason": "Mine"}).status_code == 403

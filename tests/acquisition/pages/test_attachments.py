import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from inspections.models import Attachment, Role
from tests.factories import WeldFactory, examine, member


@pytest.mark.parametrize("whole_report", [True, False])
def test_a_report_goes_to_each_examination_that_names_it(client, weld, manager, whole_report):
    own, same, *_ = (
        examine(WeldFactory(project=weld.project), manager, method, report_number=number)
        for method, number in (("MT", "R-1"), ("MT", "R-1"), ("MT", "R-2"), ("PT", "R-1"))
    )
    elsewhere = WeldFactory()
    examine(elsewhere, member(elsewhere.project, Role.INSPECTOR), "MT", report_number="R-1")
    offer = client.get(reverse("acquisition:examination_attachments", args=[own.pk])).text
    assert "the 1 other examination of report R-1" in offer

    form = {"file": SimpleUploadedFile("R-1.pdf", b"%PDF-1.4")}
    form |= {"whole_report": "on"} if whole_report else {}
    client.post(reverse("acquisition:attach_to_examination", args=[own.pk]), form)

    attached = [(each.examination, each.weld) for each in Attachment.objects.all()]
    assert attached == [(each, each.weld) for each in ([own, same] if whole_report else [own])]


def test_examinations_without_a_real_report_number_share_no_report(client, weld, manager):
    first, _ = (examine(weld, manager, "MT", report_number="N/A") for _ in range(2))

    page = client.get(reverse("acquisition:examination_attachments", args=[first.pk])).text

    assert "Attach the report" in page
    assert "whole_report" not in page

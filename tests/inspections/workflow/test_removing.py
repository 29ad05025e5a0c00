import io
import zipfile

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse

from acquisition.ingest import intake
from inspections.models import Role, Weld
from inspections.search.weld_names import NoSuchWeld, find_weld
from inspections.workflow import editing, removing
from tests.factories import WelderFactory, WeldFactory, analysed, decide, detection, mark, member


def statuses():
    return dict(Weld.objects.values_list("code", "status"))


def test_a_void_weld_leaves_every_list_and_is_found_by_its_filter(client, weld, manager):
    weld = editing.update(weld, {"code": "SLIP-1"}, manager)
    analysed(weld, detection())
    pages = [
        *(reverse(f"inspections:{name}") for name in ("welds", "queue")),
        reverse("inspections:specimen", args=[weld.specimen_id]),
        reverse("weld:neighbours", args=[WeldFactory(project=weld.project).pk]),
    ]
    assert all("SLIP-1" in client.get(page).text for page in pages)

    removing.remove(weld, manager, "Entered twice")

    assert not any("SLIP-1" in client.get(page).text for page in pages)
    assert "SLIP-1" in client.get(reverse("inspections:welds"), {"status": "void"}).text
    assert "Voided weld SLIP-1: Entered twice" in client.get(reverse("inspections:audit")).text
    dossier = client.get(reverse("reports:specimen_dossier", args=[weld.specimen_id])).getvalue()
    with zipfile.ZipFile(io.BytesIO(dossier)) as archive:
        assert not any(b"SLIP-1" in archive.read(name) for name in archive.namelist())


def test_a_specimen_comes_back_with_the_welds_that_went_with_it(weld, manager):
    analysed(weld)
    repair = decide(weld, manager, "repair").repair
    analysed(repair)
    decide(repair, manager)
    earlier = WeldFactory(project=weld.project, specimen=weld.specimen)
    removing.remove(earlier, manager, "Entered twice")
    before = statuses()

    removing.remove(weld.specimen, manager, "Wrong job")
    assert set(statuses().values()) == {"void"}
    with pytest.raises(PermissionDenied, match="specimen"):
        removing.restore(weld, manager)
    removing.restore(weld.specimen, manager)

    assert statuses() == before
    assert before[weld.code] == "repaired"


def test_voiding_evidence_needs_an_inspector(weld):
    operator = member(weld.project, Role.OPERATOR)
    removing.remove(weld, operator, "Slip")
    removing.restore(weld, operator)
    analysed(weld)

    for record in (weld, weld.specimen):
        with pytest.raises(PermissionDenied, match="inspector"):
            removing.remove(record, operator, "Slip")


def test_a_void_weld_takes_no_change(weld, manager):
    removing.remove(weld, manager, "Slip")

    for change in (
        lambda: mark(weld, manager),
        lambda: decide(weld, manager, "reject"),
        lambda: editing.update(weld, {"remark": "Later"}, manager),
        lambda: intake.receive(io.BytesIO(b"1,2"), "log.csv", weld=weld, user=manager),
    ):
        with pytest.raises(PermissionDenied, match="is void"):
            change()
    with pytest.raises(NoSuchWeld, match="is void"):
        find_weld(Weld.objects.all(), weld.code)


def test_a_retired_welder_keeps_their_welds_and_gets_no_new_ones(client, weld, manager):
    welder = WelderFactory(project=weld.project, stamp="K-7")
    editing.update(weld, {"welder": welder}, manager)
    other = WeldFactory(project=weld.project)

    removing.remove(welder, manager, "Left the shop")

    assert editing.update(weld, {"remark": "Still editable"}, manager).welder == welder
    with pytest.raises(ValidationError, match="K-7 is retired"):
        editing.update(other, {"welder": welder}, manager)
    assert "K-7" in client.get(reverse("inspections:weld_edit", args=[weld.pk])).text
    assert "K-7" not in client.get(reverse("inspections:weld_edit", args=[other.pk])).text
    assert "K-7" not in client.get(welder.get_absolute_url()).text
    assert "K-7" in client.get(welder.get_absolute_url(), {"removed": "true"}).text

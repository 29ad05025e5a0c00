import pytest
from django.urls import reverse

from acquisition.ingest import stopped_uploads
from inspections.models import Action, AuditEvent, Recording, Role, Upload, Verdict, Weld
from inspections.workflow import editing
from tests.acquisition.contents import film_table, power_log
from tests.factories import WeldFactory, decide, member


@pytest.fixture
def neighbour(weld):
    return WeldFactory(project=weld.project, specimen=weld.specimen, code="B-7")


def extents(weld):
    return list(weld.indications.filter(current=True).values_list("start_mm", "end_mm", "iso_code"))


def test_table_reaches_each_weld_that_it_names(drop, weld, neighbour):
    table = film_table(f"{weld},10,14,2011,accept", "b-7,30,45,401,reject", "B-7,60,62,100,reject")
    (upload,) = drop({"rt.csv": table}, start_mm=500)

    assert upload.status == "done"
    assert extents(weld) == [(10, 14, "2011")]
    assert extents(neighbour) == [(30, 45, "401"), (60, 62, "100")]
    assert neighbour.events.filter(summary__contains="rt.csv").exists()


def test_table_needs_no_weld_of_its_own(drop, weld, neighbour):
    (upload,) = drop({"rt.csv": film_table("B-7,30,45,401,reject")}, to=None, project=weld.project)
    assert (upload.status, extents(neighbour)) == ("done", [(30, 45, "401")])


def test_table_never_leaves_its_project(drop):
    foreign = WeldFactory(code="X-1")
    (upload,) = drop({"rt.csv": film_table("X-1,30,45,401,reject")})
    assert (upload.need, foreign.recordings.count()) == ("weld_names", 0)


def test_code_on_several_specimens_is_not_guessed(drop, weld, neighbour):
    WeldFactory(project=weld.project, code="B-7")
    (upload,) = drop({"rt.csv": film_table("B-7,30,45,401,reject")})
    assert "Several welds" in upload.need_context["names"][0][1]
    assert not Recording.objects.exists()


def test_unmatched_rows_wait_until_their_weld_is_named(
    client, operator, drop, work, weld, neighbour
):
    (upload,) = drop({"rt.csv": film_table("B-7,30,45,401,reject", "B7,5,9,100,reject")})
    url = reverse("acquisition:question", args=[upload.pk])
    assert "weld B7" not in client.get(url).text  # The operator did not send it.
    assert client.post(url, {"name_0": "B-7"}).status_code == 403

    Upload.objects.update(created_by=operator)
    assert "Row 3 (not acceptable): There is no weld B7." in client.get(url).text
    assert extents(neighbour) == [(30, 45, "401")]

    assert "There is no weld B8." in client.post(url, {"name_0": "B8"}).text
    client.post(url, {"name_0": f"{weld.specimen} / B-7"})
    work()

    upload.refresh_from_db()
    assert (upload.status, extents(neighbour)) == ("done", [(30, 45, "401"), (5, 9, "100")])


def test_only_an_inspector_sets_unmatched_rows_aside(client, operator, drop, weld):
    (upload,) = drop({"rt.csv": film_table("B7,5,9,100,reject")})
    url = reverse("acquisition:set_aside", args=[upload.pk])
    assert client.post(url, {"reason": "Not ours"}).status_code == 403
    client.force_login(member(weld.project, Role.INSPECTOR))
    assert client.post(url, {"reason": "Not ours"}).status_code == 302


def test_table_dropped_on_each_of_its_welds_counts_once(drop, weld, neighbour):
    table = film_table(f"{weld},10,14,2011,accept", "B-7,30,45,401,reject")
    drop({"rt.csv": table})
    drop({"copy.csv": table}, to=neighbour)
    assert (weld.recordings.count(), neighbour.recordings.count()) == (1, 1)


@pytest.fixture
def judged(drop, weld, neighbour, manager):
    """Both welds are accepted on one table."""
    drop({"rt.csv": film_table(f"{weld},0,100,,accept", "B-7,0,100,,accept")})
    for each in (weld, neighbour):
        decide(each, manager, "accept")


def statuses(*welds):
    return [Weld.objects.get(pk=each.pk).status for each in welds]


def saved_anew(weld, *more):
    rows = ["Naht;von;bis;Befund;Bewertung", "b-7;0,0;100,0;;OK", f"{weld};0,0;100,0;;OK", *more]
    return "\r\n".join(rows).encode()


@pytest.mark.parametrize("route", ["weld", "inbox", "assigned"])
def test_table_that_changes_nothing_leaves_verdicts_standing(
    judged, arrive, work, weld, neighbour, manager, route
):
    given = Verdict.objects.get(weld=weld)
    to = weld if route == "weld" else None
    uploads = arrive({"again.csv": saved_anew(weld)}, to=to, project=weld.project)
    if route == "assigned":
        stopped_uploads.assign(uploads, manager, weld.project, weld)
    work()

    assert statuses(weld, neighbour) == ["accepted", "accepted"]
    assert Weld.objects.get(pk=weld.pk).verdict == given
    assert Recording.objects.count() == 2
    assert not AuditEvent.objects.filter(action=Action.REOPEN).exists()


def test_weld_does_not_count_as_passed_while_a_file_waits_to_be_read(judged, arrive, weld):
    arrive({"again.csv": saved_anew(weld)})
    weld.refresh_from_db()
    assert (weld.status, weld.verdict) == ("analysing", None)


def test_new_row_reopens_its_own_weld_alone_and_doubles_nothing(judged, drop, weld, neighbour):
    drop({"again.csv": saved_anew(weld, "B-7;30;45;401;NOK")})
    drop({"third.csv": saved_anew(weld, "B-7;30;45;401;NOK", "B-7;60;62;100;NOK")})

    assert statuses(weld, neighbour) == ["accepted", "to_review"]
    assert sorted(extents(neighbour)) == [(30, 45, "401"), (60, 62, "100")]


@pytest.mark.parametrize("other", [power_log(), b"\x00\x01 unreadable", power_log(timed=False)])
@pytest.mark.parametrize("first", [True, False])
def test_verdict_lapses_if_anything_else_came_with_the_table(judged, drop, weld, other, first):
    files = [("again.csv", saved_anew(weld)), ("other.csv", other)]
    drop(dict(files if first else files[::-1]))

    assert statuses(weld) == ["to_review"]
    assert weld.events.filter(action=Action.REOPEN).count() == 1


def test_verdict_lapses_if_the_weld_changes_before_the_table_is_read(
    judged, arrive, work, weld, manager
):
    arrive({"again.csv": saved_anew(weld)})
    editing.update(weld.specimen, {"thickness_mm": 12}, manager)
    work()
    assert statuses(weld) == ["to_review"]


def test_rows_of_unknown_welds_wait_in_the_inbox_and_cost_no_verdict(judged, drop, weld):
    (upload,) = drop({"again.csv": saved_anew(weld, "X-1;30;45;401;NOK")})
    assert (statuses(weld), upload.weld, upload.need) == (["accepted"], None, "weld_names")


def test_measured_rows_are_news_after_simulated_ones(drop, weld):
    drop({"trial.csv": film_table(f"{weld},0,100,,accept")}, simulated=True)
    drop({"rt.csv": film_table(f"{weld},0,100.0,,accept")})
    assert [each.simulated for each in weld.recordings.all()] == [True, False]

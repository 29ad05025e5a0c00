"""Files that grow, change or are renamed after the watcher has taken them."""

import pytest
from django.urls import reverse

from acquisition.ingest import edit_recording, stopped_uploads
from inspections.evidence.obstacles import obstacles
from inspections.evidence.snapshot import Evidence
from inspections.models import Attachment, AuditEvent, Recording, Role, Upload
from inspections.storage.recordings import measurement_of
from inspections.workflow import recordings
from tests.acquisition.contents import power_log, stamped
from tests.acquisition.watch.watching import Watch
from tests.factories import WeldFactory, decide, mark, member

LOG = power_log()


@pytest.fixture
def other(weld):
    return WeldFactory(project=weld.project, specimen=weld.specimen, code="W2")


@pytest.fixture
def inspector(weld):
    return member(weld.project, Role.INSPECTOR)


@pytest.fixture
def put(tmp_path, work):
    """Write a file, and let a watcher that has just started take it."""

    def write(name="S1_W1.csv", content=LOG, *, then=work):
        (tmp_path / name).write_bytes(content)
        Watch(tmp_path).wait()
        then()

    return write


@pytest.fixture
def rename(tmp_path, work):
    def move(old="S1_W1.csv", new="S1_W2.csv"):
        (tmp_path / old).rename(tmp_path / new)
        Watch(tmp_path).wait()
        work()

    return move


def rows(count):
    return b"\n".join(LOG.split(b"\n")[: count + 1]) + b"\n"


def samples(weld):
    counts = []
    for recording in weld.recordings.standing():
        with measurement_of(recording) as log:
            counts.append(log.time_s.size)
    return counts


def history(weld):
    return "\n".join(AuditEvent.objects.filter(weld=weld).values_list("summary", flat=True))


def queries(weld):
    weld.refresh_from_db()
    return [each for each in obstacles(Evidence.of(weld)) if "inspector must" in each]


@pytest.mark.parametrize("is_read_meanwhile", [True, False])
def test_slow_logger_gives_one_recording(put, work, weld, is_read_meanwhile):
    for content in (LOG[:10], rows(15), rows(30)[:-3], LOG):
        put(content=content, then=work if is_read_meanwhile else list)
    work()

    assert samples(weld) == [50]
    assert weld.uploads.standing().get().file.size_bytes == len(LOG)
    assert weld.uploads.count() == 4
    assert "grown" in history(weld)


def test_grown_file_keeps_the_weld_the_answers_and_the_place_that_people_gave(
    put, work, weld, inspector
):
    log = b"current_a,voltage_v\n" + b"100.5,10.5\n" * 50
    put("unknown.csv", log[:-220])
    stopped_uploads.assign([upload := Upload.objects.get()], inspector, weld.project, weld)
    work()
    upload.refresh_from_db()
    stopped_uploads.answer(upload, inspector, "rate_hz", 10, "10 Hz")
    work()
    recordings.realign(weld.recordings.get(), inspector, start_mm=40, speed_mm_s=3)

    put("unknown.csv", log)

    recording = weld.recordings.standing().get()
    assert (samples(weld), recording.start_mm, recording.speed_mm_s) == ([50], 40, 3)


def test_growing_file_waits_in_the_inbox_once(put, weld):
    put("unknown.csv", rows(15))
    put("unknown.csv")
    assert Upload.objects.in_inbox().get().file.size_bytes == len(LOG)


def test_recording_stays_until_its_grown_file_has_been_read(put, weld):
    put(content=rows(30))
    put(content=rows(30) + bytes(500))
    assert samples(weld) == [30]

    put()

    assert samples(weld) == [50]


def test_stalled_copy_of_a_document_is_attached_once(put, weld):
    put("S1_W1.pdf", b"%PDF-1.4\n")
    put("S1_W1.pdf", b"%PDF-1.4\n%%EOF")
    assert Attachment.objects.standing().get().file.size_bytes == 14


def test_any_other_change_is_a_second_recording(put, weld):
    put(content=rows(30))
    put(content=power_log(current=120))
    assert (samples(weld), queries(weld)) == ([30, 50], [])


@pytest.mark.parametrize("act", [decide, mark])
def test_grown_file_keeps_what_an_inspector_has_worked_on_and_asks(
    client, put, weld, inspector, act
):
    put(content=rows(30))
    act(weld, inspector)
    earlier = weld.recordings.get()
    weld.indications.update(recording=earlier)

    put()

    assert samples(weld) == [30, 50]
    assert len(queries(weld)) == 1
    assert weld.status == "to_review"

    keep = reverse("acquisition:keep_recording", args=[earlier.pk])
    client.force_login(member(weld.project, Role.OPERATOR))
    assert client.post(keep, {"reason": "Mine"}).status_code == 403
    client.force_login(inspector)
    client.post(keep, {"reason": "Two passes"})
    assert (samples(weld), queries(weld)) == ([30, 50], [])


def test_renamed_file_moves_to_its_weld_and_grows_there(put, rename, weld, other):
    put(content=rows(30))

    rename()

    assert (samples(weld), samples(other)) == ([], [30])
    assert other.recordings.get().name == "S1_W2.csv"
    assert "renamed" in history(weld)
    put("S1_W2.csv")
    assert (samples(weld), samples(other)) == ([], [50])


@pytest.mark.parametrize("old", ["S1_W1.csv", "unknown.csv"])
def test_file_that_is_renamed_before_it_is_read_is_read_once(put, rename, other, old):
    put(old, then=list)
    rename(old)
    assert Recording.objects.get().weld == Upload.objects.standing().get().weld == other


@pytest.fixture
def watch_for(tmp_path, work):
    """Let one watcher run on for so many seconds, with a worker beside it."""
    watch = Watch(tmp_path)

    def wait(seconds=30):
        for _ in range(seconds):
            watch.wait(1)
            work()

    return wait


@pytest.mark.parametrize("old", ["S1_W1.csv", "current.csv"])
@pytest.mark.parametrize("is_old_name_used_again", [False, True])
def test_file_that_is_renamed_and_has_grown_is_one_recording(
    tmp_path, watch_for, weld, other, old, is_old_name_used_again
):
    (tmp_path / old).write_bytes(rows(30))
    watch_for(12)

    (tmp_path / old).rename(tmp_path / "S1_W2.csv").write_bytes(LOG)
    if is_old_name_used_again:
        (tmp_path / old).write_bytes(power_log(current=120)[: len(rows(20))])
    watch_for()

    assert samples(other) == [50]
    assert 30 not in samples(weld)
    assert Upload.objects.standing().filter(source=old).count() == is_old_name_used_again


@pytest.mark.parametrize("is_deleted_earlier", [False, True])
def test_longer_file_that_only_begins_alike_is_new(
    tmp_path, watch_for, weld, other, is_deleted_earlier
):
    (tmp_path / "S1_W1.csv").write_bytes(rows(30))
    watch_for(12)
    if is_deleted_earlier:
        (tmp_path / "S1_W1.csv").unlink()
        watch_for(12)

    (tmp_path / "S1_W2.csv").write_bytes(LOG)
    watch_for()

    assert (samples(weld), samples(other)) == ([30], [50])


def test_two_files_whose_names_are_swapped_change_welds(tmp_path, put, rename, weld, other):
    put(content=rows(30))
    put("S1_W2.csv", power_log(current=120))
    (tmp_path / "S1_W2.csv").rename(tmp_path / "aside")
    (tmp_path / "S1_W1.csv").rename(tmp_path / "S1_W2.csv")

    rename("aside", "S1_W1.csv")

    assert (samples(weld), samples(other)) == ([50], [30])


def test_renamed_folder_moves_its_series_whole(tmp_path, rename, work, weld, other):
    (tmp_path / "S1/W1").mkdir(parents=True)
    for second in range(3):
        (tmp_path / f"S1/W1/{second}.txt").write_bytes(stamped(100, second))
    Watch(tmp_path).wait()
    work()

    rename("S1/W1", "S1/W2")

    assert (samples(weld), samples(other)) == ([], [3])


def test_copy_under_another_name_is_no_renaming(put, weld, other):
    put()
    put("S1_W2.csv")
    assert (samples(weld), samples(other)) == ([50], [50])


def test_tidying_the_folder_does_not_undo_a_persons_move(
    tmp_path, put, rename, weld, other, inspector
):
    put()
    edit_recording.move(weld.recordings.get(), inspector, other, "Misnamed")
    (tmp_path / "done").mkdir()

    rename(new="done/S1_W1.csv")

    assert (samples(weld), samples(other)) == ([], [50])


def test_renaming_what_underlies_a_verdict_asks_an_inspector(
    put, rename, work, weld, other, inspector
):
    put()
    decide(weld, inspector)

    rename()

    assert (samples(weld), samples(other)) == ([50], [])
    assert "P1 / S1 / W2" in queries(weld)[0]
    assert "inspector" in history(other)
    edit_recording.move(weld.recordings.get(), inspector, other, "As renamed")
    work()
    assert (samples(other), queries(weld), queries(other)) == ([50], [], [])


def test_renaming_waits_for_an_analysis_that_may_yet_find_something(
    tmp_path, put, work, weld, other
):
    put()
    recordings.request_run(weld.recordings.get(), None)
    (tmp_path / "S1_W1.csv").rename(tmp_path / "S1_W2.csv")
    (watch := Watch(tmp_path)).wait()
    assert (samples(weld), samples(other)) == ([50], [])

    work()
    watch.wait(40)

    assert (samples(weld), samples(other), queries(weld)) == ([], [50], [])


def test_renaming_to_an_unknown_weld_asks_an_inspector(put, rename, weld):
    put()
    rename(new="S1_W99.csv")
    assert "S1_W99.csv, which names no weld" in queries(weld)[0]
    assert not Upload.objects.in_inbox().exists()

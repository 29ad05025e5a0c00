import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from inspections.models import Indication, Role, Verdict
from inspections.workflow.reviews import add_indication
from inspections.workflow.verdicts import give_verdict
from tests.acquisition.contents import film_table, power_log, spectrum
from tests.factories import WeldFactory, analysed, detection, make_recording, member
from tests.imaging import radiograph


@pytest.fixture
def target(weld):
    return WeldFactory(project=weld.project, specimen=weld.specimen)


@pytest.fixture
def inspector(client, weld):
    user = member(weld.project, Role.INSPECTOR)
    client.force_login(user)
    return user


@pytest.fixture
def act(client):
    def submit(name, recording, **values):
        response = client.post(reverse(f"acquisition:{name}", args=[recording.pk]), values)
        recording.refresh_from_db()
        return response

    return submit


def onto(weld):
    return {"project": weld.project_id, "weld": weld.code, "reason": "Wrong label"}


def accept(weld, user):
    weld.refresh_from_db()
    verdict = Verdict(weld=weld, decision="accept", standard="ISO 5817", level="B")
    return give_verdict(verdict, user, seen_revision=weld.revision)


def test_move_leaves_a_trace_on_both_welds_and_the_old_verdict_whole(
    drop, act, work, weld, target, inspector
):
    (upload,) = drop({"log.csv": power_log()}, speed_mm_s=5)
    old = weld.recordings.get()
    verdict = accept(weld, inspector)

    act("move", old, **onto(target))
    work()

    new = target.recordings.get()
    assert (new.speed_mm_s, new.uploads.get().file) == (5, upload.file)
    assert new.result.summary == old.result.summary
    assert (old.weld, verdict.recordings.get(), verdict.runs.get()) == (weld, old, old.result)
    assert old.withdrawn_reason.endswith(f"{target}: Wrong label")
    assert target.events.filter(summary__endswith=f"{weld}: Wrong label").exists()
    weld.refresh_from_db()
    assert (weld.verdict, weld.status) == (None, "to_review")


def test_move_tells_the_new_weld_what_an_inspector_had_marked(act, weld, target, inspector):
    recording = analysed(weld, speed_mm_s=10)
    mark = Indication(weld=weld, recording=recording, start=1, end=2, defect="crack")
    add_indication(mark, inspector)
    act("move", recording, **onto(target))
    assert target.events.filter(summary__endswith="Crack at 10.0–20.0 mm").exists()


def test_marks_on_a_film_go_with_it_to_the_other_weld(act, work, weld, target, inspector):
    film = make_recording(weld, radiograph(), step_mm=0.5)
    work()
    values = {"start": 20, "end": 40, "defect": "crack", "details": {"across_px": [3, 9]}}
    marker = member(weld.project, Role.INSPECTOR)
    add_indication(Indication(weld=weld, recording=film, **values), marker)

    act("move", film, **onto(target))
    work()

    mark = target.indications.current().get(run=None)
    assert (mark.start_mm, mark.end_mm, mark.defect, mark.state) == (10, 20, "crack", "confirmed")
    assert (mark.recording.weld, mark.details) == (target, values["details"])
    assert mark.review == mark.reviews.get(created_by=marker)
    assert not weld.indications.current().exists()


def test_marks_in_spectra_go_with_them_too(act, weld, target, inspector):
    spectra = analysed(weld, kind="spectra")
    spectra.marked_stretches.create(start_s=1, end_s=2, flawed=True)
    act("move", spectra, **onto(target))
    assert str(target.recordings.get().marked_stretches.get()) == "1.00–2.00 s as flawed"


def test_file_that_waits_for_an_answer_can_be_moved(client, drop, work, weld, target, operator):
    (upload,) = drop({"log.csv": power_log(timed=False)})

    client.post(reverse("acquisition:move_upload", args=[upload.pk]), onto(target))
    work()
    for each in (weld, target):
        each.refresh_from_db()
        assert each.events.filter(summary__startswith="Moved log.csv").exists()
    assert (weld.status, target.status) == ("not_inspected", "needs_input")

    client.post(reverse("acquisition:question", args=[upload.pk]), {"rate_hz": 10})
    work()
    assert (weld.recordings.count(), target.recordings.count()) == (0, 1)


def test_waiting_file_is_not_moved_to_a_weld_that_has_it(client, drop, weld, target, operator):
    (upload,) = drop({"log.csv": power_log(timed=False)})
    drop({"log.csv": power_log(timed=False)}, to=target)
    response = client.post(reverse("acquisition:move_upload", args=[upload.pk]), onto(target))
    assert "has this file already" in response.text
    assert weld.uploads.get() == upload


def test_recording_can_be_moved_back(drop, act, work, weld, target, operator):
    drop({"log.csv": power_log()})
    act("move", weld.recordings.get(), **onto(target))
    work()
    act("move", target.recordings.get(), **onto(weld))
    assert weld.recordings.filter(withdrawn_at=None).count() == 1


def test_move_never_doubles_a_file(drop, act, weld, target, operator):
    drop({"log.csv": power_log()})
    drop({"log.csv": power_log()}, to=target)
    recording = weld.recordings.get()
    assert "has this file already" in act("move", recording, **onto(target)).text
    assert recording.withdrawn_at is None


def test_rows_of_a_table_can_join_a_weld_that_has_others(drop, act, work, weld, target, inspector):
    drop({"rt.csv": film_table(f"{weld},1,2,100,reject", f"{target},5,6,401,reject")})
    act("move", weld.recordings.get(), **onto(target))
    work()
    assert sorted(target.indications.values_list("iso_code", flat=True)) == ["100", "401"]
    assert not weld.indications.filter(current=True).exists()


def test_move_keeps_out_of_other_peoples_projects(drop, act, weld, operator):
    drop({"log.csv": power_log()})
    foreign = WeldFactory()
    act("move", weld.recordings.get(), **onto(foreign))
    assert not foreign.recordings.exists()


def test_withdrawn_file_can_be_sent_again(drop, act, weld, operator):
    drop({"log.csv": power_log()})
    recording = weld.recordings.get()
    act("withdraw", recording, reason="")
    assert recording.withdrawn_at is None
    act("withdraw", recording, reason="By mistake")

    drop({"log.csv": power_log()})

    assert [each.withdrawn_reason for each in weld.recordings.all()] == ["By mistake", ""]


@pytest.mark.parametrize("case", ["indication", "pending", "verdict", "rejected_film"])
@pytest.mark.parametrize("action", ["withdraw", "move", "mark_simulated"])
def test_operator_cannot_make_evidence_vanish(act, drop, weld, target, operator, case, action):
    if case == "pending":
        make_recording(weld)
    elif case == "rejected_film":
        drop({"rt.csv": film_table(f"{weld},,,,reject")})
    else:
        analysed(weld, *[detection()] * (case == "indication"))
    if case == "verdict":
        accept(weld, member(weld.project))
    recording = weld.recordings.get()

    assert act(action, recording, **onto(target)).status_code == 403
    assert (recording.withdrawn_at, recording.simulated) == (None, False)


def test_inspector_can_withdraw_a_recording_with_indications(act, weld, inspector):
    recording = analysed(weld, detection())
    act("withdraw", recording, reason="Probe was loose")
    assert not recording.indications.get().current


def test_recording_can_be_marked_as_simulated_afterwards(act, weld, inspector):
    recording = analysed(weld, detection())
    act("mark_simulated", recording)
    weld.refresh_from_db()
    assert (weld.simulated, recording.indications.get().simulated) == (True, True)


def test_inspector_takes_back_a_wrong_simulated_tick(act, drop, weld, inspector):
    (upload,) = drop({"rt.csv": film_table(f"{weld},1,2,100,reject")}, simulated=True)
    recording = weld.recordings.get()

    act("mark_measured", recording, reason="The box was still ticked")

    for each in (weld, upload):
        each.refresh_from_db()
    marked = (weld, upload, recording, recording.indications.get())
    assert [each.simulated for each in marked] == [False] * 4
    assert weld.events.last().summary.endswith("not simulated: The box was still ticked")


def test_file_that_says_it_is_simulated_never_passes_for_measured(act, drop, weld, inspector):
    drop({"log.csv": b"# simulated\n" + power_log()}, simulated=True)
    recording = weld.recordings.get()
    assert "in the file itself" in act("mark_measured", recording, reason="Trust me").text
    assert recording.simulated


@pytest.fixture
def spectra(drop, weld):
    (upload,) = drop({"lamp.txt": spectrum(500)})
    return upload.recordings.get()


@pytest.mark.parametrize("purpose", ["dark", "response"])
def test_correction_is_attached_and_taken_off_with_a_new_analysis_each(
    client, act, work, operator, spectra, purpose
):
    act("correct", spectra, purpose=purpose, file=SimpleUploadedFile("fix.txt", spectrum(20)))
    work()
    spectra.refresh_from_db()
    assert getattr(spectra, f"{purpose}_id") in str(spectra.result.settings)
    assert "fix.txt" in client.get(reverse("acquisition:recording_actions", args=[spectra.pk])).text

    act("correct", spectra, remove=purpose)

    assert (getattr(spectra, purpose), spectra.runs.count()) == (None, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [(spectrum(20, pixels=50), "same spectrometer"), (power_log(), "holds no spectrum")],
)
def test_dark_that_does_not_fit_is_refused(act, work, operator, spectra, content, message):
    act("correct", spectra, purpose="dark", file=SimpleUploadedFile("dark.txt", content))
    work()
    spectra.refresh_from_db()
    assert message in spectra.corrections.get().error
    assert (spectra.dark, spectra.runs.count()) == (None, 1)


def test_operator_cannot_correct_an_indication_away(act, weld, operator):
    recording = analysed(weld, detection(), kind="spectra")
    dark = SimpleUploadedFile("dark.txt", spectrum(20))
    assert act("correct", recording, purpose="dark", file=dark).status_code == 403

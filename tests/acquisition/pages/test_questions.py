import pytest
from django.urls import reverse

from inspections.models import Recording, Upload
from inspections.models.intake import ColumnMapping
from inspections.storage.recordings import measurement_of
from tests.acquisition.contents import power_log, unnamed_columns
from tests.factories import WeldFactory

FETCH = {"X-Requested-With": "fetch"}
COLUMNS = {"column_0": "time s", "column_1": "current A", "column_2": "voltage V"}


@pytest.fixture
def act(client, operator, work, django_capture_on_commit_callbacks):
    def submit(name, upload, **values):
        with django_capture_on_commit_callbacks(execute=True):
            url = reverse(f"acquisition:{name}", args=[upload.pk])
            response = client.post(url, values, headers=FETCH, follow=True)
        work()
        upload.refresh_from_db()
        upload.weld.refresh_from_db()
        return response

    return submit


def test_missing_rate_is_asked_for_on_the_weld_page(client, drop, act, weld):
    (upload,) = drop({"log.csv": power_log(timed=False)})
    assert "Sample rate (Hz)" in client.get(reverse("acquisition:upload_list", args=[weld.pk])).text

    assert "errorlist" in act("question", upload, rate_hz="0").text
    assert upload.weld.status == "needs_input"
    act("question", upload, rate_hz="10")

    assert weld.recordings.get().result.summary["arc_time_s"] == pytest.approx(5, abs=0.15)
    assert weld.events.filter(summary="Answered for log.csv: 10 Hz").exists()


def test_the_last_logs_rate_is_offered_but_not_taken_unasked(client, drop, act, weld):
    (first,) = drop({"first.csv": power_log(timed=False)})
    act("question", first, rate_hz="9.5")

    (second,) = drop({"second.csv": power_log(timed=False) + b"\n"})

    page = client.get(reverse("acquisition:upload_list", args=[weld.pk])).text
    assert second.need == "rate_hz"
    assert 'value="9.5"' in page
    assert "The rate is that of first.csv." in page


def test_ambiguous_decimal_mark_is_asked_for(drop, act, weld):
    rows = [f"{second}\t1,250\t30" for second in range(20)]
    (upload,) = drop({"log.txt": "\n".join(["time_s\tcurrent_a\tvoltage_v", *rows]).encode()})
    assert upload.need == "decimal"

    act("question", upload, decimal="point")

    with measurement_of(weld.recordings.get()) as log:
        assert log.current_a[0] == 1250


def test_ambiguous_date_order_is_asked_for(drop, act, weld):
    times = [f"0{day}/02/2026 08:00:{n:02}" for day in (1, 5) for n in range(20)]
    rows = [f"{time},100,10" for time in times]
    (upload,) = drop({"log.csv": "\n".join(["time,current,voltage", *rows]).encode()})
    assert upload.need == "date_order"

    act("question", upload, date_order="day_first")

    assert weld.recordings.get().recorded_at.month == 2


def test_columns_are_mapped_once_for_a_header_within_a_project(client, drop, act, weld):
    first, _ = drop({"a.csv": unnamed_columns(180), "b.csv": unnamed_columns(190)})
    preview = client.get(reverse("acquisition:question", args=[first.pk])).text
    assert "CH1" in preview
    assert "22.5" in preview

    act("question", first, **COLUMNS)
    (later,) = drop({"c.csv": unnamed_columns(200)})
    (foreign,) = drop({"d.csv": unnamed_columns(200)}, to=WeldFactory())

    assert sorted(weld.recordings.values_list("name", flat=True)) == ["a.csv", "b.csv", "c.csv"]
    assert "“CH1” is Current (A)" in later.recordings.get().details["Columns as mapped"]
    assert foreign.need == "columns"


def clamp_log(volts):
    rows = "".join(f"{n / 10},{volts},22\n" for n in range(30))
    return f"time_s,current_V,voltage_V\n{rows}".encode()


def test_a_sensors_scale_factor_is_required_and_remembered(client, drop, act):
    (upload,) = drop({"a.csv": clamp_log(1.8)})
    url = reverse("acquisition:question", args=[upload.pk])
    assert "Say how many A one V stands for" in client.post(url, COLUMNS).text
    for slip in ("0", "1,000", "100 A/V", "nan"):
        assert "Write a plain number" in client.post(url, COLUMNS | {"scale_1": slip}).text
    assert not ColumnMapping.objects.exists()

    act("question", upload, **COLUMNS, scale_1="100,0")
    (later,) = drop({"b.csv": clamp_log(2)})

    recording = later.recordings.get()
    with measurement_of(recording) as log:
        assert log.current_a[0] == 200
    assert "“current_V” times 100 is Current (A)" in recording.details["Columns as mapped"]


def test_a_remembered_mapping_that_took_volts_for_amperes_is_asked_for_again(drop, act):
    (upload,) = drop({"a.csv": clamp_log(1.8)})
    act("question", upload, **COLUMNS, scale_1="100")
    mapping = ColumnMapping.objects.get()
    del mapping.columns["current"]["scale"]
    mapping.save()

    assert drop({"b.csv": clamp_log(2)})[0].need == "columns"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"column_2": "current A"}, "Two columns"),
        ({"column_1": ""}, "Mark the current"),
        ({"column_0": "", "scale_0": "2"}, "Choose a quantity"),
    ],
)
def test_mapping_that_cannot_work_is_refused(client, operator, drop, change, message):
    (upload,) = drop({"a.csv": unnamed_columns()})
    response = client.post(reverse("acquisition:question", args=[upload.pk]), COLUMNS | change)
    assert message in response.text
    assert not ColumnMapping.objects.exists()


def test_wrong_mapping_can_be_taken_back(drop, act):
    (upload,) = drop({"a.csv": unnamed_columns().replace(b";22.5", b";n/a")})
    act("question", upload, column_0="time s", column_2="power W")
    assert upload.status != "done"

    act("try_again", upload, afresh="")

    assert (upload.need, upload.options) == ("columns", {})
    assert not ColumnMapping.objects.exists()


def test_forgotten_mapping_is_asked_for_again(client, drop, act):
    (upload,) = drop({"a.csv": unnamed_columns()})
    act("question", upload, **COLUMNS)
    client.post(reverse("acquisition:forget_mapping", args=[upload.mapping_id]))
    assert drop({"b.csv": unnamed_columns(150)})[0].need == "columns"


def test_unreadable_file_is_set_aside_with_a_reason_and_stays_downloadable(client, drop, act, weld):
    (upload,) = drop({"notes.bin": b"\0\1\2"})
    assert "Give a reason" in act("set_aside", upload, reason=" ").text
    assert upload.weld.status == "failed"

    act("set_aside", upload, reason="Not a recording")

    assert upload.weld.status == "not_inspected"
    assert weld.events.last().summary == "Set notes.bin aside: Not a recording"
    assert client.get(reverse("acquisition:original", args=[upload.pk])).getvalue() == b"\0\1\2"


def test_upload_that_was_read_cannot_be_set_aside(drop, act):
    (upload,) = drop({"log.csv": power_log()})
    assert "dealt with" in act("set_aside", upload, reason="Hide it").text
    assert upload.withdrawn_at is None


def test_retry_reads_a_failed_upload_again(drop, act, weld):
    (upload,) = drop({"log.csv": power_log(timed=False)})
    Upload.objects.update(status="failed", need="", options={"rate_hz": 10})
    act("try_again", upload)
    assert Recording.objects.get().result

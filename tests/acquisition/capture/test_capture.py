import hashlib
import io
import json
from email.parser import BytesParser

import httpx
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from acquisition.capture.preview import Preview
from acquisition.capture.server import RequestRejectedError, Server
from acquisition.capture.session import Session
from acquisition.capture.spool import Header, Recorder, finished_recordings
from acquisition.capture.trigger import Trigger
from acquisition.capture.uploader import Uploader
from acquisition.readers import open_measurement
from acquisition.simulators.arc import Arc, ArcSimulator

ADDRESS = "http://127.0.0.1:9"  # Never connected to: FakeServer answers in its place.
RATE_HZ = 20
WAVELENGTH_NM = np.linspace(300, 500, 200)
DARK = np.full(200, 100.0)
LIT = DARK + 2000 * (np.arange(200) % 10 == 0)


def seconds(*stretches):
    return [frame for frame, length_s in stretches for _ in range(round(length_s * RATE_HZ))]


class Unplugged(Exception):
    pass


class FakeDevice:
    """Has seabreeze's interface, and a clock that moves with its frames."""

    model, serial_number, max_intensity = "USB2000", "X1", 4095.0

    def __init__(self, frames):
        self.frames, self.now_s = iter(frames), 0.0

    def wavelengths(self):
        return WAVELENGTH_NM

    def intensities(self):
        self.now_s += 1 / RATE_HZ
        if (frame := next(self.frames, None)) is None:
            raise Unplugged("No reply.")
        return frame


class FakeServer(Server):
    def __init__(self, address=ADDRESS):
        super().__init__(address, "secret", transport=httpx.MockTransport(self.answer))
        self.received, self.fault = [], None

    def answer(self, request):
        if self.fault == "away":
            raise httpx.ConnectError("Connection refused")
        if self.fault == "token":
            return httpx.Response(401, json={"detail": "This is not a live API token."})
        if request.method == "PUT":
            return httpx.Response(204)
        head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
        form = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in BytesParser().parsebytes(head + request.read()).get_payload()
        }
        if self.fault == "weld" and form["weld"]:
            return httpx.Response(400, json={"weld": ["There is no weld W1."]})
        self.received.append(form)
        checksum = hashlib.sha256(form["file"] * (self.fault != "garbled")).hexdigest()
        return httpx.Response(202, json={"sha256": checksum, "notice": "", "weld": "W1"})

    def arrays(self):
        return [np.load(io.BytesIO(form["file"])) for form in self.received]


def header(**values):
    fields = {"project": "P1", "specimen": "S1", "weld": "W1", "speed_mm_s": 5}
    usual = {"instrument": "USB2000 X1", "simulated": False, "wavelength_nm": list(WAVELENGTH_NM)}
    return Header(
        server=ADDRESS, fields=fields, integration_ms=20, saturation_counts=4095, **usual | values
    )


@pytest.fixture
def server():
    return FakeServer()


@pytest.fixture
def uploader(tmp_path, server):
    return Uploader(tmp_path, server, lambda words: None)


@pytest.fixture
def capture(uploader):
    def run(frames, arcs=1):
        device = FakeDevice(frames)
        Session(device, header(), uploader, 0.02).run(arcs, lambda: device.now_s)

    return run


def lit_frames(arrays):
    return int((arrays["counts"][:, 0] > 1000).sum())


def test_an_arc_that_fills_several_recordings_counts_once(capture, uploader, server, monkeypatch):
    monkeypatch.setattr("acquisition.capture.session.MAX_RECORDING_BYTES", 50_000)

    capture(seconds((DARK, 1), (LIT, 6), (DARK, 3)), arcs=1)
    uploader.send_all()

    assert len(server.received) > 1
    assert sum(map(lit_frames, server.arrays())) == 6 * RATE_HZ


def test_recording_starts_and_stops_with_the_arc(capture, uploader, server, tmp_path):
    capture(seconds((DARK, 5), (LIT, 3), (DARK, 10)))
    assert uploader.send_all() == 0

    assert not list(tmp_path.iterdir())
    (form,) = server.received
    assert (form["weld"], form["speed_mm_s"]) == (b"W1", b"5")
    (path := tmp_path / "sent").write_bytes(form["file"])
    with open_measurement(path) as spectra:
        lit_s = spectra.time_s[spectra.counts[:][:, 0] > 1000]
        assert (lit_s.size, lit_s[0]) == (60, pytest.approx(0.9, abs=0.06))
        assert spectra.time_s[-1] - lit_s[-1] == pytest.approx(2, abs=0.06)
        assert (spectra.provenance.instrument, spectra.integration_ms) == ("USB2000 X1", 20)
        assert spectra.provenance.recorded_at.tzinfo
        assert not spectra.provenance.simulated


def test_each_arc_is_a_recording_and_a_short_break_ends_none(capture, uploader, server):
    first = ((LIT, 1), (DARK, 1.5), (LIT, 1))  # It burns already when the capture starts.
    capture(seconds(*first, (DARK, 4), (LIT, 3), (DARK, 3)), arcs=2)
    uploader.send_all()
    assert sorted(map(lit_frames, server.arrays())) == [40, 60]


@pytest.mark.parametrize(
    ("frames", "strikes"),
    [
        (seconds((DARK, 1), (LIT, 0.1), (DARK, 2), (LIT, 0.1)), False),
        ([np.where(np.arange(200) == 7, 4095, DARK)] * 20, False),
        ([LIT, DARK] * 5, True),
        ([np.full(200, 4095.0)] * 5, True),
    ],
    ids=["flashes", "hot pixel", "pulsed arc", "flooded detector"],
)
def test_trigger_tells_an_arc_from_other_light(frames, strikes):
    trigger = Trigger(4095, 0.02)
    kept = [trigger.feed((index / RATE_HZ, frame)) for index, frame in enumerate(frames)]
    assert any(kept) == strikes


def test_unplugged_spectrometer_costs_no_frame(capture, uploader, server):
    with pytest.raises(Unplugged):
        capture(seconds((LIT, 2)))
    uploader.send_all()
    assert lit_frames(server.arrays()[0]) == 40


@pytest.mark.parametrize("fault", ["away", "garbled"])
def test_recording_stays_until_the_server_has_it_whole(capture, uploader, server, fault):
    server.fault = fault
    capture(seconds((LIT, 2), (DARK, 3)))
    assert uploader.send_all() == 1

    server.fault = None

    assert uploader.send_all() == 0
    assert lit_frames(server.arrays()[-1]) == 40
    assert len({form["file"] for form in server.received}) == 1


def test_bad_token_stops_a_capture_before_it_records(capture, server):
    server.fault = "token"
    with pytest.raises(RequestRejectedError, match="not a live API token"):
        capture([])


def test_recording_for_an_unknown_weld_goes_to_the_inbox(capture, uploader, server):
    server.fault = "weld"
    capture(seconds((LIT, 1), (DARK, 3)))
    assert uploader.send_all() == 0
    assert (server.received[0]["project"], server.received[0]["weld"]) == (b"P1", b"")


def test_recording_is_never_sent_to_another_server(capture, server, tmp_path):
    server.fault = "away"
    capture(seconds((LIT, 1), (DARK, 3)))
    other = FakeServer("http://127.0.0.1:7")
    Uploader(tmp_path, other, print).send_all()
    assert (other.received, len(list(finished_recordings(tmp_path)))) == ([], 1)


@pytest.mark.parametrize("tail", [b"\x01" * 100, bytes(3000)], ids=["half a frame", "power cut"])
def test_torn_end_of_a_spool_is_left_out(uploader, server, tmp_path, tail):
    recorder = Recorder(tmp_path, header(recorded_at="2026-03-01T10:00:00+00:00"))
    for index in range(5):
        recorder.append(index / RATE_HZ, LIT)
    assert (uploader.send_all(), server.received) == (0, [])  # It is still being written.
    recorder.close()
    with (recorder.recording.folder / "frames.bin").open("ab") as file:
        file.write(tail)

    uploader.send_all()

    np.testing.assert_array_equal(server.arrays()[0]["counts"], [LIT] * 5)


def test_a_slow_spectrometer_gets_its_first_profiles_from_few_frames(tmp_path):
    simulator = ArcSimulator(Arc(), seed=1)
    recorder = Recorder(tmp_path, header(wavelength_nm=list(simulator.wavelength_nm), struck_s=1.0))
    for frame in list(zip(*simulator.read(32), strict=True))[3::4]:  # Five a second.
        recorder.append(*frame)
    recorder.close()

    picture = Preview(recorder.recording).update()

    assert picture["frames"] == 3
    assert "Ar II" in [profile["name"] for profile in picture["profiles"]]


def test_live_profiles_grow_and_reach_the_weld_page(tmp_path, client, manager, weld):
    simulator = ArcSimulator(Arc(), seed=1)
    simulated = header(wavelength_nm=list(simulator.wavelength_nm), struck_s=1.0)
    recorder = Recorder(tmp_path, simulated)
    preview = Preview(recorder.recording)
    codes = {"project": weld.project.code, "weld": weld.code}
    latest = f"/welds/{weld.pk}/live/latest/"

    def show(picture):
        body = json.dumps(codes | {"picture": picture})
        assert client.put("/api/v1/live/", body, "application/json").status_code == 204
        return client.get(latest)

    for frames, until_s in ((40, 0.95), (20, 1.95)):
        for frame in zip(*simulator.read(frames), strict=True):
            recorder.append(*frame)
        shown = show(preview.update() | {"instrument": "", "simulated": True}).json()
        traces = {trace["name"]: trace for trace in shown["figure"]["data"]}
        assert traces["Ar II"]["x"][-1] == pytest.approx(until_s)
        assert traces["Electron temperature"]["y"][-1] == pytest.approx(12_000, rel=0.1)
    recorder.close()

    assert shown["simulated"]
    assert show(None).status_code == 204


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--simulate", "Name the weld"),
        ("--send", "SEAMLINE_TOKEN"),
        ("--send --token-file /no/such/file", "Cannot read the token"),
        ("--send --server shop-pc:8000", "not an address"),
        ("--simulate --project P --weld W --start-mm nan", "cannot be right"),
    ],
)
def test_command_fails_with_a_sentence(arguments, message, monkeypatch, tmp_path):
    monkeypatch.delenv("SEAMLINE_TOKEN", raising=False)
    with pytest.raises(CommandError, match=message):
        call_command("capture", *arguments.split(), spool=tmp_path)

"""Run a capture: wait for an arc, record it, and upload it.

One loop reads the spectrometer and writes to disk, and waits for nothing else. The live picture
and the sending of finished recordings each have a thread, so no server can make it miss a frame.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from acquisition.capture.devices import Device
from acquisition.capture.preview import Preview
from acquisition.capture.server import RequestRejectedError, ServerUnreachableError
from acquisition.capture.spool import Header, Recorder
from acquisition.capture.trigger import Trigger
from acquisition.capture.uploader import Uploader
from analysis.numerics.plasma.lines import line_table

LIVE_EVERY_S = 0.15
WAITING_EVERY_S = 1.0
SEND_EVERY_S = 2.0
MAX_RECORDING_BYTES = 4 * 2**30  # A longer arc goes on in a new recording, so that each is sent.


class Session:
    def __init__(
        self, device: Device, header: Header, uploader: Uploader, threshold: float
    ) -> None:
        self.device, self.header, self.uploader = device, header, uploader
        self.server, self.log = uploader.server, uploader.log
        self.trigger = Trigger(device.max_intensity, threshold)
        self.stopping = threading.Event()
        self._recorder: Recorder | None = None

    def run(self, arcs: int | None, clock: Callable[[], float] = time.perf_counter) -> None:
        """Record so many arcs, or until `stopping` is set. A rejected weld raises at once."""
        try:
            self.server.show(self.header.fields, self._picture(None))
        except ServerUnreachableError as error:
            self.log(f"{error} Recording all the same, to send later.")
        helpers = [threading.Thread(target=work, daemon=True) for work in (self._show, self._send)]
        for helper in helpers:
            helper.start()
        try:
            while arcs != 0 and not self.stopping.is_set():
                self.log("Waiting for the arc.")
                self._record_arc(clock)
                if arcs and self.trigger.struck_s is None:  # Or else it goes on in a new recording.
                    arcs -= 1
        finally:
            self.stopping.set()
            for helper in helpers:
                helper.join()
            with suppress(ServerUnreachableError, RequestRejectedError):
                self.server.show(self.header.fields, None)

    def _record_arc(self, clock: Callable[[], float]) -> None:
        origin_s = time_s = 0.0
        try:
            while not self.stopping.is_set():
                counts = self.device.intensities()
                for time_s, kept in self.trigger.feed((clock(), counts)):
                    if self._recorder is None:
                        origin_s = time_s
                        self._begin(origin_s, clock())
                    assert self._recorder
                    self._recorder.append(time_s - origin_s, kept)
                if self._recorder and (
                    self.trigger.struck_s is None or self._recorder.size_bytes > MAX_RECORDING_BYTES
                ):
                    return
        finally:
            if recorder := self._recorder:
                self._recorder = None
                frames = len(recorder.recording.frames())
                recorder.close()
                self.log(f"Recorded {frames:,} spectra in {time_s - origin_s:.1f} s.")

    def _begin(self, origin_s: float, now_s: float) -> None:
        began = datetime.now(UTC) - timedelta(seconds=now_s - origin_s)
        struck_s = max(0, (self.trigger.struck_s or origin_s) - origin_s)
        header = replace(self.header, recorded_at=began.isoformat(), struck_s=struck_s)
        self._recorder = Recorder(self.uploader.spool, header)
        self.log("The arc has struck.")

    def _show(self) -> None:
        line_table()  # Loaded now, so that the first picture of the arc need not wait for it.
        preview, waiting_due_s = None, 0.0
        while not self.stopping.wait(LIVE_EVERY_S):
            if (recorder := self._recorder) is None:
                preview = None
                if time.monotonic() < waiting_due_s:
                    continue
                waiting_due_s = time.monotonic() + WAITING_EVERY_S
            elif preview is None or preview.recording is not recorder.recording:
                preview = Preview(recorder.recording)
            # Each picture is whole, so the first that gets through makes up for all that did not.
            with suppress(ServerUnreachableError, RequestRejectedError, FileNotFoundError):
                self.server.show(self.header.fields, self._picture(preview))

    def _picture(self, preview: Preview | None) -> dict[str, Any]:
        level, threshold = self.trigger.level, self.trigger.threshold
        waiting = {
            "frames": 0,
            "elapsed_s": 0,
            "note": f"The light is at {100 * level:.1f} %; it starts at {100 * threshold:g} %.",
            "profiles": [],
        }
        source = {"instrument": self.header.instrument, "simulated": self.header.simulated}
        return source | (preview.update() if preview else waiting)

    def _send(self) -> None:
        while not self.stopping.wait(SEND_EVERY_S):
            self.uploader.send_all()

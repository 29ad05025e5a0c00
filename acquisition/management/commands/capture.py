"""`seamline capture`: record a spectrometer while the arc burns, and send it to a server."""

import getpass
import os
import secrets
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs
from django.core.management.base import BaseCommand, CommandError

from acquisition.capture.devices import Device, DeviceError, SimulatedDevice, ocean_optics
from acquisition.capture.server import RequestRejectedError, Server
from acquisition.capture.session import Session
from acquisition.capture.spool import Header
from acquisition.capture.uploader import Uploader
from acquisition.simulators.arc import CASES
from acquisition.standalone.command import positive

# As POST uploads/ takes them. A recording made offline must not be refused for them later.
MAX_MM = 1e6


class Command(BaseCommand):
    help = (
        "Records an Ocean Optics spectrometer, or a simulated one, from when the arc strikes until "
        "it is out, and shows the profiles on the weld's page. Each arc is written to disk as it "
        "goes, and kept until the server has it. The API token comes from SEAMLINE_TOKEN or "
        "--token-file, or is asked for."
    )
    requires_system_checks = []
    suppressed_base_arguments = {
        *("--version", "--settings", "--pythonpath", "--no-color", "--force-color", "--verbosity")
    }

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "--server",
            default=os.environ.get("SEAMLINE_SERVER", "http://127.0.0.1:8000"),
            metavar="URL",
            help="Seamline's address (SEAMLINE_SERVER; default: http://127.0.0.1:8000)",
        )
        add("--token-file", type=Path, metavar="FILE", help="a file that holds an operator's token")
        add("--token", help="the token itself, which other users of this computer can then see")
        add("--project", metavar="CODE")
        add("--specimen", metavar="CODE", default="", help="needed if weld codes repeat")
        add("--weld", metavar="CODE")
        add("--speed-mm-s", type=positive, help="the travel speed")
        add("--start-mm", type=float, help="where on the seam the arc strikes")
        add("--arcs", type=int, metavar="N", help="stop after so many (default: at Ctrl-C)")
        add("--serial", help="which spectrometer (default: the first)")
        add("--integration-ms", type=positive, default=20, help="each frame's (default: 20)")
        add(
            "--threshold-percent",
            type=positive,
            default=2,
            help="the lines' height, in percent of full scale, that means an arc (default: 2)",
        )
        add("--simulate", nargs="?", const="oil", choices=CASES, help="one simulated arc of 20 s")
        add("--spool", type=Path, metavar="FOLDER", help="where recordings wait to be sent")
        add("--send", action="store_true", help="only send what waits from earlier captures")

    def handle(self, *args: Any, **options: Any) -> None:
        fields = {} if options["send"] else _fields(options)
        spool = options["spool"] or _default_spool()
        uploader = Uploader(spool, Server(_address(options["server"]), _token(options)), self._log)
        failure = ""
        try:
            spool.mkdir(mode=0o700, parents=True, exist_ok=True)
            if fields:
                self._record(uploader, fields, options)
        except RequestRejectedError as refusal:
            raise CommandError(f"Nothing was recorded. {refusal}") from refusal
        except DeviceError as error:
            failure = f"{error} "
        except OSError as error:
            failure = f"Cannot write to {spool}: {error.strerror}. "
        if kept := uploader.send_all():
            failure += (
                f"{kept} recording{'s are' if kept > 1 else ' is'} not sent yet. The next capture "
                "sends what waits, and so does `seamline capture --send`."
            )
        if failure:
            raise CommandError(failure.strip())
        self._log("Nothing is left to send.")

    def _record(self, uploader: Uploader, fields: dict[str, Any], options: dict[str, Any]) -> None:
        simulated = bool(options["simulate"])
        with _device(options) as device:
            header = Header(
                server=uploader.server.address,
                fields=fields,
                instrument=f"{device.model} {device.serial_number}".strip(),
                simulated=simulated,
                integration_ms=None if simulated else options["integration_ms"],
                saturation_counts=device.max_intensity,
                wavelength_nm=device.wavelengths().tolist(),
            )
            session = Session(device, header, uploader, options["threshold_percent"] / 100)
            with _on_first_interrupt(session.stopping.set):
                session.run(1 if simulated else options["arcs"])

    def _log(self, words: str) -> None:
        self.stdout.write(words)
        self.stdout.flush()


@contextmanager
def _on_first_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C ends the capture in good order. A second one ends it at once, which loses nothing."""

    def handle(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        stop()

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _default_spool() -> Path:
    if data := os.environ.get("SEAMLINE_DATA_DIR"):
        return Path(data) / "spool"
    return platformdirs.user_data_path("seamline-capture")


def _fields(options: dict[str, Any]) -> dict[str, Any]:
    if not options["project"] or not options["weld"]:
        raise CommandError("Name the weld, with --project, --specimen and --weld.")
    if options["arcs"] is not None and options["arcs"] < 1:
        raise CommandError("Give --arcs as 1 or more.")
    for name in ("speed_mm_s", "start_mm"):
        if not abs(options[name] or 0) <= MAX_MM:
            raise CommandError(f"--{name.replace('_', '-')} {options[name]:g} cannot be right.")
    names = ("project", "specimen", "weld", "speed_mm_s", "start_mm")
    return {name: options[name] for name in names if options[name] is not None}


def _device(options: dict[str, Any]) -> AbstractContextManager[Device]:
    if case := options["simulate"]:
        return nullcontext(SimulatedDevice(CASES[case], seed=secrets.randbits(32)))
    return ocean_optics(options["serial"], options["integration_ms"])


def _address(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text.rstrip("/").removesuffix("/api/v1")
    except ValueError:
        pass
    raise CommandError(f"{text} is not an address like https://seamline.example.com.")


def _token(options: dict[str, Any]) -> str:
    if path := options["token_file"]:
        try:
            token = path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise CommandError(f"Cannot read the token from {path}: {error}") from error
    else:
        token = options["token"] or os.environ.get("SEAMLINE_TOKEN", "")
        if not token and sys.stdin.isatty():
            token = getpass.getpass("API token: ")
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise CommandError(
            "Give an operator's API token in SEAMLINE_TOKEN or with --token-file. Make one on "
            "your account's page, or with `seamline token USER`."
        )
    return token

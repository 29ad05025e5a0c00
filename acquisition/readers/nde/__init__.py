"""Evident's open .nde format, versions 3 and 4: HDF5 arrays, described by a JSON set-up.

The specification is at github.com/Evident-Industrial/NDE_Open_File_Format. Its units are metres
and seconds; u runs along the weld, and v across it from the centre line.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import h5py

from acquisition.readers.nde.groups import read_group
from acquisition.readers.nde.hdf5 import read_text, report_damage
from acquisition.readers.nde.setup import GroupSetup, Node, describe_group
from inspections.storage.measurements import MeasurementError, Provenance, Scan

MAX_GROUPS = 32

# Version 3 keeps as root attributes what version 4 keeps in /Properties.
_ROOT_ATTRIBUTES = {
    "createdByAppName": "Application name",
    "createdByAppVersion": "Application version",
    "creationDate": "Date created",
}
_CALIBRATIONS = {
    "velocity": "velocity",
    "wedgeDelay": "wedge delay",
    "tofdWedgeDelay": "TOFD wedge delay",
    "sensitivity": "sensitivity",
    "tcg": "TCG",
    "dac": "DAC",
    "dgs": "DGS",
}


@contextmanager
def open_nde(path: Path | str) -> Iterator[Scan]:
    """Yield the file's scan, whose amplitudes can be read until the block ends."""
    with report_damage("The .nde file"):
        file = h5py.File(path, "r", locking=False)  # Network shares often refuse locks.
    with file:
        yield _read_scan(file)


def _read_scan(file: h5py.File) -> Scan:
    setup, major = _read_setup(file)
    origin = _read_origin(file)
    if len(entries := setup.each("groups")) > MAX_GROUPS:
        raise MeasurementError(
            f"The file has {len(entries):,} groups, above the limit of {MAX_GROUPS}. "
            "Export it with fewer."
        )

    groups, notes, names = [], [], set()
    unsupported: dict[str, str] = {}
    details: dict[str, str | float] = {}
    for number, entry in enumerate(entries, 1):
        name = entry.text("name") or f"Group {number}"
        while name in names:
            name = f"{name} ({number})"
        names.add(name)
        try:
            described = describe_group(setup, entry, major)
            group, cautions = read_group(
                file, setup, described, name=name, old_omniscan=_is_old_omniscan(origin)
            )
            details[name] = _summarise(described)
        except MeasurementError as error:
            unsupported[name] = str(error)
        else:
            groups.append(group)
            notes += [f"{name}: {caution}" for caution in cautions]
    if not groups:
        reasons = "".join(f" {name}: {reason}" for name, reason in unsupported.items())
        raise MeasurementError(
            f"The file has no group that can be read.{reasons} Export a sectorial, linear, "
            "conventional or TOFD line scan with its A-scans."
        )

    software = f"{origin.text('createdByAppName')} {origin.text('createdByAppVersion')}".strip()
    unit = next(iter(setup.each("acquisitionUnits")), Node(None))
    provenance = Provenance(
        file_format=f"Evident .nde {setup.text('version')}",
        instrument=f"{unit.text('model')} {unit.text('serialNumber')}".strip(),
        recorded_at=_timestamp(origin.text("creationDate")),
        details=details | ({"Software": software} if software else {}),
        notes=tuple(notes),
    )
    return Scan(provenance=provenance, groups=tuple(groups), unsupported=unsupported)


def _read_setup(file: h5py.File) -> tuple[Node, int]:
    text = read_text(file, "/Public/Setup") or read_text(file, "/Domain/Setup")
    if text is None:
        raise MeasurementError(
            "This HDF5 file has no .nde set-up. Export the scan as .nde 3 or 4, or as .npz."
        )
    setup = Node.parse(text)
    version = setup.text("version")
    if (major := version.partition(".")[0]) not in ("3", "4"):
        raise MeasurementError(
            f"The file is .nde version {version or 'unknown'}. Export it as version 3 or 4."
        )
    return setup, int(major)


def _read_origin(file: h5py.File) -> Node:
    """Which program wrote the file, and when."""
    if text := read_text(file, "/Properties"):
        return Node.parse(text)["file"]
    with report_damage("The .nde file"):
        values = {key: file.attrs.get(name) for key, name in _ROOT_ATTRIBUTES.items()}
    return Node(
        {
            key: value.decode(errors="replace") if isinstance(value, bytes) else value
            for key, value in values.items()
        }
    )


def _is_old_omniscan(origin: Node) -> bool:
    version = re.match(r"(\d+)\.(\d+)", origin.text("createdByAppVersion"))
    if origin.text("createdByAppName") != "MXU" or version is None:
        return False
    return (int(version[1]), int(version[2])) < (6, 2)


def _timestamp(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None


def _summarise(described: GroupSetup) -> str:
    """What a percentage in this group is relative to."""
    acquisition = described.acquisition
    parts = [
        words.format(acquisition.number(key))
        for key, words in (
            ("gain", "gain {:g} dB"),
            ("referenceGain", "reference gain {:g} dB"),
            ("referenceAmplitude", "reference level {:g} %"),
        )
        if key in acquisition
    ]
    states = acquisition.each("calibrationStates")
    parts += [
        f"{words} calibrated"
        for key, words in _CALIBRATIONS.items()
        if any(state[f"{key}Calibration"].raw("calibrated") is True for state in states)
    ]
    if wedge := described.wedge.text("model"):
        parts.append(f"wedge {wedge}")
    return ", ".join([*parts, f"full scale {described.percent_range[1]:g} %"])

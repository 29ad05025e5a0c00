"""Parse the set-up JSON of an .nde file, in the layout of version 3 or 4."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from acquisition.readers.texts import one_line
from inspections.storage.measurements import MeasurementError

MAX_NAME_LENGTH = 80

_REFUSED_KEYS = {
    "fmc": "full matrix capture (FMC)",
    "utMatrixCapture": "full matrix capture (FMC)",
    "ultrasonicMatrixCapture": "full matrix capture (FMC) or plane waves",
    "planeWaveCapture": "plane-wave imaging",
    "tfms": "total focusing (TFM or PCI)",
    "totalFocusingMethod": "total focusing (TFM or PCI)",
    "TfmValue": "total focusing (TFM or PCI)",
    "eddyCurrent": "eddy current data",
    "Impedance": "eddy current data",
    "tandem": "a tandem technique",
    "allCycle": "every firing cycle, with no grid (allCycle)",
    "Polar": "a polar grid",
}


class Node:
    """A JSON object whose getters check types and name the key at fault.

    An absent object is an empty, false node, since most of the format is optional.
    """

    def __init__(self, value: Any, name: str = "") -> None:
        self._fields: dict[str, Any] = value if isinstance(value, dict) else {}
        self._name = name

    @classmethod
    def parse(cls, text: bytes) -> "Node":
        try:
            return cls(json.loads(text))
        except (ValueError, RecursionError) as error:
            raise MeasurementError(
                f"The file's set-up is not valid JSON ({error}). Export the scan again."
            ) from error

    def __bool__(self) -> bool:
        return bool(self._fields)

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __getitem__(self, key: str) -> "Node":
        return Node(self._fields.get(key), f"{key}.")

    def each(self, key: str) -> list["Node"]:
        items = self._fields.get(key)
        return [Node(item, f"{key}[].") for item in items] if isinstance(items, list) else []

    def find(self, key: str, field: str, value: object) -> "Node":
        """The item of the list `key` whose `field` is `value`. Ids are never list positions."""
        matches = (item for item in self.each(key) if item.raw(field) == value)
        return Node(None) if value is None else next(matches, Node(None))

    def raw(self, key: str) -> Any:
        return self._fields.get(key)

    def text(self, key: str) -> str:
        value = self._fields.get(key)
        return one_line(value, MAX_NAME_LENGTH) if isinstance(value, str) else ""

    def number(
        self, key: str, low: float = -1e12, high: float = 1e12, *, default: float | None = None
    ) -> float:
        value = self._fields.get(key, default)
        if value is None:
            raise MeasurementError(f"The set-up lacks {self._name}{key}.")
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise MeasurementError(f"The set-up's {self._name}{key} is not a number.")
        if not low <= value <= high:
            raise MeasurementError(
                f"The set-up's {self._name}{key} is {value!s:.24}, outside {low:g} to {high:g}."
            )
        return float(value)


@dataclass(frozen=True)
class GroupSetup:
    """What the set-up says about one group of A-scans."""

    acquisition: Node
    amplitude: Node
    status: Node
    grid: Node
    specimen: Node
    wedge: Node
    raw_range: tuple[float, float]
    percent_range: tuple[float, float]
    software_gain_db: float


def describe_group(setup: Node, group: Node, major: int) -> GroupSetup:
    """Gather a group's scattered parts, or refuse it by the name of what it holds."""
    if major == 3:
        acquisition = group["paut"] or group["ut"]
        amplitude, status = (group["dataset"]["ascan"][key] for key in ("amplitude", "status"))
        mapping = setup.find("dataEncodings", "id", acquisition.raw("dataEncodingId"))
        specimen_id = mapping["discreteGrid"].raw("specimenId")
        keys = {*group, *group["dataset"]}
    else:
        process = group.find("processes", "id", 0)
        acquisition = process["ultrasonicPhasedArray"] or process["ultrasonicConventional"]
        amplitude = group.find("datasets", "dataClass", "AScanAmplitude")
        status = group.find("datasets", "dataClass", "AScanStatus")
        mapping = setup.find("dataMappings", "id", process.raw("dataMappingId"))
        specimen_id = mapping.raw("specimenId")
        keys = {key for step in group.each("processes") for key in step}
        keys |= {entry.text("dataClass") for entry in group.each("datasets")}
    grid = mapping["discreteGrid"]
    keys |= {*acquisition, *mapping, *(axis.text("axis") for axis in grid.each("dimensions"))}

    if held := next((words for key, words in _REFUSED_KEYS.items() if key in keys), None):
        raise MeasurementError(f"It holds {held}, which Seamline does not read.")
    if group.text("usage") == "CouplingCheck":
        raise MeasurementError("It monitors coupling and does not look at the weld.")
    if not amplitude:
        only = "only C-scans and " if any(key.startswith("CScan") for key in keys) else ""
        raise MeasurementError(f"It holds {only}no A-scans.")
    if not acquisition:
        raise MeasurementError("The set-up does not say how it was acquired.")

    value = amplitude["dataValue"]
    sampling = amplitude["dataSampling"] if major == 3 else value
    low, high = ("min", "max") if major == 3 else ("unitMin", "unitMax")
    raw_range = sampling.number("min"), sampling.number("max")
    percent_range = value.number(low, -1e6, 1e6), value.number(high, -1e6, 1e6)
    if raw_range[1] - raw_range[0] < 1e-12 or percent_range[1] <= max(percent_range[0], 0):
        raise MeasurementError("The set-up's amplitude scale is empty or runs backwards.")

    technique = acquisition["pulseEcho"] or acquisition["pitchCatch"] or acquisition["tofd"]
    probe_id = technique.raw("probeId" if "probeId" in technique else "pulserProbeId")
    wedge_id = setup.find("probes", "id", probe_id)["wedgeAssociation"].raw("wedgeId")
    wedge = setup.find("wedges", "id", wedge_id)
    if specimen_id is None:
        specimen_id = wedge["positioning"].raw("specimenId")
    return GroupSetup(
        acquisition=acquisition,
        amplitude=amplitude,
        status=status,
        grid=grid,
        specimen=setup.find("specimens", "id", specimen_id),
        wedge=wedge,
        raw_range=raw_range,
        percent_range=percent_range,
        software_gain_db=(
            acquisition["softwareProcess"].number("gain", default=0)
            if major == 3
            else _chained_gain_db(group, amplitude)
        ),
    )


def _chained_gain_db(group: Node, amplitude: Node) -> float:
    """Add up the gain processes on the way from the dataset back to the acquisition."""
    steps = {str(step.raw("id")): step for step in group.each("processes")}
    links, total_db = amplitude.each("dataTransformations"), 0.0
    while links:
        step = steps.pop(str(links.pop().raw("processId")), Node(None))
        total_db += (step["gain"] or step).number("gain", default=0)
        links += step.each("inputs")
    return total_db

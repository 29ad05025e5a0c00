"""What instruments measure: the frozen values that readers return and numerics take.

Units are converted once, by the reader, and stand in each field's name. What a file does not
say is None; nothing here is ever guessed.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
Numbers = TypeVar("Numbers", float, FloatArray)


class MeasurementError(ValueError):
    """The input cannot be used. The message is for its sender: what, where, and the remedy."""

    recognised: type | None = None  # The kind of measurement, if the reader had got that far.
    is_unknown_table = False  # It is a table, and the reader could not tell of what.


class NeedsInput(MeasurementError):
    """The file is sound, but only a person can supply what it lacks.

    `need` names the reading option to ask for; `context` is JSON that helps the person answer.
    """

    def __init__(self, message: str, *, need: str, context: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.need = need
        self.context = context or {}


class Stack(Protocol):
    """An array that may be larger than memory, read in blocks along its first axis.

    A NumPy array and an HDF5 dataset are both stacks. Take `stack[start:stop]`, in rising
    order where possible: going back in a compressed file starts it again.
    """

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """Where a measurement came from, as far as its file tells."""

    file_format: str
    instrument: str = ""
    recorded_at: datetime | None = None  # Naive where the file names no time zone.
    simulated: bool = False
    details: dict[str, str | float] = field(default_factory=dict)  # Shown as they are.
    notes: tuple[str, ...] = ()  # Sentences for the inspector, such as what was left out.


@dataclass(frozen=True, eq=False, kw_only=True)  # Comparing arrays gives no single truth value.
class Spectra:
    provenance: Provenance
    wavelength_nm: FloatArray  # (n_pixels,), rising
    time_s: FloatArray  # (n_frames,), never falling
    counts: Stack  # (n_frames, n_pixels)
    integration_ms: float | None = None
    saturation_counts: float | None = None  # The detector's full scale, where it is known.

    def __post_init__(self) -> None:
        _require_shape("counts", self.counts.shape, (self.time_s.size, self.wavelength_nm.size))


def sound_path_mm(time_s: Numbers, velocity_m_s: float) -> Numbers:
    """The one-way distance to a reflector whose echo returns after `time_s`."""
    return 1000 / 2 * velocity_m_s * time_s


@dataclass(frozen=True, eq=False, kw_only=True)
class ScanGroup:
    """One probe set-up of a scan: an A-scan for each position and beam.

    Time is two-way, in the metal. Offsets are measured across the weld from its centre line.
    """

    name: str = ""
    technique: Literal["sectorial", "linear", "conventional", "tofd"]
    amplitude: Stack  # (n_positions, n_beams, n_samples), percent of screen height
    position_mm: FloatArray | None  # (n_positions,) along the travel; None without an encoder
    angles_deg: FloatArray  # (n_beams,), refracted, from the surface's normal
    start_time_s: FloatArray  # (n_beams,), the time of sample 0
    sample_period_s: float
    velocity_m_s: float
    thickness_mm: float | None
    exit_mm: FloatArray | None = None  # (n_beams,) offset of each exit point; None if unknown
    along_mm: FloatArray | None = None  # (n_beams,) exit points ahead of position_mm
    skew_deg: float = 90.0  # 90 fires towards positive offsets, 270 away, 0 along the weld.
    travel: Literal["along", "across"] = "along"  # The probe's way, relative to the weld.
    signed: bool = False  # RF data, which swings about zero.
    full_scale_percent: float | None = None  # An echo this high is clipped.
    reference_percent: float | None = None  # The echo of the reference reflector, at this gain.
    has_data: BoolArray | None = None  # (n_positions, n_beams); None if the file does not say
    synchronised: BoolArray | None = None  # (n_positions, n_beams); False is lost coupling
    probe_separation_mm: float | None = None  # TOFD only: between the two exit points.
    material: str = ""
    outline_mm: FloatArray | None = None  # (n_corners, 2) offset and depth of the weld's bevel

    def __post_init__(self) -> None:
        if len(self.amplitude.shape) != 3:
            raise MeasurementError(
                f"amplitude has the shape {self.amplitude.shape}. "
                "Save it as positions x beams x samples."
            )
        positions, beams, _ = self.amplitude.shape
        for name, shape in (
            ("position_mm", (positions,)),
            ("angles_deg", (beams,)),
            ("start_time_s", (beams,)),
            ("exit_mm", (beams,)),
            ("along_mm", (beams,)),
            ("has_data", (positions, beams)),
            ("synchronised", (positions, beams)),
        ):
            if (array := getattr(self, name)) is not None:
                _require_shape(name, array.shape, shape)

    @property
    def path_step_mm(self) -> float:
        """The sound path from one sample to the next."""
        return sound_path_mm(self.sample_period_s, self.velocity_m_s)


@dataclass(frozen=True, eq=False, kw_only=True)
class Scan:
    provenance: Provenance
    groups: tuple[ScanGroup, ...]  # At least one.
    unsupported: dict[str, str] = field(default_factory=dict)  # A group's name, and why not.


ChannelRole = Literal["gas_flow", "wire_feed"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Channel:
    """A further numeric column of a power log.

    One with a role is in L/min or m/min if its file names a unit. Any other is as it was written.
    """

    name: str
    unit: str  # Empty if the file gives none.
    values: FloatArray  # (n_samples,), NaN for an empty cell
    role: ChannelRole | None = None  # At most one channel has each role.


@dataclass(frozen=True, eq=False, kw_only=True)
class PowerLog:
    """Each channel is (n_samples,), or None if it was not logged."""

    provenance: Provenance
    time_s: FloatArray  # From the first sample, never falling.
    current_a: FloatArray | None = None
    voltage_v: FloatArray | None = None
    power_w: FloatArray | None = None
    energy_j: FloatArray | None = None  # The logger's running counter.
    speed_mm_s: FloatArray | None = None
    channels: tuple[Channel, ...] = ()

    def __post_init__(self) -> None:
        for each in self.channels:
            _require_shape(each.name, each.values.shape, self.time_s.shape)
        for name, channel in vars(self).items():
            if isinstance(channel, np.ndarray):
                _require_shape(name, channel.shape, self.time_s.shape)


@dataclass(frozen=True, eq=False, kw_only=True)
class Radiograph:
    provenance: Provenance
    pixels: NDArray[np.uint16]  # (height, width) at full depth; higher is shown brighter
    window: tuple[float, float]  # The pixel values first shown as black and as white.
    pixel_mm: float | None = None  # Pixels are square.


@dataclass(frozen=True, kw_only=True)
class FilmResult:
    """One row of a radiographer's table. A row without a code says that nothing was found."""

    row: int  # Its line in the file, for messages.
    weld: str
    specimen: str = ""
    start_mm: float | None = None
    end_mm: float | None = None
    iso_code: str = ""
    acceptable: bool | None = None
    remark: str = ""
    job: str = ""  # The project, order or customer, where the table names one.
    examined_from_mm: float | None = None
    examined_to_mm: float | None = None
    report_number: str = ""
    examiner: str = ""
    examined_on: str = ""  # In ISO 8601.

    @property
    def is_flawed(self) -> bool:
        return bool(self.iso_code) or self.acceptable is False

    @property
    def extent_mm(self) -> tuple[float, float] | None:
        ends = [end for end in (self.start_mm, self.end_mm) if end is not None]
        return (min(ends), max(ends)) if ends else None

    @property
    def examined_mm(self) -> tuple[float, float] | None:
        if self.examined_from_mm is None or self.examined_to_mm is None:
            return None
        return self.examined_from_mm, self.examined_to_mm


@dataclass(frozen=True, eq=False, kw_only=True)
class FilmReport:
    """X-ray results that came as a table, for one weld or for many."""

    provenance: Provenance
    results: tuple[FilmResult, ...]


Measurement = Spectra | Scan | PowerLog | Radiograph | FilmReport


def _require_shape(name: str, shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if tuple(shape) != expected:
        raise MeasurementError(
            f"{name} has the shape {tuple(shape)}, but the other arrays call for {expected}. "
            "Save them again from one recording."
        )

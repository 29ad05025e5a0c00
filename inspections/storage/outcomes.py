"""What an analysis finds, in the recording's own axis: seconds, millimetres, frames or pixels.

Numerics return these values, a run stores them, and alignment maps them on to the seam.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from inspections.storage.measurements import FloatArray

Axis = Literal["s", "mm", "frame", "px"]
Track = Literal["participation", "temperature", "plasma", "heat_input", "electrical", "ultrasound"]
SizedBy = Literal["", "tip_echo", "6_db_drop", "tofd"]

# Long work calls this often, with the share done (0 to 1) and what it is doing.
Progress = Callable[[float, str], None]

BASELINE_UNUSED = "The baseline was not used"  # How each note begins that says why.


def no_progress(share: float, step: str) -> None:
    """Stand in where nobody is watching."""


@dataclass(frozen=True)
class Segment:
    """One travel along the seam, such as one arc of a log. Each is aligned by itself."""

    start: float
    end: float
    speed_mm_s: float | None = None  # Only where the recording itself logged it.


@dataclass(frozen=True, eq=False, kw_only=True)
class Series:
    """A named profile. NaN marks a place with no value, and shows as a gap."""

    name: str
    unit: str
    track: Track
    axis: FloatArray  # (n,), never falling
    values: FloatArray  # (n,)
    segment_index: int = 0
    # The band in which a baseline's sound welds lie, (n,) each. Both are given, or neither.
    usual_low: FloatArray | None = None
    usual_high: FloatArray | None = None


@dataclass(frozen=True, kw_only=True)
class Detection:
    """A stretch that an inspector should look at."""

    start: float
    end: float
    segment_index: int = 0
    score: float  # How strongly it stands out: 0.5 at the method's threshold, at most 1.
    evidence: str  # What was seen, in a sentence.
    cause: str = ""  # The likely cause in a few words, or why there is no suggested type.
    defect: str | None = None  # A value of inspections.models.Defect.
    iso_code: str = ""
    confidence: float | None = None  # The calibrated probability that `defect` is right.
    depth_mm: float | None = None
    offset_mm: float | None = None
    amplitude_percent: float | None = None
    level_db: float | None = None  # From the reference reflector.
    top_mm: float | None = None  # The depth of its upper end.
    bottom_mm: float | None = None
    height_mm: float | None = None
    sized_by: SizedBy = ""  # How the height was measured.
    ligament_mm: float | None = None  # The sound metal between it and the nearer surface.
    geometry: bool = False  # An echo from the shape of the root or cap.
    skew_deg: float | None = None  # The side from which it was seen: 90 or 270.
    details: dict[str, Any] = field(default_factory=dict)  # JSON for the method's own views.


@dataclass(frozen=True, kw_only=True)
class Gap:
    """A stretch that the recording passes over but says nothing about."""

    start: float
    end: float
    segment_index: int = 0
    group: int = 0  # Which of a scan's groups it belongs to.
    reason: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Outcome:
    axis: Axis
    segments: tuple[Segment, ...]  # What the recording covers; at least one.
    summary: dict[str, Any]  # JSON without NaN: the line that `seamline analyse` prints.
    series: tuple[Series, ...] = ()
    detections: tuple[Detection, ...] = ()
    gaps: tuple[Gap, ...] = ()
    # Why finding nothing means nothing here (no plasma, no arc, no data), or "" if it counts.
    inconclusive: str = ""
    searched: bool = True  # False if it only shows things: a film, or a log with no limits.
    notes: tuple[str, ...] = ()  # Method and assumptions, in sentences for the page and report.
    arrays: dict[str, NDArray[Any]] = field(default_factory=dict)  # For the method's own views.

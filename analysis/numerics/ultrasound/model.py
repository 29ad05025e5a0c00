"""A trained classifier of scans."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from analysis.numerics.ultrasound.detection import Sighting


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    defect: str | None = None
    confidence: float | None = None
    why_not: str = ""
    details: dict[str, Any] = field(default_factory=dict)


class ScanModel(Protocol):
    simulated: bool

    def suggest(self, sighting: Sighting) -> Suggestion: ...

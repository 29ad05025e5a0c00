"""The table of an ultrasonic report: a row an indication, for the viewer and the PDF alike."""

from dataclasses import dataclass

from inspections.evidence.machine_values import as_found
from inspections.models import Indication

COLUMNS = ("Start", "Length", "Depth", "Height", "Offset", "Level")
UNKNOWN = "–"


@dataclass(frozen=True)
class Row:
    indication: Indication
    figures: list[str]  # Under COLUMNS, in millimetres unless they name another unit.
    machine: list[list[str]]  # The same as the analysis measured it, if an inspector has sized it.

    @property
    def sized_by(self) -> str:
        """The inspector, or else how the analysis measured the height."""
        by_hand = self.indication.run_id is None or self.machine
        return "inspector" if by_hand else self.indication.get_sized_by_display() or UNKNOWN


def row_of(indication: Indication) -> Row:
    found = as_found(indication) if indication.machine else []
    return Row(indication, _figures(indication), list(map(_figures, found)))


def _figures(each: Indication) -> list[str]:
    if each.is_placed:
        along = [f"{'≈ ' * each.estimated}{mm:z.1f}" for mm in (each.start_mm, each.length_mm)]
    else:
        along = [f"{each.axis} {each.start:.1f}", f"{each.end - each.start:.1f} {each.axis}s"]
    level = _spelled("{:+z.1f} dB", each.level_db)
    return [
        *(figure.replace("-", "−") for figure in along),
        _spelled("{:z.1f}", each.depth_mm),
        _spelled("{:.1f}", each.height_mm),
        _spelled("{:+z.1f}", each.offset_mm),
        _spelled("{:.0f} %", each.amplitude_percent) if level == UNKNOWN else level,
    ]


def _spelled(form: str, value: float | None) -> str:
    return UNKNOWN if value is None else form.format(value).replace("-", "−")

"""The limits of a WPS, a weld or a pass in words, for pages and reports."""

from collections.abc import Mapping
from typing import Any

from inspections.models import Limits
from inspections.standards.processes import unit_for

# The name and the stored unit of each of Limits.RANGES.
QUANTITIES = {
    "Heat input": "kJ/mm",
    "Current": "A",
    "Voltage": "V",
    "Gas flow": "L/min",
    "Wire feed": "m/min",
}


def ranges_in_words(limits: Mapping[str, Any]) -> dict[str, str]:
    """By quantity: "90–140 A", "≤ 45 mA", or "" where no limit is set."""
    words = {}
    for ends, (name, stored_in) in zip(Limits.RANGES, QUANTITIES.items(), strict=True):
        unit, factor = unit_for(limits["process"], stored_in)
        text = range_in_words(*((limits[end] or 0) * factor for end in ends))
        words[name] = text and f"{text} {unit}"
    return words


def range_in_words(low: float | None, high: float | None) -> str:
    if low and high:
        return f"{low:g}–{high:g}"
    return f"≥ {low:g}" if low else f"≤ {high:g}" if high else ""

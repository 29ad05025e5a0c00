"""The headings and units that weld lists, X-ray results and labelled sets have in common.

Each pattern is for a whole heading in plain words.
"""

from acquisition.readers.tables.table import plain
from inspections.storage.measurements import MeasurementError

NUMBERED = r"( ?(no|nr|num|number|nummer|id|code|name|ref))?"
WELD = rf"(weld|joint|weld joint|seam|naht|schweissnaht|soudure|soldadura){NUMBERED}"
SPECIMEN = rf"(specimen|part|component|coupon|spool|bauteil|probe|piece|pieza){NUMBERED}"
MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "inch": 25.4, "ft": 304.8}
LENGTH_UNIT = rf"( in)?( ({'|'.join(MM_PER_UNIT)}))?"
NDT_METHODS = {
    "VT": r"vt|visual|sichtprufung",
    "PT": r"pt|dpi|dpt|lpi|lpt|(dye |liquid )?penetrant",
    "MT": r"mt|mpi|mpt|magnetic( particle)?",
    "radiograph": r"rt|x ?ray|radiograph(s|y|ic)?",
    "scan": r"ut|paut|tofd|ultrasonics?( scan)?|ultrasound|scans?|phased array",
}


def unit_factor(heading: str, factors: dict[str, float]) -> float:
    """Convert from the unit that a heading ends with. With none, its values are taken as is."""
    words = f" {plain(heading)}"
    for unit, factor in factors.items():
        if words.endswith(f" {unit}"):
            return factor
    if heading.endswith((")", "]")):
        raise MeasurementError(
            f"The unit of “{heading}” is not known. Use {next(iter(factors)).replace(' ', '/')}."
        )
    return 1.0

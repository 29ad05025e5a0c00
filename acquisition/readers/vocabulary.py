"""The headings, units and results that weld lists, X-ray results and labelled sets share.

Each pattern is for a whole cell in plain words.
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
ACCEPTED = (
    r"a|ac|acc|accp?t|accept(ed|able|e)?|ok|pass(ed)?|good|sat(isfactory)?|erfullt|i ?o|conforme"
    r"|aceptad[oa]|aceptable"
)
REJECTED = (
    r"rej|reject(ed)?|rep|repair|nok|fail(ed)?|un(acceptable|sat(isfactory)?)|n ?i ?o"
    rf"|refuse|rechazad[oa]|(not|non|nicht|no) ({ACCEPTED})"
)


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

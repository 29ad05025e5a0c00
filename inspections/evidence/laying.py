"""Which pass a finding is laid to, and which its depth suggests."""

from collections.abc import Sequence
from dataclasses import dataclass

from inspections.evidence.findings import Finding
from inspections.evidence.passes import AppliedPass
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, ReviewState
from inspections.standards.pass_order import layer_at
from inspections.storage.summaries import ScanSummary


@dataclass(frozen=True)
class Laying:
    flaws: list[Indication]  # The finding's confirmed indications, which are laid together.
    offered: str  # The pass that it is laid to, or else the suggested one.
    words: str

    @classmethod
    def of(cls, finding: Finding, passes: Sequence[AppliedPass], evidence: Evidence) -> "Laying":
        seen = [
            each
            for each in finding.indications
            if each.stands and (each.defect or not each.is_signal)
        ]
        flaws = [each for each in seen if each.state == ReviewState.CONFIRMED]
        layers = {each.layer for each in flaws}
        if laid := next((each for each in passes if layers == {each.layer}), None):
            by = f", welded by {laid.welder}" if laid.welder else ""
            return cls(flaws, laid.layer, f"Assigned to the {laid.layer} pass{by}.")
        layer, why = _suggest(seen, [each.layer for each in passes], evidence)
        sentences = ["Not assigned to a pass, so it counts for all of the weld's welders."] * bool(
            flaws
        )
        sentences += [f"Suggested: the {layer} pass, as {why}."] * bool(layer)
        return cls(flaws, layer or max(layers, default=""), " ".join(sentences))


def _suggest(seen: list[Indication], layers: list[str], evidence: Evidence) -> tuple[str, str]:
    """The pass, and why. Both are empty with no depth or no thickness."""
    summaries = (each.summary for each in evidence.recordings)
    scanned_mm = (each.thickness_mm for each in summaries if isinstance(each, ScanSummary))
    wall_mm = evidence.weld.wall_mm or next(filter(None, scanned_mm), None)
    for each in seen:
        if wall_mm and (depth_mm := each.depth_mm) is not None:
            # A flaw that breaks the far surface began there, however high it has grown.
            if each.ligament_mm == 0 and depth_mm > wall_mm / 2:
                return layer_at(layers, wall_mm, wall_mm), "it breaks the far surface"
            why = f"it is {depth_mm:.1f} mm deep in a wall of {wall_mm:g} mm"
            return layer_at(layers, depth_mm, wall_mm), why
    return "", ""

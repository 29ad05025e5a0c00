"""Which pass a finding is assigned to, and which its depth suggests."""

from collections.abc import Sequence
from dataclasses import dataclass

from inspections.evidence.findings import Finding
from inspections.evidence.passes import AppliedPass
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, ReviewState
from inspections.standards.pass_order import layer_at
from inspections.storage.summaries import ScanSummary


@dataclass(frozen=True)
class PassAssignment:
    flaws: list[Indication]  # The finding's confirmed indications, which are assigned together.
    offered: str  # The pass that it is assigned to, or else the suggested one.
    words: str

    @classmethod
    def of(
        cls, finding: Finding, passes: Sequence[AppliedPass], evidence: Evidence
    ) -> "PassAssignment":
        seen = [each for each in finding.indications if each.may_be_flaw]
        flaws = [each for each in seen if each.state == ReviewState.CONFIRMED]
        layers = {each.layer for each in flaws}
        if assigned := next((each for each in passes if layers == {each.layer}), None):
            by = f", welded by {assigned.welder}" if assigned.welder else ""
            return cls(flaws, assigned.layer, f"Assigned to the {assigned.layer} pass{by}.")
        layer, why = _suggest(seen, [each.layer for each in passes], evidence)
        sentences = []
        if flaws:
            sentences.append("Not assigned to a pass, so it counts for all of the weld's welders.")
        if layer:
            sentences.append(f"Suggested: the {layer} pass, as {why}.")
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

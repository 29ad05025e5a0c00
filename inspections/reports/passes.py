"""The report's section on a weld's passes: who welded each, its heat input, and its flaws."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from inspections.evidence.arcs import layers_used
from inspections.evidence.pass_heat import heat_by_pass
from inspections.models import ReviewState
from inspections.reports import typesetting as ts
from inspections.reports.contents import ReportContents


def passes(contents: ReportContents) -> Iterator[Flowable]:
    if not (applied := contents.passes):
        return
    evidence = contents.evidence
    heats = heat_by_pass(evidence.recordings)
    confirmed = [each for each in evidence.indications if each.state == ReviewState.CONFIRMED]
    rows: list[list[ts.Cell]] = [
        [
            each.label,
            "\n".join(filter(None, (each.process, each.filler))) or "–",
            str(each.welder or "–"),
            "\n".join(each.ranges) or "–",
            [
                ts.text(heat, ts.STRONG if heat.is_above or heat.is_below else ts.BODY)
                for heat in heats
                if heat.layer == each.layer
            ]
            or "Not measured",
            ", ".join(contents.labels[one.pk] for one in confirmed if one.layer == each.layer)
            or "–",
        ]
        for each in applied
    ]
    yield from ts.heading("Passes", room_mm=45)
    header = ["Pass", "Process and filler", "Welder", "Limits", "Heat input", "Findings"]
    yield ts.table(header, rows, [13, 32, 20, 48, 46])
    for recording in evidence.recordings:
        if any(layers := layers_used(recording)):
            arcs = ", ".join(f"{n} {layer or 'no pass'}" for n, layer in enumerate(layers, 1))
            by_hand = " Some were assigned by hand." * bool(recording.arc_layers)
            yield ts.text(f"Arcs of {recording}: {arcs}.{by_hand}", ts.NOTE)

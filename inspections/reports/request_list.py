"""The list of welds that lots have picked and that nobody has examined yet, for the examiner."""

from collections.abc import Sequence

from django.utils import timezone
from reportlab.platypus import Flowable

from inspections.accounts.access import Person
from inspections.evidence.lots.progress import Picked, Progress, State, picks_of_each
from inspections.evidence.welders import stamps_of
from inspections.models import Letterhead, Project
from inspections.models.lots import Lot
from inspections.reports import typesetting as ts
from inspections.reports.layout import typeset
from inspections.reports.letterhead import letterhead

HEADER = ("Weld", "Line, drawing", "Joint", "Welder, WPS", "Examine", "Why", "Result, report")
WIDTHS_MM = (27, 26, 29, 27, 22, 24)


def request_list(project: Project, lots: Sequence[Lot], user: Person) -> bytes:
    story: list[Flowable] = [
        letterhead(Letterhead.current(), [ts.text(ts.format_time(timezone.now()))]),
        ts.text("Request for examination", ts.TITLE),
        ts.text(" ".join((f"Project {project}", project.name and f"({project.name})"))),
    ]
    listed = []
    of_lots = Progress.of_each(lots)
    for progress, picks in zip(of_lots, picks_of_each(of_lots), strict=True):
        wanted = [each for each in picks if each.state == State.OPEN]
        wanted.sort(key=lambda each: (each.pick.weld.specimen.sort_key, each.pick.weld.sort_key))
        if wanted or progress.due:
            story += _section(progress, wanted)
        listed += wanted
    if not listed:
        story.append(ts.text("No picked weld waits for its examination.", ts.SECTION))
    story.append(ts.text("Stretches are measured along the seam, from the weld's zero.", ts.NOTE))
    return typeset(
        story,
        title="Request for examination",
        codes=[project.code],
        marks=["SIMULATED"] * any(each.pick.weld.simulated for each in listed),
        footer=f"Printed by {ts.format_user(user)}.",
        made_at=timezone.now(),
    )


def _section(progress: Progress, wanted: list[Picked]) -> list[Flowable]:
    lot = progress.lot
    share = f"{lot.share_percent:g} % of {len(progress.members):,} welds"
    if progress.calls_for_all:
        share = f"All {len(progress.members):,} welds, after a second rejection"
    parts = [
        *ts.heading(f"{lot.method_code} for lot {lot}"),
        ts.text(f"{lot.scope}. {share}.", ts.NOTE),
    ]
    if wanted:
        parts.append(ts.table(HEADER, map(_row, wanted), WIDTHS_MM))
    if lacking := sum(call.to_pick for call in progress.calls):
        parts.append(
            ts.box("attention", f"Still to be picked: {lacking}", ["Draw them, then print again."])
        )
    return parts


def _row(picked: Picked) -> list[ts.Cell]:
    weld = picked.pick.weld
    sizes = {"Ø": weld.diameter_mm, "wall": weld.wall_mm, "length": weld.length_mm}
    joint = [f"{name} {size:.5g} mm" for name, size in sizes.items() if size]

    def lines(*values: object) -> list[Flowable]:
        return [ts.text(value) for value in values if value]

    return [
        [ts.text(weld, ts.STRONG), ts.text(weld.specimen)],
        lines(weld.line, weld.drawing),
        lines(weld.joint_type, weld.specimen.material, *joint),
        lines(stamps_of(weld), weld.procedure),
        picked.to_shoot,
        picked.pick.get_reason_display(),
        "",
    ]

"""The findings of a weld with very many indications, a page at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from django.core.paginator import Page, Paginator

from inspections.evidence.findings import Finding
from inspections.models import ReviewState

INDICATIONS_A_PAGE = 40


@dataclass
class Stretch:
    """The findings of one page. Its indications are numbered on from the page before."""

    first: int
    findings: list[Finding] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    unreviewed: int = 0

    @property
    def last(self) -> int:
        return self.first + len(self.ids) - 1


def page_of(findings: list[Finding], query: Mapping[str, object]) -> Page[Stretch]:
    """The `page` that is asked for, or that holds an `indication`, or else the first to review.

    That search begins at the page of the indication `after`, so that a review keeps its place.
    """
    stretches = _stretches(findings)
    pages = Paginator(stretches, 1)
    if "page" in query:
        return pages.get_page(str(query["page"]))
    sought = str(query.get("indication") or query.get("after"))
    start = next((index for index, each in enumerate(stretches) if sought in each.ids), 0)
    if "indication" not in query:
        onwards = (*range(start, len(stretches)), *range(start))
        start = next((index for index in onwards if stretches[index].unreviewed), start)
    return pages.page(start + 1)


def _stretches(findings: list[Finding]) -> list[Stretch]:
    stretches = [Stretch(first=1)]
    for finding in _with_geometry_split(findings):
        own, stretch = finding.indications, stretches[-1]
        if stretch.ids and len(stretch.ids) + len(own) > INDICATIONS_A_PAGE:
            stretches.append(stretch := Stretch(first=stretch.last + 1))
        stretch.findings.append(finding)
        stretch.ids += [str(each.pk) for each in own]
        stretch.unreviewed += sum(each.state == ReviewState.UNREVIEWED for each in own)
    return stretches


def _with_geometry_split(findings: list[Finding]) -> Iterator[Finding]:
    """All echoes of root and cap are one finding, which may fill many pages."""
    for finding in findings:
        if not finding.geometry:
            yield finding
        for start in range(0, len(finding.geometry), INDICATIONS_A_PAGE):
            echoes = finding.geometry[start : start + INDICATIONS_A_PAGE]
            yield replace(
                finding, indications=[each.indication for each in echoes], geometry=echoes
            )

"""Indications of one flaw, seen as one finding, with what each method says of its place."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from inspections.evidence.axis import Extent, overlapping
from inspections.evidence.coverage import Coverage
from inspections.evidence.geometry import GeometryEcho, geometry_in_words, geometry_of
from inspections.evidence.sides import one_side_only, sweeps_of
from inspections.evidence.snapshot import Evidence
from inspections.models import Indication, Method, Recording, ReviewState

ALONG_MM = 2.0  # How well two recordings agree on a place along the seam.
# One method may make a flaw this much longer than another does: a beam's width smears a pore.
LONGER_TIMES, LONGER_MM = 3.0, 10.0
# How far apart in depth, or across the seam, two recordings of one method may put one flaw.
ACROSS_MM: dict[str, float] = {Method.UT: 5.0, Method.RT: 2.0}


@dataclass
class Finding:
    indications: list[Indication]
    extent_mm: Extent | None  # None for an indication whose recording is not on the seam's axis.
    agree: list[str] = field(default_factory=list)  # The methods that saw it,
    saw_other: list[str] = field(default_factory=list)  # that have another finding over its place,
    saw_nothing: list[str] = field(default_factory=list)  # that looked and saw nothing,
    cannot_say: list[str] = field(default_factory=list)  # and that have no word on this place.
    sides: str = ""  # From which sides of the weld a probe saw it, where both were scanned.
    geometry: list[GeometryEcho] = field(default_factory=list)  # If it is the root and cap.

    @property
    def state(self) -> ReviewState:
        states = {indication.state for indication in self.indications}
        return next(state for state in ReviewState if state in states)

    @property
    def routine(self) -> list[Indication]:
        """The geometry that one action may confirm."""
        return [each.indication for each in self.geometry if each.is_routine]

    @property
    def has_doubts(self) -> bool:
        return any(each.is_doubted for each in self.geometry)

    @property
    def confirmed_defect(self) -> str:
        """The one type that an inspector has given it so far, from any side or method."""
        confirmed = (each for each in self.indications if each.state == ReviewState.CONFIRMED)
        defects = {each.defect for each in confirmed if each.defect and not each.is_signal}
        return defects.pop() if len(defects) == 1 else ""

    @property
    def is_compared(self) -> bool:
        """Whether a second method or side has a word on it."""
        others = self.agree[1:] + self.saw_other + self.saw_nothing + self.cannot_say
        return bool(others or self.sides)

    @property
    def agreement(self) -> str:
        """What each method says, in sentences for the page and the report."""
        if self.geometry:
            return geometry_in_words(self.geometry)
        words = {
            "indication": self.agree,
            "another indication here": self.saw_other,
            "no indication": self.saw_nothing,
            "not examined": self.cannot_say,
        }
        names = {each.label: each.code for each in Method if each.code.isupper()}
        said = (
            f"{names.get(label, label)}: {word}."
            for word, labels in words.items()
            for label in labels
        )
        return " ".join((*said, self.sides)).strip()


@dataclass(frozen=True, eq=False)
class _Placed:
    indication: Indication
    extent_mm: Extent
    field_mm: Extent  # As far as its recording reaches. A flaw may go on beyond that.
    reversed_film: bool

    @property
    def stands(self) -> bool:
        return self.indication.stands


def findings_of(evidence: Evidence) -> list[Finding]:
    """The findings along the seam, each indication with no place on it, and last all geometry."""
    indications = [each for each in evidence.indications if not each.is_geometry]
    placed = list(_place(evidence.recordings, indications))
    neighbours = _neighbours(placed)
    others: dict[_Placed, set[str]] = {each: set() for each in placed}
    for pair in neighbours:
        for one, other in (pair, pair[::-1]):
            if other.stands and _shared_mm(one.extent_mm, other.extent_mm) >= 0:
                others[one].add(other.indication.source)

    found = [
        (_finding(group), set().union(*(others[each] for each in group)))
        for group in _group(placed, neighbours)
    ]
    found += [(Finding([each], None), set()) for each in indications if not each.is_placed]
    searched = {
        method: Coverage.of(each for each in recordings if each.result and each.result.searched)
        for method in Method
        if (recordings := evidence.recordings_by(method))
    }
    sweeps = sweeps_of(evidence.recordings)
    for finding, over_it in found:
        _ask_methods(finding, over_it, searched)
        finding.sides = "" if one_side_only(sweeps) else _sides(finding)
    findings = [finding for finding, _ in found]
    if geometry := geometry_of(evidence):
        findings.append(Finding([each.indication for each in geometry], None, geometry=geometry))
    return findings


def _sides(finding: Finding) -> str:
    skews_deg = {each.skew_deg for each in finding.indications if each.skew_deg is not None}
    if len(skews_deg) == 1:
        return f"From skew {skews_deg.pop():g} only."
    return "From both sides." if skews_deg else ""


def group_indications(
    recordings: list[Recording], indications: list[Indication]
) -> list[list[Indication]]:
    """The placed indications of some of a weld's recordings, a list for each flaw."""
    placed = list(_place(recordings, indications))
    return [[each.indication for each in group] for group in _group(placed, _neighbours(placed))]


def _neighbours(placed: list[_Placed]) -> list[tuple[_Placed, _Placed]]:
    reaches = [(each.extent_mm[0], each.extent_mm[1] + ALONG_MM) for each in placed]
    return [(placed[first], placed[second]) for first, second in overlapping(reaches)]


def _place(recordings: list[Recording], indications: list[Indication]) -> Iterator[_Placed]:
    reversed_films = {each.pk for each in recordings if each.is_film and each.reverse}
    fields_mm: dict[int | None, Extent] = {
        each.pk: (stretches[0][0], stretches[-1][1])
        for each in recordings
        if not each.is_table and (stretches := Coverage.of([each]).stretches_mm)
    }
    for each in indications:
        if each.start_mm is not None and each.end_mm is not None:
            field_mm = fields_mm.get(each.recording_id, (float("-inf"), float("inf")))
            yield _Placed(
                each, (each.start_mm, each.end_mm), field_mm, each.recording_id in reversed_films
            )


def _group(placed: list[_Placed], neighbours: list[tuple[_Placed, _Placed]]) -> list[list[_Placed]]:
    """Join the likeliest pairs first, and only where each member goes with every other.

    This is clustering by complete linkage, under which no indication can chain two others.
    """
    groups = {each: [each] for each in placed}
    for first, second in sorted((pair for pair in neighbours if _are_one(*pair)), key=_precedence):
        one, other = groups[first], groups[second]
        if one is not other and all(_are_one(*pair) for pair in product(one, other)):
            one += other
            groups.update(dict.fromkeys(other, one))
    in_order: dict[int, list[_Placed]] = {}
    for each in placed:
        in_order.setdefault(id(groups[each]), []).append(each)
    return list(in_order.values())


def _precedence(pair: tuple[_Placed, _Placed]) -> tuple[bool, bool, float]:
    """Flaws find each other first, then signals join them, and last what was dismissed."""
    first, second = pair
    return (
        not (first.stands and second.stands),
        first.indication.is_signal or second.indication.is_signal,
        sum(abs(a - b) for a, b in zip(first.extent_mm, second.extent_mm, strict=True))
        + first.indication.deeper_mm(second.indication),
    )


def _are_one(first: _Placed, second: _Placed) -> bool:
    """Whether two indications can be the same flaw, or signs of the same event."""
    if _told_apart(
        first.indication, second.indication, first.reversed_film != second.reversed_film
    ):
        return False
    # Lengths compare only where both looked: a film's edge cuts a flaw short.
    shorter, longer = sorted(
        max(0.0, _shared_mm(one.extent_mm, other.field_mm))
        for one, other in ((first, second), (second, first))
    )
    return (
        _shared_mm(first.extent_mm, second.extent_mm) >= shorter / 2 - ALONG_MM
        and longer <= LONGER_TIMES * shorter + LONGER_MM
    )


def _told_apart(first: Indication, second: Indication, opposed: bool) -> bool:
    """Whether one method puts them at different depths or offsets, or lists both in one view."""
    if first.source != second.source or first.is_signal:
        return False
    views = {
        (each.recording_id, each.run_id, each.details.get("group")) for each in (first, second)
    }
    apart_mm = first.across_mm(second)
    if opposed and first.offset_mm is not None and second.offset_mm is not None:
        # A film that runs the other way was turned round or turned over, so either side may be up.
        apart_mm = abs(abs(first.offset_mm) - abs(second.offset_mm))
    return len(views) == 1 or apart_mm > ACROSS_MM.get(first.source, 0.0)


def _shared_mm(first: Extent, second: Extent) -> float:
    """The length that two stretches share. Where there is a gap between them, it is negative."""
    return min(first[1], second[1]) - max(first[0], second[0])


def _finding(group: list[_Placed]) -> Finding:
    extents = [each.extent_mm for each in [each for each in group if each.stands] or group]
    extent_mm = min(start for start, _ in extents), max(end for _, end in extents)
    return Finding([each.indication for each in group], extent_mm)


def _ask_methods(finding: Finding, over_it: set[str], searched: dict[Method, Coverage]) -> None:
    sources = {each.source: each.get_source_display() for each in finding.indications}
    finding.agree = list(sources.values())
    for method, coverage in searched.items():
        if method in sources:
            continue
        if method in over_it:
            finding.saw_other.append(method.label)
        elif finding.extent_mm and coverage.has_data_at(finding.extent_mm):
            finding.saw_nothing.append(method.label)
        else:
            finding.cannot_say.append(method.label)

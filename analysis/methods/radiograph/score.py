"""How the search has done on a shop's own films, going by what its inspectors made of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from django.db.models import Exists, OuterRef, Q, QuerySet

from inspections.evidence.coverage import Coverage
from inspections.evidence.findings import group_indications
from inspections.evidence.machine_values import as_found
from inspections.models import Indication, Kind, Recording, ReviewState
from inspections.models.radiography import Sensitivity
from inspections.storage.summaries import RadiographSummary

MAX_FILMS = 500  # The latest: enough for a steady figure, and quick to count on each visit.

Box = Sequence[float]  # Start, end, top and bottom, in a film's pixels.


@dataclass
class Score:
    """Counts of flaws "found" and "missed", and of "false" suggestions."""

    films: int = 0
    length_m: float = 0.0  # Where two films overlap, the seam counts once.
    simulated: bool = False
    counts: Counter[str] = field(default_factory=Counter)
    # Had all films been searched at one sensitivity. "unjudged" suggestions were never shown.
    by_sensitivity: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


def reviewed_films(recordings: QuerySet[Recording]) -> list[Recording]:
    """The latest searched films that an inspector has read.

    That is certain only once each suggestion is reviewed, and the film bears a review or its weld
    a verdict: a film with nothing on it may be one that nobody has opened.
    """
    indications = Indication.objects.current().filter(recording=OuterRef("pk"))
    films = (
        recordings.filter(kind=Kind.RADIOGRAPH, withdrawn_at=None, weld__removed_at=None)
        .filter(result__axis="px", result__inconclusive="", result__settings__has_key="sensitivity")
        .filter(Exists(indications) | Q(weld__verdict__isnull=False))
        .exclude(Exists(indications.filter(state=ReviewState.UNREVIEWED)))
    )
    related = films.select_related("result", "weld__project", "weld__procedure")
    return list(related.order_by("-pk")[:MAX_FILMS])


def scores_by_procedure(films: Iterable[Recording]) -> dict[tuple[int, int | None], Score]:
    """A score for each project and procedure, by their ids. A film with no length is left out."""
    placed = sorted((film for film in films if Coverage.of([film]).segments), key=_weld_id)
    indications = defaultdict(list)
    current = Indication.objects.current().filter(recording__in=placed)
    for each in current.order_by("start_mm", "pk"):
        indications[each.weld_id].append(each)
    scores: dict[tuple[int, int | None], Score] = defaultdict(Score)
    for weld_id, group in groupby(placed, _weld_id):
        shots = list(group)
        weld = shots[0].weld
        _add_weld(scores[weld.project_id, weld.procedure_id], shots, indications[weld_id])
    return dict(scores)


def _add_weld(score: Score, films: list[Recording], indications: list[Indication]) -> None:
    score.films += len(films)
    score.length_m += sum(end - start for start, end in Coverage.of(films).stretches_mm) / 1_000
    score.simulated |= any(film.simulated for film in films)

    flaws, false = [], []
    for group in group_indications(films, indications):
        confirmed = [each for each in group if each.state == ReviewState.CONFIRMED]
        if confirmed:
            flaws.append(confirmed)
            score.counts["found" if any(each.run_id for each in group) else "missed"] += 1
        elif any(each.run_id for each in group):  # A mark taken back was no suggestion.
            false.append(group)
            score.counts["false"] += 1

    for level in Sensitivity.values:
        boxes = {film.pk: _boxes(film, level) for film in films}
        found = sum(_is_suggested(flaw, boxes) for flaw in flaws)
        score.by_sensitivity[level].update(
            found=found,
            missed=len(flaws) - found,
            false=sum(_is_suggested(group, boxes) for group in false),
            unjudged=sum(
                not any(each.recording_id == film and _overlap(each, box) for each in indications)
                for film, suggested in boxes.items()
                for box in suggested
            ),
        )


def _boxes(film: Recording, level: str) -> Sequence[Box]:
    summary = film.summary
    assert isinstance(summary, RadiographSummary)
    return summary.boxes.get(level, ())


def _is_suggested(group: list[Indication], boxes: dict[int, Sequence[Box]]) -> bool:
    return any(_overlap(each, box) for each in group for box in boxes[each.recording_id or 0])


def _overlap(indication: Indication, box: Box) -> bool:
    """Whether the box meets the indication, as the search found it or as an inspector sized it."""
    start, end, top, bottom = box
    for each in (indication, *as_found(indication)):
        above, below = each.details.get("across_px") or (top, bottom)
        if each.start <= end and start <= each.end and above <= bottom and top <= below:
            return True
    return False


def _weld_id(film: Recording) -> int:
    return film.weld_id

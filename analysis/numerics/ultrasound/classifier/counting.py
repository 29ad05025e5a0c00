"""Count the flaws that a model can learn from, and say what is missing.

Training and the pages that lead to it both count here, so that their figures agree.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from analysis.numerics.ultrasound.classifier.labels import (
    DEFECTS,
    MOST_IMAGES,
    SOUND,
    Label,
    in_words,
)
from inspections.storage.measurements import MeasurementError

MIN_FLAWS = 5  # Of a type: one for each fold of the validation.
ENOUGH_FLAWS = 30  # Below this, even no error at all leaves an interval reaching under 90 %.


@dataclass(frozen=True)
class Candidate:
    """What must be known of a labelled image to count it."""

    label: Label
    digest: str  # The same for copies of one image.
    detected: bool  # Whether the search finds an echo in it that is not geometry.

    @property
    def is_missed(self) -> bool:
        return not self.detected and self.label.defect != SOUND


def without_repeats(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Drop copies, which under another flaw's name would be tested on after being trained on."""
    kept: dict[str, Candidate] = {}
    for candidate in candidates:
        kept.setdefault(candidate.digest, candidate)
    return list(kept.values())


def check_repeats_agree(candidates: Iterable[Candidate]) -> None:
    labels: dict[str, Label] = {}
    for candidate in candidates:
        first, label = labels.setdefault(candidate.digest, candidate.label), candidate.label
        if first.defect != label.defect:
            raise MeasurementError(
                f"{first.name} and {label.name} are the same image, labelled "
                f"{in_words(first.defect)} and {in_words(label.defect)}. Correct one."
            )


def count_flaws(candidates: Iterable[Candidate], split: str = "flaw") -> Counter[str]:
    """The different flaws (or, by `split`, specimens) of each type that show an echo."""
    labels = (each.label for each in without_repeats(candidates) if not each.is_missed)
    return Counter(defect for defect, _ in {(x.defect, getattr(x, split)) for x in labels})


def trainable_classes(
    candidates: list[Candidate], split: str = "flaw"
) -> tuple[tuple[str, ...], list[str]]:
    """Choose the types that have enough labels, with notes on what is missing, or refuse.

    `split` is "flaw" or "specimen": what must be new to a model when it is tested.
    """
    check_repeats_agree(candidates)
    labels = [each.label for each in without_repeats(candidates)]
    if len(labels) > MOST_IMAGES:
        raise MeasurementError(
            f"There are {len(labels):,} images, above the limit of {MOST_IMAGES:,}. "
            "Keep fewer images of each flaw."
        )
    if nameless := [label.name for label in labels if not getattr(label, split)]:
        raise MeasurementError(f"{nameless[0]} names no {split}. Give each image one.")
    counts = count_flaws(candidates, split)
    classes = tuple(defect for defect in DEFECTS if counts[defect] >= MIN_FLAWS)
    wanted = ", ".join(
        f"{MIN_FLAWS - counts[defect]} more of {in_words(defect)}"
        for defect in DEFECTS
        if defect not in classes
    )
    if len(classes) < 2:
        held = ", ".join(f"{in_words(defect)} {counts[defect]}" for defect in DEFECTS)
        raise MeasurementError(
            f"Too few labels: a model needs two or more types, each with a detectable echo from "
            f"at least {MIN_FLAWS} different {split}s. There are: {held}. Missing: {wanted}."
        )
    notes = []
    if wanted:
        notes.append(
            f"The model knows only {', '.join(map(in_words, classes))}, and may give one of these "
            f"names to any other flaw. To learn the rest it needs {split}s: {wanted}."
        )
    if thin := [f"{in_words(d)} ({counts[d]})" for d in classes if counts[d] < ENOUGH_FLAWS]:
        notes.append(
            f"With so few {split}s the figures are uncertain: {', '.join(thin)}. "
            f"Label at least {ENOUGH_FLAWS} of each type."
        )
    if not counts[SOUND]:
        notes.append("No scan is labelled sound, so false calls were not measured.")
    if repeats := len(candidates) - len(labels):
        notes.append(f"Images that repeat another were left out: {repeats}.")
    return classes, notes

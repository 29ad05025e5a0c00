"""Test a method on flaws that it has not seen, and count as an inspector would.

A flaw that is missed or left unclassified is wrong. Scaling, PCA, the grid search and the limits
of novelty are all fitted inside each fold.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.numerics.boosting import softmax
from analysis.numerics.folds import grouped_folds
from analysis.numerics.pca import fit_pca
from analysis.numerics.svm import fit_svm_tree
from analysis.numerics.ultrasound.classifiers import fit_classifier
from analysis.numerics.ultrasound.examples import Example
from analysis.numerics.ultrasound.labels import DEFECTS, SOUND, in_words
from inspections.measurements import BoolArray, FloatArray, MeasurementError

FOLDS = 5
CONFIDENCE_EDGES = (0.0, 0.7, 0.9, 0.99, 1.0)


@dataclass(frozen=True, eq=False)
class Lesson:
    """The detected examples of the types that are taught."""

    classes: tuple[str, ...]
    examples: list[Example]
    labels: NDArray[np.intp]
    groups: NDArray[np.str_]

    @classmethod
    def of(cls, examples: Sequence[Example], classes: tuple[str, ...], split: str) -> "Lesson":
        taught = [each for each in examples if each.description and each.label.defect in classes]
        labels = np.array([classes.index(each.label.defect) for each in taught])
        groups = np.array([getattr(each.label, split) for each in taught])
        return cls(classes, taught, labels, groups)

    def folds(self, count: int, rng: np.random.Generator) -> list[BoolArray]:
        folds = grouped_folds(self.labels, self.groups, count, rng)
        for held in folds:
            for absent in set(self.labels) - set(self.labels[~held]):
                raise MeasurementError(
                    f"The labels are one-sided: all of {in_words(self.classes[absent])} fall in "
                    "one fold of the validation. Label it on more flaws and specimens."
                )
        return folds


@dataclass(frozen=True, eq=False)
class Trial:
    """What each example of a lesson was given by a classifier that had not seen its group."""

    folds: list[BoolArray]
    scores: FloatArray  # (n_examples, n_classes)
    strange: BoolArray  # (n_examples,), left unclassified


def cross_validate(
    method: str,
    lesson: Lesson,
    *,
    rng: np.random.Generator,
    folds: int = FOLDS,
    report: Callable[[float], None] = lambda share: None,
) -> Trial:
    count = len(lesson.examples)
    trial = Trial(
        lesson.folds(folds, rng), np.empty((count, len(lesson.classes))), np.empty(count, bool)
    )
    for done, held in enumerate(trial.folds):
        report(done / len(trial.folds))
        taught = [lesson.examples[row] for row in np.flatnonzero(~held)]
        classifier = fit_classifier(
            method, taught, lesson.labels[~held], lesson.groups[~held], rng=rng
        )
        for row in np.flatnonzero(held):
            example = lesson.examples[row]
            assert example.description is not None
            trial.scores[row] = classifier.scores(example.description, example.image)
            trial.strange[row] = bool(classifier.likeness.strangeness(example.description))
    return trial


def fit_sharpness(scores: FloatArray, labels: NDArray[np.intp]) -> float:
    """Find the factor on scores whose softmax best foretells held-out labels.

    As in Platt's method, the targets allow for one error more than was seen, so that a small
    set without errors cannot teach certainty.
    """
    count, classes = scores.shape
    doubt = 1 / (count + 2)
    targets = np.where(np.eye(classes, dtype=bool)[labels], 1 - doubt, doubt / (classes - 1))
    factors = np.geomspace(0.02, 20, 150)
    losses = [-np.sum(targets * np.log(softmax(f * scores) + 1e-300)) for f in factors]
    return float(factors[np.argmin(losses)])


def share(hits: int, count: int, groups: int) -> dict[str, Any]:
    """A share with its 95 % Wilson interval, as wide as so many independent groups make it."""
    if not count:
        return {"hits": 0, "count": 0, "groups": 0, "share": None, "low": None, "high": None}
    rate, pull = hits / count, 1.96**2 / groups
    middle = (rate + pull / 2) / (1 + pull)
    half = math.sqrt(rate * (1 - rate) * pull + pull**2 / 4) / (1 + pull)
    low, high = max(middle - half, 0.0), min(middle + half, 1.0)
    return {"hits": hits, "count": count, "groups": groups, "share": rate, "low": low, "high": high}


def figures(
    examples: Sequence[Example], lesson: Lesson, trial: Trial, split: str
) -> dict[str, Any]:
    """Count a trial over all examples, as JSON. Per type, that is the paper's R_A (eq. 3)."""
    answers = {
        example: "unclassified" if strange else lesson.classes[scores.argmax()]
        for example, scores, strange in zip(
            lesson.examples, trial.scores, trial.strange, strict=True
        )
    }
    for example in examples:
        answers.setdefault(example, "unclassified" if example.description else "not_detected")

    def counted(defects: Sequence[str], is_hit: Callable[[Example], bool]) -> dict[str, Any]:
        among = [example for example in examples if example.label.defect in defects]
        groups = len({getattr(example.label, split) for example in among})
        return share(sum(map(is_hit, among)), len(among), groups)

    def is_right(example: Example) -> bool:
        return answers[example] == example.label.defect

    def is_detected(example: Example) -> bool:
        return example.description is not None

    columns = (*lesson.classes, "unclassified", "not_detected")
    pairs = [(example.label.defect, answer) for example, answer in answers.items()]
    return {
        "split": split,
        "folds": len(trial.folds),
        "right": counted(lesson.classes, is_right),
        "detected": counted(DEFECTS, is_detected),
        "false_calls": counted([SOUND], is_detected),
        "classes": [{"defect": each, **counted([each], is_right)} for each in lesson.classes],
        "confusion": {
            "columns": columns,
            "rows": [
                {"defect": truth, "counts": [pairs.count((truth, answer)) for answer in columns]}
                for truth in lesson.classes
            ],
        },
        "calibration": _calibration(lesson, trial),
    }


def _calibration(lesson: Lesson, trial: Trial) -> list[dict[str, Any]]:
    """Set stated confidence beside how often it was right, each fold calibrated by the others."""
    stated = np.empty(len(lesson.labels))
    for held in trial.folds:
        sharpness = fit_sharpness(trial.scores[~held], lesson.labels[~held])
        stated[held] = softmax(sharpness * trial.scores[held]).max(axis=1)
    right = trial.scores.argmax(axis=1) == lesson.labels
    bands = np.where(trial.strange, -1, np.digitize(stated, CONFIDENCE_EDGES[1:-1]))
    return [
        {
            "from": CONFIDENCE_EDGES[band],
            "to": CONFIDENCE_EDGES[band + 1],
            "stated": float(stated[rows].mean()),
            **share(int(right[rows].sum()), int(rows.sum()), len(set(lesson.groups[rows]))),
        }
        for band in range(len(CONFIDENCE_EDGES) - 1)
        if (rows := bands == band).any()
    ]


def compare_with_raw(
    lesson: Lesson,
    folds: list[BoolArray],
    *,
    rng: np.random.Generator,
    report: Callable[[float], None],
) -> list[dict[str, Any]]:
    """The paper's tables 2 and 3: one SVM tree on principal components, one on raw images.

    Times are processor seconds for a fold, with the grid search.
    """
    images = np.array([example.image for example in lesson.examples])
    inputs = ("Principal components", "Raw images")
    answers = np.empty((2, len(images)), dtype=np.intp)
    costs = np.zeros((2, len(folds), 3))  # Features, seconds to extract them, seconds to train.
    for fold, held in enumerate(folds):
        report(fold / len(folds))
        started = time.process_time()
        reduced = fit_pca(images[~held]).transform(images)
        costs[0, fold, 1] = time.process_time() - started
        for row, features in enumerate((reduced, images)):
            taught = features[~held], lesson.labels[~held], lesson.groups[~held]
            started = time.process_time()
            svm = fit_svm_tree(*taught, rng=rng)
            costs[row, fold, [0, 2]] = features.shape[1], time.process_time() - started
            answers[row, held] = svm.scores(features[held]).argmax(axis=1)
    return [
        {
            "input": name,
            "features": round(width),
            "extraction_s": float(extraction_s),
            "training_s": float(training_s),
            "right": share(int(right.sum()), right.size, len(set(lesson.groups))),
            "classes": [
                float(right[lesson.labels == k].mean()) for k in range(len(lesson.classes))
            ],
        }
        for name, right, (width, extraction_s, training_s) in zip(
            inputs, answers == lesson.labels, costs.mean(axis=1), strict=True
        )
    ]

"""Train a model on labelled images, and cross-validate it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from analysis.numerics.ultrasound.classifier.classifiers import fit_classifier
from analysis.numerics.ultrasound.classifier.counting import (
    MIN_FLAWS,
    Candidate,
    count_flaws,
    trainable_classes,
)
from analysis.numerics.ultrasound.classifier.examples import Example, prepare, variations_for
from analysis.numerics.ultrasound.classifier.labels import LabelledImage
from analysis.numerics.ultrasound.classifier.methods import DEFAULT_METHOD, METHODS
from analysis.numerics.ultrasound.classifier.model import ScanModel
from analysis.numerics.ultrasound.classifier.scope import SetUp, supported
from analysis.numerics.ultrasound.classifier.validation import (
    TrainingSet,
    compare_with_raw,
    cross_validate,
    validation_report,
)
from inspections.storage.measurements import MeasurementError
from inspections.storage.outcomes import Progress, no_progress


def train_model(
    images: Sequence[LabelledImage],
    *,
    method: str = DEFAULT_METHOD,
    split: str = "flaw",
    seed: int = 0,
    progress: Progress = no_progress,
) -> ScanModel:
    """Validate a method on unseen flaws (or, by `split`, specimens), then train it on them all."""

    def stage(start: float, end: float, step: str) -> Callable[[float], None]:
        return lambda share: progress(start + share * (end - start), step)

    if method not in METHODS or split not in ("flaw", "specimen"):
        raise ValueError(f"Choose a method of {', '.join(METHODS)}; split by flaw or specimen.")
    # Refuse before any long work what would fail even with every flaw detected.
    trainable_classes([Candidate(x.label, x.digest, detected=True) for x in images], split)
    if method == "paper":
        _check_one_size(images)
    distinct: dict[str, LabelledImage] = {}
    for image in images:
        distinct.setdefault(image.digest, image)

    rng = np.random.default_rng(seed)
    examples = prepare(
        list(distinct.values()),
        variation_count=variations_for(method, len(distinct)),
        whole=method == "paper",
        rng=rng,
        report=stage(0, 0.6, "Describing the echoes"),
    )
    detected = {digest: bool(x.description) for digest, x in zip(distinct, examples, strict=True)}
    candidates = [Candidate(x.label, x.digest, detected[x.digest]) for x in images]
    classes, notes = trainable_classes(candidates, split)

    training_set = TrainingSet.of(examples, classes, split)
    set_ups, scope_notes = _scope(training_set.examples)
    notes += scope_notes
    validation = cross_validate(
        method, training_set, rng=rng, report=stage(0.6, 0.85, f"Testing on unseen {split}s")
    )
    report = validation_report(examples, training_set, validation, split)
    report["flaws"] = dict(sorted(count_flaws(candidates).items()))
    if method == "paper":
        report["comparison"] = compare_with_raw(
            training_set,
            validation.folds,
            rng=rng,
            report=stage(0.85, 0.95, "Comparing with raw images"),
        )
    progress(0.95, "Training on all examples")
    classifier = fit_classifier(
        method, training_set.examples, training_set.labels, training_set.groups, rng=rng
    )

    descriptions = [each.description for each in training_set.examples if each.description]
    if classifier.whole_images:
        scatter = classifier.whole_images.transform(
            np.array([x.image for x in training_set.examples])
        )
    else:
        scatter = classifier.novelty.points[:, descriptions[0].vector.size :]
    labels = tuple(example.label for example in training_set.examples)
    bases = Counter(label.basis or "not stated" for label in labels)
    return ScanModel(
        method=method,
        classes=classes,
        set_ups=set_ups,
        feature_names=tuple(descriptions[0].features),
        classifier=classifier,
        calibration=validation.calibration,
        labels=labels,
        depths_mm=np.array([each.measures["depth_mm"] for each in descriptions], dtype=np.float32),
        thumbnails=np.array([each.thumbnail for each in descriptions]),
        scatter=np.pad(scatter, ((0, 0), (0, 1)))[:, :2].astype(np.float32),
        report={**report, "seed": seed, "bases": dict(bases.most_common()), "notes": notes},
    )


def _scope(examples: Sequence[Example]) -> tuple[tuple[SetUp, ...], list[str]]:
    """The set-ups that the model may classify, and a note on the rest.

    A flaw or two from another set-up do not teach that one, and the validation hardly tests it.
    """
    flaws: dict[SetUp, set[tuple[str, str]]] = defaultdict(set)
    for example in examples:
        flaws[example.set_up].add(example.label.identity)
    set_ups = supported(flaws, MIN_FLAWS)
    if not set_ups:
        raise MeasurementError(
            f"No set-up has {MIN_FLAWS} different flaws. Label more scans that have the same "
            "thickness, angles and material."
        )
    note = (
        f"Set-ups with fewer than {MIN_FLAWS} flaws are outside its scope: "
        f"{len(flaws) - len(set_ups)}. Label more flaws in them, and train again."
    )
    return tuple(set_ups), [note] if len(set_ups) < len(flaws) else []


def _check_one_size(images: Sequence[LabelledImage]) -> None:
    shapes = {image.group.amplitude.shape[1:]: image.label.name for image in images}
    if len(shapes) > 1:
        sizes = ", ".join(f"{name} has {b} × {s}" for (b, s), name in list(shapes.items())[:3])
        raise MeasurementError(
            f"The paper's method needs images of one size, but {sizes}. Choose another method."
        )

"""How well each method names flaws that it has not seen, and how well seams are sized.

The flaws are the simulated ones of the sample recordings (SEAMLINE_SAMPLES), which owe nothing
to Seamline's own simulator.
"""

import csv
import os
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from acquisition.readers import open_measurement
from acquisition.readers.labels import read_images, read_labels
from acquisition.simulators.scans import simulate_labelled
from analysis.numerics.ultrasound import analyse_scan
from analysis.numerics.ultrasound.classifier.comparison import compare_models
from analysis.numerics.ultrasound.classifier.examples import Example, prepare, variations_for
from analysis.numerics.ultrasound.classifier.labels import (
    DEFECTS,
    Label,
    LabelledImage,
    labelled_image,
)
from analysis.numerics.ultrasound.classifier.methods import DEFAULT_METHOD, METHODS
from analysis.numerics.ultrasound.classifier.training import train_model
from analysis.numerics.ultrasound.classifier.validation import (
    FOLDS,
    TrainingSet,
    compare_with_raw,
    cross_validate,
    validation_report,
)
from benchmarks.measure import Accuracy, Row, Speed
from inspections.storage.outcomes import no_progress

REPEATS = {"echoes": 5, "patches": 5, "paper": 1}


def run() -> Iterator[Row]:
    if not (samples := os.environ.get("SEAMLINE_SAMPLES")):
        yield Row(work="Naming flaws", data="simulated", result="not run: set SEAMLINE_SAMPLES")
        return
    folder, rng = Path(samples) / "scans" / "simulated", np.random.default_rng(0)
    with (folder / "labels.csv").open("rb") as file:
        entries = read_labels(file)
    images = read_images(entries, lambda name: nullcontext(folder / name), no_progress)
    for method in METHODS:
        count = variations_for(method, len(images))
        examples = prepare(images, variation_count=count, whole=method == "paper", rng=rng)
        training_set = TrainingSet.of(examples, DEFECTS, "flaw")
        yield from _naming(method, examples, training_set, rng)
    yield from _other_flaws(images)

    assert method == "paper", "The comparison needs the whole images."
    folds = training_set.folds(FOLDS, rng)
    reduced, raw = compare_with_raw(training_set, folds, rng=rng, report=lambda _: None)
    speed = Speed(
        reduced["training_s"] + reduced["extraction_s"], {"raw images": raw["training_s"]}
    )
    yield Accuracy(
        work="Train the paper's SVM tree on principal components, PCA included",
        result=f"{speed.result}; {reduced['right']['share']:.1%} right",
        peer=f"{speed.peer}; {raw['right']['share']:.1%}",
        data="simulated",
        seen=True,
    )
    yield _sizing(Path(samples) / "scans" / "welds")


def _naming(
    method: str, examples: list[Example], training_set: TrainingSet, rng: np.random.Generator
) -> Iterator[Row]:
    tests = [cross_validate(method, training_set, rng=rng) for _ in range(REPEATS[method])]
    reports = [validation_report(examples, training_set, test, "flaw") for test in tests]
    shares = [report["right"]["share"] for report in reports]
    by_type = np.mean([[row["share"] for row in report["classes"]] for report in reports], axis=0)
    worst = DEFECTS[by_type.argmin()].replace("_", " ")
    is_default = method == DEFAULT_METHOD
    yield Accuracy(
        work=f"Name the type of flaw, method `{method}`",
        result=f"{np.mean(shares):.1%} right; worst for {worst}, {by_type.min():.1%}",
        data="simulated",
        seen=True,  # Each flaw is new to its model, but the methods were chosen on these flaws.
        target="95 %",
        met=not is_default or bool(np.mean(shares) >= 0.95),
    )
    if is_default:
        found, false = reports[0]["detected"], reports[0]["false_calls"]
        yield Accuracy(
            work="Detect flaws in S-scans",
            result=f"{found['hits']} of {found['count']} found; "
            f"{false['hits']} of {false['count']} sound scans flagged",
            data="simulated",
            seen=True,
            target="98 % found and 1 in 30 flagged",
            met=found["share"] >= 0.98 and false["share"] <= 1 / 30,
        )


def _other_flaws(samples: list[LabelledImage]) -> Iterator[Row]:
    """Train on Seamline's own simulator, and test on its other flaws and on the samples."""

    def simulated(seed: int) -> list[LabelledImage]:
        return [
            labelled_image(scan, Label(name=str(at), defect=defect, flaw=f"{seed} {at}"))
            for at, (defect, scan) in enumerate(simulate_labelled(100, seed=seed))
        ]

    training = simulated(seed=201)
    models = train_model(training, method="patches"), train_model(training, method="echoes")
    for name, images in (("the same", simulated(seed=202)), ("another", samples)):
        svm, trees = compare_models(models, images)["right"]
        yield Accuracy(
            work=f"Train on one simulator, and name new flaws of {name}",
            result=f"{svm['hits']} of {svm['count']} right",
            peer=f"method `echoes`: {trees['hits']}",
            data="simulated",
            seen=images is samples,
        )


def _sizing(folder: Path) -> Row:
    with (folder / "truth.csv").open(encoding="utf-8") as file:
        flaws = list(csv.DictReader(file))
    found = {}
    for name in {flaw["file"] for flaw in flaws}:
        with open_measurement(folder / name) as scan:
            found[name] = analyse_scan(scan).detections
    worst_mm = max(
        min(
            max(abs(each.start - float(flaw["start_mm"])), abs(each.end - float(flaw["end_mm"])))
            for each in found[flaw["file"]]
        )
        for flaw in flaws
    )
    count = sum(map(len, found.values()))
    return Accuracy(
        work="Size flaws along a weld",
        result=f"{count} indications for {len(flaws)} flaws; ends within {worst_mm:.1f} mm",
        data="simulated",
        seen=True,
        target="one indication a flaw and 4 mm",
        met=count == len(flaws) and worst_mm <= 4,
    )

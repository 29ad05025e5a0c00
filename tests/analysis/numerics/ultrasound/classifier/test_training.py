from dataclasses import replace

import numpy as np
import pytest

from analysis.numerics.ultrasound import analyse_scan
from analysis.numerics.ultrasound.classifier.labels import Label, LabelledImage
from analysis.numerics.ultrasound.classifier.model_file import load_model, save_model
from analysis.numerics.ultrasound.classifier.training import train_model
from analysis.numerics.ultrasound.classifier.validation import proportion
from inspections.storage.measurements import MeasurementError
from tests.scan_data import (
    changed,
    labelled_images,
    quiet_group,
    relabelled,
    scan_of,
    small_model,
    with_echo,
)

IMAGES = labelled_images(10, sound=3)


def of_type(defect):
    return [image for image in IMAGES if image.label.defect == defect]


def test_report_counts_every_flaw_once_and_sound_scans_apart():
    report = small_model().report
    matrix = np.array([row["counts"] for row in report["confusion"]["rows"]])

    assert matrix.sum(axis=1).tolist() == [10] * 4
    assert matrix.diagonal().tolist() == [row["hits"] for row in report["classes"]]
    assert (report["right"]["hits"], report["right"]["count"]) == (matrix.trace(), 40)
    assert (report["false_calls"]["hits"], report["false_calls"]["count"]) == (0, 3)
    assert "figures are uncertain" in report["notes"][0]


@pytest.mark.parametrize(("count", "materials"), [(4, {"steel"}), (5, {"steel", "titanium"})])
def test_a_few_flaws_of_another_set_up_do_not_bring_it_into_the_scope(count, materials):
    flaws = of_type("pore") + of_type("crack")
    images = [
        replace(image, group=replace(image.group, material="titanium" if at < count else "steel"))
        for at, image in enumerate(flaws)
    ]

    model = train_model(images)

    assert {each.material for each in model.set_ups} == materials
    assert ("outside its scope" in model.report["notes"][-1]) == (len(materials) == 1)


@pytest.mark.parametrize("split", ["flaw", "specimen"])
def test_labels_that_mean_nothing_score_no_better_for_being_imaged_twice(split):
    rng, images = np.random.default_rng(0), []
    for number, image in enumerate(IMAGES[:40]):
        names = {"flaw": f"F{number}", "specimen": f"S{number}"}
        image = relabelled(image, defect=str(rng.choice(["pore", "crack"])), **names)
        twin = replace(image, group=replace(image.group, amplitude=image.group.amplitude * 1.01))
        images += [image, twin if split == "flaw" else relabelled(twin, flaw=f"G{number}")]

    right = train_model(images, method="patches", split=split).report["right"]

    assert (right["count"], right["groups"]) == (80, 40)
    assert right["share"] < 0.75


def test_missed_flaw_counts_as_wrong_and_a_scarce_type_is_left_out_with_a_note():
    invisible = relabelled(of_type("sound")[0], defect="pore")
    images = [*of_type("pore"), *of_type("lack_of_penetration"), *of_type("crack")[:2], invisible]

    model = train_model([*images, relabelled(images[0], flaw="copy")], method="patches")

    assert model.classes == ("pore", "lack_of_penetration")
    assert model.report["confusion"]["rows"][0]["counts"][-1] == 1
    assert (model.report["right"]["count"], model.report["detected"]["hits"]) == (21, 22)
    assert "3 more of crack, 5 more of lack of fusion" in model.report["notes"][0]
    assert model.report["notes"][-1] == "Images that repeat another were left out: 1."


def test_papers_method_uses_whole_images_and_is_compared_with_raw_ones(tmp_path):
    images = [*of_type("pore"), *of_type("lack_of_penetration")]
    save_model(train_model(images, method="paper"), tmp_path / "model")
    model, scan = load_model(tmp_path / "model"), scan_of(images[-1].group)

    reduced, raw = model.report["comparison"]
    shorter = changed(scan, amplitude=scan.groups[0].amplitude[..., :700])

    assert model.classifier.whole_images.components.shape[1] == raw["features"] == 58_320
    assert reduced["features"] < 16
    assert analyse_scan(scan, model=model).detections[0].defect == "lack_of_penetration"
    assert "81 beams by 720 samples" in analyse_scan(shorter, model=model).detections[0].cause


def test_linear_scans_of_a_thin_plate_can_be_learnt_too():
    def linear(unfolded_mm, height):
        beams = {"angles_deg": np.full(41, 45.0), "exit_mm": np.linspace(-35, -5, 41)}
        group = quiet_group(1, 41, technique="linear", **beams)
        return with_echo(group, -5, 5, unfolded_mm=unfolded_mm, height=height)

    images = [
        LabelledImage(
            Label(name="a", defect=defect, flaw=f"{defect} {k}"), linear(depth, 40 + 5 * k)
        )
        for k in range(6)
        for defect, depth in (("pore", 8 + k), ("lack_of_penetration", 20))
    ]

    (found,) = analyse_scan(
        scan_of(linear(10.5, 52)), model=train_model(images, method="echoes")
    ).detections

    assert found.defect == "pore"


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ([], {}, "Too few labels"),
        (IMAGES[:12], {}, "Missing: 2 more of pore, 2 more of crack"),
        (of_type("pore"), {}, "pore 10, crack 0.* Missing: 5 more of crack"),
        ([relabelled(each, flaw="one") for each in IMAGES], {}, "5 different flaws"),
        (IMAGES, {"split": "specimen"}, "image-0 names no specimen"),
        ([*IMAGES, relabelled(IMAGES[0], defect="crack")], {}, "labelled pore and crack"),
    ],
)
def test_too_few_or_one_sided_labels_say_what_is_missing(images, options, message):
    with pytest.raises(MeasurementError, match=message):
        train_model(images, **options)


def test_interval_is_wilsons_and_widens_when_images_share_flaws():
    independent, shared = proportion(90, 100, 100), proportion(90, 100, 10)

    assert (independent["low"], independent["high"]) == pytest.approx((0.8256, 0.9448), abs=1e-4)
    assert (shared["low"], shared["high"]) == pytest.approx((0.5958, 0.9821), abs=1e-4)

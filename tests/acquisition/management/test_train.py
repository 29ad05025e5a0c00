import csv
import json

import pytest
from django.core.management import CommandError, call_command

from acquisition.simulators.scans import write_labelled_set
from acquisition.standalone import command


def test_model_of_the_sample_flaws_meets_its_targets(samples, tmp_path, capsys):
    scans, model = samples / "scans", tmp_path / "model"
    with (scans / "welds/truth.csv").open() as file:
        truth = list(csv.DictReader(file))

    call_command("train", scans / "simulated/labels.csv", "--out", model, "--simulated")
    names = ["welds/weld-a.npz", "welds/weld-b.npz"]
    names += ["nde/Plate_Escan.nde", "nde/Weld_Plate_UT-sk90-4.2.nde"]
    command.main(["--model", str(model), *(str(scans / name) for name in names)])

    report, *welds, escan, conventional = map(json.loads, capsys.readouterr().out.splitlines())
    assert report["simulated"]
    assert report["right"]["share"] >= 0.95
    assert report["detected"]["share"] >= 0.98
    assert report["false_calls"]["share"] <= 1 / 30

    found = [x for weld in welds for x in sorted(weld["indications"], key=lambda x: x["start_mm"])]
    for flaw, indication in zip(truth, found, strict=True):
        for key in ("start_mm", "end_mm", "depth_mm"):
            assert indication[key] == pytest.approx(float(flaw[key]), abs=4)
        assert indication["simulated_model"]

    first = [escan["indications"][0][key] for key in ("amplitude_percent", "depth_mm", "offset_mm")]
    assert first == pytest.approx((58.86, 20.69, -2.63), abs=0.3)
    for line in (escan, conventional):
        assert {indication["defect"] for indication in line["indications"]} == {None}


@pytest.mark.parametrize(
    ("spoil", "out", "message"),
    [
        (lambda folder: None, "model", "Too few labels"),
        (lambda folder: None, "image-0001.npz", "would be written over"),
        (lambda folder: None, "absent/model", "a folder that exists"),
        (lambda folder: (folder / "labels.csv").unlink(), "model", "No such file"),
        (lambda folder: (folder / "image-0002.npz").unlink(), "model", "Line 3: There is no file"),
        (
            lambda folder: (folder / "image-0001.npz").write_bytes(b""),
            "model",
            "Line 2: image-0001",
        ),
    ],
)
def test_failure_is_a_sentence_and_leaves_no_model(tmp_path, spoil, out, message):
    labels = write_labelled_set(tmp_path, 1)
    spoil(tmp_path)

    with pytest.raises(CommandError, match=message):
        call_command("train", labels, "--out", tmp_path / out)

    assert not list(tmp_path.glob("model*"))

import pytest

from analysis.numerics.heat_input import PowerSettings, analyse_power
from analysis.numerics.passes import Passes
from tests.analysis.numerics.heat_input.test_analysis import log_of


def analysed(durations_s, layers=None, **settings):
    """Arcs of 5 kW on a weld of 200 mm: a run of 40 s has 1 kJ/mm."""
    log = log_of(*(phase for each in durations_s for phase in ((each, 200, 25), (8, 0, 0))))
    passes = Passes(assign=lambda _: layers.split()) if layers else Passes()
    settings = PowerSettings(process="SAW", length_mm=200, **settings)
    return analyse_power(log, settings, passes=passes)


def heat_inputs(outcome):
    return pytest.approx([arc["heat_input_kj_mm"] for arc in outcome.summary["passes"]], rel=0.01)


def test_tacks_neither_lower_the_heat_input_nor_break_its_limit():
    outcome = analysed([3, 3, 40], heat_input_min_kj_mm=0.8, heat_input_max_kj_mm=1.2)

    assert outcome.summary["heat_input_kj_mm"] == pytest.approx(1, rel=0.01)
    assert (outcome.detections, outcome.inconclusive) == ((), "")


def test_a_root_in_two_halves_covers_the_length_once():
    outcome = analysed([20, 20], "root root", heat_input_max_kj_mm=0.8)

    assert heat_inputs(outcome) == [1, 1]
    assert {each.cause for each in outcome.detections} == {"Heat input above its limit"}


@pytest.mark.parametrize("limit", [{"heat_input_max_kj_mm": 0.8}, {"heat_input_min_kj_mm": 0.8}])
@pytest.mark.parametrize(
    ("durations_s", "layers"), [([20, 20], None), ([20, 20], "fill fill"), ([30, 10], "cap cap")]
)
def test_a_run_with_a_restart_neither_passes_nor_fails_on_a_guess(durations_s, layers, limit):
    outcome = analysed(durations_s, layers, **limit)

    assert outcome.detections == ()
    assert "Enter the travel speed" in outcome.inconclusive


def test_a_fill_in_halves_is_told_from_whole_runs_by_the_root():
    halves = analysed([40, 20, 20], "root fill fill", heat_input_min_kj_mm=0.8)
    whole = analysed([40, 36, 36], "root fill fill", heat_input_max_kj_mm=1.2)

    assert halves.detections == whole.detections == ()
    assert halves.inconclusive.startswith("Fill pass: The arcs may be whole runs")
    assert whole.inconclusive == ""


def test_a_fill_over_a_root_in_halves_may_be_in_halves_too():
    outcome = analysed([10, 10, 20, 20], "root root fill fill", heat_input_max_kj_mm=0.8)

    assert outcome.inconclusive.startswith("Fill pass: The arcs may be whole runs")


@pytest.mark.parametrize(
    ("layers", "settings"),
    [
        (None, {"heat_input_max_kj_mm": 1.2}),  # Under it either way.
        (None, {"heat_input_max_kj_mm": 0.8, "speed_mm_s": 10}),
    ],
)
def test_arcs_whose_heat_input_is_settled_pass(layers, settings):
    outcome = analysed([20, 20], layers, **settings)

    assert heat_inputs(outcome) == [0.5, 0.5]
    assert (outcome.detections, outcome.inconclusive) == ((), "")

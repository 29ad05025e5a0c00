import json
from dataclasses import asdict

import pytest

from analysis.numerics.plasma import PlasmaSettings, parse_species, parse_windows


@pytest.mark.parametrize(
    "text", ["340-350,470.5-480", "340 – 350 nm; 470,5 to 480", "340-350\n470.5nm-480nm"]
)
def test_windows_are_read_however_they_are_written(text):
    assert parse_windows(text) == ((340, 350), (470.5, 480))


def test_a_bare_element_means_all_its_stages_and_nickel_is_not_nitrogen():
    assert parse_species("ar ii, NI; N I, FeI") == ("Ar II", "Ni I", "Ni II", "N I", "Fe I")


def test_an_element_may_be_given_by_its_name():
    assert parse_species("Argon, iron") == parse_species("Ar, Fe")


def test_settings_come_back_from_json_equal():
    settings = PlasmaSettings(windows=((470, 480),), species=("Fe",))

    assert PlasmaSettings(**json.loads(json.dumps(asdict(settings)))) == settings


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: parse_windows("470"), "not a list of windows"),
        (lambda: PlasmaSettings(windows=[(480, 470)]), "the lower first"),
        (lambda: PlasmaSettings(species=["Xe"]), "not a known species"),
        (lambda: PlasmaSettings(lines="guess"), "thermal or nist"),
        (lambda: PlasmaSettings(particles=10**6), "from 4 to 200"),
    ],
)
def test_bad_settings_say_what_would_do(make, message):
    with pytest.raises(ValueError, match=message):
        make()

"""Emission lines from the NIST Atomic Spectra Database, in air, for stages I and II.

scripts/derive_line_table.py writes the table.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from inspections.storage.measurements import BoolArray, FloatArray

BOLTZMANN_EV_K = 8.617333262e-5
SHIELDING_GASES = frozenset({"Ar", "He"})
NON_METALS = SHIELDING_GASES | {"H", "C", "N", "O"}
ELEMENT_NAMES = {
    "Ar": "argon", "He": "helium", "H": "hydrogen", "C": "carbon", "N": "nitrogen", "O": "oxygen",
    "Fe": "iron", "Cr": "chromium", "Ni": "nickel", "Mn": "manganese", "Mo": "molybdenum",
    "Nb": "niobium", "Ti": "titanium", "Al": "aluminium", "V": "vanadium", "Cu": "copper",
    "Mg": "magnesium", "Zn": "zinc", "Si": "silicon", "Co": "cobalt", "W": "tungsten",
}  # fmt: skip


@dataclass(frozen=True, eq=False, kw_only=True)
class Species:
    """An atom or ion with its lines. Each array is (n_lines,), and 0 where NIST gives no value."""

    name: str
    ionisation_ev: float
    wavelength_nm: FloatArray
    ga_per_s: FloatArray  # The upper level's statistical weight times the transition probability.
    upper_ev: FloatArray
    intensity: FloatArray  # NIST's relative intensity.

    @property
    def element(self) -> str:
        return element_of(self.name)

    @property
    def is_metal(self) -> bool:
        return self.element not in NON_METALS

    def strengths(self, temperature_k: float | None) -> FloatArray:
        """Give gA/λ · exp(-E/kT) for each line, or for None the paper's relative intensities.

        A species that lacks one kind of data altogether (Nb, Mo II, He II) uses the other.
        """
        if not self.ga_per_s.any() or (temperature_k is None and self.intensity.any()):
            return self.intensity
        kt_ev = BOLTZMANN_EV_K * (temperature_k or 10_000)
        return self.ga_per_s / self.wavelength_nm * np.exp(-self.upper_ev / kt_ev)

    def only(self, keep: BoolArray) -> "Species":
        return Species(
            name=self.name,
            ionisation_ev=self.ionisation_ev,
            wavelength_nm=self.wavelength_nm[keep],
            ga_per_s=self.ga_per_s[keep],
            upper_ev=self.upper_ev[keep],
            intensity=self.intensity[keep],
        )

    def between(self, low_nm: float, high_nm: float) -> "Species":
        return self.only((self.wavelength_nm >= low_nm) & (self.wavelength_nm <= high_nm))


def element_of(name: str) -> str:
    return name.split()[0]


@cache
def line_table() -> dict[str, Species]:
    with (files(__package__) / "nist_lines.npz").open("rb") as file:
        table = dict(np.load(file))
    columns = ("wavelength_nm", "ga_per_s", "upper_ev", "intensity")
    return {
        name: Species(
            name=name,
            ionisation_ev=float(table["ionisation_ev"][index]),
            **{key: table[key][table["species"] == index].astype(float) for key in columns},
        )
        for index, name in enumerate(table["names"].tolist())
    }


def expand_species(names: Iterable[str]) -> tuple[str, ...]:
    """Spell names as the table does. An element's symbol or name stands for all its stages."""
    table = line_table()
    symbols = {name: symbol.casefold() for symbol, name in ELEMENT_NAMES.items()}
    expanded: list[str] = []
    for name in names:
        plain = re.sub(r"\s", "", name).casefold()
        plain = symbols.get(plain, plain)
        # The element comes first, or "Ni" would be read as "N I".
        matches = [known for known in table if element_of(known).casefold() == plain]
        if not matches or len(name.split()) > 1:
            matches = [known for known in table if known.replace(" ", "").casefold() == plain]
        if not matches:
            elements = ", ".join(dict.fromkeys(map(element_of, table)))
            raise ValueError(
                f"{name!r} is not a known species. Give an element, or an element and its stage "
                f"such as 'Ar II'. The elements are {elements}."
            )
        expanded += matches
    return tuple(dict.fromkeys(expanded))

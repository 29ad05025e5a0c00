"""The settings of an analysis of spectra, and their parsing. A recipe stores them under a name."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from analysis.numerics.plasma.lines import expand_species
from analysis.numerics.pso import Form

Window = tuple[float, float]
Strengths = Literal["thermal", "nist"]
Start = Literal["least_squares", "zero"]
TemperatureMethod = Literal["boltzmann", "two_line", "two_line_arc"]

MAX_WINDOWS = 50
LIMITS = {
    "particles": (4, 200),
    "iterations": (1, 20_000),
    "tolerance": (1e-6, 0.1),
    "seed": (0, 2**32 - 1),
    "threshold": (2, 50),
    "min_duration_s": (0.01, 10),
    "settle_s": (0, 30),
}


@dataclass(frozen=True, kw_only=True)
class PlasmaSettings:
    windows: tuple[Window, ...] = ()  # In nanometres. None at all means the whole range.
    species: tuple[str, ...] = ()  # None at all means those that the spectra bear out.
    lines: Strengths = "thermal"
    temperature: TemperatureMethod = "boltzmann"
    start: Start = "least_squares"  # From zero, the swarms do the whole fit, as in the paper.
    form: Form = "constriction"
    particles: int = 20
    iterations: int = 3_000  # At most: a frame's swarm stops once it is within the tolerance.
    tolerance: float = 0.001  # The largest error left in any share.
    seed: int = 0
    threshold: float = 6.0  # In robust standard deviations of a smoothed profile.
    min_duration_s: float = 0.2
    settle_s: float = 0.5  # Ignored after the arc starts and before it ends.

    def __post_init__(self) -> None:
        # Settings come back from JSON as lists, and from people in any spelling.
        windows = tuple(sorted((float(low), float(high)) for low, high in self.windows))
        object.__setattr__(self, "windows", windows)
        object.__setattr__(self, "species", expand_species(self.species) if self.species else ())
        if len(windows) > MAX_WINDOWS:
            raise ValueError(f"There are {len(windows)} windows. Give at most {MAX_WINDOWS}.")
        for low, high in windows:
            if not 0 <= low < high < 1e5:
                raise ValueError(
                    f"{low:g}-{high:g} is not a window. Give nanometres, the lower first: 470-480."
                )
        for name, kind in (
            ("lines", Strengths),
            ("temperature", TemperatureMethod),
            ("start", Start),
            ("form", Form),
        ):
            if (choice := getattr(self, name)) not in get_args(kind):
                raise ValueError(f"{name} is {choice!r}. Choose {' or '.join(get_args(kind))}.")
        for name, (least, most) in LIMITS.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise ValueError(f"{name} is {value}. Give a value from {least} to {most}.")

    @property
    def fit_key(self) -> str:
        """Settings with the same key give profiles that can be compared."""
        fitted = (format_windows(self.windows), *sorted(self.species))
        return "/".join((*fitted, self.lines, self.temperature))


DEFAULTS = PlasmaSettings()


def parse_windows(text: str) -> tuple[Window, ...]:
    """Read windows as people write them: "340-350, 470.5 to 480 nm"."""
    number = r"(\d+(?:[.,]\d{1,2}(?!\d)|\.\d+)?)\s*(?:nm)?"
    window = re.compile(rf"{number}\s*(?:-|–|—|to|\.\.|:)\s*{number}", re.IGNORECASE)
    if window.sub("", text).strip(",; \t\r\n"):
        raise ValueError(f"{text!r} is not a list of windows. Give nanometres: 340-350, 470-480.")
    return tuple(
        (float(low.replace(",", ".")), float(high.replace(",", ".")))
        for low, high in window.findall(text)
    )


def parse_species(text: str) -> tuple[str, ...]:
    return expand_species(name.strip() for name in re.split(r"[,;\n]", text) if name.strip())


def format_windows(windows: tuple[Window, ...]) -> str:
    return ", ".join(f"{low:g}-{high:g}" for low, high in windows)

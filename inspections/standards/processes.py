"""Welding processes by their ISO 4063 number, with the thermal efficiency of EN 1011-1."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from inspections.standards import iso_4063

MAX_DESIGNATION = 40  # Characters, which is room for five processes with their variants.


@dataclass(frozen=True)
class Process:
    number: str  # Its designation: "141", with a variant "135-P", or of several "141/111".
    name: str
    efficiency: float | None  # The factor k. None where the standard defines none.
    usual_names: tuple[str, ...] = ()
    parts: tuple["Process", ...] = ()  # Where it is several, in the order written.

    @property
    def is_beam(self) -> bool:
        return all(each.number.startswith("5") for each in self.parts or (self,))

    @property
    def needs_gas(self) -> bool | None:
        """Whether it is shielded by gas. None where it may or may not be, as a laser."""
        if self.parts:
            first, *others = {each.needs_gas for each in self.parts}
            return None if others else first
        return None if self.number.startswith("52") else self.number.startswith(("13", "14", "15"))

    def is_among(self, allowed: "Process") -> bool:
        """Whether each of its processes may be one of those: 135 is a kind of 13, and 141 not."""
        return all(
            any(own.startswith(other) or other.startswith(own) for other in allowed.plain_numbers)
            for own in self.plain_numbers
        )

    @property
    def plain_numbers(self) -> set[str]:
        """The number of each of its processes, without its variants."""
        return {each.number.partition("-")[0] for each in self.parts or (self,)}

    def __str__(self) -> str:
        return f"{self.number} {self.name}"


# The usual ones, which menus offer.
PROCESSES = {
    process.number: process
    for process in (
        Process("111", "MMA", 0.8, ("SMAW", "MMAW", "E-Hand", "stick", "manual metal arc")),
        Process("114", "Self-shielded flux-cored", 0.8, ("FCAW-S",)),
        Process("12", "Submerged arc", 1.0, ("SAW", "UP")),
        Process("121", "Submerged arc, solid wire", 1.0),
        Process("122", "Submerged arc, strip", 1.0),
        Process("125", "Submerged arc, cored wire", 1.0),
        Process("13", "MIG/MAG", 0.8, ("GMAW", "MSG")),
        Process("131", "MIG", 0.8),
        Process("132", "MIG, flux-cored", 0.8),
        Process("133", "MIG, metal-cored", 0.8),
        Process("135", "MAG", 0.8),
        Process("136", "Flux-cored", 0.8, ("FCAW", "FCAW-G")),
        Process("138", "Metal-cored", 0.8, ("MCAW",)),
        Process("14", "TIG, any", 0.6),
        Process("141", "TIG", 0.6, ("GTAW", "WIG", "orbital TIG")),
        Process("142", "Autogenous TIG", 0.6),
        Process("143", "TIG, cored filler", 0.6),
        Process("145", "TIG, reducing gas", 0.6),
        Process("15", "Plasma", 0.6, ("PAW", "plasma arc")),
        Process("311", "Oxyacetylene", None, ("OAW", "autogen")),
        Process("51", "Electron beam", None, ("EB", "EBW")),
        Process("511", "Electron beam in vacuum", None),
        Process("512", "Electron beam in atmosphere", None),
        Process("52", "Laser", None, ("LBW", "laser beam")),
        Process("521", "Solid-state laser", None),
        Process("522", "Gas laser", None),
        Process("523", "Diode laser", None),
    )
}


_K_OF_GROUP = {"12": 1.0, "13": 0.8, "14": 0.6, "15": 0.6}
_ALL = {
    number: Process(number, name, _K_OF_GROUP.get(number[:2]))
    for number, name in iso_4063.NAMES.items()
} | PROCESSES
# ISO 4063's letters for the metal transfer and an added wire. A digit counts the electrodes.
_VARIANTS = {
    **{"B": "buried arc", "D": "short-circuit", "G": "globular", "S": "spray", "P": "pulsed"},
    **{"C": "cold wire", "H": "hot wire"},
    **{digit: f"{digit} electrodes" for digit in "23456"},
}
_VARIANT_WORDS = {"pulsed": "P", "pulse": "P", "puls": "P", "stt": "D", "rmd": "D", "spray": "S"}
_AMERICAN = {"OFW": "31", "RSW": "21", "RSEW": "22", "FSW": "43", "ESW": "72", "EGW": "73"}
_FILLER_WORDS = {"welding", "din", "en", "iso", "4063", "root", "fill", "cap"}


def _words(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return tuple(word for word in words if word not in _FILLER_WORDS)


def _key(text: str) -> str:
    return "".join(_words(text))


def _varied(process: Process, letter: str) -> Process:
    meaning = _VARIANTS.get(letter) if process.number.startswith("1") else None
    name = f"{process.name}, {meaning or f'variant {letter}'}"
    return replace(process, number=f"{process.number}-{letter}", name=name)


_BY_NAME = {
    **{_key(name): _ALL[number] for number, (name, _) in iso_4063.GROUPS.items()},
    **{_key(name): _ALL[number] for name, number in _AMERICAN.items()},
    **{_key(name): each for each in PROCESSES.values() for name in (each.name, *each.usual_names)},
    "gmaws": _varied(_ALL["13"], "D"),  # AWS's S is short-circuit, and ISO's is spray.
}


@lru_cache(maxsize=1000)
def find_process(text: str) -> Process:
    """A process as shops write it: 141, TIG, 135-P, or several, as 141/111 or GTAW+SMAW."""
    if known := _BY_NAME.get(_key(text)):
        return known
    pieces = re.split(r"(?i)[+&;]|\band\b|(?<!mig)/|/(?!mag)", text[:200])
    found = [_read(_words(piece)) for piece in pieces]
    parts = list({each.number: each for piece in found for each in piece}.values())
    if not all(found) or len("/".join(each.number for each in parts)) > MAX_DESIGNATION:
        raise ValueError(
            f"{text[:60]!r} is not a known welding process. Give its ISO 4063 number, such as 141 "
            "or 141/111, or a usual name: TIG, MIG, MAG, MMA, SAW, FCAW, plasma, laser or "
            "electron beam."
        )
    if len(parts) == 1:
        return parts[0]
    joint = "+" if "+" in text and any(each.is_beam for each in parts) else "/"  # A hybrid.
    efficiency, *others = {each.efficiency for each in parts}
    return Process(
        joint.join(each.number for each in parts),
        " and ".join(each.name for each in parts),
        None if others else efficiency,
        parts=tuple(parts),
    )


def _read(words: tuple[str, ...]) -> list[Process]:
    """The processes that these words name, or none if one of the words means nothing."""
    found: list[tuple[Process, bool]] = []  # Each with whether it was given by its number.
    leading = ""  # As in "pulsed MAG".
    while words:
        runs = (n for n in range(len(words), 0, -1) if "".join(words[:n]) in _BY_NAME)
        word, count = words[0], next(runs, 0)
        letter = _VARIANT_WORDS.get(word, word.upper())
        if count:
            found.append((_BY_NAME["".join(words[:count])], False))
        elif found and len(letter) == 1 and (letter in _VARIANTS or letter in "AEFIU"):
            if f"-{letter}" not in found[-1][0].number:
                found[-1] = (_varied(found[-1][0], letter), found[-1][1])
        elif word in _ALL:
            found.append((_ALL[word], True))
        elif word in _VARIANT_WORDS:
            leading = letter
        else:
            return []
        if leading and found:
            found[-1], leading = (_varied(found[-1][0], leading), found[-1][1]), ""
        words = words[count or 1 :]
    # In "GMAW (135)", the name only explains the number.
    numbered = {process.number[:2] for process, by_number in found if by_number}
    return [each for each, by_number in found if by_number or each.number[:2] not in numbered]


def units_of(process: object) -> dict[str, tuple[str, float]]:
    """For amperes and volts: the unit in which the trade reads them, and the factor to it."""
    is_electron_beam = str(process).startswith("51")
    return (
        {"A": ("mA", 1e3), "V": ("kV", 1e-3)}
        if is_electron_beam
        else {"A": ("A", 1), "V": ("V", 1)}
    )


def unit_for(process: object, stored_in: str) -> tuple[str, float]:
    """The unit that this process is read in, and the factor to it from the stored one."""
    return units_of(process).get(stored_in, (stored_in, 1))

"""The methods of examination, the kinds of file that record them, and what sets each apart."""

from dataclasses import dataclass

from django.db import models

from inspections.storage import measurements, summaries
from inspections.storage.outcomes import Axis


class Kind(models.TextChoices):
    """What a recording's file holds. Its analysis is the package analysis.methods.<value>."""

    SPECTRA = "spectra", "Plasma spectra"
    POWER = "power", "Power log"
    SCAN = "scan", "Ultrasonic scan"
    RADIOGRAPH = "radiograph", "Radiograph"

    @classmethod
    def of(cls, measurement: measurements.Measurement) -> "Kind":
        return next(kind for kind in cls if isinstance(measurement, kind.traits.measurements))

    @property
    def traits(self) -> "Traits":
        return TRAITS[self]


class Method(models.TextChoices):
    """How a weld is examined: what it can be required to pass, and what an indication came from."""

    SPECTRA = "spectra", "Plasma spectra"
    POWER = "power", "Power log"
    VT = "VT", "Visual test"
    PT = "PT", "Penetrant test"
    MT = "MT", "Magnetic particle test"
    UT = "scan", "Ultrasonic scan"
    RT = "radiograph", "Radiograph"
    OTHER = "other", "Other test"

    @classmethod
    def named(cls, name: str) -> "Method":
        """By its code or its value, in any letter case: RT, rt and radiograph are one."""
        for method in cls:
            if name.strip().lower() in (method.code.lower(), method.value.lower()):
                return method
        raise ValueError(f"{name!r} is no method. Choose from: {', '.join(m.code for m in cls)}.")

    @classmethod
    def ndt_choices(cls) -> list[tuple[str, str]]:
        return [(method.value, method.label) for method in cls if method.finds_flaws]

    @property
    def code(self) -> str:
        """As the trade writes it."""
        return self.name if len(self.name) == 2 else self.value

    @property
    def long_name(self) -> str:
        return f"{self.code} – {self.label}" if self.code.isupper() else str(self.label)

    @property
    def in_sentence(self) -> str:
        """As a sentence names it: "RT", or "power log"."""
        return self.code if self.code.isupper() else self.label.lower()

    @property
    def finds_flaws(self) -> bool:
        """False for a process signal, which watches the arc and sees no flaw itself."""
        return self not in (Method.SPECTRA, Method.POWER)

    @property
    def kinds(self) -> list[Kind]:
        return [kind for kind in Kind if kind.traits.method == self]


@dataclass(frozen=True, kw_only=True)
class Traits:
    method: Method
    measurements: tuple[type, ...]  # What readers return for it.
    summary: type[summaries.Summary]
    axis: Axis  # Its usual own axis. One in seconds needs a travel speed to lie on the seam.
    viewer: str = ""  # The URL name of the panel that shows it at the cursor.
    # What calls for a new run when it changes: fields of the weld or the recording, and "limits".
    depends_on: tuple[str, ...] = ()
    takes_corrections: bool = False  # A dark spectrum and the instrument's response.
    unsearched: str = "None marked."  # What a report says where no search was made.


TRAITS = {
    Kind.SPECTRA: Traits(
        method=Method.SPECTRA,
        measurements=(measurements.Spectra,),
        summary=summaries.SpectraSummary,
        axis="s",
        viewer="spectroscopy:frame",
        depends_on=("procedure",),
        takes_corrections=True,
    ),
    Kind.POWER: Traits(
        method=Method.POWER,
        measurements=(measurements.PowerLog,),
        summary=summaries.PowerSummary,
        axis="s",
        depends_on=("procedure", "length_mm", "limits", "speed_mm_s"),
        unsearched="No limits were set to check it against.",
    ),
    Kind.SCAN: Traits(
        method=Method.UT,
        measurements=(measurements.Scan,),
        summary=summaries.ScanSummary,
        axis="mm",
        viewer="viewers:scan",
        depends_on=("procedure", "specimen"),  # Its material is part of a model's scope.
    ),
    Kind.RADIOGRAPH: Traits(
        method=Method.RT,
        measurements=(measurements.Radiograph, measurements.FilmReport),
        summary=summaries.RadiographSummary,
        axis="px",
        viewer="viewers:radiograph",
        depends_on=("procedure", "step_mm"),
    ),
}


def required_field(owner: str) -> "models.JSONField[list[str], list[str]]":
    return models.JSONField(
        "required by default",
        default=list,
        blank=True,
        help_text=f"Each new or undecided weld of this {owner} must pass these.",
    )


def kinds_depending_on(name: str) -> list[Kind]:
    return [kind for kind in Kind if name in kind.traits.depends_on]

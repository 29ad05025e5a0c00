"""A model's scope: check that a scan's set-up is close to one that it was trained on."""

import math
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

import numpy as np

from inspections.storage.measurements import ScanGroup, sound_path_mm

MIN_BEAMS = 3  # Fewer give no image across the beam.
MIN_SKEW_SINE = 0.95  # Within 18° of square to the weld.

# How far a set-up may differ from the one trained on before the pattern of echoes changes.
ANGLE_DEG = 2.0  # At each end of the sweep.
THICKNESS_SHARE = 0.1  # It sets the distance between the two legs' echoes.
VELOCITY_SHARE = 0.02  # Titanium and steel differ by 4 %.
STEP_SHARE = 0.25  # Of the spacing of beams and of samples.
PATH_SHARE = 0.1  # Of the longest path: how much of the range may be missing.


@dataclass(frozen=True)
class SetUp:
    technique: str
    lowest_angle_deg: float
    highest_angle_deg: float
    beams: int
    samples: int
    path_step_mm: float
    first_path_mm: float
    last_path_mm: float
    velocity_m_s: float
    thickness_mm: float
    material: str

    @classmethod
    def of(cls, group: ScanGroup) -> "SetUp":
        assert group.thickness_mm is not None, "Ask `unfit` first."
        _, beams, samples = group.amplitude.shape
        step_mm = group.path_step_mm
        first_mm = sound_path_mm(float(np.median(group.start_time_s)), group.velocity_m_s)
        return cls(
            technique=group.technique,
            lowest_angle_deg=round(float(group.angles_deg.min()), 1),
            highest_angle_deg=round(float(group.angles_deg.max()), 1),
            beams=int(beams),
            samples=int(samples),
            path_step_mm=float(f"{step_mm:.3g}"),
            first_path_mm=round(first_mm),
            last_path_mm=round(first_mm + samples * step_mm),
            velocity_m_s=round(group.velocity_m_s),
            thickness_mm=round(group.thickness_mm, 1),
            material=group.material.strip(),
        )

    def differences(self, trained: "SetUp") -> list[str]:
        """What sets this apart from a set-up that was trained on, in words."""

        def close(name: str, share: float = 0.0, amount: float = 0.0) -> bool:
            pair = getattr(self, name), getattr(trained, name)
            return math.isclose(*pair, rel_tol=share, abs_tol=amount)

        slack_mm = PATH_SHARE * trained.last_path_mm
        materials = {self.material.casefold(), trained.material.casefold()} - {""}
        alike = {
            "a {0.technique} scan": self.technique == trained.technique,
            "{0.lowest_angle_deg:g}° to {0.highest_angle_deg:g}°": (
                close("lowest_angle_deg", amount=ANGLE_DEG)
                and close("highest_angle_deg", amount=ANGLE_DEG)
            ),
            "{0.beams} beams": close("beams", STEP_SHARE),
            "samples {0.path_step_mm:g} mm apart": close("path_step_mm", STEP_SHARE),
            "paths of {0.first_path_mm:g} to {0.last_path_mm:g} mm": (
                self.first_path_mm <= trained.first_path_mm + slack_mm
                and self.last_path_mm >= trained.last_path_mm - slack_mm
            ),
            "{0.thickness_mm:g} mm thick": close("thickness_mm", THICKNESS_SHARE),
            "{0.velocity_m_s:g} m/s": close("velocity_m_s", VELOCITY_SHARE),
            "{0.material}": len(materials) < 2,
        }
        return [
            f"{words.format(self)}, not {words.format(trained)}"
            for words, same in alike.items()
            if not same
        ]


def supported(flaws: Mapping[SetUp, Set[object]], min_flaws: int) -> list[SetUp]:
    """The set-ups with at least so many different flaws in them, or in ones that are alike."""
    return [
        set_up
        for set_up in flaws
        if len(set().union(*(own for other, own in flaws.items() if not other.differences(set_up))))
        >= min_flaws
    ]


def unfit(group: ScanGroup) -> str:
    """Why no model can classify this group's echoes, or "" if one might."""
    return why_unfit(group.technique, group.amplitude.shape[1], group.thickness_mm, group.skew_deg)


def why_unfit(technique: str, beams: int, thickness_mm: float | None, skew_deg: float) -> str:
    if technique in ("conventional", "tofd") or beams < MIN_BEAMS:
        return "Only phased-array images are classified."
    if thickness_mm is None:
        return "The scan gives no thickness, so its two legs cannot be told apart."
    if abs(math.sin(math.radians(skew_deg))) < MIN_SKEW_SINE:
        return "Only beams that fire across the weld are classified."
    return ""


def out_of_scope(group: ScanGroup, trained: Sequence[SetUp]) -> str:
    """Why a model trained on these set-ups cannot judge the group, or "" if it can."""
    if reason := unfit(group):
        return reason
    set_up = SetUp.of(group)
    fewest = min((set_up.differences(other) for other in trained), key=len)
    return f"The scan is outside the model's scope: {'; '.join(fewest)}." if fewest else ""

"""Which acceptance table applies to a weld, and how its indications stand against it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from inspections.evidence.snapshot import Evidence
from inspections.models import AcceptanceTable, Defect, Indication, Verdict, Weld
from inspections.standards.acceptance import AcceptanceLimit, Check, Fit, check_sizes, table_key


class Criteria(NamedTuple):
    standard: str = ""
    level: str = ""


def of_procedure(weld: Weld) -> Criteria:
    procedure = weld.procedure
    return Criteria(procedure.standard, procedure.level) if procedure else Criteria()


def criteria_for(weld: Weld, given: Criteria) -> Criteria:
    """Fill what is empty from its WPS, whose level means nothing under another standard."""
    own = of_procedure(weld)
    standard = given.standard or own.standard
    is_own = table_key(standard, "") == table_key(own.standard, "")
    return Criteria(standard, given.level or (own.level if is_own else ""))


def usual_criteria(weld: Weld) -> Criteria:
    """Its WPS's, or else those of the project's latest verdict, or of the project's only table."""
    if (own := of_procedure(weld)).standard:
        return own
    given = Verdict.objects.filter(weld__project=weld.project_id)
    if latest := given.last_criteria():
        return Criteria(*latest)
    tables = AcceptanceTable.objects.filter(project=weld.project_id)
    in_use = [Criteria(each.standard, each.level) for each in tables if each.limits]
    return in_use[0] if len(in_use) == 1 else Criteria()


@dataclass(frozen=True)
class Assessment:
    """A weld's indications against one table."""

    criteria: Criteria
    thickness_mm: float | None
    limits: list[AcceptanceLimit]
    checks: dict[int, Check]  # By the id of each indication that may be a flaw.

    @classmethod
    def of(cls, evidence: Evidence, criteria: Criteria | None = None) -> Self | None:
        """None where no table applies. Naming one that nobody entered does not lift the WPS's."""
        weld, entered = evidence.weld, evidence.acceptance_tables
        if not (tables := {each.key: each for each in entered if each.limits}):
            return None
        wanted = (criteria or usual_criteria(weld), of_procedure(weld))
        if not (table := next(filter(None, (tables.get(table_key(*w)) for w in wanted)), None)):
            return None
        thickness_mm = weld.wall_mm
        checks = {
            each.pk: check_sizes(table.limits, each.defect, _sizes_mm(each, weld), thickness_mm)
            for each in evidence.indications
            if each.may_be_flaw
        }
        return cls(Criteria(table.standard, table.level), thickness_mm, table.limits, checks)

    @classmethod
    def kept_by(cls, verdict: Verdict) -> Self | None:
        if not (kept := verdict.acceptance):
            return None
        return cls(
            Criteria(kept["standard"], kept["level"]),
            kept["thickness_mm"],
            [AcceptanceLimit(**each) for each in kept["limits"]],
            {
                each["indication_id"]: Check(Fit(each["fit"]), each["reason"])
                for each in kept["checks"]
            },
        )

    @classmethod
    def shown(cls, evidence: Evidence) -> Self | None:
        """What the standing verdict rests on or, with none, what the next is likely to."""
        verdict = evidence.weld.verdict
        return cls.kept_by(verdict) if verdict else cls.of(evidence)

    def to_keep(self) -> dict[str, Any]:
        return {
            **self.criteria._asdict(),
            "thickness_mm": self.thickness_mm,
            "limits": [asdict(each) for each in self.limits],
            "checks": [{"indication_id": pk, **asdict(each)} for pk, each in self.checks.items()],
        }

    def __str__(self) -> str:
        return "the shop's limits for {}, level {}".format(*self.criteria)

    @property
    def limits_in_words(self) -> list[str]:
        return in_words(self.limits)

    def sentences(self, flaws: Iterable[Indication], fit: Fit) -> dict[int, str]:
        """By id, what is to be said of each of these that has this fit."""
        verb = "is beyond" if fit == Fit.BEYOND else "is not covered by"
        return {
            flaw.pk: f"{flaw} {verb} {self}. {check.reason}"
            for flaw in flaws
            if (check := self.checks.get(flaw.pk)) and check.fit == fit
        }


def in_words(limits: Iterable[AcceptanceLimit]) -> list[str]:
    return [f"{Defect(each.defect).label}: {each}" for each in limits]


def _sizes_mm(indication: Indication, weld: Weld) -> dict[str, float | None]:
    """Only what was measured. A signal's extent, or a stretched scale, is no flaw's size."""
    if indication.is_signal:
        return {}
    # A reported flaw with no place stands for the whole weld.
    is_whole = indication.start == 0 and indication.end >= (weld.length_mm or 0)
    is_unsized = indication.estimated or (indication.is_reported and is_whole)
    length_mm = None if is_unsized else indication.length_mm
    largest_mm = indication.largest_mm
    if length_mm is not None and largest_mm:  # A crack across the seam is short along it.
        length_mm = max(length_mm, largest_mm)
    # A pore's echo is as long as the beam is wide.
    if not largest_mm and indication.defect == Defect.PORE and not indication.is_echo:
        largest_mm = length_mm
    return {
        "length": length_mm,
        "height": indication.height_mm,
        "width": indication.width_mm,
        "diameter": largest_mm,
    }

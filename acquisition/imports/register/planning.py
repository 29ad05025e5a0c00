"""What each row of a register would make or change. Nothing here writes to the database."""

import copy
from itertools import chain
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied, ValidationError
from django.db.models import prefetch_related_objects

from acquisition.imports.register.spellings import Spellings
from acquisition.imports.register.steps import EDITED, Action, Edit, Step, as_text, label_of
from acquisition.imports.register.survey import Survey
from acquisition.readers.register import Entry, Register
from acquisition.readers.register.entries import ListedResult
from inspections.accounts.access import Person, role_on
from inspections.evidence.welders import stamps_of
from inspections.models import (
    Examination,
    Layer,
    Limits,
    Method,
    Pass,
    Procedure,
    Project,
    Record,
    RegisterRecord,
    Specimen,
    Weld,
    Welder,
)
from inspections.standards.natural_order import sort_key
from inspections.workflow import audit, editing, examinations, own_columns, requirements, rights
from inspections.workflow.adding import Addition

R = TypeVar("R", bound=RegisterRecord)
Known = dict[tuple[type[RegisterRecord], str], Any]  # Specimens, welders and procedures, by code.

_TEXTS = ("process", "remark", "joint_type", *Weld.JOINT_TEXTS)
_METHODS = Method.values


class Refusal(Exception):
    """The row cannot be imported, for the reason given."""


class Planner:
    """Plans rows in turn, each on top of the project as the rows before it would leave it."""

    def __init__(self, project: Project, user: Person, register: Register) -> None:
        self.project, self.role = project, role_on(user, project)
        self.lists_examinations, self.is_simulated = (
            register.lists_examinations,
            register.is_simulated,
        )
        self.survey, self.spellings = Survey(register.entries), Spellings()
        self.welds: dict[tuple[str, str], Weld] = {}
        self.known: Known = {}
        self.lines: dict[tuple[str, str], int] = {}
        self._whole: dict[int, bool] = {}
        self._layers: dict[int | None, set[str]] = {}

    def material_headings(self, entries: list[Entry]) -> set[str]:
        """Where a specimen's welds differ in material, that column is kept as the shop's own."""
        return {
            entry.headings["material"]
            for entry in entries
            if "material" in entry.texts and not entry.problems
            if self.survey.agreed("material", entry.texts["specimen"]) is None
        }

    def load(self, entries: list[Entry]) -> None:
        """Fetch the stored records that the next rows name."""

        def keys(name: str) -> set[str]:
            return set(map(sort_key, {entry.texts.get(name, "") for entry in entries}))

        stamps = {stamp for entry in entries for stamp in entry.pass_welders.values()}
        specimens = list(self.project.specimens.filter(sort_key__in=keys("specimen")))
        for record in chain(
            specimens,
            self.project.welders.filter(sort_key__in=keys("welder") | {*map(sort_key, stamps)}),
            self.project.procedures.filter(sort_key__in=keys("procedure")),
        ):
            self.known.setdefault((type(record), str(record)), record)
            self.spellings.add(str(record._meta.model_name), str(record))
        welds = list(Weld.objects.filter(specimen__in=specimens, sort_key__in=keys("weld")))
        links = ("specimen", "welder", "procedure", "requirements", "examinations")
        prefetch_related_objects(welds, *links, *["passes__welder"] * bool(stamps))
        self.welds = {(weld.specimen.code, weld.code): weld for weld in welds}
        for weld in welds:
            weld.project = self.project
            self.spellings.add("weld", weld.code, weld.specimen.code)

    def plan(self, entry: Entry, shown: list[list[str]] | None = None) -> Step:
        """The rows that follow build on this one, unless it is refused.

        With the changes that a dry run has `shown`, no other value may be replaced.
        """
        if entry.problems:
            return Step(entry, Action.REFUSE, reasons=entry.problems)
        try:
            self.spellings.respell(entry)
            row = _Row(self, entry)
            self.spellings.add("weld", entry.texts["weld"], entry.texts["specimen"])
            row.plan(self.welds.get(row.key))
            if shown is not None and row.step.replaces_other_than(shown):
                raise Refusal(EDITED)
        except ValidationError as error:
            return Step(entry, Action.REFUSE, reasons=error.messages)
        except (Refusal, PermissionDenied) as refusal:
            return Step(entry, Action.REFUSE, reasons=[str(refusal)])
        self.known |= row.known
        for model, code in row.known:
            self.spellings.add(str(model._meta.model_name), code)
        return row.step

    def layers_of(self, procedure: Procedure | None) -> set[str]:
        """The passes of a weld that has none of its own: its WPS's, or else a root and a cap."""
        pk = procedure.pk if procedure else None
        if pk not in self._layers:
            planned = Pass.objects.standing().filter(procedure=pk or 0)
            self._layers[pk] = {*planned.values_list("layer", flat=True)} or {Layer.ROOT, Layer.CAP}
        return self._layers[pk]

    def speaks_for_all(self, specimen: Specimen) -> bool:
        """Whether the list has all of a stored specimen's welds, and none has its own thickness."""
        if specimen.pk not in self._whole:
            welds = dict(specimen.welds.standing().values_list("code", "thickness_mm"))
            is_listed = self.survey.lists_all(specimen.code, list(welds))
            self._whole[specimen.pk] = is_listed and not any(welds.values())
        return self._whole[specimen.pk]


class _Row:
    """Works on copies, so that a row which is refused half-way leaves nothing behind."""

    def __init__(self, planner: Planner, entry: Entry) -> None:
        self.planner, self.entry, self.step = planner, entry, Step(entry)
        self.key = entry.texts["specimen"], entry.texts["weld"]
        self.known: Known = {}

    def plan(self, stored: Weld | None) -> None:
        planner, step, texts = self.planner, self.step, self.entry.texts
        project = planner.project
        named = texts.get("project", project.code).casefold()
        if named not in (project.code.casefold(), project.name.casefold()):
            raise Refusal(f"It belongs to the project {texts['project'][:100]}, not to {project}.")
        if planner.lists_examinations and not stored:
            raise Refusal("The project has no such weld. Correct the codes, or add the weld first.")
        line = planner.lines.setdefault(self.key, self.entry.line)
        if line != self.entry.line and not planner.lists_examinations:
            raise Refusal(f"Row {line} has the same weld. Keep one of the two.")
        if stored and stored.is_void:
            raise Refusal("This weld is void. Restore it, or take it off the list.")

        weld = copy.copy(stored) if stored else Weld(project=project, code=texts["weld"])
        values = self._values(weld, stored) if line == self.entry.line else {}
        changes = self._check(stored, weld) if values or not stored else {}
        if self.entry.pass_welders and line == self.entry.line:
            self._plan_passes(stored, weld)
        elif stored and "welder" in values and (stamps := stamps_of(weld)) != str(weld.welder):
            self.entry.notes.append(f"Its passes stay with {stamps}. Change them on its page.")
        required = self._plan_requirements(stored, weld)
        self._plan_examinations(stored, weld)
        step.weld = weld
        if not stored:
            step.action = Action.MAKE
            passes = [each for each, _ in step.passes]
            step.additions.append(Addition(weld, changes, required, step.examinations, passes))
            return
        if changes:
            step.edits.append(Edit(weld, values, changes))
        if step.additions or step.edits or step.passes or step.required or step.examinations:
            step.action = Action.CHANGE
            if stored.verdict_id:
                self.entry.notes.append("It has a verdict. Changed evidence needs a new one.")

    def _values(self, weld: Weld, stored: Weld | None) -> dict[str, Any]:
        """Give the weld what the row says and it lacks. An empty cell erases nothing."""
        texts, numbers, own = self.entry.texts, self.entry.numbers, dict(self.entry.own)
        weld.specimen = self._specimen(own)
        given: dict[str, Any] = {name: texts.get(name) for name in _TEXTS}
        given |= numbers | {"welded_on": self.entry.welded_on}
        if stamp := texts.get("welder"):
            given["welder"] = self._welder(stamp)
        if code := texts.get("procedure"):
            # A list gives a new procedure its limits, but never rewrites one that stands.
            limits = {name: numbers[name] for name in Limits.BOUNDS if name in numbers}
            is_new = (Procedure, code) not in self.planner.known
            given["procedure"] = self._shared(Procedure, "code", code, limits if is_new else {})

        # What the weld has from its specimen or its procedure need not become its own.
        procedure = given.get("procedure") or weld.procedure
        inherited = {"thickness_mm": weld.specimen.thickness_mm}
        if procedure:
            names = (*Limits.BOUNDS, "process") if stored else Limits.BOUNDS
            inherited |= {name: getattr(procedure, name) for name in names}
        values = {
            name: value
            for name, value in given.items()
            if value is not None and _differs(getattr(weld, name) or inherited.get(name), value)
        }
        for name, value in values.items():
            setattr(weld, name, value)
        if stored:
            own = own_columns.tidy(own, weld.project.own_columns)
            own = {
                key: text for key, text in own.items() if _differs(weld.own_columns.get(key), text)
            }
        if own:
            weld.own_columns, values["own_columns"] = weld.own_columns | own, own
        return values

    def _specimen(self, own: dict[str, str]) -> Specimen:
        """It takes a thickness or a material only where that holds for all of its welds."""
        code, survey = self.key[0], self.planner.survey
        before: Specimen | None = self.planner.known.get((Specimen, code))
        material, thickness_mm = (
            survey.agreed(name, code) for name in ("material", "thickness_mm")
        )
        if material is None and "material" in self.entry.texts:
            own[self.entry.headings["material"]] = self.entry.texts["material"]
        is_news = before and thickness_mm and _differs(before.thickness_mm, thickness_mm)
        if before and is_news and not self.planner.speaks_for_all(before):
            thickness_mm = None
        values = {"material": material, "thickness_mm": thickness_mm}
        return self._shared(Specimen, "code", code, values)

    def _welder(self, stamp: str) -> Welder:
        name, line = self.planner.survey.first("welder_name", stamp)
        if self.entry.texts.get("welder_name", name) != name:
            raise Refusal(
                f"Row {line} gives the welder {stamp} another name: {name}. Make the two agree."
            )
        return self._shared(Welder, "stamp", stamp, {"name": name})

    def _shared(self, model: type[R], key: str, code: str, given: dict[str, Any]) -> R:
        """Find or make a record that many rows name."""
        before: R | None = self.known.get((model, code)) or self.planner.known.get((model, code))
        values = {
            name: value
            for name, value in given.items()
            if value is not None and _differs(getattr(before, name, None), value)
        }
        if before and not values:
            return before
        record = copy.copy(before) if before else model(project=self.planner.project, **{key: code})
        for name, value in values.items():
            setattr(record, name, value)
        changes = self._check(before, record)
        if before:
            self.step.edits.append(Edit(record, values, changes))
        else:
            self.step.additions.append(Addition(record, changes))
        self.known[model, code] = record
        return record

    def _check(self, before: R | None, record: R) -> audit.Changes:
        try:
            changes = editing.check(before, record, self.planner.role)
        except ValidationError as error:
            raise self._named(error, record) from error
        for low, high in Limits.RANGES if isinstance(record, Limits) else ():
            if (getattr(record, low) or 0) > (getattr(record, high) or float("inf")):
                raise Refusal(f"{self._column(record, low)}: it is above the highest. Swap them.")
        return changes

    def _named(self, error: ValidationError, record: Record) -> ValidationError:
        """The same error, with each message after the heading of its column."""
        return ValidationError(
            [
                f"{self._column(record, name)}: {message}" if name != NON_FIELD_ERRORS else message
                for name, errors in error.update_error_dict({}).items()
                for message in ValidationError(errors).messages
            ]
        )

    def _column(self, record: Record, name: str) -> str:
        if isinstance(record, Examination):
            return f"{record.code} {label_of(record, name)}"
        noun = str(record._meta.model_name)
        listed = {"code": noun, "stamp": noun, "name": "welder_name"}.get(name, name)
        return (
            self.entry.headings.get(listed)
            or f"The {record._meta.verbose_name}'s {label_of(record, name)}"
        )

    def _plan_passes(self, stored: Weld | None, weld: Weld) -> None:
        """Welders go to passes only where the weld's own welder did not make them all."""
        listed = self.entry.pass_welders
        own = (
            {each.layer: each.welder for each in stored.passes.all() if not each.removed_at}
            if stored
            else {}
        )
        welded_by = {layer: as_text(own.get(layer) or weld.welder) for layer in listed}
        if welded_by == listed:
            return
        layers = {*listed, *(() if own else self.planner.layers_of(weld.procedure))}
        for layer in filter(layers.__contains__, Layer.values):
            new = Pass(project=weld.project, weld=weld, layer=layer)
            if layer in listed:
                if layer in own and welded_by[layer] == listed[layer]:
                    continue
                new.welder = self._shared(Welder, "stamp", listed[layer], {})
                editing.check_links(new, ["welder"])
            before = as_text(own.get(layer) or stored.welder) if stored else ""
            self.step.passes.append((new, before))

    def _plan_requirements(self, stored: Weld | None, weld: Weld) -> set[str]:
        before: set[str] = set(stored.required_methods() if stored else ())
        if not stored or stored.procedure != weld.procedure:
            before |= requirements.default_methods(weld)
        kept = before - self.entry.unnamed
        if kept != before:
            kept |= before & _demanded_elsewhere(weld)
        after = {each for each in _METHODS if self.entry.required.get(each, each in kept)}
        if before != after:
            rights.check_requirements(self.planner.role, before, after)
            self.step.required = before, after
        return after

    def _plan_examinations(self, stored: Weld | None, weld: Weld) -> None:
        earlier = stored.examinations.all() if stored else ()
        for listed in self.entry.results:
            new = Examination(weld=weld, simulated=self.planner.is_simulated, **vars(listed))
            if same := [each for each in earlier if _is(each, listed)]:
                if all(each.voided_at for each in same):
                    self.entry.notes.append(f"“{new}” was voided, and is not recorded again.")
                continue
            try:
                examinations.check(new, self.planner.role)
            except rights.RoleError as error:
                self.step.omissions.append(f"“{new}” is left out. {error}")
            except ValidationError as error:
                raise self._named(error, new) from error
            else:
                self.step.examinations.append(new)


def _demanded_elsewhere(weld: Weld) -> set[str]:
    """What a list cannot take away by leaving it out: defaults, a lot's pick, a repair's order."""
    if weld.repair_of_id:
        return {*_METHODS}
    picked = weld.picks.values_list("lot__method", flat=True) if weld.pk else ()
    return {*requirements.default_methods(weld), *picked}


def _is(stored: Examination, listed: ListedResult) -> bool:
    """Whether the list speaks of this examination. It may say less than is known of it."""
    given = {name: value for name, value in vars(listed).items() if value not in (None, "")}
    return not any(_differs(getattr(stored, name), value) for name, value in given.items())


def _differs(stored: object, listed: object) -> bool:
    return stored != listed and as_text(stored) != as_text(listed)

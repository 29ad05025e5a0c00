"""Ordering a weld's repair, and cancelling one that is not needed after all."""

from django.db.models import Max

from inspections.accounts.access import Person
from inspections.evidence.obstacles import is_only_ordered
from inspections.evidence.snapshot import Evidence
from inspections.models import PASSED, Action, Decision, Limits, Method, Verdict, Weld, WeldStatus
from inspections.standards.repair_codes import repair_code, split_code
from inspections.workflow import editing, passes, removing
from inspections.workflow.changes import Change, changing
from inspections.workflow.requirements import default_methods, set_requirements

_OF_THE_JOINT = tuple(name for name in Weld.JOINT if name != "filler_batch")
INHERITED = ("length_mm", "procedure", *Limits.NAMES, *_OF_THE_JOINT)


def repair_for(evidence: Evidence, user: Person) -> Weld:
    """The weld that a verdict of Repair calls for: one that waits already, or a new one."""
    old = evidence.weld
    for repair in old.repairs.order_by("-repair_number"):
        if repair.is_void and is_only_ordered(repair):
            return repair
        if not repair.is_void and _meets_order(repair, evidence):
            return repair

    root = old
    while root.repair_of:
        root = root.repair_of
    stem = root.code[:95]
    taken = old.specimen.welds.filter(code__istartswith=stem).values_list("code", flat=True)
    numbers = [number for each, number in map(split_code, taken) if each.lower() == stem.lower()]
    highest = old.repairs.aggregate(last=Max("repair_number"))["last"] or old.repair_number
    number = max([highest, *numbers]) + 1
    repair = Weld(project=old.project, specimen=old.specimen, code=repair_code(stem, number))
    repair.repair_of, repair.repair_number = old, number
    for name in INHERITED:
        setattr(repair, name, getattr(old, name))
    editing.add_repair(repair, user)
    set_requirements(repair, default_methods(repair), user)
    passes.copy_to_repair(old, repair)
    return repair


def _meets_order(repair: Weld, evidence: Evidence) -> bool:
    """Whether the new order is met by a repair that exists, rather than calling for another."""
    order = repair.orders.meant().filter(decision=Decision.REPAIR).last()
    if repair.status == WeldStatus.REJECTED:
        return False
    if order is None:  # It came with the register, or its order was withdrawn.
        passed = repair.verdict if repair.status in PASSED else None
        return passed is None or not _found_fault_since(passed, evidence)
    is_news = _found_fault_since(order, evidence)
    return repair in evidence.open_repairs and (not is_news or Evidence.of(repair).is_empty)


def _found_fault_since(verdict: Verdict, evidence: Evidence) -> bool:
    flaws = (each.review or each for each in evidence.indications if each.stands)
    return any(each.created_at > verdict.created_at for each in (*flaws, *evidence.rejections))


def order(repair: Weld, evidence: Evidence, change: Change) -> None:
    """A repair is a weld of its own. It must pass what the old one had to, and what found fault."""
    flaws = [each for each in evidence.indications if each.stands]
    found_by = {each.source for each in flaws}
    found_by |= {each.review.basis for each in flaws if each.review}
    found_by |= {method for method in Method if evidence.is_rejected_by(method)}
    ndt = {method for method in Method if method.finds_flaws}
    to_pass = ndt & found_by or ndt & {each.method for each in evidence.examinations}
    change.record(repair, f"Ordered the repair {repair}", action=Action.DECIDE, reopens=False)
    with changing(repair.pk, change.user, even_void=True) as own:
        if repair.is_void:
            removing.mark(repair, own, None)
        required = {*evidence.required, *repair.required_methods(), *to_pass}
        set_requirements(repair, required, change.user)
        own.record(repair, f"Ordered as the repair of {evidence.weld}", action=Action.DECIDE)


def cancel_unused(weld: Weld, user: Person, reason: str) -> None:
    """Void the weld's repairs that were only ordered."""
    for repair in weld.repairs.standing():
        if is_only_ordered(repair):
            with changing(repair.pk, user) as change:
                removing.mark(repair, change, reason)

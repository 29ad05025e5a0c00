"""A weld that is entered as W11-R1 is the repair of W11, whichever of the two came first."""

from django.db.models import Q

from inspections.accounts.access import Person
from inspections.models import Decision, Weld
from inspections.standards.repair_codes import split_code
from inspections.workflow.changes import changing
from inspections.workflow.locks import lock_weld
from inspections.workflow.lot_membership import keeping_lots


def link_by_code(weld: Weld, user: Person | None) -> None:
    """Follow a weld's new code. A repair that a verdict ordered stays that weld's, by any name.

    The caller has locked the project.
    """
    stem = split_code(weld.code)[0].casefold()
    alike = Q(code__istartswith=split_code(weld.code)[0]) | Q(repair_of=weld)
    candidates = list(Weld.objects.filter(alike, specimen=weld.specimen_id).order_by("pk"))
    if len(candidates) == 1 and not candidates[0].repair_of_id:
        return
    numbered = {
        number: each
        for each in reversed(candidates)
        for own_stem, number in [split_code(each.code)]
        if own_stem.casefold() == stem and not each.is_void
    }
    for each in candidates:
        own_stem, number = split_code(each.code)
        is_kin = own_stem.casefold() == stem
        if not (is_kin or each.repair_of_id == weld.pk) or _was_ordered(each):
            continue
        earlier = [other for other in numbered if other < number] if is_kin else []
        original = numbered[max(earlier)] if earlier and 0 in numbered else None
        if each.repair_of_id != (original and original.pk) and not _descends(original, each):
            _link(each, original, number if original else 0, user)
    weld.refresh_from_db(fields=["repair_of", "repair_number"])


def _was_ordered(repair: Weld) -> bool:
    return repair.orders.filter(decision=Decision.REPAIR).exists()


def _descends(weld: Weld | None, ancestor: Weld) -> bool:
    """Whether it is among the ancestor's repairs. Swapped codes must not close a circle."""
    pk = weld.pk if weld else None
    while pk and pk != ancestor.pk:
        pk = Weld.objects.values_list("repair_of", flat=True).get(pk=pk)
    return pk is not None


def _link(repair: Weld, original: Weld | None, number: int, user: Person | None) -> None:
    if original:
        lock_weld(original.pk)
    before = lock_weld(repair.pk)
    former = before.repair_of
    with keeping_lots(before, user):  # No lot holds a repair.
        Weld.objects.filter(pk=repair.pk).update(repair_of=original, repair_number=number)
    for weld, words in ((former, "no longer counts"), (original, "counts")):
        if weld:
            with changing(weld.pk, user, even_void=True) as change:
                # Its verdict did not know that it had been repaired, or relied on that.
                summary = f"{repair} {words} as its repair"
                change.record(repair, summary, reopens=not repair.is_void)

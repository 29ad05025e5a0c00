"""Who may take a weld out of a lot. That can undo a pick, or hide a rejection."""

from collections.abc import Iterator
from contextlib import contextmanager

from inspections.accounts.access import Person, role_on
from inspections.evidence.lots.membership import lots_holding, welds_of
from inspections.evidence.lots.progress import Progress, State
from inspections.models import Role, Weld, WeldStatus
from inspections.models.lots import Lot
from inspections.workflow.rights import RoleError

LOT_FIELDS = {"welder", "procedure", "line", "welded_on"}  # Of a weld: what puts it in a lot.


@contextmanager
def keeping_lots(weld: Weld, user: Person | None) -> Iterator[None]:
    """Around a change to the weld, in its transaction. `weld` is as it was before."""
    is_free = user is None or role_on(user, weld) >= Role.INSPECTOR
    counted = [] if is_free else _lots_counting(weld)
    yield
    for lot in counted:
        if not welds_of(lot).contains(weld):
            raise RoleError(Role.INSPECTOR, f"take a picked or rejected weld out of lot {lot}")


def _lots_counting(weld: Weld) -> list[Lot]:
    """Those that have picked it, or that count it as a rejection."""
    if weld.status == WeldStatus.NOT_INSPECTED and not weld.picks.exists():
        return []
    return [
        progress.lot
        for progress in Progress.of_each(lots_holding(weld))
        for each in progress.members
        if each.pk == weld.pk and (each.reason or each.state == State.REJECTED)
    ]

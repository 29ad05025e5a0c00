"""What waits for an inspector."""

from django.db.models import QuerySet

from inspections.accounts.access import Person, listed
from inspections.models import Role, Weld, WeldStatus


def review_queue(user: Person) -> QuerySet[Weld]:
    """The welds that this user may decide on, worst first, and the oldest first among equals."""
    waiting = listed(user, Weld, Role.INSPECTOR).filter(status=WeldStatus.TO_REVIEW)
    return waiting.order_by("-severity", "id")

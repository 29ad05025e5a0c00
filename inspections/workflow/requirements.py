"""Which methods a weld must pass: its own choice, on top of its project's and its WPS's."""

from collections.abc import Collection, Iterable

from django.db.models import F, Q, QuerySet

from inspections.accounts.access import Person, role_on
from inspections.models import AuditEvent, Method, RequiredInspection, Weld, WeldStatus
from inspections.workflow import audit, rights
from inspections.workflow.changes import changing
from inspections.workflow.locks import lock_welds

SUMMARY = "Set the required examinations"
_LABELS = dict(Method.choices)


def labels(methods: Collection[str]) -> str:
    return ", ".join(label for method, label in _LABELS.items() if method in methods)


def differences(before: Collection[str], after: Collection[str]) -> audit.Changes:
    return {"required": [labels(before), labels(after)]}


def default_methods(weld: Weld) -> set[str]:
    return {*weld.project.required, *(weld.procedure.required if weld.procedure else ())}


def set_requirements(weld: Weld, methods: Iterable[str], user: Person | None) -> None:
    with changing(weld.pk, user) as change:
        before, after = set(change.weld.required_methods()), set(map(Method, methods))
        if before == after:
            return
        if user:
            rights.check_requirements(role_on(user, weld), before, after)
        weld.requirements.exclude(method__in=after).delete()
        RequiredInspection.objects.bulk_create(
            RequiredInspection(weld=weld, method=method) for method in sorted(after - before)
        )
        change.record(weld, SUMMARY, differences(before, after), reopens=bool(after - before))


def add_requirements(weld: Weld, methods: Collection[str], user: Person | None) -> None:
    if methods:
        with changing(weld.pk, user) as change:
            set_requirements(weld, {*change.weld.required_methods(), *methods}, user)


def require_of_all(welds: QuerySet[Weld], methods: set[str], user: Person | None) -> None:
    """Add a new default to the welds that have no verdict. A void one may yet be restored."""
    if not methods:
        return
    lock_welds(welds := welds.filter(verdict=None))
    keeps_status = Q(status__in=(WeldStatus.NOT_INSPECTED, WeldStatus.VOID))
    bare = welds.filter(keeps_status)  # As most are, so these are changed in bulk.
    rows, events = [], []
    for weld in bare.select_related("project").prefetch_related("requirements").order_by("pk"):
        before = set(weld.required_methods())
        if added := methods - before:
            rows += [RequiredInspection(weld=weld, method=method) for method in sorted(added)]
            events.append(audit.event(user, weld, SUMMARY, differences(before, {*before, *added})))
    RequiredInspection.objects.bulk_create(rows, batch_size=1000)
    AuditEvent.objects.bulk_create(events, batch_size=1000)
    bare.update(revision=F("revision") + 1, revised_by=None)
    for weld in welds.exclude(keeps_status).order_by("pk"):
        add_requirements(weld, methods, user)

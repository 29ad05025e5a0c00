"""The audit trail: who changed what, when, from what to what."""

from datetime import date, datetime, time

import django_filters as filters
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from inspections.accounts.access import listed, visible
from inspections.evidence.history import changes_in
from inspections.models import AuditEvent, Project

from .paging import page_of

Events = QuerySet[AuditEvent]

SUBJECTS = {
    "Register": ("project", "specimen", "weld", "welder", "procedure", "pass", "registerimport"),
    "Files and analyses": ("upload", "recording", "run", "attachment"),
    "Examinations and lots": ("examination", "lot", "draw", "pick"),
    "Reviews": ("review", "indication"),
    "Verdicts": ("verdict",),
    "Members and accounts": ("membership", "user", "apitoken"),
}


class TrailFilter(filters.FilterSet):
    q = filters.CharFilter("summary", "icontains", label="Text", max_length=255)
    project = filters.CharFilter("project__code", label="Project")
    weld = filters.CharFilter("weld__code", "iexact", label="Weld")
    who = filters.CharFilter("created_by__username", "iexact", label="Username")
    about = filters.ChoiceFilter(
        label="About",
        choices=[(name, name) for name in SUBJECTS],
        method="by_subject",
        empty_label="All",
    )
    since = filters.DateFilter(label="From", method="by_day")
    until = filters.DateFilter(label="To", method="by_day")

    def by_subject(self, events: Events, name: str, subject: str) -> Events:
        return events.filter(record_type__in=SUBJECTS[subject])

    def by_day(self, events: Events, name: str, day: date) -> Events:
        day = min(max(day, date(1900, 1, 1)), date(9000, 1, 1))  # The ends overflow in UTC.
        zone = timezone.get_current_timezone()
        if name == "since":
            return events.filter(created_at__gte=datetime.combine(day, time.min, zone))
        return events.filter(created_at__lte=datetime.combine(day, time.max, zone))


@require_safe
def trail(request: HttpRequest) -> HttpResponse:
    chosen = TrailFilter(request.GET, listed(request.user, AuditEvent).order_by("-pk"))
    events = chosen.qs if chosen.is_valid() else AuditEvent.objects.none()
    shown = AuditEvent.objects.select_related("project", "weld__specimen", "created_by")
    page = page_of(request, events, shown=shown)
    context = {
        "form": chosen.form,
        "projects": visible(request.user, Project).values_list("code", flat=True),
        "page": page,
        "rows": [(event, changes_in(event)) for event in page.rows],
    }
    return render(request, "inspections/pages/audit.html", context)

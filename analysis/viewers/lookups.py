"""What both viewers take from a request."""

from typing import Any

from django.http import Http404, HttpRequest

from inspections.accounts.access import permitted, rights
from inspections.models import Indication, Kind, Recording, Role
from inspections.pages.query_numbers import query_number


def recording_for(request: HttpRequest, pk: int, kind: Kind, role: Role = Role.VIEWER) -> Recording:
    recordings = Recording.objects.filter(kind=kind)
    related = recordings.select_related("weld__project", "arrays", "result__arrays")
    return permitted(request.user, related, pk, role)


def film_for(request: HttpRequest, pk: int, role: Role = Role.VIEWER) -> Recording:
    recording = recording_for(request, pk, Kind.RADIOGRAPH, role)
    if not recording.is_film:
        raise Http404("This recording has no image.")
    return recording


def rights_over(request: HttpRequest, recording: Recording) -> dict[str, bool]:
    """A withdrawn recording can only be looked at."""
    return {} if recording.withdrawn_at else rights(request.user, recording)


def index_from(request: HttpRequest, name: str, count: int) -> int:
    """A query parameter that counts from 0, which is its default."""
    try:
        index = int(request.GET.get(name, 0))
    except ValueError:
        index = -1
    if not 0 <= index < count:
        raise Http404(f"There is no such {name}.")
    return index


def opening_place(request: HttpRequest) -> dict[str, float | None]:
    """Where a viewer starts: at a place in the recording's own axis, or on an indication."""
    return {name: query_number(request, name) for name in ("at", "indication")}


def marks_of(recording: Recording) -> list[Indication]:
    return list(recording.indications.current().order_by("start", "id"))


def describe_mark(indication: Indication) -> dict[str, Any]:
    return {
        "id": indication.pk,
        "start": indication.start,
        "end": indication.end,
        "state": indication.state,
        "label": f"{indication.iso_code} {indication.type_name}".strip(),
        "extent": indication.extent,
    }

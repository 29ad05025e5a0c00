"""Template tags of the everyday pages."""

from collections.abc import Iterable

from django import template
from django.contrib.auth.models import User
from django.template.context import RequestContext
from django.utils.html import format_html

from inspections.accounts.access import role_on
from inspections.evidence.limits import ranges_in_words
from inspections.evidence.welders import stamps_of
from inspections.models import Limits, RegisterRecord, Verdict
from inspections.notifications import inbox
from inspections.templatetags.seamline import quantity
from inspections.workflow.removing import VERBS, role_to_remove

MAX_COUNTED_ALERTS = 100

register = template.Library()

# The first part of an address, and the entry of the navigation that it belongs to.
_SECTIONS = {
    "specimens": "projects",
    "procedures": "projects",
    "welders": "projects",
    "acceptance": "projects",
    "lots": "projects",
    "register": "welds",
}


@register.simple_tag
def accounts_exist() -> bool:
    return User.objects.exists()


@register.simple_tag(takes_context=True)
def section_link(context: RequestContext, url: str, label: str) -> str:
    here, there = (path.split("/")[1] for path in (context.request.path, url))
    if _SECTIONS.get(here, here) == there:
        return format_html('<a href="{}" aria-current="true">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)


@register.simple_tag(takes_context=True)
def unread_alerts(context: RequestContext) -> int:
    """How many the user has, counted no further than the top bar shows."""
    return inbox.unread(context.request.user).order_by()[:MAX_COUNTED_ALERTS].count()


@register.inclusion_tag("inspections/pages/includes/sort_heading.html", takes_context=True)
def sort_heading(
    context: RequestContext, name: str, label: str, css: str = "", first: str = ""
) -> dict[str, object]:
    """A heading that sorts, if the list has a `sort`. With first="-" it begins descending."""
    sort = context.get("sort")
    query = context.request.GET.copy()
    query.pop("page", None)
    query["sort"] = {name: f"-{name}", f"-{name}": name}.get(sort or "", first + name)
    direction = {name: "ascending", f"-{name}": "descending"}.get(sort or "")
    return {"label": label, "css": css, "query": sort and query.urlencode(), "direction": direction}


@register.inclusion_tag("inspections/pages/includes/removal.html", takes_context=True)
def removal(context: RequestContext, record: RegisterRecord) -> dict[str, object]:
    """The link that voids or retires a record or, once it is, why, and the way back."""
    name = record._meta.model_name
    return {
        "record": record,
        "verb": VERBS[record.removed_as],
        "may": role_on(context.request.user, record) >= role_to_remove(record),
        "url_name": f"inspections:{name}_{'restore' if record.removed_at else 'remove'}",
        "csrf_token": context.get("csrf_token"),
    }


@register.filter
def ranges(limits: Limits) -> list[tuple[str, str]]:
    """Each quantity that has a limit, with its range."""
    return [(name, text) for name, text in ranges_in_words(vars(limits)).items() if text]


@register.filter
def allowed(limits: Limits, quantity: str) -> str:
    """{{ procedure|allowed:"Current" }} gives "90–140 A", "≤ 140 A" or a dash."""
    return ranges_in_words(vars(limits))[quantity] or "–"


@register.filter
def any_has(records: Iterable[object], name: str) -> bool:
    """Whether a column has anything to show."""
    return any(getattr(each, name) for each in records)


@register.filter
def grounds(verdict: Verdict) -> list[str]:
    """The examinations and recordings that a verdict was based on."""
    entered = (each for each in verdict.examinations.all() if each.entered)
    return [*map(str, entered), *map(str, verdict.recordings.all())]


register.filter("welders", stamps_of)


@register.filter
def nominal_mm(size_mm: float | None) -> str:
    """A size from a drawing, with its second decimal where it has one: 10.0 mm, 6.02 mm."""
    return quantity(size_mm, "2 mm" if size_mm and round(size_mm * 100) % 10 else "1 mm")

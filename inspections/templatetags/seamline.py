"""Template tags that every page has without loading them."""

from collections.abc import Mapping

from django import template
from django.db.models import Model
from django.utils.html import format_html

from inspections.evidence.history import changes_in
from inspections.evidence.machine_values import as_analysed
from inspections.standards.intervals import confidence_in_words

register = template.Library()
register.filter("confidence", confidence_in_words)
register.filter(changes_in)
register.filter(as_analysed)

# A state shows as a sign and a word as well as a colour. Only a person's decision is green.
TONES = {
    "good": ("✓", ("accepted", "repaired", "accept")),
    "qualified": ("✓", ("concession",)),
    "bad": ("✕", ("rejected", "reject", "failed", "beyond")),
    "flaw": ("▲", ("repair", "confirmed")),
    "attention": ("!", ("to_review", "unreviewed")),
    "question": ("?", ("needs_input", "incomplete", "inconclusive", "not_covered")),
    "busy": ("…", ("analysing", "queued", "running")),
    "simulated": ("≈", ("simulated",)),
    "plain": ("•", ("done", "within")),
}
_LOOKS = {state: (tone, sign) for tone, (sign, states) in TONES.items() for state in states}


@register.simple_tag
def badge(state: str, label: str = "") -> str:
    """{% badge weld.status weld.get_status_display %}, or {% badge "simulated" %}."""
    tone, sign = _LOOKS.get(state, ("plain", "–"))
    return format_html(
        '<span class="badge {}"><span aria-hidden="true">{}</span> {}</span>',
        tone,
        sign,
        label or state.replace("_", " ").capitalize(),
    )


@register.filter
def quantity(value: float | None, form: str) -> str:
    """{{ depth_mm|quantity:"1 mm" }} gives decimals and unit. What is unknown shows as a dash."""
    if not isinstance(value, int | float):
        return "–"
    decimals, _, unit = form.partition(" ")
    return f"{value:z,.{decimals}f}\N{NO-BREAK SPACE}{unit}".strip()


@register.filter
def signed(value: float | None, form: str) -> str:
    """Like `quantity`, with a sign: for offsets, and levels in dB."""
    shown = quantity(value, form)
    return f"+{shown}" if shown[0].isdigit() else shown.replace("-", "−")


@register.filter
def or_dash(value: object) -> object:
    """Like `default`, but zero and False are values."""
    return "–" if value is None or value == "" else value


@register.filter
def of(by_id: Mapping[int, object] | None, record: Model) -> object:
    """{{ checks|of:indication }} looks a record up by its id."""
    return by_id.get(record.pk) if by_id else None

"""Template filters of the model pages."""

from django import template

from inspections.models import Defect

register = template.Library()


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{100 * share:.{decimals}f}\N{NO-BREAK SPACE}%"


@register.filter
def interval(counted: dict[str, float]) -> str:
    """The 95 % interval of a validation's share."""
    return f"{100 * counted['low']:.1f}–{percent(counted['high'])}"


@register.filter
def type_name(name: str) -> str:
    """A type of flaw as reviews name it, or another answer such as `not_detected`."""
    return Defect(name).label if name in Defect.values else name.replace("_", " ").capitalize()

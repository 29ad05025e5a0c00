"""Numbers in a page's address."""

import math

from django.http import HttpRequest


def query_number(request: HttpRequest, name: str) -> float | None:
    """None if it is missing, or not a finite number."""
    try:
        value = float(request.GET.get(name, ""))
    except ValueError:
        return None
    return value if math.isfinite(value) else None

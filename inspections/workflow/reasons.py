"""The reason that must be given to void or withdraw a record."""

from django.core.exceptions import ValidationError

MAX_REASON = 2000


def checked_reason(text: str) -> str:
    if not 0 < len(reason := text.strip()) <= MAX_REASON:
        raise ValidationError(f"Give a reason, of at most {MAX_REASON:,} characters.")
    return reason

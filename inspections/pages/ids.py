"""The ids of records, as a query or a form names them."""

from collections.abc import Iterable

MAX_DIGITS = 18  # Any such number fits a database's integer.


def ids_in(texts: Iterable[str]) -> list[int]:
    """A text that can be no id is left out."""
    return [int(text) for text in texts if text.isdecimal() and len(text) <= MAX_DIGITS]

"""The one search box.

It looks at the weld's code, remark and log columns, its specimen and material, its welders and WPS,
its files' names and its report numbers.
"""

import re
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Func, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.expressions import RawSQL
from django.db.models.lookups import IContains, IsNull

from inspections.models import (
    Examination,
    Pass,
    Procedure,
    Recording,
    Specimen,
    Upload,
    Weld,
    Welder,
)

MAX_CHARACTERS = 255  # The longest file name.
INDEXED_WORDS = 2  # The longest words narrow the search; the others only check what is left.
FEW = 1000  # A word in more names than this is a common one.
# A common word that none of the LATEST records has is still looked up, if at most MANY have it.
LATEST, MANY = 200, 30_000

_OWN = ("code", "remark", "search_text")
# Where else a word may stand: the weld's link, its target, and the columns.
_NAMES = (
    ("specimen", Specimen, ("code", "material")),
    ("welder", Welder, ("stamp", "name")),
    ("procedure", Procedure, ("code",)),
)
# And the records that belong to a weld. A file that is not read yet has no recording, and a table
# of many welds has no one weld.
_RECORDS: tuple[tuple[QuerySet[Any], str], ...] = (
    (Upload.objects.filter(weld__isnull=False), "name"),
    (Recording.objects.all(), "name"),
    (Examination.objects.standing(), "report_number"),
    (Pass.objects.standing().filter(weld__isnull=False), "welder__stamp"),
)


class Tripled(Func):
    """Every character three times. Fewer than three letters make no trigram, but "RRR111" does."""

    template = r"regexp_replace(%(expressions)s, '(.)', '\1\1\1', 'g')"
    output_field = TextField()


def words_in(text: str) -> list[str]:
    return text[:MAX_CHARACTERS].replace("\0", " ").split()


def search(welds: QuerySet[Weld], text: str) -> QuerySet[Weld]:
    """The welds that have every word somewhere in their names or texts, in any letter case."""
    words = dict.fromkeys(words_in(text))
    for rank, word in enumerate(sorted(words, key=len, reverse=True)):
        welds = welds.filter(_having(word, look_up=rank < INDEXED_WORDS))
    return welds


def mentioning(text: str) -> list[int] | None:
    """The welds with this text in their joint data or own columns. None if it is a common one."""
    found = Weld.objects.filter(_indexed(text, "search_text")).order_by()
    keys = list(found.values_list("pk", flat=True)[: FEW + 1])
    return keys if len(keys) <= FEW else None


def _having(word: str, *, look_up: bool) -> Q:
    """An OR across joined tables can use no index, so a rare word is looked up table by table.

    A common word needs no index: checking weld after weld soon fills a page. That holds
    only if the latest welds have it, as lists begin with those.
    """

    def among(link: str, records: QuerySet[Any], key: str, *columns: str) -> Q | None:
        if not look_up:
            return None
        found = records.filter(_indexed(word, *columns)).order_by().values_list(key, flat=True)
        if len(keys := list(found[: FEW + 1])) <= FEW:
            return Q((f"{link}__in", keys))
        if connection.vendor != "postgresql" or _is_in_latest(records, word, columns):
            return None
        if len(keys := list(found[: MANY + 1])) > MANY:
            return None
        array = "{" + ",".join(map(str, keys)) + "}"  # As one value, since each costs time.
        return Q((f"{link}__in", RawSQL("SELECT unnest(%s::bigint[])", [array])))

    condition = among("pk", Weld.objects.all(), "pk", *_OWN) or _contains(word, *_OWN)
    for link, model, columns in _NAMES:
        joined = _contains(word, *(f"{link}__{column}" for column in columns))
        condition |= among(link, model.objects.all(), "pk", *columns) or joined

    for records, column in _RECORDS:
        # Not EXISTS, for which PostgreSQL would first collect every record that matches.
        own = records.filter(_contains(word, column), weld=OuterRef("pk")).order_by().values("weld")
        condition |= among("pk", records, "weld", column) or Q(IsNull(Subquery(own[:1]), False))
    return condition


def _is_in_latest(records: QuerySet[Any], word: str, columns: Sequence[str]) -> bool:
    latest = records.order_by("-pk").annotate(has_it=_contains(word, *columns))
    return any(latest.values_list("has_it", flat=True)[:LATEST])


def _indexed(word: str, *columns: str) -> Q:
    """The same as `_contains`, in the words that PostgreSQL's trigram indexes are built on."""
    if connection.vendor == "postgresql" and len(word) < 3:
        tripled = "".join(letter * 3 for letter in word)
        return Q(*(IContains(Tripled(column), tripled) for column in columns), _connector=Q.OR)
    return _contains(word, *columns)


def _contains(word: str, *columns: str) -> Q:
    if connection.vendor == "sqlite" and not word.isascii():  # Its LIKE folds only A to Z.
        return Q(*((f"{column}__iregex", re.escape(word)) for column in columns), _connector=Q.OR)
    return Q(*((f"{column}__icontains", word) for column in columns), _connector=Q.OR)

"""The one search box: weld, specimen, welder, procedure and file name."""

import re

from django.db import connection
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import IsNull

from inspections.access import Person, visible
from inspections.models import Procedure, Project, Role, Specimen, Upload, Weld, Welder

MAX_CHARACTERS = 255  # The longest file name.
INDEXED_WORDS = 2  # The longest words narrow the search; the others only check what is left.
TRIGRAM = 3  # An index cannot help with a shorter word.
FEW = 1000

# Where a word may stand besides the weld's code: the weld's link, its target, and the columns.
_NAMES = (
    ("specimen", Specimen, ("code",)),
    ("welder", Welder, ("stamp", "name")),
    ("procedure", Procedure, ("code",)),
)


def welds_of(user: Person, role: Role = Role.VIEWER) -> QuerySet[Weld]:
    """`visible(user, Weld, role)` for long lists.

    With the projects spelt out, the database knows how many welds they hold, and plans for that.
    """
    if user.is_superuser:
        return Weld.objects.all()
    projects = visible(user, Project, role).values_list("pk", flat=True)
    return Weld.objects.filter(project__in=list(projects))


def search(welds: QuerySet[Weld], text: str) -> QuerySet[Weld]:
    """The welds that have every word somewhere in their names, in any letter case."""
    words = dict.fromkeys(text[:MAX_CHARACTERS].replace("\0", " ").split())
    for rank, word in enumerate(sorted(words, key=len, reverse=True)):
        welds = welds.filter(_having(word, indexed=rank < INDEXED_WORDS and len(word) >= TRIGRAM))
    return welds


def _having(word: str, *, indexed: bool) -> Q:
    """An OR across joined tables can use no index, so a rare word is looked up table by table.

    A common word needs no index: checking weld after weld soon fills a page.
    """
    condition = _contains(word, "code")
    for link, model, columns in _NAMES:
        named = model.objects.filter(_contains(word, *columns))
        if indexed and (pks := _few(named, "pk")) is not None:
            condition |= Q((f"{link}__in", pks))
        else:
            condition |= _contains(word, *(f"{link}__{column}" for column in columns))

    files = Upload.objects.filter(_contains(word, "name"), weld__isnull=False)
    if indexed and (pks := _few(files, "weld")) is not None:
        return condition | Q(pk__in=pks)
    # Not EXISTS, for which PostgreSQL would first collect every file that matches.
    own_file = Subquery(files.filter(weld=OuterRef("pk")).values("weld")[:1])
    return condition | Q(IsNull(own_file, False))


def _few(records: QuerySet, column: str) -> list[int] | None:
    values = list(records.order_by().values_list(column, flat=True)[: FEW + 1])
    return values if len(values) <= FEW else None


def _contains(word: str, *columns: str) -> Q:
    if connection.vendor == "sqlite" and not word.isascii():  # Its LIKE folds only A to Z.
        return Q(*((f"{column}__iregex", re.escape(word)) for column in columns), _connector=Q.OR)
    return Q(*((f"{column}__icontains", word) for column in columns), _connector=Q.OR)

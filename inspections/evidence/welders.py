"""Whose work a weld is, and whom its repair counts against, where its passes have welders."""

from collections import Counter
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from inspections.models import Indication, Layer, Method, Pass, ReviewState, Weld, Welder

_SIGNALS = [method for method in Method if not method.finds_flaws]
_FLAWS = (
    Indication.objects.current()
    .filter(weld=OuterRef("weld"), state=ReviewState.CONFIRMED)
    .exclude(source__in=_SIGNALS, defect="")
)
# Of a pass. It is cleared only if the weld has flaws, and every one is laid to another pass.
AT_FAULT = ~Exists(_FLAWS) | Exists(_FLAWS.filter(Q(layer="") | Q(layer=OuterRef("layer"))))
_OWN: QuerySet[Pass] = Pass.objects.standing().filter(weld__isnull=False).order_by()


def own_passes() -> QuerySet[Any]:
    """The passes that welds have as their own, each with the `stamp` of whoever welded it."""
    return _OWN.annotate(stamp=Coalesce("welder__stamp", "weld__welder__stamp"))


BY_PASS = Q(pk__in=own_passes().values("weld"))


def welded_by(stamp: str | None, *, at_fault: bool = False) -> Q:
    """Of welds: this welder made it, or one of its passes. None is a welder whom nobody named."""
    # Each part begins at an index on the welder, so that a list stays quick in a large shop.
    theirs = Q(welder=None) if stamp is None else Q(welder__in=Welder.objects.filter(stamp=stamp))
    passes = _OWN.filter(AT_FAULT) if at_fault else _OWN
    has_passes = Exists(_OWN.filter(weld=OuterRef("pk")))
    has_unnamed = Exists(passes.filter(weld=OuterRef("pk"), welder=None))
    whole = theirs & Q(~has_passes | has_unnamed)
    return whole if stamp is None else whole | Q(pk__in=passes.filter(theirs).values("weld"))


def stamps_of(weld: Weld) -> str:
    """Its welders from root to cap, as "W01 / W07". For a list, prefetch passes__welder."""
    passes = {each.layer: each for each in weld.passes.all() if not each.removed_at}
    welders = [passes[layer].welder or weld.welder for layer in Layer if layer in passes]
    return " / ".join(dict.fromkeys(str(each) for each in welders or [weld.welder] if each))


def weld_counts(welds: QuerySet[Weld]) -> Counter[str]:
    """By stamp, how many of these welds each welder made, or made a pass of."""
    whole = welds.exclude(BY_PASS).order_by().values_list("welder__stamp").annotate(Count("pk"))
    passes = own_passes().filter(weld__in=welds).values_list("stamp")
    return Counter(dict(whole)) + Counter(dict(passes.annotate(Count("weld", distinct=True))))

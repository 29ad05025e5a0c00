"""Whose work a weld is, and whom its repair counts against, where its passes have welders."""

from collections import Counter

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
OWN_PASSES: QuerySet[Pass] = Pass.objects.standing().filter(weld__isnull=False).order_by()


def welded_by(stamp: str | None, *, at_fault: bool = False) -> Q:
    """Of welds: this welder made it, or one of its passes. None is a welder whom nobody named."""
    # Each part begins at an index on the welder, so that a list stays quick in a large shop.
    theirs = Q(welder=None) if stamp is None else Q(welder__in=Welder.objects.filter(stamp=stamp))
    passes = OWN_PASSES.filter(AT_FAULT) if at_fault else OWN_PASSES
    has_passes = Exists(OWN_PASSES.filter(weld=OuterRef("pk")))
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
    whole = welds.exclude(Exists(OWN_PASSES.filter(weld=OuterRef("pk")))).order_by()
    passes = OWN_PASSES.filter(weld__in=welds)
    by_weld = whole.values_list("welder__stamp").annotate(Count("pk"))
    by_pass = passes.values_list(Coalesce("welder__stamp", "weld__welder__stamp"))
    return Counter(dict(by_weld)) + Counter(dict(by_pass.annotate(Count("weld", distinct=True))))

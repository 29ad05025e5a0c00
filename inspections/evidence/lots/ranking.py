"""Rank a lot's unexamined welds by their process signals, each with the stretch to shoot."""

import math
from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from inspections.evidence.axis import Extent, joined
from inspections.evidence.lots.membership import welds_of
from inspections.evidence.lots.progress import Progress, State, stretches_in_words
from inspections.evidence.prediction.table import LAG_MM
from inspections.models import Indication, Weld
from inspections.models.baselines import SIGNALS
from inspections.models.lots import Pick


@dataclass(frozen=True)
class Suspect:
    weld: Weld
    signals: list[Indication]

    @property
    def strength(self) -> tuple[int, float, float]:
        """Spectra and power agreeing count most, then the highest score, then the length."""
        return (
            len({each.source for each in self.signals}),
            self.score,
            sum(each.length_mm or 0 for each in self.signals),
        )

    @property
    def score(self) -> float:
        return max(each.score or 0 for each in self.signals)

    @property
    def causes(self) -> list[str]:
        named = (f"{each.get_source_display()}: {each.cause or 'unusual'}" for each in self.signals)
        return list(dict.fromkeys(named))

    @property
    def stretches_mm(self) -> list[Extent]:
        """Its signals, with the lag either side. Empty where that is, or may be, all of it."""
        length_mm, widened = self.weld.length_mm or math.inf, []
        for each in self.signals:
            if each.start_mm is None or each.end_mm is None:
                return []
            if each.end_mm < 0 or each.start_mm > length_mm:  # Its alignment must be wrong.
                return []
            start_mm, end_mm = math.floor(each.start_mm - LAG_MM), math.ceil(each.end_mm + LAG_MM)
            widened.append((max(start_mm, 0), min(end_mm, length_mm)))
        stretches = joined(widened)
        return [] if stretches == [(0, length_mm)] else stretches

    @property
    def to_shoot(self) -> str:
        return stretches_in_words(self.stretches_mm)


def ranked(progress: Progress) -> list[Suspect]:
    """Those with a signal that stands, and that no lot has picked for this method."""
    lot = progress.lot
    unexamined = {each.pk for each in progress.members if each.state == State.OPEN}
    picked = Pick.objects.filter(weld=OuterRef("pk"), lot__method=lot.method)
    standing = Indication.objects.standing().filter(
        weld__in=welds_of(lot).filter(~Exists(picked)), source__in=SIGNALS, outdated=""
    )
    by_weld = defaultdict(list)
    for signal in standing.order_by("weld", "pk"):
        if signal.weld_id in unexamined:
            by_weld[signal.weld_id].append(signal)
    welds = Weld.objects.select_related("specimen", "welder").in_bulk(by_weld)
    suspects = (Suspect(welds[pk], signals) for pk, signals in by_weld.items())
    return sorted(suspects, key=lambda each: each.strength, reverse=True)

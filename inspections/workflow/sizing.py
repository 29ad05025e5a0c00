"""An inspector's own sizing: resize, split and merge. Each is a review, and confirms the flaw.

The indication then shows the inspector's figures. What the analysis measured stays in its
`machine`, and what each review set in that review's `sizes`.
"""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.utils import timezone

from inspections.accounts.access import Person, account, require
from inspections.evidence.alignment import place
from inspections.evidence.machine_values import keep_machine_values
from inspections.models import ISO_CODES, Action, Indication, Review, ReviewState, Role, SizedBy
from inspections.workflow import audit
from inspections.workflow.changes import Change, changing
from inspections.workflow.reviews import require_as_seen


@dataclass(frozen=True)
class Sizes:
    """What was measured. The ends are in the recording's own axis, and None is not measured."""

    start: float
    end: float
    depth_mm: float | None = None  # Of the middle.
    height_mm: float | None = None
    offset_mm: float | None = None
    amplitude_percent: float | None = None
    level_db: float | None = None
    details: Mapping[str, Any] = field(default_factory=dict)  # A scan's peak, a film's box.
    wall_mm: float | None = None  # The thickness that the ligament is taken from.

    @classmethod
    def of(cls, indication: Indication) -> Self:
        return cls(**{name: getattr(indication, name) for name in _STORED})

    def apply_to(self, indication: Indication) -> None:
        """Set the figures, and those that follow from them. The caller saves it."""
        if not self.start <= self.end:
            raise ValidationError("The end must not lie before the start.")
        if self.height_mm is not None and self.depth_mm is None:
            raise ValidationError("A height needs a depth.")
        if (self.depth_mm, self.height_mm) != (indication.depth_mm, indication.height_mm):
            self._size_through_wall(indication)
        for name in _STORED:
            setattr(indication, name, getattr(self, name))

    def _size_through_wall(self, indication: Indication) -> None:
        indication.top_mm = indication.bottom_mm = indication.ligament_mm = None
        indication.sized_by = "" if self.height_mm is None else SizedBy.INSPECTOR
        if self.depth_mm is None:
            return
        half_mm = (self.height_mm or 0) / 2
        top_mm, bottom_mm = round(self.depth_mm - half_mm, 2), round(self.depth_mm + half_mm, 2)
        if self.height_mm is not None:
            indication.top_mm, indication.bottom_mm = top_mm, bottom_mm
        if self.wall_mm:
            indication.ligament_mm = round(max(min(top_mm, self.wall_mm - bottom_mm), 0.0), 2)


_STORED = [each.name for each in fields(Sizes) if each.name != "wall_mm"]


@dataclass(frozen=True)
class Judgement:
    """What else the review says. With no `defect`, the type stays as it is."""

    defect: str = ""
    basis: str = Review.Basis.JUDGEMENT
    reason: str = ""


_AS_IT_IS = Judgement()


def resize(
    seen: Indication, sizes: Sizes, user: Person, judgement: Judgement = _AS_IT_IS
) -> Indication:
    """Give an indication the inspector's figures.

    Here and below, `seen` has the `review_id` that the inspector was shown. If another review has
    come since, nothing is saved.
    """
    with changing(seen.weld_id, user) as change:
        indication = _for_sizing(seen, change, user, judgement)
        before = copy(indication)
        sizes.apply_to(indication)
        review = _confirm(indication, Review.Action.RESIZE, user, judgement)
        summary = f"Resized the indication at {before.extent} to {indication.sizes_in_words}"
        _record(change, review, before, summary)
        return indication


def split(
    seen: Indication, parts: tuple[Sizes, Sizes], user: Person, judgement: Judgement = _AS_IT_IS
) -> tuple[Indication, Indication]:
    """Make two of one. It keeps the first part, and a new indication is the second."""
    with changing(seen.weld_id, user) as change:
        first = _for_sizing(seen, change, user, judgement)
        before, second = copy(first), copy(first)
        second.pk, second._state.adding = None, True
        second.review, second.created_by, second.created_at = None, account(user), timezone.now()
        for part, sizes in zip((first, second), parts, strict=True):
            sizes.apply_to(part)
        second.save()
        review = _confirm(first, Review.Action.SPLIT, user, judgement)
        _confirm(second, Review.Action.SPLIT, user, judgement)
        summary = f"Split the indication at {before.extent} into {first.extent} and {second.extent}"
        _record(change, review, before, summary)
        return first, second


def merge(
    seen: Sequence[Indication], sizes: Sizes, user: Person, judgement: Judgement = _AS_IT_IS
) -> Indication:
    """Make one of several. One of them takes these sizes, and the others are no longer current."""
    if len({each.pk for each in seen}) < max(len(seen), 2):
        raise ValidationError("Choose two or more indications to merge.")
    if len({(each.weld_id, each.recording_id, each.details.get("group")) for each in seen}) > 1:
        raise ValidationError("Only indications of one recording, and one group, can be merged.")
    with changing(seen[0].weld_id, user) as change:
        parts = [_for_sizing(each, change, user, judgement) for each in seen]
        if not judgement.defect and len({each.defect for each in parts} - {""}) > 1:
            raise ValidationError("They are of different types. Choose the type of the whole.")
        if left := [each for each in parts if each.end < sizes.start or sizes.end < each.start]:
            raise ValidationError(
                f"The whole must reach each part, and leaves out the one at {left[0].extent}."
            )
        # One that a run found goes first: only such a one is looked for in the next run.
        whole, *others = sorted(parts, key=lambda each: (each.run_id is None, each.start))
        before = copy(whole)
        typed = next((each for each in (whole, *others) if each.defect), whole)
        whole.defect, whole.iso_code = typed.defect, typed.iso_code
        found = {each["id"]: each for part in parts for each in part.machine}
        whole.machine = sorted(found.values(), key=lambda each: each["start"])
        sizes.apply_to(whole)
        review = _confirm(whole, Review.Action.MERGE, user, judgement)
        for other in others:
            other.current = False
            _confirm(other, Review.Action.MERGE, user, judgement)
        extents = ", ".join(each.extent for each in (before, *others))
        _record(change, review, before, f"Merged the indications at {extents} into {whole.extent}")
        return whole


def _for_sizing(seen: Indication, change: Change, user: Person, judgement: Judgement) -> Indication:
    """The indication as it is now, with a copy kept of what the analysis measured."""
    require(user, change.weld, Role.INSPECTOR)
    indication = Indication.objects.select_related("recording", "run").get(pk=seen.pk)
    require_as_seen(indication, seen.review_id)
    if indication.is_signal or indication.is_reported:
        raise ValidationError("Only what is seen in a scan or on a film can be sized.")
    if not indication.stands and not judgement.defect:
        taken_for = "counts as geometry" if indication.is_geometry else "was dismissed"
        raise ValidationError(
            f"The indication at {indication.extent} {taken_for}. "
            "Sizing confirms it as an imperfection, so choose its type."
        )
    keep_machine_values(indication)
    return indication


def _confirm(indication: Indication, action: str, user: Person, judgement: Judgement) -> Review:
    if judgement.defect not in ("", indication.defect):
        indication.defect = judgement.defect
        indication.iso_code = ISO_CODES.get(judgement.defect, "")
    place(indication, indication.recording)
    review = Review(
        indication=indication,
        created_by=account(user),
        action=action,
        defect=indication.defect,
        iso_code=indication.iso_code,
        basis=judgement.basis,
        reason=judgement.reason,
        sizes=indication.sizes,
    )
    review.full_clean()
    review.save()
    indication.review, indication.state = review, ReviewState.CONFIRMED
    indication.save()
    return review


def _record(change: Change, review: Review, before: Indication, summary: str) -> None:
    changes = audit.differences(before, review.indication)
    own_ends = ("start", "end") if before.is_placed else ()
    for name in ("review", "machine", "details", *own_ends):
        changes.pop(name, None)
    summary = f"{summary}: {review.reason}".removesuffix(": ")
    change.record(review, summary, changes, action=Action.REVIEW)

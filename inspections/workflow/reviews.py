"""What an inspector does with indications: confirm, reclassify, dismiss, or add one."""

from collections.abc import Collection

from django.core.exceptions import ValidationError

from inspections.accounts.access import Person, account, require
from inspections.evidence.alignment import place
from inspections.evidence.geometry import geometry_of
from inspections.evidence.snapshot import Evidence
from inspections.models import (
    ISO_CODES,
    Action,
    Defect,
    Indication,
    Review,
    ReviewState,
    Role,
    Weld,
)
from inspections.workflow import audit
from inspections.workflow.changes import StaleRevisionError, changing

PENETRATION_MM = 3  # A root bead may stand this far below the wall, and hold a flaw.


def review(new: Review, user: Person, *, seen_review_id: int | None) -> Review:
    """Save a review of `new.indication`, unless another came after the one that was seen."""
    with changing(new.indication.weld_id, user) as change:
        require(user, change.weld, Role.INSPECTOR)
        indication = Indication.objects.get(pk=new.indication_id)
        require_as_seen(indication, seen_review_id)
        if new.action == Review.Action.GEOMETRY and not indication.geometry:
            raise ValidationError("This was not found to be geometry. Dismiss it, with a reason.")
        if indication.is_geometry and new.action == Review.Action.CONFIRM and not new.defect:
            new.action = Review.Action.GEOMETRY
        is_no_flaw = new.action in (Review.Action.DISMISS, Review.Action.GEOMETRY)
        if is_no_flaw:
            new.defect = new.iso_code = ""
        elif new.defect in ("", indication.defect):
            new.action = Review.Action.CONFIRM
            new.defect, new.iso_code = indication.defect, indication.iso_code
        else:
            new.action, new.iso_code = Review.Action.RECLASSIFY, ISO_CODES.get(new.defect, "")
        new.created_by = user
        new.full_clean()
        new.save()

        before = Indication.objects.get(pk=indication.pk)
        indication.review = new
        if is_no_flaw:
            indication.state = ReviewState.DISMISSED
        else:
            indication.state = ReviewState.CONFIRMED
            indication.defect, indication.iso_code = new.defect, new.iso_code
        indication.save()

        changes = audit.differences(before, indication)
        del changes["review"]
        summary = f"{new.get_action_display()} the indication at {indication.extent}"
        if new.action == Review.Action.GEOMETRY:
            summary = f"Confirmed {indication.cause.lower()} at {indication.extent}"
        change.record(
            new, f"{summary}: {new.reason}".removesuffix(": "), changes, action=Action.REVIEW
        )
        return new


def require_as_seen(indication: Indication, seen_review_id: int | None) -> None:
    if not indication.current:
        raise StaleRevisionError("This indication has been replaced, merged or withdrawn.")
    if indication.review_id != seen_review_id:
        raise StaleRevisionError(f"Meanwhile: {indication.review}. Read that, then decide again.")


def confirm_geometry(weld: Weld, seen_ids: Collection[int], user: Person) -> None:
    """Confirm the root and cap echoes that the inspector was shown: all of them, or none."""
    with changing(weld.pk, user) as change:
        require(user, change.weld, Role.INSPECTOR)
        echoes = geometry_of(Evidence.of(change.weld))
        routine = {each.indication.pk: each.indication for each in echoes if each.is_routine}
        if not seen_ids or not routine.keys() >= set(seen_ids):
            raise StaleRevisionError("The echoes have changed since they were shown. Look again.")
        for pk in sorted(set(seen_ids)):
            confirmation = Review(indication=routine[pk], action=Review.Action.GEOMETRY)
            review(confirmation, user, seen_review_id=None)


def add_indication(
    indication: Indication, user: Person, *, basis: str = Review.Basis.JUDGEMENT
) -> Indication:
    """Save an indication that an inspector marked, which is thereby confirmed.

    It needs `weld`, `start`, `end` and `defect`. With a `recording`, the extent is in that
    recording's own axis and follows its alignment; without, it is in millimetres on the seam.
    """
    with changing(indication.weld_id, user) as change:
        require(user, change.weld, Role.INSPECTOR)
        recording = indication.recording
        if recording:
            recording.refresh_from_db()
            if recording.result is None or recording.withdrawn_at:
                raise ValidationError(f"{recording} is withdrawn, or not analysed yet.")
            indication.axis, indication.simulated = recording.result.axis, recording.simulated
        indication.source = recording.method if recording else "inspector"
        indication.start, indication.end = sorted((indication.start, indication.end))
        indication.iso_code = indication.iso_code or ISO_CODES.get(indication.defect, "")
        _check_mark(indication, change.weld)
        indication.created_by = user
        indication.state = ReviewState.CONFIRMED
        place(indication, recording)
        indication.save()
        indication.review = Review.objects.create(
            indication=indication,
            created_by=account(user),
            action=Review.Action.CONFIRM,
            defect=indication.defect,
            iso_code=indication.iso_code,
            basis=basis,
        )
        indication.save()
        change.record(indication, f"Added an indication: {indication}", action=Action.ADD)
        return indication


def _check_mark(mark: Indication, weld: Weld) -> None:
    """A mark on a recording is where it was seen: only the alignment can put it off the weld."""
    errors = {}
    length_mm, thickness_mm = weld.length_mm, weld.wall_mm
    if not mark.recording and mark.start < 0:
        errors["start"] = "The weld begins at 0 mm."
    if not mark.recording and length_mm and mark.end > length_mm:
        errors["end"] = f"The weld ends at {length_mm:,g} mm. Correct the place, or its length."
    if thickness_mm and (mark.depth_mm or 0) > thickness_mm + PENETRATION_MM:
        errors["depth_mm"] = f"The wall is {thickness_mm:g} mm thick."
    if mark.defect and mark.iso_code and not Defect(mark.defect).goes_with(mark.iso_code):
        errors["iso_code"] = (
            f"The code {mark.iso_code} falls under “{Defect.for_code(mark.iso_code).label}”, "
            f"not “{mark.get_defect_display()}”. Change one of them."
        )
    if errors:
        raise ValidationError(errors)

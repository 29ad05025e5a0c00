"""Reviews and verdicts over REST, by the same rules and roles as on the weld's page."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from inspections.accounts.access import permitted, visible
from inspections.api.editing import Reason
from inspections.api.evidence import OnWeldSerializer
from inspections.api.fields import (
    NamesWeld,
    OptionalText,
    StrictSerializer,
    WordField,
    code,
    identifier,
)
from inspections.api.filters import filters_for, on_weld
from inspections.api.views import RecordViewSet, inspectors_body, writing
from inspections.models import (
    Decision,
    Defect,
    Examination,
    Indication,
    Recording,
    Review,
    Role,
    Run,
    Verdict,
)
from inspections.workflow import reviews, verdicts


class NewReview(StrictSerializer):
    indication_id = serializers.IntegerField(source="indication", min_value=1, max_value=2**63 - 1)
    action = WordField(["confirm", "reclassify", "dismiss"])
    defect = WordField(Defect.choices, default="", allow_blank=True)
    basis = WordField(Review.Basis.choices, required=False)
    reason = OptionalText(max_length=2000)

    def validate_indication_id(self, pk: int) -> Indication:
        if found := visible(self.context["request"].user, Indication).filter(pk=pk).first():
            return found
        raise serializers.ValidationError(f"There is no indication {pk} in your projects.")

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        if values["action"] == Review.Action.RECLASSIFY and not values["defect"]:
            raise serializers.ValidationError({"defect": ["Give the correct type."]})
        return values


class NewVerdict(NamesWeld):
    decision = WordField(Decision.choices)
    standard = OptionalText(max_length=100, help_text="By default, the WPS's.")
    level = OptionalText(max_length=40, help_text="By default, the WPS's.")
    remark = OptionalText(max_length=2000)
    concession = OptionalText(max_length=2000)
    revision = serializers.IntegerField(
        required=False,
        allow_null=True,
        help_text="The weld's, as you last read it. If someone else has changed it since: 409.",
    )


class ReviewSerializer(OnWeldSerializer):
    indication_id = identifier()
    created_by = code(null=True)

    class Meta:
        model = Review
        fields = (
            *("indication_id", "action", "defect", "iso_code", "basis", "reason", "created_by"),
            "sizes",
        )


class Reviews(RecordViewSet):
    """Inspectors' reviews of indications. The latest of each indication counts."""

    serializer_class = ReviewSerializer
    filterset_class = filters_for(
        Review,
        *("action", "defect", "indication_id"),
        created_by="created_by__username",
        **on_weld("indication__weld"),
    )

    @extend_schema(request=NewReview, responses={201: ReviewSerializer})
    def create(self, request: Request) -> Response:
        """An inspector confirms, reclassifies or dismisses an indication."""
        review = Review(**inspectors_body(NewReview, request))
        with writing():
            reviews.review(review, request.user, seen_review_id=review.indication.review_id)
        return self.answer(review, status.HTTP_201_CREATED)


class VerdictSerializer(OnWeldSerializer):
    standing = serializers.SerializerMethodField(help_text="False once later evidence has come.")
    recording_ids = serializers.PrimaryKeyRelatedField[Recording](
        source="recordings", many=True, read_only=True
    )
    run_ids = serializers.PrimaryKeyRelatedField[Run](source="runs", many=True, read_only=True)
    examination_ids = serializers.PrimaryKeyRelatedField[Examination](
        source="examinations", many=True, read_only=True
    )
    repair = code(null=True)
    withdrawn_reason = code("withdrawal.reason", null=True)
    created_by = code(null=True)

    class Meta:
        model = Verdict
        fields = (
            *("decision", "standing", "standard", "level", "remark", "concession", "waived"),
            *("recording_ids", "run_ids", "examination_ids", "acceptance", "repair"),
            *("withdrawn_reason", "created_by"),
        )

    def get_standing(self, verdict: Verdict) -> bool:
        return verdict.weld.verdict_id == verdict.pk and not verdict.weld.is_void


class Verdicts(RecordViewSet):
    """Every decision on a weld, with the recordings and runs that it rests on."""

    serializer_class = VerdictSerializer
    filterset_class = filters_for(
        Verdict, "decision", created_by="created_by__username", **on_weld("weld")
    )
    prefetch = ("recordings", "runs", "examinations")

    @extend_schema(request=NewVerdict, responses={201: VerdictSerializer})
    def create(self, request: Request) -> Response:
        """An inspector decides. A 400 lists what stands in the way of accepting."""
        values = inspectors_body(NewVerdict, request)
        del values["project"]
        revision = values.pop("revision", None)
        with writing():
            verdict = verdicts.give_verdict(Verdict(**values), request.user, seen_revision=revision)
        return self.answer(verdict, status.HTTP_201_CREATED)

    @extend_schema(request=Reason)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: int) -> Response:
        """Withdraw a mistaken verdict. It leaves the rates. Its repair is void, unless begun."""
        verdict = permitted(request.user, Verdict, pk, Role.INSPECTOR)
        with writing():
            verdicts.withdraw_verdict(
                verdict, request.user, inspectors_body(Reason, request)["reason"]
            )
        return self.answer(verdict)

"""Sending a weld list over REST, and asking what became of its rows."""

import io
from collections import Counter
from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from acquisition.imports.register import importing
from acquisition.imports.register.steps import Action
from inspections.accounts.access import permitted
from inspections.api.fields import RecordSerializer, StrictSerializer, code, project_named
from inspections.api.filters import filters_for
from inspections.api.negotiation import SafeJSONParser
from inspections.api.views import RecordViewSet, require_anywhere
from inspections.models import Project, Role
from inspections.models.register_imports import RegisterImport


@extend_schema_field(str)
class Answers(serializers.CharField):
    """A JSON object of short texts, sent as one field of a form."""

    def to_internal_value(self, data: Any) -> Any:
        parsed = SafeJSONParser().parse(io.BytesIO(super().to_internal_value(data).encode()))
        text = serializers.CharField(max_length=40)
        answers = serializers.DictField(child=text).run_validation(parsed)
        serializers.ListField(child=serializers.CharField()).run_validation(list(answers))
        return answers


class NewRegister(StrictSerializer):
    file = serializers.FileField(max_length=255, validators=[importing.check_size])
    project = serializers.CharField(max_length=100)
    dry_run = serializers.BooleanField(default=False, help_text="Report, and save nothing.")
    date_order = serializers.ChoiceField(("day_first", "month_first"), required=False)
    decimal = serializers.ChoiceField(("point", "comma"), required=False)
    answers = Answers(
        required=False, help_text='To `questions`, by their keys, as {"RT: RS": "required"}.'
    )

    def validate_project(self, code: str) -> Project:
        return project_named(code, self.context["request"].user, Role.OPERATOR)


class ProblemSerializer(serializers.Serializer[Any]):
    line = serializers.IntegerField()
    specimen = serializers.CharField()
    weld = serializers.CharField()
    action = serializers.ChoiceField(Action.choices, help_text="`refuse`, unless a part was taken.")
    reasons = serializers.ListField(child=serializers.CharField())


class QuestionSerializer(serializers.Serializer[Any]):
    key = serializers.CharField()
    text = serializers.CharField()
    choices = serializers.SerializerMethodField()
    answer = serializers.CharField(help_text="What was assumed. If empty, its rows are refused.")
    rows = serializers.IntegerField()

    def get_choices(self, question: dict[str, Any]) -> dict[str, str]:
        return dict(question["choices"])


class RegisterImportSerializer(RecordSerializer):
    project = code("project.code")
    dry_run = serializers.SerializerMethodField()
    created_by = code(null=True)

    class Meta:
        model = RegisterImport
        fields = ("name", "status", "progress", "error", "need", "dry_run", "created_by")

    def get_dry_run(self, job: RegisterImport) -> bool:
        return job.confirmed_at is None


class OutcomeSerializer(RegisterImportSerializer):
    counts = serializers.SerializerMethodField(help_text="How many rows each action has.")
    problems = serializers.SerializerMethodField()
    questions = QuestionSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())

    class Meta(RegisterImportSerializer.Meta):
        fields = (*RegisterImportSerializer.Meta.fields, "counts", "problems", "questions", "notes")  # type: ignore[assignment]

    def get_counts(self, job: RegisterImport) -> dict[str, int]:
        return dict.fromkeys(Action.values, 0) | Counter(row["action"] for row in job.rows)

    @extend_schema_field(ProblemSerializer(many=True))
    def get_problems(self, job: RegisterImport) -> Any:
        rows = [row for row in job.rows if row["action"] == Action.REFUSE or row.get("has_problem")]
        return ProblemSerializer(rows, many=True).data


class Registers(RecordViewSet):
    """Weld lists that were sent. Fetch one by its id for what became of its rows."""

    filterset_class = filters_for(RegisterImport, "name", "status", project="project__code")
    parser_classes = (MultiPartParser,)
    reading_role = Role.OPERATOR

    def get_serializer_class(self) -> Any:
        return RegisterImportSerializer if self.action == "list" else OutcomeSerializer

    def get_queryset(self) -> Any:
        return super().get_queryset().defer(*["rows"] * (self.action == "list"))

    def get_object(self) -> Any:
        """A viewer of the project is told which role it needs, as on the import's page."""
        permitted(
            self.request.user,
            RegisterImport.objects.defer("rows"),
            self.kwargs["pk"],
            Role.OPERATOR,
        )
        return super().get_object()

    @extend_schema(request=NewRegister, responses={202: OutcomeSerializer})
    def create(self, request: Request) -> Response:
        """Answers once the file is stored. To answer a `need` or a question, send it again."""
        require_anywhere(request, Role.OPERATOR)
        sent = NewRegister(data=request.data, context={"request": request})
        sent.is_valid(raise_exception=True)
        options = dict(sent.validated_data)
        project, file, dry_run = (options.pop(name) for name in ("project", "file", "dry_run"))
        job = importing.start(project, file, request.user, dry_run=dry_run, options=options)
        response = self.answer(job, status.HTTP_202_ACCEPTED)
        response["Location"] = reverse("intake_api:registers-detail", [job.pk], request=request)
        return response

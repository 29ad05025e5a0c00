"""The register over REST: projects and what they list. These can be written as well as read."""

from typing import Any

from rest_framework import serializers

from inspections.api.editing import RetirableViewSet, VoidableViewSet
from inspections.api.fields import (
    CodeInProject,
    MethodsField,
    ProcessField,
    RecordSerializer,
    code,
    identifier,
)
from inspections.api.filters import RestWeldFilter, SpecimenFilter, filters_for
from inspections.api.views import RecordViewSet
from inspections.models import (
    Limits,
    Membership,
    Procedure,
    Project,
    Role,
    Specimen,
    Weld,
    Welder,
)
from inspections.workflow import requirements
from inspections.workflow.changes import changing
from inspections.workflow.locks import lock_project


def default_requirements() -> MethodsField:
    return MethodsField("What each of its new or undecided welds must pass.", source="required")


class RegisterSerializer(RecordSerializer):
    revision = serializers.IntegerField(
        required=False, min_value=0, help_text="Counts changes. In a PATCH, the one you last read."
    )

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        names = [
            each for each in super().get_field_names(declared_fields, info) if each != "revision"
        ]
        return [*names, "revision", "removed_at", "removed_reason"]


class InProjectSerializer(RegisterSerializer):
    project = serializers.CharField(max_length=100, help_text="The project's code.")


class ProjectSerializer(RegisterSerializer):
    requirements = default_requirements()

    class Meta:
        model = Project
        fields = ("code", "name", "requirements")


class Projects(RetirableViewSet):
    """Jobs or customers, which are the unit of access. Only a superuser adds one."""

    serializer_class = ProjectSerializer
    filterset_class = filters_for(Project, code="code")


class MembershipSerializer(RecordSerializer):
    project = code()
    user = code()
    role = serializers.SerializerMethodField()

    class Meta:
        model = Membership
        fields = ("user", "role")

    def get_role(self, membership: Membership) -> str:
        return membership.get_role_display().lower()


class Members(RecordViewSet):
    """Who has which role, in the projects that you manage."""

    serializer_class = MembershipSerializer
    filterset_class = filters_for(Membership, project="project__code", user="user__username")
    reading_role = Role.MANAGER


class SpecimenSerializer(InProjectSerializer):
    class Meta:
        model = Specimen
        fields = ("code", "material", "thickness_mm")


class Specimens(VoidableViewSet):
    """Parts and coupons. An operator may add or change one."""

    serializer_class = SpecimenSerializer
    filterset_class = SpecimenFilter


class WelderSerializer(InProjectSerializer):
    class Meta:
        model = Welder
        fields = ("stamp", "name")


class Welders(RetirableViewSet):
    """Welders, known by their stamps. A manager may add or change one."""

    serializer_class = WelderSerializer
    filterset_class = filters_for(Welder, "stamp", project="project__code")


class ProcedureSerializer(InProjectSerializer):
    process = ProcessField()
    requirements = default_requirements()

    class Meta:
        model = Procedure
        fields = ("code", "description", "standard", "level", "requirements", *Limits.NAMES)


class Procedures(RetirableViewSet):
    """Welding procedure specifications, with their limits. A manager may add or change one."""

    serializer_class = ProcedureSerializer
    filterset_class = filters_for(Procedure, "code", "process", project="project__code")


class RequirementsField(MethodsField):
    def to_representation(self, value: Any) -> Any:
        return sorted(requirement.method for requirement in value.all())


class WeldSerializer(InProjectSerializer):
    specimen = CodeInProject(Specimen)
    welder = CodeInProject(Welder, required=False, allow_null=True, allow_blank=True)
    procedure = CodeInProject(Procedure, required=False, allow_null=True, allow_blank=True)
    process = ProcessField()
    requirements = RequirementsField("What it must pass. A new weld also gets the defaults.")
    own_columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="The shop's own columns, by heading. A PATCH changes those that it names, "
        "and an empty text erases one.",
    )
    repair_of = code(null=True)
    verdict_id = identifier(null=True)

    class Meta:
        model = Weld
        fields = (
            *("specimen", "code", "status", "length_mm", "welder", "procedure", "welded_on"),
            *(*Limits.NAMES, "requirements", "remark", "repair_of", "repair_number"),
            *("heat_input_kj_mm", "heat_input_estimated", "unreviewed", "verdict_id", "simulated"),
            *(*Weld.JOINT, "length_from_diameter", "own_columns"),
        )
        # Saving checks a new date. A stored one may be sent back as it was read.
        extra_kwargs: dict[str, Any] = {"welded_on": {"validators": []}}


class Welds(VoidableViewSet):
    """Welds. An operator may add or change one.

    An empty process or limit is the procedure's, and an empty thickness the specimen's.
    """

    serializer_class = WeldSerializer
    filterset_class = RestWeldFilter
    prefetch = ("requirements",)

    def add(self, values: dict[str, Any]) -> Any:
        methods = values.pop("requirements", ())
        weld = super().add(values)
        requirements.add_requirements(weld, methods, self.request.user)
        return weld

    def change(self, record: Any, values: dict[str, Any], revision: int | None) -> None:
        methods = values.pop("requirements", None)
        lock_project(record.project_id)
        with changing(record.pk, self.request.user):
            super().change(record, values, revision)
            if methods is not None:
                requirements.set_requirements(record, methods, self.request.user)

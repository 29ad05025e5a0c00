"""Serializer fields and base classes. Records are named by the shop's codes; times are in UTC."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from django.db import models
from rest_framework import serializers
from rest_framework.fields import empty

from inspections.accounts.access import Person, require, visible
from inspections.exports.formats import iso_time
from inspections.models import Method, Procedure, Project, Role, Specimen, Weld, Welder
from inspections.search.weld_names import NoSuchWeld, find_weld
from inspections.standards.processes import find_process


class Moment(serializers.DateTimeField):
    def to_representation(self, value: Any) -> str:
        return iso_time(value)


def code(source: str | None = None, *, null: bool = False) -> serializers.CharField:
    """A related record by its code, or a person by user name."""
    return serializers.CharField(source=source, read_only=True, allow_null=null)


def identifier(source: str | None = None, *, null: bool = False) -> serializers.IntegerField:
    return serializers.IntegerField(source=source, read_only=True, allow_null=null)


def not_a_choice(choices: Iterable[object]) -> str:
    names = ", ".join(str(each) for each in choices if each)
    return f"This is not a valid choice. Choose from: {names}."


def project_named(code: str, user: Person, role: Role) -> Project:
    """The project that a body names, in which the user must have this role."""
    projects: Any = visible(user, Project)
    if (project := projects.called(code)) is None:
        raise serializers.ValidationError(f"You are not a member of a project {code!r}.")
    require(user, project, role)
    return project


class CodeInProject(serializers.CharField):
    """Names a record of the project that is being added to."""

    def __init__(self, model: type[Specimen | Welder | Procedure], **kwargs: Any) -> None:
        self.model = model
        super().__init__(max_length=100, **kwargs)

    def run_validation(self, data: Any = empty) -> Any:
        if not (text := super().run_validation(data)):
            return None
        project, meta = self.context["project"], self.model._meta
        found = self.model.objects.filter(project=project).called(text)
        if found is None:
            raise serializers.ValidationError(
                f"Project {project} has no {meta.model_name} {text!r}. "
                f"Add it first, with POST {meta.model_name}s/."
            )
        return found


class ProcessField(serializers.CharField):
    def __init__(self) -> None:
        help_text = "The ISO 4063 number. A usual name, such as TIG, is taken too."
        super().__init__(required=False, allow_blank=True, max_length=100, help_text=help_text)

    def to_internal_value(self, data: Any) -> str:
        try:
            return find_process(super().to_internal_value(data)).number
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class WordField(serializers.ChoiceField):
    """One of some lower-case words, in any letter case."""

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(data.strip().lower() if isinstance(data, str) else data)


class OptionalText(serializers.CharField):
    """Left out, empty and null all say the same."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(default="", allow_blank=True, allow_null=True, **kwargs)

    def run_validation(self, data: Any = empty) -> Any:
        return super().run_validation(data) or ""


class MethodField(serializers.ChoiceField):
    """Takes a method's code, such as RT, or its value, in any letter case."""

    def __init__(self, *, ndt_only: bool = False) -> None:
        self.methods = [method for method in Method if method.finds_flaws or not ndt_only]
        names = (name for method in self.methods for name in (method.code, method.value))
        super().__init__(list(dict.fromkeys(names)))

    def to_internal_value(self, data: Any) -> str:
        with suppress(ValueError):
            if (method := Method.named(str(data))) in self.methods:
                return method.value
        raise serializers.ValidationError(not_a_choice(method.code for method in self.methods))


class MethodsField(serializers.ListField):
    def __init__(self, help_text: str, **kwargs: Any) -> None:
        super().__init__(child=MethodField(), required=False, help_text=help_text, **kwargs)

    def to_internal_value(self, data: Any) -> list[str]:
        return sorted(set(super().to_internal_value(data)))


class StrictSerializer(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """Refuse a misspelt field, whose value would be lost, and `true` for the number 1."""
        known = {name: field for name, field in self.fields.items() if not field.read_only}
        given = data if isinstance(data, Mapping) else {}
        if unknown := [name for name in given if name not in (*known, "csrfmiddlewaretoken")]:
            message = f"This cannot be set. Choose from: {', '.join(known)}."
            raise serializers.ValidationError({name: [message] for name in unknown})
        for name, field in known.items():
            if isinstance(field, serializers.FloatField) and isinstance(given.get(name), bool):
                raise serializers.ValidationError({name: [field.error_messages["invalid"]]})
            if isinstance(field, serializers.ChoiceField):
                field.error_messages["invalid_choice"] = not_a_choice(field.choices)
        return super().to_internal_value(data)


class NamesWeld(StrictSerializer):
    """A body that names a weld by its codes. It gives `weld` as a record."""

    role = Role.INSPECTOR  # What the user must be in its project.

    project = serializers.CharField(max_length=100)
    specimen = serializers.CharField(
        max_length=100,
        default="",
        allow_blank=True,
        help_text="May be left out where only one weld of the project has the code.",
    )
    weld = serializers.CharField(max_length=100)

    def validate_project(self, code: str) -> Project:
        return project_named(code, self.context["request"].user, self.role)

    def validate(self, values: dict[str, Any]) -> dict[str, Any]:
        specimen, code = values.pop("specimen"), values["weld"]
        if not code and specimen:
            raise serializers.ValidationError({"weld": ["Name the weld on that specimen."]})
        welds = Weld.objects.filter(project=values["project"])
        try:
            return values | {"weld": find_weld(welds, code, specimen) if code else None}
        except NoSuchWeld as error:
            raise serializers.ValidationError({"weld": [str(error)]}) from error


class RecordSerializer(StrictSerializer, serializers.ModelSerializer[Any]):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        models.DateTimeField: Moment,
    }

    updated_at = Moment(
        source="changed_at",
        read_only=True,
        help_text="The last change to this record, or to one that it names.",
    )

    def get_field_names(self, declared_fields: Any, info: Any) -> list[str]:
        """Meta.fields are a record's own. Inherited ones, such as its weld's codes, come first."""
        names = list(self.Meta.fields)
        inherited = [name for name in declared_fields if name not in (*names, "updated_at")]
        return ["id", *inherited, *names, "created_at", "updated_at"]

    def get_validators(self) -> list[Any]:
        return []  # inspections.workflow.editing.save checks the model's own constraints.

    def get_uniqueness_extra_kwargs(self, *args: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return self.get_extra_kwargs(), {}

"""Sending a register, and answering what its reader asks."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from acquisition.imports.register.importing import check_size
from inspections.models import Project
from inspections.models.register_imports import RegisterImport


class RegisterForm(forms.Form):
    project = forms.ModelChoiceField(Project.objects.none())
    file = forms.FileField(
        label="Weld log (CSV or XLSX)",
        max_length=255,
        validators=[check_size],
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.xlsm"}),
    )

    def __init__(self, projects: QuerySet[Project], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["project"] = forms.ModelChoiceField(
            projects, empty_label=None if len(projects) == 1 else "Choose a project"
        )


class AnswerForm(forms.Form):
    def __init__(self, job: RegisterImport, *args: Any) -> None:
        super().__init__(*args)
        self.fields["answer"] = forms.ChoiceField(
            label="This file is written with",
            choices=list(job.need_context.get("choices", {}).items()),
            widget=forms.RadioSelect,
        )


class MeaningsForm(forms.Form):
    """What the cells mean that a dry run could not tell. The other rows do not wait for it."""

    def __init__(self, job: RegisterImport, *args: Any) -> None:
        super().__init__(*args)
        self.questions = {f"meaning_{n}": each for n, each in enumerate(job.questions)}
        for name, question in self.questions.items():
            rows = question["rows"]
            unanswered = [] if question["answer"] else [("", "Choose")]
            self.fields[name] = forms.ChoiceField(
                label=question["text"],
                help_text=f"{rows:,} row{pluralize(rows)}",
                choices=[*unanswered, *question["choices"]],
                initial=question["answer"],
                required=False,
            )

    def new_answers(self) -> dict[str, str]:
        given = {name: self.cleaned_data[name] for name in self.changed_data}
        return {self.questions[name]["key"]: each for name, each in given.items() if each}

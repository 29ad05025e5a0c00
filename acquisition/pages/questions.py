"""A form for each thing that a reader can ask. Each gives the answer, and the same in words."""

from typing import Any

from django import forms
from django.http import QueryDict

from acquisition.readers.power.columns import SCALES
from acquisition.readers.power.quantities import CLOCK
from acquisition.readers.tables.numbers import parse_number
from inspections.models import Kind, Recording, Upload, Weld
from inspections.search.weld_names import NoSuchWeld, find_weld

MAX_NAMES = 100  # The rest are asked for once these are answered.


class Question(forms.Form):
    is_small = True  # It fits into the list of uploads. Others have a page of their own.
    hint = ""

    def __init__(self, upload: Upload, data: QueryDict | None = None) -> None:
        super().__init__(data, auto_id=f"upload-{upload.pk}-%s", label_suffix="")
        self.upload, self.context = upload, upload.need_context
        self.add_fields()

    def add_fields(self) -> None:
        pass

    def answer(self) -> tuple[Any, str]:
        raise NotImplementedError


class Rate(Question):
    rate_hz = forms.FloatField(label="Sample rate (Hz)", min_value=0.001, max_value=1e7)

    def add_fields(self) -> None:
        field = self.fields["rate_hz"]
        field.widget.attrs["min"] = 0
        # A logger keeps its rate from weld to weld. A spectrometer's follows its exposure.
        if self.context.get("kind") == Kind.POWER and (last := self._last_log_with_a_rate()):
            field.initial = f"{last.options['rate_hz']:g}"
            self.hint = f"The rate is that of {last}. Change it if this is another logger."

    def _last_log_with_a_rate(self) -> Upload | None:
        logs = Recording.objects.standing().filter(kind=Kind.POWER)
        answered = Upload.objects.filter(project=self.upload.project_id, options__has_key="rate_hz")
        return answered.filter(recordings__in=logs).order_by("-pk").first()

    def answer(self) -> tuple[float, str]:
        return self.cleaned_data["rate_hz"], f"{self.cleaned_data['rate_hz']:g} Hz"


class Choice(Question):
    LABELS = {"date_order": "Dates", "decimal": "Numbers"}

    def add_fields(self) -> None:
        self.fields[self.upload.need] = forms.ChoiceField(
            label=self.LABELS[self.upload.need],
            choices=sorted(self.context["choices"].items()),
            widget=forms.RadioSelect,
        )

    def answer(self) -> tuple[str, str]:
        value = self.cleaned_data[self.upload.need]
        return value, self.context["choices"][value]


class ScaleField(forms.Field):
    widget = forms.TextInput({"inputmode": "decimal", "size": 8})

    def to_python(self, value: Any) -> float | None:
        if not (text := str(value or "").strip()):
            return None
        numbers = {parse_number(text, "point"), parse_number(text, "comma")} - {None}
        scale = numbers.pop() if len(numbers) == 1 else None  # 1,000 reads two ways.
        if scale is None or not SCALES[0] <= abs(scale) <= SCALES[1]:
            raise forms.ValidationError("Write a plain number other than 0, such as 1000 or 0.1.")
        return scale


class Columns(Question):
    """Under each column of the preview: what it holds, in which unit, and at what scale."""

    is_small = False

    def add_fields(self) -> None:
        # Stored JSON does not keep the order of its keys.
        quantities = sorted(self.context["quantities"].items(), key=lambda item: item[1]["label"])
        self.meanings = {
            f"{name} {unit}": f"{quantity['label']} ({unit})"
            for name, quantity in quantities
            for unit in quantity["units"]
        }
        choices = [("", "Something else")] + [
            (
                quantity["label"],
                [item for item in self.meanings.items() if item[0].startswith(f"{name} ")],
            )
            for name, quantity in quantities
        ]
        guessed, unscaled = {}, []
        for name, choice in self.context["guess"].items():
            unit = choice["unit"]
            if self._foreign_unit(choice["column"], name):  # It is sent only with a scale factor.
                unit = unit or self.context["quantities"][name]["units"][0]
                unscaled.append(choice["column"])
            guessed[choice["column"]] = f"{name} {unit}"
        for index, heading in enumerate(self.context["header"]):
            self.fields[f"column_{index}"] = forms.ChoiceField(
                label=heading, choices=choices, initial=guessed.get(index), required=False
            )
            self.fields[f"scale_{index}"] = ScaleField(label="Scale factor", required=False)
        for index in unscaled[:1]:  # On a phone it may lie beyond the edge of the screen.
            self.fields[f"scale_{index}"].widget.attrs["autofocus"] = True

    def columns(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        count = len(self.context["header"])
        return [(self[f"column_{index}"], self[f"scale_{index}"]) for index in range(count)]

    def _foreign_unit(self, index: int, name: str) -> str:
        """The unit that a column is in, if it is no unit of the quantity `name`."""
        units = self.context["units"][index] if "units" in self.context else {}
        return next((unit for quantity, unit in units.items() if quantity != name), "")

    def clean(self) -> dict[str, Any]:
        names = []
        for index, (column, scale) in enumerate(self.columns()):
            name, _, unit = self.cleaned_data.get(column.name, "").partition(" ")
            names += [name] if name else []
            if scale.errors:
                continue
            is_scaled = self.cleaned_data[scale.name] is not None
            if is_scaled and (not name or unit == CLOCK):
                self.add_error(scale.name, "Choose a quantity to scale, or leave this empty.")
            elif name and not is_scaled and (foreign := self._foreign_unit(index, name)):
                self.add_error(scale.name, f"Say how many {unit} one {foreign} stands for.")
        if twice := next((name for name in names if names.count(name) > 1), None):
            label = self.context["quantities"][twice]["label"].lower()
            raise forms.ValidationError(f"Two columns are marked as the {label}. Choose one.")
        if not {"current", "power", "energy"} & set(names):
            raise forms.ValidationError("Mark the current, the power or an energy counter.")
        return self.cleaned_data

    def answer(self) -> tuple[dict[str, Any], str]:
        columns: dict[str, dict[str, Any]] = {}
        words = []
        for index, heading in enumerate(self.context["header"]):
            if choice := self.cleaned_data[f"column_{index}"]:
                name, _, unit = choice.partition(" ")
                columns[name] = {"column": index, "unit": unit}
                scaled = ""
                if scale := self.cleaned_data[f"scale_{index}"]:
                    columns[name]["scale"], scaled = scale, f" times {scale:g}"
                words.append(f"“{heading}”{scaled} is {self.meanings[choice]}")
        return columns, ", ".join(words)


class WeldNames(Question):
    is_small = False

    def add_fields(self) -> None:
        self.names = [name for name, _ in self.context["names"][:MAX_NAMES]]
        for index, (name, problem) in enumerate(self.context["names"][:MAX_NAMES]):
            self.fields[f"name_{index}"] = forms.CharField(
                label=name,
                help_text=problem,
                max_length=203,
                required=False,
                widget=forms.TextInput({"placeholder": "Specimen / weld"}),
            )

    def clean(self) -> dict[str, Any]:
        welds = Weld.objects.filter(project=self.upload.project_id)
        found = {}
        for field, text in list(self.cleaned_data.items()):
            specimen, _, code = text.rpartition(" / ")
            try:
                found[field] = text and find_weld(welds, code.strip(), specimen.strip())
            except NoSuchWeld as error:
                self.add_error(field, str(error))
        return found

    def answer(self) -> tuple[dict[str, int], str]:
        welds = {
            name: weld
            for index, name in enumerate(self.names)
            if (weld := self.cleaned_data[f"name_{index}"])
        }
        words = ", ".join(f"{name} is {weld.specimen} / {weld}" for name, weld in welds.items())
        return {name: weld.pk for name, weld in welds.items()}, words or "no weld was named"


class Jobs(Question):
    is_small = False

    def add_fields(self) -> None:
        self.jobs = self.context["jobs"][:MAX_NAMES]
        for index, job in enumerate(self.jobs):
            self.fields[f"job_{index}"] = forms.ChoiceField(
                label=f"The rows under “{job}” belong to",
                choices=[("own", f"Project {self.upload.project}"), ("other", "Another job")],
                widget=forms.RadioSelect,
            )

    def answer(self) -> tuple[dict[str, bool], str]:
        jobs = {job: self.cleaned_data[f"job_{i}"] == "own" for i, job in enumerate(self.jobs)}
        own = ", ".join(job for job, is_own in jobs.items() if is_own)
        return jobs, f"this project's jobs are {own}" if own else "those rows are other jobs'"


QUESTIONS: dict[str, type[Question]] = {
    "rate_hz": Rate,
    "date_order": Choice,
    "decimal": Choice,
    "columns": Columns,
    "jobs": Jobs,
    "weld_names": WeldNames,
}


def question_for(upload: Upload, data: QueryDict | None = None) -> Question | None:
    return QUESTIONS[upload.need](upload, data) if upload.need in QUESTIONS else None

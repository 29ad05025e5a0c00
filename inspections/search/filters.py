"""Choosing welds, by the shop's own codes.

The weld list, the dashboard, REST and the exports share these filters, so a figure, the list
behind it and its export always mean the same welds.
"""

import re
from collections.abc import Iterable
from typing import Any

import django_filters as filters
from django import forms
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.db.models.lookups import GreaterThan, IsNull, LessThan
from django.http import QueryDict

from inspections.evidence.welders import welded_by
from inspections.models import (
    Decision,
    Defect,
    Indication,
    Procedure,
    ReviewState,
    Verdict,
    Weld,
    WeldStatus,
)
from inspections.models.joints import MAX_CELL
from inspections.search import log_columns
from inspections.search.exact_matches import exact_first
from inspections.search.sorts import SORTS, order_of
from inspections.search.words import MAX_CHARACTERS, search
from inspections.standards.own_headings import MAX_HEADING
from inspections.standards.processes import find_process

Welds = QuerySet[Weld]

UNCLASSIFIED = "unclassified"
DEFECTS = {**dict(Defect.choices), UNCLASSIFIED: "Unclassified"}
STANDING = (ReviewState.CONFIRMED, ReviewState.UNREVIEWED)


def of_type(defect: str) -> Q:
    """Select indications by a key of DEFECTS. Geometry is no unclassified flaw."""
    return Q(defect="", geometry=False) if defect == UNCLASSIFIED else Q(defect=defect)


# These ask every verdict but the mistaken ones, so a weld stays counted once it is repaired.
_VERDICTS = Verdict.objects.meant().order_by()
_MADE_IT = Verdict.objects.filter(repair=OuterRef("pk"), created_at__lte=OuterRef("created_at"))
_LISTED_REPAIRS = Weld.objects.standing().filter(~Exists(_MADE_IT), repair_of__isnull=False)
JUDGED = Q(repair_number=0) & Q(Exists(_VERDICTS.filter(weld=OuterRef("pk"))))
SENT_BACK = Q(repair_number=0) & (
    Q(Exists(_VERDICTS.filter(weld=OuterRef("pk")).exclude(decision=Decision.ACCEPT)))
    | Q(pk__in=_LISTED_REPAIRS.values("repair_of"))
)

LOWEST_KJ_MM = Coalesce("heat_input_min_kj_mm", "procedure__heat_input_min_kj_mm")
HIGHEST_KJ_MM = Coalesce("heat_input_max_kj_mm", "procedure__heat_input_max_kj_mm")
_MEASURED = Q(heat_input_kj_mm__isnull=False)
_UNLIMITED = Q(IsNull(LOWEST_KJ_MM, True), IsNull(HIGHEST_KJ_MM, True))
_ABOVE = Q(GreaterThan(F("heat_input_kj_mm"), Coalesce(HIGHEST_KJ_MM, "heat_input_kj_mm")))
_COLDEST = Coalesce("coldest_kj_mm", "heat_input_kj_mm")
_BELOW = Q(LessThan(_COLDEST, Coalesce(LOWEST_KJ_MM, _COLDEST)))


def _heat_input(word: str, of_whole_weld: Q) -> Q:
    """A weld with passes is judged by theirs."""
    return Q(heat_by_pass__contains=word) | (Q(heat_by_pass="") & of_whole_weld)


HEAT_INPUT = {
    "above": ("Above its limit", _heat_input("above", _ABOVE)),
    "below": ("Below its limit", _heat_input("below", _BELOW)),
    "within": (
        "Within its limits",
        _heat_input("within", _MEASURED & ~_UNLIMITED & ~_ABOVE & ~_BELOW),
    ),
    "no_limits": ("No limits set", _heat_input("no_limits", _MEASURED & _UNLIMITED)),
    "unknown": ("Not measured", ~_MEASURED),
}


def filters_in(query: QueryDict, names: Iterable[str]) -> QueryDict:
    """Those of these filters that an address gives a value, each value once."""
    given = QueryDict(mutable=True)
    for name in names:
        if values := [value for value in query.getlist(name) if value.strip()]:
            given.setlist(name, list(dict.fromkeys(values)))
    return given


class ProcessField(forms.CharField):
    def clean(self, value: Any) -> str:
        text = super().clean(value)
        try:
            return find_process(text).number if text else ""
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class ProcessFilter(filters.CharFilter):
    field_class = ProcessField


class ConditionFilter(filters.ChoiceFilter):
    """Each choice stands for a condition: {value: (label, condition)}."""

    def __init__(self, conditions: dict[str, tuple[str, Q]], **kwargs: Any) -> None:
        super().__init__(choices=[(key, label) for key, (label, _) in conditions.items()], **kwargs)
        self.conditions = conditions

    def filter(self, qs: Welds, value: str) -> Welds:
        return qs.filter(self.conditions[value][1]) if value else qs


def _text_filter(name: str) -> filters.CharFilter:
    return filters.CharFilter(
        label=log_columns.TEXTS[name], method="by_text", max_length=MAX_CHARACTERS
    )


class FilterForm(forms.Form):
    def clean(self) -> None:
        column, value = (self.cleaned_data.get(name) for name in ("column", "value"))
        if column and value == "":
            self.add_error("value", "Give the text to look for in that column.")
        elif value and column == "":
            self.add_error("column", "Choose the column in which to look.")
        elif value and column in log_columns.SIZES:
            try:
                self.cleaned_data["value"] = forms.FloatField().clean(value.replace(",", "."))
            except forms.ValidationError as error:
                self.add_error("value", error)


class WeldFilter(filters.FilterSet):
    q = filters.CharFilter(
        label="Search",
        method="by_words",
        max_length=MAX_CHARACTERS,
        help_text="Words in the weld, specimen, material, welder, WPS, remark, joint data, own "
        "columns, a report number or a file's name. Exact matches come first, unless `sort` is "
        "given.",
    )
    project = filters.CharFilter("project__code", label="Project")
    specimen = filters.CharFilter("specimen__code", label="Specimen")
    weld = filters.CharFilter("code", label="Weld")
    status = filters.MultipleChoiceFilter(
        label="Status",
        choices=WeldStatus,
        distinct=False,
        help_text="Only `void` finds void welds.",
    )
    process = ProcessFilter(
        label="Process",
        method="by_process",
        help_text="Its ISO 4063 number or usual name. 141 finds 141/111 too.",
    )
    welder = filters.CharFilter(
        label="Welder",
        method="by_welder",
        help_text="The stamp, of the weld or of one of its passes. With `outcome=sent_back`, "
        "a weld whose flaws are all assigned to others' passes is left out.",
    )
    procedure = filters.CharFilter("procedure__code", label="WPS")
    line = _text_filter("line")
    drawing = _text_filter("drawing")
    joint_type = _text_filter("joint_type")
    position = _text_filter("position")
    heat_numbers = _text_filter("heat_numbers")
    filler_batch = _text_filter("filler_batch")
    diameter_mm = filters.NumberFilter(label="Outside diameter (mm)", method="by_size")
    thickness_mm = filters.NumberFilter(label="Thickness (mm)", method="by_size")
    column = filters.CharFilter(
        label="Column",
        method="by_column",
        max_length=MAX_HEADING,
        help_text="The heading of one of the shop's own columns. It goes with `value`.",
    )
    value = filters.CharFilter(
        label="Value",
        method="by_column",
        max_length=MAX_CELL,
        help_text="The whole text in that column, in any letter case.",
    )
    defect = filters.ChoiceFilter(
        label="Imperfection",
        choices=list(DEFECTS.items()),
        method="by_indication",
        help_text="Has an indication of this type that is not dismissed.",
    )
    review = filters.ChoiceFilter(
        label="Indication",
        choices=[(state.value, state.label) for state in ReviewState],
        method="by_indication",
        help_text="Has an indication in this state; with `defect`, one of that type.",
    )
    welded_from = filters.DateFilter("welded_on", "gte", label="Welded from")
    welded_to = filters.DateFilter("welded_on", "lte", label="Welded to")
    heat_input = ConditionFilter(HEAT_INPUT, label="Heat input")
    outcome = ConditionFilter(
        {
            "judged": ("Inspected", JUDGED),
            "sent_back": ("Repaired or rejected", JUDGED & SENT_BACK),
        },
        label="Outcome",
        help_text="The two counts of the repair rate. Repairs themselves are in neither.",
    )
    without = ConditionFilter(
        {
            "welder": ("A welder", welded_by(None)),
            "procedure": ("A WPS", Q(procedure=None)),
            "date": ("A date", Q(welded_on=None)),
        },
        label="Without",
    )
    simulated = ConditionFilter(
        {
            "true": ("Simulated only", Q(simulated=True)),
            "false": ("Not simulated", Q(simulated=False)),
        },
        label="Data",
    )
    sort = filters.ChoiceFilter(
        label="Sort by",
        choices=[(sign + name, sign + name) for name in SORTS for sign in ("", "-")],
        method="in_order",
        help_text="A leading minus reverses it. Empty values come last.",
    )

    class Meta:
        model = Weld
        fields = ()
        form = FilterForm

    def filter_queryset(self, queryset: Welds) -> Welds:
        """Void welds come only when asked for, and to programs that fetch what has changed."""
        asked = self.form.cleaned_data
        if WeldStatus.VOID not in asked.get("status", ()) and not asked.get("updated_since"):
            queryset = queryset.filter(removed_at=None)
        if asked.get("without") == "welder":
            queryset = self.by_welder(queryset, "welder", None)
        return super().filter_queryset(queryset)

    def by_welder(self, welds: Welds, name: str, stamp: str | None) -> Welds:
        at_fault = self.form.cleaned_data.get("outcome") == "sent_back"
        return welds.filter(welded_by(stamp, at_fault=at_fault))

    def by_words(self, welds: Welds, name: str, text: str) -> Welds:
        return exact_first(search(welds, text), text)

    def by_process(self, welds: Welds, name: str, number: str) -> Welds:
        among = Q(process__contains=number, process__regex=rf"(^|[/+]){re.escape(number)}($|[-/+])")
        procedures = list(Procedure.objects.filter(among).values_list("pk", flat=True))
        return welds.filter(among | Q(process="", procedure__in=procedures))

    def by_text(self, welds: Welds, name: str, text: str) -> Welds:
        return welds.filter(log_columns.having_text(name, text))

    def by_size(self, welds: Welds, name: str, size_mm: Any) -> Welds:
        return welds.filter(log_columns.having_size(name, float(size_mm)))

    def by_column(self, welds: Welds, name: str, value: Any) -> Welds:
        if name == "column" or not (column := self.form.cleaned_data.get("column")):
            return welds
        return (self.by_size if column in log_columns.SIZES else self.by_text)(welds, column, value)

    def by_indication(self, welds: Welds, name: str, value: str) -> Welds:
        """`defect` and `review` describe one and the same indication."""
        defect, state = (self.form.cleaned_data.get(each) for each in ("defect", "review"))
        if name == "review" and defect:
            return welds
        indications = Indication.objects.filter(
            weld=OuterRef("pk"), current=True, state__in=[state] if state else STANDING
        )
        if defect:
            indications = indications.filter(of_type(defect))
        return welds.filter(Exists(indications))

    def in_order(self, welds: Welds, name: str, sort: str) -> Welds:
        column, then = order_of(sort)
        direction = F(column).desc if sort.startswith("-") else F(column).asc
        return welds.order_by(direction(nulls_last=True), *then)

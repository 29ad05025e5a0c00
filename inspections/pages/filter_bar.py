"""The weld filters as pages show them: menus of the user's own codes, and links to the list."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from inspections.accounts.access import listed, visible
from inspections.models import Procedure, Project, Weld, Welder
from inspections.models.register import process_choices
from inspections.search.filters import WeldFilter, filters_in
from inspections.search.log_columns import columns_in_use

_CODES = {
    "project": (Project, "code"),
    "welder": (Welder, "stamp"),
    "procedure": (Procedure, "code"),
}


class WeldLink:
    """The address of the weld list with some filters. Calling it adds more."""

    def __init__(self, **filters: Any) -> None:
        self.filters, self._path = filters, reverse("inspections:welds")

    def __call__(self, **more: Any) -> str:
        query = urlencode(self.filters | more, doseq=True)  # A dashboard has thousands of links.
        return f"{self._path}?{query}" if query else self._path


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: dict[str, str]
    chosen: str


@dataclass(frozen=True)
class Chip:
    """A filter that a link has set and no menu shows."""

    name: str
    label: str
    value: str
    shown: str
    query_without: str


class FilterBar:
    def __init__(
        self, request: HttpRequest, menus: Iterable[str], accepted: Iterable[str] = ()
    ) -> None:
        self.user, self._menus = request.user, tuple(menus)
        self.query = filters_in(request.GET, accepted or WeldFilter.base_filters)
        self.filter = WeldFilter(self.query, listed(request.user, Weld))
        self.form = self.filter.form

    @property
    def welds(self) -> QuerySet[Weld]:
        """A filter that cannot be understood matches nothing, rather than being left out."""
        return self.filter.qs if self.filter.is_valid() else Weld.objects.none()

    @property
    def narrows(self) -> bool:
        return bool(self.query.keys() - {"sort"})

    @property
    def link(self) -> WeldLink:
        return WeldLink(**dict(self.query.lists()))

    @cached_property
    def menus(self) -> list[Menu]:
        menus = []
        for name in self._menus:
            chosen, options = self.query.get(name, ""), self._options(name)
            if chosen:
                options.setdefault(chosen, chosen)
            if options or name != "column":
                menus.append(Menu(name, str(self.form[name].label), options, chosen))
        return menus

    def chips(self) -> list[Chip]:
        chips, has_box = [], any(menu.name == "column" for menu in self.menus)
        for name, values in self.query.lists():
            if name in ("sort", "welded_from", "welded_to") or (name == "value" and has_box):
                continue
            for value in values[:-1] if name in self._menus else values:
                rest = self.query.copy()
                rest.setlist(name, [other for other in values if other != value])
                shown = self._options(name).get(value, value)
                chips.append(Chip(name, str(self.form[name].label), value, shown, rest.urlencode()))
        return chips

    def _options(self, name: str) -> dict[str, str]:
        if name == "process":
            return process_choices()
        if name == "column":
            return columns_in_use(visible(self.user, Project))
        if name not in _CODES:
            choices = getattr(self.form.fields[name], "choices", ())
            return {value: label for value, label in choices if value}
        model, column = _CODES[name]
        records: QuerySet[Any] = visible(self.user, model)
        if model is not Project and (project := self.query.get("project")):
            records = records.filter(project__code=project.replace("\0", ""))
        return {code: code for code in records.values_list(column, flat=True).distinct()}

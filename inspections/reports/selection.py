"""The welds that a document is about, chosen by the weld list's filters."""

from functools import cached_property
from pathlib import PurePath

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import QueryDict

from inspections.exports.examinations import Examinations
from inspections.exports.indications import Indications
from inspections.exports.table import Table, Wanted
from inspections.exports.welds import Welds
from inspections.models import Download, Indication, Recording, Weld
from inspections.reports.file_names import safe_name
from inspections.search.filters import WeldFilter, filters_in

Document = Download.Document

MAX_WELDS = {Document.DOSSIER: 10_000, Document.LOG_PDF: 50_000, Document.LOG_XLSX: 50_000}
TABLES: dict[str, type[Table]] = {
    Document.WELDS: Welds,
    Document.EXAMINATIONS: Examinations,
    Document.INDICATIONS: Indications,
}
# Up to these, a file takes about a second, and is sent at once.
QUICK_ROWS, QUICK_INDICATIONS, QUICK_RECORDINGS = 2000, 200, 10
NAMING = ("project", "specimen", "line", "weld")


class Selection:
    def __init__(self, query: QueryDict, among: QuerySet[Weld]) -> None:
        self.query = filters_in(query, WeldFilter.base_filters)
        self._filter = WeldFilter(self.query, among)
        if not self._filter.is_valid():
            errors = self._filter.errors
            raise ValidationError([f"{name}: {errors[name][0]}" for name in errors])

    @property
    def welds(self) -> QuerySet[Weld]:
        return self._filter.qs

    @cached_property
    def count(self) -> int:
        return self.welds.count()

    @property
    def subject(self) -> str:
        """Every filter is named, so that a part cannot pass for the whole."""
        fields = self._filter.form.fields
        words = (
            f"{fields[name].label} {dict(getattr(fields[name], 'choices', ())).get(value, value)}"
            for name, values in self.query.lists()
            for value in values
            if name != "sort"
        )
        return " · ".join(words) or "All welds"

    def file_name(self, document: str) -> str:
        codes = [safe_name(str(self.query[name])) for name in NAMING if name in self.query]
        if document == Document.REPORT:
            return "_".join(codes) + PurePath(document).suffix
        return "_".join([*codes, document])

    def table(self, document: str) -> Table:
        given = self._filter.form.cleaned_data
        return TABLES[document](self.welds, Wanted(defect=given["defect"], review=given["review"]))

    def check(self, document: str) -> None:
        """Raise ValidationError if these welds cannot make that document."""
        if not self.count:
            raise ValidationError("No weld matches, so there is nothing to list.")
        if document == Document.REPORT and self.count > 1:
            raise ValidationError("A report is of one weld. For several, take a dossier.")
        if self.count > (most := MAX_WELDS.get(Document(document), self.count)):
            raise ValidationError(
                f"It holds at most {most:,} welds, and this one would hold {self.count:,}. "
                "Fetch it line by line, or specimen by specimen."
            )

    def is_quick(self, document: str) -> bool:
        if document in TABLES:
            return self.table(document).count() <= QUICK_ROWS
        own = {"weld__in": self.welds.values("pk")}
        return (
            document == Document.REPORT
            and Indication.objects.current().filter(**own).count() <= QUICK_INDICATIONS
            and Recording.objects.standing().filter(**own).count() <= QUICK_RECORDINGS
        )

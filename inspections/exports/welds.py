"""A row a weld."""

from typing import Any

from django.db.models import (
    Case,
    Count,
    Exists,
    Expression,
    Func,
    Max,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Coalesce, Concat, NullIf, Substr

from inspections.evidence.welders import OWN_PASSES
from inspections.exports.table import Table, Wanted, flag, own
from inspections.models import (
    Indication,
    JobStatus,
    Kind,
    Layer,
    Limits,
    Pass,
    Project,
    Recording,
    RequiredInspection,
    ReviewState,
    Weld,
)
from inspections.models.register import WALL_MM
from inspections.search.log_columns import OwnCell, headings_of
from inspections.standards.own_headings import marked

STANDING = Recording.objects.standing().filter(weld=OuterRef("pk"))


def _run_status(kind: Kind) -> Expression:
    """The least finished of this method's latest runs, so that no failure hides behind another."""
    stopped = (JobStatus.FAILED, JobStatus.NEEDS_INPUT, JobStatus.QUEUED, JobStatus.RUNNING)
    worst_first = {
        **{status.value: Q(latest_run__status=status) for status in stopped},
        "inconclusive": ~Q(latest_run__inconclusive=""),
    }
    word = Case(
        *(When(test, Value(word)) for word, test in worst_first.items()), default=Value("done")
    )
    rank = Case(*(When(test, rank) for rank, test in enumerate(worst_first.values())), default=9)
    required = RequiredInspection.objects.filter(weld=OuterRef("pk"), method=kind.traits.method)
    return Coalesce(
        Subquery(STANDING.filter(kind=kind).order_by(rank).values_list(word)[:1]),
        Case(When(Exists(required), Value("missing"))),
    )


def _count(**conditions: Any) -> Expression:
    """A count of indications. Where nothing has looked for any, it is empty and not zero."""
    current = Indication.objects.current().filter(weld=OuterRef("pk"))
    counted = current.values("weld").annotate(count=Count("pk", filter=Q(**conditions) or None))
    searched = STANDING.filter(result__searched=True)
    return Coalesce(
        Subquery(counted.values("count")),
        Case(When(Exists(searched) | Q(status="accepted"), 0)),
    )


def _of_passes(aggregate: Expression) -> Expression:
    """Most welds have no passes of their own. The index says so sooner than the aggregate."""
    passes = OWN_PASSES.filter(weld=OuterRef("pk")).values("weld").annotate(value=aggregate)
    has_any = Exists(Pass.objects.filter(weld=OuterRef("pk")))
    return Case(When(has_any, Subquery(passes.values("value"))))


def _stamps() -> Expression:
    """What `stamps_of` gives, in SQL. NULLIF drops a stamp that an earlier pass has."""
    stamp, between = Coalesce("welder__stamp", "weld__welder__stamp"), " / "
    root, fill, cap = (Max(stamp, filter=Q(layer=layer)) for layer in Layer.values)
    parts = (  # Unlike Concat, || leaves NULL as it is.
        Func(Value(between), each, template="(%(expressions)s)", arg_joiner=" || ")
        for each in (root, NullIf(fill, root), NullIf(NullIf(cap, root), fill))
    )
    joined = NullIf(Substr(Concat(*parts), len(between) + 1), Value(""))
    return Coalesce(_of_passes(joined), "welder__stamp")


class Welds(Table):
    name = "welds"
    foreign_filters = ("source", "profile")
    columns = {
        "project": "project__code",
        "specimen": "specimen__code",
        "weld": "code",
        "status": "status",
        "process": Coalesce(
            NullIf("process", Value("")), "procedure__process", output_field=TextField()
        ),
        "material": "specimen__material",
        "thickness_mm": WALL_MM,
        "length_mm": "length_mm",
        "welder": "welder__stamp",
        "procedure": "procedure__code",
        "welded_on": "welded_on",
        "repair_of": "repair_of__code",
        **own("repair_number", "heat_input_kj_mm", "heat_input_estimated"),
        **{name: Coalesce(name, f"procedure__{name}") for name in Limits.BOUNDS},
        **{f"{kind.value}_run_status": _run_status(kind) for kind in Kind},
        "indications": _count(),
        "unreviewed": _count(state=ReviewState.UNREVIEWED),
        "confirmed": _count(state=ReviewState.CONFIRMED),
        "verdict": "verdict__decision",
        "standard": "verdict__standard",
        "level": "verdict__level",
        "concession": "verdict__concession",
        "verdict_by": "verdict__created_by__username",
        "verdict_at": "verdict__created_at",
        **own("remark", "simulated"),
        "weld_id": "pk",
        "updated_at": "changed_at",
        "current": flag(Q(removed_at=None)),
        **own(*(name for name in Weld.JOINT if name != "thickness_mm"), "length_from_diameter"),
        "welders": _stamps(),
    }
    # Of what the subqueries read, only a run and a pass's welder change without touching the weld.
    other_times = (
        Subquery(
            STANDING.values("weld").annotate(last=Max("latest_run__updated_at")).values("last")
        ),
        _of_passes(Max("welder__updated_at")),
    )

    def __init__(self, welds: QuerySet[Weld], wanted: Wanted | None = None) -> None:
        """The shop's own columns come last: those of the projects that these welds are in."""
        projects = Project.objects.filter(Exists(welds.order_by().filter(project=OuterRef("pk"))))
        cells = {marked(name, self.columns): OwnCell(name) for name in headings_of(projects)}
        self.columns = {**self.columns, **cells}
        super().__init__(welds, wanted)

    def select(self, welds: QuerySet[Weld], wanted: Wanted) -> QuerySet[Any]:
        return welds.order_by(*welds.query.order_by, "pk")

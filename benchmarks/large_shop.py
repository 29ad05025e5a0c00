"""A made-up shop of any size, written straight into the tables of SQLite or PostgreSQL.

Twenty projects follow one another over five years, so an old project's welds lie at the far end
of every index on time: the hard case for its members. Each weld has a power log, a visual test,
ten indications and three audit events. 17 in 20 have a verdict, and one in ten waits for review.
Each welder has a lot, from which every tenth weld was drawn for RT. One weld in 25 has passes.

The oldest project is the tests' own, which holds one record of every kind, really analysed.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.models import Model

from inspections import models
from inspections.models.lots import Draw, Lot, Pick
from inspections.standards.natural_order import sort_key
from inspections.storage import arrays, files
from inspections.storage.outcomes import Outcome, Segment, Series

PROJECTS, WELDERS, PROCEDURES = 20, 50, 10
WELDS_A_SPECIMEN, INDICATIONS_A_WELD = 5, 10
FIRST_ID = 100_000  # Row n has this id plus n, which leaves room for the tests' records.
FIRST_DAY, DAYS = date(2021, 1, 1), 1825
DEFECTS = ("", "", "pore", "pore", "slag", "crack", "lack_of_fusion", "undercut")
STATUSES = ("to_review", "to_review", "incomplete", "rejected", *["accepted"] * 16)

Column = Callable[[int], Any]  # From a row's number, which counts from 0.


def fill(welds: int, records: Mapping[str, Any], usernames: Sequence[str]) -> None:
    """The three users are a superuser, a member of every project, and one of the second alone."""
    shop = _Shop(welds, records)
    with (
        connection.constraint_checks_disabled(),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        if connection.vendor == "postgresql":  # Checking millions of keys would take minutes.
            cursor.execute("SET LOCAL session_replication_role = replica")
        shop.add_register()
        shop.add_recordings()
        shop.add_decisions()
        shop.add_lots()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(apps.get_models())):
            cursor.execute(statement)
        _add_people(usernames)
    if connection.vendor == "postgresql":  # As its autovacuum would.
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


def names(welds: int) -> dict[str, object]:
    """What to search for: the names of a weld of the second project, and a common beginning."""
    n = welds * 7 // 100
    return {
        "id": FIRST_ID + n,
        "oldest": f"W-{1_000_000 // (welds // 10)}",
        "code": _code(n),
        "spool": _specimen_code(n // WELDS_A_SPECIMEN),
        "line": _line(n),
        "heat": _heats(n).split()[0],
        "pack": _test_pack(n),
        "file": _file_name(n)[4:-4],
        "report": _report_number(n),
    }


@dataclass(frozen=True)
class _Shop:
    welds: int
    records: Mapping[str, Any]

    def project(self, n: int) -> int:
        return n * PROJECTS // self.welds

    def welder(self, n: int) -> int | None:
        return self.project(n) * WELDERS + _dice(n, 1, WELDERS) if n % 97 else None

    def day(self, n: int) -> date:
        return FIRST_DAY + timedelta(n * DAYS // self.welds)

    def moment(self, n: int) -> str:
        midnight = datetime.combine(self.day(n), datetime.min.time())
        return str(midnight + timedelta(seconds=_dice(n, 3, 86400)))

    def add_register(self) -> None:
        self.insert(
            models.Project,
            range(1, PROJECTS),
            own_columns=lambda n: '["Test pack", "Shop/Field"]',
            **_coded(lambda n: f"JOB-{101 + n}"),
        )
        self.insert(
            models.Welder,
            range(1, PROJECTS * WELDERS),
            project=lambda n: n // WELDERS,
            **_coded(lambda n: f"ST-{100 + n % WELDERS}", "stamp"),
        )
        self.insert(
            models.Procedure,
            range(1, PROJECTS * PROCEDURES),
            project=lambda n: n // PROCEDURES,
            **_coded(lambda n: f"WPS-{10 + n % PROCEDURES}"),
            process=lambda n: ("141", "135", "111")[_dice(n, 0, 3)],
            heat_input_min_kj_mm=0.6,
            heat_input_max_kj_mm=1.4,
        )
        self.insert(
            models.Specimen,
            range(self.welds // WELDS_A_SPECIMEN),
            project=lambda n: self.project(n * WELDS_A_SPECIMEN),
            **_coded(_specimen_code),
            material=lambda n: "Inconel 625" if n % 500 == 0 else ("P355GH", "A106 Gr. B")[n % 2],
        )
        self.insert(
            models.Weld,
            range(self.welds),
            project=self.project,
            specimen=lambda n: n // WELDS_A_SPECIMEN,
            **_coded(_code),
            remark=lambda n: "" if n % 10 else f"Ground flush, see note {n}",
            welder=self.welder,
            procedure=lambda n: self.project(n) * PROCEDURES + _dice(n, 2, PROCEDURES),
            welded_on=lambda n: str(self.day(n)) if n % 89 else None,
            updated_at=self.moment,
            length_mm=100,
            line=_line,
            heat_numbers=_heats,
            own_columns=lambda n: json.dumps({"Test pack": _test_pack(n), "Shop/Field": "Shop"}),
            search_text=lambda n: "\n".join((_line(n), _heats(n), _test_pack(n), "Shop")),
            status=_status,
            verdict=lambda n: n if _is_judged(n) else None,
            unreviewed=lambda n: INDICATIONS_A_WELD * (_status(n) == "to_review"),
            severity=lambda n: _dice(n, 4, 3000) / 1000,
            heat_input_kj_mm=lambda n: _heat_input(n) if n % 7 else None,
            simulated=True,
        )
        for layer in range(2):  # The root by the next weld's welder, and the cap by its own.
            self.insert(
                models.Pass,
                [n + layer for n in range(0, self.welds, 25)],
                project=self.project,
                weld=lambda n: n - n % 25,
                layer=("root", "cap")[layer],
                welder=lambda n: None if n % 25 else self.welder(n + 1),
            )

    def add_recordings(self) -> None:
        time_s = np.linspace(0, 20, 2000)
        current = Series(
            name="Current", unit="A", track="electrical", axis=time_s, values=time_s + 90
        )
        with files.scratch() as path:
            outcome = Outcome(axis="s", segments=(Segment(0, 20),), summary={}, series=(current,))
            arrays.write_outcome(path, outcome)
            stored = files.keep(path)
        originals = _add_files(self.welds // 10)  # Ten welds share each, which spares the disk.

        each = range(self.welds)
        self.insert(
            models.Upload,
            each,
            project=self.project,
            weld=_same,
            file=lambda n: originals[n // 10],
            name=_file_name,
            status="done",
        )
        self.insert(
            models.Recording,
            each,
            weld=_same,
            kind="power",
            name=_file_name,
            arrays=self.records["sound log"].arrays,
            latest_run=_same,
            result=_same,
            simulated=True,
        )
        self.insert(models.Recording.uploads.through, each, recording=_same, upload=_same)
        self.insert(
            models.Run,
            each,
            recording=_same,
            status="done",
            axis="s",
            segments=[Segment(0, 20)],
            summary=_summary,
            searched=True,
            arrays=stored,
        )
        self.insert(
            models.Profile,
            each,
            run=_same,
            index=0,
            name="Current",
            track="electrical",
            points=time_s.size,
        )

        def weld(n: int) -> int:
            return n // INDICATIONS_A_WELD

        def state(n: int) -> str:
            reviewed = "dismissed" if n % 3 else "confirmed"
            return "unreviewed" if _status(weld(n)) == "to_review" else reviewed

        self.insert(
            models.Indication,
            range(self.welds * INDICATIONS_A_WELD),
            weld=weld,
            recording=weld,
            run=weld,
            source="power",
            axis="s",
            start=lambda n: n % INDICATIONS_A_WELD * 2,
            end=lambda n: n % INDICATIONS_A_WELD * 2 + 1,
            start_mm=lambda n: n % INDICATIONS_A_WELD * 10,
            end_mm=lambda n: n % INDICATIONS_A_WELD * 10 + 5,
            defect=lambda n: DEFECTS[_dice(n, 0, len(DEFECTS))],
            state=state,
            simulated=True,
        )

    def add_decisions(self) -> None:
        self.insert(
            models.Examination,
            range(self.welds),
            weld=_same,
            method="VT",
            result="accept",
            examined_on=lambda n: str(self.day(n)),
            report_number=_report_number,
            simulated=True,
        )
        self.insert(
            models.Verdict,
            filter(_is_judged, range(self.welds)),
            weld=_same,
            decision=lambda n: "reject" if _status(n) == "rejected" else "accept",
            standard="ISO 5817",
            level="B",
            created_by=self.records["administrator"],
        )
        self.insert(
            models.AuditEvent,
            range(3 * self.welds),
            project=lambda n: self.project(n // 3),
            weld=lambda n: n // 3,
            created_at=lambda n: self.moment(n // 3),
            record_type="weld",
            summary=lambda n: f"Event {n}",
        )

    def add_lots(self) -> None:
        of_the_wps = {"line": "", "procedure": self.records["procedure"], "share_percent": 10}
        Lot.objects.filter(pk=self.records["undrawn lot"].pk).update(**of_the_wps)
        pools: dict[int | None, list[int]] = {n: [] for n in range(PROJECTS * WELDERS)}
        for n in range(self.welds):
            pools.get(self.welder(n), []).append(FIRST_ID + n)
        lots = range(PROJECTS * WELDERS)
        self.insert(
            Lot,
            lots,
            project=lambda n: n // WELDERS,
            **_coded(lambda n: f"RT-{n % WELDERS}"),
            share_percent=10,
            welder=_same,
        )
        self.insert(
            Draw, lots, lot=_same, number=1, seed="0" * 32, pool=lambda n: json.dumps(pools[n])
        )
        drawn = [n for n in range(4, self.welds, 10) if self.welder(n) is not None]
        self.insert(Pick, drawn, lot=self.welder, draw=self.welder, weld=_same, reason="random")
        self.insert(models.RequiredInspection, drawn, weld=_same, method="radiograph")
        self.insert(
            models.Examination,
            [self.welds + n for n in drawn if n % 30 != 4],  # A third is still to be examined.
            weld=lambda n: n - self.welds,
            method="radiograph",
            result="accept",
            report_number=lambda n: f"RT-{n // 100}",
            simulated=True,
        )

    def insert(self, model: type[Model], numbers: Iterable[int], **given: Any) -> None:
        """A field has the column given for it, or the value, or else its default.

        A column gives what the database takes and, for a link, the number of the other row.
        """
        varying = {name: each for name, each in given.items() if callable(each)}
        blank = model(**{name: each for name, each in given.items() if name not in varying})
        columns: dict[str, Column] = {}
        constants = {}
        for field in model._meta.concrete_fields:
            name = connection.ops.quote_name(str(field.column))
            if field.primary_key:
                columns[name] = lambda n: FIRST_ID + n
            elif field.name not in varying:
                constants[name] = field.get_db_prep_save(field.pre_save(blank, True), connection)
            elif field.related_model in (None, models.StoredFile):
                columns[name] = varying[field.name]
            else:
                columns[name] = self._linking(field.name, varying[field.name])
        rows = ([column(n) for column in columns.values()] for n in numbers)
        _load(model._meta.db_table, list(columns), rows, constants)

    def _linking(self, name: str, column: Column) -> Column:
        """The first project, welder and WPS are the tests'."""
        known: dict[int | None, int | None] = {None: None}
        if name in ("project", "welder", "procedure"):
            known[0] = self.records[name].pk
        return lambda n: known[number] if (number := column(n)) in known else FIRST_ID + number


def _load(table: str, names: list[str], rows: Iterable[Any], constants: dict[str, Any]) -> None:
    """By way of a table of the columns that vary, so that the others are not sent for each row."""
    listed, marks = ", ".join(names), ", %s" * len(constants)
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE staged AS SELECT {listed} FROM {table} LIMIT 0")
        if connection.vendor == "postgresql":
            with cursor.copy("COPY staged FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO staged VALUES ({', '.join(['%s'] * len(names))})", rows
            )
        cursor.execute(
            f"INSERT INTO {table} ({', '.join([*names, *constants])}) SELECT *{marks} FROM staged",
            list(constants.values()),
        )
        cursor.execute("DROP TABLE staged")


def _add_files(count: int) -> list[str]:
    stored = []
    for n in range(count):
        content = b"time_s,current_a,voltage_v\n" + f"{n},90.0,11.0\n".encode() * 1000
        stored.append(models.StoredFile(hashlib.sha256(content).hexdigest(), len(content)))
        path = settings.MEDIA_ROOT / stored[-1].name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return [each.pk for each in models.StoredFile.objects.bulk_create(stored)]


def _add_people(usernames: Sequence[str]) -> None:
    _, everywhere, one = (
        User.objects.create(username=name, is_superuser=name == usernames[0]) for name in usernames
    )
    for project in models.Project.objects.all():
        project.memberships.create(user=everywhere, role=models.Role.INSPECTOR)
    models.Membership.objects.create(project_id=FIRST_ID + 1, user=one, role=models.Role.INSPECTOR)


def _coded(code: Column, name: str = "code") -> dict[str, Column]:
    return {name: code, "sort_key": lambda n: sort_key(code(n))}


def _dice(n: int, seed: int, sides: int) -> int:
    return int.from_bytes(hashlib.md5(b"%d:%d" % (n, seed)).digest()) % sides


def _same(n: int) -> int:
    return n


def _code(n: int) -> str:
    return f"W-{1_000_000 + n}"


def _specimen_code(n: int) -> str:
    return f"SPOOL-{100_000 + n}"


def _line(n: int) -> str:
    return f"P-{10_000 + n // 40}-CS"


def _heats(n: int) -> str:
    return f"H{10_000 + n // 30} / H{10_000 + n // 50}"


def _test_pack(n: int) -> str:
    return f"TP-{10_000 + n // 200}"


def _file_name(n: int) -> str:
    return f"arc_{_dice(n, 6, 16**10):010x}.csv"


def _report_number(n: int) -> str:
    return f"VT-{10_000 + n // 20}"


def _status(n: int) -> str:
    return STATUSES[n % len(STATUSES)]


def _is_judged(n: int) -> bool:
    return _status(n) in ("accepted", "rejected")


def _heat_input(n: int) -> float:
    return 0.55 + _dice(n, 5, 9000) / 10_000


def _summary(n: int) -> str:
    arc = {"arc_time_s": 20, "heat_input_kj_mm": _heat_input(n), "current_a": 100, "voltage_v": 11}
    return json.dumps({"heat_input_kj_mm": _heat_input(n), "passes": [arc]})

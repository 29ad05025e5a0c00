"""The simulated shops that earlier releases stored. scripts/make_test_backup.py made them."""

import csv
import io
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile


@dataclass(frozen=True)
class Release:
    folder: Path

    def __str__(self):
        return self.folder.name

    @property
    def backup(self):
        return self.folder / "backup.zip"

    @property
    def account(self):
        """The `username`, `password` and read-only `token` of the project's manager."""
        return json.loads((self.folder / "account.json").read_text())

    def row_counts(self):
        with ZipFile(self.backup) as archive:
            tables = json.loads(archive.read("manifest.json"))["tables"]
        return {label: table["rows"] for label, table in tables.items()}

    def answers(self):
        """What that release answered, by names such as "export/welds.csv" and "runs.json"."""
        with ZipFile(self.folder / "answers.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def unpack_folder(self, data):
        """Lay out the data folder as that release left it."""
        with ZipFile(self.folder / "folder.zip") as folder, ZipFile(self.backup) as backup:
            folder.extractall(data)
            for path in data.glob("files/*/*"):
                path.write_bytes(backup.read(f"files/{path.name}"))


RELEASES = [Release(each) for each in sorted(Path(__file__).with_name("backups").glob("*/"))]


def assert_answers_kept(answers, fetch):
    """A later release may add columns, keys and rows. Those of `answers` must not change.

    `fetch` gives the body at a path under /api/v1/.
    """
    for name, before in answers.items():
        if name.endswith(".csv"):
            columns = next(csv.reader(io.StringIO(before.decode("utf-8-sig"))))
            assert not rows_in(before, columns) - rows_in(fetch(name), columns), name
        else:
            now = {record["id"]: record for record in records_in(name, fetch)}
            for record in json.loads(before):
                assert narrowed(now[record["id"]], record) == record, name


def records_in(name, fetch):
    return json.loads(fetch(f"{name.removesuffix('.json')}/?limit=10000"))["results"]


def rows_in(export, columns):
    rows = csv.DictReader(io.StringIO(export.decode("utf-8-sig")))
    return Counter(tuple(row[column] for column in columns) for row in rows)


def narrowed(value, like):
    """`value` without the keys that `like` lacks, at any depth."""
    if isinstance(value, dict) and isinstance(like, dict):
        return {key: narrowed(value[key], like[key]) for key in like if key in value}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return list(map(narrowed, value, like))
    return value

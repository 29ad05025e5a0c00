"""A shop grows from SQLite to PostgreSQL, and goes back, through backups of running servers."""

import json
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest

from tests.installation import Installation

pytestmark = pytest.mark.processes


def records(backup):
    """Every row. JSON columns are parsed, as PostgreSQL spaces and orders them its own way."""

    def parsed(value):
        return json.loads(value) if isinstance(value, str) and value[:1] in ("{", "[") else value

    with ZipFile(backup) as archive:
        return {
            name: [list(map(parsed, json.loads(line))) for line in archive.open(name)]
            for name in archive.namelist()
            if name.startswith("tables/")
        }


def back_up_under_load(shop, path):
    """Returns the uploads that had been accepted before the backup began."""
    weld = shop.add_weld()
    earlier = [shop.upload(weld) for _ in range(3)]
    shop.ending(earlier[0])
    with ThreadPoolExecutor() as pool:
        backup = pool.submit(shop.output, "backup", path)
        for _ in range(40):
            if not backup.done():
                shop.ending(shop.upload(weld))
        backup.result()
    return earlier


@pytest.mark.parametrize("way", ["to PostgreSQL", "to SQLite"])
def test_a_running_shop_moves_to_the_other_database(request, tmp_path, postgres, way):
    to_postgres = way == "to PostgreSQL"
    old = request.getfixturevalue("embedded" if to_postgres else "production")
    earlier = back_up_under_load(old, backup := tmp_path / "backup.zip")
    settings = {"DATABASE_URL": postgres.new_database()} if to_postgres else {}

    with Installation(tmp_path / "new", **settings) as new:
        new.output("restore", backup)

        new.output("backup", again := tmp_path / "again.zip")
        assert records(again) == records(backup)
        new.use_token(old.token)
        new.serve()
        assert new.sign_in().get("/").status_code == 200
        uploads = [each["id"] for each in new.api.get("uploads/").json()["results"]]
        assert set(earlier) <= set(uploads)
        uploads.append(new.upload(new.add_weld()))
        assert {new.ending(upload)["status"] for upload in uploads} == {"done"}

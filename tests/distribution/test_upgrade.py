"""A shop that an earlier release ran is upgraded in place, and that release's backup restores."""

import json
from contextlib import closing

import pytest

from tests.installation import Installation
from tests.releases import RELEASES, assert_answers_kept, records_in
from tests.services import Postgres, eventually

COMMITS = {"0.1.0": "6184917"}


@pytest.fixture(scope="module", params=RELEASES, ids=str)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def earlier(release, from_git):
    return from_git(COMMITS[str(release)])


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def new_database(request):
    """Gives the settings of an empty database."""
    if request.param == "SQLite":
        yield dict
    else:
        with Postgres() as postgres:
            yield lambda: {"DATABASE_URL": postgres.new_database()}


def fetcher(shop):
    return lambda path: shop.api.get(path).raise_for_status().content


def run_until_idle(shop, release):
    """The shop's answers, once it has done the jobs that the release's backup left queued."""
    shop.output("restore", release.backup)
    shop.use_token(release.account["token"])
    shop.serve()
    fetch = fetcher(shop)
    tables = ("upload", "run", "registerimport", "labelledset", "trainedmodel", "bandselection")
    pending = " UNION ALL ".join(
        f"SELECT id FROM inspections_{table} WHERE status IN ('queued', 'running')"
        for table in tables
    )
    eventually(lambda: not shop.query(pending))
    return {
        name: fetch(name) if name.endswith(".csv") else json.dumps(records_in(name, fetch))
        for name in release.answers()
    }


def assert_whole(shop, release, answers):
    assert "All are as they were" in shop.output("verify")
    shop.use_token(release.account["token"])
    shop.serve()
    assert_answers_kept(answers, fetcher(shop))
    with closing(shop.sign_in(release.account["username"], release.account["password"])) as browser:
        for weld in json.loads(answers["welds.json"]):
            for part in ("", "tracks/", "findings/", "verdict/", "history/", "report.pdf"):
                browser.get(f"/welds/{weld['id']}/{part}").raise_for_status()
        project = json.loads(answers["projects.json"])[0]["code"]
        place = {"project": project, "specimen": "S1", "weld": "W4"}
        shop.use_token(shop.output("token", "admin").split()[-1])
        assert shop.ending(shop.upload(place))["status"] == "done"


def test_a_shop_upgrades_and_its_backup_restores(
    release, earlier, from_wheel, new_database, tmp_path
):
    database, backup = new_database(), tmp_path / "backup.zip"
    with Installation(tmp_path / "shop", program=earlier, **database) as shop:
        answers = run_until_idle(shop, release)
        shop.output("backup", backup)
    assert json.loads(answers["verdicts.json"])

    with Installation(tmp_path / "shop", program=from_wheel, **database) as upgraded:
        upgraded.output("migrate")
        assert_whole(upgraded, release, answers)

    with Installation(tmp_path / "restored", program=from_wheel, **new_database()) as restored:
        restored.output("restore", backup)
        assert_whole(restored, release, answers)

"""An installed Seamline has all its templates, scripts, fonts and data."""

import re
from contextlib import closing

import pytest

from tests.installation import Installation
from tests.services import PATIENCE_S, eventually


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_demo_runs(source, from_git, request, tmp_path):
    seamline = request.getfixturevalue("from_wheel") if source == "wheel" else from_git("HEAD")

    with Installation(tmp_path, program=seamline) as shop:
        shop.serve(*seamline, "demo", "--port", str(shop.port))
        ended = re.compile("Every weld is analysed|Traceback")
        eventually(lambda: ended.search(shop.log.read_text()), 3 * PATIENCE_S)
        password = re.search(r"Password: +(\S+)", shop.log.read_text())[1]
        with closing(shop.sign_in("manager", password)) as browser:
            tour = re.findall(r'<a href="(/.*?)"', browser.get("/tour/").text)
            pages = "".join(browser.get(address).raise_for_status().text for address in tour)
            assets = set(re.findall(r'"(/static/.+?)"', pages))
            missing = [each for each in assets if not browser.get(each).is_success]
            runs = browser.get("/api/v1/runs/?limit=1000").json()["results"]
            report = browser.get(f"/api/v1/welds/{runs[0]['weld_id']}/report.pdf")

    assert "Traceback" not in shop.log.read_text()
    assert len(assets) > 10
    assert missing == []
    assert {run["status"] for run in runs} == {"done"}
    assert report.content.startswith(b"%PDF")

"""A real `seamline serve`, and a Chromium that must not log an error or leave this machine."""

import secrets

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.installation import PASSWORD, Installation

WAIT_MS = 90_000  # Long enough for an analysis on a busy machine.


class Server(Installation):
    """It has the superuser `admin`. `api` is a REST client with that user's token."""

    def add_weld(self, **values):
        """Make a weld in a project of its own. Returns the codes that name it, and its page."""
        project = f"P-{secrets.token_hex(3)}"
        self.api.post("projects/", json={"code": project, "name": "Test"}).raise_for_status()
        self.api.post("specimens/", json={"project": project, "code": "S1"}).raise_for_status()
        weld = {"project": project, "specimen": "S1", "code": "W1", **values}
        made = self.api.post("welds/", json=weld).raise_for_status().json()
        codes = {"project": project, "specimen": "S1", "weld": weld["code"]}
        return codes, f"/welds/{made['id']}/"

    def upload(self, path, codes, **values):
        return self.send(codes | values, path.name, path.read_bytes()).raise_for_status().json()


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        server.set_up()
        server.serve()
        yield server


@pytest.fixture(scope="module")  # Playwright's event loop must end before Django's tests go on.
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, server):
    """A page on which `admin` has signed in."""
    context = browser.new_context(base_url=server.url, viewport={"width": 1500, "height": 1000})
    context.set_default_timeout(WAIT_MS)
    expect.set_options(timeout=WAIT_MS)
    page = context.new_page()
    faults = []
    own = (server.url, "data:", "blob:")
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))

    page.goto("/login/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(f"{server.url}/")
    yield page
    context.close()
    assert not faults

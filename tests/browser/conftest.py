"""A real `seamline serve`, and a Chromium that must not log an error or leave this machine."""

import os
import secrets
import socket
import subprocess
import sys
import time
from dataclasses import dataclass

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.factories import PASSWORD

SEAMLINE = (sys.executable, "-m", "seamline")
WAIT_MS = 90_000  # Long enough for an analysis on a busy machine.


@dataclass
class Server:
    """It has the superuser `admin`. `api` is a REST client with that user's token."""

    url: str
    environment: dict
    api: httpx.Client = None

    def run(self, *arguments):
        done = subprocess.run(
            [*SEAMLINE, *arguments], env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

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
        with path.open("rb") as file:
            answer = self.api.post("uploads/", files={"file": file}, data={**codes, **values})
        return answer.raise_for_status().json()


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {
        **{name: value for name, value in os.environ.items() if not name.endswith("_URL")},
        "SEAMLINE_DATA_DIR": str(tmp_path_factory.mktemp("data")),
        "DJANGO_SUPERUSER_PASSWORD": PASSWORD,
    }
    server = Server(f"http://127.0.0.1:{port}", environment)
    with subprocess.Popen([*SEAMLINE, "serve", "--port", str(port)], env=environment) as process:
        try:
            while not _answers(server.url):
                assert process.poll() is None, "The server stopped."
                time.sleep(0.2)
            server.run("createsuperuser", "--noinput", "--username", "admin", "--email", "")
            headers = {"Authorization": f"Bearer {server.run('token', 'admin').strip()}"}
            with httpx.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=60) as api:
                server.api = api
                yield server
        finally:
            process.terminate()


def _answers(url):
    try:
        return httpx.get(f"{url}/login/").is_success
    except httpx.TransportError:
        return False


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

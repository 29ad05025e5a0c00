"""Senders that stop or may not send, and readers that pause, on the server that `serve` runs."""

import json
import os
import re
import shlex
import socket
import sys
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread

import httpx
import pytest
from waitress import wasyncore

from seamline.operations import connections
from tests.processes.wire import answer_on, assert_takes_chunked_uploads, begun, large_log
from tests.services import documented_nginx

pytestmark = pytest.mark.processes

GIB = 2**30


def test_the_images_default_command_serves(embedded_shop):
    """It is first, so that its server is the one that the other tests meet."""
    recipe = (Path(__file__).parents[2] / "Dockerfile").read_text()
    pairs = shlex.split(" ".join(re.findall(r"^ENV (.*)", recipe, re.MULTILINE)))
    settings = dict(pair.split("=", 1) for pair in pairs)
    del settings["PATH"], settings["SEAMLINE_DATA_DIR"]
    name, *arguments = json.loads(re.search(r"^CMD (.*)", recipe, re.MULTILINE)[1])
    shop = embedded_shop
    shop.stop()

    shop.serve(Path(sys.executable).with_name(name), *arguments, f"--port={shop.port}", **settings)

    assert shop.api.get("welds/", headers={"Host": "localhost:8000"}).status_code == 200


@pytest.mark.parametrize("expect", [{}, {"Expect": "100-continue"}])
@pytest.mark.parametrize(
    ("path", "headers", "status"),
    [
        ("/api/v1/uploads/", {"Authorization": "Bearer wrong"}, 401),
        ("/api/v1/uploads/", {"Authorization": ""}, 401),
        ("/api/v1/uploads/", {"Content_Length": 17 * GIB}, 413),
        ("/login/", {"Authorization": ""}, 302),
    ],
)
def test_a_large_request_is_refused_by_its_headers(embedded, path, headers, status, expect):
    request = embedded.api.build_request("POST", embedded.url + path, files={"file": b""})

    with begun(embedded.port, request, **{"Content_Length": GIB} | headers | expect) as sender:
        assert sender.recv(12) == f"HTTP/1.1 {status}".encode()


def test_a_sender_that_does_not_listen_until_it_has_sent_all_gets_the_reason(embedded):
    request = embedded.api.build_request("POST", "uploads/", files={"file": bytes(30 * 2**20)})

    with begun(embedded.port, request, request.read(), Authorization="Bearer wrong") as sender:
        assert "not a live API token" in json.load(answer_on(sender))["detail"]


def test_a_sender_that_asks_first_is_told_to_go_on(embedded):
    files = {"file": ("asked.csv", large_log())}
    request = embedded.api.build_request("POST", "uploads/", data=embedded.add_weld(), files=files)

    with begun(embedded.port, request, Expect="100-continue") as sender:
        assert sender.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        sender.sendall(request.read())
        assert answer_on(sender).status == 202


def test_the_documented_proxy_passes_on_chunked_uploads_and_refusals(embedded, tmp_path):
    with documented_nginx(tmp_path, embedded.port) as client:
        client.headers["Host"] = "localhost"
        refusal = client.post("uploads/", files={"file": bytes(30 * 2**20)})
        assert refusal.status_code == 401
        assert "Bearer" in refusal.headers["WWW-Authenticate"]

        client.headers["Authorization"] = f"Bearer {embedded.token}"
        assert_takes_chunked_uploads(client, embedded.add_weld())


@pytest.mark.parametrize("download", ["original", "dossier"])
def test_paused_downloads_hold_up_nobody_and_can_go_on(embedded, download):
    weld, content = embedded.add_weld(), os.urandom(2 * connections.BUFFERED_BYTES)
    state = embedded.ending(embedded.upload(weld | {"kind": "attachment"}, "film.bin", content))
    [project] = embedded.api.get("projects/", params={"code": weld["project"]}).json()["results"]
    paths = {
        "original": f"/uploads/{state['id']}/original/",
        "dossier": f"/projects/{project['id']}/dossier.zip",
    }
    request = embedded.sign_in().build_request("GET", paths[download])

    with ExitStack() as stack:
        readers = [
            stack.enter_context(begun(embedded.port, request)) for _ in range(connections.THREADS)
        ]
        answers = [stack.enter_context(answer_on(reader)) for reader in readers]
        assert {answer.status for answer in answers} == {200}

        assert httpx.get(f"{embedded.url}/login/", timeout=60).status_code == 200
        assert len(answers[0].read()) >= len(content)


def test_downloads_that_are_slow_to_make_hold_up_nobody(monkeypatch):
    stop = Event()

    def application(environ, start_response):
        start_response("200 OK", [])
        yield b"Begun"
        while environ["PATH_INFO"] == "/dossier" and not stop.wait(0.1):
            yield b"A report"

    monkeypatch.setattr(connections, "Application", lambda: application)
    listener = socket.create_server(("127.0.0.1", 0))
    server, port = connections.web_server(listener), listener.getsockname()[1]
    (serving := Thread(target=server.run, daemon=True)).start()
    with ExitStack() as stack, httpx.Client(base_url=f"http://127.0.0.1:{port}") as client:
        stack.callback(stop.set)
        for _ in range(connections.THREADS):
            stack.enter_context(client.stream("GET", "/dossier", timeout=60))

        assert client.get("/", timeout=60).text == "Begun"

    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    serving.join(60)

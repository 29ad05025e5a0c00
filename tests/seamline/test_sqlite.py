import sqlite3
from contextlib import closing
from threading import Timer

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from seamline import environment


@pytest.fixture
def ours(tmp_path, monkeypatch, django_db_blocker):
    """A connection to a database in a file, with the product's settings."""
    monkeypatch.delenv("DATABASE_URL", raising=False)
    connection = ConnectionHandler({"default": environment.database(tmp_path)})["default"]
    with django_db_blocker.unblock(), closing(connection):
        connection.cursor().execute("CREATE TABLE welds AS VALUES (1), (2), (3)")
        yield connection


@pytest.fixture
def rival(ours, tmp_path):
    with closing(sqlite3.connect(tmp_path / "seamline.db", check_same_thread=False)) as connection:
        connection.execute("INSERT INTO welds VALUES (4)")
        yield connection


def test_a_write_waits_for_the_lock_and_is_made_once(ours, rival):
    Timer(0.1, rival.commit).start()

    ours.cursor().execute("INSERT INTO welds VALUES (5)")

    assert ours.cursor().execute("SELECT count(*) FROM welds").fetchone() == (5,)


def test_a_write_gives_up_after_the_timeout(ours, rival):
    ours.settings_dict["OPTIONS"]["timeout"] = 0.05

    with pytest.raises(OperationalError, match="locked"):
        ours.cursor().execute("INSERT INTO welds VALUES (5)")


def test_a_write_from_an_outdated_read_is_not_tried_again(ours, rival):
    reading = ours.cursor().execute("SELECT * FROM welds")
    rival.commit()
    tries = []
    ours.connection.set_trace_callback(tries.append)

    with pytest.raises(OperationalError, match="locked"):
        ours.cursor().execute("INSERT INTO welds VALUES (5)")

    assert len(tries) == 1
    reading.close()

"""How test_every_url.py makes a request, and undoes it."""

import copy
import io
import re
from dataclasses import dataclass

from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests.seamline.one_of_everything import SECRET

CHANGES_A_RECORD = re.compile(r'(INSERT|UPDATE|DELETE)[\w ]*"(inspections_|auth_user)')


@dataclass(frozen=True)
class Answer:
    status: int
    location: str
    told: bool  # It shows something of the project's.
    wrote: bool


class Visitor:
    """A browser whose requests leave no trace, so that their order does not matter."""

    def __init__(self, user, records):
        self.client, self.records = Client(), records
        if user:
            self.client.force_login(user)

    def ask(self, method, address, body=None):
        body = {name: self._filled(value) for name, value in (body or {}).items()}
        form = {} if method in ("GET", "POST") else {"content_type": "application/json"}
        cookies = copy.deepcopy(self.client.cookies)
        connection.queries_log.clear()
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            answer = getattr(self.client, method.lower())(address, body, **form)
            # Of a download, such as a dossier, the status says enough.
            is_read = not answer.streaming or "/export/" in address
            was_sent = SECRET in body.values()  # A refusal may quote it.
            told = is_read and not was_sent and SECRET.encode() in answer.getvalue()
            transaction.set_rollback(True)
        self.client.cookies = cookies
        wrote = any(CHANGES_A_RECORD.match(query["sql"]) for query in queries)
        return Answer(answer.status_code, answer.get("Location", ""), told, wrote)

    def _filled(self, value):
        if isinstance(value, bytes):
            return io.BytesIO(value)
        return value.format_map(self.records) if isinstance(value, str) else value

import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from acquisition import intake
from inspections.models import Role
from inspections.tokens import issue_token
from tests.factories import member


@pytest.fixture
def operator(client, weld):
    user = member(weld.project, Role.OPERATOR)
    client.force_login(user)
    return user


@pytest.fixture
def api(operator):
    return Client(headers={"Authorization": f"Bearer {issue_token(operator, 'logger')}"})


@pytest.fixture
def post(api, weld):
    """POST uploads/ to the weld, as its operator."""

    def send(content, name="log.csv", **values):
        codes = {"project": weld.project.code, "specimen": weld.specimen.code, "weld": weld.code}
        body = {"file": SimpleUploadedFile(name, content), **codes, **values}
        return api.post("/api/v1/uploads/", body)

    return send


@pytest.fixture
def drop(weld, work):
    """Let files arrive together, work them off, and give their uploads as they are then."""

    def arrive(files, *, to=weld, **facts):
        arrivals = [intake.store(io.BytesIO(content), name) for name, content in files.items()]
        receipts = intake.admit(arrivals, weld=to, user=None, **facts)
        work()
        for receipt in receipts:
            receipt.upload.refresh_from_db()
        return [receipt.upload for receipt in receipts]

    return arrive

"""Every address, tried by a stranger, by another project's manager, and in each role."""

import pytest
from django.urls import URLResolver, get_resolver, reverse

from inspections.models import Role
from tests import factories
from tests.seamline.addresses import (
    ANYONE,
    EXPORTS,
    HIDDEN_FROM_MEMBERS,
    OPEN,
    QUERIES,
    READS,
    SUPERUSER,
    WRITES,
)
from tests.seamline.one_of_everything import SECRET, make_records
from tests.seamline.visiting import Visitor

READ_RULES = {name: rule for rule, names in READS.items() for name in names.split()}
SUBJECTS = {write.name: write.subject for write in WRITES} | {
    name: subject for name, (subject, _) in READ_RULES.items()
}


def names_of(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        if isinstance(entry, URLResolver):
            yield from names_of(entry, f"{entry.namespace}:" if entry.namespace else prefix)
        else:
            yield f"{prefix}{entry.name}"


def test_every_address_has_a_rule():
    assert set(names_of()) == set(SUBJECTS) | OPEN


def addresses(name, subject, records):
    if name == "api:export":
        return [reverse(name, args=[table, form]) for table in EXPORTS for form in ("csv", "json")]
    if name == "api:weld_log":
        return [reverse(name, args=["xlsx"])]
    path = reverse(name, args=[records[subject].pk] if subject else [])
    return [path + QUERIES.get(name, "").format_map(records)]


def refusal(name, needed, level):
    """A member is told that the role is lacking. To an outsider the record does not exist."""
    is_outsider = level == ANYONE and needed != SUPERUSER
    return 404 if is_outsider or name in HIDDEN_FROM_MEMBERS else 403


def read_statuses(name, level):
    if name == "batches:prepare" and level == ANYONE:
        return {302}  # None of their welds fits.
    if name == "api:weld_log" and level == ANYONE:
        return {400}  # They have no welds to list.
    if name not in READ_RULES:
        return {403, 404, 405}  # Some look at the role before the method.
    needed = READ_RULES[name][1]
    if (name, level) == ("register:import", ANYONE):
        return {200}  # It offers only that manager's own project.
    return (
        {200, 204, 302} if level is not None and level >= needed else {refusal(name, needed, level)}
    )


def reads(visitor, level):
    """Try GET, and POST where the address has no use for it.

    Yields a label, the answer, the statuses that are right, and whether it should have written.
    """
    takes_post = {write.name for write in WRITES if write.method == "POST"}
    for name, subject in SUBJECTS.items():
        for address in addresses(name, subject, visitor.records):
            got = visitor.ask("GET", address)
            yield f"GET {name}", got, read_statuses(name, level), False
            if name not in takes_post:
                yield f"POST {name}", visitor.ask("POST", address), {405, got.status}, False


def writes(visitor, level):
    """Try each of WRITES, with its body and without. Yields as `reads` does."""
    for write in WRITES:
        [address] = addresses(write.name, write.subject, visitor.records)
        label = f"{write.method} {write.name}"
        answer = visitor.ask(write.method, address, write.body)
        if level is not None and level >= write.role:
            yield label, answer, {write.status}, write.stores
            if write.body:
                empty = visitor.ask(write.method, address)
                yield f"{label}, empty", empty, {write.empty_status}, False
        else:
            own = level == ANYONE and write.outsider
            yield label, answer, {own or refusal(write.name, write.role, level)}, False


def test_each_role_can_do_its_part_and_no_more(work, tmp_path):
    records = make_records(work, tmp_path)
    users = {
        None: None,
        ANYONE: factories.member(factories.ProjectFactory(), Role.MANAGER),
        **{role.value: factories.member(records["project"], role) for role in Role},
        SUPERUSER: records["administrator"],
    }
    for role in Role:
        records["removed project"].memberships.create(user=users[role], role=role)
    faults = []
    for level, user in users.items():
        visitor = Visitor(user, records)
        for label, answer, statuses, stores in (*reads(visitor, level), *writes(visitor, level)):
            if level is None:
                is_rest = "api:" in label
                is_right = (
                    answer.status == 401 if is_rest else answer.location.startswith("/login/")
                )
            else:
                is_right = answer.status in statuses
            leaks = answer.told and level in (None, ANYONE)
            if not is_right or answer.wrote != stores or leaks:
                faults.append(f"{label} as {level}: {answer}, not {statuses}, wrote={stores}")
    assert not faults, "\n".join(faults)
    assert visitor.ask("GET", reverse("reports:weld", args=[records["weld"].pk])).status == 200


@pytest.mark.parametrize("name", sorted(OPEN))
def test_the_open_addresses_tell_a_stranger_nothing(client, db, name):
    factories.WeldFactory(code=SECRET)

    assert SECRET not in client.get(reverse(name)).text

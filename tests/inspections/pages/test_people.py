from datetime import UTC, datetime

from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse

from inspections.accounts.tokens import find_token, issue_token
from inspections.models import AuditEvent, Role
from inspections.workflow import audit, editing
from tests.factories import PASSWORD, ProjectFactory, UserFactory, WeldFactory, member

NEW = "another-long-password"


def signed_in(user):
    browser = Client()
    browser.force_login(user)
    return browser


def test_a_manager_adds_changes_and_removes_a_member(client, weld, manager):
    colleague = UserFactory(username="colleague")

    add = reverse("inspections:member_add", args=[weld.project_id])
    client.post(add, {"username": "Colleague", "role": Role.OPERATOR})
    assert "a member already" in client.post(add, {"username": "colleague", "role": 1}).text
    pk = colleague.memberships.get().pk
    client.post(reverse("inspections:member_role", args=[pk]), {"role": Role.INSPECTOR})
    client.post(reverse("inspections:member_remove", args=[pk]))

    assert not colleague.memberships.exists()
    assert [event.changes["role"] for event in weld.project.events.all()] == [
        [None, "Operator"],
        ["Operator", "Inspector"],
        ["Inspector", None],
    ]


def test_a_manager_can_neither_list_nor_take_over_accounts(client, weld, manager):
    stranger = member(ProjectFactory(), username="stranger")
    add = reverse("inspections:member_add", args=[weld.project_id])

    assert "stranger" not in client.post(add, {"username": "strange", "role": 1}).text
    client.post(add, {"username": "stranger", "role": 1})
    for url in (
        reverse("inspections:accounts"),
        reverse("inspections:account_add"),
        reverse("inspections:account_edit", args=[stranger.pk]),
        reverse("inspections:account_password", args=[stranger.pk]),
    ):
        assert client.post(url, {"new_password1": NEW, "new_password2": NEW}).status_code == 403


def test_an_inspector_cannot_change_roles(client, weld, sign_in):
    pk = sign_in(Role.INSPECTOR).memberships.get().pk

    assert (
        client.post(reverse("inspections:member_role", args=[pk]), {"role": 4}).status_code == 403
    )


def test_the_last_manager_stays_until_there_is_another(client, weld, manager):
    pk = manager.memberships.get().pk
    leave = reverse("inspections:member_remove", args=[pk])

    client.post(reverse("inspections:member_role", args=[pk]), {"role": Role.VIEWER})
    assert "needs a manager" in client.post(leave, follow=True).text
    assert manager.memberships.get().role == Role.MANAGER

    member(weld.project)
    assert client.post(leave).url == reverse("inspections:projects")


def test_an_administrator_makes_an_account_with_a_sound_password(client, administrator):
    def make(password):
        values = {"username": "new", "password1": password, "password2": password}
        return client.post(reverse("inspections:account_add"), values)

    assert "too short" in make("1234").text
    make(NEW)

    account = User.objects.get(username="new")
    assert account.check_password(NEW)
    assert not account.is_superuser


def test_deactivating_ends_sessions_and_tokens(client, administrator):
    user = UserFactory()
    browser, secret = signed_in(user), issue_token(user, "Reports")

    client.post(reverse("inspections:account_edit", args=[user.pk]), {})

    assert browser.get("/").status_code == 302
    assert find_token(secret) is None
    assert AuditEvent.objects.last().changes == {"active": [True, False]}


def test_administrators_cannot_shut_themselves_out(client, administrator):
    client.post(reverse("inspections:account_edit", args=[administrator.pk]), {"first_name": "QA"})

    assert User.objects.get(first_name="QA", is_active=True, is_superuser=True) == administrator


def test_a_reset_signs_the_user_out_and_leaves_no_password_in_the_trail(client, administrator):
    user = UserFactory()
    browser = signed_in(user)

    values = {"new_password1": NEW, "new_password2": NEW}
    client.post(reverse("inspections:account_password", args=[user.pk]), values)

    user.refresh_from_db()
    assert user.check_password(NEW)
    assert browser.get("/").status_code == 302
    assert AuditEvent.objects.get().changes == {}


def test_changing_ones_password_needs_the_old_one_and_keeps_this_session(client, manager):
    values = {"new_password1": NEW, "new_password2": NEW}

    assert (
        client.post(reverse("inspections:password"), {**values, "old_password": "x"}).status_code
        == 200
    )
    client.post(reverse("inspections:password"), {**values, "old_password": PASSWORD})

    manager.refresh_from_db()
    assert manager.check_password(NEW)
    assert client.get("/").status_code == 200


def test_a_token_is_shown_once_and_revoked_only_by_its_owner(client, manager):
    wanted = {"name": "Power BI", "read_only": "on"}
    page = client.post(reverse("inspections:tokens"), wanted, follow=True)
    secret = page.context["secret"]
    token = find_token(secret)
    revoke = reverse("inspections:token_revoke", args=[token.pk])

    assert (token.user, token.read_only) == (manager, True)
    assert "no-store" in page["Cache-Control"]
    assert secret in page.text
    assert page.request["REQUEST_METHOD"] == "GET"  # So reloading it makes no other token.
    assert secret not in client.get(reverse("inspections:tokens")).text
    assert signed_in(UserFactory(is_superuser=True)).post(revoke).status_code == 404
    client.post(revoke)
    assert find_token(secret) is None


def test_the_trail_shows_from_and_to_for_ones_own_projects(client, weld, manager):
    for length_mm in (100.0, 120.0):
        weld.length_mm = length_mm
        editing.save(weld, manager)
    audit.record(None, WeldFactory(), "A secret of another project")
    audit.record(None, manager, "A secret of the accounts")

    text = client.get(reverse("inspections:audit")).text

    assert "Length (mm): from <b>100</b> to <b>120</b>" in text
    assert "Length (mm): from <i>empty</i> to <b>100</b>" in text
    assert "secret" not in text


def test_the_trail_filters_by_local_days_person_and_subject(client, weld, manager, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    for summary, hour, who in (("late", 22, manager), ("next day", 23, None)):
        AuditEvent.objects.create(
            project=weld.project,
            summary=summary,
            created_by=who,
            record_type="verdict" if who else "run",
            created_at=datetime(2026, 1, 1, hour, 30, tzinfo=UTC),
        )

    def found(**query):
        return [
            each.summary
            for each in client.get(reverse("inspections:audit"), query).context["page"].rows
        ]

    assert found() == ["next day", "late"]
    assert found(until="2026-01-01") == found(who=manager.username) == ["late"]
    assert found(since="2026-01-02") == found(about="Files and analyses") == ["next day"]
    assert found(since="never") == []
    assert found(since="0001-01-01", until="9999-12-31") == found()


def test_an_account_made_from_a_project_leads_back_to_its_members(client, weld):
    client.force_login(UserFactory(is_superuser=True))
    url = reverse("inspections:account_add", query={"project": weld.project_id})

    form = {"username": "vt", "password1": NEW, "password2": NEW}
    page = client.post(url, form, follow=True)

    assert page.context["project"] == weld.project
    assert page.context["form"]["username"].value() == "vt"

"""Who belongs to a project, and in which role.

A manager adds an account that exists, by its exact name. Managers neither list accounts nor
set passwords, so none can learn who works on other projects, or sign as a colleague.
"""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.core.exceptions import BadRequest
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from inspections.accounts.access import permitted, visible
from inspections.models import Action, Membership, Project, Role
from inspections.standards.natural_order import sort_key
from inspections.workflow import audit
from inspections.workflow.locks import lock_project

from .edit_form import EditForm
from .projects import project_tab


def _role_field() -> forms.TypedChoiceField:
    return forms.TypedChoiceField(choices=Role, coerce=lambda value: Role(int(value)))


class RoleForm(EditForm, forms.Form):
    role = _role_field()

    def __init__(self, membership: Membership, data: Any = None) -> None:
        super().__init__(data, initial={"role": membership.role}, auto_id=False)
        self.fields["role"].widget.attrs["aria-label"] = f"Role of {membership.user}"


class MemberForm(forms.Form):
    username = forms.CharField(
        label="Username", max_length=150, widget=forms.TextInput({"autocomplete": "off"})
    )
    role = _role_field()

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project

    def clean_username(self) -> User:
        name = self.cleaned_data["username"]
        active = User.objects.filter(is_active=True)
        user = active.filter(username=name).first() or active.filter(username__iexact=name).first()
        if user is None:
            raise forms.ValidationError(
                f"No active account is called {name}. Check the spelling with your colleague, "
                "or ask an administrator to make the account."
            )
        if self.project.memberships.filter(user=user).exists():
            raise forms.ValidationError(f"{user} is a member already.")
        return user


@require_safe
def members(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk)
    initial = {"username": request.GET.get("username")}
    return _show(request, project, MemberForm(project=project, initial=initial))


@require_POST
@transaction.atomic
def add_member(request: HttpRequest, pk: int) -> HttpResponse:
    project = permitted(request.user, Project, pk, Role.MANAGER)
    lock_project(project.pk)
    form = MemberForm(request.POST, project=project)
    if not form.is_valid():
        return _show(request, project, form)
    user, role = form.cleaned_data["username"], form.cleaned_data["role"]
    membership = Membership.objects.create(project=project, user=user, role=role)
    return _done(request, membership, f"Added {membership}", None, role)


@require_POST
@transaction.atomic
def change_role(request: HttpRequest, pk: int) -> HttpResponse:
    membership = _locked_membership(request, pk)
    form = RoleForm(membership, request.POST)
    if form.has_error("role", "required") or form.has_error("role", "invalid_choice"):
        raise BadRequest
    if not form.is_valid():
        messages.error(request, f"The role of {membership.user}: {form.errors['role'][0]}")
        return redirect("inspections:members", membership.project_id)
    before, after = Role(membership.role), form.cleaned_data["role"]
    if before == after or _refuse_last_manager(request, membership):
        return redirect("inspections:members", membership.project_id)
    membership.role = after
    membership.save()
    return _done(request, membership, f"Changed the role of {membership.user}", before, after)


@require_POST
@transaction.atomic
def remove_member(request: HttpRequest, pk: int) -> HttpResponse:
    membership = _locked_membership(request, pk)
    if _refuse_last_manager(request, membership):
        return redirect("inspections:members", membership.project_id)
    Membership.objects.filter(pk=pk).delete()
    summary = f"Removed {membership.user} from the project"
    return _done(request, membership, summary, Role(membership.role), None)


def _show(request: HttpRequest, project: Project, form: MemberForm) -> HttpResponse:
    memberships = sorted(
        project.memberships.select_related("user"),
        key=lambda each: (-each.role, sort_key(each.user.username)),
    )
    rows = [(each, RoleForm(each)) for each in memberships]
    return project_tab(request, project, "members", memberships=rows, form=form)


def _locked_membership(request: HttpRequest, pk: int) -> Membership:
    """One change of members at a time, or two managers could each remove the other."""
    lock_project(permitted(request.user, Membership, pk, Role.MANAGER).project_id)
    return permitted(request.user, Membership, pk, Role.MANAGER)


def _refuse_last_manager(request: HttpRequest, membership: Membership) -> bool:
    managers = membership.project.memberships.filter(role=Role.MANAGER, user__is_active=True)
    if request.user.is_superuser or managers.exclude(pk=membership.pk).exists():
        return False
    messages.error(request, "A project needs a manager. Make someone else a manager first.")
    return True


def _done(
    request: HttpRequest, membership: Membership, summary: str, *roles: Role | None
) -> HttpResponse:
    action = Action.CHANGE if all(roles) else Action.REMOVE if roles[0] else Action.ADD
    changes = {"role": [role and role.label for role in roles]}
    audit.record(request.user, membership, summary, changes, action=action)
    messages.success(request, f"{summary}.")
    if not visible(request.user, Project).filter(pk=membership.project_id).exists():
        return redirect("inspections:projects")
    return redirect("inspections:members", membership.project_id)

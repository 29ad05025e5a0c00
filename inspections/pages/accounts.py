"""Accounts, which only administrators (Django's superusers) see and change.

An account is deactivated, never deleted: its name stands under reviews and verdicts.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from axes.utils import reset as unlock
from django import forms
from django.contrib import messages
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from inspections.models import Action, Membership, Project
from inspections.standards.natural_order import sort_key
from inspections.workflow import audit

from .edit_form import EditForm
from .ids import ids_in

View = Callable[..., HttpResponse]

_LABELS = {"is_superuser": "Administrator", "is_active": "Active"}
_HELP = {
    "username": "Letters, digits and @ . + - _",
    "is_superuser": "May do everything in every project, and makes projects and accounts.",
    "is_active": "An inactive account cannot sign in, and its API tokens stop working.",
}


def superuser_only(view: View) -> View:
    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if not request.user.is_superuser:
            raise PermissionDenied("Only an administrator may do this.")
        return view(request, **arguments)

    return checked


class NewAccountForm(UserCreationForm):
    field_order = ("username", "first_name", "last_name", "password1", "password2")

    class Meta(UserCreationForm.Meta):  # type: ignore[name-defined]
        fields = ("username", "first_name", "last_name", "is_superuser")
        labels, help_texts = _LABELS, _HELP


class AccountForm(EditForm, forms.ModelForm):
    class Meta:
        model = User
        fields = ("first_name", "last_name", "is_active", "is_superuser")
        labels, help_texts = _LABELS, _HELP


@superuser_only
def account_list(request: HttpRequest) -> HttpResponse:
    memberships = Membership.objects.select_related("project").order_by("project")
    accounts = User.objects.prefetch_related(Prefetch("memberships", memberships))
    listed = sorted(accounts, key=lambda each: (not each.is_active, sort_key(each.username)))
    return render(request, "inspections/pages/accounts.html", {"accounts": listed})


@superuser_only
@sensitive_post_parameters()
def add_account(request: HttpRequest) -> HttpResponse:
    form = NewAccountForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return _show(request, form, "Add an account")
    with transaction.atomic():
        account = form.save()
        changes = {"administrator": [None, True]} if account.is_superuser else {}
        audit.record(
            request.user, account, f"Made the account {account}", changes, action=Action.ADD
        )
    if project := Project.objects.filter(pk__in=ids_in(request.GET.getlist("project"))).first():
        messages.success(request, f"Made the account {account}. Now choose its role, and add it.")
        query = {"username": account.username}
        return redirect(reverse("inspections:members", args=[project.pk], query=query))
    messages.success(request, f"Made the account {account}. A manager can now add it to a project.")
    return redirect("inspections:accounts")


@superuser_only
def edit_account(request: HttpRequest, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    form = AccountForm(request.POST if request.method == "POST" else None, instance=account)
    if account == request.user:  # So that an administrator is always left.
        form.fields["is_active"].disabled = form.fields["is_superuser"].disabled = True
    if not form.is_valid():
        return _show(request, form, f"Edit the account {account}")
    if form.changed_data:
        changes = {
            str(form[name].label).lower(): [form.initial[name], form.cleaned_data[name]]
            for name in form.changed_data
        }
        with transaction.atomic():
            account.save(update_fields=form.changed_data)
            audit.record(request.user, account, f"Changed the account {account}", changes)
    messages.success(request, f"Saved the account {account}.")
    return redirect("inspections:accounts")


@superuser_only
@sensitive_post_parameters()
def reset_password(request: HttpRequest, pk: int) -> HttpResponse:
    account = get_object_or_404(User, pk=pk)
    if account == request.user:
        return redirect("inspections:password")
    form = SetPasswordForm(account, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        note = "This signs them out everywhere. Ask them to choose their own when they sign in."
        return _show(request, form, f"Reset the password of {account}", note)
    with transaction.atomic():
        form.save()
        unlock(username=account.username)  # Whoever forgot a password has usually tried a few.
        audit.record(request.user, account, f"Reset the password of {account}")
    messages.success(request, f"Reset the password of {account}.")
    return redirect("inspections:accounts")


def _show(request: HttpRequest, form: forms.BaseForm, title: str, note: str = "") -> HttpResponse:
    context = {"form": form, "title": title, "note": note, "back": reverse("inspections:accounts")}
    return render(request, "inspections/pages/form.html", context)

from typing import cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from inspections.notifications import inbox, mail
from inspections.pages.ids import ids_in
from inspections.pages.paging import page_of

from .forms import SubscriptionForm


@require_safe
def alert_list(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    alerts = inbox.alerts_of(user)
    page = page_of(request, alerts, shown=alerts.select_related("project"))
    context = {
        "page": page,
        "newest_unread": inbox.unread(user).values_list("pk", flat=True).first(),
        "subscribes": user.subscriptions.exists(),
        "mail_errors": mail.errors(alerts),
    }
    return render(request, "inspections/pages/alerts/list.html", context)


@require_POST
def open_alert(request: HttpRequest, pk: int) -> HttpResponse:
    alerts = inbox.alerts_of(request.user).filter(pk=pk)
    alert = get_object_or_404(alerts)
    inbox.mark_read(alerts)
    return redirect(alert.url)


@require_POST
def mark_all_read(request: HttpRequest) -> HttpResponse:
    """Only up to the newest that the page showed, so that one which came since stays unread."""
    if newest := ids_in(request.POST.getlist("newest")):
        inbox.mark_read(inbox.alerts_of(request.user).filter(pk__lte=newest[0]))
    return redirect("alerts:list")


def subscriptions(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = SubscriptionForm(request.POST if request.method == "POST" else None, user=user)
    if form.is_valid():
        form.save()
        messages.success(request, "Your choice of alerts is saved.")
        return redirect("alerts:list")
    context = {
        "form": form,
        "sends_mail": settings.SENDS_MAIL,
        "mail_errors": mail.errors(inbox.alerts_of(user)),
    }
    return render(request, "inspections/pages/alerts/subscriptions.html", context)

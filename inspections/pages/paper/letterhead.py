"""Set the shop's name, address and logo."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_safe
from PIL import Image, ImageOps

from inspections.models import Letterhead, StoredFile
from inspections.pages.accounts import superuser_only
from inspections.pages.edit_form import EditForm
from inspections.storage import files
from inspections.storage.previews import FORMATS, UNREADABLE
from inspections.workflow import audit

MAX_LOGO_MB, MAX_LOGO_PIXELS = 20, 50_000_000
LOGO_PX = (800, 280)  # 450 dots an inch, at the size that it is printed.


class LetterheadForm(EditForm, forms.ModelForm):
    class Meta:
        model = Letterhead
        fields = ("name", "address")


class LogoForm(forms.Form):
    logo = forms.FileField(
        required=False,
        help_text="A PNG or JPEG picture. It is printed on white, up to 45 × 16 mm.",
        widget=forms.FileInput({"accept": "image/png,image/jpeg"}),
    )
    remove = forms.BooleanField(label="Remove the logo", required=False)

    def clean_logo(self) -> Image.Image | None:
        if not (sent := self.cleaned_data["logo"]):
            return None
        try:
            with Image.open(sent, formats=FORMATS) as image:
                if sent.size > MAX_LOGO_MB * 2**20 or image.width * image.height > MAX_LOGO_PIXELS:
                    raise forms.ValidationError(
                        f"A logo may have up to {MAX_LOGO_MB} MB and {MAX_LOGO_PIXELS:,} pixels. "
                        "Save it smaller."
                    )
                picture = ImageOps.exif_transpose(image).convert("RGBA")
        except UNREADABLE as error:
            raise forms.ValidationError(
                f"{sent.name} is not a picture that can be read. Save the logo as PNG or JPEG."
            ) from error
        picture.thumbnail(LOGO_PX)
        return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)


def _keep(logo: Image.Image) -> StoredFile:
    """As a JPEG of Seamline's own making, which a PDF takes as it is."""
    with files.scratch() as path:
        logo.convert("RGB").save(path, "JPEG", quality=95, subsampling=0)
        return files.keep(path)


@require_http_methods(["GET", "HEAD", "POST"])
@superuser_only
def edit(request: HttpRequest) -> HttpResponse:
    before, shop = Letterhead.current(), Letterhead.current()
    form = LetterheadForm(request.POST or None, instance=shop)
    logo_form = LogoForm(request.POST or None, request.FILES or None)
    if form.is_valid() and logo_form.is_valid():
        changes = audit.differences(before, shop)
        if (new := logo_form.cleaned_data["logo"]) or logo_form.cleaned_data["remove"]:
            shop.logo = _keep(new) if new else None
            changes["logo"] = [each.logo_id and each.logo_id[:12] for each in (before, shop)]
        if changes:
            with transaction.atomic():
                shop.save()
                audit.record(request.user, shop, "Changed the letterhead", changes)
        messages.success(request, "Saved. It is printed on every report and weld log from now on.")
        return redirect("paper:letterhead")
    context = {"form": form, "logo_form": logo_form, "shop": before}
    return render(request, "inspections/pages/paper/letterhead.html", context)


@require_safe
@superuser_only
def logo(request: HttpRequest) -> HttpResponse:
    if (stored := Letterhead.current().logo) is None:
        raise Http404
    with files.open_stored(stored) as jpeg:
        return HttpResponse(jpeg.read(), content_type="image/jpeg")

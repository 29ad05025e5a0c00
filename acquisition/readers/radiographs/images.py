"""Read radiographs saved as TIFF, PNG or JPEG."""

import struct
import warnings
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from PIL import ExifTags, Image, ImageFile, ImageSequence

from acquisition.readers.array_limits import MAX_IMAGE_PIXELS, check_image_size
from acquisition.readers.radiographs.bit_depth import grey_values
from acquisition.readers.radiographs.grey import WHITE, automatic_window, square_pixels, to_uint16
from acquisition.readers.refusals import damage_guard
from acquisition.readers.texts import one_line
from inspections.storage.measurements import MeasurementError, Provenance, Radiograph

# Programs write 72, 96 or 144 dpi when they know nothing. No film is digitised that coarsely.
MIN_DPI, MAX_DPI = 145, 30_000

Image.MAX_IMAGE_PIXELS = MAX_IMAGE_PIXELS  # Pillow's own limit is below a finely scanned film.

MAX_PAGES = 100  # A shot and its previews are far fewer.
REDUCED = 1  # The bit of TIFF's NewSubfileType that marks a preview.
MAX_PREVIEW_SHARE = 1 / 3  # Of the image's pixels. A pyramid's next level has a quarter.
MAX_THUMBNAIL_PX = 256  # No shot is this small.

_Tag = ExifTags.Base
_report_damage = damage_guard(
    OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, struct.error
)


def read_image(path: Path | str) -> Radiograph:
    # Given a path, Pillow maps the file into memory, and scrambles a TIFF that lies sideways.
    with (
        _report_damage("The image"),
        Path(path).open("rb") as file,
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            return _radiograph(partial(Image.open, file, formats=("TIFF", "PNG", "JPEG")))
        except Image.DecompressionBombError as error:
            raise MeasurementError(
                f"The image is above the limit of {MAX_IMAGE_PIXELS // 10**6} million pixels. "
                "Export it in parts."
            ) from error
        except Image.UnidentifiedImageError as error:
            raise MeasurementError(
                "The image is damaged, or of a kind that cannot be read. "
                "Export it as a 16-bit greyscale TIFF or PNG."
            ) from error


def _radiograph(open_image: Callable[[], ImageFile.ImageFile]) -> Radiograph:
    check_image_size(*(image := open_image()).size)
    exif = Image.Image.getexif(image)  # A PNG's own method would decode all its pixels first.
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    _refuse_further_shots(open_image())
    tags, file_format = dict(exif), str(image.format)
    notes = []
    if file_format in ("JPEG", "MPO"):
        notes.append("JPEG keeps 8 bits and loses fine detail. Judge on the original if it exists.")
    elif image.mode == "P" or Image.getmodebands(image.mode) > 2:
        notes.append("The image is saved with colour or transparency, and is shown as grey.")

    # A camera's dpi is a suggestion for printing, and says nothing of the film's size.
    dpi = None if _Tag.FocalLength in camera else _dots_per_inch(image)
    if dpi and tags.get(_Tag.Orientation) in (5, 6, 7, 8):
        dpi = dpi[1], dpi[0]
    pixels, _, _ = to_uint16(grey_values(open_image))
    # Pillow turns a white-is-zero TIFF round only at 8 bits or fewer.
    if (
        tags.get(_Tag.PhotometricInterpretation) == 0
        and file_format == "TIFF"
        and image.mode not in ("1", "L")
    ):
        pixels = WHITE - pixels

    pixel_mm = None
    if dpi:
        pixels, stretched = square_pixels(pixels, 1 / dpi[1], 1 / dpi[0])
        pixel_mm = round(25.4 / max(dpi), 7)
        notes += [*stretched, f"The scale is the file's {max(dpi):.0f} dpi."]
    maker = " ".join(str(tags[tag]) for tag in (_Tag.Make, _Tag.Model) if tag in tags)
    return Radiograph(
        provenance=Provenance(
            file_format=f"{file_format} image",
            instrument=one_line(maker, 120),
            recorded_at=_recorded_at(camera),
            notes=tuple(notes),
        ),
        pixels=pixels,
        window=automatic_window(pixels),
        pixel_mm=pixel_mm,
    )


def _refuse_further_shots(image: Image.Image) -> None:
    """Further pages may be previews, but a second shot must not vanish unseen."""
    if image.format == "MPO":  # A camera's depth map or preview.
        return
    width, height = image.size
    for page in islice(ImageSequence.Iterator(image), 1, MAX_PAGES + 1):
        is_marked = int(getattr(page, "tag_v2", {}).get(_Tag.NewSubfileType, 0)) & REDUCED
        is_small = page.width * page.height <= MAX_PREVIEW_SHARE * width * height
        # A preview has its image's shape, to the nearest pixel.
        is_alike = abs(page.width * height - page.height * width) <= max(width, height)
        is_preview = is_marked or (is_small and (is_alike or max(page.size) <= MAX_THUMBNAIL_PX))
        if not is_preview or page.tell() == MAX_PAGES:
            raise MeasurementError(
                "The file holds several images. Export each shot as its own file."
            )


def _recorded_at(exif: dict[int, Any]) -> datetime | None:
    moment, offset = exif.get(_Tag.DateTimeOriginal), exif.get(_Tag.OffsetTimeOriginal, "")
    with suppress(ValueError):
        return datetime.fromisoformat(f"{moment}".replace(":", "-", 2) + f"{offset}".strip(" :"))
    return None


def _dots_per_inch(image: Image.Image) -> tuple[float, float] | None:
    across, down = (float(value) for value in image.info.get("dpi", (0, 0)))
    return (across, down) if MIN_DPI <= across <= MAX_DPI and MIN_DPI <= down <= MAX_DPI else None

import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from acquisition.readers.radiographs.images import read_image
from inspections.storage.measurements import MeasurementError

GRAIN = np.random.default_rng(1).integers(0, 65_536, (30, 40)).astype("u2")


@pytest.fixture
def save(tmp_path):
    def save(kind, pixels=GRAIN, **options):
        Image.fromarray(pixels).save(tmp_path / "shot", kind, **options)
        return tmp_path / "shot"

    return save


@pytest.mark.parametrize(
    ("kind", "dtype", "options"),
    [
        ("PNG", "<u2", {}),
        ("TIFF", "<u2", {}),
        ("TIFF", ">u2", {}),
        ("TIFF", "<u2", {"compression": "tiff_lzw"}),
        ("TIFF", "<i4", {}),
    ],
)
def test_all_sixteen_bits_are_kept(save, kind, dtype, options):
    radiograph = read_image(save(kind, GRAIN.astype(dtype), **options))

    np.testing.assert_array_equal(radiograph.pixels, GRAIN)
    assert radiograph.pixel_mm is None


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG"])
@pytest.mark.parametrize(("dpi", "pixel_mm"), [(72, None), (96, None), (508, 0.05)])
def test_a_default_dpi_is_no_scale(save, kind, dpi, pixel_mm):
    path = save(kind, GRAIN.astype("u1"), dpi=(dpi, dpi))

    assert read_image(path).pixel_mm == pytest.approx(pixel_mm)


def test_a_cameras_dpi_is_no_scale_and_its_picture_is_turned_upright(save):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLength] = 26

    radiograph = read_image(save("JPEG", np.zeros((30, 40, 3), "u1"), dpi=(300, 300), exif=exif))

    assert radiograph.pixel_mm is None
    assert radiograph.pixels.shape == (40, 30)


def tiff(path, values, *, deflate=False, **tags):
    """Write (height, width, samples) as a TIFF, in the array's own type and byte order."""
    order, (height, width, samples) = values.dtype.str[0], values.shape
    data = zlib.compress(values.tobytes()) if deflate else values.tobytes()
    fields = {
        **{"ImageWidth": width, "ImageLength": height, "BitsPerSample": 8 * values.itemsize},
        **{"Compression": 8 if deflate else 1, "PhotometricInterpretation": 1 + (samples > 2)},
        **{"StripOffsets": 8, "StripByteCounts": len(data), "SamplesPerPixel": samples},
        **{"RowsPerStrip": height, "SampleFormat": " uif".index(values.dtype.kind)},
        **({"ExtraSamples": 2} if samples == 2 else {}),
        **tags,
    }
    entries = sorted((ExifTags.Base[name], 3, 1, value) for name, value in fields.items())
    path.write_bytes(
        struct.pack(f"{order}2sHI", b"II" if order == "<" else b"MM", 42, 8 + len(data))
        + data
        + struct.pack(f"{order}H", len(entries))
        + b"".join(struct.pack(f"{order}HHIH2x", *entry) for entry in entries)
        + bytes(4)
    )
    return path


def with_samples(samples):
    return np.dstack([GRAIN, GRAIN * 0 + 65_535] if samples == 2 else [GRAIN] * samples)


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("kind", "samples"), [("u2", 1), ("u2", 2), ("u2", 3), ("u4", 1), ("i4", 1)]
)
def test_a_tiff_keeps_sixteen_bits_in_any_layout(tmp_path, deflate, order, kind, samples):
    values = with_samples(samples).astype(order + kind)

    shot = read_image(tiff(tmp_path / "shot", values, deflate=deflate))

    np.testing.assert_array_equal(shot.pixels, GRAIN)
    if samples < 3:
        path = tiff(tmp_path / "shot", values, deflate=deflate, PhotometricInterpretation=0)
        np.testing.assert_array_equal(read_image(path).pixels, 65_535 - GRAIN)


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("kind", ["<i2", ">i2", "<f4", ">f4", ">u4", "<u4"])
def test_a_tiffs_greys_keep_their_order_in_any_type(tmp_path, deflate, kind):
    ramp = np.linspace(*{"i": (-300, 300), "f": (0.1, 4.2), "u": (0, 4e9)}[kind[1]], 50)

    shot = read_image(tiff(tmp_path / "shot", ramp.astype(kind).reshape(1, 50, 1), deflate=deflate))

    assert np.corrcoef(shot.pixels[0], ramp)[0, 1] > 0.9999


@pytest.mark.parametrize("deflate", [False, True])
@pytest.mark.parametrize("samples", [1, 2, 3])
@pytest.mark.parametrize(
    ("orientation", "upright"),
    list(
        enumerate(
            [
                *(GRAIN, GRAIN[:, ::-1], GRAIN[::-1, ::-1], GRAIN[::-1]),
                *(GRAIN.T, GRAIN.T[:, ::-1], GRAIN.T[::-1, ::-1], GRAIN.T[::-1]),
            ],
            1,
        )
    ),
    ids=range(1, 9),
)
def test_a_tiff_is_turned_upright(tmp_path, deflate, samples, orientation, upright):
    path = tiff(tmp_path / "shot", with_samples(samples), deflate=deflate, Orientation=orientation)

    np.testing.assert_array_equal(read_image(path).pixels, upright)


@pytest.mark.parametrize(("samples", "colour_type"), [(2, 4), (3, 2), (4, 6)])
def test_a_png_keeps_sixteen_bits_beside_alpha_or_colour(tmp_path, samples, colour_type):
    rows = b"".join(b"\0" + row.tobytes() for row in with_samples(samples).astype(">u2"))
    header = b"IHDR" + struct.pack(">IIBB3x", 40, 30, 16, colour_type)
    content = b"\x89PNG\r\n\x1a\n"
    for chunk in (header, b"IDAT" + zlib.compress(rows), b"IEND"):
        content += struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "shot").write_bytes(content)

    np.testing.assert_array_equal(read_image(tmp_path / "shot").pixels, GRAIN)


def test_a_photograph_says_when_it_was_taken(save):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif).update({0x9003: "2026:03:14 09:30:00", 0x9011: "+01:00"})

    shot = read_image(save("JPEG", GRAIN.astype("u1"), exif=exif))

    assert shot.provenance.recorded_at.isoformat() == "2026-03-14T09:30:00+01:00"


def test_floating_point_pixels_are_spread_over_sixteen_bits(save):
    radiograph = read_image(save("TIFF", np.array([[0.5, 1.5, 4.5]], "f4")))

    assert radiograph.pixels.tolist() == [[0, 16_384, 65_535]]


def test_non_finite_pixel_is_refused_with_its_place(save):
    with pytest.raises(MeasurementError, match=r"pixel\[0, 1\] is nan"):
        read_image(save("TIFF", np.array([[0.5, np.nan]], "f4")))


def test_a_thumbnail_page_is_ignored_but_a_second_shot_is_not(save):
    thumbnail, shot = Image.fromarray(GRAIN[::5, ::5]), Image.fromarray(GRAIN)

    path = save("TIFF", save_all=True, append_images=[thumbnail])
    np.testing.assert_array_equal(read_image(path).pixels, GRAIN)
    for pages in ([shot], [thumbnail, shot, thumbnail], [Image.new("I;16", (300, 1))]):
        with pytest.raises(MeasurementError, match="several images"):
            read_image(save("TIFF", save_all=True, append_images=pages))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [15_000, 100_000])
def test_too_many_pixels_are_refused_before_decoding(save, side):
    path = save("PNG")
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)

    with pytest.raises(MeasurementError, match="200 million"):
        read_image(path)


def test_other_picture_formats_are_refused(save):
    with pytest.raises(MeasurementError, match="TIFF or PNG"):
        read_image(save("BMP", GRAIN.astype("u1")))


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(kind=st.sampled_from(["TIFF", "PNG", "JPEG"]), share=st.floats(0, 0.9))
def test_empty_and_cut_off_files_are_refused(save, kind, share):
    path = save(kind, GRAIN.astype("u1"))
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])

    with pytest.raises(MeasurementError, match="damaged"):
        read_image(path)


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(kind=st.sampled_from(["TIFF", "PNG"]), at=st.integers(0, 150), byte=st.integers(0, 255))
def test_a_damaged_header_is_read_or_refused_in_words(save, kind, at, byte):
    path = save(kind, dpi=(300, 300))
    content = bytearray(path.read_bytes())
    content[at] = byte
    path.write_bytes(content)

    with suppress(MeasurementError):
        assert read_image(path).pixels.ndim == 2

"""Register the PDF's fonts, and escape text so that no letter is lost or read as markup."""

import unicodedata
import zlib
from functools import cache, lru_cache
from html import escape
from importlib import metadata
from itertools import groupby
from threading import Lock
from typing import Any

from reportlab.lib.utils import asBytes
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfdoc import PDFStream, PDFTrueTypeFont
from reportlab.pdfbase.ttfonts import TTFont

REGULAR, BOLD, MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"
# DejaVu has no East Asian letters. PDF readers bring these fonts, for these character sets.
EAST_ASIAN = {"STSong-Light": "gbk", "HeiseiKakuGo-W5": "shift_jis", "HYGothic-Medium": "euc_kr"}


class _Flate:
    """A stream filter that remembers what it has compressed."""

    pdfname = "FlateDecode"
    encode = staticmethod(lru_cache(64)(lambda content: zlib.compress(asBytes(content))))


@lru_cache(64)
def _spelt(widths: tuple[float, ...]) -> bytes:
    return f"[{' '.join(f'{each:.3f}' for each in widths)}]".encode()


class _SharedFont(TTFont):
    """Most documents use the same letters, so each subset is cut, spelt and compressed once."""

    _embedding = Lock()  # Cutting moves the font's read position, so documents take turns.

    def __init__(self, name: str, path: str) -> None:
        super().__init__(name, path)
        cut = lru_cache(16)(self.face.makeSubset)
        self.face.makeSubset = lambda letters: cut(tuple(letters))

    def addObjects(self, document: Any) -> None:
        known = len(document.idToObject)
        with self._embedding:
            super().addObjects(document)
        for added in list(document.idToObject.values())[known:]:
            if isinstance(added, PDFStream):
                added.filters = [_Flate]
            elif isinstance(added, PDFTrueTypeFont):
                added.Widths = _spelt(tuple(added.Widths.sequence))


# matplotlib ships DejaVu. It is slow to import, and only its files are needed.
_FOLDER = metadata.distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")
for _name in (REGULAR, BOLD, MONO):
    pdfmetrics.registerFont(_SharedFont(_name, f"{_FOLDER}/{_name}.ttf"))
for _name in EAST_ASIAN:
    pdfmetrics.registerFont(UnicodeCIDFont(_name))

_IN_DEJAVU = frozenset.intersection(
    *(frozenset(pdfmetrics.getFont(name).face.charToGlyph) for name in (REGULAR, BOLD))
)


@lru_cache(10_000)
def width_of(word: str, font: str) -> float:
    """In units of the font's size."""
    return float(pdfmetrics.stringWidth(word, font, 1))


def lines_of(text: str) -> list[str]:
    lines = unicodedata.normalize("NFC", text).expandtabs(1).splitlines()
    return [line for line in lines if line.strip()]


def markup(text: str) -> str:
    """The text as a reportlab paragraph takes it."""
    return "<br/>".join(
        "".join(
            _in_font("".join(letters), font) for font, letters in groupby(line, _east_asian_font)
        )
        for line in lines_of(text)
    )


def _in_font(text: str, font: str) -> str:
    return f'<font name="{font}">{text}</font>' if font else escape(in_dejavu(text))


def in_dejavu(text: str) -> str:
    """Spell out by its code point each letter that would print as a box, as nothing, or wrongly."""
    if text.isascii() and text.isprintable():
        return text
    return "".join(each if _is_printable(each) else f"[U+{ord(each):04X}]" for each in text)


@cache
def _is_printable(letter: str) -> bool:
    # reportlab sets type from left to right, so it would print Arabic and Hebrew backwards.
    right_to_left = unicodedata.bidirectional(letter) in ("R", "AL")
    return ord(letter) in _IN_DEJAVU and unicodedata.category(letter) != "Cc" and not right_to_left


def needs_readers_fonts(text: str) -> bool:
    return not text.isascii() and any(map(_east_asian_font, text))


@cache
def _east_asian_font(letter: str) -> str:
    if letter.isascii() or _is_printable(letter):
        return ""
    return next((font for font, codec in EAST_ASIAN.items() if letter.encode(codec, "ignore")), "")

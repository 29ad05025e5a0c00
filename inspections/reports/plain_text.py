"""A paragraph in one font. It has no markup to parse, so it is set several times as fast."""

from collections.abc import Iterator
from functools import lru_cache

from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import getFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from inspections.reports.fonts import width_of


class PlainText(Flowable):
    width: float

    def __init__(self, lines: list[str], style: ParagraphStyle) -> None:
        super().__init__()
        self.given, self.style = lines, style
        self.lines: list[str] = []

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        if width != self.width:
            room, font = width / self.style.fontSize, self.style.fontName
            self.lines = [part for line in self.given for part in _broken(line, room, font)]
            self.width, self.height = width, len(self.lines) * self.style.leading
        return self.width, self.height

    def split(self, width: float, height: float) -> list[Flowable]:
        self.wrap(width, height)
        count = int(height / self.style.leading)
        parts = [self.lines[:count], self.lines[count:]] if count > 0 else []
        return [PlainText(lines, self.style) for lines in parts if lines]

    def drawOn(self, canvas: Canvas, x: float, y: float, **alignment: float) -> None:
        """In PDF's own operators (ISO 32000-1, 9.4). A text object spells them slowly."""
        style, document = self.style, canvas._doc
        font, size = getFont(style.fontName), style.fontSize
        colour = "{:.3f} {:.3f} {:.3f}".format(*style.textColor.rgb())
        code = [f"BT {colour} rg {style.leading} TL {x:.2f} {y + self.height - size:.2f} Td"]
        for line in self.lines:
            for subset, letters in font.splitString(line, document):
                name = font.getSubsetInternalName(subset, document)
                code.append(f"{name} {size} Tf <{letters.hex()}> Tj")
            code.append("T*")
        canvas.addLiteral(" ".join([*code, "ET"]))

    def getPlainText(self) -> str:
        return " ".join(self.given)


@lru_cache(2000)  # Labels and stock sentences come again and again.
def _broken(line: str, room: float, font: str) -> tuple[str, ...]:
    """Break at spaces, and within a word only if it is longer than a whole line."""
    lines: list[list[str]] = [[]]
    used, space = 0.0, width_of(" ", font)
    for word in filter(None, line.split(" ")):
        for piece in [word] if width_of(word, font) <= room else _pieces(word, room, font):
            if lines[-1] and used + width_of(piece, font) > room:
                lines.append([])
                used = 0
            lines[-1].append(piece)
            used += width_of(piece, font) + space
    return tuple(map(" ".join, lines))


def _pieces(word: str, room: float, font: str) -> Iterator[str]:
    start, used = 0, 0.0
    for at, letter in enumerate(word):
        if at > start and used + width_of(letter, font) > room:
            yield word[start:at]
            start, used = at, 0
        used += width_of(letter, font)
    yield word[start:]

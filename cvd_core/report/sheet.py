"""An A4 page to write on from the top down. Lengths are points from its top left corner."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

PAGE_WIDTH, PAGE_HEIGHT = 595, 842
LEFT, WIDTH, BOTTOM = 42, 511, 748
"""The margin, the width between the margins, and where the space kept for the foot begins."""
INK, MUTED, RULE = "#1b2733", "#5c6976", "#c5ced6"
FONT, SIZE, LEADING = "DejaVu Sans", 8.0, 1.36


class Sheet:
    def __init__(self) -> None:
        self.figure = Figure((PAGE_WIDTH / 72, PAGE_HEIGHT / 72), dpi=72)
        self.y = 36.0

    def put(self, text: str, x: float, y: float, size: float = SIZE, **style: Any) -> None:
        """One line whose top is at `y`. It is never read as markup."""
        style = {"color": INK, "family": FONT, "size": size, "parse_math": False, **style}
        self.figure.text(x / PAGE_WIDTH, 1 - (y + size) / PAGE_HEIGHT, _printable(text), **style)

    def write(
        self, text: str, size: float = SIZE, x: float = LEFT, width: float = WIDTH, **style: Any
    ) -> None:
        for line in wrap(text, size, width, style.get("weight", "normal")):
            self.put(line, x, self.y, size, **style)
            self.y += size * LEADING
        self.y += 2

    def heading(self, text: str) -> None:
        self.y += 7
        self.write(text, 9.5, weight="bold")
        self.rule()
        self.y += 4

    def rule(self, x: float = LEFT, width: float = WIDTH, color: str = RULE) -> None:
        across, down = [x / PAGE_WIDTH, (x + width) / PAGE_WIDTH], [1 - self.y / PAGE_HEIGHT] * 2
        self.figure.add_artist(Line2D(across, down, color=color, linewidth=0.6))

    def axes(self, x: float, width: float, height: float) -> Axes:
        """Bare axes that hang from the current line."""
        bottom = 1 - (self.y + height) / PAGE_HEIGHT
        axes = self.figure.add_axes((x / PAGE_WIDTH, bottom, width / PAGE_WIDTH, height / PAGE_HEIGHT))
        axes.set_axis_off()
        return axes

    def fit(self, items: Sequence[str], bottom: float = BOTTOM) -> None:
        """Write a list above `bottom`: smaller and run together if need be, and saying what is left out."""

        def fits(paragraphs: Sequence[str], size: float) -> bool:
            return self.y + sum(len(wrap(p, size, WIDTH)) * size * LEADING + 2 for p in paragraphs) <= bottom

        paragraphs, size = next((layout for layout in _layouts(items) if fits(*layout)), ([_more(items)], 6))
        for paragraph in paragraphs:
            self.write(paragraph, size)


def _layouts(items: Sequence[str]) -> Iterator[tuple[list[str], float]]:
    bullets = [f"• {item}" for item in items]
    yield bullets, SIZE
    yield bullets, 7
    for kept in range(min(len(items), 80), 0, -1):
        yield [" ".join([*bullets[:kept], _more(items[kept:])])], 6


def _more(left_out: Sequence[str]) -> str:
    return f"{len(left_out)} more do not fit here: see the dashboard." if left_out else ""


def wrap(text: str, size: float, width: float, weight: str = "normal") -> list[str]:
    """Break at spaces, and inside a word only if it is longer than a line."""
    lines, line, used = [], "", 0.0
    for letter in _printable(text):
        line, used = line + letter, used + _advance(letter, weight) * size
        if used > width:
            done, _, line = line.rpartition(" ") if " " in line else (line[:-1], "", letter)
            lines.append(done)
            used = sum(_advance(rest, weight) for rest in line) * size
    return [*lines, line]


def clip(text: str, size: float, width: float, weight: str = "normal") -> str:
    first, *rest = wrap(text.replace(" ", "\N{NO-BREAK SPACE}"), size, width - size, weight)
    return first.replace("\N{NO-BREAK SPACE}", " ") + "…" * bool(rest)


def _printable(text: str) -> str:
    """A letter that the font lacks is spelt as its code point, so that two names never print alike."""
    return "".join(map(_printable_letter, text))


@cache
def _printable_letter(letter: str) -> str:
    if unicodedata.category(letter) in ("Cc", "Cf", "Zl", "Zp"):
        return " "
    has_glyph = get_font(findfont(FontProperties(family=FONT, weight="bold"))).get_char_index(ord(letter))
    return letter if has_glyph else f"[U+{ord(letter):04X}]"


@cache
def _advance(letter: str, weight: str) -> float:
    font = FontProperties(family=FONT, weight=weight, size=100)
    padded, pad = (
        text_to_path.get_text_width_height_descent(t, font, False)[0] for t in (f"|{letter}|", "||")
    )
    return (padded - pad) / 100

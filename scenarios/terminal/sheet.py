"""Paragraphs and tables for people, in which users' text is only ever text."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from ..shared.words import visible
from .output import results

Piece = str | tuple[str, str]
"""Some text, or some text and its style."""
_NARROWEST, _WIDEST_PROSE = 40, 110


def console(*, stderr: bool = False) -> Console:
    """Users' text is never taken for markup."""
    file = sys.stderr if stderr else results()
    return Console(file=file, markup=False, highlight=False, emoji=False)


def padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def wrapped(text: str, width: int) -> list[str]:
    """Lines that fit, counting wide letters twice. A path stays whole, to be clicked or copied."""
    lines = [""]
    for word in filter(None, re.split("[ \t\r\n]", text)):
        word = visible(word)
        if lines[-1] and cell_len(lines[-1]) + 1 + cell_len(word) <= width:
            lines[-1] += f" {word}"
            continue
        is_place = re.search(r"\.\w+(:\d+)?\W*$", word) and word.isascii()
        parts = [word] if is_place or cell_len(word) <= width else chop_cells(word, width)
        lines = [*(lines if lines[-1] else lines[:-1]), *parts]
    return lines


class Sheet:
    """Gathers a command's output, and shows it at the end of a `with` block."""

    def __init__(self) -> None:
        self._console = console()
        self._segments: list[Segment] = []
        self.width = max(_NARROWEST, self._console.width)

    def __enter__(self) -> "Sheet":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if not failure:
            self._console.print(Segments(self._segments), end="", crop=False)

    def line(self, *pieces: Piece) -> None:
        """One line, as it is."""
        styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
        while styled and not styled[-1][0].strip():
            styled.pop()
        for index, (text, style) in enumerate(styled, 1):
            text = visible(text.rstrip(" ") if index == len(styled) else text)
            self._segments.append(Segment(text, Style.parse(style) if style else None))
        self._segments.append(Segment.line())

    def say(self, text: str, style: str = "", *, lead: Piece = "", hang: Piece = "") -> None:
        """A paragraph, which hangs from `lead`. Its later lines have `hang`, or spaces."""
        indent = cell_len(lead if isinstance(lead, str) else lead[0])
        for index, part in enumerate(wrapped(text, min(self.width, _WIDEST_PROSE) - indent)):
            self.line((hang or " " * indent) if index else lead, (part, style))

    def gap(self) -> None:
        if self._segments:
            self.line()

    def heading(self, text: str) -> None:
        self.gap()
        self.say(text, "bold")

    def fields(self, pairs: Iterable[tuple[str, str]], indent: str = "") -> None:
        shown = [(visible(key), value) for key, value in pairs if value]
        width = min(self.width // 3, max((cell_len(key) for key, _ in shown), default=0))
        for key, value in shown:
            self.say(value, lead=(f"{indent}{padded(key, width)}  ", "dim"))

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        """A column with nothing in it is left out, and the widest are wrapped to fit."""
        columns = [(name, *cells) for name, *cells in zip(headings, *rows, strict=True)]
        columns = [column for column in columns if any(column[1:])]
        widths = [max(cell_len(visible(cell)) for cell in column) for column in columns]
        widths = [min(width, self.width) for width in widths]
        while sum(widths) + 2 * (len(widths) - 1) > self.width and max(widths) > 4:
            widths[widths.index(max(widths))] -= 1
        for index, row in enumerate(zip(*columns, strict=True)):
            for line in _side_by_side(row, widths):
                self.line((line, "" if index else "bold"))


def _side_by_side(cells: Sequence[str], widths: Sequence[int]) -> Iterator[str]:
    blocks = list(map(wrapped, cells, widths))
    for depth in range(max(map(len, blocks))):
        parts = ("".join(block[depth : depth + 1]) for block in blocks)
        yield "  ".join(map(padded, parts, widths))

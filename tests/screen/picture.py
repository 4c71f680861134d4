"""Draws the README's picture of the dashboard, from the real program on a kept recording.

Usage: PYTHONPATH=tests python3 tests/screen/picture.py > docs/dashboard.svg
"""

import re
import tempfile
from contextlib import closing
from html import escape
from pathlib import Path

from support import TRACES
from terminal import Terminal

COLUMNS, LINES, CELL_WIDTH, CELL_HEIGHT, MARGIN = 100, 30, 8.4, 18, 12
TRACE = TRACES / "cpython-profile.mp"
PAPER, INK = "#1c1e26", "#d8dae0"


def colour(number):
    """Of the cube of 216 colours, which is all that the dashboard uses."""
    levels = [(number - 16) // 6**power % 6 for power in (2, 1, 0)]
    return "#" + "".join(f"{55 + 40 * level if level else 0:02x}" for level in levels)


def restyled(style, codes):
    codes = [int(code or 0) for code in codes.split(";")]
    while codes:
        code = codes.pop(0)
        if code == 38:
            style, codes = {**style, "colour": colour(codes[1])}, codes[2:]
        elif code == 39:
            style = {**style, "colour": INK}
        else:
            style = {**style, code: True} if code else {"colour": INK}
    return style


def shapes(text, style, column, line):
    x, y = MARGIN + column * CELL_WIDTH, MARGIN + line * CELL_HEIGHT
    fill = style["colour"]
    if style.get(7):
        yield (f'<rect x="{x:.1f}" y="{y}" width="{len(text) * CELL_WIDTH:.1f}" '
               f'height="{CELL_HEIGHT}" fill="{fill}"/>')
        fill = PAPER
    weight = ' font-weight="bold"' * bool(style.get(1)) + ' opacity=".6"' * bool(style.get(2))
    # Fonts differ in width, so each word is pinned to its columns.
    for word in re.finditer(r"\S+( \S+)*", text):
        yield (f'<text x="{x + word.start() * CELL_WIDTH:.1f}" y="{y + 14}" fill="{fill}"{weight} '
               f'textLength="{len(word[0]) * CELL_WIDTH:.1f}">{escape(word[0])}</text>')


def picture(screen):
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    yield (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
           f'width="{width}" font-family="DejaVu Sans Mono, Menlo, monospace" font-size="14">')
    yield f'<rect width="100%" height="100%" rx="6" fill="{PAPER}"/>'
    style = {"colour": INK}
    for line, content in enumerate(screen.splitlines()):
        column = 0
        for codes, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", content):
            style = style if text else restyled(style, codes)
            yield from shapes(text, style, column, line) if text else ()
            column += len(text)
    yield "</svg>"


def drawn(terminal):
    terminal.open(
        "--source-root", TRACES, TRACE, size=(COLUMNS, LINES),
        before="TERM=tmux-256color")
    terminal.sees(r"Findings[\s\S]*Enter go there")
    return "\n".join(picture(terminal.screen("-e", "-N")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Terminal(Path(folder))) as opened:
        print(drawn(opened))

"""Draws a terminal's screen as SVG. Each word is placed on its cell, so columns align in any monospace font."""

import re
from html import escape

from rich.cells import cell_len
from rich.color import blend_rgb
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE, MARGIN = 8.4, 19, 14, 14, 16
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
THEME = TerminalTheme(
    (22, 24, 29),
    (220, 223, 228),
    [(40, 44, 52), (224, 108, 117), (152, 195, 121), (229, 192, 123),
     (97, 175, 239), (198, 120, 221), (86, 182, 194), (220, 223, 228)],
)  # fmt: skip
# Fonts' own line characters leave gaps between rows.
PIECES = re.compile(r"─+|│|[!-~]+|\S")


def draw(screen, columns):
    """`screen` has the escape sequences for its colours."""
    lines, console, shapes = Text.from_ansi(screen.rstrip("\n")).split("\n", allow_blank=True), Console(), []
    for row, line in enumerate(lines):
        column = 0
        for segment in line.render(console):
            shapes += _shapes(segment.text, segment.style or console.get_style("none"), column, row)
            column += cell_len(segment.text)
    width, height = round(columns * CELL_WIDTH) + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">',
        f'<rect width="100%" height="100%" rx="8" fill="{THEME.background_color.hex}"/>',
        f'<g transform="translate({MARGIN} {MARGIN})" font-family="{FONTS}" font-size="{FONT_SIZE}">',
        *shapes,
        "</g></svg>\n",
    ])  # fmt: skip


def _colours(style):
    ink = style.color.get_truecolor(THEME) if style.color else THEME.foreground_color
    paper = style.bgcolor.get_truecolor(THEME, foreground=False) if style.bgcolor else THEME.background_color
    if style.reverse:
        ink, paper = paper, ink
    return blend_rgb(ink, paper, 0.35) if style.dim else ink, paper


def _shapes(text, style, column, row):
    def box(x, y, width, height, colour):
        return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height}" fill="{colour.hex}"/>'

    (ink, paper), top = _colours(style), row * CELL_HEIGHT
    if paper != THEME.background_color:
        yield box(column * CELL_WIDTH, top, cell_len(text) * CELL_WIDTH, CELL_HEIGHT, paper)
    for piece in PIECES.finditer(text):
        x, width = (column + cell_len(text[: piece.start()])) * CELL_WIDTH, cell_len(piece[0]) * CELL_WIDTH
        if piece[0] == "│":
            yield box(x + CELL_WIDTH / 2, top, 1, CELL_HEIGHT, ink)
        elif piece[0].startswith("─"):
            yield box(x, top + CELL_HEIGHT // 2, width, 1, ink)
        else:
            extras = f' textLength="{width:g}"' * (len(piece[0]) > 1) + ' font-weight="bold"' * bool(style.bold)
            yield f'<text x="{x:g}" y="{top + BASELINE}" fill="{ink.hex}"{extras}>{escape(piece[0])}</text>'

"""Writes a part's tables, and the chart, into docs/."""

import re
from pathlib import Path

from report import Pair, cell

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLOURS = {"tracer": "#0b6bcb", "LTTng": "#9aa5b1"}
LEFT, WIDEST, ROW = 220, 440, 30


def write_tables(part: str, lines: list[str]) -> None:
    page = DOCS / "performance.md"
    tables = re.sub(" +", " ", "\n".join(lines))
    place = re.compile(f"(<!-- {part} -->).*?(<!-- end -->)", re.S)
    page.write_text(place.sub(lambda old: f"{old[1]}\n{tables}\n\n{old[2]}", page.read_text()))


def draw_chart(bars: list[tuple[str, Pair]]) -> None:
    scale = WIDEST / max(max(pair) for _, pair in bars)
    shapes = ['<text x="8" y="18" font-weight="bold">CPU for each record (ns)</text>']
    for index, (name, colour) in enumerate(COLOURS.items()):
        x = LEFT + 80 * index
        shapes.append(f'<rect x="{x}" y="8" width="11" height="11" fill="{colour}"/>')
        shapes.append(f'<text x="{x + 15}" y="18">{name}</text>')
    for row, (title, pair) in enumerate(bars, 1):
        shapes.append(f'<text x="{LEFT - 8}" y="{row * ROW + 16}" text-anchor="end">{title}</text>')
        for index, (value, colour) in enumerate(zip(pair, COLOURS.values())):
            y, width = row * ROW + 12 * index, round(value * scale)
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="11" fill="{colour}"/>')
            shapes.append(f'<text x="{LEFT + width + 4}" y="{y + 10}">{cell(value)}</text>')
    size = f'width="{LEFT + WIDEST + 50}" height="{(len(bars) + 1) * ROW + 4}"'
    (DOCS / "performance.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">\n'
        f'<rect {size} fill="white"/>\n' + "\n".join(shapes) + "\n</svg>\n"
    )

"""Highlights spans of a text in HTML, for the report, `--to html` and Jupyter."""

import heapq
import zlib
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

STYLE = """\
.vnner { white-space: pre-wrap; overflow-wrap: anywhere; line-height: 2; }
.vnner mark { padding: .15em .3em; border-radius: .3em; color: inherit;
  background: hsl(var(--hue) 85% 55% / .25); box-decoration-break: clone; }
.vnner mark small { margin-left: .45em; font-size: .7em; font-weight: 600; opacity: .75;
  user-select: none; unicode-bidi: isolate; }
"""


class Mark(NamedTuple):
    """A mark is a span to highlight. Its label gives its colour, unless `css_class` sets one."""

    start: int
    end: int
    label: str
    score: float | None = None
    css_class: str = ""


def highlight(text: str, marks: Iterable[Mark]) -> str:
    """Renders `text` as a paragraph. Marks may nest, and one that crosses another is split."""
    parts = ['<p class="vnner">']
    position = 0
    open_marks: list[Mark] = []

    def advance_to(offset: int) -> None:
        nonlocal position
        while open_marks and open_marks[-1].end <= offset:
            mark = open_marks.pop()
            parts.append(escape(text[position : mark.end]))
            parts.append(f"<small>{escape(mark.label)}</small></mark>")
            position = mark.end
        parts.append(escape(text[position:offset]))
        position = offset

    # Outer marks come first. The index breaks ties, because scores of None cannot be compared.
    waiting = sorted((mark.start, -mark.end, index, mark) for index, mark in enumerate(marks))
    while waiting:
        start, order, index, mark = heapq.heappop(waiting)
        advance_to(start)
        if open_marks and (edge := open_marks[-1].end) < mark.end:
            heapq.heappush(waiting, (edge, order, index, mark))
            mark = mark._replace(end=edge)
        parts.append(_opening_tag(mark))
        open_marks.append(mark)
    advance_to(len(text))
    return "".join(parts) + "</p>"


def highlight_entities(
    text: str, entities: Iterable[tuple[int, int, str, str, float | None]]
) -> str:
    marks = (Mark(start, end, label, score) for start, end, label, _, score in entities)
    return highlight(text, marks)


def _opening_tag(mark: Mark) -> str:
    hue = zlib.crc32(mark.label.encode(errors="replace")) % 360
    css_class = f' class="{escape(mark.css_class)}"' if mark.css_class else ""
    title = "" if mark.score is None else f' title="score {mark.score:.2f}"'
    return f'<mark{css_class} style="--hue:{hue}"{title}>'

"""Draws the plots of the docs, as SVG."""

import math

_COLOURS = ("#777777", "#0b6bcb")


def line_plot(curves: dict[str, dict[int, float]], x_title: str, y_title: str) -> str:
    """Plots scores up to 100 against counts on a log scale."""
    counts = sorted({count for curve in curves.values() for count in curve})
    ticks = next(iter(curves.values()))  # The other curve's may be too near them to read.
    lowest = int(min(min(curve.values()) for curve in curves.values()) // 10 * 10)

    def x(count: int) -> int:
        return round(90 + 320 * math.log(count / counts[0], counts[-1] / counts[0]))

    def y(score: float) -> int:
        return round(260 - 240 * (score - lowest) / (100 - lowest))

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 310" width="560" '
        'font-family="sans-serif" font-size="13" text-anchor="middle">',
        '<rect width="560" height="310" fill="white"/>',
        f'<text x="250" y="300">{x_title}</text>',
        f'<text transform="translate(18 140) rotate(-90)">{y_title}</text>',
        *(f'<text x="{x(count)}" y="278">{count}</text>' for count in ticks),
    ]
    for tick in range(lowest, 101, 10):
        parts.append(f'<path d="M60 {y(tick)}H420" stroke="#e4e4e4"/>')
        parts.append(f'<text x="42" y="{y(tick) + 4}">{tick}</text>')
    for (name, curve), colour, side in zip(curves.items(), _COLOURS, (1, -1), strict=True):
        points = " ".join(f"{x(count)},{y(score)}" for count, score in curve.items())
        parts.append(f'<g fill="{colour}">')
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        for count, score in curve.items():
            parts.append(f'<circle cx="{x(count)}" cy="{y(score)}" r="3.5"/>')
            parts.append(f'<text x="{x(count)}" y="{y(score) + 4 + 14 * side}">{score:.1f}</text>')
        parts.append(f'<text x="490" y="{y(curve[max(curve)]) + 4 + 7 * side}">{name}</text></g>')
    return "\n".join([*parts, "</svg>\n"])

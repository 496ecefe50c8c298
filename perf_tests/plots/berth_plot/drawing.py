"""What the plots share: panels, labels, colours, and lines with gaps."""

from __future__ import annotations

import math
from typing import Iterable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .results import PlotError, Row

MAX_PANELS = 24
MAX_LINES = 21
MAX_ROWS = 5000

# Okabe and Ito's colours, which colour-blind readers can tell apart. Markers differ too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")


def plain(text: str) -> str:
    """Text that matplotlib shows as it is: no mathematics, and no legend entry that hides."""
    text = "".join(c if c.isprintable() else "?" for c in text)
    if len(text) > 90:
        text = f"{text[:44]}...{text[-43:]}"
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def _exponent(value: float) -> int | None:
    exponent = round(math.log2(value))
    return exponent if value == 2.0**exponent else None


def as_density(value: float) -> str:
    exponent = _exponent(value)
    return f"1/{2 ** -exponent}" if exponent and exponent < 0 else f"{value:.3g}"


def as_sizes(sizes: Sequence[float]) -> list[str]:
    """All as powers of two, if they are such and some are long."""
    exponents = [_exponent(size) for size in sizes]
    if None not in exponents and max(sizes) > 10_000:
        return [f"2^{exponent}" for exponent in exponents]
    return [f"{size:g}" if size < 1e6 else f"{size:.3g}" for size in sizes]


def check_count(count: int, most: int, what: str) -> None:
    if count > most:
        raise PlotError(f"{count} {what} exceed the limit of {most}; choose some with --filter")


def panels(titles: Sequence[str], rows: Sequence[Row], heading: str) -> tuple[Figure, list[Axes]]:
    check_count(len(titles), MAX_PANELS, "panels")
    check_count(len(rows), MAX_ROWS, "rows")
    columns = 2 if len(titles) == 4 else min(len(titles), 3)
    lines = math.ceil(len(titles) / columns)
    figure = Figure(figsize=(max(4.4 * columns, 6), 3.4 * lines + 0.5), constrained_layout=True)
    devices = "; ".join(dict.fromkeys(row.device for row in rows if row.device))
    figure.suptitle(f"{heading}\n{plain(devices)}".strip(), fontsize=11)
    made = [figure.add_subplot(lines, columns, i + 1) for i in range(len(titles))]
    for axes, title in zip(made, titles):
        axes.set_title(plain(title), fontsize=10)
    return figure, made


def styles(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """A name looks the same in every panel."""
    distinct = list(dict.fromkeys(names))
    check_count(len(distinct), MAX_LINES, "lines")
    return {
        name: {"color": COLOURS[i % len(COLOURS)], "marker": MARKERS[i % len(MARKERS)]}
        for i, name in enumerate(distinct)
    }


def with_gaps(name: str, missing: Sequence[Row]) -> str:
    """A legend's entry, which says why points are missing."""
    counts: dict[str, int] = {}
    for row in missing:
        why = "unusable" if row.status == "ok" else row.status
        counts[why] = counts.get(why, 0) + 1
    gaps = ", ".join(f"{count} {why}" for why, count in counts.items())
    return plain(f"{name} ({gaps})" if gaps else name)


def milliseconds(row: Row | None) -> tuple[float, float, float] | None:
    time = row.time if row else None
    return (1e3 * time.median, 1e3 * time.lower, 1e3 * time.upper) if time else None


def draw_line(
    axes: Axes,
    points: Sequence[tuple[float, tuple[float, float, float] | None]],
    label: str,
    style: dict[str, str],
) -> None:
    """Each point has a value and its two bounds. The line breaks at one that has none."""
    xs = [x for x, _ in points]
    values, lowers, uppers = zip(*(span or (math.nan,) * 3 for _, span in points))
    # A lone point is a ring, which does not hide under a line's point at the same place.
    size, fill = (4, "full") if len(xs) > 1 else (9, "none")
    axes.plot(xs, values, label=label, linewidth=1.3, markersize=size, fillstyle=fill, **style)
    for x, lower, upper in zip(xs, lowers, uppers):
        if lower < upper:
            axes.plot([x, x], [lower, upper], color=style["color"], marker="_", linewidth=0.8)


def finish(axes: Axes, x_label: str, y_label: str) -> None:
    axes.set_xlabel(x_label)
    axes.set_ylabel(y_label)
    axes.grid(alpha=0.25)
    axes.legend(fontsize=8)

"""The fastest spread method over the grid's size and the points' density."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from . import drawing
from .results import PlotError, Row, grouped

METHODS = ("Atomic", "SortedAtomic", "Subproblem", "OutputDriven", "BlockGather")
MAX_SIDE = 30
HATCH = "///"
# From Paul Tol's light scheme, which is for labelled cells and colour-blind readers.
TINTS = ("#77AADD", "#EE8866", "#FFAABB", "#EEDD88", "#44BB99", "#99DDFF", "#DDDDDD")


@dataclass(frozen=True)
class Winner:
    method: str
    clear: bool  # Its interval lies below that of every other method that has a time.
    auto: float | None  # Auto's time over the winner's.


def winner_of(rows: Sequence[Row]) -> Winner | None:
    timed = [(row.time, row.implementation) for row in rows if row.time]
    methods = sorted((e for e in timed if e[1].startswith("berth/")), key=lambda e: e[0].median)
    if not methods:
        return None
    best, name = methods[0]
    clear = all(best.confident and t.confident and best.upper < t.lower for t, _ in methods[1:])
    auto = next((time.median / best.median for time, each in timed if each == "berth"), None)
    return Winner(name.partition("/")[2], clear, auto)


def _tint(methods: list[str], method: str) -> str:
    return TINTS[methods.index(method) % len(TINTS)]


def _initials(method: str) -> str:
    return drawing.plain("".join(filter(str.isupper, method))[:3] or method[:3])


def _draw(axes: Axes, rows: list[Row], methods: list[str]) -> set[str]:
    """Returns the methods that won somewhere."""
    sizes = sorted({row.size or 0 for row in rows})
    densities = sorted({row.density or 0 for row in rows})
    drawing.check_count(max(len(sizes), len(densities)), MAX_SIDE, "sizes or densities")
    won = set()
    for (size, density), cell in grouped(rows, lambda r: (r.size or 0, r.density or 0)).items():
        x, y = sizes.index(size), densities.index(density)
        winner = winner_of(cell)
        if winner is None:
            continue
        won.add(winner.method)
        tint = _tint(methods, winner.method)
        hatch = None if winner.clear else HATCH
        corner = (x - 0.5, y - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, hatch=hatch, fc=tint, ec="0.4", linewidth=0.4))
        behind = f"\n{winner.auto:.3g}" if winner.auto and winner.auto > 1.1 else ""
        backing = {"facecolor": tint, "linewidth": 0, "pad": 1}
        axes.text(x, y, _initials(winner.method) + behind, ha="center", va="center", bbox=backing)
    axes.set_xticks(range(len(sizes)))
    axes.set_xticklabels(drawing.as_sizes(sizes))
    axes.set_yticks(range(len(densities)))
    axes.set_yticklabels([drawing.as_density(density) for density in densities])
    axes.set(xlim=(-0.5, len(sizes) - 0.5), ylim=(-0.5, len(densities) - 0.5))
    axes.set(xlabel="nodes", ylabel="points per node")
    return won


def plot(rows: Sequence[Row]) -> Figure:
    shown = [row for row in rows if row.series and row.size and row.density]
    names = [r.implementation.partition("/")[2] for r in shown if r.implementation[:6] == "berth/"]
    if not names:
        raise PlotError("no method has a size and a density; use berth-bench spread --filter map/")
    methods = list(dict.fromkeys([*METHODS, *names]))
    drawing.check_count(len(methods), drawing.MAX_LINES, "methods")
    series = grouped(shown, lambda row: row.named(row.series))
    figure, panels = drawing.panels(list(series), shown, "The fastest spread method")
    won: set[str] = set()
    for axes, members in zip(panels, series.values()):
        won |= _draw(axes, members, methods)
    keys = [
        Patch(facecolor=_tint(methods, each), label=f"{_initials(each)}: {drawing.plain(each)}")
        for each in methods
        if each in won
    ]
    keys += [
        Patch(facecolor="white", edgecolor="0.4", hatch=HATCH, label="cannot tell"),
        Patch(facecolor="white", edgecolor="0.4", label="no time"),
        Patch(facecolor="none", label="a number is Auto's\ntime over the best,\nwhere above 1.1"),
    ]
    last = panels[1 if len(panels) == 4 else min(len(panels), 3) - 1]
    last.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, frameon=False)
    return figure

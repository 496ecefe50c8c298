"""Time against occupancy: a panel for each case that was run with occupancy hints."""

from __future__ import annotations

from typing import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import drawing
from .results import PlotError, Row, grouped


def _hinted(row: Row) -> bool:
    return "occupancy=" in row.implementation and row.occupancy is not None


def _line_of(row: Row) -> str:
    if _hinted(row):
        return row.named("with a hint")
    return row.named("no hint" if row.implementation == "berth" else row.implementation)


def _draw(axes: Axes, name: str, rows: list[Row], style: dict[str, str]) -> None:
    label = drawing.with_gaps(name, [row for row in rows if row.time is None])
    placed = sorted((row for row in rows if row.occupancy), key=lambda row: row.occupancy or 0)
    level = drawing.milliseconds(rows[0])
    if placed:
        points = [(row.occupancy or 0, drawing.milliseconds(row)) for row in placed]
        drawing.draw_line(axes, points, label, style)
    elif level:  # A peer, whose occupancy is unknown.
        axes.axhline(level[0], label=label, color=style["color"], linestyle="--", linewidth=1.3)
        axes.axhspan(level[1], level[2], color=style["color"], alpha=0.2, linewidth=0)
    else:
        axes.plot([], [], label=label, color=style["color"], linestyle="--")


def plot(rows: Sequence[Row]) -> Figure:
    swept = {row.case for row in rows if _hinted(row)}
    shown = [
        row
        for row in rows
        if row.case in swept and (_hinted(row) or not row.implementation.startswith("berth/"))
    ]
    if not shown:
        raise PlotError("no row has an occupancy hint; berth-bench bvh on a GPU writes such rows")
    cases = grouped(shown, lambda row: row.case)
    styles = drawing.styles(_line_of(row) for row in sorted(shown, key=_hinted, reverse=True))
    figure, panels = drawing.panels(list(cases), shown, "Time against occupancy")
    for axes, members in zip(panels, cases.values()):
        for name, line in grouped(members, _line_of).items():
            _draw(axes, name, line, styles[name])
        axes.set_xlim(0, 105)
        axes.set_ylim(0, 1.08e3 * max((r.time.upper for r in members if r.time), default=1e-3))
        drawing.finish(axes, "planned occupancy, %", "ms")
    return figure

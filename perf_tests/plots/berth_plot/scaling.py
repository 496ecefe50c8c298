"""Time against threads: a panel for each series, and a line for each implementation."""

from __future__ import annotations

from typing import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator, StrMethodFormatter

from . import drawing
from .results import PlotError, Row, grouped


def _draw_perfect(axes: Axes, rows: list[Row], counts: list[float]) -> None:
    """What Berth's time on one thread would become if each thread gave its full share."""
    for row in rows:
        if row.implementation == "berth" and row.threads == 1 and row.time and len(counts) > 1:
            times = [1e3 * row.time.median / count for count in counts]
            axes.plot(counts, times, label="perfect scaling", color="0.5", linestyle=":", zorder=1)
            return


def _scale(axes: Axes, rows: list[Row], counts: list[float]) -> None:
    """Both axes are logarithmic, so that perfect scaling is a straight line."""
    axes.set_xlim(counts[0] / 1.2, counts[-1] * 1.2)
    axes.set_xscale("log")
    axes.set_xticks(counts)
    axes.set_xticklabels([f"{count:g}" for count in counts])
    axes.xaxis.set_minor_locator(NullLocator())
    if any(row.time for row in rows):
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.yaxis.set_minor_formatter(NullFormatter())


def plot(rows: Sequence[Row]) -> Figure:
    shown = [row for row in rows if row.series and row.threads]
    if not shown:
        raise PlotError("no row has threads; berth-bench histogram on the host writes such rows")
    series = grouped(shown, lambda row: row.series)
    styles = drawing.styles(row.named(row.implementation) for row in shown)
    figure, panels = drawing.panels(list(series), shown, "Time against threads")
    for axes, members in zip(panels, series.values()):
        counts = sorted({row.threads or 0 for row in members})
        for name, line in grouped(members, lambda row: row.named(row.implementation)).items():
            by_threads = {row.threads: row for row in line}
            points = [(count, drawing.milliseconds(by_threads.get(count))) for count in counts]
            label = drawing.with_gaps(name, [row for row in line if row.time is None])
            drawing.draw_line(axes, points, label, styles[name])
        _draw_perfect(axes, members, counts)
        _scale(axes, members, counts)
        drawing.finish(axes, "threads", "ms")
    return figure

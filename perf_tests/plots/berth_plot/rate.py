"""Rate against size: a panel for each series, and a line for each implementation."""

from __future__ import annotations

from typing import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from . import drawing
from .results import RATES, PlotError, Row, grouped


def _panel_of(row: Row) -> str:
    return row.series + (f", density {drawing.as_density(row.density)}" if row.density else "")


def _line_of(row: Row) -> str:
    return row.named(row.implementation)


def _span(row: Row | None, unit: str) -> tuple[float, float, float] | None:
    if row is None or row.time is None or unit not in row.rates:
        return None
    rate, time = row.rates[unit], row.time
    return rate, rate * time.median / time.upper, rate * time.median / time.lower


def _draw(axes: Axes, rows: list[Row], styles: dict[str, dict[str, str]]) -> None:
    unit = next((unit for unit in RATES.values() if any(unit in row.rates for row in rows)), "")
    # Every line has a place for every case, so that none is drawn across one that it lacks.
    places = sorted({(row.size or 0, row.case) for row in rows})
    for name, line in grouped(rows, _line_of).items():
        by_case = {row.case: row for row in line}
        points = [(size, _span(by_case.get(case), unit)) for size, case in places]
        missing = [row for row in line if _span(row, unit) is None]
        drawing.draw_line(axes, points, drawing.with_gaps(name, missing), styles[name])

    sizes = sorted({size for size, _ in places})
    axes.set_xlim(sizes[0] / 1.5, sizes[-1] * 1.5)
    axes.set_xscale("log")
    ticks = sizes[:1]
    for size in sizes[1:]:  # Far enough apart to be read.
        if size / ticks[-1] > (sizes[-1] / sizes[0]) ** (1 / 9):
            ticks.append(size)
    axes.set_xticks(ticks)
    axes.set_xticklabels(drawing.as_sizes(ticks))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_ylim(0, 1.05 * axes.get_ylim()[1])
    drawing.finish(axes, "size", unit)


def plot(rows: Sequence[Row]) -> Figure:
    series = grouped((row for row in rows if row.series and row.size), _panel_of)
    series = {name: members for name, members in series.items() if any(r.rates for r in members)}
    shown = [row for members in series.values() for row in members]
    if not shown:
        raise PlotError("no row has a size and a rate; berth-bench patterns writes such rows")
    styles = drawing.styles(map(_line_of, shown))
    figure, panels = drawing.panels(list(series), shown, "Rate against size")
    for axes, members in zip(panels, series.values()):
        _draw(axes, members, styles)
    return figure

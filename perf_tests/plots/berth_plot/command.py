"""The command line of berth-plot."""

from __future__ import annotations

import argparse
import io
import os
import sys
from typing import Sequence

from .results import PlotError, Row, read

FORMATS = ("png", "svg", "pdf")


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("berth-plot", description="Plots the JSON of berth-bench.")
    parser.add_argument(
        "plot",
        choices=("occupancy", "rate", "map", "scaling"),
        help="time against occupancy, rate against size, the fastest spread method, "
        "or time against threads",
    )
    parser.add_argument("files", nargs="+", metavar="FILE", help="from berth-bench --json")
    parser.add_argument("-o", "--output", required=True, help="a .png, .svg or .pdf file to write")
    parser.add_argument(
        "--filter",
        action="append",
        metavar="TEXT",
        help="draw only the cases whose name contains this text; it can be repeated",
    )
    parser.add_argument(
        "--without",
        action="append",
        default=[],
        metavar="TEXT",
        help="leave out the implementations whose name contains this text; it can be repeated",
    )
    arguments = parser.parse_args(argv)
    arguments.format = os.path.splitext(arguments.output)[1][1:].lower()
    if arguments.format not in FORMATS:
        parser.error(f"--output must end in .png, .svg or .pdf, but is '{arguments.output}'")
    return arguments


def _chosen_rows(arguments: argparse.Namespace) -> list[Row]:
    files = list(dict.fromkeys(arguments.files))
    rows = [row for path in files for row in read(path, path if len(files) > 1 else "")]
    chosen = [
        row
        for row in rows
        if any(text in row.case for text in arguments.filter or [""])
        and not any(text in row.implementation for text in arguments.without)
    ]
    if rows and not chosen:
        raise PlotError("--filter and --without leave no row")
    return chosen


def render(plot: str, rows: Sequence[Row], file_format: str) -> bytes:
    try:
        import matplotlib.style
    except ImportError:
        raise PlotError(
            f"{sys.executable} has no matplotlib; install it (pip install matplotlib, or Debian's "
            "python3-matplotlib), or run berth-plot with a Python that has it"
        ) from None
    from . import method_map, occupancy, rate, scaling

    draw = {
        "occupancy": occupancy.plot,
        "rate": rate.plot,
        "map": method_map.plot,
        "scaling": scaling.plot,
    }[plot]
    image = io.BytesIO()
    # The user's own settings could send labels through TeX.
    with matplotlib.style.context(["default", {"svg.fonttype": "none", "font.size": 9}]):
        draw(rows).savefig(image, format=file_format, dpi=100)
    return image.getvalue()


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _arguments(argv)
    try:
        # An earlier image stays whole unless there is a new one.
        image = render(arguments.plot, _chosen_rows(arguments), arguments.format)
        try:
            with open(arguments.output, "wb") as file:
                file.write(image)
        except OSError as error:
            raise PlotError(f"cannot write to {arguments.output}: {error.strerror}") from None
    except PlotError as error:
        print(f"berth-plot: {error}", file=sys.stderr)
        return 1
    return 0

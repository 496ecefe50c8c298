"""berth-plot: what its figures hold, and the program as a user runs it."""

from __future__ import annotations

import importlib.util
import json
import math
import os
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path
from typing import Any

if importlib.util.find_spec("matplotlib") is None:
    print(f"skipped: {sys.executable} has no matplotlib")
    sys.exit(77)

from berth_plot import command, method_map, occupancy, rate, results, scaling

PROGRAMS = os.environ["BERTH_TEST_PROGRAMS"]


def timed(case: str, name: str, seconds: float, **more: Any) -> dict[str, Any]:
    row = {"case": case, "implementation": name, "status": "ok", "median_seconds": seconds}
    spread = {"lower_seconds": 0.98 * seconds, "upper_seconds": 1.04 * seconds, "samples": 10}
    return {**row, **spread, "bytes_per_second": 8e9, **more}


def lacking(case: str, name: str, **more: Any) -> dict[str, Any]:
    return {"case": case, "implementation": name, "status": "unsupported", **more}


def file_of(*rows: dict[str, Any]) -> bytes:
    return json.dumps({"format": 1, "device": "GPU", "results": rows}).encode()


def rows_of(*rows: dict[str, Any]) -> list[results.Row]:
    return results.parse(file_of(*rows))


def lines_of(figure: Any) -> dict[str, list[float | None]]:
    """The values of each line in the first panel's legend. A gap is None."""
    return {
        line.get_label(): [None if math.isnan(y) else round(y, 6) for y in line.get_ydata()]
        for line in figure.axes[0].get_legend_handles_labels()[0]
    }


def cell(size: int, atomic: float, gather: float, **more: Any) -> list[dict[str, Any]]:
    times = {"berth": gather, "berth/Atomic": atomic, "berth/BlockGather": gather}
    facts = {"series": "map/3d", "size": size, "density": 0.5, **more}
    return [timed(f"map/{size}", name, seconds, **facts) for name, seconds in times.items()]


def on_threads(name: str, *seconds: float | None) -> list[dict[str, Any]]:
    """Rows for 1, 2, 4... threads. None is unsupported."""
    rows = []
    for step, each in enumerate(seconds):
        case, facts = f"dense/threads={2**step}", {"series": "dense", "threads": 2**step}
        rows.append(timed(case, name, each, **facts) if each else lacking(case, name, **facts))
    return rows


class Figures(unittest.TestCase):
    def setUp(self) -> None:
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("error", UserWarning)

    def test_a_peer_that_lacks_a_case_leaves_a_gap(self) -> None:
        rows = [timed(f"float/{size}", "berth", 1) for size in (1, 2, 3, 4)]
        rows += [timed("float/1", "cublas", 1), lacking("float/2", "cublas")]
        rows += [timed("float/4", "cublas", 1), lacking("float/1", "never")]
        self.assertEqual(
            lines_of(rate.plot(rows_of(*rows))),
            {
                "berth": [8, 8, 8, 8],
                "cublas (1 unsupported)": [8, None, None, 8],
                "never (1 unsupported)": [None] * 4,
            },
        )

    def test_a_number_that_is_no_time_or_rate_leaves_a_gap(self) -> None:
        for bad in 0, -1, math.inf, math.nan, 1e308, 10**400, None:
            for field in "median_seconds", "bytes_per_second":
                rows = rows_of(timed("a/1", "x", 1), {**timed("a/2", "x", 1), field: bad})
                self.assertEqual(lines_of(rate.plot(rows)), {"x (1 unusable)": [8, None]})

    def test_an_interval_of_times_becomes_one_of_rates(self) -> None:
        line, bar = rate.plot(rows_of(timed("sum/2^20", "berth", 1))).axes[0].lines
        self.assertEqual(list(line.get_xdata()), [2**20])
        self.assertEqual(list(bar.get_ydata()), [8 / 1.04, 8 / 0.98])

    def test_occupancy_has_the_hints_in_order_and_a_peer_as_a_level(self) -> None:
        rows = rows_of(
            timed("radius", "berth", 0.005, occupancy=100),
            timed("radius", "berth/occupancy=75", 0.004, occupancy=75),
            lacking("radius", "berth/occupancy=50", occupancy=50),
            timed("radius", "berth/occupancy=10", 0.009, occupancy=9.4),
            timed("radius", "berth/block=128", 0.001, occupancy=100),
            timed("radius", "arborx", 0.01),
        )
        self.assertEqual(
            lines_of(occupancy.plot(rows)),
            {"no hint": [5], "with a hint (1 unsupported)": [9, None, 4], "arborx": [10, 10]},
        )

    def test_the_map_marks_where_it_cannot_tell(self) -> None:
        rows = cell(1, 1, 2) + cell(2, 1.01, 1) + cell(4, 3, 1) + cell(8, 3, 1, samples=3)
        axes = method_map.plot(rows_of(*rows, *cell(16, 0, math.inf))).axes[0]
        self.assertEqual([text.get_text() for text in axes.texts], ["A\n2", "BG", "BG", "BG"])
        self.assertEqual([bool(p.get_hatch()) for p in axes.patches], [False, True, False, True])
        self.assertEqual(len(axes.get_xticks()), 5)

    def test_scaling_has_the_threads_in_order_and_gaps(self) -> None:
        rows = on_threads("berth", 0.008, 0.005, 0.003)[::-1]
        rows += on_threads("xgboost", 0.01, None, 0.004) + on_threads("berth/owned", 0.02)
        figure = scaling.plot(rows_of(*rows, timed("other", "berth", 1)))
        self.assertEqual(
            lines_of(figure),
            {
                "berth": [8, 5, 3],
                "xgboost (1 unsupported)": [10, None, 4],
                "berth/owned": [20, None, None],
                "perfect scaling": [8, 4, 2],
            },
        )
        (axes,) = figure.axes
        self.assertEqual([label.get_text() for label in axes.get_xticklabels()], ["1", "2", "4"])

    def test_scaling_draws_a_series_that_has_no_time(self) -> None:
        rows = rows_of(*on_threads("berth", None, None))
        self.assertEqual(lines_of(scaling.plot(rows)), {"berth (2 unsupported)": [None, None]})
        self.assertIn(b"2 unsupported", command.render("scaling", rows, "svg"))

    def test_scaling_needs_threads(self) -> None:
        with self.assertRaisesRegex(results.PlotError, "berth-bench histogram"):
            scaling.plot(rows_of(timed("dense", "berth", 1, series="dense")))

    def test_labels_stay_text(self) -> None:
        label = r"$\nosuch$ <b>"
        facts = {"series": label, "occupancy": 50, "size": 4, "density": 1, "threads": 2}
        names = "berth/occupancy=50", "berth/" + label, "_hidden\n\ud800"
        rows = rows_of(*(timed(label, name, 1, **facts) for name in names))
        for plot in "occupancy", "rate", "map", "scaling":
            image = command.render(plot, rows, "svg").decode()
            self.assertIn(r"$\nosuch$ &lt;b&gt;", image)
            self.assertEqual("_hidden??" in image, plot != "map")

    def test_too_many_panels_are_refused(self) -> None:
        with self.assertRaisesRegex(results.PlotError, "limit of 24.*--filter"):
            rate.plot(rows_of(*(timed(f"{i}/1", "berth", 1) for i in range(25))))


class Files(unittest.TestCase):
    def test_encodings_read_the_same(self) -> None:
        clean = file_of(timed("a/1", "berth", 1))
        for encoding in "utf-8-sig", "utf-16", "utf-32":
            self.assertEqual(results.parse(clean.decode().encode(encoding)), results.parse(clean))

    def test_only_an_older_file_takes_its_series_from_the_names(self) -> None:
        older = file_of(timed("float/1023", "berth", 1))
        self.assertEqual(results.parse(older)[0].series, "float")
        self.assertEqual(results.parse(b'{"options": {},' + older[1:])[0].series, "")

    def test_the_released_results_are_read_whole(self) -> None:
        paths = list((Path(__file__).parent.parent / "data/e8f640c").glob("results_*.json"))
        self.assertEqual(len(paths), 4)
        for path in paths:
            stored = json.loads(path.read_bytes())
            rows = results.read(str(path))
            self.assertEqual(len(rows), len(stored["results"]))
            for row, fields in zip(rows, stored["results"]):
                self.assertEqual(row.device, stored["device"])
                for name in "case implementation status series size density threads".split():
                    self.assertEqual(getattr(row, name), fields.get(name), name)
                median, low, high = (fields[f"{n}_seconds"] for n in ("median", "lower", "upper"))
                confident = fields["samples"] >= results.FEWEST_SAMPLES
                self.assertEqual(row.time, results.Time(median, low, high, confident))
                rates = {u: fields[n] / 1e9 for n, u in results.RATES.items() if n in fields}
                self.assertEqual(row.rates, rates)

    def test_a_fault_is_named(self) -> None:
        for contents, message in {
            b"": "empty",
            b'{"format": 1,': "cut short",
            b"\x1f\x8b\x08\xff": "damaged",
            b"[1]": "not the JSON",
            b'{"format": 2}': "format 2.*newer",
            b'{"format": 1, "results": [{}]}': "result 1: it lacks 'case'",
            file_of(timed("a", "b", 1, size="4")): "'size' must be a JSON number",
            file_of(timed("a", "b", 1, status="OK")): "'status' must be one of ok",
            b'{"a":' + b"[" * 16 + b"]" * 16 + b"}": "limit of 16 levels",
            b"[" * 10**6: "limit of 16 levels",
            b" " * (results.MAX_BYTES + 1): "limit of 16 MiB",
        }.items():
            with self.assertRaisesRegex(results.PlotError, message):
                results.parse(contents)


class Program(unittest.TestCase):
    def test_it_plots_what_berth_bench_writes(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            data, image = f"{folder}/map.json", f"{folder}/map.png"
            bench = "spread --space serial --points 20000 --filter map/2d/24/ --repeats 1 --json"
            subprocess.run([f"{PROGRAMS}/berth-bench", *bench.split(), data], check=True)

            def run(plot: str) -> tuple[int, str]:
                line = [sys.executable, f"{PROGRAMS}/berth-plot", plot, data, "-o", image]
                done = subprocess.run(line, capture_output=True, text=True)
                return done.returncode, done.stderr

            self.assertEqual(run("map")[0], 0)
            status, message = run("occupancy")
            self.assertEqual(status, 1)
            self.assertIn("berth-plot: no row has an occupancy hint", message)
            with open(image, "rb") as file:
                self.assertEqual(file.read(4), b"\x89PNG")


if __name__ == "__main__":
    unittest.main()

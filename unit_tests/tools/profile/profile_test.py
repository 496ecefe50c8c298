"""The profiler as a user meets it: programs that run with BERTH_PROFILE, and what they write."""

from __future__ import annotations

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["BERTH_TEST_BUILD"])
PROBE = "unit_tests/profile_probe"
FOREIGN = ("OMP_", "GOMP_", "OMPI_", "PMI", "SLURM_", "BERTH_")
HEADING = "berth profile of "
# As Berth, the loader and Kokkos say it. Any other error of the runtime is a failure.
NO_GPU = "device is available|libcuda.so.1: cannot open|cudaError(NoDevice|InsufficientDriver)"


class Profiling(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(FOREIGN)}
        self.environment.update(OMP_NUM_THREADS="2", OMP_WAIT_POLICY="passive")

    def start(self, value: str, command: str, status: int = 0, **more: Any) -> None:
        """Runs a program, and keeps what it printed, which must be UTF-8."""
        program, *arguments = command.split()
        if not (BUILD / program).exists():
            self.skipTest(f"{program} is not built")
        done = subprocess.run(
            [str(BUILD / program), *arguments],
            env={**self.environment, "BERTH_PROFILE": value},
            cwd=self.folder,
            capture_output=True,
            timeout=500,
            **more,
        )
        self.out, self.err = done.stdout.decode(), done.stderr.decode()
        if done.returncode == 77 or re.search(NO_GPU, self.err):
            self.skipTest("no GPU is present")
        self.assertEqual(done.returncode, status, self.err)

    def read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes().decode())

    def profile(self, command: str, value: str = "json,trace", **more: Any) -> None:
        self.start(value, command, **more)
        self.json = self.read("berth-profile.json")
        self.regions = {row["label"]: row for row in self.json["regions"]}
        self.launches = {row["label"]: row for row in self.json["launches"]}

    def advice(self, kind: str) -> list[str]:
        return [each["text"] for each in self.json["advice"] if each["kind"] == kind]

    def tracks(self) -> dict[str, list[Any]]:
        """The trace's slices by track. Perfetto needs those of a track to nest."""
        events = self.read("berth-trace.json")["traceEvents"]
        names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        tracks: dict[str, list[Any]] = {name: [] for name in names.values()}
        slices = [event for event in events if event["ph"] == "X"]
        ends: dict[int, list[int]] = {tid: [] for tid in names}
        for each in sorted(slices, key=lambda event: (event["ts"], -event["dur"])):
            start = round(1000 * each["ts"])
            end = start + round(1000 * each["dur"])
            enclosing = [later for later in ends[each["tid"]] if later > start]
            self.assertTrue(start >= 0 and all(end <= later for later in enclosing), each)
            ends[each["tid"]] = [*enclosing, end]
            tracks[names[each["tid"]]].append(each)
        return tracks

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())


class Launches(Profiling):
    def test_regions_keep_loading_apart_from_computing(self) -> None:
        self.profile(f"{PROBE} phases")
        self.assertEqual((self.json["format"], self.json["rank"], self.out), (1, None, "done\n"))
        load, compute, step = (self.regions[name] for name in ("load", "compute", "step"))
        self.assertGreaterEqual(load["total_seconds"], 0.02)
        self.assertEqual(load["launch_seconds"], 0)
        self.assertEqual((step["region"], step["calls"]), (compute["id"], 3))
        rows = self.json["launches"]
        self.assertEqual(
            [(row["label"], row["region"], row["calls"], row["plan"]["pattern"]) for row in rows],
            [
                ("sleep", step["id"], 3, "loop"),
                ("sum", step["id"], 3, "reduce"),
                ("offsets", step["id"], 3, "scan"),
                ("sleep", compute["id"], 1, "loop"),
            ],
        )
        self.assertAlmostEqual(compute["launch_seconds"], sum(r["total_seconds"] for r in rows))
        times = [rows[0][f"{name}_seconds"] for name in ("min", "median", "p95", "max", "total")]
        self.assertEqual([0.002, *times], sorted([0.002, *times]))
        self.assertRegex(self.err, r"(?s)region    compute.*region      step.*Serial        sleep")
        self.assertEqual(self.tracks()["main thread"][0]["name"], "load")

    def test_each_outcome_of_a_hint_is_counted(self) -> None:
        self.profile(f"{PROBE} hints")
        row = self.launches["hinted"]
        self.assertCountEqual(
            [(hint["property"], hint["status"], hint["calls"]) for hint in row["hints"]],
            [
                ("ThreadCount", "honoured", 2),
                ("ThreadCount", "clamped", 1),
                ("DesiredOccupancy", "ignored", 3),
            ],
        )
        self.assertEqual((row["min_items"], row["max_items"]), (1, 100_000))
        self.assertEqual(len(self.advice("hint")), 2)
        self.assertIn("- 'hinted': ThreadCount was clamped in 1 of 3 calls", self.err)
        refused = self.launches["refused"]
        self.assertEqual((refused["failed_calls"], refused["total_seconds"]), (1, None))
        self.assertEqual(self.launches["afterwards"]["calls"], 1)

    def test_what_a_functor_launches_is_part_of_its_launch(self) -> None:
        self.profile(f"{PROBE} nested")
        self.assertEqual((list(self.launches), self.regions), (["outer"], {}))

    def test_each_user_thread_has_its_regions_and_its_track(self) -> None:
        self.profile(f"{PROBE} user_threads")
        work, shared = self.regions["work"], self.launches["shared"]
        self.assertEqual((work["region"], work["calls"]), (None, 4))
        self.assertEqual((shared["region"], shared["calls"]), (work["id"], 2000))
        self.assertEqual(sorted(map(len, self.tracks().values())), [1, 501, 501, 501, 501])

    def test_regions_out_of_order_a_fork_a_new_folder_and_exit(self) -> None:
        self.profile(f"{PROBE} unruly", status=3)
        self.assertEqual(self.err.count(HEADING), 1)
        self.assertEqual([row["calls"] for row in self.regions.values()], [1, 1, 1])
        self.assertEqual(
            {label: row["region"] for label, row in self.launches.items()},
            {
                "in second": self.regions["second"]["id"],
                "in none": None,
                "last": self.regions["open at exit"]["id"],
            },
        )

    def test_floating_point_traps_do_no_harm(self) -> None:
        self.profile(f"{PROBE} trapping")
        self.assertEqual(self.launches["none"]["max_items"], 0)

    def test_plans_keep_a_bounded_number_of_labels(self) -> None:
        self.start("0", f"{PROBE} explained")
        self.assertEqual(self.out, "first, (too many labels)\n")

    def test_ten_million_labels_stay_under_100_mb(self) -> None:
        self.environment["ASAN_OPTIONS"] = "quarantine_size_mb=1"
        self.profile(f"{PROBE} ten_million", "json,trace=/dev/null")
        self.assertLess(1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 100e6)
        self.assertEqual(sum(row["calls"] for row in self.json["launches"]), 10_000_000)
        self.assertEqual((self.json["labels_merged"], self.json["untraced"]), (True, 9_500_000))
        self.assertLess(self.err.count("\n"), 200)


class Outputs(Profiling):
    def test_nothing_is_written_while_it_is_off(self) -> None:
        for value in ("", "0", "off"):
            self.start(value, f"{PROBE} brief")
            self.assertEqual((self.err, self.files()), ("", []))

    def test_any_label_stays_valid_text(self) -> None:
        valid = ['"a\\b"', "1e3", "", "null", "%s%n", "a\nb\0\x1b[2J\x7f", "größe 🚢", "\u202eab"]
        invalid = [b"\xff\xfe", b"\xed\xa0\x80", b"\xc3", "€".encode() * 50_000]
        labels = [*(label.encode() for label in valid), *invalid, invalid[-1] + b"!"]
        self.profile(f"{PROBE} labels", input="".join(f"{e.hex()}\n" for e in labels).encode())
        self.assertEqual(list(self.regions)[: len(valid)], valid)
        # A launch without a label has the name of its functor.
        self.assertEqual(list(self.launches), [label or "Nap" for label in self.regions])
        self.assertEqual(len(self.launches), len(labels))
        self.assertRegex(list(self.launches)[-1], r"^€{300,333}\.\.\.#\d+$")
        names = {each["name"] for each in self.tracks()["main thread"]}
        self.assertEqual(len(names), len(labels) + 1)  # The empty region, and the launch in it.
        self.assertNotRegex(self.err + "".join(names), "[\0-\t\v-\x1f\x7f\u202e]")
        self.assertIn(r"'a\x0ab\x00\x1b[2J\x7f'", self.err)

    def test_mistakes_are_reported_first_and_the_table_still_comes(self) -> None:
        (self.folder / "loop").symlink_to("loop")
        for value, message in [
            ("jsn", "'jsn' is not understood"),
            ("json=", "'json=' is not understood"),
            ("json=no/such.json", "no/such.json cannot be written: No such file"),
            ("summary=no/such.txt", "no/such.txt cannot be written"),
            ("trace=.", "it is a folder"),
            ("json=loop", "loop cannot be written"),
            ("json=same,trace=./same", "./same is named for two outputs"),
        ]:
            with self.subTest(value):
                self.start(value, f"{PROBE} brief")
                self.assertIn(message, self.err.splitlines()[0])
                self.assertIn(HEADING, self.err)

    def test_a_file_is_replaced_whole_or_not_at_all(self) -> None:
        old = self.folder / "old"
        old.write_text("precious")
        old.chmod(0o640)
        (self.folder / "link").symlink_to("old")

        def limit_files() -> None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.start("json=link", f"{PROBE} brief", preexec_fn=limit_files)
        self.assertIn("link cannot be written: File too large", self.err)
        self.assertEqual((old.read_text(), self.files()), ("precious", ["link", "old"]))
        self.start("json=link", f"{PROBE} brief")
        self.assertEqual((self.read("old")["format"], old.stat().st_mode & 0o777), (1, 0o640))

    def test_standard_output_and_pipes_are_written_as_they_are(self) -> None:
        os.mkfifo(self.folder / "unread")
        self.start("json=/dev/stdout,trace=unread,summary=table", f"{PROBE} phases")
        self.assertEqual(json.loads(self.out.removeprefix("done\n"))["format"], 1)
        self.assertRegex(self.err, "^berth: BERTH_PROFILE: .*unread cannot be written.*\n$")
        self.assertIn(HEADING, (self.folder / "table").read_text())

    def test_each_rank_has_its_files(self) -> None:
        self.environment["SLURM_PROCID"] = "2"
        self.start("json=batch.json", f"{PROBE} brief")
        for name, value in [("SLURM_STEP_NUM_TASKS", "4"), ("PMI_RANK", "1"), ("PMIX_RANK", "0")]:
            self.environment[name] = value
            self.start("json=p.json,trace=t%r", f"{PROBE} brief")
        ranked = [f"p.rank{rank}.json" for rank in range(3)]
        self.assertEqual(self.files(), ["batch.json", *ranked, "t0", "t1", "t2"])
        self.assertEqual([self.read(name)["rank"] for name in ranked], [0, 1, 2])

    def test_roctx_gets_the_ranges(self) -> None:
        self.environment["ROCM_PATH"] = str(BUILD / "unit_tests/rocm")
        self.start("1", f"{PROBE} brief")
        self.assertEqual(self.out, "start 1 outer\npush one\npop\nstop 1\n")


class Threads(Profiling):
    def threads_of(self, scene: str) -> Any:
        self.profile(f"{PROBE} {scene}")
        if self.launches[scene]["space"] != "OpenMP":
            self.skipTest("this build has no OpenMP")
        return self.launches[scene]["threads"]

    def test_planted_imbalance_is_diagnosed(self) -> None:
        light, heavy = self.threads_of("uneven")
        self.assertGreaterEqual(heavy["busy_seconds"], 0.2)
        self.assertGreater(light["waiting_seconds"], 3 * light["busy_seconds"])
        self.assertGreater(self.launches["uneven"]["imbalance"], 1.5)
        self.assertRegex("".join(self.advice("imbalance")), r"Thread 1 works .*Schedule\{Dynamic")
        self.assertEqual(self.advice("merge") + self.advice("small_work"), [])
        self.assertEqual(len(self.tracks()["worker 1 of main thread"]), 5)

    def test_time_at_a_barrier_is_waiting(self) -> None:
        sleeper, other = self.threads_of("barrier")
        self.assertGreaterEqual(sleeper["busy_seconds"], 0.2)
        self.assertGreater(other["waiting_seconds"], other["busy_seconds"])

    def test_a_scatter_shows_the_plan_that_it_made_after_counting(self) -> None:
        self.threads_of("counted")
        plan = self.launches["counted"]["plan"]
        self.assertIn("1000.0 an item, counted", plan["text"])
        self.assertGreater(plan["threads"], 1)

    def test_a_slow_merge_is_diagnosed(self) -> None:
        self.threads_of("merging")
        self.assertGreaterEqual(self.launches["merging"]["merge_seconds"], 0.25)
        self.assertEqual(len(self.advice("merge")), 1)
        self.assertIn("merge", {each["cat"] for each in self.tracks()["main thread"]})

    def test_more_threads_than_processors_are_diagnosed(self) -> None:
        one = {min(os.sched_getaffinity(0))}
        self.profile(f"{PROBE} phases", preexec_fn=lambda: os.sched_setaffinity(0, one))
        if self.launches["sum"]["space"] != "OpenMP":
            self.skipTest("this build has no OpenMP")
        self.assertRegex("".join(self.advice("oversubscription")), "2 threads .* on 1 processor,")


class Kernels(Profiling):
    def test_a_tree_is_built_in_a_region(self) -> None:
        self.profile("bin/berth-neighbors --generate 2000 --radius 0.1")
        region = self.regions["berth::build_bvh"]["id"]
        parts = [row["label"] for row in self.json["launches"] if row["region"] == region]
        for part in ("codes", "sort", "split", "fit"):
            self.assertIn(f"berth::bvh::{part}", parts)

    def test_a_spread_is_one_launch_with_the_users_properties(self) -> None:
        self.profile("examples/example_charge_deposition")
        calls = ["set_points", "spread", "interpolate"]
        self.assertCountEqual(self.launches, [f"berth::{call}" for call in calls])
        self.assertIsNotNone(self.launches["berth::spread"]["plan"])
        self.assertNotIn("Forwarded", self.err)

    def test_a_product(self) -> None:
        self.profile("bin/berth-bench gemm --filter float/128 --repeats 1 --no-variants")
        self.assertGreater(self.launches["gemm"]["total_seconds"], 0)
        self.assertEqual(self.advice("hint"), [])

    def test_a_policy_of_kokkos(self) -> None:
        self.profile("examples/example_kokkos_port")
        row = self.launches["collatz"]
        self.assertEqual((row["calls"], row["plan"]["items"]), (1, 99_999))
        self.assertEqual([hint["property"] for hint in row["hints"]], ["Tuned"])


class Plugins(Profiling):
    """Plugins that each link Berth, are loaded with RTLD_GLOBAL, and are closed before the end."""

    place = "host"

    def run_plugins(self, *numbers: int) -> dict[str, tuple[int, int]]:
        """The calls and the timed calls of each label. The program runs each plugin twice."""
        self.environment["ASAN_OPTIONS"] = "detect_odr_violation=0"  # Each defines all of Berth.
        for number in numbers:
            name = f"libprofile_plugin_{number}.so"
            (self.folder / name).symlink_to(BUILD / "unit_tests" / name)
        paths = " ".join(f"./libprofile_plugin_{number}.so" for number in numbers)
        self.profile(f"unit_tests/profile_plugin_host {self.place} {paths}")
        self.assertEqual(self.err.count(HEADING), 1)
        return {
            label: (row["calls"], row.get("timed_calls", row["calls"]))
            for label, row in self.launches.items()
        }

    def test_two_share_one_whole_profile(self) -> None:
        calls = self.run_plugins(1, 2)
        self.assertEqual(calls, {"loop 1": (2, 2), "loop 2": (2, 2), "scatter 2": (2, 2)})
        self.assertNotIn("\\x", self.launches["scatter 2"]["plan"]["text"])
        if self.place == "host":  # A plugin that has started a GPU's runtime may stay loaded.
            self.assertIn("unloaded ./libprofile_plugin_2.so", self.out)

    def test_one_that_is_loaded_again_goes_on_with_its_profile(self) -> None:
        self.assertEqual(self.run_plugins(1), {"loop 1": (2, 2)})


class GpuPlugins(Plugins):
    """Each also has its own copy of the GPU's runtime."""

    place = "gpu"


class Gpu(Profiling):
    def test_launches_are_timed_without_waiting(self) -> None:
        self.profile("unit_tests/profile_gpu_probe")
        seconds, state = self.out.split()
        self.assertEqual(state, "running")
        long = self.launches["long"]
        self.assertLess(long["host_seconds"], long["total_seconds"])
        self.assertLess(long["total_seconds"], float(seconds))
        self.assertLess(self.launches["behind"]["total_seconds"], long["total_seconds"] / 2)
        self.assertGreater(self.regions["compute"]["device_seconds"], long["total_seconds"])
        self.assertIn("'long'", "".join(self.advice("few_items")))
        for label, row in self.launches.items():
            self.assertEqual(row["timed_calls"], 0 if label == "captured" else row["calls"], label)
        self.assertEqual(self.launches["captured"]["captured_calls"], 1)
        streams = [slices for name, slices in self.tracks().items() if "stream" in name]
        self.assertEqual(sorted(map(len, streams)), [3, 3004])
        own = self.launches["berth::profile_probe::grind_block"]
        self.assertEqual((own["plan"]["block_size"], own["hints"][0]["status"]), (32, "honoured"))

    def test_short_launches_are_sampled_and_a_reset_does_no_harm(self) -> None:
        self.profile("unit_tests/profile_gpu_probe reset", "json")
        short = self.launches["short"]
        self.assertEqual(short["calls"], 3000)
        self.assertTrue(256 <= short["timed_calls"] < 1500, short)
        self.assertIn("~", self.err)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) == result.testsRun else 0)

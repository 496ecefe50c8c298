"""`berth tune`, run as a user runs it. Usage: tune_test.py CLASS BERTH PROBE [OTHER_PROGRAM]"""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

BERTH, PROBE = sys.argv[2:4]
CACHE = "berth-tunings.json"
OLD_CACHE = (Path(__file__).parent.parent / "data/e8f640c/tunings.json").read_text()


def script(text: str) -> list[str]:
    """A program that runs this shell script, in which $0 is the probe."""
    return ["sh", "-c", text, PROBE]


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.variables = {name: value for name, value in os.environ.items() if "BERTH_" not in name}
        self.variables["OMP_WAIT_POLICY"] = "passive"

    def start(self, command: list[str], **how: Any) -> "subprocess.CompletedProcess[str]":
        if "input" not in how:
            how.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(
            command, env=self.variables, cwd=self.folder, capture_output=True, text=True, **how
        )

    def tune(self, command: list[str], *options: str, runs: int = 1, **how: Any) -> Any:
        words = [BERTH, "tune", "--json", f"--runs={runs}", *options, "--", *command]
        done = self.start(words, **how)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotRegex(done.stderr, "matched no launch|berth profile of")
        return json.loads(done.stdout)

    def expect_failure(self, command: list[str], message: str, *options: str) -> None:
        before = self.files()
        done = self.start([BERTH, "tune", *options, "--", *command])
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, message)
        self.assertEqual(self.files(), before)

    def files(self) -> dict[str, str]:
        return {each.name: each.read_text() for each in self.folder.iterdir()}

    def entries(self) -> Any:
        return json.loads((self.folder / CACHE).read_text())["entries"]

    def expect_tuned_by(self, line: str) -> None:
        printed = self.start(["sh", "-c", line], check=True).stdout
        self.assertEqual(set(printed.splitlines()), {"occupancy 50"})


class Alone(InFolder):
    def test_tunes_a_kernel_of_forty_launches(self) -> None:
        (self.folder / CACHE).write_text(OLD_CACHE)
        report = self.tune([PROBE])
        sensitive, steady, host = report["kernels"]
        self.assertEqual((sensitive["label"], sensitive["calls"]), ("sensitive", 40))
        self.assertAlmostEqual(sensitive["share"], 0.75, delta=0.1)
        self.assertIsNone(sensitive["seconds"]["kokkos"])
        self.assertAlmostEqual(sensitive["seconds"]["default"], 1.2, places=4)
        self.assertAlmostEqual(sensitive["seconds"]["tuned"], 0.8, places=4)
        self.assertEqual(sensitive["choice"], "occupancy=50")
        self.assertEqual(sensitive["tunings"][0]["settings"], {"occupancy": 50})
        self.assertEqual((steady["choice"], host["choice"]), ("default", "default (not searched)"))
        self.assertGreater(report["search_runs"], 1)
        self.assertIsNone(report["program"]["kokkos"])
        self.assertEqual([each["verdict"] for each in report["comparisons"]], ["too few runs"])
        self.expect_tuned_by(report["use"])

        old = json.loads(OLD_CACHE)["entries"]
        self.assertEqual((self.entries()[:-2], len(self.entries())), (old, len(old) + 2))
        self.assertEqual(set(self.files()), {CACHE, CACHE + ".berth-lock"})

    def test_prints_a_table_and_a_line_that_a_shell_reads(self) -> None:
        label = "[it's, $HOME; \"größe\"]"
        cache = "a, b's/100%p/c.json"
        (self.folder / cache).parent.mkdir(parents=True)
        self.variables["BERTH_TUNING_VERSION"] = "1 2"
        done = self.start([BERTH, "tune", "--cache", cache, "--runs=6", "--", PROBE, "400", label])
        del self.variables["BERTH_TUNING_VERSION"]
        self.assertRegex(done.stderr, r"(?s)^berth tune will run .* several times.*round 6 of 6")
        self.assertRegex(done.stdout, r"share +calls +default +tuned +kernel +choice")
        self.assertIn(f"400       12 s        8 s  {label}  occupancy=50\n", done.stdout)
        self.assertRegex(done.stdout, "tuned against default: (faster|slower|a tie), ")
        self.assertNotIn("occupancy 100", done.stdout + done.stderr)
        line = done.stdout.splitlines()[-1]
        self.assertEqual(shlex.split(line)[-3:], [PROBE, "400", label])
        self.expect_tuned_by(line)

    def test_times_fresh_runs_in_alternating_order(self) -> None:
        self.variables["BERTH_PROFILE"] = "1"
        self.tune(script('echo "$BERTH_PROFILE:$BERTH_HINTS" >>log; "$0" 400'), runs=4)
        runs = self.files()["log"].splitlines()
        unprofiled = [each[2:] for each in runs if each.startswith("0:")]
        self.assertEqual(unprofiled[-8:], ["", "tuned", "tuned", ""] * 2)

    def test_keeps_the_users_hints(self) -> None:
        (self.folder / "hints").write_text("tuned\nkokkos\nsens*: occupancy=25%, tuned\n")
        self.variables["BERTH_HINTS"] = "@hints"
        report = self.tune([PROBE, "400"])
        self.assertAlmostEqual(report["kernels"][0]["seconds"]["default"], 10, places=3)
        self.assertIn("BERTH_HINTS='tuned; sens*: occupancy=25' ", report["use"])

    def test_an_unfinished_search_replaces_no_tuning(self) -> None:
        self.tune([PROBE, "400"])
        before = next(each for each in self.entries() if each["label"] == "sensitive")
        report = self.tune([PROBE, "4"])
        self.assertEqual(report["kernels"][0]["choice"], "occupancy=50")
        self.assertIn(before, self.entries())

    def test_gives_its_report_if_the_cache_cannot_be_saved(self) -> None:
        command = script(f'"$0" 400; echo Dear diary >{CACHE}')
        done = self.start([BERTH, "tune", "--runs=1", "--", *command])
        self.assertEqual((done.returncode, self.files()[CACHE]), (1, "Dear diary\n"))
        self.assertIn("occupancy=50", done.stdout)
        self.assertRegex(done.stderr, "not saved: .* is not valid JSON")

    def test_saves_nothing_if_there_was_nothing_to_compare(self) -> None:
        report = self.tune([PROBE, "1"])
        self.assertEqual((report["cache"], report["use"], self.files()), (None, None, {}))
        self.assertIn("nothing to compare", report["notes"][0])

    def test_each_run_gets_the_same_input(self) -> None:
        text = "".join(f"{number}\n" for number in range(50_000))
        (self.folder / "deck").write_text(text)
        compare = script('cmp - deck && "$0" 1')
        self.assertGreater(self.tune(compare, input=text)["runs"], 3)
        with open(self.folder / "deck") as deck:
            self.assertGreater(self.tune(compare, stdin=deck)["runs"], 3)

    def test_an_input_that_never_ends_holds_nothing_up(self) -> None:
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        self.addCleanup(os.close, writing)
        os.write(writing, b"2\n")
        report = self.tune(script('read -r steps; "$0" "$steps"'), stdin=reading)
        self.assertEqual(report["kernels"][0]["calls"], 2)

    def test_a_failure_is_explained_and_changes_nothing(self) -> None:
        (self.folder / CACHE).write_text(OLD_CACHE)
        self.expect_failure(["./missing"], "cannot run './missing': No such file")
        self.expect_failure(["true"], "'true' does not link Berth")
        self.expect_failure([PROBE, "0"], "made no launch")
        self.expect_failure(
            script("seq 1000; echo oh no >&2; exit 3"),
            r"(?s)exit status 3 in run 1, with the defaults.*output:\n  962\n.*  oh no\n$",
        )
        self.expect_failure(
            script('"$0" 400; [ "$BERTH_TUNING_MODE" != search ] || kill -TERM $$'),
            "killed by signal 15 .* while Berth tried other settings",
        )
        self.expect_failure(
            script('"$0" 400 | grep "occupancy 100"'), "status 1 .* with the tuned settings"
        )
        self.expect_failure(["sleep", "1000"], "whole budget of 0.1 s", "--budget=0.1")

    def test_bad_settings_are_refused_before_any_run(self) -> None:
        touch = ["touch", "ran"]
        (self.folder / "diary").write_text("Dear diary")
        self.expect_failure(touch, "diary is not valid JSON", "--cache=diary")
        self.variables.update(BERTH_TUNING_CACHE=CACHE, BERTH_TUNING_MODE="read-only")
        self.expect_failure(touch, "BERTH_TUNING_MODE forbids writing")
        self.variables.update(BERTH_HINTS="treads=2")
        self.expect_failure(touch, "correct or unset BERTH_HINTS.*treads")
        for wrong in ("", "--", "touch ran", "--budget=0 -- touch ran", "--runs=x -- touch ran"):
            self.assertEqual(self.start([BERTH, "tune", *wrong.split()]).returncode, 2, wrong)
        self.assertIn("berth tune -- PROGRAM", self.start([BERTH, "tune", *touch]).stderr)
        self.assertIn("--budget", self.start([BERTH, "tune", "--help"], check=True).stdout)
        self.assertEqual(set(self.files()), {"diary"})

    def test_the_budget_stops_a_later_run_and_keeps_the_results(self) -> None:
        report = self.tune(
            script('[ "$BERTH_PROFILE$BERTH_HINTS" != 0 ] || exec sleep 1000; "$0" 400'),
            "--budget=5",
        )
        self.assertRegex(report["notes"][0], "stopped at the end of the budget")
        self.assertIsNone(report["program"]["tuned"])
        self.expect_tuned_by(report["use"])

    def test_ctrl_c_stops_the_program_and_loses_nothing(self) -> None:
        (self.folder / CACHE).write_text(OLD_CACHE)
        hang = "echo $$ >pid.new; mv pid.new pid; exec sleep 1000"
        command = script(f'"$0" 400 | grep "occupancy 100" || {{ {hang}; }}')
        with subprocess.Popen(
            [BERTH, "tune", "--", *command],
            env=self.variables,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as tuning:
            while tuning.poll() is None and not (self.folder / "pid").exists():
                time.sleep(0.01)
            tuning.send_signal(signal.SIGINT)
            self.assertRegex(tuning.communicate()[1], "interrupted.*gained 2 finished tunings")
        self.assertEqual(tuning.returncode, 130)
        self.assertRaises(ProcessLookupError, os.kill, int(self.files()["pid"]), 0)
        self.assertEqual(self.entries()[:-2], json.loads(OLD_CACHE)["entries"])


class UnderMpi(InFolder):
    def setUp(self) -> None:
        super().setUp()
        self.two_ranks = [sys.argv[4], "-n", "2"]
        # Open MPI: as any user, with more ranks than cores, and on this machine alone.
        self.variables.update(
            OMPI_ALLOW_RUN_AS_ROOT="1",
            OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
            OMPI_MCA_rmaps_base_oversubscribe="1",
            PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
            OMPI_MCA_plm="isolated",
            OMPI_MCA_oob_tcp_if_include="lo",
        )

    def test_tunes_a_job_and_averages_its_ranks(self) -> None:
        report = self.tune([*self.two_ranks, PROBE, "150"])
        sensitive = report["kernels"][0]
        self.assertEqual((report["ranks"], sensitive["calls"]), (2, 150))
        self.assertAlmostEqual(sensitive["seconds"]["tuned"], 3, places=3)
        self.expect_tuned_by(report["use"])

    def test_says_once_that_it_must_come_before_the_launcher(self) -> None:
        done = self.start([*self.two_ranks, BERTH, "tune", "--", PROBE])
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stderr.count("berth tune -- mpirun"), 1)


class WithKokkos(InFolder):
    def test_has_all_three_times(self) -> None:
        report = self.tune([sys.argv[4]])
        collatz = next(each for each in report["kernels"] if each["label"] == "collatz")
        for name in ("kokkos", "default", "tuned"):
            self.assertGreater(collatz["seconds"][name], 0)
            self.assertEqual(len(report["program"][name]["samples"]), 1)
        self.assertEqual(
            [(each["subject"], each["baseline"]) for each in report["comparisons"]],
            [("default", "kokkos"), ("tuned", "kokkos"), ("tuned", "default")],
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:2])

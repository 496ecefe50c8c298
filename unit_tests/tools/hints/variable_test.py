"""BERTH_HINTS, on a program that knows nothing of it. Usage: variable_test.py PROGRAM HAS_CACHE"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM, HAS_CACHE = sys.argv[1], sys.argv[2] == "1"


class Variable(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_with(self, *arguments: str, **variables: str) -> None:
        kept = {name: value for name, value in os.environ.items() if "BERTH_" not in name}
        done = subprocess.run(
            [PROGRAM, *arguments],
            env={**kept, "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive", **variables},
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=True,
        )
        self.threads, self.available = map(int, done.stdout.split())
        self.before, self.after = done.stderr.split("main starts\n")

    def read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_text())

    def test_sets_the_threads(self) -> None:
        self.run_with()
        self.assertEqual(self.threads, self.available)
        self.run_with(BERTH_HINTS="work: thread_count=1")
        self.assertEqual((self.threads, self.before, self.after), (1, "", ""))

    def test_wins_over_the_function(self) -> None:
        self.run_with("work: thread_count=1")
        self.assertEqual(self.threads, 1)
        self.run_with("work: thread_count=1", BERTH_HINTS="thread_count=2")
        self.assertEqual(self.threads, self.available)

    def test_reports_bad_rules_first_and_idle_ones_last(self) -> None:
        self.run_with(BERTH_HINTS="work: treads=2; wrok: tuned; work: thread_count=1")
        self.assertEqual(self.threads, 1)
        self.assertRegex(self.before, r'^berth: BERTH_HINTS: .*"work: treads=2".*thread_count.*\n$')
        self.assertRegex(self.after, r'^berth: BERTH_HINTS: .*"wrok: tuned" matched no launch.*\n$')

    def test_reads_a_file_from_windows(self) -> None:
        text = "# Rules\r\n\r\nwork: thread_count=1\r\n"
        (self.folder / "hints.txt").write_bytes(text.encode("utf-16"))
        self.run_with(BERTH_HINTS="@hints.txt")
        self.assertEqual((self.threads, self.before), (1, ""))

    def test_the_profile_names_kernels_and_rules(self) -> None:
        self.run_with(BERTH_PROFILE="json=profile.json")
        rows = self.read("profile.json")["launches"]
        self.assertEqual([row["calls"] for row in rows], [20000] * 4)
        self.assertEqual(len({row["kernel"] for row in rows}), 4)
        self.assertEqual([row["label"] for row in rows[:2]], ["work", "work"])
        self.assertRegex(rows[2]["label"], "^step::lambda")
        shared = f"work [{rows[0]['kernel']}]"
        self.assertIn(shared, self.after)

        rules = [f"{name}: thread_count=1" for name in (shared, rows[3]["label"])]
        self.run_with(BERTH_PROFILE="json=profile.json", BERTH_HINTS=";".join(rules))
        rows = self.read("profile.json")["launches"]
        found = [[hint["rule"] for hint in row["hints"]] for row in rows]
        self.assertEqual(found, [[rules[0]], [], [], [rules[1]]])
        self.assertIn(f"thread_count=1 (from the rule '{rules[1]}') honoured", self.after)

    def test_tuned_keeps_a_tuning_for_each_kernel(self) -> None:
        if not HAS_CACHE:
            self.skipTest("it needs nlohmann-json")
        self.run_with(BERTH_HINTS="tuned", BERTH_TUNING_CACHE="cache.json")
        if self.available == 1:
            self.skipTest("one thread has nothing to learn")
        entries = self.read("cache.json")["entries"]
        self.assertEqual(len({entry["kernel"] for entry in entries}), 4)
        self.assertEqual(sum(entry["label"] == "work" for entry in entries), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

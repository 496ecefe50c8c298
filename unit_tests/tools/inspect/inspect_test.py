"""`berth inspect`, run as a user runs it. Usage: inspect_test.py CLASS BERTH SAMPLES AR STRIP"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BERTH, SAMPLES, AR, STRIP = sys.argv[2:6]
FIRST_FILE = ["common<int>", "heavy", "many", "overloaded", "overloaded", "tiled"]
BOTH_FILES = ["calls", *FIRST_FILE]


def sample(name: str) -> str:
    return str(Path(SAMPLES) / name)


def names(kernels: list[Any]) -> list[str]:
    return ["many" if each["name"].startswith("many<") else each["name"] for each in kernels]


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.variables = dict(os.environ, TMPDIR=folder.name)

    def inspect(self, *words: str, status: int = 0) -> "subprocess.CompletedProcess[str]":
        done = subprocess.run(
            [BERTH, "inspect", *words],
            env=self.variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.assertEqual(list(self.folder.glob("berth-*")), [])
        return done

    def kernels(self, *words: str, status: int = 0) -> list[Any]:
        report = json.loads(self.inspect("--json", *words, status=status).stdout)
        self.assertEqual(report["passed"], status == 0)
        return list(report["kernels"])

    def kernel(self, name: str, *words: str, status: int = 0) -> Any:
        (only,) = self.kernels("--kernel", name, *words, status=status)
        return only

    def expect_error(self, message: str, *words: str) -> None:
        self.assertRegex(self.inspect(*words, status=1).stderr, message)

    def write(self, name: str, contents: bytes) -> str:
        (self.folder / name).write_bytes(contents)
        return name

    def archive(self, *members: str) -> str:
        subprocess.run([AR, "rc", self.folder / "lib.a", *map(sample, members)], check=True)
        return "lib.a"

    def expect_truncation(self, *paths: str) -> None:
        for path in paths:
            whole = (self.folder / path).read_bytes()
            self.expect_error("cut: is truncated", self.write("cut", whole[:-100]))

    def expect_any_name_and_stripped(self, library: str, device: str) -> None:
        name = "-a b,c 'd' $e.so"
        subprocess.run([STRIP, sample(library), "-o", self.folder / name], check=True)
        self.assertEqual(names(self.kernels("--device", device, "--", name)), BOTH_FILES)


class BadFiles(InFolder):
    def test_each_cause_is_named(self) -> None:
        self.expect_error("none: cannot be read: No such file", "none")
        self.expect_error("is a folder", ".")
        self.expect_error("is empty", self.write("empty", b""))
        self.expect_error("is not an executable", self.write("a.cu", b"int main() {}\n"))
        self.expect_error("is PTX", self.write("a.ptx", b".version 8.0\n.target sm_90\n"))
        self.expect_error("is bitcode", self.write("a.bc", b"BC\xc0\xde\x35\x14"))
        self.expect_error("is a thin archive", self.write("thin.a", b"!<thin>\n"))
        self.expect_error("has no GPU kernels", AR)
        self.expect_error("is truncated", self.write("cut", Path(AR).read_bytes()[:1000]))
        os.mkfifo(self.folder / "pipe")
        self.expect_error("is not a regular file", "pipe")

    def test_control_bytes_are_not_printed(self) -> None:
        self.expect_error(r"a\\x1b\[2J: cannot be read", "a\x1b[2J")

    def test_wrong_usage(self) -> None:
        self.inspect(status=2)
        for option in ["--min-occupancy", "--max-spills", "--block-size", "--sort"]:
            for value in ["", "-1", "x"]:
                self.inspect("file", option, value, status=2)

    def test_bad_baselines(self) -> None:
        for text, message in [
            ("", "it is empty"),
            ("registers shared", "it is not JSON"),
            ("[]", "not what `berth inspect --json` prints"),
            ('{"format": 2, "kernels": []}', "it has format 2"),
            ('{"format": 1, "kernels": [{"name": 1}]}', "kernel 1: 'name' is not a text"),
            ('{"format": 1, "kernels": [7]}', "kernel 1: 'name' is missing"),
        ]:
            self.expect_error(message, "file", "--baseline", self.write("old", text.encode()))
        self.expect_error("baseline '': it cannot be read", "file", "--baseline", "")


class Nvidia(InFolder):
    def test_facts_are_those_of_the_source(self) -> None:
        kernels = self.kernels(sample("nvidia.o"), "--kernel", "tiled")
        self.assertEqual([each["target"] for each in kernels], ["sm_80", "sm_90"])
        for each in kernels:
            self.assertEqual((each["static_shared"], each["max_block_size"]), (2048, 96))
            self.assertEqual((each["local_memory"], each["spilled_registers"]), (0, None))
        heavy = self.kernel("heavy", sample("nvidia.o"), "--device", "h100")
        self.assertGreater(heavy["registers"], 150)
        self.assertEqual((heavy["static_shared"], heavy["max_block_size"]), (0, None))

    def test_every_kind_of_file(self) -> None:
        self.assertEqual(names(self.kernels(sample("grown.cubin"))), FIRST_FILE)
        self.expect_any_name_and_stripped("nvidia.so", "h100")
        self.expect_truncation(*map(sample, ["nvidia.so", "grown.cubin", "ptx.fatbin"]))
        self.expect_truncation(self.archive("nvidia.o", "ptx.o"))

    def test_a_long_symbol_is_demangled(self) -> None:
        many = self.kernel("many*", sample("grown.cubin"))
        self.assertGreater(len(many["symbol"]), 1024)
        self.assertRegex(many["name"], r"^many<Number<1000001>, .*Number<1000080>>$")

    def test_linked_facts_replace_relocatable_ones(self) -> None:
        self.assertIn("not linked yet", self.inspect(sample("relocatable.o")).stderr)
        self.assertEqual(names(self.kernels(sample("relocatable.o"))), ["calls", "common<int>"])
        for file in [sample("nvidia.so"), self.archive("relocatable.o", "device_link.o")]:
            self.assertGreaterEqual(self.kernel("calls", file)["local_memory"], 200)
            self.assertEqual(self.inspect(file).stderr, "")

    def test_a_device_takes_the_code_that_it_would_run(self) -> None:
        file = sample("nvidia.o")
        self.assertEqual(self.kernel("tiled", file, "--device", "l40s")["target"], "sm_80")
        self.expect_error("sm_100.*only for sm_80, sm_90; PTX", file, "--device", "b200")
        self.expect_error("gfx90a.*only for sm_80, sm_90", file, "--device", "mi250x")
        done = self.inspect(sample("nvidia.so"), "--device", "a100")
        self.assertIn("left out: calls", done.stderr)

    def test_ptx_is_named(self) -> None:
        for file in ["ptx.o", "ptx.fatbin"]:
            self.expect_error("only as PTX, which has no registers", sample(file))
        self.assertIn("left out: calls", self.inspect(self.archive("nvidia.o", "ptx.o")).stderr)

    def test_tools(self) -> None:
        self.variables["BERTH_LLVM_BIN"] = "/none"
        self.inspect(sample("nvidia.so"))
        self.variables["BERTH_CUOBJDUMP"] = "/none"
        self.expect_error("BERTH_CUOBJDUMP is '/none', which is not a program", sample("nvidia.o"))
        tool = self.folder / self.write("tool", b"#!/bin/sh\necho no memory >&2\nexit 3\n")
        tool.chmod(0o700)
        self.variables["BERTH_CUOBJDUMP"] = str(tool)
        self.expect_error("tool exited with 3: no memory", sample("nvidia.o"))


class Gates(InFolder):
    FILE = [sample("nvidia.o"), "--device", "h100"]

    def planned(self, registers: int, block: int) -> float:
        words = ["--json", "--device=h100", f"--registers={registers}", f"--block={block}"]
        plan = json.loads(subprocess.check_output([BERTH, "plan", *words]))
        return float(plan["predicted_occupancy_percent"])

    def test_occupancy_and_next_step_are_the_planners(self) -> None:
        heavy = self.kernel("heavy", *self.FILE)
        registers, occupancy = heavy["registers"], heavy["occupancy"]
        step, block = occupancy["next_step"], occupancy["block_size"]
        self.assertEqual(occupancy["limit"], "registers")
        self.assertEqual(occupancy["percent"], self.planned(registers, block))
        fewer = registers - step["fewer_registers"]
        self.assertEqual(self.planned(fewer, block), step["percent"])
        self.assertEqual(self.planned(fewer + 1, block), occupancy["percent"])

    def test_a_fixed_block(self) -> None:
        for words, percent, limit in [
            (["--dynamic-shared=0"], 100, "warps"),
            (["--block-size=32"], 50, "blocks"),
            (["--block-size=128"], 0, "launch bounds"),
            (["--block-size=64", "--dynamic-shared=100000"], 6.25, "shared memory"),
        ]:
            occupancy = self.kernel("tiled", *self.FILE, *words)["occupancy"]
            self.assertEqual((occupancy["percent"], occupancy["limit"]), (percent, limit))
            self.assertIsNone(occupancy["next_step"])

    def test_table(self) -> None:
        text = self.inspect(*self.FILE, "--sort=registers").stdout
        self.assertRegex(text, r"6 kernels for sm_90, on the h100\nregisters .*\n.* heavy\n")
        self.assertRegex(text, r" 2048 +0 +96 +100% +64  warps +- +tiled\n")

    def test_min_occupancy(self) -> None:
        done = self.inspect(*self.FILE, "--min-occupancy=50", status=1)
        self.assertRegex(done.stdout, r"2 of 6 kernels\n  heavy, sm_90: occupancy .* is below 50%")
        self.inspect(*self.FILE, "--min-occupancy=100", "--exclude=heavy", "--exclude=over*")

    def test_max_spills_counts_bytes_of_local_memory(self) -> None:
        size = self.kernel("calls", sample("nvidia.so"))["local_memory"]
        self.inspect(sample("nvidia.so"), f"--max-spills={size}")
        done = self.inspect(sample("nvidia.so"), f"--max-spills={size - 1}", status=1)
        self.assertIn(f"calls, sm_90: {size} bytes of local memory", done.stdout)

    def test_nothing_passes_unseen(self) -> None:
        self.expect_error("no kernel matches 'hea'", *self.FILE, "--kernel=tiled", "--kernel=hea")
        self.expect_error("no kernel matches ''", *self.FILE, "--kernel", "")
        self.expect_error("leaves no kernel", *self.FILE, "--exclude=*")
        self.assertEqual(names(self.kernels("missing", *self.FILE, status=1)), FIRST_FILE)

    def test_baseline_finds_the_overload_that_grew(self) -> None:
        text = self.inspect(*self.FILE, "--json").stdout
        for encoding in ["utf-8", "utf-8-sig", "utf-16"]:
            self.write("old.json", text.replace("\n", "\r\n").encode(encoding))
            self.assertIn("0 of 6", self.inspect(*self.FILE, "--baseline=old.json").stdout)
        now = self.kernels(sample("grown.cubin"), "--baseline=old.json", status=1)
        (grown,) = [each for each in now if each["regressions"]]
        self.assertNotIn(grown["symbol"], text)
        self.assertRegex(grown["symbol"], "overloadedEPfi$")
        self.assertRegex("; ".join(grown["regressions"]), r"^occupancy 100% -> .*; registers \d+ ")

    def test_better_and_new_kernels_pass(self) -> None:
        self.write("old.json", self.inspect(sample("grown.cubin"), "--json").stdout.encode())
        done = self.inspect(sample("nvidia.so"), "--device=h100", "--baseline=old.json")
        self.assertIn("Not in the baseline:\n  calls, sm_90\n", done.stdout)
        words = [sample("nvidia.o"), "--device=a100", "--baseline=old.json"]
        self.expect_error("the baseline has none of these kernels", *words)


class Amd(InFolder):
    def test_facts_are_those_of_the_source(self) -> None:
        kernels = self.kernels(sample("amd.o"), "--kernel", "tiled")
        self.assertEqual([each["target"] for each in kernels], ["gfx90a", "gfx1100"])
        for each in kernels:
            self.assertEqual((each["static_shared"], each["max_block_size"]), (2048, 96))
            self.assertEqual((each["local_memory"], each["spilled_registers"]), (0, 0))
            self.assertGreater(each["scalar_registers"], 0)

    def test_only_spills_show_a_heavy_kernel(self) -> None:
        words = [sample("amd.so"), "--device=mi250x"]
        heavy = self.kernel("heavy", *words, "--min-occupancy=50")
        self.assertEqual((heavy["registers"], heavy["max_block_size"]), (128, None))
        done = self.inspect(*words, "--max-spills=0", status=1)
        self.assertIn(f"heavy, gfx90a: {heavy['spilled_registers']} spilled registers", done.stdout)
        calls = self.kernel("calls", *words, "--max-spills=0")
        self.assertGreaterEqual(calls["local_memory"], 200)
        self.inspect(*words, "--kernel=calls", f"--max-local-memory={calls['local_memory']}")
        done = self.inspect(*words, "--kernel=calls", "--max-local-memory=0", status=1)
        self.assertIn(f"calls, gfx90a: {calls['local_memory']} bytes of local memory", done.stdout)

    def test_every_kind_of_file(self) -> None:
        self.expect_any_name_and_stripped("amd.so", "mi250x")
        for file in ["second.hsaco", "compressed.o"]:
            self.assertEqual(names(self.kernels(sample(file))), ["calls", "common<int>"])
        library = self.archive("compressed.o", "amd.o")
        self.assertEqual(names(self.kernels(library, "--device=mi250x")), BOTH_FILES)
        self.expect_truncation(sample("amd.so"), sample("second.hsaco"), library)

    def test_what_has_no_facts_is_named(self) -> None:
        self.expect_error("has bitcode", sample("bitcode.o"))
        self.assertIn("has bitcode", self.inspect(self.archive("amd.o", "bitcode.o")).stderr)
        self.expect_error("only for gfx90a, gfx1100$", sample("amd.o"), "--device=mi300x")

    def test_tools(self) -> None:
        self.variables["BERTH_CUOBJDUMP"] = "/none"
        self.inspect(sample("amd.so"))
        self.variables["BERTH_LLVM_BIN"] = str(self.folder)
        self.expect_error("which has no clang-offload-bundler", sample("amd.so"))
        for tool in ["clang-offload-bundler", "llvm-readelf"]:
            (self.folder / tool).symlink_to(str(shutil.which(f"{tool}-19")))
        self.inspect(sample("amd.so"))


class BothVendors(InFolder):
    def test_a_device_needs_only_its_vendors_tools(self) -> None:
        library = self.archive("nvidia.o", "amd.o")
        targets = [each["target"] for each in self.kernels(library, "--kernel=tiled")]
        self.assertEqual(targets, ["sm_80", "sm_90", "gfx90a", "gfx1100"])
        self.variables["BERTH_LLVM_BIN"] = "/none"
        self.assertEqual(names(self.kernels(library, "--device=h100")), FIRST_FILE)
        self.expect_error("BERTH_LLVM_BIN", library)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:2])

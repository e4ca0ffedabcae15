"""Compiled code in the real perf and gdb."""

import os
import unittest

from formats.files import FilesCase
from harness.process import HAS_LLVM, LAPSE, run

PROGRAM = """@noinline function hot_loop(n)
    x = 1
    for i in 1:n
        x = (x * 31 + i) % 1000003
    end
    return x
end
@noinline function give_up(n)
    ccall(:abort, Nothing, ())
    return n
end
@noinline outer(n) = give_up(n) + 1
isempty(ARGS) ? hot_loop(100_000_000) : outer(1)
println(ccall(:getpid, Int32, ()))
"""
COMPILED_FRAMES = r"(?s)give_up \(\) at hot.jl:9\n.*outer \(\) at hot.jl:12\n"


@unittest.skipUnless(HAS_LLVM, "there is no compiled code")
class SystemTools(FilesCase):
    def setUp(self):
        super().setUp()
        self.write("hot.jl", PROGRAM)

    def perf(self, *words):
        return self.command("perf", "--buildid-dir", self.scratch / "ids", *words, seconds=300).output

    def record(self, tool):
        """Gives the id of the process."""
        options = ["record", "-q", "-N", "-e", "cpu-clock:u", "-k", "mono", "-o", "perf.data"]
        if run(["perf", *options, "true"], directory=self.scratch).status != 0:
            self.skipTest("this system does not let perf record")
        return int(self.perf(*options, LAPSE, "--tool", tool, "hot.jl"))

    def test_perf_names_a_function_from_the_map(self):
        self.addCleanup(os.remove, f"/tmp/perf-{self.record('perf')}.map")
        self.assertRegex(self.perf("report", "-i", "perf.data", "--stdio", "-q", "--sort=sym"), r"^ *[\d.]+% +\[\.\] hot_loop \[hot.jl\]")

    def test_perf_finds_the_line_from_the_dump(self):
        self.record("jitdump")
        self.perf("inject", "--jit", "-i", "perf.data", "-o", "whole.data")
        report = self.perf("report", "-i", "whole.data", "--stdio", "-q", "--sort=srcline", "--symbols=hot_loop [hot.jl]")
        self.assertRegex(report, r"^ *[\d.]+% +hot.jl:4")

    def test_gdb_walks_through_compiled_code(self):
        self.assertRegex(self.backtrace_in_gdb(LAPSE), COMPILED_FRAMES + ".*vm_call_base")

    def test_gdb_finds_compiled_code_in_a_stripped_executable(self):
        self.command("strip", "-o", "stripped", LAPSE)
        self.assertRegex(self.backtrace_in_gdb("./stripped"), COMPILED_FRAMES)

    def backtrace_in_gdb(self, lapse):
        return self.command("gdb", "-nx", "-batch", "-ex", "run", "-ex", "backtrace", "--args", lapse, "--tool=gdb",
                            "--compile=all", "hot.jl", "abort", seconds=300).output

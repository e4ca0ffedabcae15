"""The summary of programs in C and C++. compilers.py has those in other languages."""

import os
import re
import unittest

from harness.process import HAS_LLVM, LAPSE
from native.faults import PROGRAMS, FaultCase


@unittest.skipUnless(HAS_LLVM, "lines need LLVM")
class Native(FaultCase):
    def build(self, name, *flags):
        source = PROGRAMS / name
        compiler = os.environ.get("CXX", "c++") if source.suffix == ".cpp" else os.environ.get("CC", "cc")
        self.succeed(*compiler.split(), "-O2", "-g", source, *flags)
        return source

    def test_faults_in_c(self):
        for name in ("shout.c", "median.c"):
            self.assert_names_fault(self.build(name))

    def test_faults_in_cpp(self):
        for name in ("queue.cpp", "prices.cpp"):
            self.assert_names_fault(self.build(name))

    def test_an_implicit_copy_is_charged_to_the_call(self):
        self.assert_names_fault(self.build("by_value.cpp"))

    def test_overloads_and_lambdas_have_rows_of_their_own(self):
        self.build("overload.cpp")
        self.assertRegex(self.summary("./a.out"), r"%  encode\(double\)  .*\n.*%  encode\(int\)  ")
        self.build("two_lambdas.cpp")
        self.assertEqual(len(set(re.findall(r"%  (main::\S.*?)  +two_lambdas.cpp ", self.summary("./a.out")))), 2)

    def test_an_uneven_parallel_loop_is_called_so(self):
        text = self.assert_names_fault(self.build("triangle.c", "-fopenmp", "-lm"))
        self.assertIn("uneven load  4 threads share this work", text)

    def test_the_boundary_holds_in_a_saved_file_and_can_be_moved(self):
        self.assert_names_fault(self.build("distinct.cpp"))
        self.succeed(LAPSE, "record", "-o", "run.pb.gz", "./a.out")

        def report(*options):
            return self.succeed(LAPSE, "report", "run.pb.gz", *options).output
        self.assertRegex(report(), r"^distinct \(distinct.cpp:")
        self.assertRegex(report("--format=source"), r"^distinct  distinct.cpp .*\n.*\n.* size_t distinct\(")
        self.assertRegex(report("--library", "distinct"), r"^main \(distinct.cpp:.*\n.*\n  in calls to  `distinct`")
        self.assertRegex(report("--mine", "std::find"), r"^std::find\b")
        self.succeed(LAPSE, "report", "run.pb.gz", "--ignore", "distinct", "-o", "before.pb.gz")
        self.assertRegex(self.succeed(LAPSE, "diff", "before.pb.gz", "run.pb.gz").output,
                         r"Function\n.* new .* distinct +distinct.cpp\n")

    def test_without_lines_the_programs_own_function_comes_first(self):
        self.build("shout.c", "-g0", "-fno-inline")
        self.assertRegex(self.summary("./a.out"), r"(?s)^shout \(a.out\) takes .*for lines    build a.out with `-g`")

    def test_an_installed_program_comes_before_the_c_library(self):
        text = self.summary("/usr/bin/perl", "-e", '$text = "x" x 4e6; $copy = "y$text" for 1..1500')
        self.assertRegex(text, r"^(Perl_|S_|\(function at).* takes .*\n.*\n  in calls to  `(mem|libc)")

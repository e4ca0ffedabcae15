"""The summary of programs in Rust, Go and Fortran and of an MPI job, built as their users build them."""

import os
import re
import shutil

from harness.process import LAPSE
from native.faults import PROGRAMS, FaultCase


class Compilers(FaultCase):
    def test_faults_in_rust(self):
        package = shutil.copytree(PROGRAMS, self.scratch / "package")
        self.succeed("cargo", "build", "--offline", "--release", "--target-dir", self.scratch, directory=package)
        for name in ("visitors", "brackets", "graph"):
            self.assert_names_fault(package / "src" / "bin" / f"{name}.rs", f"release/{name}")

    def test_faults_in_go(self):
        for name, flags in (("table.go", ()), ("addresses.go", ()), ("addresses.go", ("-trimpath",))):
            self.succeed("go", "build", *flags, "-o", "a.out", PROGRAMS / name)
            self.assert_names_fault(PROGRAMS / name)

    def test_faults_in_fortran(self):
        for name in ("growing.f90", "digits.f90"):
            self.succeed("gfortran", "-O2", "-g", PROGRAMS / name)
            self.assert_names_fault(PROGRAMS / name)

    def test_each_compiler_has_its_own_advice_for_lines(self):
        self.succeed("rustc", "-O", "-o", "a.out", PROGRAMS / "src" / "bin" / "visitors.rs")
        self.assertIn("build a.out with `debug = true`", self.summary("./a.out"))
        self.succeed("gfortran", "-O2", PROGRAMS / "growing.f90")
        self.assertIn("build a.out with `gfortran -g`", self.summary("./a.out"))

    def test_the_slowest_rank_of_an_mpi_job(self):
        self.succeed("mpicc", "-O2", "-g", "-o", "solver", PROGRAMS / "ranks.c")
        as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
        mpirun = ["mpirun", *as_root, "--oversubscribe", "--mca", "btl", "self,vader", "-n", "2",
                  "--mca", "oob_tcp_if_include", "lo"]
        outcome = self.succeed(*mpirun, LAPSE, "record", "-o", "run/%h-%p.pb.gz", "--", "./solver")
        self.assertEqual(outcome.output, "2 ranks\n")
        for summary in (self.succeed(LAPSE, "report", "run/").output, self.summary(*mpirun, "./solver")):
            self.assertRegex(summary, r"^The slowest of 2 processes is \d+ solver \(rank 1 on .*\n.* outside MPI calls")
        groups = self.succeed(LAPSE, "report", "run/", "--groupby=process").output
        self.assertEqual(sorted(re.findall(r"(?m)^Process \d+ solver \(rank (\d)", groups)), ["0", "1"])

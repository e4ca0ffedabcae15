"""The summary of programs in Rust, Go and Fortran, built as their users build them."""

import shutil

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

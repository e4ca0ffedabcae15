"""Names, lines and stacks from compilers that the quick tests do not need. `make test-compilers` runs these."""

import shutil

from debuginfo.agreement import GO, functions_of, go_disagreements, llvm_disagreements, look_up, random_addresses
from debuginfo.building import CXX, PROGRAMS, Building

GO_ENVIRONMENT = {"GOFLAGS": "-buildvcs=false", "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "1"}


class Agreement(Building):
    def assert_agrees(self, path):
        self.assertEqual(llvm_disagreements(path)[:3], [])

    def test_clang(self):
        self.assert_agrees(self.build("library.cpp", compiler=["clang++"]))

    def test_with_only_lines_no_parameters_are_claimed(self):
        for compiler in (CXX, ["clang++"]):
            path = self.build("library.cpp", "-g1", compiler=compiler)
            self.assert_agrees(path)
            self.assertEqual([name for name in self.names_in(path) if name.endswith("scaled()")], [])

    def test_clangs_split_files(self):
        self.build("library.cpp", "-c", "-gsplit-dwarf", "-ffunction-sections", compiler=["clang++"], name="library.o")
        self.assert_agrees(self.build(self.scratch / "library.o", "-Wl,--gc-sections", compiler=["clang++"]))

    def test_link_time_optimization_before_and_after_dwz(self):
        path = self.build("library.cpp", "-flto", compiler=CXX)
        self.assert_agrees(path)
        names = self.names_in(path)
        self.assertIn("(anonymous namespace)::scaled(char const*, double)", names)
        shutil.copy(path, self.scratch / "twin")
        self.tool("dwz", "--multifile", self.scratch / "shared.debug", path, "twin")
        self.assertEqual(sorted(self.names_in(path) ^ names)[:3], [])
        self.assert_survives_damage(path, random_addresses(functions_of(path), 100), r"\.debug.*", self.scratch / "shared.debug")

    def test_rust(self):
        for flags in (["-g"], []):
            self.tool("rustc", "-O", *flags, PROGRAMS / "closures.rs", "-o", "program")
            names = self.names_in(self.scratch / "program", "8closures4main")
            self.assertEqual(len([name for name in names if name.startswith("closures::main::{closure#") and name.count("{") == 1]), 2, names)
            if flags:
                self.assert_agrees(self.scratch / "program")

    def test_fortran(self):
        for flags, program in ((["-g0"], "MAIN__"), ([], "plate")):
            path = self.build("heat.f90", "-fopenmp", "-fno-inline", *flags, compiler=["gfortran"])
            self.assertEqual(self.names_in(path) - {"_start", "main"}, {"heat::relax", "flow::relax", program})
        self.assert_agrees(path)


class Go(Building):
    def build_go(self, *flags, name="program"):
        self.tool(GO, "build", *flags, "-o", self.scratch / name, directory=PROGRAMS / "go", environment=GO_ENVIRONMENT)
        return self.scratch / name

    def test_a_stripped_program_agrees_with_gos_tool(self):
        for mode in ("exe", "pie"):
            path = self.build_go(f"-buildmode={mode}")
            self.tool("strip", path, "-o", "stripped")
            self.assertEqual(go_disagreements(path, self.scratch / "stripped")[:3], [])
            source = str(PROGRAMS / "go" / "stacks.go")
            self.assertIn([("main.mix", source, 20), ("main.leaf", source, 25)],
                          look_up(self.scratch / "stripped", self.addresses_in(path, "main.leaf")))

    def test_a_damaged_table(self):
        path = self.build_go()
        addresses = random_addresses(functions_of(path), 300)
        self.tool("strip", path)
        self.assert_survives_damage(path, addresses, r"\.(gopclntab|noptrdata|go\.module)")

    def test_a_frameless_leaf_has_its_caller(self):
        stacks = self.record(self.build_go("-ldflags=-s -w"), "plain")
        self.assert_whole(stacks, "runtime.goexit", "main.main", "main.plain", "main.middle", "main.leaf")

    def assert_moves_between_stacks(self, *flags, **options):
        chains = {"inC": ["runtime.asmcgocall", "work_in_c"],
                  "throughC": ["runtime.asmcgocall", "runtime.cgocallback", "main.fromC", "main.middle", "main.leaf"],
                  "onSystemStack": ["runtime.systemstack", "runtime.Stack.func1"],
                  "inKernelsCode": ["time.Now", "time.now"]}
        path = self.build_go(*flags)
        for step, chain in chains.items():
            with self.subTest(step):
                self.assert_whole(self.record(path, step, **options), "runtime.goexit", "main.main", f"main.{step}", *chain, least=30)
        for step in ("growing", "signalled"):
            with self.subTest(step):
                stacks = self.record(path, step, **options)
                self.assertGreater(stacks.through(f"main.{step}"), 30, stacks.counts)
                self.assertLess(stacks.through("[stack cut short]"), 0.03 * stacks.through(), stacks.counts)

    def test_stacks_are_whole_through_c_and_the_system_stack(self):
        self.assert_moves_between_stacks()

    def test_and_so_they_are_when_stripped(self):
        self.assert_moves_between_stacks("-ldflags=-s -w")

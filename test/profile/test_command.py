"""`lapse profile`, SIGUSR1, and reports on a terminal."""

import os
import pty
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness.case import BUSY
from harness.process import HAS_LLVM, LAPSE, ROOT, finish, run, start, start_piped

FAULTS = Path(__file__).parent / "faults"
PROGRAMS = ROOT / "test" / "programs"
# Runs until the profile has samples, however busy the machine is.
SAMPLED = BUSY + "while Profile.stats().samples < 150; busy(0.02); end\n"
READY = 'println("ready"); flush(stdout)\n'


class Case(unittest.TestCase):
    def program(self, text):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        path = Path(directory.name) / "app.jl"
        path.write_text(text)
        return path

    def assert_summary(self, errors, function):
        self.assertEqual(errors.count("Total snapshots"), 1, errors)
        self.assertRegex(errors, rf"(?m)^{function} \(\S+\) takes ")


@unittest.skipUnless(HAS_LLVM, "the programs are sized for the JIT")
class PlantedFaults(Case):
    def check(self, path, *causes, options=()):
        planted = path.read_text().split()[3]
        outcome = run([LAPSE, "profile", *options, path], seconds=120)
        lines = outcome.errors.strip().splitlines()
        self.assertEqual(outcome.status, 0, outcome.errors)
        self.assertLessEqual(len(lines), 50)
        self.assertTrue(lines[0].startswith(planted + " "), outcome.errors)
        for cause in causes:
            self.assertIn(cause, "\n".join(lines[:5]))

    def test_dynamic_dispatch(self):
        self.check(PROGRAMS / "simulate.jl", "dispatch", "allocating")

    def test_sleep_under_a_lock(self):
        self.check(PROGRAMS / "pipeline.jl", "lock wait", "sleep in fetch_remote", options=["--wall"])

    def test_quadratic_library_call(self):
        self.check(FAULTS / "quadratic_search.jl", "in calls to  `in` ")

    def test_copy_deep_in_a_recursion(self):
        self.check(FAULTS / "copy_in_recursion.jl", "copy")
        self.check(FAULTS / "copy_in_recursion.jl", "copy", "Vector{Int64}", options=["--allocs"])

    def test_growing_string(self):
        self.check(FAULTS / "growing_string.jl", "in calls to  `*` ")

    def test_untyped_global(self):
        self.check(FAULTS / "untyped_global.jl", "dispatch")

    def check_with_remedy(self, path, wasteful, thrifty):
        self.check(path, "allocating", "made anew")
        remedy = run([LAPSE, "profile", self.program(path.read_text().replace(wasteful, thrifty))], seconds=120)
        line = path.read_text().partition(wasteful)[0].count("\n") + 1
        self.assertIn(f"(app.jl:{line}) takes ", remedy.errors.strip().splitlines()[0])
        self.assertNotIn("made anew", remedy.errors)

    def test_a_sum_of_arrays_is_told_from_a_broadcast_in_place(self):
        self.check_with_remedy(FAULTS / "temporary_arrays.jl", "a = a + b", "a .+= b")

    def test_a_slice_is_told_from_a_view(self):
        self.check_with_remedy(FAULTS / "copied_slices.jl", "sum(table[", "sum(@view table[")

    def test_slow_producer_behind_an_idle_pool(self):
        self.check(FAULTS / "slow_producer.jl", "sleep", options=["--wall"])


class Endings(Case):
    def test_arguments_output_and_status_are_the_programs(self):
        outcome = run([LAPSE, "profile", self.program(SAMPLED + "print(ARGS); exit(7)"), "--wall", "x"])
        self.assertEqual((outcome.status, outcome.output), (7, '["--wall", "x"]'))
        self.assert_summary(outcome.errors, "busy")

    def test_error(self):
        outcome = run([LAPSE, "profile", self.program(SAMPLED + 'error("broken")')])
        self.assertEqual(outcome.status, 1)
        self.assertIn("ERROR: broken", outcome.errors.replace("LoadError: ", ""))
        self.assert_summary(outcome.errors, "busy")

    def test_a_refused_program_gets_a_command_and_no_report(self):
        program = self.program("using Printf\nf(x) = x\nusing LinearAlgebra\n")
        outcome = run([LAPSE, "profile", program, "two words"])
        self.assertEqual(outcome.status, 1)
        self.assertIn("app.jl:3:7: Lapse does not support the package `LinearAlgebra`", outcome.errors)
        self.assertTrue(outcome.errors.endswith(f"lapse record -- julia {program} 'two words'\n"), outcome.errors)

    def test_crash(self):
        outcome = run([LAPSE, "profile", self.program(SAMPLED + "ccall(:abort, Cvoid, ())")])
        self.assertEqual(outcome.status, -signal.SIGABRT)
        self.assert_summary(outcome.errors, "busy")

    def test_interrupt(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            program = self.program(SAMPLED + READY + "busy(600)")
            process = start_piped([LAPSE, "profile", program.name], directory=program.parent,
                                  preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            process.stdout.readline()
            process.send_signal(number)
            outcome = finish(process)
            self.assertEqual(outcome.status, -number)
            self.assertIn("while time() < stop", outcome.errors)
            self.assert_summary(outcome.errors, "busy")

    def test_the_program_cannot_clear_the_report(self):
        text = SAMPLED + "Profile.clear(); Profile.clear(); print(Profile.stats().samples < 150)"
        outcome = run([LAPSE, "profile", self.program(text)])
        self.assertEqual(outcome.output, "true")
        self.assert_summary(outcome.errors, "busy")

    def test_a_forked_child_prints_no_report(self):
        fork = "ccall(:fork, Cint, ()) == 0 && exit(0)\nccall(:wait, Cint, (Ptr{Cint},), C_NULL)"
        self.assert_summary(run([LAPSE, "profile", self.program(SAMPLED + fork)]).errors, "busy")

    def test_a_waiting_program_is_pointed_to_wall(self):
        self.assertIn("use --wall", run([LAPSE, "profile", self.program("sleep(0.4)")]).errors)

    def test_bad_options_are_refused_before_the_program_runs(self):
        program = self.program('println("ran")')
        for options, complaint in [(["--delay=0"], "1e-6"), (["--wall", "--allocs"], "together"),
                                   (["--format=x"], "tree, flat"), (["--units=bytes"], "seconds"),
                                   (["--threads=3-1"], "name patterns"), (["--sample-rate=2"], "at most 1")]:
            outcome = run([LAPSE, "profile", *options, program])
            self.assertEqual((outcome.status, outcome.output), (2, ""))
            self.assertIn(complaint, outcome.errors)


class Peek(Case):
    def test_the_program_goes_on_and_keeps_its_own_samples(self):
        text = BUSY + "@profile busy(0.05)\nbefore = Profile.fetch()\nasks() = readline()\n" + READY
        process = start_piped([LAPSE, self.program(text + "asks()\nprintln(Profile.fetch() == before)")])
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        report = ""
        while "Total snapshots" not in report and process.poll() is None:
            report += process.stderr.readline().decode()
        self.assert_summary(report, "asks")
        self.assertIn("I/O wait", report)
        outcome = finish(process, text="\n")
        self.assertEqual((outcome.status, outcome.output), (0, "true\n"))

    def test_a_fork_ends_a_second_peek(self):
        text = "using Profile\n" + READY + "readline(); Profile.set_peek_duration(600.0)\n" + READY
        fork = "readline(); ccall(:fork, Cint, ()) == 0 && ccall(:_exit, Cvoid, (Cint,), 0); print(:forked)"
        process = start_piped([LAPSE, self.program(text + fork)])
        for awaited in ("Total snapshots", "profiling for 600 s"):
            process.stdout.readline()
            process.send_signal(signal.SIGUSR1)
            while awaited not in process.stderr.readline().decode():
                self.assertIsNone(process.poll())
            process.stdin.write(b"\n")
            process.stdin.flush()
        outcome = finish(process)
        self.assertEqual((outcome.status, outcome.output), (0, "forked"))


class Destinations(Case):
    def on_terminal(self, **environment):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        program = self.program(BUSY + "@profile_walltime sleep(0.05)\nProfile.print(maxdepth = 1)")
        process = start([LAPSE, program.name], directory=program.parent, stdin=subprocess.DEVNULL,
                        stdout=theirs, environment={"TERM": "xterm", **environment})
        self.assertEqual(process.wait(60), 0)
        text = os.read(ours, 65536)
        os.close(theirs)
        return text

    def test_colour_and_links_on_a_terminal_unless_refused(self):
        self.assertIn(b"\033]8;;file:///", self.on_terminal(NO_COLOR=""))
        self.assertNotIn(b"\033", self.on_terminal(NO_COLOR="1"))

    def test_a_file_is_not_cut_and_survives_a_bad_option(self):
        name = "f" * 300
        program = self.program(f"""using Profile
            {name}() = sleep(0.05)
            @profile_walltime {name}()
            Profile.print(ARGS[1])
            Profile.print(ARGS[1], format = :nonsense)""")
        report = program.with_name("report.txt")
        self.assertEqual(run([LAPSE, program, report]).status, 1)
        self.assertIn(name + "\n", report.read_text(encoding="utf-8"))

    def test_the_source_of_repl_input_is_quoted(self):
        text = "using Profile\nnap() = sleep(0.05)\n@profile_walltime nap()\nProfile.print(format = :source)\n"
        self.assertRegex(run([LAPSE], text=text).output, r"nap  REPL\[2\](.*\n){2}.* 1  nap\(\) = sleep\(0.05\)")

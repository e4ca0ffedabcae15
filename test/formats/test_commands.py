"""`lapse report`, `lapse diff`, and saving from `lapse profile`."""

import gzip
import json
import os
import pty
import select
import signal
import subprocess
import time

from formats.files import SAVED_ALLOCATIONS, SAVED_TIME, FilesCase, snapshots
from harness.case import BUSY
from harness.native import unless_sanitized
from harness.process import LAPSE, finish, kill, start, start_piped


class Report(FilesCase):
    def test_files_directories_and_standard_input_add_up(self):
        (self.scratch / "many").mkdir()
        for name in ("many/a.folded", "many/b.folded", "many/.hidden", "-c.folded"):
            self.write(name, "main;f 10\n")
        outcome = self.lapse("report", "many", "--format", "flat", "-", "--", "-c.folded", text="main;g 7\n")
        self.assertRegex(outcome.output, r"30 +30 +f\n +7 +7 +g\n +37 +0 +main\n")

    def test_options_choose_what_is_exported(self):
        self.lapse("report", SAVED_TIME, "--threads=main", "--ignore=sum", "-o", "part.pb.gz")
        self.lapse("report", "part.pb.gz", "--combine=function", "--groupby=thread", "--C", "-o", "part.folded")
        stack = "Thread 1 (main);start;main;walk;walk;walk;price;"
        self.assertEqual((self.scratch / "part.folded").read_text(), f"{stack}collect 100\n{stack}[sleep] 500\n")

    def test_speedscope_has_each_thread_in_order(self):
        self.lapse("report", SAVED_TIME, "-o", "run.speedscope.json")
        saved = json.loads((self.scratch / "run.speedscope.json").read_text())
        self.assertEqual([(profile["name"], profile["endValue"]) for profile in saved["profiles"]],
                         [("All threads", 2e9), ("Thread 1 (main)", 1e9), ("Thread 2 (<b>worker</b>;)", 1e9)])
        main = saved["profiles"][1]
        self.assertEqual([saved["shared"]["frames"][stack[-1]]["name"] for stack in main["samples"]],
                         ["sum", "[collecting]", "[sleep]"])
        self.assertEqual(main["weights"], [4e8, 1e8, 5e8])

    def test_a_first_name_may_look_like_another_format(self):
        for name in ('{"key"}', "<!-- f"):
            self.assertIn(name, self.lapse("report", "-", "--format=flat", text=f"{name};g 5\r\n").output)

    def test_local_files_are_quoted_only_on_request(self):
        secret = self.write("secret.txt", "private words\n")
        self.write("a.folded", f"f ({secret}:1) 5\n")
        self.assertNotIn("private words", self.lapse("report", "a.folded").output)
        self.assertIn("private words", self.lapse("report", "a.folded", "--local-source").output)

    def test_faults_are_named(self):
        self.write("a.folded", "f 5\n")
        (self.scratch / "none").mkdir()
        for words, cause in [
            ([], "no file was given"),
            (["absent\033[2J"], "absent?[2J cannot be opened: No such file"),
            (["none"], "none is a directory with no files"),
            (["a.folded", "-o", "a.svg"], "it must end in .pb.gz"),
            (["a.folded", "--units=seconds"], "only counts"),
            (["a.folded", "--formt=flat"], "unknown option '--formt=flat'"),
            ([SAVED_TIME, "a.folded"], "a.folded cannot be added: a profile of counts does not go with"),
            ([SAVED_ALLOCATIONS, "--sample-type=cpu"], "it has alloc_objects, alloc_space"),
        ]:
            self.assertIn(cause, self.lapse("report", *words, status=2).errors)

    def test_a_gzip_bomb_is_refused_in_little_memory(self):
        (self.scratch / "bomb.pb.gz").write_bytes(gzip.compress(bytes(1 << 22)) * 1000)
        process = start([LAPSE, "report", "bomb.pb.gz"], directory=self.scratch, stderr=subprocess.PIPE)
        with process.stderr:
            self.assertIn(b"bomb.pb.gz expands to more than the limit of 512 MiB", process.stderr.read())
        _, process.returncode, usage = os.wait4(process.pid, 0)
        # The peak includes that of this runner, from which the child was forked.
        self.assertLess(usage.ru_maxrss, 256 << 10)

    def test_slow_work_shows_progress_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        process = start([LAPSE, "report", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=theirs)
        self.addCleanup(kill, process)
        self.assertTrue(select.select([ours], [], [], 60)[0])
        self.assertIn(b"Reading file 1", os.read(ours, 1000))
        self.assertEqual(snapshots(process.communicate(b"f 5\n", timeout=60)[0].decode()), 5)


class Diff(FilesCase):
    def test_the_status_needs_both_growth_and_a_mark(self):
        self.write("before", "main;f 1000\nmain;g 9000\n")
        for after, limit, status in [
            ("main;f 2000\nmain;g 9000\n", "5", 1),
            ("main;f 2000\nmain;g 9000\n", "12", 0),
            ("main;f 1070\nmain;g 9630\n", "5", 0),
            ("main;f 9000\nmain;g 1000\n", "0", 0),
        ]:
            self.write("after", after)
            self.lapse("diff", "before", "after", "--fail-above", limit, status=status)
        self.write("after", "main;f 1070\nmain;g 9630\n")
        self.lapse("diff", "before", "after", "--fail-above=5", "--tolerance=0", status=1)
        self.lapse("diff", "before", "after", "--tolerance=0")

    def test_trouble_is_not_taken_for_a_difference(self):
        for words, cause in [
            ([SAVED_TIME], "two profiles are needed, not 1"),
            ([SAVED_TIME, "absent"], "absent cannot be opened"),
            ([SAVED_TIME, SAVED_TIME, "-o", "a.folded"], "must end in .html"),
            ([SAVED_TIME, SAVED_TIME, "--fail-above=5", "--focus=absent"], "neither side has samples"),
            ([SAVED_TIME, SAVED_TIME, "--fail-above=much"], "--fail-above must be a number"),
        ]:
            self.assertIn(cause, self.lapse("diff", *words, status=2).errors)


class Saving(FilesCase):
    def test_a_saved_run_prints_the_same_without_its_program(self):
        program = self.write("app.jl", BUSY + "busy(0.2); exit(3)\n")
        errors = self.lapse("profile", "--wall", "--source", "-o", "run.pb.gz", program, status=3).errors
        program.unlink()
        report = self.lapse("report", "run.pb.gz").output
        self.assertIn("while time() < stop", report)
        self.assertIn(report, errors)

    def test_a_bad_path_is_refused_before_the_run(self):
        program = self.write("app.jl", 'println("ran")\n')
        for words, cause in [(["-o", "absent/a.html"], "cannot be written"), (["--every=1s"], "needs a directory"),
                             (["--every=1d", "-o", "d"], "such as 10s"), (["--every=1", "-o", program], "Not a directory")]:
            outcome = self.lapse("profile", *words, program, status=2)
            self.assertIn(cause, outcome.errors)
            self.assertEqual(outcome.output, "")

    def test_a_save_that_fails_at_the_end_sets_the_status(self):
        program = self.write("app.jl", 'rm(ARGS[1]); println("ran")\n')
        for directory, words in [("one", ["-o", "one/run.pb.gz"]), ("many", ["--every=1h", "-o", "many"])]:
            (self.scratch / directory).mkdir()
            outcome = self.lapse("profile", *words, program, directory, status=2)
            self.assertIn("cannot be written: No such file", outcome.errors)
            self.assertEqual(outcome.output, "ran\n")
            self.assertIn("Total snapshots", outcome.errors)

    @unless_sanitized
    def test_a_recording_that_cannot_be_saved_is_printed(self):
        for ending, status in [("true", 125), ("exit 3", 3)]:
            (self.scratch / "out").mkdir()
            errors = self.lapse("record", "-o", "out/run.pb.gz", "sh", "-c", f"rmdir out; {ending}", status=status).errors
            self.assertRegex(errors, r"Total snapshots(.|\n)*run.pb.gz cannot be written: No such file")

    def test_periods_keep_what_the_program_clears(self):
        program = self.write("app.jl", "using Profile\nsleep(0.3); Profile.clear()\n")
        self.lapse("profile", "--wall", "--every=1h", "-o", "out", program)
        self.assertGreater(snapshots(self.lapse("report", "out").output), 250)

    def test_a_file_that_expands_greatly_is_read_whole(self):
        (self.scratch / "a.gz").write_bytes(gzip.compress(b"main;f 1\n" * 50000))
        self.assertEqual(snapshots(self.lapse("report", "a.gz").output), 50000)

    def test_periods_leave_no_gap(self):
        program = self.write("app.jl", BUSY + "for _ in 1:10; busy(0.05); sleep(0.05); end\n")
        self.lapse("profile", "--wall", "--every", "100ms", "-o", "new/periods", program)
        self.assertGreater(len(list((self.scratch / "new/periods").iterdir())), 1)
        self.lapse("report", "new/periods", "-o", "all.pb.gz")
        report = self.lapse("report", "all.pb.gz").output
        elapsed = float(report.split(" on all tasks in ")[1].split()[0])
        self.assertGreaterEqual(elapsed, 1)
        self.assertAlmostEqual(snapshots(report) / 1000, elapsed, delta=0.005 * elapsed + 0.01)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def start_periods(self):
        program = self.write("app.jl", "sleep(100)\n")
        process = start_piped([LAPSE, "profile", "--wall", "--every=0.1", "-o", "out", program], directory=self.scratch)
        self.addCleanup(kill, process)
        self.wait_until(lambda: len(list(self.scratch.glob("out/*.pb.gz"))) >= 2)
        return process

    def test_a_killed_process_leaves_whole_files(self):
        process = self.start_periods()
        process.send_signal(signal.SIGKILL)
        finish(process)
        self.assertGreater(snapshots(self.lapse("report", "out").output), 150)

    def test_periods_that_cannot_be_written_are_kept_for_later(self):
        process = self.start_periods()
        (self.scratch / "out").rename(self.scratch / "moved")
        self.assertIn(b"The samples are kept", process.stderr.readline())
        (self.scratch / "out").mkdir()
        process.send_signal(signal.SIGTERM)
        self.assertIn("Saved ", finish(process).errors)
        numbers = sorted(int(path.name[-12:-6]) for path in self.scratch.glob("*/*.pb.gz"))
        self.assertEqual(numbers, list(range(1, len(numbers) + 1)))
        self.assertGreaterEqual(len(list(self.scratch.glob("out/*.pb.gz"))), 2)

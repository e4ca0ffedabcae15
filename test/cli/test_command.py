"""The `lapse` command: options, exit statuses, files as people save them, and signals."""

import signal

from harness.case import ScratchCase
from harness.process import BUILD, LAPSE, MODES, ROOT, finish, run, start_piped

SHOW_ARGUMENTS = "println(repr(PROGRAM_FILE), ' ', ARGS)"


class Options(ScratchCase):
    def test_help_lists_every_option_and_subcommand(self):
        outcome = run([LAPSE, "--help"])
        self.assertEqual((outcome.status, outcome.errors), (0, ""))
        for word in ("--eval=CODE", "--compile=no|auto|all", "--version", "--help", "profile"):
            self.assertIn(word, outcome.output)

    def test_the_symbols_that_gdb_reads_are_global_and_survive_stripping(self):
        exported = run(["nm", "--dynamic", "--defined-only", LAPSE]).output
        self.assertRegex(exported, r" D __jit_debug_descriptor\n")
        self.assertRegex(exported, r" T __jit_debug_register_code\n")

    def test_version(self):
        self.assertRegex(run([LAPSE, "--version"]).output, r"\Alapse \d+\.\d+\.\d+\n\Z")

    def test_a_bad_option_is_named_and_nothing_runs(self):
        for options, complaint in ((["--fast"], "unknown option '--fast'"), (["-x"], "unknown option '-x'"),
                                   (["--compile=some"], "must be no, auto or all, not 'some'"),
                                   (["--compile"], "--compile needs a value"), (["-e"], "--eval needs a value"),
                                   (["--version=2"], "--version takes no value")):
            outcome = run([LAPSE, "-e", "println(1)", *options])
            self.assert_fails(outcome, complaint, "lapse --help", status=2)
            self.assertEqual(outcome.output, "")

    def test_a_word_meant_for_a_subcommand_is_sent_there(self):
        saved = ROOT / "test/formats/saved/time-0.1.pb.gz"
        for words, complaint in ((["profil", "app.jl"], "no file 'profil'; a subcommand"),
                                 (["--compile=no", "profile"], "a subcommand comes first"),
                                 ([LAPSE], "give it to 'lapse record'"), (["profile", LAPSE], "'lapse record'"),
                                 ([saved], "give it to 'lapse report'"), (["profile", saved], "'lapse report'"),
                                 (["profile", "--sample-rate=0.5", "app.jl"], "is for --allocs"),
                                 (["profile", "--every=1s", "-o", "run.html", "app.jl"], "needs a directory"),
                                 (["--\x1b[2J"], "unknown option '--?[2J'")):
            self.assert_fails(run([LAPSE, *words], directory=self.scratch), complaint, status=2)
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_times_and_percentages_may_have_units(self):
        program, saved = self.program("sleep(0.05)"), self.scratch / "run.pb.gz"
        for delay in ("0.002", "2ms", "2000us"):
            self.assertIn("of 500 asked", run([LAPSE, "profile", "--wall", "-d", delay, "-o", saved, program]).errors)
        self.assert_fails(run([LAPSE, "profile", "--delay=2kg", program]), "not '2kg'", status=2)
        self.assertIn("tolerance of 7%", run([LAPSE, "diff", "--tolerance=7%", saved, saved]).output)

    def test_a_directory_gets_no_report(self):
        self.assertRegex(run([LAPSE, "profile", self.scratch]).errors, r"\AERROR: .*directory\n\Z")

    def test_what_follows_the_file_is_the_programs(self):
        self.program(SHOW_ARGUMENTS)
        self.assert_prints(run([LAPSE, "--compile", "no", "app.jl", "--help", "", "é b"], directory=self.scratch),
                           '"app.jl" ["--help", "", "é b"]\n')

    def test_a_file_may_look_like_an_option_or_a_subcommand(self):
        for name in ("-e", "profile"):
            self.program("println(7)", name)
            self.assert_prints(run([LAPSE, "--", name], directory=self.scratch), "7\n")

    def test_snippets_run_in_order_and_take_arguments(self):
        self.assert_prints(run([LAPSE, "-e", "x = 2", "--eval=println(x)", "-e", SHOW_ARGUMENTS, "a"]), '2\n"" ["a"]\n')


class Endings(ScratchCase):
    def test_exit_gives_its_status_and_flushes(self):
        for code in ("print(1); exit(3)", "wait(Threads.@spawn (print(1); exit(3)))"):
            outcome = run([LAPSE, "-e", code])
            self.assertEqual((outcome.status, outcome.output), (3, "1"))

    def test_output_comes_before_the_error_in_one_stream(self):
        outcome = run(["sh", "-c", '"$0" -e "$1" 2>&1', LAPSE, 'println("first"); error("second")'])
        self.assertEqual(outcome.status, 1)
        self.assertTrue(outcome.output.startswith("first\nERROR: "), outcome.output)

    def test_a_syntax_error_gives_file_line_column_and_text(self):
        self.assert_fails(run([LAPSE, self.program("x = 1\ny = (2 + ]\n")]), "app.jl:2:10", "y = (2 + ]")

    def test_a_file_that_cannot_be_read_is_named(self):
        self.assert_fails(run([LAPSE, "absent.jl"]), "absent.jl", "No such file")
        self.assert_fails(run([LAPSE, self.scratch]), str(self.scratch), "directory")

    def test_an_error_that_cannot_be_shown_still_fails(self):
        code = 'struct Odd <: Exception end; Base.showerror(io::IO, ::Odd) = error("no"); throw(Odd())'
        self.assert_fails(run([LAPSE, "-e", code]), "Odd")

    def test_output_that_cannot_be_written_is_an_error(self):
        self.assert_fails(run(["sh", "-c", '"$0" -e "println(1)" >/dev/full', LAPSE]), "No space left")

    def test_a_closed_pipe_ends_the_program(self):
        outcome = run(["sh", "-c", '"$0" -e "while true; println(1); end" | head -n 1', LAPSE])
        self.assertEqual((outcome.timed_out, outcome.output), (False, "1\n"))

    def test_a_waiting_task_does_not_keep_the_process_alive(self):
        self.assert_prints(run([LAPSE, "-e", "Threads.@spawn sleep(1000); println(1)"]), "1\n")

    def start_busy(self, *prefix):
        code = 'print("kept"); ccall(:write, Int, (Cint, Cstring, Int), 2, "!", 1); while true end'
        child = start_piped([*prefix, LAPSE, "-e", code])
        self.assertEqual(child.stderr.read(1), b"!")
        return child

    def test_a_signal_ends_the_process_but_loses_no_output(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            child = self.start_busy()
            child.send_signal(number)
            outcome = finish(child)
            self.assertEqual((outcome.status, outcome.output), (-number, "kept"))

    def test_a_signal_under_a_lock_that_the_report_needs_still_gets_the_report(self):
        program = self.program(f'ccall((:raise_under_lock, "{BUILD}/test/cli/faulty.so"), Cvoid, ()); sleep(600)')
        outcome = run([LAPSE, "profile", program], seconds=20)
        self.assert_fails(outcome, "Total snapshots", status=-signal.SIGTERM)

    def test_a_signal_as_a_write_returns_does_not_repeat_the_output(self):
        for _ in range(20):
            child = start_piped([LAPSE, "-e", 'println("once"); while true end'])
            self.assertEqual(child.stdout.raw.read(5), b"once\n")
            child.terminate()
            self.assertEqual(finish(child).output, "")

    def test_an_ignored_signal_stays_ignored(self):
        child = self.start_busy("env", "--ignore-signal=HUP")
        child.send_signal(signal.SIGHUP)
        child.send_signal(signal.SIGTERM)
        self.assertEqual(finish(child).status, -signal.SIGTERM)


class Files(ScratchCase):
    CLEAN = b'text = """\n    a\n      b\n    """ # comment\nfunction f(x)\n    print(repr(x))\n    error("stop")\nend\nf(text)\n'

    def test_ways_of_saving_a_file_change_nothing(self):
        clean = run([LAPSE, self.program(b"# first\n" + self.CLEAN)])
        self.assertEqual(clean.output, '"a\\n  b\\n"')
        self.assert_fails(clean, "app.jl:8")
        windows = (b"# first\n" + self.CLEAN).replace(b"\n", b"\r\n")
        for text in (windows, b"\xef\xbb\xbf" + windows, b"#!/usr/bin/env lapse\n" + self.CLEAN,
                     b"\n" + self.CLEAN.rstrip(), b"\n" + self.CLEAN.replace(b"    ", b"\t")):
            self.assertEqual(run([LAPSE, self.program(text)]), clean, text)

    def test_a_file_runs_by_its_first_line(self):
        path = self.program("#!/usr/bin/env lapse\nprintln(ARGS)\n")
        path.chmod(0o755)
        (self.scratch / "lapse").symlink_to(LAPSE)
        self.assert_prints(run(["sh", "-c", 'PATH=.:$PATH ./app.jl x'], directory=self.scratch), '["x"]\n')

    def test_empty_files_and_pipes(self):
        self.assert_prints(run([LAPSE, self.program("")]), "")
        self.assert_prints(run([LAPSE, "/dev/stdin"], text="println(1)"), "1\n")

    def test_include_is_relative_to_the_including_file(self):
        self.program('include("inner.jl")', "my code/outer.jl")
        self.program("println(1)", "my code/inner.jl")
        self.assert_prints(run([LAPSE, self.program('include("my code/outer.jl")')], directory="/"), "1\n")

    def test_a_copy_of_the_binary_runs_from_anywhere(self):
        path = self.program("using Printf\nf(n) = sum(1:n)\n@printf(\"%d\\n\", f(4))\nf(nothing)")
        run(["cp", LAPSE, self.scratch])
        for mode in MODES:
            outcome = run(["env", "-i", self.scratch / "lapse", f"--compile={mode}", path], directory="/")
            self.assertEqual(outcome.output, "10\n")
            self.assert_fails(outcome, "MethodError", "app.jl:2")

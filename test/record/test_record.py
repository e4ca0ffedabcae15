"""`lapse record`. The subject's steps each use 200 ms of CPU time, and `heavy` three times that."""

import os
import re
import shutil
import signal
import time
import unittest
from pathlib import Path

from harness.case import ScratchCase
from harness.native import WITHOUT_PERF, Stacks, unless_sanitized
from harness.process import BUILD, LAPSE, finish, run, start_piped
from harness.terminal import Terminal

SUBJECT = BUILD / "test" / "record" / "subject"
STEP = 200
# A busy machine changes no CPU time, but moves a few ticks from one step to the next.
SLACK = 60
# Two ticks of the slowest kernel.
LAST_TICKS = 20


class Recording(ScratchCase):
    launcher = []

    def command(self, *command, options=()):
        return [*self.launcher, LAPSE, "record", *options, "-o", self.scratch / "out.folded", "--", *command]

    def stacks(self):
        return Stacks(self.scratch / "out.folded")

    def record(self, *steps, options=(), status=0):
        self.outcome = run(self.command(SUBJECT, *steps, options=options), directory=SUBJECT.parent)
        self.assertEqual(self.outcome.status, status, self.outcome.errors)
        return self.stacks()

    def assert_unnoticed(self, *steps):
        """The steps print what they do without the profiler, and the `light` among them is sampled."""
        self.assert_step(self.record(*steps).through("light"))
        self.assertEqual(self.outcome.output, run([SUBJECT, *steps]).output)
        self.assertTrue(self.outcome.output)

    def assert_step(self, count, steps=1):
        self.assertAlmostEqual(count, steps * STEP, delta=SLACK)


@unless_sanitized
class BestClock(Recording):
    def test_time_is_split_as_it_was_used_in_the_kernel_too(self):
        stacks = self.record("light", "in_kernel", "heavy", "nap")
        self.assert_step(stacks.through("_start", "main", "light", "spin_us"))
        self.assert_step(stacks.through("_start", "main", "in_kernel"))
        self.assert_step(stacks.through("_start", "main", "heavy", "spin_us"), 3)
        self.assertLess(stacks.through("nap"), SLACK)

    def test_a_stack_that_is_copied_less_often_keeps_its_share(self):
        stacks = self.record("alternate_sizes")
        self.assert_step(stacks.through("_start", "large_turn"))
        self.assert_step(stacks.through("_start", "small_turn"), 2)

    def test_wall_mode_sees_waits(self):
        stacks = self.record("light", "nap", "nap", options=["--wall"])
        self.assertGreater(stacks.through("_start", "main", "light"), STEP - SLACK)
        self.assertGreater(stacks.through("_start", "main", "nap", "usleep"), STEP)

    def test_every_thread_is_sampled_and_the_last_one_ends_the_process(self):
        stacks = self.record("threads")
        self.assert_step(stacks.through("posix_worker", "light"))
        self.assert_step(stacks.through("c11_worker", "light"))

    def test_no_wait_is_interrupted(self):
        for options in ([], ["--wall"]):
            # On a busy machine such short bursts may all fall between the kernel's ticks, which the timer needs.
            # A run without signals proves nothing, so it is repeated.
            for _ in range(10):
                sampled = self.record("waits", options=options).through("waits")
                self.assertEqual(self.outcome.output, "interrupted 0\n")
                if sampled > STEP - SLACK:
                    break
            self.assertGreater(sampled, STEP - SLACK)

    def test_every_signal_stays_the_programs_own(self):
        self.assert_unnoticed("own_signals")

    def test_a_killed_program_loses_no_sample(self):
        stacks = self.record("light", "die", status=-signal.SIGKILL)
        self.assertAlmostEqual(stacks.through("light"), STEP, delta=LAST_TICKS)

    def test_brief_threads_and_unrecorded_children_add_up_to_the_time_used(self):
        stacks = self.record("brief_threads", "execute_bare", "print_used")
        self.assertAlmostEqual(stacks.through(), int(self.outcome.output), delta=SLACK)

    def test_forks_and_execs_are_followed(self):
        stacks = self.record("heavy", "forked", "execute")
        self.assert_step(stacks.through("heavy"), 3)
        self.assert_step(stacks.through("forked", "light"))
        self.assert_step(stacks.through("in_kernel"))


class TimerClock(BestClock):
    launcher = WITHOUT_PERF

    def test_the_report_says_that_the_tick_sets_the_rate(self):
        outcome = run([*self.launcher, LAPSE, "record", SUBJECT, "light"])
        self.assertIn("spin_us", outcome.errors.split("takes")[0])
        self.assertIn("perf was refused, so the kernel's tick sets the rate", outcome.errors)


@unless_sanitized
class Transparency(Recording):
    def test_deep_stacks_and_coroutines_are_walked(self):
        stacks = self.record("deep")
        self.assertGreater(stacks.through("_start", "deep", *["descend"] * 3000, "light"), STEP - SLACK)
        self.assert_step(self.record("coroutine").through("light", "spin_us"))
        self.assert_step(self.record("large_frame").through("_start", "large_frame", "light"))

    def test_a_stack_that_is_cut_gains_no_frame(self):
        stacks = self.record("handle_elsewhere")
        self.assert_step(stacks.through("light_handler", "light"))
        hottest = stacks.counts.most_common(1)[0][0]
        self.assertRegex(hottest[1], "^spin_us")

    def test_a_wait_for_a_cpu_is_known_after_its_thread_has_ended(self):
        self.assertGreater(self.record("crowd", options=["--wall"]).through("crowded_worker", "[CPU wait]"), STEP)

    def test_a_wait_is_walked_without_its_frame_pointer(self):
        stacks = self.record("nap_in_sized_frame", options=["--wall"])
        self.assertGreater(stacks.through("_start", "main", "nap_in_sized_frame", "sized_frame"), STEP - SLACK)

    def test_generated_code_is_named_from_its_map_and_walked(self):
        self.assert_step(self.record("generated").through("_start", "main", "generated", "count down"))

    def test_a_map_that_is_written_at_the_end_gives_names_too(self):
        stacks = self.record("named_at_exit")
        os.unlink(self.outcome.output)
        self.assert_step(stacks.through("named_at_exit", "count down"))

    def test_the_loader_can_be_the_command(self):
        loader = re.search(r"interpreter: (.*)\]", run(["readelf", "--segments", SUBJECT]).output)[1]
        self.assertEqual(run(self.command(loader, "./subject", "light"), directory=SUBJECT.parent).status, 0)
        self.assert_step(self.stacks().through("_start", "main", "light"))

    def test_each_library_has_its_own_names_and_is_known_before_any_sample(self):
        stacks = self.record("libraries", options=["--wall"])
        for name in ("inner1", "inner2"):
            for step in ("nap", "light"):
                self.assertGreater(stacks.through("_start", "libraries", name, step), STEP - SLACK)

    def test_a_file_that_is_replaced_lends_no_names(self):
        first, second, program = (self.scratch / name for name in ("first", "second", "program"))
        run(["objcopy", "--redefine-sym=light=early", SUBJECT, first])
        run(["objcopy", "--redefine-sym=light=later.go.part.0", SUBJECT, second])
        for size, replace, kept in (("+0", "cp", 1), ("2M", "cp --remove-destination", 1), ("2M", "cp", 0)):
            run(["truncate", "--size", size, first, second])
            script = f'cp "$1" "$3"; "$3" light; {replace} "$2" "$3"; "$3" light; rm "$3"'
            self.assertEqual(run(self.command("sh", "-c", script, "-", first, second, program)).status, 0)
            self.assert_step(self.stacks().through("early"), kept)
            self.assert_step(self.stacks().through("later.go ("))

    def test_a_spawned_child_is_followed_and_a_failed_exec_changes_nothing(self):
        stacks = self.record("spawned")
        self.assert_step(stacks.through("_start", "main", "in_kernel"))
        self.assert_step(stacks.through("spawned", "light"))

    def test_a_daemon_outlives_the_recording(self):
        self.assertLess(self.record("background", "light", "print_used").through("light"), STEP)
        self.assertGreaterEqual(int(self.outcome.output), STEP)

    def test_the_program_has_one_thread(self):
        self.assert_unnoticed("count_threads", "light")

    def test_raw_calls_that_reset_and_block_every_signal_do_no_harm(self):
        self.assert_unnoticed("reset_signals", "light")

    def test_many_threads_leave_room_in_the_queue_of_signals(self):
        self.launcher = ["prlimit", "--sigpending=1024"]
        self.assert_unnoticed("idle_threads", "light")

    def test_threads_can_be_cancelled(self):
        self.assert_unnoticed("cancel_threads", "light")
        self.assert_unnoticed("cancel_own_thread", "light")

    def test_a_guard_page_inside_a_stack_is_not_touched(self):
        self.assert_unnoticed("guarded_stack", "light")

    def test_a_handler_may_fill_its_alternate_stack_and_jump_out(self):
        self.assert_unnoticed("full_alternate_stack", "light")

    def test_a_full_queue_of_signals_is_survived_and_other_sigio_is_not(self):
        self.assert_unnoticed("close_signal_queue", "light")
        self.record("raise_io", status=-signal.SIGIO)

    def test_sampling_ends_before_a_sandbox_that_kills(self):
        stacks = self.record("light", "sandbox", "execute")
        self.assert_step(stacks.through("light"))
        self.assertEqual(self.outcome.output, "filtered 0\n")
        self.assertGreater(stacks.through("(ending a program, or not recorded)"), STEP - SLACK)

    def test_a_sandbox_that_only_refuses_is_sampled(self):
        run(self.command(SUBJECT.with_name("without-perf"), SUBJECT, "light"))
        self.assert_step(self.stacks().through("light"))

    def test_time_without_samples_is_charged_to_no_function(self):
        stacks = self.record("light", "block_unnoticed", "light")
        self.assert_step(stacks.through("light"))
        self.assert_step(stacks.through("(not sampled)"))

    def test_samples_that_find_no_room_are_counted_as_lost(self):
        saved = self.scratch / "out.pb.gz"
        run([LAPSE, "record", "-o", saved, SUBJECT, "overfill", "light"])
        self.assertIn("came without a stack", run([LAPSE, "report", "--C", saved]).output)
        run([LAPSE, "report", "--C", "-o", self.scratch / "out.folded", saved])
        self.assert_step(self.stacks().through("light"))
        self.assertGreater(self.stacks().through("(not sampled)"), STEP - SLACK)

    def test_no_stack_of_the_programs_needs_room_for_a_signal(self):
        self.assert_unnoticed("tiny_stacks")

    def test_the_summary_and_a_saved_file_name_the_clock_and_the_threads(self):
        saved = self.scratch / "out.pb.gz"
        self.assertEqual(run([LAPSE, "record", "-o", saved, SUBJECT, "threads"]).errors, f"Saved to {saved}.\n")
        report = run([LAPSE, "report", "--C", "--groupby=thread", saved]).output
        self.assertRegex(report, r"Thread \d+ \(worker\)")
        self.assertRegex(report, "by perf's clock|by the CPU-clock timer")

    def test_a_stripped_programs_functions_are_told_apart(self):
        run(["strip", "-o", self.scratch / "stripped", SUBJECT])
        run(self.command(self.scratch / "stripped", "light", "heavy"))
        symbols = {line.split()[-1]: line.split()[0] for line in run(["nm", SUBJECT]).output.splitlines()}
        self.assert_step(self.stacks().through(f"(function at {int(symbols['heavy'], 16):#x})"), 3)

    def test_streams_arguments_and_status_are_the_commands_own(self):
        outcome = run(self.command("sh", "-c", 'cat; echo "$0 $1" >&2; exit 42', "--wall", "a b"), text="input\n")
        self.assertEqual((outcome.status, outcome.output), (42, "input\n"))
        self.assertTrue(outcome.errors.startswith("--wall a b\n"), outcome.errors)

    def test_the_program_has_no_descriptor_of_the_profilers(self):
        self.assert_unnoticed("descriptors", "light")

    def test_ignored_signals_stay_ignored(self):
        ignoring = ["env", "--ignore-signal=CHLD,HUP"]
        asking = ["sh", "-c", "kill -HUP $$; exit 5"]
        self.assertEqual(run([*ignoring, *self.command(*asking)]).status, 5)

    def test_an_abrupt_end_leaves_the_samples(self):
        self.assert_step(self.record("light", "quit", status=7).through("light"))
        self.assertGreater(self.record("heavy", "nap", "crash", status=-signal.SIGSEGV).through("heavy"), STEP)

    def test_a_killed_program_leaves_the_samples(self):
        for number, to_recorder in ((signal.SIGKILL, False), (signal.SIGTERM, True)):
            process = start_piped(self.command(SUBJECT, "heavy", "await_signal"))
            subject = int(process.stdout.readline())
            os.kill(process.pid if to_recorder else subject, number)
            self.assertEqual(finish(process).status, -number)
            self.assertGreater(self.stacks().through("heavy"), STEP)


def await_state(process, letters):
    """Of those that ps shows. A process that has gone counts as a zombie."""
    def state():
        try:
            return Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1][0]
        except (FileNotFoundError, ProcessLookupError):
            return "Z"
    deadline = time.monotonic() + 60
    while state() not in letters:
        assert time.monotonic() < deadline, f"process {process} stayed in state {state()}"
        time.sleep(0.01)


@unless_sanitized
class Signals(Recording):
    def start(self, *steps):
        process = start_piped(self.command(SUBJECT, *steps))
        return process, int(process.stdout.readline())

    def test_each_signal_arrives_once_however_it_was_sent(self):
        for steps in (["count_signals"], ["own_group", "count_signals"]):
            process, subject = self.start(*steps)
            for _ in range(10):
                os.killpg(process.pid, signal.SIGRTMIN)
                os.kill(process.pid, signal.SIGRTMIN)
                os.kill(subject, signal.SIGRTMIN)
            os.kill(process.pid, signal.SIGRTMIN + 1)
            self.assertEqual(finish(process).output, "30\n")

    def test_the_recorder_stops_and_goes_on_with_the_program(self):
        process, subject = self.start("await_signal")
        for continued in (subject, process.pid):
            os.kill(subject, signal.SIGSTOP)
            await_state(process.pid, "T")
            os.kill(continued, signal.SIGCONT)
            await_state(process.pid, "S")
            await_state(subject, "S")
        process.kill()
        await_state(subject, "Z")
        finish(process)

    def test_job_control_and_interrupts_work_on_a_terminal(self):
        terminal = Terminal(["sh", "-i"], environment={"PS1": "ready> ", "ENV": ""})
        self.addCleanup(terminal.close)
        terminal.read_until("ready> ")
        terminal.type(f"'{LAPSE}' record sh -c '\"$0\" light; echo $((6 * 7)); exec cat' '{SUBJECT}'\n")
        terminal.read_until("42\r\n")
        terminal.type("\x1a")
        terminal.read_until("ready> ")
        terminal.type("fg\nagain\n")
        terminal.read_until("again\r\n")
        terminal.read_until("again\r\n")
        terminal.type("\x03")
        self.assertIn("spin_us", terminal.read_until("ready> "))
        terminal.type("echo status $?\n")
        terminal.read_until("status 130")


@unless_sanitized
class Handler(unittest.TestCase):
    def test_it_calls_only_what_is_safe_there(self):
        own = sorted((BUILD / "obj/runtime/recorder").glob("recorded-*.o"))
        used, defined = (set(run(["nm", "--just-symbols", which, *own]).output.split())
                         for which in ("--undefined-only", "--defined-only"))
        checked_with_the_sampler = {"cpu_registers_from_signal", "system_own_cpu_ns", "system_now_ns"}
        safe = {"_dl_find_object", "_r_debug", "getauxval", "sched_getcpu", "syscall", "timer_delete", "clock_gettime",
                "memcpy", "memset", "__errno_location", "__stack_chk_fail", "__stack_chk_guard",
                "_GLOBAL_OFFSET_TABLE_"}
        self.assertIn("recorded_on_signal", defined)
        self.assertEqual(used - defined - checked_with_the_sampler - safe, set())


class Refusals(Recording):
    def test_a_static_program_is_named_even_as_a_scripts_interpreter(self):
        static = self.scratch / "static"
        static.symlink_to(SUBJECT.with_name("static-subject"))
        script = self.program(f"#!{static} quit\n", "script")
        script.chmod(0o755)
        for program in (static, script):
            self.assert_fails(run(self.command(program, "quit")), f"{static} is statically linked", status=125)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_setuid_program_is_named(self):
        program = shutil.copy(SUBJECT, self.scratch)
        os.chown(program, 1, -1)
        os.chmod(program, 0o4700)
        self.assert_fails(run(self.command(program, "quit")), f"{program} is setuid", status=125)

    def test_what_cannot_be_run_or_saved_is_said_beforehand(self):
        self.assert_fails(run(self.command("no-such-command")), "no-such-command: command not found", status=127)
        self.assert_fails(run(self.command(self.program("text"))), "Permission denied", status=126)
        self.assert_fails(run([LAPSE, "record"]), "no command was given", status=2)
        self.assert_fails(run([LAPSE, "record", "-o", "out.txt", SUBJECT, "quit"]), "out.txt", ".folded", status=2)

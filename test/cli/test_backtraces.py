"""Errors and crashes name the exact function, file and line of every kind of frame."""

import re
import signal
from pathlib import Path

from harness.case import ScratchCase
from harness.process import BUILD, HAS_LLVM, LAPSE, MODES, ROOT, run

MIXED = Path(__file__).parent / "fixtures" / "mixed.jl"
FAULTY = Path(__file__).parent / "fixtures" / "faulty.c"
LIBRARY = BUILD / "test" / "cli" / "faulty.so"
WITHOUT_CORE_FILE = ["sh", "-c", 'ulimit -c 0; exec "$@"', "sh"]

ONE_LINE_FRAME = re.compile(r"^(?: *\d+  )?(.+?) at (.+?):(\d+)(.*)$", re.MULTILINE)
TWO_LINE_FRAME = re.compile(r"^ *\[\d+\] (.+)\n *@ (.+?):(\d+)(.*)$", re.MULTILINE)


def frame(path, mark, kind=""):
    """The frame whose line has the comment `frame: MARK`. A mark may have a word before the function."""
    lines = path.read_text().splitlines()
    number, = (n for n, line in enumerate(lines, 1) if re.search(rf"frame: {mark}( \*/)?$", line))
    return re.sub("^(throwing|calling) ", "", mark), path.name, number, kind


def frames_in(text, pattern=ONE_LINE_FRAME):
    return [(name, Path(file).name, int(line), kind.strip()) for name, file, line, kind in pattern.findall(text)]


def of_fixtures(frames):
    return [found for found in frames if found[1] in (MIXED.name, FAULTY.name)]


def runtime_line(file, number):
    source, = ROOT.glob(f"runtime/vm/**/{file}")
    return source.read_text().splitlines()[number - 1]


def run_mixed(mode, ending, place="main"):
    return run([*WITHOUT_CORE_FILE, LAPSE, f"--compile={mode}", MIXED, ending, place, LIBRARY])


def thrower_frames(mode):
    inlined = "[inlined]" if mode != "no" and HAS_LLVM else ""
    return [frame(MIXED, "throwing leaf", inlined), frame(MIXED, "throwing middle", inlined), frame(MIXED, "hot"),
            frame(MIXED, "cold")]


class Errors(ScratchCase):
    def test_an_uncaught_error(self):
        for mode in MODES:
            outcome = run_mixed(mode, "error")
            self.assert_fails(outcome, "ERROR: broken")
            self.assertEqual(outcome.output, "kept")
            self.assertEqual(of_fixtures(frames_in(outcome.errors, TWO_LINE_FRAME)),
                             [*thrower_frames(mode), frame(MIXED, "top-level scope")], mode)

    def test_an_error_in_a_task(self):
        outcome = run_mixed("auto", "error", "task")
        self.assert_fails(outcome, "TaskFailedException", "broken")
        self.assertEqual(of_fixtures(frames_in(outcome.errors, TWO_LINE_FRAME))[:4], thrower_frames("auto"))

    def test_c_frames_lie_between_the_hosted_ones(self):
        frames = frames_in(run_mixed("auto", "frames").output)
        self.assertEqual(of_fixtures(frames)[:5], [*thrower_frames("auto"), frame(MIXED, "list_frames")])
        # The interpreter's own frames join `cold` to its caller. A line names its callee unless it calls a pointer.
        joining = frames[frames.index(frame(MIXED, "cold")) + 1:frames.index(frame(MIXED, "list_frames"))]
        self.assertTrue(joining and all("[C]" in kind for *_, kind in joining), frames)
        calls = [(callee, callee[0] + "(" in runtime_line(*caller[1:3])) for callee, caller in zip(joining, joining[1:])]
        self.assertTrue(any(named for _, named in calls), joining)
        self.assertTrue(all(named for callee, named in calls if "[inlined]" in callee[3]), joining)

    def test_runaway_recursion_is_reported_briefly(self):
        path = self.program("ping(n) = pong(n + 1) + 1\npong(n) = ping(n + 1) + 1\nping(1)\n")
        for mode in MODES:
            outcome = run([LAPSE, f"--compile={mode}", path])
            self.assert_fails(outcome, "StackOverflowError", "app.jl:1", "app.jl:2", "app.jl:3")
            self.assertLess(outcome.errors.count("\n"), 60)

    def test_control_characters_stay_text(self):
        path = self.program('error("\\e[2J")', "a\x1b[31m.jl")
        outcome = run([LAPSE, path])
        self.assert_fails(outcome, "[2J", "[31m.jl:1")
        self.assertNotIn("\x1b", outcome.errors)


class Crashes(ScratchCase):
    C_FRAMES = [frame(FAULTY, "load", "[C] [inlined]"), frame(FAULTY, "load_and_add", "[C]"),
                frame(FAULTY, "read_through", "[C]")]

    def crash(self, call, name="app.jl"):
        path = self.program(f'const LIBRARY = "{LIBRARY}"\nprint("kept")\n{call}\n', name)
        outcome = run([*WITHOUT_CORE_FILE, LAPSE, path])
        self.assertEqual(outcome.output, "kept")
        return outcome

    def check_mixed(self, mode, place):
        outcome = run_mixed(mode, "crash", place)
        self.assert_fails(outcome, "signal 11 (Segmentation fault) at address 0x8\n", status=-signal.SIGSEGV)
        self.assertEqual(outcome.output, "kept")
        compiled = mode != "no" and HAS_LLVM
        inner = "[inlined]" if compiled else "[interpreted]"
        expected = [*self.C_FRAMES, frame(MIXED, "calling leaf", inner), frame(MIXED, "calling middle", inner),
                    frame(MIXED, "hot", "" if compiled else "[interpreted]"),
                    frame(MIXED, "cold", "" if mode == "all" else "[interpreted]")]
        frames = of_fixtures(frames_in(outcome.errors))
        self.assertEqual(frames[:len(expected)], expected, outcome.errors)
        return frames[len(expected):]

    def test_a_crash_in_a_ccall(self):
        for mode in MODES:
            outermost, = self.check_mixed(mode, "main")
            self.assertEqual(outermost[:3], frame(MIXED, "top-level scope")[:3])

    def test_a_crash_in_a_task(self):
        self.check_mixed("auto", "task")

    def test_a_crash_on_a_thread_that_c_started(self):
        outcome = self.crash("ccall((:crash_on_own_thread, LIBRARY), Cvoid, (Int,), 8)")
        self.assert_fails(outcome, "run_own_thread", status=-signal.SIGSEGV)
        self.assertEqual(of_fixtures(frames_in(outcome.errors))[:3], self.C_FRAMES)

    def test_abort(self):
        outcome = self.crash("ccall((:give_up, LIBRARY), Cvoid, ())")
        self.assert_fails(outcome, "signal 6 (Aborted)", "give_up", "app.jl:3", status=-signal.SIGABRT)

    def test_c_code_that_overflows_the_stack(self):
        outcome = self.crash("ccall((:recurse, LIBRARY), Int, (Int,), 0)")
        self.assert_fails(outcome, "recurse", "app.jl:3", status=-signal.SIGSEGV)
        self.assertLess(outcome.errors.count("\n"), 60)

    def test_a_call_to_nowhere_while_profiling(self):
        outcome = self.crash("using Profile; @profile ccall(Ptr{Cvoid}(16), Cvoid, ())")
        self.assert_fails(outcome, "at address 0x10", "app.jl:3", status=-signal.SIGSEGV)

    def test_control_characters_stay_text(self):
        outcome = self.crash("ccall(:abort, Cvoid, ())", "a\x1b[31m.jl")
        self.assertIn("[31m.jl:3", outcome.errors)
        self.assertNotIn("\x1b", outcome.errors)

"""The REPL, on a pseudo-terminal and on a pipe."""

import signal
import termios
import time

from harness.case import ScratchCase
from harness.process import LAPSE, MODES, run
from harness.terminal import Terminal

# Only a fresh prompt follows the request to mark pastes; an echo or a redrawn line does not.
PROMPT = "\x1b[?2004hlapse> "
CONTINUATION = "\x1b[?2004h\x1b[8G"
UP, LEFT, BACKSPACE, CTRL_A, CTRL_C, CTRL_D, CTRL_R = "\x1b[A", "\x1b[D", "\x7f", "\x01", "\x03", "\x04", "\x12"


def pasted(text):
    return "\x1b[200~" + text.replace("\n", "\r") + "\x1b[201~"


class OnATerminal(ScratchCase):
    def open(self, *options, **environment):
        self.terminal = Terminal([LAPSE, *options],
                                 {"HOME": str(self.scratch), "LAPSE_HISTORY": str(self.scratch / "history"), **environment})
        self.addCleanup(self.terminal.close)
        self.greeting = self.terminal.read_until(PROMPT)
        return self.terminal

    def enter(self, keys, entries=1):
        self.terminal.type(keys)
        return "".join(self.terminal.read_until(PROMPT) for _ in range(entries))

    def assert_gives(self, keys, value, entries=1):
        shown = self.enter(keys, entries)
        self.assertTrue(shown.endswith(f"\n{value}\n\nlapse> "), shown)
        self.assertNotIn("ERROR", shown)

    def test_the_greeting_suggests_what_works(self):
        self.open()
        shown = self.enter(self.greeting.splitlines()[1] + "\r")
        self.assertRegex(shown, r"takes .* of CPU time")
        self.assertNotIn("ERROR", shown)

    def test_an_async_task_runs_while_the_prompt_waits(self):
        self.open()
        self.enter('@async (sleep(0.2); println("from the ", "task"); flush(stdout));\r')
        self.terminal.read_until("from the task")
        self.assert_gives("1 + 1\r", 2)

    def test_a_task_that_exits_at_the_prompt_leaves_the_terminal_as_it_was(self):
        self.open()
        flag = self.scratch / "flag"
        self.enter(f'Threads.@spawn (while !isfile("{flag}") sleep(0.01) end; exit(3));\r')
        self.assertFalse(self.terminal.is_in_line_mode())
        flag.touch()
        self.terminal.read_until("\x1b[?2004l")
        self.assertEqual(self.terminal.wait(), 3)
        self.assertTrue(self.terminal.is_in_line_mode())

    def test_values_are_shown_as_julia_shows_them(self):
        self.open()
        self.assert_gives('"a" * "b"\r', '"ab"')
        self.assert_gives("[1, 20]\r", "2-element Vector{Int64}:\n  1\n 20")
        self.assertEqual(self.enter("40 + 2; # quiet\r"), "40 + 2; # quiet\n\nlapse> ")
        self.assert_gives("ans + 1\r", "43")
        self.assertEqual(self.enter("nothing\r"), "nothing\n\nlapse> ")

    def test_editing_keys_and_utf8_in_any_locale(self):
        self.open(LC_ALL="C")
        self.assert_gives(f"2 * 39{BACKSPACE}{CTRL_A}1\r", "36")
        self.assert_gives(f'length("αβ世x"){LEFT}{LEFT}{BACKSPACE}{BACKSPACE}🙂é\r', "4")
        self.assert_gives('π ≥ 3 && "ñ"\r', '"ñ"')

    def test_an_entry_goes_on_until_it_is_whole(self):
        terminal = self.open()
        for line in ("function twice(x)", "\t2x +", "", "0"):
            terminal.type(line + "\r")
            terminal.read_until(CONTINUATION)
        self.assert_gives("end\r", "twice (generic function with 1 method)")
        self.assert_gives("twice(4)\r", "8")

    def test_history_keeps_whole_entries_across_sessions_side_by_side(self):
        first, second = self.open(), self.open()
        self.assert_gives("let é = 6\ré * 7\rend\r", "42")
        self.assert_gives(UP + "\r", "42")
        self.terminal = first
        self.assert_gives("100 + 11\r", "111")
        for terminal in (first, second):
            terminal.type(CTRL_D)
            self.assertEqual(terminal.wait(), 0)
        self.open()
        self.assert_gives(UP + UP + "\r", "42")
        self.assert_gives(CTRL_R + "100\r", "111")

    def test_a_history_that_cannot_be_saved_lasts_for_the_session(self):
        self.open(LAPSE_HISTORY=str(self.scratch / "absent" / "history"))
        self.assert_gives("5 * 5\r", "25")
        self.assert_gives(UP + "\r", "25")

    def test_completion(self):
        self.open()
        self.enter("struct Pt; xcoord::Int; end; λength_one = Pt(9); using Prof\t\r")
        self.assert_gives("λe\t.x\t\r", "9")
        self.assert_gives("!Profile.is_r\t()\r", "true")
        self.assert_gives('uppercasef\t("ab")\r', '"Ab"')
        self.assert_gives("functi\t f() end\r", "f (generic function with 1 method)")
        self.assert_gives("fetch(Threads.@spa\t @inbo\t 5)\r", "5")
        self.assert_gives("1\t+ 1\r", "2")

    def test_several_completions_are_listed(self):
        terminal = self.open()
        self.enter("zebra_one = 1; zebra_two = 2\r")
        terminal.type("zeb\t\t")
        self.assertRegex(terminal.read_until("lapse> zebra_"), r"\nzebra_one +zebra_two *\n")
        self.assert_gives("t\t\r", "2")

    def test_a_pasted_block_runs_entry_by_entry_with_its_tabs(self):
        self.open()
        block = 'function add(a, b)\n\tprin = a\t+ b\n\n\tprin\t# sum\nend\ncount(==(\'\\t\'), "a\tb")\nadd(ans, 2)\n'
        self.assert_gives(pasted(block), "3", entries=3)
        self.assert_gives(pasted("add(1,\n\n 5)").replace("\r", "\r\n") + " + 1\r", "7")
        self.assert_gives(pasted('length("""a\n\nb""")').replace("\r", "\r\n") + "\r", "4")

    def test_a_long_paste(self):
        self.open()
        lines = "".join(f"    total += {n} # {'-' * 30}\n" for n in range(1, 1001))
        self.assert_gives(pasted(f"let total = 0\n{lines}end\n"), "500500")

    def test_a_pasted_session_runs_without_its_output(self):
        self.open()
        session = ("  lapse> function cube(x)\n             x^3\n         end\n  cube (generic function with 1 method)\n\n"
                   "  lapse> cube(2)\n  8\n\n  julia> ans + 1\n  9")
        self.assert_gives(pasted(session), "9", entries=3)

    def test_ctrl_c_at_the_prompt_drops_the_entry(self):
        terminal = self.open()
        terminal.type("begin\r")
        terminal.read_until(CONTINUATION)
        terminal.type("dropped")
        terminal.read_until("dropped")
        self.assertNotIn("ERROR", self.enter(CTRL_C))
        self.assert_gives("1 + 1\r", "2")

    def test_ctrl_c_stops_running_code_and_keeps_the_variables(self):
        for mode in MODES:
            terminal = self.open(f"--compile={mode}")
            self.enter("kept = 7; function spin(x); while true; x = 3x + 1; end; end\r")
            for code in ("spin(1)", "while true end", "sleep(1000)", "take!(Channel{Int}(1))",
                         "wait(Threads.@spawn sleep(1000))", "while true; string(rand()); end"):
                terminal.type(f'println("sta", "rted"); {code}\r')
                terminal.read_until("started")
                time.sleep(0.2)
                self.assertIn("InterruptException", self.enter(CTRL_C))
            self.assert_gives("kept\r", "7")

    def test_ctrl_c_drops_the_rest_of_a_paste(self):
        terminal = self.open()
        terminal.type(pasted('x = 1; println("sta", "rted"); sleep(1000)\nx = 2\n'))
        terminal.read_until("started")
        self.enter(CTRL_C)
        self.assert_gives("x\r", "1")

    def test_leaving_restores_the_terminal(self):
        for keys, status in ((CTRL_D, 0), ("exit(4)\r", 4)):
            terminal = self.open()
            self.assertFalse(terminal.is_in_line_mode())
            terminal.type(keys)
            self.assertEqual(terminal.wait(), status)
            self.assertTrue(terminal.is_in_line_mode())

    def test_editing_goes_on_after_a_stop(self):
        terminal = self.open()
        terminal.type("6*")
        terminal.read_until("6*")
        terminal.process.send_signal(signal.SIGSTOP)
        shells_mode = termios.tcgetattr(terminal.device)
        shells_mode[3] |= termios.ICANON
        termios.tcsetattr(terminal.device, termios.TCSANOW, shells_mode)
        terminal.process.send_signal(signal.SIGCONT)
        terminal.type("7")
        terminal.read_until("7")
        self.assert_gives("\r", "42")

    def test_an_error_keeps_the_variables_and_the_profile(self):
        self.open()
        self.enter("using Profile; kept = 7\r")
        self.enter("function busy()\rn = Profile.stats().samples + 30; while Profile.stats().samples < n; sum(rand(10_000)); end\r"
                   "error(\"late\")\rend\r")
        self.assertRegex(self.enter("@profile busy()\r"), r"(?s)ERROR: late.*busy.*REPL\[2\]:3.*REPL\[3\]:1")
        self.assertIn("REPL[4]:1:5", self.enter("1 + )\r"))
        self.assert_gives("(kept, Profile.is_running())\r", "(7, false)")
        self.assertRegex(self.enter("Profile.print()\r"), r"(?s)REPL\[2\]:2.*busy.*Total snapshots: \d\d")


class OnAPipe(ScratchCase):
    def test_values_are_shown_without_prompts(self):
        self.assert_prints(run([LAPSE], text='x = 2\n\n# note\nif x > 1\n  "big"\nend\nx;\nans + 1'), '2\n"big"\n3\n')

    def test_errors_do_not_end_the_session(self):
        outcome = run([LAPSE], text="x = 1;\n\nerror(\"no\")\n)\nx\nbegin\n")
        self.assertEqual(outcome.output, "1\n")
        self.assert_fails(outcome, "ERROR: no", "REPL[2]:1", "REPL[3]:1:1", "REPL[5]", status=0)

    def test_loops_assign_to_globals(self):
        self.assert_prints(run([LAPSE], text="s = 0;\nfor i in 1:3\n s += i\nend\ns\n"), "6\n")

    def test_ans_is_left_alone_once_it_is_assigned(self):
        self.assert_prints(run([LAPSE], text='ans = "mine";\n1;\nans\n'), '"mine"\n')

    def test_windows_text_and_copied_prompts(self):
        self.assert_prints(run([LAPSE], text="\ufefflapse> f(x) =\r\n       x + 1;\r\n\r\nlapse> f(1)\r\n"), "2\n")

    def test_bytes_that_are_no_text_get_an_error(self):
        outcome = run([LAPSE], text=b"\xff\xfe\n1 \0 2\n3\n")
        self.assertEqual((outcome.output, outcome.errors.count("ERROR")), ("3\n", 2))

    def test_a_long_entry(self):
        self.assert_prints(run([LAPSE], text="sum([\n" + "1,\n" * 20_000 + "])\n"), "20000\n")

    def test_a_first_profile(self):
        outcome = run([LAPSE], seconds=300, text="""using Profile
function myfunc()
    A = rand(100, 100, 20)
    maximum(A)
end
@profile for i in 1:40; myfunc(); end
Profile.print(C=true, recur=:flat)
Profile.fetch()
Profile.clear()
length(Profile.fetch())
""")
        self.assertEqual(outcome.errors, "")
        self.assertRegex(outcome.output, r"(?s)REPL\[2\]:2.*myfunc.*Total snapshots: [1-9].*-element Vector\{UInt64\}.*\n0\n\Z")

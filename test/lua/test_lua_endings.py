"""What lapse.auto leaves behind: after a signal, after a failed save, and of the script's source."""

import gzip
import os
import signal
import time

from harness.lua import FINDS_MODULES, SPIN, LuaCase
from harness.native import Stacks
from harness.process import finish, kill, start_piped

READY = 'spin(0.1) print("ready") io.stdout:flush() io.write("never flushed")\n'
SECRET = "hunter2-correct-horse"


class Endings(LuaCase):
    def signalled(self, text, *numbers, module="lapse.auto", launcher=(), **environment):
        """Sends the signals 0.3 s after the script has begun `text`."""
        script = self.program(SPIN + READY + text, "app.lua")
        child = start_piped([*launcher, "lua5.4", "-l", "host", "-l", module, script.name], directory=self.scratch,
                            environment={**FINDS_MODULES, **environment})
        self.addCleanup(kill, child)
        self.assertEqual(child.stdout.readline(), b"ready\n")
        time.sleep(0.3)
        for number in numbers:
            os.kill(child.pid, number)
        child.wait(60)
        kill(child)  # a command that it started still holds the pipes
        return finish(child)

    def test_a_signal_gets_a_report_and_then_ends_the_script(self):
        for text in ("while true do end", "coroutine.wrap(function() while true do end end)()", "io.read()",
                     "os.execute('sleep 60')", "coroutine.wrap(function() io.popen('sleep 60'):close() end)()",
                     "while true do host.sleep(0.9) end", "host.spin_forever()", "host.allocate_forever()",
                     "setmetatable({}, {__gc = function() while true do end end}) collectgarbage()",
                     "host.set_hook() while true do end", "require('lapse').stop() while true do end",
                     "while true do require('lapse').save('again.folded') end"):
            for number in (signal.SIGTERM, signal.SIGHUP):
                with self.subTest(text=text, signal=number):
                    outcome = self.signalled(text, number)
                    self.assertEqual(outcome.status, -number, outcome.errors)
                    self.assertEqual(outcome.errors.count("Total snapshots"), 1, outcome.errors)
                    self.assertRegex(outcome.errors, r"spin +app.lua")
                    self.assertNotIn("interrupted", outcome.errors)

    def test_the_call_that_a_signal_ends_keeps_its_frames(self):
        for module, call, name in (("lapse.wall", "os.execute('sleep 60')", "os.execute"),
                                   ("lapse.auto", "host.spin_forever()", "host.spin_forever")):
            outcome = self.signalled(f"local function stuck() {call} end coroutine.wrap(stuck)()", signal.SIGTERM,
                                     signal.SIGTERM, module=module, LAPSE_OUTPUT="out.folded")
            self.assertEqual((outcome.status, outcome.output), (-signal.SIGTERM, ""), outcome.errors)
            stacks = Stacks(self.scratch / "out.folded")
            self.assertGreater(stacks.through("main chunk", "stuck", name), 20, stacks.counts)

    def test_an_ignored_signal_stays_ignored(self):
        outcome = self.signalled("os.execute('sleep 1; kill -HUP $$; echo survived >&2')", signal.SIGHUP, launcher=["nohup"])
        self.assertEqual(outcome.status, 0, outcome.errors)
        self.assertRegex(outcome.errors, r"(?s)survived.*Total snapshots")

    def test_a_forked_child_ends_without_a_report(self):
        outcome = self.script("print(host.in_child(function() os.execute('kill $PPID') spin(5) end))",
                              "-l", "host", "-l", "lapse.auto")
        self.assertEqual((outcome.status, outcome.output), (0, f"{int(signal.SIGTERM)}\n"))
        self.assertLessEqual(outcome.errors.count("Total snapshots"), 1)

    def test_a_failed_save_prints_the_summary_and_fails(self):
        for ending, status in (("", 1), ("os.exit(0)", 1), ("os.exit(0, true)", 1), ("os.exit(3)", 3),
                               ("io.popen('kill $PPID') spin(5)", -signal.SIGTERM)):
            (self.scratch / "gone").mkdir()
            outcome = self.script(f"spin(0.1) io.open('data', 'w'):write('kept') os.remove('gone') {ending}",
                                  "-l", "lapse.auto", LAPSE_OUTPUT="gone/out.html")
            self.assert_fails(outcome, "spin (app.lua:1) takes", "gone/out.html", status=status)
            if status > 0:
                self.assertEqual((self.scratch / "data").read_text(), "kept")

    def saved(self, name, option=None):
        """The bytes that lapse.auto and that lapse.save put in a file, and what was printed meanwhile."""
        table = f", {{source = {option}}}" if option else ""
        outcome = self.script(f'local password = "{SECRET}"\nspin(0.05)\nrequire("lapse").save("api{name}"{table})',
                              "-l", "lapse.auto", LAPSE_OUTPUT=f"auto{name}", LAPSE_SOURCE=option or "")
        self.assertEqual(outcome.status, 0, outcome.errors)
        files = [(self.scratch / f"{writer}{name}").read_bytes() for writer in ("auto", "api")]
        return [gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data for data in files], outcome.errors

    def test_an_unsampled_line_is_saved_only_on_request(self):
        for ending in (".pb.gz", ".html", ".folded", ".speedscope.json"):
            for data in self.saved(ending)[0]:
                self.assertIn(b"spin", data)
                self.assertNotIn(SECRET.encode(), data)
        files, errors = self.saved(".pb.gz", "true")
        self.assertTrue(all(SECRET.encode() in data for data in files))
        self.assertEqual(errors.count("holds the whole text of app.lua"), 2, errors)

    def test_source_can_be_left_out_of_pages_and_reports(self):
        self.assertTrue(all(b"os.clock() + seconds" in data for data in self.saved(".html")[0]))
        self.assertFalse(any(b"os.clock() + seconds" in data for data in self.saved(".html", "false")[0]))
        summary = self.script("spin(0.05)", "-l", "lapse.auto", LAPSE_SOURCE="false").errors
        self.assertIn("spin (app.lua:1)", summary)
        self.assertNotIn("os.clock() + seconds", summary)
        self.assert_fails(self.script("", "-l", "lapse.auto", LAPSE_SOURCE="maybe"), "LAPSE_SOURCE", "true")

"""The module, on the system's own lua5.4."""

import shutil
import unittest

from harness.case import ScratchCase
from harness.native import WITHOUT_PERF, Stacks, unless_sanitized
from harness.process import BUILD, LAPSE, ROOT, run

MODULES = BUILD / "lib" / "lua" / "5.4"
SPIN = "local function spin(seconds) local stop = os.clock() + seconds while os.clock() < stop do end end\n"
MOST = 130  # of the 200 ms that each shape takes


@unless_sanitized
@unittest.skipUnless(shutil.which("lua5.4") and (MODULES / "lapse.so").exists(), "needs Lua 5.4 and its headers")
class Lua(ScratchCase):
    def lua(self, *arguments, launcher=(), directory=None, **environment):
        return run([*launcher, "lua5.4", *arguments], directory=directory or self.scratch,
                   environment={"LUA_CPATH_5_4": f"{MODULES}/?.so", **environment})

    def script(self, text, *options, **keywords):
        return self.lua(*options, self.program(SPIN + text, "app.lua").name, **keywords)

    def check_shapes(self, launcher):
        saved, folded = self.scratch / "out.pb.gz", self.scratch / "out.folded"
        outcome = self.lua("-l", "lapse.auto", "shapes.lua", launcher=launcher, directory=ROOT / "test" / "lua",
                           LAPSE_OUTPUT=str(saved))
        self.assertEqual((outcome.status, outcome.errors), (0, f"\nSaved to {saved}.\n"))
        run([LAPSE, "report", "--C", "-o", folded, saved])
        stacks = Stacks(folded)
        for frames in (
                ("lua_pcallk", "main chunk (shapes.lua:41)", "Shapes.protected (shapes.lua:10)", "pcall", "lua_pcallk",
                 "spin (shapes.lua:4)"),
                ("Shapes.nested", "coroutine.wrap", "lua_resume", "function at line 15 (shapes.lua:17)",
                 "coroutine.resume", "lua_resume", "function at line 14", "spin"),
                ("Shapes:callback (shapes.lua:24)", "string.gsub", "lua_callk", "replace (shapes.lua:21)", "spin"),
                ("slow_c (shapes.lua:32)", "string.gsub"),
                ("[frames left out]", *["recurse"] * 150, "spin")):
            self.assertGreater(stacks.through(*frames), MOST, frames)
        self.assertLess(stacks.through("after") + stacks.through("slow_c (shapes.lua:33)"), 30)

    def test_stacks_mix_lua_and_c(self):
        self.check_shapes([])

    def test_stacks_mix_lua_and_c_without_perf(self):
        self.check_shapes(WITHOUT_PERF)

    def test_coroutines_behave_as_they_did(self):
        script = ROOT / "test" / "lua" / "coroutines.lua"
        plain, profiled = self.lua(script), self.lua("-l", "lapse.auto", script)
        self.assertEqual((plain.status, profiled.status, profiled.output), (0, 0, plain.output))

    def test_start_stop_print_and_save(self):
        outcome = self.script("""
            local lapse = require "lapse"
            local function outside() spin(0.05) end
            local function inside() spin(0.2) end
            outside(); lapse.start{delay = 0.002}; inside(); lapse.stop(); outside()
            lapse.print{format = "tree"}
            lapse.save("out.folded", {focus = "inside"})
            lapse.clear()
            lapse.print()""", launcher=WITHOUT_PERF)
        self.assertRegex(outcome.output, r"(?s)app.lua:5 +inside.*of 500 asked.*tick sets the rate.*There are no samples")
        self.assertNotIn("outside", outcome.output)
        self.assertAlmostEqual(Stacks(self.scratch / "out.folded").through("inside", "spin"), 100, delta=30)

    def test_an_unchanged_script_is_reported_on_however_it_ends(self):
        for ending, status in (("", 0), ("os.exit(3)", 3), ("os.exit(4, true)", 4), ("error('oops')", 1)):
            outcome = self.script(f"spin(0.1) print(#arg) {ending}", "-l", "lapse.auto")
            self.assertEqual((outcome.status, outcome.output), (status, "0\n"))
            self.assertEqual(outcome.errors.count("spin (app.lua:1) takes"), 1, outcome.errors)

    def test_no_hook_is_left_between_samples_and_the_programs_own_stays(self):
        self.assert_prints(self.script("""
            local lapse, hooked, calls = require "lapse", 0, 0
            local function count() calls = calls + 1 end
            lapse.start()
            for _ = 1, 1000 do spin(0.0001); hooked = hooked + (debug.gethook() and 1 or 0) end
            debug.sethook(count, "", 1000)
            spin(0.05)
            print(hooked < 100, debug.gethook() == count, calls > 0)"""), "true\ttrue\ttrue\n")

    def test_misuse_raises_a_named_error(self):
        for code, message in (("stop()", "not running"), ("start() lapse.start()", "already running"),
                              ("start{delay = 0}", "delay must be"), ("start{rate = 1}", "only option is delay"),
                              ("print{format = 'pie'}", "summary"), ("save('out.txt')", ".folded")):
            self.assert_fails(self.lua("-l", "lapse", "-e", f"lapse.{code}"), message)
        outcome = self.script("print 'ran'", "-l", "lapse.auto", LAPSE_OUTPUT="absent/out.html")
        self.assert_fails(outcome, "LAPSE_OUTPUT", "absent/out.html")
        self.assertEqual(outcome.output, "")

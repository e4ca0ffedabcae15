"""The module, on the system's own lua5.4."""

import re

from harness.lua import SPIN, LuaCase
from harness.native import WITHOUT_PERF, Stacks
from harness.process import LAPSE, ROOT, run

MOST = 130  # of the 200 ms that each shape takes


class Lua(LuaCase):
    def assert_most(self, stacks, *paths):
        """Each path of frames stands for 100 ms."""
        for frames in paths:
            self.assertGreater(stacks.through(*frames), 60, (frames, stacks.counts))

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
                ("main chunk (shapes.lua:45)", "recurse", "[frames left out]", *["recurse"] * 150, "spin")):
            self.assertGreater(stacks.through(*frames), MOST, frames)
        self.assertLess(stacks.through("after") + stacks.through("slow_c (shapes.lua:33)"), 30)

    def test_stacks_mix_lua_and_c(self):
        self.check_shapes([])

    def test_stacks_mix_lua_and_c_without_perf(self):
        self.check_shapes(WITHOUT_PERF)

    def take_turns(self, work, launcher=()):
        """Two equal functions take turns, with the period of the usual kernel's tick."""
        outcome = self.script(f"""local function parse(stop) while os.clock() < stop do {work} end end
            local function render(stop) while os.clock() < stop do {work} end end
            local start = os.clock()
            for i = 0, 199 do parse(start + i * 0.004 + 0.002); render(start + i * 0.004 + 0.004) end""",
                              "-l", "lapse.auto", launcher=launcher)
        return " ".join(outcome.errors.split())

    def test_work_that_only_the_tick_can_sample_gets_no_margin(self):
        """With nothing else to do, the loops spend most of their time in the kernel, reading the clock."""
        for text in (self.take_turns(""), self.take_turns("", WITHOUT_PERF)):
            self.assertRegex(text, r"takes [\d.]+% of")
            self.assertIn("in step with the tick can get any share", text)

    def test_work_in_step_with_the_tick_gets_true_shares_on_perfs_clock(self):
        text = self.take_turns("for i = 1, 20000 do end")
        if "perf was refused" in text:
            self.skipTest("perf is refused")
        self.assertAlmostEqual(float(re.search(r"takes ([\d.]+)% ±", text)[1]), 50, delta=10, msg=text)

    def test_coroutines_pcall_and_hooks_behave_as_they_did(self):
        script = ROOT / "test" / "lua" / "unchanged.lua"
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

    def test_an_interrupted_script_is_reported_on(self):
        outcome = self.script("spin(0.1) local killer = io.popen('kill -INT $PPID') while true do end", "-l", "lapse.auto")
        self.assert_fails(outcome, "interrupted!", "spin (app.lua:1)")

    def test_no_hook_is_left_between_samples_and_the_programs_own_stays(self):
        self.assert_prints(self.script("""
            local lapse, hooked, calls = require "lapse", 0, 0
            local function count() calls = calls + 1 end
            lapse.start()
            for _ = 1, 1000 do spin(0.0001); hooked = hooked + (debug.gethook() and 1 or 0) end
            debug.sethook(count, "", 1000)
            spin(0.05)
            print(hooked < 100, debug.gethook() == count, calls > 0)"""), "true\ttrue\ttrue\n")

    def test_a_c_function_that_fails_keeps_its_time(self):
        stacks = self.stacks("""local stop = os.clock() + 0.1
            local many = {} for i = 1, 100000 do many[i] = i end many[#many] = true
            local function joining() table.concat(many) end
            while os.clock() < stop do assert(not pcall(joining)) end
            while os.clock() < stop + 0.1 do assert(not coroutine.resume(coroutine.create(joining))) end""")
        self.assert_most(stacks, ("pcall", "joining", "table.concat"), ("coroutine.resume", "joining", "table.concat"))

    def test_coroutines_are_followed_whoever_resumes_them(self):
        stacks = self.stacks("""local resume = coroutine.resume
            local function early() coroutine.yield() spin(0.1) end
            local wrapped, hidden = coroutine.wrap(early), setmetatable({}, {{[coroutine.create(early)] = true}})
            wrapped()
            local lapse = require "lapse"
            local function from_c() spin(0.1) end
            local function aside() spin(0.1) end
            local function nest(depth) if depth < 30 then coroutine.wrap(nest)(depth + 1) else spin(0.1) end end
            local crowd = {}
            lapse.start()
            for i = 1, 20000 do crowd[i * 7919 % 1000] = coroutine.create(from_c) end
            wrapped()
            for _ = 1, 2 do resume((next(getmetatable(hidden)[1]))) end
            host.schedule(0, {crowd[1]})
            host.call_aside(aside)
            nest(1)
            lapse.save("out.folded")""", module="host")
        self.assert_most(stacks, ("coroutine.wrap", "early", "spin"), ("coroutine.resume", "early", "spin"),
                         ("host.schedule", "from_c", "spin"), ("host.call_aside", "aside", "spin"),
                         ("main chunk", *["nest", "coroutine.wrap"] * 29, "nest", "spin"))

    def test_waits_go_to_the_lines_that_wait(self):
        for launcher in ((), WITHOUT_PERF):
            stacks = self.stacks("""local function doze() host.sleep(0.1) end
                local function brief() spin(0.003) end
                doze()
                coroutine.wrap(doze)()
                host.schedule(0.05, {coroutine.create(brief), coroutine.create(brief)})
                io.popen("sleep 0.1"):read("a")""", module="lapse.wall", launcher=launcher)
            self.assert_most(stacks, ("main chunk (app.lua:4)", "doze", "host.sleep"), ("host.schedule",),
                             ("coroutine.wrap", "doze", "host.sleep"), ("main chunk (app.lua:7)", "file:read"))
            self.assertLess(stacks.through("brief", "[foreign"), 25, stacks.counts)

    def test_short_waits_do_not_lose_their_time_to_long_ones(self):
        stacks = self.stacks("""local function short() host.sleep(0.0003) end
            local function long() host.sleep(0.004) end
            for _ = 1, 100 do short() short() short() long() end""", module="lapse.wall")
        self.assertGreater(stacks.through("short"), 50, stacks.counts)
        self.assertGreater(stacks.through("long"), 300, stacks.counts)

    def test_a_metamethod_is_inside_the_native_call_that_runs_it(self):
        self.script("""local t = setmetatable({}, {__index = function() spin(0.1) end})
            local function user() return t.absent + 1 end
            pcall(user)""", "-l", "lapse.auto", LAPSE_OUTPUT="out.pb.gz")
        run([LAPSE, "report", "--C", "-o", self.scratch / "out.folded", self.scratch / "out.pb.gz"])
        self.assert_most(Stacks(self.scratch / "out.folded"), ("user", "(function at", "__index", "spin"))

    def test_the_summary_does_not_take_the_interpreter_for_a_callee(self):
        outcome = self.script("""local t, stop = {}, os.clock() + 0.1
            while os.clock() < stop do for i = 1, 100000 do t[0.5] = t[1.5] or i end end""", "-l", "lapse.auto")
        self.assertRegex(outcome.errors, r"main chunk +app.lua +interpreted code")

    def test_cpu_time_is_sampled_without_a_second_thread(self):
        outcome = self.script("spin(0.05) print(io.open('/proc/self/status'):read('a'):match('Threads:%s*(%d+)'))",
                              "-l", "lapse.auto")
        self.assertEqual(outcome.output, "1\n")

    def test_a_program_with_a_hook_has_lua_frames(self):
        stacks = self.stacks("""local many = {} for i = 1, 100000 do many[i] = i end
            local function lines() spin(0.1) end
            local function counted() local stop = os.clock() + 0.1 while os.clock() < stop do table.concat(many) end end
            local function from_c() spin(0.1) end
            debug.sethook(function() end, "l") lines()
            debug.sethook(function() end, "", 1 << 30) counted()
            host.set_hook() from_c() assert(debug.gethook() == "external hook") debug.sethook() spin(0.01)""")
        self.assert_most(stacks, ("lines", "spin"), ("counted", "table.concat"))
        self.assertLess(stacks.through("main chunk (app.lua:8)"), 50)

    def test_the_lines_of_a_loop_without_calls_share_its_time(self):
        stacks = self.stacks("""local stop = os.clock() + 0.2
            while os.clock() < stop do local x = 0 for i = 1, 20000 do
              x = x + i
              x = x + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i + i
            end end
            while os.clock() < stop + 0.2 do local set = {} for i = 1, 500 do
              local key = i + 0.5
              set[key] = true
              key = 0
            end end""")
        self.assert_most(stacks, ("main chunk (app.lua:5)",), ("main chunk (app.lua:9)",))
        self.assertLess(stacks.through("main chunk (app.lua:4)") + stacks.through("main chunk (app.lua:10)"), 60)

    def test_a_deep_stack_is_whole_or_keeps_both_ends(self):
        stacks = self.stacks("""local function down(depth) if depth == 0 then spin(0.2) else down(depth - 1) end end
            down(450)
            down(20000)""")
        self.assert_most(stacks, ("main chunk (app.lua:3)", *["down"] * 451, "spin"),
                         ("main chunk (app.lua:4)", "down", "[frames left out]", "down", "spin"))

    def test_names_come_from_any_source(self):
        lines = ["local spin, t = ..., {}", *["-- function other()"] * 70, "function t.outer(f) f(function(a, b) spin(0.02) end) end",
                 "t['key'] = function() spin(0.02) end -- function()", "t.outer(function(f) f() end) t.key()"]
        files = {"lf.lua": "\n".join(lines), "crlf.lua": "\ufeff" + "\r\n".join(lines), "cr.lua": "\r".join(lines)}
        for name, text in files.items():
            self.program(text.encode(), name)
        stacks = self.stacks("""local chunks, text = {}, "local spin = ... local function named() spin(0.02) end named()"
            for i, name in ipairs{"lf.lua", "crlf.lua", "cr.lua"} do chunks[i] = loadfile(name) end
            for _, name in ipairs{text, "=plain", "@absent", "=a\\n\\27[1m;b", "", "@"} do chunks[#chunks + 1] = load(text, name) end
            chunks[#chunks + 1] = load(string.dump(chunks[1], true))
            assert(host.chdir("/"))
            for _, chunk in ipairs(chunks) do chunk(spin) end""")
        for name in files:
            self.assertTrue(stacks.through(f"t.outer ({name}:72)", f"function at line 72 ({name}:72)"), stacks.counts)
            self.assertTrue(stacks.through(f"t['key'] ({name}:73)"), stacks.counts)
        for file in ("[string ", "plain:1", "absent:1"):
            self.assertTrue(stacks.through(f"named ({file}"), stacks.counts)
        self.assertNotIn("\x1b", (self.scratch / "out.folded").read_text())

    def test_a_chunk_is_not_named_by_its_text(self):
        stacks = self.stacks("""local body = " local spin = ... local function inner() spin(0.03) end inner() spin(0.03)"
            load("local password = 'hunter2'\\n" .. body)(spin)
            load("--hunter2\\n" .. body)(spin)
            load(body, "plugins/init.lua")(spin)""")
        folded = (self.scratch / "out.folded").read_text()
        self.assertNotIn("hunter2", folded)
        self.assertEqual(len(set(re.findall(r"\(\[string [0-9a-f]{8}\]:2\)", folded))), 2, folded)
        self.assertTrue(stacks.through('inner ([string "plugins/init.lua"]:1)'), stacks.counts)

    def test_states_threads_and_children_keep_apart(self):
        stacks = self.stacks(f"""local lapse = require "lapse"
            local function code(name) return [[{SPIN}]] .. "local function " .. name .. [[() spin(0.2) end
              local lapse = require "lapse"
              late = setmetatable({{}}, {{__gc = function() pcall(lapse.start) end}})
              lapse.start() coroutine.wrap(]] .. name .. ")()" end
            for _ = 1, 300 do host.in_state("require 'lapse'") end
            host.in_state(code("nested"))
            host.in_threads(code("first"), code("second"))
            lapse.start()
            host.in_state("assert(select(2, pcall(require('lapse').start)):find('already running'))")
            assert(host.in_child(function() lapse.clear() lapse.start() spin(0.1) lapse.save("child.folded") end) == 0)
            lapse.save("out.folded")""", module="host")
        self.assert_most(stacks, ("nested", "spin"))
        self.assertTrue(stacks.through("first", "spin") and stacks.through("second", "spin"), stacks.counts)
        self.assert_most(Stacks(self.scratch / "child.folded"), ("host.in_child", "spin"))

    def test_a_state_that_another_thread_closes_leaves_this_one_free(self):
        stacks = self.stacks("""local lapse = require "lapse"
            local function afterwards() spin(0.1) end
            host.closed_elsewhere("require('lapse').start()")
            debug.sethook(function() end, "c") spin(0.02) debug.sethook()
            lapse.start() afterwards() lapse.save("out.folded")""", module="host")
        self.assert_most(stacks, ("afterwards", "spin"))

    def test_a_coroutine_that_another_allocator_freed_is_left_alone(self):
        stacks = self.stacks("""local function afterwards() spin(0.1) end
            host.swap_allocator(function() collectgarbage() spin(0.05) end, afterwards)""")
        self.assert_most(stacks, ("host.swap_allocator", "afterwards", "spin"))

    def test_the_most_eager_collector_frees_nothing_that_a_sample_uses(self):
        for mode in ("'incremental', 1, 1000", "'generational', 1, 1"):
            self.assert_prints(self.script(f"""local lapse = require "lapse"
                local function body(depth)
                  if depth > 0 then pcall(coroutine.wrap(body), depth - 1) else host.sleep(0.00001) end
                  if math.random(2) == 1 then error({{}}) end
                  coroutine.yield()
                end
                collectgarbage({mode})
                for _, wall in ipairs{{false, true}} do
                  lapse.start{{delay = 0.0001, wall = wall}}
                  for _ = 1, 300 do coroutine.resume(coroutine.create(body), 8) collectgarbage("step") end
                  lapse.stop()
                end
                print "done" """, "-l", "host", MALLOC_PERTURB_="1", GLIBC_TUNABLES="glibc.malloc.tcache_count=0"), "done\n")

    def test_misuse_raises_a_named_error(self):
        for code, message in (("stop()", "not running"), ("start() lapse.start()", "already running"),
                              ("start{delay = 0}", "delay must be"), ("start{rate = 1}", "delay and wall"),
                              ("start{wall = 1}", "true or false"), (r"save('a.folded\0')", "zero byte"),
                              ("print{format = 'pie'}", "summary"), ("save('out.txt')", ".folded")):
            self.assert_fails(self.lua("-l", "lapse", "-e", f"lapse.{code}"), message)
        outcome = self.script("print 'ran'", "-l", "lapse.auto", LAPSE_OUTPUT="absent/out.html")
        self.assert_fails(outcome, "LAPSE_OUTPUT", "absent/out.html")
        self.assertEqual(outcome.output, "")

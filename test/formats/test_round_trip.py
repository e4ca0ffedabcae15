"""Every kind of profile goes through every command into every format, and keeps its stacks and totals."""

import json
import re
import shutil
import unittest
from collections import Counter

from formats.files import HERE, SAVED_HOSTED, SAVED_LUA, SAVED_NATIVE, FilesCase, page_data
from formats.pprof import pprof
from harness.native import unless_sanitized
from harness.process import BUILD

PROGRAMS = HERE / "programs"
LUA_MODULES = BUILD / "lib" / "lua" / "5.4"
ENDINGS = (".pb.gz", ".folded", ".speedscope.json", ".html")
# The functions of each program that must be seen, from the root.
PATHS = (("outer", "inner"), ("inner",))


def by_path(stacks):
    """Adds up (names, weight) pairs by which of `outer` and `inner` they pass through."""
    sums = Counter()
    for names, weight in stacks:
        sums[tuple(name for name in names if name in PATHS[0])] += weight
    return +sums


def folded_stacks(path):
    stacks = Counter()
    for line in path.read_text().splitlines():
        frames, count = line.rsplit(" ", 1)
        stacks[tuple(re.sub(r" \(\S+:\d+\)$", "", frame) for frame in frames.split(";"))] += int(count)
    return stacks


def speedscope_stacks(path):
    saved = json.loads(path.read_text())
    profile, stacks = saved["profiles"][0], Counter()
    for stack, weight in zip(profile["samples"], profile["weights"]):
        stacks[tuple(saved["shared"]["frames"][frame]["name"] for frame in stack)] += weight
    return stacks


def page_stacks(path, side=0):
    data, stacks = page_data(path), Counter()
    stride = 4 if data["unit"] == "bytes" else 3
    for lane in data["lanes"]:
        for trace, weight in zip(lane["samples"][::stride], lane["samples"][1::stride]) if lane["side"] == side else ():
            names, node = [], data["traces"][3 * trace]
            while node:
                function = data["functions"][data["lines"][3 * (data["nodes"][2 * node - 1] >> 6)]]
                names.insert(0, function.get("wholeName", function["name"]))
                node -= data["nodes"][2 * node - 2]
            stacks[tuple(names)] += weight * data["weightScale"] / data["one"]
    return stacks


class RoundTrip(FilesCase):
    def report(self, *words):
        return self.lapse("report", *words).output

    def assert_close(self, found, expected, roundings):
        """Each row of a report is rounded to a whole count."""
        for path in {*found, *expected}:
            self.assertAlmostEqual(found[path], expected[path], delta=roundings, msg=(path, found, expected))

    def check_files(self, stem, expected):
        folded = folded_stacks(self.scratch / f"{stem}.folded")
        self.assertAlmostEqual(sum(folded.values()), sum(expected.values()), delta=0.5)
        self.assert_close(by_path(folded.items()), expected, self.rounding)
        self.assert_close(by_path(page_stacks(self.scratch / f"{stem}.html").items()), expected, 1e-3)
        speedscope = speedscope_stacks(self.scratch / f"{stem}.speedscope.json")
        self.assertEqual(set(speedscope), set(folded))
        scale = sum(expected.values()) / sum(speedscope.values())
        self.assertIn(round(1 / scale), (1, self.one))
        self.assert_close(by_path((names, weight * scale) for names, weight in speedscope.items()), expected, 1e-3)

    def check_reports(self, name, expected):
        total, inner = sum(expected.values()), sum(expected[path] for path in PATHS)
        for format_name in ("tree", "callers"):
            text = self.report(name, f"--format={format_name}")
            rows = re.findall(r"(?m)^ *(\d*)╎([ ╎]*)(?:\+\d+ )?(\d+) +(.*)$", text)
            stackless = "No stack is known" in text
            shown = sum(int(own or 0) for own, _, _, _ in rows)
            self.assertTrue(abs(shown - total) <= self.rounding or (stackless and shown < total), text)
            self.assertTrue(any(row.endswith("outer") for *_, row in rows), text)
        flat = self.report(name, "--format=flat", "--combine=function")
        self.assertAlmostEqual(int(re.search(r"(?m)^ *(\d+) .* inner$", flat)[1]), inner, delta=0.5)
        self.assertRegex(self.report(name, "--format=flat"), r"(?m) outer$")
        self.assertRegex(self.report(name), r"(?m)^ +[\d.]+% .* inner\b")
        self.assertRegex(self.report(name, "--format=source"), r"(?m)^inner ")

    def check(self, name, rounding=0):
        """The page holds every frame and exact weights, so it is the reference for the rest."""
        self.rounding = rounding
        self.report(name, "-o", "reference.html")
        self.one = page_data(self.scratch / "reference.html")["one"]
        expected = by_path(page_stacks(self.scratch / "reference.html").items())
        self.assertTrue(all(expected[path] for path in PATHS), expected)
        self.assertGreater(expected[PATHS[0]] + expected[PATHS[1]], 20)
        self.lapse("-e", f"""using Profile
            loaded = Profile.load("{name}")
            foreach(ending -> Profile.save("loaded" * ending, loaded), {json.dumps(ENDINGS)})
            Profile.print("loaded.txt", loaded)
            Profile.diff(loaded, "{name}"; page = "loaded-diff.html")""")
        for ending in ENDINGS:
            self.report(name, "-o", f"copy{ending}")
            self.report("copy.pb.gz", "-o", f"again{ending}")
            self.report(name, "loaded.pb.gz", "-o", f"twice{ending}")
        for stem, copies in [("copy", 1), ("again", 1), ("loaded", 1), ("twice", 2)]:
            self.check_files(stem, Counter({path: copies * weight for path, weight in expected.items()}))
        for source in (name, "again.pb.gz", "copy.folded"):
            self.check_reports(source, expected)
        self.assertEqual((self.scratch / "loaded.txt").read_text().split("Total snap")[0],
                         self.report(name, "--format=tree").split("Total snap")[0])
        self.assertRegex(self.lapse("diff", name, "twice.pb.gz", "-o", "diff.html").output, r"\+100% .* inner\b")
        for page, side, copies in [("diff.html", 0, 1), ("diff.html", 1, 2), ("loaded-diff.html", 1, 1)]:
            found = by_path((names, weight / copies) for names, weight in page_stacks(self.scratch / page, side).items())
            self.assert_close(found, expected, 1e-3)

    def check_hosted(self, *options):
        live = self.lapse("profile", *options, "--format=tree", "-o", "run.pb.gz", PROGRAMS / "work.jl").errors
        self.assertIn(self.report("run.pb.gz", "--format=tree"), live)
        self.check("run.pb.gz", rounding=1)

    def test_hosted_cpu_time(self):
        self.check_hosted()

    def test_hosted_wall_clock_time(self):
        self.check_hosted("--wall")

    def test_hosted_allocations(self):
        self.check_hosted("--allocs")

    @unless_sanitized
    def test_a_native_program(self):
        self.command("cc", "-O1", "-g", PROGRAMS / "work.c")
        for options in ([], ["--wall"]):
            self.lapse("record", *options, "-o", "run.pb.gz", "./a.out")
            self.check("run.pb.gz", rounding=1)
            self.assertEqual(self.report("run.pb.gz", "--format=flat"), self.report("run.pb.gz", "--format=flat", "--C"))

    @unless_sanitized
    @unittest.skipUnless(shutil.which("lua5.4") and (LUA_MODULES / "lapse.so").exists(), "needs Lua 5.4 and its headers")
    def test_a_lua_program(self):
        self.command("lua5.4", "-l", "lapse.auto", PROGRAMS / "work.lua",
                     environment={"LUA_CPATH_5_4": f"{LUA_MODULES}/?.so", "LAPSE_OUTPUT": "run.pb.gz"})
        self.check("run.pb.gz", rounding=1)

    def test_the_files_of_an_earlier_release(self):
        for path, total in [(SAVED_NATIVE, 151), (SAVED_LUA, 151), (SAVED_HOSTED, 285)]:
            self.check(path)
            self.assertEqual(sum(folded_stacks(self.scratch / "copy.folded").values()), total)

    def test_another_profilers_pprof_file(self):
        rows = [("main;outer;inner", 60, 600_000_000), ("main;inner", 30, 300_000_000), ("[libc.so.6]", 10, 100_000_000)]
        self.check(self.write("other.pprof", pprof([("samples", "count"), ("cpu", "nanoseconds")], rows,
                                                   period=("cpu", "nanoseconds", 10_000_000))))
        self.assertEqual(folded_stacks(self.scratch / "again.folded"), {tuple(row[0].split(";")): row[1] for row in rows})

    def test_collapsed_stacks(self):
        text = "main;outer;inner 60\nmain;inner 30\n[libc.so.6] 10\n"
        self.check(self.write("other.folded", text))
        self.assertEqual((self.scratch / "again.folded").read_text(), text)

    def test_comments_are_told_from_functions_that_start_with_a_hash(self):
        stacks = ["#3 1", "#foo#12 2", "#==#4 3", "#5 (a.jl:2) 4", "#foo#12;g 5", "#private 6", "#private;g 7", "[no stack] 8"]
        comments = ["#interval=1000 hz 99", "#comment 500", "#1 of 3 runs 20", "#rate=1; hz 99", "#cmd: a;b 1", "#7",
                    "\ufeff# second file 2", "\ufeff#comment 3"]
        self.write("hash.folded", "".join(f"{comment}\n{stack}\n" for comment, stack in zip(comments, stacks)).encode())
        self.lapse("report", "hash.folded", "-o", "again.folded")
        self.assertEqual(sorted((self.scratch / "again.folded").read_text().splitlines()), sorted(stacks))
        self.assertIn("No stack is known for 8.", self.report("hash.folded"))

    def test_samples_without_a_stack_are_counted_aloud(self):
        for format_name in ("summary", "tree", "flat", "callers", "source"):
            outcome = self.lapse("report", "-", f"--format={format_name}", text="main 3\n 7\n")
            self.assertIn("Total snapshots: 10. No stack is known for 7.", outcome.output)

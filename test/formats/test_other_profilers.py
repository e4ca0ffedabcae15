"""Other profilers' files are read rightly, or refused by their true name."""

import struct

from formats.files import FilesCase
from formats.pprof import pprof

SAMPLES, CPU = ("samples", "count"), ("cpu", "nanoseconds")
HEAP = [("alloc_objects", "count"), ("alloc_space", "bytes"), ("inuse_objects", "count"), ("inuse_space", "bytes")]
HEAP_OVER_AN_INTERVAL = pprof(HEAP, [("freed", 0, 0, -3, -3072), ("kept", 3, 3072, 3, 3072), ("brief", 1, 1024, 0, 0)])


class OtherProfilers(FilesCase):
    def report(self, content, *words):
        return self.lapse("report", self.write("other", content), *words).output

    def refusal(self, content, *words):
        return self.lapse("report", self.write("other", content), *words, status=2).errors

    def test_collapsed_stacks_have_the_right_headline(self):
        for content, headline in [
            ("app;main;[libcrypto.so.3] 70\napp;main;draw;[unknown] 20\napp;main 10\n", "[libcrypto.so.3] takes 70.0% of 100"),
            ("[worker tid=7];run 1\n[worker tid=7];[not_walkable_Java] 3\n", "[not_walkable_Java] takes 75.0% of 4"),
            ("# interval: 100\nmain;a 3\n", "a takes 100.0% of 3"),
            ('\ufeff# {"pid": 7}\r\n#\r\n## part 2\r\n#rate: 99\r\n#note\r\nmain;a 3\r\n  # duration 1000', "a takes 100.0% of 3"),
            ("#3 (a.jl:1) 6\n#private;b 1\n##sum#2 1\n", "#3 (a.jl:1) takes 75.0% of 8"),
            ("main;step 2 30\nmain;other 10\n", "step 2 takes 75.0% of 40"),
            ("A.run_[j];A.f_[j] 2\nA.run_[j];A.f_[i] 2\nA.run_[0];A.f_[1] 2\nA.run_[j];read_[k] 4\n", "A.f takes 60.0% of 10"),
            ('process 7:"python a.py";<module> (a.py:9);f (a.py:2) 3\n<module> (a.py:9) 1\n', "f (a.py:2) takes 75.0% of 4"),
            (";main; f; 2\nmain;;f 1\nmain;g 1\n", "f takes 75.0% of 4"),
            ("f (a.jl:1);sum (@Base/b.jl:2);[allocating] 2\nf (a.jl:1);[String] 1\ng (a.jl:2) 1\n", "f (a.jl:1) takes 75.0% of 4"),
            ("f;[sleep] 2\nf;[12 frames left out] 1\ng 1\n", "f takes 75.0% of 4"),
        ]:
            self.assertEqual(self.report(content).splitlines()[0], f"{headline} samples")

    def test_pprof_files_have_the_right_headline_and_a_margin_only_if_it_is_known(self):
        for types, period, rows, headline in [
            ([SAMPLES], ("", "milliseconds", 10**9), [("f", 150000), ("g", 50000)], "75.0% ±0.2 of 200000 samples"),
            ([SAMPLES], ("", "milliseconds", 10), [("f", 75), ("g", 25)], "75.0% ±8.4 of 1.00 s of sampled time"),
            ([CPU], (*CPU, 10**7), [("f", 75 * 10**7), ("g", 25 * 10**7)], "75.0% ±8.4 of 1.00 s of cpu"),
            ([SAMPLES, CPU], (*CPU, 0), [("f", 75, 75 * 10**7), ("g", 25, 25 * 10**7)], "75.0% ±8.4 of 1.00 s of cpu"),
            ([CPU], (*CPU, 0), [("f", 3 * 10**7), ("g", 10**7)], "75.0% of 40.0 ms of cpu"),
            ([CPU, ("lock_time", "nanoseconds")], (*CPU, 1), [("f", 10**9, 0)], "100.0% of 1.00 s of cpu"),
            ([SAMPLES, CPU, ("lock_time", "nanoseconds")], (*CPU, 10**7), [("f", 100, 10**9, 10**9)], "100.0% of 1.00 s of lock_time"),
            ([("contentions", "count"), ("delay", "nanoseconds")], ("contentions", "count", 1), [("f", 80, 10**9)], "100.0% of 1.00 s of delay"),
            ([("goroutine", "count")], ("goroutine", "count", 1), [("f", 3), ("g", 1)], "75.0% of 4 goroutine"),
            (HEAP, ("space", "bytes", 512), [("f", 9, 9216, 3, 3072)], "100.0% of 3.00 KiB of inuse_space"),
        ]:
            report = self.report(pprof(types, rows, period))
            self.assertEqual(report.splitlines()[0], f"f takes {headline}")
            self.assertEqual(("±" in report, "no margins" in report), ("±" in headline, "±" not in headline), report)
            self.lapse("report", "other", "-o", "saved.pb.gz")
            self.assertEqual(self.lapse("report", "saved.pb.gz").output.splitlines()[0], f"f takes {headline}")

    def test_a_heap_profile_over_an_interval_shows_what_was_allocated(self):
        report = self.report(HEAP_OVER_AN_INTERVAL)
        self.assertIn("kept takes 75.0% of 4.00 KiB of alloc_space", report)
        self.assertIn("The file's default, inuse_space, is a change with negative values", report)
        growing = self.write("growing", pprof(HEAP, [("kept", 4, 4096, 4, 4096)]))
        self.assertIn("of 8.00 KiB of alloc_space", self.report(HEAP_OVER_AN_INTERVAL, growing))
        self.assertIn("can be read: alloc_objects, alloc_space",
                      self.refusal(HEAP_OVER_AN_INTERVAL, "--sample-type=inuse_space"))

    def test_an_empty_heap_can_be_compared_with_a_full_one(self):
        empty = self.write("empty", pprof(HEAP, [("f", 4, 4096, 0, 0)]))
        full = self.write("full", pprof(HEAP, [("f", 8, 8192, 1, 1024)]))
        self.assertIn("Total inuse_space: 0 before, 1.00 KiB after", self.lapse("diff", empty, full).output)

    def test_what_cannot_be_read_is_named(self):
        for content, name in [
            ("# before after\nmain;parse 100 10\nmain;draw 0 9.5\r\n 1 2", "two counts on each line"),
            ("# interval: 100\n", "only blank lines and comments"),
            (pprof([SAMPLES, CPU], [("f", 1, 10), ("g", -1, -10)]), "a difference of two profiles"),
            (struct.pack("<12Q", 0, 3, 0, 10000, 0, 5, 2, 0x401100, 0x401200, 0, 1, 0), "a gperftools CPU profile"),
            (struct.pack("<12I", 0, 3, 0, 10000, 0, 5, 2, 0x401100, 0x401200, 0, 1, 0), "a gperftools CPU profile"),
            ("heap profile: 1: 72 [6: 900] @ heap/1048576\n", "a heap profile in the text format"),
            ("goroutine profile: total 1\n", "Go's goroutine profile as text"),
            ("goroutine 1 [running]:\n", "a dump of Go's goroutines"),
            ("--- mutex:\ncycles/second=1\n", "a mutex profile"),
            ("# callgrind format\nversion: 1\n", "a Callgrind profile"),
            (b"FLR\0\0\2", "Java Flight Recorder"),
            ('{\n  "name": []\n}\n', "is JSON of an unknown kind"),
            ('{"meta": {"interval": 1}, "libs": [], "threads": []}', "a Firefox Profiler file"),
            ('{"traceEvents": []}', "a trace of Chrome's events"),
            ("v8-version,11,3,244,8,-node.16,0\n", "record with `node --cpu-prof`"),
        ]:
            self.assertIn(name, self.refusal(content))

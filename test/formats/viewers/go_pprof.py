"""Our files in Go's pprof, and the files of Go's runtime in `lapse report`."""

import re
from collections import Counter

from fleet.serving import PATH, ServingCase
from formats.files import HERE, SAVED_ALLOCATIONS, SAVED_TIME, snapshots
from harness.case import BUSY
from harness.process import LAPSE, ROOT


class GoPprof(ServingCase):
    def pprof(self, *words):
        outcome = self.command("go", "tool", "pprof", *words, seconds=300,
                               environment={"PPROF_TMPDIR": str(self.scratch)})
        self.assertNotIn("\033", outcome.output)
        return outcome.output

    def their_rows(self, path, *words):
        """For each function, its own and its total amount."""
        text = self.pprof("-top", "-nodefraction=0", "-symbolize=none", *words, path)
        rows = re.findall(r"(?m)^ *([\d.]+)\S* +\S+% +\S+% +([\d.]+)\S* +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", text)
        return {name: (float(own), float(total)) for own, total, name in rows if float(total)}

    def our_rows(self, path, *words):
        """The same, from the one kind of report that leaves out no frame."""
        self.lapse("report", path, "--C", "--combine=false", "--activities=false", *words, "-o", "rows.folded")
        own, total = Counter(), Counter()
        for line in (self.scratch / "rows.folded").read_text().splitlines():
            stack, count = line.rsplit(" ", 1)
            names = [re.sub(r"^0x[0-9a-f]{16} | \([^()]*:\d+\)$", "", frame).replace("\\x3b", ";")
                     for frame in stack.split(";")]
            own[names[-1]] += int(count)
            total.update(dict.fromkeys(names, int(count)))
        return {name: (own[name], total[name]) for name in +total if name not in ("[no stack]", "[stack cut short]")}

    def assert_agree(self, path, their_words, our_words=()):
        ours = self.our_rows(path, *our_words)
        self.assertTrue(ours)
        self.assertEqual(self.their_rows(path, *their_words), ours)
        return ours

    def test_the_saved_examples(self):
        self.assertEqual(self.assert_agree(SAVED_TIME, ["-unit=ms"])["f(x,Int)"], (200, 200))
        self.assert_agree(SAVED_ALLOCATIONS, ["-unit=byte"])
        self.assertRegex(self.pprof("-top", SAVED_TIME), r"Type: wall\n(.|\n)*Total samples = 2000ms(.|\n)* sum \(inline\)")
        self.assertEqual(self.their_rows(SAVED_TIME, "-unit=ms", "-tagfocus=state=lock")["price"], (500, 500))

    def test_a_real_run(self):
        self.lapse("profile", "-o", "run.pb.gz", ROOT / "docs/examples/orders.jl", seconds=300)
        self.assertIn("distinct_customers", self.assert_agree("run.pb.gz", ["-sample_index=samples"]))
        total = snapshots(self.lapse("report", "run.pb.gz").output)
        self.assertIn(f"of {total} total", self.pprof("-top", "-sample_index=samples", "run.pb.gz"))

    def test_it_fetches_from_both_commands(self):
        for command, function in ((["profile", "--serve=0", self.program(BUSY + "busy(600)")], "busy"),
                                  (["record", "--serve=0", "perl", "-e", "1 while 1"], "Perl_runops_standard")):
            self.serve(LAPSE, *command)
            for words in ([f"http://127.0.0.1:{self.port}{PATH}?seconds=1"], ["-seconds=1", f"127.0.0.1:{self.port}"]):
                self.assertRegex(self.pprof("-top", *words), rf"Type: cpu\n.*\nDuration: 1(.|\n)* {function}")
        refused = self.command("go", "tool", "pprof", "-seconds=4000", f"127.0.0.1:{self.port}", status=1)
        self.assertIn("at most 3600", refused.errors)

    def test_what_pprof_merges_keeps_its_labels(self):
        self.pprof("-proto", "-output=twice.pb.gz", SAVED_TIME, SAVED_TIME)
        report = self.lapse("report", "twice.pb.gz", "--groupby=thread").output
        self.assertIn("Thread 1 (main) Total snapshots: 2000", report)
        self.assertRegex(report, r"1\.00 s  lock wait")

    def test_the_profiles_of_gos_runtime(self):
        self.command("go", "run", HERE / "viewers" / "workload.go", seconds=300)
        self.assertIn("main.mix", self.assert_agree("cpu.pb.gz", ["-sample_index=samples"]))
        self.assertRegex(self.lapse("report", "cpu.pb.gz", "--local-source").output, r"workload.go:\d+ +func mix")
        held = self.assert_agree("heap.pb.gz", ["-unit=byte"])["main.hoard"]
        self.assertGreater(self.assert_agree("allocs.pb.gz", ["-unit=byte"])["main.hoard"], held)
        self.assert_agree("heap.pb.gz", ["-sample_index=alloc_objects"], ["--sample-type=alloc_objects"])
        self.assert_agree("goroutine.pb.gz", [])
        self.assertRegex(self.lapse("report", "block.pb.gz").output, r"^main.main .* m?s of delay")
        self.assertIn("There are no samples", self.lapse("report", "mutex.pb.gz").output)
        for name in ("heap", "block", "goroutine"):
            self.assertNotIn("±", self.lapse("report", f"{name}.pb.gz").output)
        self.pprof("-proto", "-diff_base=heap.pb.gz", "-output=compared.pb.gz", "allocs.pb.gz")
        self.assertIn("made by `pprof -diff_base`", self.lapse("report", "compared.pb.gz", status=2).errors)
        self.assert_agree("interval.pb.gz", ["-unit=byte", "-sample_index=alloc_space"])
        for name in ("cpu", "heap", "goroutine"):
            self.lapse("report", f"{name}.pb.gz", "-o", "again.pb.gz")
            self.assertEqual(self.their_rows("again.pb.gz"), self.their_rows(f"{name}.pb.gz"))

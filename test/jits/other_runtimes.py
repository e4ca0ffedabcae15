"""Node and Java, with the flags that the report itself asks for."""

import re

from harness.process import run
from jits.support import PROGRAMS, Recorded, headline, place


class OtherRuntimes(Recorded):
    def flags_asked_for(self, runtime, *arguments):
        return re.search(rf"run {runtime} with (.*)\.\n", self.summary(runtime, *arguments))[1].split()

    def test_node_gets_its_lines_from_jitdump(self):
        path = PROGRAMS / "app.js"
        summary = self.summary("node", *self.flags_asked_for("node", path), path)
        self.assertTrue(headline(summary).startswith(f"rank ({place(path, 'fault')}) takes "), summary)
        self.assertNotIn("has no names", summary)

    def test_the_flags_are_given_when_the_time_is_in_nodes_own_builtins(self):
        script = "const all = []; for (let i = 0; i < 15000; i++) all.includes('k' + i) || all.push('k' + i)"
        self.assertIn("--perf-prof", self.flags_asked_for("node", "-e", script))

    def test_node_gets_its_functions_from_a_perf_map(self):
        summary = self.summary("sh", "-c", 'node --perf-basic-prof "$0" & wait; sleep 0.1; rm /tmp/perf-$!.map',
                               PROGRAMS / "app.js")
        self.assertTrue(headline(summary).startswith("rank (app.js:1) takes "), summary)

    def test_java_gets_its_methods_from_the_map_that_it_writes_at_its_end(self):
        self.assertEqual(run(["javac", "-d", self.scratch, PROGRAMS / "App.java"], seconds=120).status, 0)
        summary = self.summary("sh", "-c", 'java "$@" App & wait; sleep 0.1; rm /tmp/perf-$!.map', "sh",
                               *self.flags_asked_for("java", "App"))
        self.assertRegex(headline(summary), r"^App\.settle\S* takes ")

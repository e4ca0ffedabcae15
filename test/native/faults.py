"""Programs with a planted fault. A comment on its line says "fault in FUNCTION", and perhaps "calling CALLEE"."""

import re
from pathlib import Path

from harness.case import ScratchCase
from harness.process import LAPSE, run

PROGRAMS = Path(__file__).parent / "programs"
MARK = re.compile(r"fault in ([^ ,]+)(?:, calling (\S+))?")


class FaultCase(ScratchCase):
    def succeed(self, *command, directory=None):
        outcome = run(command, directory=directory or self.scratch)
        self.assertEqual(outcome.status, 0, outcome.errors)
        return outcome

    def summary(self, *command):
        """It has no source, so all of it must fit the width."""
        text = self.succeed(LAPSE, "record", "--no-source", "--", *command).errors.strip()
        self.assertLessEqual(max(map(len, text.splitlines())), 120, text)
        return text

    def assert_names_fault(self, source, program="./a.out"):
        text = self.summary(program)
        (number, mark), = [(number, mark) for number, line in enumerate(source.read_text().splitlines(), 1)
                           if (mark := MARK.search(line))]
        self.assertRegex(text, rf"^\S*{re.escape(mark[1])} \({source.name}:{number}\) takes ")
        if mark[2]:
            self.assertRegex(text, rf"in calls to  `[^`]*{re.escape(mark[2])}")
        return text

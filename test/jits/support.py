"""What the tests of recording runtimes with a JIT share."""

import re

from harness.case import ScratchCase
from harness.native import Stacks
from harness.process import BUILD, LAPSE, ROOT, run

PROGRAMS = ROOT / "test" / "jits" / "programs"
TORN = BUILD / "test" / "jits" / "torn.so"


def place(path, comment):
    """`name:line` of the line that ends in the comment."""
    numbers = [number for number, line in enumerate(path.read_text().splitlines(), 1)
               if re.search(f"(#|//) {re.escape(comment)}$", line)]
    assert len(numbers) == 1, f"{path} has {len(numbers)} lines with '{comment}'"
    return f"{path.name}:{numbers[0]}"


def frame(function, path, comment):
    """As collapsed stacks have it."""
    return f"{function} ({path.parent}/{place(path, comment)})"


def headline(summary):
    """The lines on the top function."""
    return next(block for block in summary.strip().split("\n\n") if " takes " in block)


def torn(seed):
    return {"LD_PRELOAD": str(TORN), "LAPSE_TORN_SEED": str(seed), "LAPSE_TORN_PARTS": str(3 + seed * 7 % 40),
            "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0:allocator_may_return_null=1"}


class Recorded(ScratchCase):
    environment = {}

    def record(self, *command, options=(), launcher=(), environment=None):
        """Saves the profile, for `report` and `stacks`. Returns what the recording printed."""
        self.saved = self.scratch / "saved.pb.gz"
        outcome = run([*launcher, LAPSE, "record", *options, "-o", self.saved, "--", *command], seconds=240,
                      directory=self.scratch, environment={**self.environment, **(environment or {})})
        self.assertEqual(outcome.status, 0, outcome.errors)
        return outcome

    def summary(self, *command, options=(), launcher=(), environment=None):
        outcome = run([*launcher, LAPSE, "record", *options, "--", *command], seconds=240, directory=self.scratch,
                      environment={**self.environment, **(environment or {})})
        self.assertEqual(outcome.status, 0, outcome.errors)
        return outcome.errors

    def report(self, *options):
        outcome = run([LAPSE, "report", *options, self.saved], directory=self.scratch)
        self.assertEqual(outcome.status, 0, outcome.errors)
        return outcome.output

    def stacks(self, *options):
        self.report(*options, "-o", "out.folded")
        return Stacks(self.scratch / "out.folded")

    def assert_near(self, count, milliseconds):
        self.assertAlmostEqual(count, milliseconds, delta=25 + milliseconds / 5)

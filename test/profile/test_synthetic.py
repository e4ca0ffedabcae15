"""Reports on made-up profiles have the rows that Julia's have."""

import re
import unittest
from pathlib import Path

from harness.process import LAPSE, julia_command, run

HERE = Path(__file__).parent / "julia"


def rows(text):
    """Only a footer's words and the flat table's padding may differ."""
    lines = [re.sub(r"^(Total snapshots: \d+).*", r"\1", line) for line in text.splitlines()]
    return [line if "╎" in line else " ".join(line.split()) for line in lines]


def printed_by(command, seed):
    outcome = run([*command, HERE / "synthetic.jl", seed])
    assert outcome.status == 0, outcome.errors
    return rows(outcome.output)


class Synthetic(unittest.TestCase):
    maxDiff = None

    def test_rows_are_those_that_julia_printed(self):
        for seed in (1, 77):
            expected = (HERE / f"seed-{seed}.txt").read_text(encoding="utf-8")
            self.assertEqual(printed_by([LAPSE], seed), rows(expected))

    @unittest.skipUnless(julia_command(), "Julia is not installed")
    def test_rows_are_those_that_julia_prints(self):
        self.assertEqual(printed_by([LAPSE], 2024), printed_by(julia_command(), 2024))

"""Script tests: what a hosted program says that it must print, and whether it did."""

import difflib
import re
from dataclasses import dataclass
from pathlib import Path

from harness.process import ROOT, decode

EXPECTED_LINE = re.compile(r"# expect:(?: (.*?))?\r?$", re.MULTILINE)
EXPECTED_ERROR = re.compile(r"# expect error: (.*?)\r?$", re.MULTILINE)
MODES_LINE = re.compile(r"# modes: (.*)")
SLOW_MODES_LINE = re.compile(r"# slow modes: (.*)")
MOST_LINES_SHOWN = 40


@dataclass
class Script:
    path: Path
    output: str
    errors: list  # pieces of standard error; if there are any, the script must fail
    modes: list  # empty for all
    slow_modes: list  # left to the stress run
    lapse_only: bool

    def fault(self, outcome):
        """What is wrong with the outcome of a run, or None."""
        faults = []
        if outcome.timed_out or outcome.status < 0 or bool(outcome.status) != bool(self.errors):
            faults.append(outcome.ending())
        faults += [f"standard error lacks: {text}" for text in self.errors if text not in outcome.errors]
        if outcome.output != self.output:
            faults.append(difference(self.output, outcome.output))
        if faults and outcome.errors:
            faults.append("standard error:\n" + shorten(outcome.errors.splitlines()))
        return "\n".join(faults) or None


def shorten(lines):
    hidden = len(lines) - MOST_LINES_SHOWN
    return "\n".join(lines[:MOST_LINES_SHOWN] + ([f"({hidden} more lines)"] if hidden > 0 else []))


def difference(expected, actual, names=("expected", "printed")):
    lines = difflib.unified_diff(expected.split("\n"), actual.split("\n"), *names, n=1, lineterm="")
    return shorten(list(lines))


def words_after(pattern, text):
    return re.findall(r"\w+", " ".join(pattern.findall(text)))


def read_script(path):
    """Gives None for a file that expects nothing, such as one that a test includes."""
    text = decode(path.read_bytes())
    output = "".join(line + "\n" for line in EXPECTED_LINE.findall(text))
    errors = EXPECTED_ERROR.findall(text)
    if path.with_suffix(".out").exists():
        output = decode(path.with_suffix(".out").read_bytes())
    if not output and not errors:
        return None
    return Script(path.relative_to(ROOT), output, errors, words_after(MODES_LINE, text),
                  words_after(SLOW_MODES_LINE, text), "# lapse only" in text)


def find_scripts():
    return [script for script in map(read_script, sorted(ROOT.glob("test/**/*.jl"))) if script]

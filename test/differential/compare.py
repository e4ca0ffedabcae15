"""Runs a generated program in two ways, and shrinks it if they differ."""

import tempfile
from pathlib import Path

from differential.generator import CALLS, PRELUDE, generate
from harness import process
from harness.scripts import difference

SECONDS = 120


def lapse_command(mode):
    return [process.LAPSE, f"--compile={mode}"]


def run_code(command, code):
    with tempfile.TemporaryDirectory(prefix="lapse-test-") as scratch:
        path = Path(scratch, "generated.jl")
        path.write_text(PRELUDE + code)
        outcome = process.run([*command, path], seconds=SECONDS)
    if outcome.status:
        return f"{outcome.output}{outcome.ending()}\n{outcome.errors}", False
    return outcome.output, True


def disagreement(reference, subject, code):
    """How the subject's output differs. None if it does not, or if the code is no valid program."""
    expected, valid = run_code(reference, code)
    if not valid:
        return None
    actual, _ = run_code(subject, code)
    names = [" ".join(command) for command in (reference, subject)]
    return difference(expected, actual, names) if actual != expected else None


def statement_end(lines, start):
    """The index after the statement at `start`, with its whole block if it opens one."""
    margin = len(lines[start]) - len(lines[start].lstrip())
    if start + 1 == len(lines) or not lines[start + 1].startswith(" " * (margin + 1)):
        return start + 1
    return next((i + 1 for i in range(start, len(lines)) if lines[i] == " " * margin + "end"), start + 1)


def shrink(code, still_fails):
    lines = code.splitlines()
    for start in reversed(range(1, len(lines))):
        if lines[start].split()[0] not in ("end", "else", "catch", "finally"):
            shorter = lines[:start] + lines[statement_end(lines, start):]
            if still_fails("\n".join(shorter)):
                lines = shorter
    return "\n".join(lines)


def check_seed(seed, reference, subjects, *, shrinking=False):
    """A description of the first fault that the seed's program shows, or None."""
    cases = generate(seed)
    expected, valid = run_code(reference, "".join(cases))
    if not valid or expected.count("\n") != CALLS * len(cases):
        return f"seed {seed}: {' '.join(reference)} did not run the program to its end:\n{expected[-2000:]}"
    for subject in subjects:
        if run_code(subject, "".join(cases))[0] == expected:
            continue
        code = next((case for case in cases if disagreement(reference, subject, case)), "".join(cases))
        if shrinking:
            code = shrink(code, lambda shorter: disagreement(reference, subject, shorter))
        detail = disagreement(reference, subject, code) or "The difference did not come again."
        return f"seed {seed}, after the prelude:\n{code}\n{detail}"
    return None

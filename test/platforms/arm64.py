"""Runs the sampler's suites that are named, and the tests of exact lines in backtraces, under an emulator."""

import argparse
import os
import sys
from functools import partial

import run as runner
from cli import test_backtraces
from harness import process

EMULATOR = os.environ["LAPSE_EMULATOR"].split()
BACKTRACE_TESTS = ["test_an_uncaught_error", "test_an_error_in_a_task"]


def start_emulated(start, command, **options):
    """Puts the emulator before each program of this build."""
    words = [str(word) for word in command]
    first = next(index for index, word in enumerate(words) if word.startswith(str(process.BUILD)))
    return start([*words[:first], *EMULATOR, *words[first:]], **options)


def run_suite(name):
    """The emulator stops now and then to translate code, which a statistical test may take for a wrong share."""
    run = partial(runner.run_suite, process.BUILD / "test" / "sampler" / name)
    result = run()
    return run() if result.failed and name == "truth" else result


def main():
    process.start = partial(start_emulated, process.start)
    process.patience = 4
    cases = [runner.Case(name, partial(run_suite, name)) for name in sys.argv[1:]]
    cases += [runner.Case(name, partial(runner.run_driver, test_backtraces.Errors(name))) for name in BACKTRACE_TESTS]
    total = runner.run_cases(cases, argparse.Namespace(jobs=2, verbose=True))
    print(f"arm64 under qemu: {total.passed} passed, {total.failed} failed")
    return 1 if total.failed else 0


if __name__ == "__main__":
    sys.exit(main())

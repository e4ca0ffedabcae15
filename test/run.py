"""Runs Check suites, script tests and test drivers in parallel, each under a time limit."""

import argparse
import re
import sys
import tempfile
import textwrap
import time
import unittest
from collections import Counter
from concurrent.futures import as_completed
from dataclasses import dataclass, field
from functools import partial
from typing import Callable

from harness import process
from harness.scripts import find_scripts, shorten

SUITE_SECONDS = 300
SCRIPT_SECONDS = 120
SLOW_SCRIPT_SECONDS = 900
CHECK_TOTALS = re.compile(r"Checks: (\d+), Failures: (\d+), Errors: (\d+)")
CHECK_SKIP = re.compile(r"(?m)^Skipping \w+: (.*)$")


@dataclass
class Result:
    passed: int = 0
    failed: int = 0
    skipped: list = field(default_factory=list)  # the reason for each
    detail: str = ""


@dataclass
class Case:
    name: str
    run: Callable[[], Result]


def run_in_scratch(command, seconds):
    with tempfile.TemporaryDirectory(prefix="lapse-test-") as scratch:
        return process.run(command, seconds=seconds, environment={"TMPDIR": scratch})


def run_suite(path):
    """A program that is no Check suite counts as one test."""
    outcome = run_in_scratch([process.ROOT / path], SUITE_SECONDS)
    totals = [[int(number) for number in row] for row in CHECK_TOTALS.findall(outcome.output)]
    checks = sum(row[0] for row in totals) if totals else 1
    failed = max(sum(row[1] + row[2] for row in totals), outcome.status != 0)
    detail = outcome.ending() + "\n" + shorten((outcome.output + outcome.errors).splitlines())
    return Result(passed=max(checks - failed, 0), failed=failed, skipped=CHECK_SKIP.findall(outcome.output), detail=detail)


def run_script(script, command, seconds):
    fault = script.fault(run_in_scratch([*command, script.path], seconds))
    return Result(failed=1, detail=fault) if fault else Result(passed=1)


def run_driver(test):
    result = unittest.TestResult()
    test.run(result)
    faults = [f"{case}\n{trace}" for case, trace in result.failures + result.errors]
    if faults:
        return Result(failed=1, detail="\n".join(faults))
    return Result(skipped=[reason for _, reason in result.skipped]) if result.skipped else Result(passed=1)


def lapse_cases(every_mode):
    for script in find_scripts():
        for mode in process.MODES:
            slow = mode in script.slow_modes or (script.slow_modes and not process.HAS_LLVM)
            if (script.modes and mode not in script.modes) or (slow and not every_mode):
                continue
            command = [process.LAPSE, f"--compile={mode}"]
            seconds = SLOW_SCRIPT_SECONDS if slow else SCRIPT_SECONDS
            yield Case(f"{script.path} --compile={mode}", partial(run_script, script, command, seconds))


def julia_cases():
    command = process.require_julia()
    for script in find_scripts():
        if not script.lapse_only:
            yield Case(f"{script.path} on Julia", partial(run_script, script, command, SCRIPT_SECONDS))


def driver_cases(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from driver_cases(test)
        else:
            yield Case("test/" + test.id().replace(".", "/", 1), partial(run_driver, test))


def find_drivers():
    paths = sorted(process.ROOT.glob("test/*/test_*.py"))
    return unittest.TestLoader().loadTestsFromNames(f"{path.parent.name}.{path.stem}" for path in paths)


def chosen_cases(options):
    cases = [Case(path, partial(run_suite, path)) for path in options.suite]
    if options.drivers:
        cases += driver_cases(find_drivers())
    cases += driver_cases(unittest.TestLoader().loadTestsFromNames(options.module))
    if options.scripts:
        cases += julia_cases() if options.julia else lapse_cases(options.every_mode)
    return [case for case in cases if not options.only or any(text in case.name for text in options.only)]


def timed(case):
    start = time.monotonic()
    return case, case.run(), time.monotonic() - start


def run_cases(cases, options):
    total = Result()
    with process.Pool(options.jobs) as pool:
        for future in as_completed([pool.submit(timed, case) for case in cases]):
            case, result, seconds = future.result()
            total.passed += result.passed
            total.failed += result.failed
            total.skipped += result.skipped
            if result.failed:
                print(f"FAIL {case.name}\n{textwrap.indent(result.detail, '    ')}", flush=True)
            elif options.verbose:
                print(f"{'skip' if result.skipped else 'ok  '} {case.name} ({seconds:.1f} s)", flush=True)
    return total


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", action="append", default=[], metavar="PROGRAM", help="run a Check suite")
    parser.add_argument("--scripts", action="store_true", help="run the script tests")
    parser.add_argument("--drivers", action="store_true", help="run test/*/test_*.py")
    parser.add_argument("--module", action="append", default=[], metavar="NAME", help="run a module of drivers")
    parser.add_argument("--julia", action="store_true", help="run the scripts on Julia, not on Lapse")
    parser.add_argument("--every-mode", action="store_true", help="run scripts in their slow modes too")
    parser.add_argument("--only", action="append", metavar="TEXT", help="keep tests whose name has TEXT")
    parser.add_argument("--jobs", type=int, default=2, help="how many tests run at once")
    parser.add_argument("--patience", type=float, default=1, help="multiply the time limits by this")
    parser.add_argument("--verbose", action="store_true", help="list the tests that pass, with their times")
    return parser.parse_args()


def main():
    options = parse_options()
    process.patience = options.patience
    cases = chosen_cases(options)
    print(f"Running {len(cases)} suites, scripts and drivers, {options.jobs} at a time", flush=True)
    total = run_cases(cases, options)
    for reason, count in Counter(total.skipped).items():
        print(f"{count} skipped: {reason}")
    print(f"{total.passed} passed, {total.failed} failed")
    return 0 if total.passed and not total.failed else 1


if __name__ == "__main__":
    sys.exit(main())

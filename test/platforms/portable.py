"""Runs the script tests that do not depend on Linux. It runs on Windows and macOS themselves too."""

import subprocess
import sys
from functools import partial

import run as runner
from harness import process
from harness.scripts import find_scripts

# By the start of their paths.
LINUX_ONLY = {
    "test/faults/": "they read the clocks of Linux through glibc",
    "test/language/ccall/calls.jl": "it names glibc's libraries",
    "test/language/syntax/imports.jl": "it names glibc's libraries",
    "test/language/numbers/floats.jl": "it expects the last digit of glibc's expm1",
}


def script_cases(lapse):
    for start, reason in LINUX_ONLY.items():
        print(f"Skipping {start}: {reason}")
    for script in find_scripts():
        name = script.path.as_posix()
        is_quick = not script.slow_modes and (not script.modes or "auto" in script.modes)
        if is_quick and not name.startswith(tuple(LINUX_ONLY)):
            yield runner.Case(name, partial(runner.run_script, script, lapse, runner.SCRIPT_SECONDS))


def run_cases(cases, options, platform):
    chosen = [case for case in cases if not options.only or any(text in case.name for text in options.only)]
    total = runner.run_cases(chosen, options)
    print(f"{platform}: {total.passed} passed, {total.failed} failed")
    return 0 if total.passed and not total.failed else 1


if __name__ == "__main__":
    process.kill = subprocess.Popen.kill  # Windows has no process groups
    sys.exit(run_cases(script_cases([process.LAPSE]), runner.parse_options(), sys.platform))

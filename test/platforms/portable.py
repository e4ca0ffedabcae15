"""Runs the script tests that do not depend on Linux. It runs on Windows and macOS themselves too."""

import subprocess
import sys
from functools import partial

import run as runner
from harness import process
from harness.scripts import find_scripts

LINUX_ONLY = {
}


def script_cases(lapse):
    for script in find_scripts():
        name = script.path.as_posix()
        if name in LINUX_ONLY:
            print(f"Skipping {name}: {LINUX_ONLY[name]}")
        elif not script.slow_modes and (not script.modes or "auto" in script.modes):
            yield runner.Case(name, partial(runner.run_script, script, lapse, runner.SCRIPT_SECONDS))


def run_cases(cases, options, platform):
    chosen = [case for case in cases if not options.only or any(text in case.name for text in options.only)]
    total = runner.run_cases(chosen, options)
    print(f"{platform}: {total.passed} passed, {total.failed} failed")
    return 0 if total.passed and not total.failed else 1


if __name__ == "__main__":
    process.kill = subprocess.Popen.kill  # Windows has no process groups
    sys.exit(run_cases(script_cases([process.LAPSE]), runner.parse_options(), sys.platform))

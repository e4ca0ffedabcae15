"""Measures how often `lapse diff` marks two runs of one program. docs/comparing.md has the figures."""

import argparse
import itertools
import re
import sys
import tempfile

from harness.process import LAPSE, ROOT, run

PROGRAMS = ("simulate", "raytrace", "json", "graphs", "nbody", "wordcount")
TOLERANCES = ("0", "5", "10", "15", "25")


def lapse(*words, allowed=(0,)):
    outcome = run([LAPSE, *words], seconds=300)
    if outcome.status not in allowed:
        sys.exit(outcome.errors)
    return outcome


def count_alarms(paths, tolerance):
    """The ordered pairs with any mark, and those that fail --fail-above 10."""
    outcomes = [lapse("diff", *pair, "--tolerance", tolerance, "--fail-above", "10", allowed=(0, 1))
                for pair in itertools.permutations(paths, 2)]
    return (sum(bool(re.search(r"\b(slower|faster)\b", outcome.output)) for outcome in outcomes),
            sum(outcome.status for outcome in outcomes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=8, help="of each program")
    parser.add_argument("--delay", default="0.001", help="a shorter one leaves less sampling noise to hide drift in")
    options = parser.parse_args()
    runs = options.runs
    with tempfile.TemporaryDirectory() as directory:
        paths = {name: [f"{directory}/{name}-{i}.pb.gz" for i in range(runs)] for name in PROGRAMS}
        # In rounds, so that the runs of a program are spread over the machine's changes of speed.
        for i, name in itertools.product(range(runs), PROGRAMS):
            lapse("profile", "--delay", options.delay, "-o", paths[name][i], ROOT / "test" / "programs" / f"{name}.jl")
        print(f"Of {runs * (runs - 1)} ordered pairs of runs: those with a mark / those that fail --fail-above 10")
        print(f"{'tolerance':<12}" + "".join(f"{tolerance + '%':>10}" for tolerance in TOLERANCES))
        for name in PROGRAMS:
            print(f"{name:<12}" + "".join("%7d/%-2d" % count_alarms(paths[name], each) for each in TOLERANCES))


if __name__ == "__main__":
    main()

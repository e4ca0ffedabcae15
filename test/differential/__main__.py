"""Compares the JIT with the interpreter on generated programs, or both with Julia."""

import argparse
import sys
from functools import partial

from differential.compare import check_seed, lapse_command
from differential.generator import PRELUDE, generate
from harness import process


def parse_options():
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--programs", type=int, default=20, help="how many seeds to try")
    parser.add_argument("--modes", nargs="+", choices=["no", "auto", "all"], help="the --compile modes to check")
    parser.add_argument("--julia", action="store_true", help="take the answers from Julia")
    parser.add_argument("--shrink", action="store_true", help="cut a failing case down")
    parser.add_argument("--print", action="store_true", help="print the seed's program, and run nothing")
    parser.add_argument("--jobs", type=int, default=1, help="how many programs run at once")
    return parser.parse_args()


def main():
    options = parse_options()
    if options.print:
        print(PRELUDE + "".join(generate(options.seed)), end="")
        return 0
    reference = process.require_julia() if options.julia else lapse_command("no")
    subjects = [lapse_command(mode) for mode in options.modes or process.MODES if lapse_command(mode) != reference]
    check = partial(check_seed, reference=reference, subjects=subjects, shrinking=options.shrink)
    failed = 0
    with process.Pool(options.jobs) as pool:
        for fault in filter(None, pool.map(check, range(options.seed, options.seed + options.programs))):
            failed += 1
            print(f"FAIL {fault}\n", flush=True)
    print(f"{options.programs - failed} passed, {failed} failed")
    return 1 if failed else 0


sys.exit(main())

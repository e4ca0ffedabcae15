"""Prints each measured target beside its measurement. Only a quiet machine gives figures that count."""

import argparse
import sys
import textwrap
import time

from bench import (fleet, growth, hosts, language, lookups, lua, overhead, real_julia, recorder, reporting, sampling,
                   saving)
from bench.measure import JULIA, Failure, Row

SECTIONS = {section.__name__: section for section in (
    sampling.first, sampling.pause, overhead.sampler, overhead.spare, overhead.crowded,
    sampling.idle, sampling.undisturbed, sampling.lockstep,
    sampling.jitter, sampling.splits, sampling.roots, sampling.waiting, sampling.haste, sampling.budget, sampling.hour,
    reporting.faults, reporting.reports, reporting.million, reporting.allocations, saving.files, saving.viewers,
    saving.page, saving.imports, lookups.debug_data,
    lua.lua, lua.lua_growth, hosts.record, recorder.record_splits, recorder.record_crowds,
    real_julia.julia_report, real_julia.julia_cost, real_julia.julia_truth, real_julia.julia_harmless,
    fleet.serve, fleet.merge, growth.library, growth.command, growth.module,
    language.start, language.numeric, language.dynamic, language.idiom, language.arrays, language.programs,
    language.redefine)}
# These take minutes, and run only when they are named.
LONG_SECTIONS = ("hour",)


def print_row(row):
    verdict = {True: "met", False: "MISSED", None: ""}[row.met]
    print(f"  {row.name:<42}{row.lapse:>13}{row.julia:>12}  {row.target:<15}{row.result:<13}{verdict}".rstrip(),
          flush=True)


def run_section(name, verdicts):
    """Returns whether it ran to its end."""
    print(f"\n{name}: {SECTIONS[name].__doc__}", flush=True)
    try:
        for row in SECTIONS[name]():
            print_row(row)
            verdicts.append(row.met)
    except Failure as failure:
        print(textwrap.indent(f"FAILED: {failure}", "  "))
        return False
    return True


def main():
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all but {LONG_SECTIONS[0]}")
    names = parser.parse_args().sections or [name for name in SECTIONS if name not in LONG_SECTIONS]
    for name in names:
        if name not in SECTIONS:
            parser.error(f"there is no section '{name}'; there are: {' '.join(SECTIONS)}")
    if not JULIA:
        print("Julia was not found, so targets relative to it get no verdict. Give its path as JULIA=...")
    print_row(Row("", "Lapse", "Julia", "Target", "Ratio"))
    start, verdicts = time.monotonic(), []
    failed = [name for name in names if not run_section(name, verdicts)]
    print(f"\n{verdicts.count(True)} targets met, {verdicts.count(False)} missed, in {time.monotonic() - start:.0f} s"
          + (f"; these sections failed: {' '.join(failed)}" if failed else ""))
    return 1 if failed else 0


sys.exit(main())

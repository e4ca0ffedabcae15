"""`lapse record` and the package on real Julia, beside Julia's own Profile."""

import math
import os
import re
import statistics
import tempfile
from pathlib import Path

from bench.measure import JULIA, LAPSE, WORKLOADS, Failure, Row, against_julia, at_least, at_most, best, run
from harness.native import WITHOUT_PERF, Stacks
from harness.process import BUILD, ROOT

ORDERS = ROOT / "docs" / "examples" / "orders.jl"
PROGRAMS = [ROOT / "test" / "programs" / f"{name}.jl" for name in ("raytrace", "lisp", "wordcount")]


def with_package(*launcher):
    if not JULIA:
        raise Failure("this section needs Julia")
    return ["env", f"JULIA_LOAD_PATH={BUILD}/share/lapse/julia:@stdlib", f"JULIA_DEPOT_PATH={BUILD}/bench-depot:",
            *launcher, *JULIA]


def julia_report():
    """The time that profiling adds to a whole run of real Julia, up to the printed report."""
    julia = with_package()
    plain = best([*julia, ORDERS], 5).seconds
    ours = best([*LAPSE, "record", "--", *julia, ORDERS], 5).seconds
    theirs = best([*julia, "-e", f'using Profile; @profile include("{ORDERS}"); Profile.print()'], 3).seconds
    yield against_julia("time added", max(ours - plain, 0.001), theirs - plain, "s", better=10)


def julia_cost():
    """The slowdown of real Julia at 1 kHz, and a second use of the package."""
    for way, launcher in (("perf", ()), ("stops", WITHOUT_PERF)):
        result = run([*with_package(*launcher), WORKLOADS / "real_julia_cost.jl"])
        for kernel in ("shallow", "deep", "allocating"):
            figures = result.line(kernel)
            yield against_julia(f"slowdown, {kernel}, {way}", max(figures["lapse"], 0.01), figures["profile"], "%",
                                better=2)
        figures = result.line("again")
        yield at_most(f"a second region and report, {way}", figures["overhead_ms"], 50, "ms")
        yield at_least(f"samples in a region of 5 ms, {way}", figures["samples"], 4, "")


def sigmas(count, total, other_count, other_total):
    share = (count + other_count) / (total + other_total)
    return abs(count / total - other_count / other_total) / math.sqrt(share * (1 - share) * (1 / total + 1 / other_total))


def julia_truth():
    """Real Julia's top ten lines under both profilers at once, and the stacks that reach their root."""
    for program in PROGRAMS:
        result = run([*with_package(), WORKLOADS / "real_julia_lines.jl", program])
        rows = [[int(count) for count in row] for row in re.findall(r"(?m)^line \S+ (\d+) (\d+)$", result.output)]
        totals = [sum(column) for column in zip(*rows)]
        top = sorted(rows, key=sum, reverse=True)[:10]
        yield at_most(f"{program.stem}: worst of ten lines, in sigmas",
                      max(sigmas(ours, totals[0], theirs, totals[1]) for ours, theirs in top), 3, "")
    with tempfile.TemporaryDirectory() as scratch:
        for way, launcher in (("perf", ()), ("stops", WITHOUT_PERF)):
            shares = []
            for program in PROGRAMS:
                run([*launcher, *LAPSE, "record", "--C", "-o", f"{scratch}/out.folded", "--", *with_package(), program])
                stacks = Stacks(Path(scratch, "out.folded"))
                shares.append(1 - (stacks.through("[stack cut short]") + stacks.through("[no stack]")) / stacks.through())
            yield at_least(f"stacks that reach their root, {way}", 100 * statistics.mean(shares), 99.5, "%")


def julia_harmless():
    """pipeline.jl on four threads of real Julia, where Profile can hang."""
    runs, pipeline = int(os.environ.get("RUNS", 50)), ROOT / "test" / "programs" / "pipeline.jl"
    for number in range(runs):
        launcher, mode = WITHOUT_PERF if number % 2 else (), ["--wall"] if number % 4 > 1 else []
        result = run([*launcher, *LAPSE, "record", *mode, "--", *with_package(), "--threads=4", pipeline])
        if result.output != pipeline.with_suffix(".out").read_text():
            raise Failure(f"pipeline.jl printed:\n{result.output}")
    yield Row("runs that end with the right output", f"{runs} of {runs}", "", "all", "", True)

"""How soon reports come, and whether they name the fault."""

from bench.measure import LAPSE, YARDSTICK, Row, against_julia, at_most, both, figure, run, workload
from harness.process import ROOT

# The program, the options, the planted function, and the words that name the cause.
FAULTS = [
    (ROOT / "test/programs/simulate.jl", [], "pair_force", ["dispatch", "allocating"]),
    (ROOT / "test/programs/pipeline.jl", ["--wall"], "lookup_rate", ["lock", "sleep"]),
    (ROOT / "test/profile/faults/quadratic_search.jl", [], "distinct", ["in calls to  `in`"]),
    (ROOT / "test/profile/faults/copy_in_recursion.jl", [], "is_safe", ["copy"]),
]
FIRST_LINES = 15


def faults():
    """`lapse profile` names a planted fault and its cause in its first 15 lines"""
    for path, options, function, causes in FAULTS:
        lines = run([*LAPSE, "profile", *options, path]).errors.strip().splitlines()[:FIRST_LINES]
        named = lines[0].split()[0]
        unsaid = [cause for cause in causes if cause not in "\n".join(lines)]
        share = next((word for word in lines[0].split() if word.endswith("%")), "")
        yield Row(f"{path.name}: {named}", share, "", "ranked first", "no cause" if unsaid else "",
                  named == function and bool(share) and not unsaid)


def reports():
    """Reports on 10,000 samples"""
    lapse, julia = both(YARDSTICK / "report.jl")
    for name, better in (("first", 5), ("flat", 5), ("tree", 50), ("tree_C_recur", 5)):
        yield against_julia(name, lapse.line(f"report {name}")["ms"], julia and julia.line(f"report {name}")["ms"],
                            "ms", better=better)


def million():
    """Reports on a million samples take time in proportion"""
    result = workload("million.jl")
    for name in ("flat", "tree", "summary"):
        figures = result.line(name)
        yield figure(f"{name}: time", figures["large_ms"], "ms")
        yield at_most(f"{name}: a sample's cost, against 100,000", figures["large_ms"] / figures["small_ms"] / 10, 2, "x")


def allocations():
    """The allocation profiler at its default rate"""
    figures = workload("allocations.jl").line("allocations")
    yield at_most("error in bytes", figures["bytes_percent"], 5, "%")
    yield at_most("error in the count of one type", figures["count_percent"], 5, "%")
    yield at_most("slowdown", figures["slowdown_percent"], 10, "%")

"""What sampling costs a whole program."""

import math
import os
import statistics
import sys
from contextlib import ExitStack, contextmanager

from bench.measure import JULIA, LAPSE, WORKLOADS, against_julia, at_most, figure, run, workload
from harness import process

PROGRAM_SIZES = {"clinic": 10_000, "compress": 30_000, "containers": 40_000, "json": 1500, "ledger": 5000,
                 "nbody": 200_000, "numerics": 150, "wordcount": 4000}
# A median's standard error, as a multiple of a mean's.
MEDIAN_ERROR = 1.25


@contextmanager
def every_core_busy():
    """Gives the start of a command that runs on one core, sampler thread and all, while the others spin."""
    own, *others = sorted(os.sched_getaffinity(0))
    with ExitStack() as stack:
        for core in others:
            command = ["taskset", "-c", core, sys.executable, "-c", "while True: pass"]
            stack.callback(process.kill, stack.enter_context(process.start(command)))
        yield ["taskset", "-c", own]


def sampler():
    """The sampler thread's own CPU time beside the pause, 32 frames deep"""
    spare = workload("rate.jl")
    with every_core_busy() as on_one_core:
        busy = run([*on_one_core, *LAPSE, WORKLOADS / "rate.jl"])
    for name, result in (("a spare core", spare), ("every core busy", busy)):
        yield figure(f"{name}: CPU for a sample", result.line("cpu")["sampler_us"], "µs")
        yield figure(f"{name}: pause", result.line("cpu")["pause_us"], "µs")


def median_and_error(rounds):
    low, middle, high = statistics.quantiles(rounds)
    deviation = (high - low) / (2 * statistics.NormalDist().inv_cdf(0.75))
    return middle, MEDIAN_ERROR * deviation / math.sqrt(len(rounds))


def slowdown(command, name):
    """The median of many interleaved rounds, in percent, and its standard error."""
    output = run([*command, WORKLOADS / "overhead.jl", process.ROOT / f"test/programs/{name}.jl",
                  PROGRAM_SIZES[name]]).output
    rounds = [float(line.split()[1]) for line in output.splitlines() if line.startswith("slowdown ")]
    return median_and_error(rounds)


def spare():
    """The slowdown of whole programs under @profile at 1 kHz, with a spare core"""
    for name in PROGRAM_SIZES:
        percent, error = slowdown(LAPSE, name)
        row = at_most(name, percent, 1.5, "%", JULIA and slowdown(JULIA, name)[0])
        row.result = f"±{error:.1f}"
        yield row


def crowded():
    """The same with every core busy, so that the sampler thread's time is the program's loss"""
    with every_core_busy() as on_one_core:
        for name in PROGRAM_SIZES:
            percent, error = slowdown([*on_one_core, *LAPSE], name)
            yield against_julia(f"{name} (±{error:.1f})", percent, JULIA and slowdown([*on_one_core, *JULIA], name)[0],
                                "%", better=2)

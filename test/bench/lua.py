"""Lua 5.4, a host that Lapse does not control."""

import math
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.measure import WORKLOADS, Failure, Row, amount, at_most, run
from harness import process
from harness.native import Stacks
from harness.process import BUILD

KERNELS = ("calls", "tables", "patterns", "coroutines")
ENVIRONMENT = ["env", f"LUA_CPATH_5_4={BUILD}/lib/lua/5.4/?.so"]
PLAIN = [*ENVIRONMENT, "lua5.4"]
FLOOR = [*ENVIRONMENT, f"LD_PRELOAD={BUILD}/bench/bare-clock.so", "lua5.4"]
PROFILED = [*PLAIN, "-l", "lapse.auto"]
# A process keeps the luck of its addresses for life, so the error is taken over sets of processes.
SETS, ROUNDS = 12, 6
SPLIT_ROUNDS = 100
MOST_POINTS_ABOVE_FLOOR = 1.5
# Seconds sampled, levels and distinct functions.
SMALL = (0.05, 10, 10)


def is_absent():
    return not (shutil.which("lua5.4") and (BUILD / "lib/lua/5.4/lapse.so").exists())


@contextmanager
def serving(command):
    """Gives a function that runs a kernel once in a process that stays, and returns its seconds."""
    def time(kernel):
        child.stdin.write(f"{kernel}\n".encode())
        child.stdin.flush()
        answer = child.stdout.readline()
        if not answer:
            raise Failure(f"{' '.join(command)} failed in the kernel {kernel}")
        return float(answer)
    with process.start([*command, WORKLOADS / "kernels.lua"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                       stderr=subprocess.DEVNULL) as child:
        yield time


def slowdowns_in_a_set(kernel, commands):
    """In percent, of each command against the first. They take turns, and the first turn is not counted."""
    with ExitStack() as stack:
        timers = [stack.enter_context(serving(command)) for command in commands]
        rounds = [[time(kernel) for time in timers] for _ in range(ROUNDS + 1)][1:]
    return [100 * (statistics.median(times[i] / times[0] for times in rounds) - 1) for i in range(1, len(commands))]


def with_error(values):
    return f"{statistics.mean(values):.1f}±{statistics.stdev(values) / math.sqrt(len(values)):.1f}%"


def slowdown(kernel):
    profiled, floor = zip(*(slowdowns_in_a_set(kernel, (PLAIN, PROFILED, FLOOR)) for _ in range(SETS)))
    return Row(f"slowdown, {kernel}", with_error(profiled), with_error(floor), f"<= {MOST_POINTS_ABOVE_FLOOR} more", "",
               statistics.mean(profiled) <= statistics.mean(floor) + MOST_POINTS_ABOVE_FLOOR)


def largest_split_error():
    truth = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folded = Path(scratch) / "lua.folded"
        with serving(["env", f"LAPSE_OUTPUT={folded}", *PROFILED]) as time:
            for kernel in KERNELS * SPLIT_ROUNDS:
                truth[kernel] += time(kernel)
        stacks = Stacks(folded)
    return 100 * max(abs(stacks.through(f"kernels.{kernel}") / stacks.through() - seconds / sum(truth.values()))
                     for kernel, seconds in truth.items())


def lua():
    """Lua 5.4 at 1 kHz, ± a standard error; the second column is the same clock with an empty handler"""
    if is_absent():
        yield Row("not run, for lack of Lua 5.4", "")
        return
    yield from map(slowdown, KERNELS)
    yield at_most("largest error of a split", largest_split_error(), 2, "points")


def operations(name, sizes):
    with tempfile.TemporaryDirectory() as scratch:
        figures = run([*PLAIN, WORKLOADS / "growth.lua", *map(str, sizes), f"{scratch}/out"]).line("milliseconds")
    return Row(name, " / ".join(amount(value, "") for value in figures.values()) + " ms")


def lua_growth():
    """Lua's start / stop / print / save in CPU time, after 50 samples at 10 levels among 10 functions, and more"""
    if is_absent():
        yield Row("not run, for lack of Lua 5.4", "")
        return
    yield operations("1x", SMALL)
    seconds, levels, functions = SMALL
    for factor in (10, 100):
        yield operations(f"{factor}x the samples", (seconds * factor, levels, functions))
        yield operations(f"{factor}x the depth", (seconds, levels * factor, functions))
        yield operations(f"{factor}x the functions and samples", (seconds * factor, levels, functions * factor))

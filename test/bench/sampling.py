"""What sampling costs, and how true it is."""

import re
import subprocess
import time
from pathlib import Path

from bench.measure import (LAPSE, WORKLOADS, YARDSTICK, Failure, against_julia, at_least, at_most, both, figure,
                           run, workload)
from harness import process


def first():
    """A newcomer's first profile, from start to exit"""
    lapse, julia = both(YARDSTICK / "first.jl", tries=3)
    yield against_julia("time", lapse.seconds, julia and julia.seconds, "s", better=10)
    yield at_most("memory", lapse.megabytes, 150, "MB", julia and julia.megabytes)


def pause():
    """How long one sample stops the program"""
    floor = run([process.BUILD / "bench" / "floor"]).line("floor signal")["pause_us"]
    lapse, julia = both(YARDSTICK / "pause.jl")
    for depth, better in ((32, 8), (512, 20)):
        yield against_julia(f"{depth} frames", lapse.line(f"depth {depth}")["pause_us"],
                            julia and julia.line(f"depth {depth}")["pause_us"], "µs", better=better)
    yield figure("an empty signal handler", floor, "µs")
    yield at_most("32 frames, above that floor", lapse.line("depth 32")["pause_us"] - floor, 4, "µs")
    yield at_least("stacks walked at 1000 Hz", workload("rate.jl").line("cpu")["walked_hz"], 950, "Hz",
                   julia and julia.line("depth 32")["rate_hz"])


def context_switches(process_id):
    text = "".join(path.read_text() for path in Path(f"/proc/{process_id}/task").glob("*/status"))
    return sum(map(int, re.findall(r"ctxt_switches:\s*(\d+)", text)))


def idle():
    """After a profile has been taken"""
    with process.start([*LAPSE, WORKLOADS / "idle.jl"], stdout=subprocess.PIPE) as child:
        words = child.stdout.readline().split()
        if not words:
            raise Failure("idle.jl failed")
        time.sleep(0.3)
        before = context_switches(child.pid)
        time.sleep(1)
        wakes = context_switches(child.pid) - before
    yield at_most("signals while it computes", int(words[1]), 0, "")
    yield at_most("wakes of any thread while it sleeps", wakes, 0, "")


def undisturbed():
    """Sleeps in C that fail with EINTR, of 3000; Lapse never uses perf"""
    lapse, julia = both(YARDSTICK / "undisturbed.jl")
    for mode in ("cpu", "wall"):
        yield at_most(f"{mode} mode", lapse.line(mode)["interrupted"], 0, "", julia and julia.line(mode)["interrupted"])


def lockstep():
    """The worst error in a 10% share of periodic work"""
    lapse, julia = both(YARDSTICK / "lockstep.jl")
    for period in (500, 1000, 2000, 4000):
        errors = [result and result.line(f"period_us {period}")["worst_error_points"] for result in (lapse, julia)]
        yield at_most(f"period {period} µs", errors[0], 3, "points", errors[1])


def jitter():
    """The same 10% share in 13 profiles that start at different moments, with fixed and with random ticks"""
    result = workload("fixed_ticks.jl")
    for period in (1000, 2000, 4000):
        for key, share in result.line(f"period_us {period}").items():
            yield figure(f"period {period} µs, {key.replace('_', ' ticks, ')}", share, "%")


def splits():
    """Known splits over 10,000 samples, against the kernel's clocks"""
    result = workload("splits.jl")
    for key, name in (("lines", "own code, kernel and C"), ("threads", "three threads"), ("waits", "wall mode, with waits")):
        yield at_most(f"{name}: worst share", result.line(key)["worst_points"], 1.5, "points")
        yield at_most(f"{name}: total", result.line(key)["total_percent"], 3, "%")


def roots():
    """Stacks that reach their root"""
    result = workload("roots.jl")
    for name in ("compiling", "collecting", "libc"):
        yield at_least(name, result.line(name)["percent"], 99.9, "%")


def waiting():
    """1,000 waiting tasks and a busy one, in wall mode"""
    figures = workload("waiting.jl").line("wall")
    yield at_least("the busy task's rate", figures["busy_hz"], 950, "Hz")
    yield at_most("the sampler's share of a core", figures["sampler_percent"], 10, "%")


def haste():
    """The slowdown at delay=1e-6"""
    result = workload("haste.jl")
    for depth in (1, 500, 20_000):
        yield at_most(f"{depth} frames", result.line(f"depth {depth}")["slowdown"], 2, "x")


def ragged_rows(minutes):
    result = run([process.BUILD / "bench" / "hour", minutes])
    yield at_most("memory, with a snapshot", result.megabytes, 64, "MB")
    yield at_most("error in the total", abs(result.line("hour")["missing_ns"]), 0, "ns")


def budget():
    """Five minutes of ragged stacks, 200 frames deep, which fill the default budget many times over"""
    return ragged_rows(5)


def hour():
    """The same for a whole hour"""
    return ragged_rows(60)

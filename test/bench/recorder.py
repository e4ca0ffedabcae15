"""`lapse record` on programs whose true shares are known, and on crowds of threads and processes."""

import contextlib
import os
import subprocess
import tempfile
from pathlib import Path

from bench.measure import LAPSE, Row, at_most, run
from harness import process
from harness.native import WITHOUT_PERF, Stacks
from record.recording import SUBJECT

WAYS = {"perf": [], "stops": WITHOUT_PERF}
if os.geteuid() == 0:
    WAYS["unprivileged"] = ["setpriv", "--bounding-set=-all"]
# The options, the subject's steps, two of its functions, the first one's true share, and the most time without a stack.
SPLITS = {
    "steady": ([], ["light", "heavy"] * 4, "light", "heavy", 25, 1),
    "periodic": ([], ["periodic"] * 2, "first_part", "second_part", 60, 1),
    "short threads": ([], ["short_threads"] * 2, "first_part", "second_part", 60, 10),
    "short forks": ([], ["short_forks"] * 2, "first_part", "second_part", 60, 10),
    "kernel": ([], ["in_kernel", "light"] * 5, "in_kernel", "light", 50, 1),
    "waits": (["--wall"], ["kinds_of_waits"] * 3, "lock_waiter", "read_late_byte", 75, 1),
}


@contextlib.contextmanager
def busy_cores(count):
    spinners = [process.start(["sh", "-c", "while :; do :; done"], stdin=subprocess.DEVNULL) for _ in range(count)]
    try:
        yield
    finally:
        for spinner in spinners:
            process.kill(spinner)


def split_of(launcher, options, steps, first, second, share):
    """The error in points, and the percentage without a stack. The child that writes a late byte does not count."""
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "out.folded")
        run([*launcher, *LAPSE, "record", "--C", *options, "-o", saved, SUBJECT, *steps])
        stacks = Stacks(saved)
    own, other = stacks.through(first), stacks.through(second) - stacks.through(second, "usleep")
    return abs(100 * own / (own + other) - share), 100 * stacks.through("[no stack]") / stacks.through()


def record_splits():
    """Known shares under `lapse record`, on a quiet machine and with every core busy"""
    for load, cores, points in (("quiet", 0, 3), ("busy", os.cpu_count(), 5)):
        with busy_cores(cores):
            for name, (*split, most_unseen) in SPLITS.items():
                errors, unseen = zip(*(split_of(launcher, *split) for launcher in WAYS.values()))
                yield at_most(f"{name}, {load}: worst error", max(errors), points, "points")
                yield at_most("  most time without a stack", max(unseen), most_unseen, "%")


def record_crowds():
    """The recorder's own CPU time and memory among many threads and processes"""
    for kind, count in (("busy", 64), ("idle", 20000), ("processes", 10000)):
        for way in ("perf", "stops"):
            result = run([*WAYS[way], *LAPSE, "record", process.BUILD / "bench" / "crowds", kind, str(count)])
            figures = result.line("recorder")
            yield at_most(f"{count} {kind}, {way}: share of a core", figures["percent"], 50, "%")
            yield Row("  memory at half, and at the end", f"{figures['early_mb']:.0f}, {figures['late_mb']:.0f} MB",
                      result="lowered its rate" if "lowered its rate" in result.errors else "")

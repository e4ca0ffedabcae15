"""Lua 5.4, a host that Lapse does not control."""

import shutil
import tempfile
from pathlib import Path

from bench.measure import WORKLOADS, Row, at_most, run
from harness.native import Stacks
from harness.process import BUILD

TRIES = 3
KERNELS = ("calls", "tables", "patterns", "coroutines")


def lua():
    """Lua 5.4 under its module, at 1 kHz"""
    if not (shutil.which("lua5.4") and (BUILD / "lib/lua/5.4/lapse.so").exists()):
        yield Row("not run, for lack of Lua 5.4", "")
        return
    plain = ["env", f"LUA_CPATH_5_4={BUILD}/lib/lua/5.4/?.so", "lua5.4"]
    profiled, script = [*plain, "-l", "lapse.auto"], WORKLOADS / "kernels.lua"
    for kernel in KERNELS:
        pairs = [[run([*command, script, kernel]).line(kernel)["seconds"] for command in (plain, profiled)]
                 for _ in range(TRIES)]
        alone, sampled = map(min, zip(*pairs))
        yield at_most(f"slowdown, {kernel}", 100 * (sampled / alone - 1), 4, "%")
    with tempfile.TemporaryDirectory() as scratch:
        folded = Path(scratch) / "lua.folded"
        result, stacks = run(["env", f"LAPSE_OUTPUT={folded}", *profiled, script, "splits"]), Stacks(folded)
    truth = {kernel: result.line(kernel)["seconds"] for kernel in KERNELS}
    errors = [stacks.through(f"kernels.{kernel}") / stacks.through() - seconds / sum(truth.values())
              for kernel, seconds in truth.items()]
    yield at_most("largest error of a split", 100 * max(map(abs, errors)), 2, "points")

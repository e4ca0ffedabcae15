"""Timing a command, reading the figures that it prints, and rows of results."""

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from typing import Optional

from harness import process

HERE = process.ROOT / "test" / "bench"
YARDSTICK = HERE / "yardstick"
WORKLOADS = HERE / "workloads"
LAPSE = [process.LAPSE]
JULIA = process.julia_command()
LIMIT_SECONDS = 300


class Failure(Exception):
    """A benchmark did not run to its end, or gave a wrong answer."""


@dataclass
class Run:
    seconds: float
    megabytes: float  # the most that was resident
    output: str
    errors: str

    def line(self, start):
        """The figures on the output line with this start, such as `depth 32 pause_us 9.5 rate_hz 990`."""
        for line in self.output.splitlines():
            if (line + " ").startswith(start + " "):
                words = line[len(start):].split()
                return dict(zip(words[::2], map(float, words[1::2])))
        raise Failure(f"no line starts with '{start}' in:\n{self.output}")


def run(command):
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = process.start(command, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        limit = threading.Timer(LIMIT_SECONDS, process.kill, [child])
        limit.start()
        try:
            _, child.returncode, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
        finally:
            limit.cancel()
            if child.returncode is None:
                process.kill(child)
        output.seek(0)
        errors.seek(0)
        result = Run(seconds, usage.ru_maxrss / 1024, process.decode(output.read()), process.decode(errors.read()))
    if child.returncode:
        raise Failure(f"{' '.join(map(str, command))} failed:\n{result.errors[:1000]}")
    return result


def best(command, tries):
    return min((run(command) for _ in range(tries)), key=lambda result: result.seconds)


def both(*arguments, tries=1, julia=JULIA):
    """The runs of Lapse and of Julia; the second is None without Julia."""
    return best([*LAPSE, *arguments], tries), julia and best([*julia, *arguments], tries)


def workload(name, *arguments):
    return run([*LAPSE, WORKLOADS / name, *arguments])


@dataclass
class Row:
    name: str
    lapse: str
    julia: str = ""
    target: str = ""
    result: str = ""
    met: Optional[bool] = None  # None if there is no target, or no Julia to compare with


def amount(value, unit):
    if value is None:
        return ""
    digits = f"{value:.0f}" if abs(value) >= 100 or value == int(value) else f"{value:.3g}"
    return f"{digits}{'' if unit in ('', '%', 'x') else ' '}{unit}"


def figure(name, value, unit, julia=None):
    return Row(name, amount(value, unit), amount(julia, unit))


def at_most(name, value, limit, unit, julia=None):
    return Row(name, amount(value, unit), amount(julia, unit), f"<= {amount(limit, unit)}", "", value <= limit)


def at_least(name, value, limit, unit, julia=None):
    return Row(name, amount(value, unit), amount(julia, unit), f">= {amount(limit, unit)}", "", value >= limit)


def against_julia(name, value, julia, unit, *, better=None, within=None):
    """For a cost that must be `better` times less than Julia's, or at most `within` times as much."""
    row = figure(name, value, unit, julia)
    row.target = f"{better}x less" if better else f"within {within}x"
    if julia:
        row.met = value <= (julia / better if better else julia * within)
        row.result = f"{julia / value:.1f}x less" if better and value > 0 else f"{value / julia:.2f}x"
    return row

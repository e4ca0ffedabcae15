"""The time of a first report, which is mostly that of reading debug data."""

import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from bench.measure import JULIA, LAPSE, WORKLOADS, Failure, Row, at_least, at_most, figure, run
from debuginfo import agreement
from debuginfo.building import CXX
from harness import process

PERF_LIMIT_SECONDS = 20


def debug_megabytes(path):
    return sum(map(int, re.findall(r"(?m)^\.debug_(?!str)\w+ +(\d+)", run(["size", "-A", path]).output))) / 1e6


def link(directory, megabytes):
    """The linker keeps one copy of the strings, so they do not count."""
    unit, path = directory / "unit.o", directory / f"program-{megabytes}"
    copies = int(1.02 * megabytes / debug_megabytes(unit)) + 1
    run([*CXX, "-fuse-ld=gold", directory / "main.o", *[unit] * copies, "-o", path])
    return path


def report_milliseconds(path):
    def once():
        result = run([*LAPSE, "record", "--", path])
        if "unit.cpp:" not in result.errors:
            raise Failure(f"the report has no lines:\n{result.errors}")
        return 1000 * (time.monotonic() - result.line("program")["ended"])
    return min(once() for _ in range(3))


def perf_milliseconds(directory, path):
    """Returns the limit if it takes longer."""
    data = directory / "perf.data"
    run(["perf", "record", "--no-buildid-cache", "-F", 1000, "--call-graph", "dwarf", "-o", data, "--", path])
    start = time.monotonic()
    report = process.start(["perf", "report", "--stdio", "-i", data], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        if report.wait(PERF_LIMIT_SECONDS):
            raise Failure("perf report failed")
    except subprocess.TimeoutExpired:
        process.kill(report)
        report.wait()
    return 1000 * (time.monotonic() - start)


def lookup_milliseconds(path, symbols, count):
    addresses = agreement.random_addresses(agreement.functions_of(symbols), count)

    def once():
        start = time.monotonic()
        agreement.output_of(agreement.LOOKUP, path, text=agreement.as_lines(addresses))
        return 1000 * (time.monotonic() - start)
    return min(once() for _ in range(3))


def system_files():
    libc = run([*CXX, "-print-file-name=libc.so.6"]).output.strip()
    build_id = re.search(r"Build ID: (\w\w)(\w+)", run(["readelf", "--notes", libc]).output)
    symbols = Path(f"/usr/lib/debug/.build-id/{build_id[1]}/{build_id[2]}.debug")
    yield (figure("30 addresses in libc6-dbg", lookup_milliseconds(libc, symbols, 30), "ms") if symbols.exists()
           else Row("libc6-dbg is not installed", ""))
    if JULIA:
        image = Path(JULIA[0]).resolve().parents[1] / "lib" / "julia" / "sys.so"
        yield at_most("300 addresses in Julia's sys.so", lookup_milliseconds(image, image, 300), 100, "ms")


def debug_data():
    """from a program's end to its report, with the same code sampled in programs of two sizes"""
    yield from system_files()
    with tempfile.TemporaryDirectory(prefix="lapse-bench-") as scratch:
        directory = Path(scratch)
        for name, flags in (("unit.o", []), ("main.o", ["-DMAIN"])):
            run([*CXX, "-O2", "-g", "-c", *flags, WORKLOADS / "unit.cpp", "-o", directory / name])
        for megabytes in (5, 500):
            path = link(directory, megabytes)
            ours = report_milliseconds(path)
            yield figure(f"with {debug_megabytes(path):.0f} MB of debug data", ours, "ms")
        if not shutil.which("perf"):
            yield Row("perf is not installed", "")
            return
        theirs = perf_milliseconds(directory, path)
        yield figure("perf report" + (", stopped after" if theirs >= 1000 * PERF_LIMIT_SECONDS else ""), theirs, "ms")
        yield at_least("sooner than perf report", theirs / ours, 10, "x")

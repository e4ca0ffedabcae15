"""Serving profiles, and merging the files of many processes."""

import re
import tempfile
import time
import urllib.request
from pathlib import Path

from bench.measure import LAPSE, WORKLOADS, Row, amount, at_most, figure, run
from harness import process

# Ten times the job may cost this many times as much.
MOST_GROWTH = 20
FETCHED_SECONDS = (0.1, 1, 10)
FILE_COUNTS = (10, 100, 1000)
PERL = ["perl", "-e", "my %h; $h{rand()} = join ',', sort map { rand } 1 .. 50 and %h > 1e4 and %h = () while 1"]


def cpu_seconds(front):
    """Of `lapse record` and its helpers, which are its children. The program is a grandchild."""
    own = [front, *Path(f"/proc/{front}/task/{front}/children").read_text().split()]
    return sum(int(path.read_text().split()[0]) for each in own for path in Path(f"/proc/{each}").glob("task/*/schedstat")) / 1e9


def serving_rows(name, words):
    server = process.start_piped([*LAPSE, name, "--serve=0", *words])
    try:
        address = re.search(r"http\S+", server.stderr.readline().decode())[0]
        time.sleep(1)
        for label, seconds in (("first", 1), *(("warm", seconds) for seconds in FETCHED_SECONDS)):
            start = time.perf_counter()
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}?seconds={seconds}") as reply:
                reply.read()
            yield at_most(f"{name}: wait past {seconds} s, {label}", 1000 * (time.perf_counter() - start - seconds), 1000, "ms")
        if name == "record":
            before = cpu_seconds(server.pid)
            time.sleep(3)
            yield at_most("record: share of a core between requests", (cpu_seconds(server.pid) - before) / 0.03, 0.1, "%")
    finally:
        process.kill(server)
        process.finish(server)


def serve():
    """`--serve`. Scrapers ask for a second less than their interval, so a reply may take that much longer"""
    yield from serving_rows("record", PERL)
    yield from serving_rows("profile", [WORKLOADS / "shapes.jl", "5000000,80,2,20,20"])


def merge():
    """`lapse report` on a directory with a recording of a second for each of many processes"""
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{rank}.pb.gz") for rank in range(2)]
        for file in files:
            run([*LAPSE, "record", "-o", file, "--", *PERL[:2], "alarm 1; $SIG{ALRM} = sub { exit }; " + PERL[2]])
        runs = []
        for count in FILE_COUNTS:
            directory = Path(scratch, str(count))
            directory.mkdir()
            for rank in range(count):
                (directory / f"{rank:04}.pb.gz").hardlink_to(files[rank % 2])
            runs.append(run([*LAPSE, "report", directory]))
            yield Row(f"{count} files", amount(1000 * runs[-1].seconds, "ms"), amount(runs[-1].megabytes, "MB"))
        yield at_most("growth of the time, to 1,000 files", runs[2].seconds / runs[1].seconds, MOST_GROWTH, "x")
        yield figure("a report for each of 1,000 processes", run([*LAPSE, "report", "--groupby=process", directory]).seconds, "s")

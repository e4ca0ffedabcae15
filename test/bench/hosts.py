"""Unmodified programs beside perf and gperftools. The second column is the peer that the row names."""

import bisect
import ctypes.util
import functools
import math
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from bench.measure import LAPSE, Row, amount, at_least, at_most, figure, run
from bench.overhead import median_and_error
from harness.native import WITHOUT_PERF, Stacks
from harness.process import BUILD, ROOT

ROUNDS = 15
STARTS = 100
# Any profiler's stack that has one of these has reached its root.
ROOT_FRAME = re.compile(r"__libc_start_main|start_thread|_dl_start|_dl_init|^_start|^clone3")
# A process that is exiting has no stack any more, for any profiler.
EXITING = "(exiting)"
SOURCE_LINE = re.compile(r":\d+\)$")
# Among fifty comparisons, a gap of this many standard errors comes by chance once in forty runs.
NOISE = 3.5


def programs(scratch):
    """Each runs for about half a second."""
    text = scratch / "text"
    text.write_bytes(b"".join(path.read_bytes() for path in sorted(ROOT.glob("runtime/**/*.[ch]"))) * 3)
    return {
        "perl": ["perl", "-e", 'my %h; $h{$_ % 5000} .= sprintf("%x", $_) for 1 .. 3e6; my @s = sort values %h'],
        "python3": [shutil.which("python3", path="/usr/bin") or "python3", "-c",
                    "import json\nfor i in range(150000): json.loads(json.dumps({'key': [i, str(i)]}))"],
        "sqlite3": ["sqlite3", ":memory:", "create table t as with recursive n(i) as (select 1 union all select i + 1 "
                    "from n where i < 600000) select i, i * 7919 % 10007 k from n; select count(*) from t group by k"],
        "xz": ["xz", "--threads=2", "--block-size=512KiB", "--stdout", text],
        "clang": ["clang", "-O2", "-D_GNU_SOURCE", f"-I{ROOT}", "-S", "-o-", ROOT / "runtime/vm/syntax/operations.c"],
    }


@dataclass
class Timing:
    program: float  # seconds
    afterwards: float  # from the program's end to the profiler's


def timed(profiler, command):
    stopwatch = 'start=${EPOCHREALTIME/,/.}; "$@" >/dev/null && echo $start ${EPOCHREALTIME/,/.}'
    start, end = map(float, run([*profiler, "bash", "-c", stopwatch, "-", *command]).output.split())
    return Timing(end - start, time.time() - end)


def timed_rounds(ways):
    """For each way, its timings. Every round runs them all, in an order of its own."""
    timings, order = [[] for _ in ways], random.Random(1)
    for _ in range(ROUNDS):
        for way in order.sample(range(len(ways)), len(ways)):
            timings[way].append(timed(*ways[way]))
    return timings


def perf_stacks(data):
    """The user part of each sample, innermost first, as an offset in a file, a name and the file."""
    text = run(["perf", "script", "-i", data, "--no-inline", "-F", "ip,sym,dso"]).output
    samples = (re.findall(r"(?m)^\s*(\w{1,15}) (.*) \((.*)\)$", block) for block in text.split("\n\n") if block.strip())
    return [[(int(offset, 16), name, file) for offset, name, file in frames] for frames in samples]


def rooted_percent(counts):
    """`counts` pairs the text of a stack with its count."""
    total = sum(count for _, count in counts)
    return 100 * sum(count for text, count in counts if ROOT_FRAME.search(text)) / total if total else 0


@functools.cache
def layout(file):
    """Where the file's functions start, and what turns an offset into an address."""
    text = run(["readelf", "--wide", "--segments", "--debug-dump=frames,no-follow-links", file]).output
    offset, address = re.search(r"LOAD +(\w+) (\w+) .* R E ", text).groups()
    return sorted(int(start, 16) for start in re.findall(r"FDE .* pc=(\w+)", text)), int(address, 16) - int(offset, 16)


def function_of(offset, name, file):
    """As Lapse calls it. perf has no name for a stripped function, and gives offsets in place of addresses."""
    if name != "[unknown]" or not Path(file).is_file():
        return plain_name(name)
    starts, shift = layout(file)
    return f"(function at {starts[bisect.bisect_right(starts, offset + shift) - 1]:#x})"


@functools.cache
def aliases():
    """The C library has several names for most functions, and each profiler picks its own."""
    library = re.search(r"/\S+/libc\.so\S*", Path("/proc/self/maps").read_text())[0]
    text = run(["readelf", "--wide", "--syms", "--process-links", library]).output
    symbols = re.findall(r"(\w+) +\d+ FUNC .* \d+ (\w+)", text)
    chosen = dict(symbols)
    return {name: chosen[address] for address, name in symbols}


def plain_name(name):
    name = name if name.startswith("(") else re.split(r"[@.]| ?\(", name)[0]
    return aliases().get(name, name)


def largest_gap(ours, theirs):
    """Among the top ten functions of either, the largest gap in share, in standard errors. perf does not
    tell inlined functions apart, so ours count for the nearest caller that it knows."""
    other = Counter(function_of(*stack[0]) for stack in theirs if stack)
    known, own = {function_of(*frame) for stack in theirs for frame in stack}, Counter()
    for stack, count in ours.items():
        with_lines = takewhile(lambda frame: SOURCE_LINE.search(frame), reversed(stack))
        own[next((name for name in map(plain_name, with_lines) if name in known), plain_name(stack[-1]))] += count
    sizes, gaps = (own.total(), other.total()), []
    for name, _ in own.most_common(10) + other.most_common(10):
        share = (own[name] + other[name]) / sum(sizes)
        error = math.sqrt(share * (1 - share) * (1 / sizes[0] + 1 / sizes[1]))
        gaps.append(abs(own[name] / sizes[0] - other[name] / sizes[1]) / error if error else 0)
    return max(gaps)


def beside(name, value, peer, unit, target, met):
    return Row(name, amount(value, unit), amount(peer, unit), target, "", met)


def times_less(name, value, peer, unit, factor):
    row = beside(name, value, peer, unit, f"{factor}x less", value * factor <= peer)
    row.result = f"{peer / value:.1f}x less"
    return row


def slowdown_row(label, plain, own, other, factor=1):
    """A difference of less than twice its standard error gets no verdict."""
    def percents(way):
        return [100 * (each.program - base.program) / base.program for each, base in zip(way, plain)]
    texts = ("{:.1f}±{:.1f}%".format(*median_and_error(percents(each))) for each in (own, other))
    excess, error = median_and_error([a - factor * b for a, b in zip(percents(own), percents(other))])
    return Row(f"  slowdown {label}", *texts, f"{factor}x", f"{excess:+.1f}±{error:.1f}",
               excess < 0 if abs(excess) > 2 * error else None)


def perf_record(scratch):
    return ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "1000", "--call-graph", "dwarf",
            "-o", scratch / "perf.data"]


def under_gperftools(command, scratch):
    return ["env", f"LD_PRELOAD={ctypes.util.find_library('profiler')}", f"CPUPROFILE={scratch / 'gperftools'}",
            "CPUPROFILE_FREQUENCY=250", *command]


def ways_to_run(command, scratch):
    """Alone, with Lapse, with Lapse's stops only, and with perf."""
    return (([], ["env", *command]), ([*LAPSE, "record", "--"], ["env", *command]),
            ([*WITHOUT_PERF, *LAPSE, "record", "--"], ["env", *command]), (perf_record(scratch), ["env", *command]))


def compare_stacks(name, command, scratch):
    """Without the stopwatch, across whose exec perf fails to unwind. Returns the seconds of the peers' reports."""
    data, saved, folded = (scratch / file for file in ("perf.data", "out.pb.gz", "out.folded"))
    run([*LAPSE, "record", "-o", saved, "--", *command])
    run([*perf_record(scratch), *command])
    run(under_gperftools(command, scratch))
    run([*LAPSE, "report", "--C", "-o", folded, saved])
    collapsed = run(["google-pprof", shutil.which(command[0]), scratch / "gperftools", "--collapsed"])
    (scratch / "peer.folded").write_text(collapsed.output)
    every, perfs = Stacks(folded).counts, perf_stacks(data)
    ours = Counter()
    for stack, count in every.items():
        if stack[0] != EXITING:
            ours[tuple(frame for frame in stack if frame != "[kernel]")] += count

    rooted, peer = (rooted_percent([(" ".join(stack), count) for stack, count in counts.items()])
                    for counts in (ours, Stacks(scratch / "peer.folded").counts))
    yield at_least(f"{name}: of all samples, reach their root", rooted, 99.5, "%")
    for peer_name, share in (("perf", rooted_percent([(str(stack), 1) for stack in perfs])), ("gperftools", peer)):
        yield beside(f"  beside {peer_name}", rooted, share, "%", "no fewer", rooted >= share)
    yield figure("  CPU time in exiting", 100 * (1 - ours.total() / every.total()), "%")
    yield at_most("  top ten's largest gap from perf", largest_gap(ours, perfs), NOISE, "sigma")
    yield times_less("  file, beside perf", saved.stat().st_size / 1e3, data.stat().st_size / 1e3, "kB", 50)
    return run(["perf", "report", "-i", data, "--stdio", "--no-inline"]).seconds, collapsed.seconds


def compare(name, command, scratch):
    perf_report, pprof_report = yield from compare_stacks(name, command, scratch)
    plain, lapse, stops, perf = timed_rounds(ways_to_run(command, scratch))
    own_ms, perf_ms = (1e3 * statistics.median(each.afterwards for each in way) for way in (lapse, perf))
    yield times_less("  end to report, beside perf", own_ms, perf_ms + 1e3 * perf_report, "ms", 20)
    yield times_less("  end to report, beside gperftools", own_ms, 1e3 * pprof_report, "ms", 2)
    yield slowdown_row("with perf allowed, beside perf", plain, lapse, perf, 1.15)
    yield slowdown_row("with stops alone, beside perf", plain, stops, perf, 2)


def fixed_costs(scratch):
    """What is too small to show in the time of a whole program."""
    ways = ways_to_run([BUILD / "bench" / "pauses"], scratch)
    rounds = [[run([*profiler, *command]).line("lost")["percent"] for profiler, command in ways] for _ in range(5)]
    lapse, stops, perf = (statistics.median(each[way] - each[0] for each in rounds) for way in range(1, 4))
    yield beside("pauses in a loop at 1 kHz, beside perf", lapse, perf, "%", "1.15x", lapse <= 1.15 * perf)
    yield beside("  with stops alone", stops, perf, "%", "2x", stops <= 2 * perf)
    starts = ["sh", "-c", "/bin/true;" * STARTS]
    plain, lapse, perf = timed_rounds([([], starts), ([*LAPSE, "record", "--"], starts),
                                       (perf_record(scratch), starts)])
    costs = ([1e6 * (each.program - base.program) / STARTS for each, base in zip(way, plain)] for way in (lapse, perf))
    yield Row("a fork and an exec, beside perf",
              *("{:.0f}±{:.0f} µs".format(*median_and_error(each)) for each in costs))


def record():
    """`lapse record` on Debian's programs; the second column is the peer (`make bench-peers` installs them)"""
    with tempfile.TemporaryDirectory() as directory:
        commands = programs(Path(directory))
        absent = [name for name in ("perf", "google-pprof", *commands) if not shutil.which(name)]
        if absent:
            yield Row(f"not run, for lack of {', '.join(absent)}", "")
            return
        yield from fixed_costs(Path(directory))
        for name, command in commands.items():
            yield from compare(name, command, Path(directory))

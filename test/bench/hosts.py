"""Unmodified programs beside perf and gperftools. The second column is the peer that the row names."""

import bisect
import ctypes.util
import math
import re
import shutil
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.measure import LAPSE, Row, amount, at_least, at_most, run
from harness.native import Stacks
from harness.process import ROOT

TRIES = 3
# Any profiler's stack that has one of these has reached its root.
ROOT_FRAME = re.compile(r"__libc_start_main|start_thread|_dl_start|_dl_init")
UNNAMED = re.compile(r"\(function at (0x\w+)\)")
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


def perf_stacks(data):
    """The user part of each sample, innermost first, as pairs of an offset and a name."""
    text = run(["perf", "script", "-i", data, "--no-inline", "-F", "ip,sym"]).output
    samples = ([line.split(None, 1) for line in block.splitlines() if line.strip()] for block in text.split("\n\n"))
    return [[(int(offset, 16), name) for offset, name in frames if len(offset) < 16] for frames in samples if frames]


def rooted_percent(counts):
    """`counts` pairs the text of a stack with its count."""
    total = sum(count for _, count in counts)
    return 100 * sum(count for text, count in counts if ROOT_FRAME.search(text)) / total if total else 0


def largest_gap(ours, theirs):
    """Among our top ten functions that perf can tell apart, the largest gap in share, in standard errors."""
    own = Counter()
    for stack, count in ours.counts.items():
        own[stack[-1] if UNNAMED.match(stack[-1]) else re.split(r" ?\(", stack[-1])[0]] += count
    starts = sorted(int(match[1], 16) for match in map(UNNAMED.match, own) if match)

    def name_of(offset, name):
        position = bisect.bisect_right(starts, offset) if name == "[unknown]" else 0
        return f"(function at {starts[position - 1]:#x})" if position else name.split("@")[0]
    other = Counter(name_of(*stack[0]) for stack in theirs if stack)
    sizes, gaps = (ours.through(), len(theirs)), []
    for name in [name for name, _ in own.most_common() if name in other][:10]:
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


def compare(name, command, scratch):
    data, sampled, saved, folded = (scratch / file for file in ("perf.data", "gperftools", "out.pb.gz", "out.folded"))
    preload = ["env", f"LD_PRELOAD={ctypes.util.find_library('profiler')}", f"CPUPROFILE={sampled}",
               "CPUPROFILE_FREQUENCY=250"]
    # gperftools cannot sample faster than the kernel's tick, so it is compared at 250 Hz.
    perf_record = ["perf", "record", "-q", "-N", "-e", "cpu-clock", "-F", "1000", "--call-graph", "dwarf", "-o", data]
    ways = (([], command), ([*LAPSE, "record", "--"], command), ([*LAPSE, "record", "--delay=0.004", "--"], command),
            (perf_record, command), ([], [*preload, *command]))
    rounds = [[timed(*way) for way in ways] for _ in range(TRIES)]
    plain, lapse, slow_lapse, perf, gperftools = (
        Timing(min(each.program for each in column), min(each.afterwards for each in column)) for column in zip(*rounds))
    # Stacks are compared without the stopwatch, across whose exec perf fails to unwind.
    run([*LAPSE, "record", "-o", saved, "--", *command])
    run([*perf_record, *command])
    run([*LAPSE, "report", "--C", "-o", folded, saved])
    pprof = ["google-pprof", shutil.which(command[0]), sampled]
    collapsed = run([*pprof, "--collapsed"])
    (scratch / "peer.folded").write_text(collapsed.output)
    ours, perfs = Stacks(folded), perf_stacks(data)

    rooted, peer = (rooted_percent([(" ".join(stack), count) for stack, count in stacks.counts.items()])
                    for stacks in (ours, Stacks(scratch / "peer.folded")))
    yield at_least(f"{name}: stacks that reach their root", rooted, 99.5, "%")
    for peer_name, share in (("perf", rooted_percent([(str(stack), 1) for stack in perfs])), ("gperftools", peer)):
        yield beside(f"  beside {peer_name}", rooted, share, "%", "no fewer", rooted >= share)
    yield at_most("  top ten's largest gap from perf", largest_gap(ours, perfs), NOISE, "sigma")
    perf_report = run(["perf", "report", "-i", data, "--stdio", "--no-inline"]).seconds
    yield times_less("  end to report, beside perf", 1e3 * lapse.afterwards, 1e3 * (perf.afterwards + perf_report), "ms", 5)
    yield times_less("  end to report, beside gperftools", 1e3 * lapse.afterwards, 1e3 * collapsed.seconds, "ms", 2)
    yield times_less("  file, beside perf", saved.stat().st_size / 1e3, data.stat().st_size / 1e3, "kB", 50)
    for label, own, other in (("1 kHz, beside perf", lapse, perf), ("250 Hz, beside gperftools", slow_lapse, gperftools)):
        own_percent, other_percent = (100 * (each.program / plain.program - 1) for each in (own, other))
        yield beside(f"  slowdown at {label}", own_percent, other_percent, "%", "no more", own_percent <= other_percent)


def record():
    """`lapse record` on Debian's programs; the second column is the peer (`make bench-peers` installs them)"""
    with tempfile.TemporaryDirectory() as directory:
        commands = programs(Path(directory))
        absent = [name for name in ("perf", "google-pprof", *commands) if not shutil.which(name)]
        if absent:
            yield Row(f"not run, for lack of {', '.join(absent)}", "")
            return
        for name, command in commands.items():
            yield from compare(name, command, Path(directory))

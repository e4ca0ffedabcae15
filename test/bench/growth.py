"""Each feature through each interface, at sizes 1, 10 and 100 along each axis.

A row has the axis along which its feature grows most, the time at each of the three sizes, and the growth from the
second to the third. Where Julia has the feature, another row has the size at which Lapse's lead is smallest.
"""

import tempfile
from pathlib import Path

from bench.measure import JULIA, LAPSE, WORKLOADS, Row, against_julia, amount, run
from harness.process import BUILD

AXES = ("samples", "depth", "threads", "stacks", "objects")
SCALES = (1, 10, 100)
# Ten times the job may cost twice as much for each part, since it leaves the caches.
MOST_GROWTH = 20
MADE_UP = (5000, 10, 4, 25, 10)
SAMPLED = (100, 8, 2, 2, 2)
# The program's own work is in these, so neither side can be far ahead.
WORK = "work_"

# The arguments of `lapse`, in a directory that has the files that features.c saved.
COMMANDS = {
    **{name: ["report", f"--format={name}", "run.pb.gz"] for name in ("tree", "flat", "summary", "source", "callers")},
    **{"save_" + ending.split(".")[0]: ["report", "run.pb.gz", "-o", f"copy.{ending}"]
       for ending in ("pb.gz", "folded", "speedscope.json", "html")},
    "load_folded": ["report", "run.folded"],
    "merge": ["report", "run.pb.gz", "run.pb.gz"],
    "diff": ["diff", "run.pb.gz", "run.pb.gz"],
}
MODES = {"profile_cpu": [], "profile_wall": ["--wall"], "profile_allocs": ["--allocs"]}


def shape(base, axis, scale):
    return ",".join(str(size * scale if name == axis else size) for name, size in zip(AXES, base))


def shapes(base):
    return list(dict.fromkeys(shape(base, axis, scale) for axis in AXES for scale in SCALES))


def read_times(output):
    """Milliseconds by feature and then by shape, from lines such as `5000,10,4,25,10 flat ms 0.2`."""
    times = {}
    for label, feature, _, milliseconds in map(str.split, output.splitlines()):
        times.setdefault(feature, {})[label] = float(milliseconds)
    return times


def growth_row(feature, base, times, julia):
    series = {axis: [times[shape(base, axis, scale)] for scale in SCALES] for axis in AXES}
    axis = max(AXES, key=lambda name: series[name][2] / series[name][1])
    small, middle, large = series[axis]
    return Row(f"{feature}, {axis}: {small:.3g} {middle:.3g}", amount(large, "ms"),
               amount(julia.get(shape(base, axis, SCALES[2])), "ms"), f"<= {MOST_GROWTH}x",
               amount(large / middle, "x"), large / middle <= MOST_GROWTH)


def lead_row(base, times, julia):
    places = {f"{axis} {scale}x": shape(base, axis, scale) for axis in AXES for scale in SCALES}
    place = min(places, key=lambda name: julia[places[name]] / times[places[name]])
    return against_julia(f"  least lead, at {place}", times[places[place]], julia[places[place]], "ms", better=2)


def rows(base, times, julia):
    for feature in times:
        yield growth_row(feature, base, times[feature], julia.get(feature, {}))
        if feature in julia and not feature.startswith(WORK):
            yield lead_row(base, times[feature], julia[feature])


def run_features(directory, label):
    return run([BUILD / "bench" / "features", BUILD / "test" / "debuginfo" / "generated.o", directory, label]).output


def library():
    """The C API, from 5,000 samples, 10 frames, 4 threads, 25 stacks, 10 objects; a tick is the sampler's CPU time"""
    with tempfile.TemporaryDirectory() as directory:
        yield from rows(MADE_UP, read_times("".join(run_features(directory, label) for label in shapes(MADE_UP))), {})


def command():
    """The command, from start to exit, on files of the same samples; and profiling the work of the section `module`"""
    times = {name: {} for name in COMMANDS}
    with tempfile.TemporaryDirectory() as directory:
        for label in shapes(MADE_UP):
            run_features(directory, label)
            for name, words in COMMANDS.items():
                times[name][label] = 1000 * run([*LAPSE, *(Path(directory, word) if "." in word else word
                                                           for word in words)]).seconds
    yield from rows(MADE_UP, times, {})
    for name, options in MODES.items():
        times = {label: 1000 * run([*LAPSE, "profile", *options, WORKLOADS / "shapes.jl", label]).seconds
                 for label in shapes(SAMPLED)}
        yield growth_row(name, SAMPLED, times, {})


def module():
    """The Profile module, from 100 real samples, 8 frames, 2 tasks, 2 stacks and 2 objects"""
    with tempfile.TemporaryDirectory() as directory:
        ours, julia = (read_times(run(["env", f"LAPSE_BENCH_FILES={directory}", *host, WORKLOADS / "features.jl",
                                       *shapes(SAMPLED)]).output) if host else {} for host in (LAPSE, JULIA))
    yield from rows(SAMPLED, ours, julia)

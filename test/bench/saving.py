"""How long saving, loading and viewing take."""

import random
import shutil
import tempfile

from bench.measure import LAPSE, Failure, Row, at_least, at_most, best, figure, run
from harness.process import BUILD, ROOT

SAMPLES = BUILD / "bench" / "samples"
SMALL, LARGE = 100_000, 1_000_000


def files():
    """Saving and loading a million samples, a quarter of them with distinct stacks"""
    with tempfile.TemporaryDirectory() as directory:
        for ending in ("pb.gz", "folded", "speedscope.json", "html"):
            small, large = (run([SAMPLES, count, f"{directory}/samples.{ending}"]) for count in (SMALL, LARGE))
            for step in ("save", "load") if ending in ("pb.gz", "folded") else ("save",):
                seconds = large.line(step)["seconds"]
                yield at_most(f"{step} .{ending}", seconds, 2, "s")
                yield at_most("  a sample's cost, against 100,000", seconds / small.line(step)["seconds"] / 10, 2, "x")


def perf_script_text(stacks):
    """A sample for each of so many stacks, which are about 20 frames deep among 5,000 functions."""
    choose = random.Random(1)
    frames = [f"\t{0x7f3a10000000 + 16 * i:16x} engine::module_{i // 40}::function_{i // 4}+0x{i % 4 * 16:x} (/opt/app/libengine.so)\n"
              for i in range(20_000)]
    return "".join(f"worker {i % 8} 100/{100 + i % 8} [003] {1000 + i / 1000:.6f}:    1000000 cpu-clock:u: \n"
                   + "".join(choose.choices(frames, k=choose.randint(10, 30))) + "\n" for i in range(stacks)).encode()


def imports():
    """`lapse report` on 1 GB and on 2 GB of `perf script` text with 20,000 distinct stacks"""
    stacks = 20_000
    text = perf_script_text(stacks)
    repeats = 10**9 // len(text) + 1
    with tempfile.NamedTemporaryFile() as file:
        for gigabytes in (1, 2):
            for _ in range(repeats):
                file.write(text)
            file.flush()
            result = run([*LAPSE, "report", file.name])
            if f"Total snapshots: {gigabytes * repeats * stacks}." not in result.output:
                raise Failure(f"samples were lost:\n{result.output}")
            yield at_least(f"reading {gigabytes} GB", file.tell() / 1e6 / result.seconds, 100, "MB/s")
            yield at_most("  most memory", result.megabytes, 200, "MB")


def viewers():
    """Against Go's pprof on a million samples; `make viewers` installs it"""
    with tempfile.TemporaryDirectory() as directory:
        if not shutil.which("go"):
            yield Row("not installed", "")
            return
        saved = f"{directory}/samples.pb.gz"
        run([SAMPLES, LARGE, saved])
        ours = best([*LAPSE, "report", "--format=flat", saved], 2).seconds
        yield figure("lapse report --format flat", ours, "s")
        yield at_least("  sooner than go tool pprof -top", run(["go", "tool", "pprof", "-top", saved]).seconds / ours, 2, "x")


def page():
    """The page for a million samples in Chromium, with 250,000 distinct stacks; `make viewers` installs what it needs"""
    with tempfile.TemporaryDirectory() as directory:
        if not (BUILD / "viewers" / "installed").exists():
            yield Row("not installed", "")
            return
        run([SAMPLES, LARGE, f"{directory}/samples.html"])
        for line in run(["node", ROOT / "test/formats/viewers/page_times.mjs", f"{directory}/samples.html"]).output.splitlines():
            action, milliseconds = line.rsplit(" ", 1)
            yield at_most(action, float(milliseconds), 2000 if action == "opening" else 100, "ms")

"""How long saving, loading and viewing take."""

import shutil
import tempfile

from bench.measure import LAPSE, Row, at_least, at_most, best, figure, run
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


def viewers():
    """Against Go's pprof on a million samples, and the page for 100,000; `make viewers` installs both"""
    with tempfile.TemporaryDirectory() as directory:
        if not shutil.which("go") or not (BUILD / "viewers" / "installed").exists():
            yield Row("not installed", "")
            return
        saved, page = f"{directory}/samples.pb.gz", f"{directory}/samples.html"
        run([SAMPLES, LARGE, saved])
        ours = best([*LAPSE, "report", "--format=flat", saved], 2).seconds
        yield figure("lapse report --format flat", ours, "s")
        yield at_least("  sooner than go tool pprof -top", run(["go", "tool", "pprof", "-top", saved]).seconds / ours, 2, "x")
        run([SAMPLES, SMALL, page])
        yield at_most("the page is drawn after", run(["node", ROOT / "test/formats/viewers/draw_time.mjs", page]).line("page")["ms"],
                      1000, "ms")

"""The speed of the reference runtime."""

from bench.measure import JULIA, WORKLOADS, Failure, against_julia, at_most, both, workload
from harness import process

# Arguments with which a program's own work, and not its compilation, is most of Lapse's time.
PROGRAM_SIZES = {
    "bytecode": 500_000, "calculator": 500_000, "clinic": 300_000, "compress": 500_000, "containers": 500_000,
    "dynamic": 6000, "graphs": 200_000, "json": 30_000, "ledger": 200_000, "life": 10_000, "nbody": 1_000_000,
    "numerics": 600, "puzzles": 12, "raytrace": 20, "wordcount": 100_000, "workers": 1_000_000,
    "circuit": 14, "clusters": 200_000, "fractal": 200_000, "network": 20_000, "options": 5000, "orbits": 1_000_000,
    "picture": 1200, "spectrum": 100_000, "warehouse": 1_000_000, "waves": 100_000,
}
THREADED_PROGRAMS = ("pipeline", "workers")


def start():
    """From start to exit with nothing to do"""
    lapse, julia = both("-e", "1", tries=10)
    yield against_julia("-e 1", 1000 * lapse.seconds, julia and 1000 * julia.seconds, "ms", better=3)


def kernel_rows(file, within):
    lapse, julia = both(WORKLOADS / file)
    for name in (line.split()[0] for line in lapse.output.splitlines()):
        if julia and julia.line(name)["answer"] != lapse.line(name)["answer"]:
            raise Failure(f"{name} gives another answer than in Julia")
        yield against_julia(name, lapse.line(name)["ms"], julia and julia.line(name)["ms"], "ms", within=within)


def numeric():
    """Type-stable numeric code, warm"""
    return kernel_rows("numeric.jl", 1.2)


def dynamic():
    """Strings, dictionaries, allocation and dynamic dispatch, warm"""
    return kernel_rows("dynamic.jl", 2)


def idiom():
    """Broadcasts, `@simd`, Float32 and Complex, warm"""
    return kernel_rows("idiom.jl", 1.2)


def arrays():
    """Small arrays, sums along a dimension, channels and copies of a dictionary, warm"""
    return kernel_rows("arrays.jl", 2)


def programs():
    """Whole programs, from start to exit"""
    for path in sorted(process.ROOT.glob("test/programs/*.jl")):
        size = [PROGRAM_SIZES[path.stem]] if path.stem in PROGRAM_SIZES else []
        lapse, julia = both(path, *size, julia=process.julia_command(2) if path.stem in THREADED_PROGRAMS else JULIA)
        if julia and julia.output != lapse.output:
            raise Failure(f"{path.name} prints something else than in Julia")
        name = " ".join(map(str, [path.name, *size]))
        yield against_julia(name, lapse.seconds, julia and julia.seconds, "s", within=1)


def redefine():
    """Memory while a method with a compiled caller is redefined"""
    result = workload("redefine.jl")
    growth = result.line("after 10000")["megabytes"] - result.line("after 2000")["megabytes"]
    yield at_most("growth from 2,000 to 10,000 times", growth, 5, "MB")

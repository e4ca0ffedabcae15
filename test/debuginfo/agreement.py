"""Compares the frames at random addresses with those that llvm-symbolizer and Go's addr2line give."""

import bisect
import json
import os
import random
import re
from collections import defaultdict, namedtuple

from harness.process import BUILD, run

LOOKUP = BUILD / "test" / "debuginfo" / "lookup"
GO = os.environ.get("GO", "go")
# LAPSE_ADDRESSES=10000 makes the comparisons longer.
COUNT = int(os.environ.get("LAPSE_ADDRESSES", 1000))
ADDED_BY_COMPILERS = re.compile(r"(?<!\.)(\.(cold|isra|part|constprop|lto_priv|localalias|llvm|_omp_fn|\d+)\b|@).*")

Frame = namedtuple("Frame", "function file line")
Symbol = namedtuple("Symbol", "start size name")


def output_of(*command, **options):
    outcome = run(command, seconds=300, **options)
    assert outcome.status == 0, f"{' '.join(map(str, command))} {outcome.ending()}:\n{outcome.errors}"
    return outcome.output


def functions_of(path):
    rows = re.findall(r"(?m)^(\w+) (\w+) [tTWi] (.*)$", output_of("nm", "--print-size", path))
    return [Symbol(int(start, 16), int(size, 16), name) for start, size, name in rows if int(size, 16)]


def random_addresses(functions, count=COUNT):
    """Every byte of code is as likely as any other."""
    chance = random.Random(1)
    chosen = chance.choices(functions, [function.size for function in functions], k=count)
    return [function.start + chance.randrange(function.size) for function in chosen]


def as_lines(addresses):
    return "".join(f"{address:#x}\n" for address in addresses)


def look_up(path, addresses, **options):
    chains = output_of(LOOKUP, path, text=as_lines(addresses), **options).split("\n\n")[:-1]
    assert len(chains) == len(addresses)
    rows = ([line.split("\t") for line in chain.splitlines()] for chain in chains)
    return [[Frame(function, file, int(line)) for function, file, line in chain] for chain in rows]


def llvm_frames(path, addresses):
    directory = output_of(os.environ.get("LLVM_CONFIG", "llvm-config"), "--bindir").strip()
    output = output_of(f"{directory}/llvm-symbolizer", "--no-demangle", "--output-style=JSON", f"--obj={path}",
                       text=as_lines(addresses))
    return [[Frame(frame["FunctionName"], frame["FileName"], frame["Line"]) for frame in json.loads(line)["Symbol"]]
            for line in output.splitlines()]


def demangled(symbols):
    symbols = list(set(symbols))
    plain = "".join(ADDED_BY_COMPILERS.sub("", symbol) + "\n" for symbol in symbols)
    names = output_of("c++filt", "--no-verbose", "--no-recurse-limit", text=plain).splitlines()
    return dict(zip(symbols, names))


def is_same_name(ours, symbol, theirs):
    """Where DWARF has no symbol, LLVM gives the bare name, and we add its scopes and parameters."""
    if symbol.startswith(("_Z", "_R")):
        return re.sub(r"\{\w+#\w+\}$", "", ours) == re.sub(r"(\{\{\w+\}\}|\{\w+#\w+\})$", "", theirs)
    bare = re.sub(r"^__\w+_MOD_|_$|^MAIN__$", "", theirs)
    return ours == theirs or symbol == "MAIN__" or bool(re.search(rf"(^|::){re.escape(bare)}($|\()", ours))


def llvm_disagreements(path, count=COUNT, symbols=None):
    """LLVM gives line 0 for an instruction that was merged from several lines, where we give a line nearby.
    Either may choose any of the symbols that start at one address."""
    functions = functions_of(symbols or path)
    addresses = random_addresses(functions, count)
    expected = llvm_frames(path, addresses)
    names = demangled([frame.function for chain in expected for frame in chain] + [each.name for each in functions])
    starts = sorted({function.start for function in functions})
    aliases = defaultdict(list)
    for function in functions:
        aliases[function.start].append(function.name)

    def agree(address, ours, theirs):
        symbols = [[frame.function] for frame in theirs]
        symbols[-1] += aliases[starts[bisect.bisect(starts, address) - 1]]
        return len(ours) == len(theirs) and all(
            any(is_same_name(mine.function, symbol, names[symbol]) for symbol in choices)
            and (not other.line or (mine.line, mine.file) == (other.line, os.path.normpath(other.file)))
            for mine, other, choices in zip(ours, theirs, symbols))

    assert sum(bool(chain[0].line) for chain in expected) > count // 2, "LLVM found few lines"
    return [(hex(address), ours, theirs) for address, ours, theirs in zip(addresses, look_up(path, addresses), expected)
            if not agree(address, ours, theirs)]


def go_disagreements(path, stripped, count=COUNT):
    """Go's tool gives the innermost line and the outermost function."""
    addresses = random_addresses(functions_of(path), count)
    lines = output_of(GO, "tool", "addr2line", path, text=as_lines(addresses)).splitlines()
    return [(hex(address), ours, function, place)
            for address, ours, function, place in zip(addresses, look_up(stripped, addresses), lines[::2], lines[1::2])
            if not place.endswith((":-1", ":0")) and (ours[-1].function, f"{ours[0].file}:{ours[0].line}") != (function, place)]

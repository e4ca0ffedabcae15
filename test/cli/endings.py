"""Ends programs at random moments while their other tasks are busy. A seed fixes the program and its delay."""

import argparse
import random
import re
import signal
import sys
import tempfile
import time
from pathlib import Path

from harness.process import BUILD, LAPSE, MODES, Pool, finish, run, start_piped

LIBRARY = f"{BUILD}/test/cli/exiting.so"
OWN_STATUS, RIVAL_STATUS = 3, 4

# Each numbered line is in a stream's buffer before it is counted, so all that were counted must arrive.
PRELUDE = f"""
const LIBRARY = "{LIBRARY}"
ccall((:start, LIBRARY), Cvoid, (Cstring,), "notes")
const counted = Ref(0)
const numbers = open("numbers", "w")
mktempdir("temporary")
function write_numbers()
    for i in 1:typemax(Int)
        println(numbers, i)
        counted[] = i
    end
end
background(work) = Threads.@spawn try work() catch e; println(stderr, "FATAL: a task raised ", e) end
function last_words()
    ccall(:puts, Cint, (Cstring,), "from C")
    print(open("counted", "w"), counted[])
end
"""

ACTIVITIES = {
    "compiling": 'for i in 1:10^6; include_string(Main, "let s = 0; for j in 1:30000; s += j % $i; end; end"); end',
    "loading LLVM": "while true; sum(rand(1000)); end",
    "looking up names": "while true; stacktrace(); end",
    "collecting": "while true; [string(i) for i in 1:100]; GC.gc(); end",
    "writing a file": "write_numbers()",
    "printing": 'for i in 1:10^6; println("line ", i); i % 50 == 0 && sleep(0.001); end',
    "holding a stream's lock": 'lock(open("held", "w")); sleep(1000)',
    "making short ccalls": "while true; ccall((:use_state, LIBRARY), Cvoid, (Int,), 10000); end",
    "busy in a ccall": "ccall((:use_state, LIBRARY), Cvoid, (Int,), -1)",
    "asleep in a ccall": "ccall(:sleep, Cint, (Cint,), 1000)",
    "loading libraries": 'while true; dlclose(dlopen("libcrypt.so.1")); end',
    "saving profiles": 'while true; Profile.save("own.pb.gz"); end',
    "starting tasks": "while true; wait(Threads.@spawn 1 + 1); end",
    "exiting": f"sleep(DELAY); exit({RIVAL_STATUS})",
}

# The code and the status. In the REPL, neither an error nor Ctrl-C ends the process.
ENDINGS = {
    "exit": (f"exit({OWN_STATUS})", OWN_STATUS),
    "exit in a task": (f"wait(Threads.@spawn exit({OWN_STATUS}))", OWN_STATUS),
    "C's exit": (f"ccall((:leave, LIBRARY), Cvoid, (Cint,), {OWN_STATUS})", OWN_STATUS),
    "the end": ("nothing", 0),
    "an error": ('error("planned")', 1),
    "Ctrl-C": ("ccall(:kill, Cint, (Cint, Cint), ccall(:getpid, Cint, ()), 2); sleep(1000)", -signal.SIGINT),
    "Ctrl-C during exit": (f"Threads.@spawn (sleep(DELAY / 4); ccall(:kill, Cint, (Cint, Cint), "
                           f"ccall(:getpid, Cint, ()), 2)); exit({OWN_STATUS})", OWN_STATUS),
}


class Trial:
    def __init__(self, seed):
        choose = random.Random(seed)
        self.way = choose.choice(("file", "-e", "REPL", "profile"))
        self.mode = choose.choice(MODES + ("auto",) * 3)
        self.activities = choose.sample(sorted(ACTIVITIES), choose.randint(1, 3))
        self.ending = choose.choice(sorted(ENDINGS))
        self.delay = 0.08 * choose.random() ** 2

    def __str__(self):
        return f"{self.way}, --compile={self.mode}, {self.ending} after {self.delay:.4f} s, {' and '.join(self.activities)}"

    def code(self):
        ending = ENDINGS[self.ending][0]
        if self.way == "REPL" and self.ending == "Ctrl-C":
            ending = f"try; {ending}; catch; end"
        tasks = "".join(f"background(() -> begin {ACTIVITIES[name]} end);\n" for name in self.activities)
        return f"using Libdl, Profile\nconst DELAY = {self.delay}\n{PRELUDE}{tasks}sleep(DELAY); last_words(); {ending};\n"

    def statuses(self):
        status = ENDINGS[self.ending][1]
        allowed = {0 if self.way == "REPL" and self.ending in ("an error", "Ctrl-C") else status}
        if self.ending == "Ctrl-C during exit":
            allowed.add(0 if self.way == "REPL" else -signal.SIGINT)
        return allowed | ({RIVAL_STATUS} if "exiting" in self.activities else set())

    def run(self, directory):
        (directory / "app.jl").write_text(self.code())
        (directory / "temporary").mkdir()
        mode = f"--compile={self.mode}"
        words = {"file": [mode, "app.jl"], "-e": [mode, "-e", self.code()], "REPL": [mode],
                 "profile": ["profile", mode, "-o", "run.pb.gz", "app.jl"]}[self.way]
        return finish(start_piped([LAPSE, *words], directory=directory), text=self.code() if self.way == "REPL" else "")

    def faults(self, outcome, directory):
        def read(name):
            return (directory / name).read_text() if (directory / name).exists() else ""

        if outcome.timed_out or outcome.status not in self.statuses() or re.search("(?m)^FATAL", outcome.errors):
            yield outcome.ending()
            return
        numbers = read("numbers")
        if not is_counting(numbers.splitlines()) or numbers[-1:] not in ("", "\n"):
            yield "the file has lines that are missing, cut or repeated"
        if not is_counting(re.findall(r"line (\d+)\n", outcome.output)):
            yield "standard output has lines that are missing or repeated"
        if outcome.status != RIVAL_STATUS:
            if not read("counted") or numbers.count("\n") < int(read("counted")):
                yield "buffered output was lost"
            if outcome.output.count("from C\n") != 1:
                yield "C's stdout was lost or repeated"
        if outcome.status == 1 and not re.search(r"ERROR: .*planned\nStacktrace:\n", outcome.errors):
            yield "the error was not reported"
        if outcome.status >= 0 and read("notes") != "started\nfinished\n":
            yield "the library's exit handler did not run once, or its file was not flushed"
        if outcome.status >= 0 and any((directory / "temporary").iterdir()):
            yield "a temporary directory was left"
        if outcome.status >= 0 and any(directory.glob(".*")):
            yield "a half-written profile was left"
        if self.way == "profile":
            if len(re.findall("Total snapshots|no samples", outcome.errors)) != 1 or "Saved to" not in outcome.errors:
                yield "the report did not come once and whole"
            if run([LAPSE, "report", directory / "run.pb.gz"]).status != 0:
                yield "the saved profile cannot be read"


def is_counting(lines):
    return lines == [str(number) for number in range(1, len(lines) + 1)]


def failure(seed):
    """What went wrong in the seed's trial, or None."""
    trial = Trial(seed)
    with tempfile.TemporaryDirectory(prefix="lapse-test-") as name:
        outcome = trial.run(Path(name))
        faults = "; ".join(trial.faults(outcome, Path(name)))
    return f"seed {seed} ({trial}): {faults}\n{outcome.errors[-2000:]}" if faults else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first run's")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    start, failed = time.monotonic(), 0
    with Pool(options.jobs) as pool:
        for text in filter(None, pool.map(failure, range(options.seed, options.seed + options.runs))):
            print(text, flush=True)
            failed += 1
    print(f"{options.runs - failed} passed, {failed} failed, in {time.monotonic() - start:.0f} s")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())

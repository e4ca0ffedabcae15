"""Running Lapse and Julia under a time limit."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LAPSE_BUILD", ROOT / "build"))
LAPSE = str(BUILD / "bin" / "lapse")
HAS_LLVM = os.environ.get("LAPSE_USE_LLVM", "1") == "1"
MODES = ("no", "auto", "all") if HAS_LLVM else ("auto",)
# A make that a test starts is no part of the one that runs the tests, and no test asks a real server for debug data.
NOT_INHERITED = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "DEBUGINFOD_URLS")

# Multiplies every time limit, for slow builds.
patience = 1.0
started = []

# A shell's background job ignores these, and so would all that it starts. A handler ends at exec.
for ignored in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP) if os.name == "posix" else ():
    if signal.getsignal(ignored) == signal.SIG_IGN:
        signal.signal(ignored, lambda *_: None)


@dataclass
class Outcome:
    status: int  # negative for a signal
    output: str
    errors: str
    timed_out: bool

    def ending(self):
        if self.timed_out:
            return "ran out of time"
        if self.status < 0:
            return f"died of {signal.Signals(-self.status).name}"
        return f"exited with status {self.status}"


def julia_command(threads=1):
    """The command that runs Julia, or None if JULIA and PATH lead to none."""
    program = shutil.which(os.environ.get("JULIA", "julia"))
    return program and [program, "--startup-file=no", f"--threads={threads},0"]


def require_julia():
    return julia_command() or sys.exit("Julia was not found: put it on PATH, or give its path as JULIA=...")


def decode(data):
    return data.decode(errors="backslashreplace")


def start(command, *, directory=ROOT, environment=None, **streams):
    """Starts the command in a process group of its own, for `kill` to end."""
    inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
    process = subprocess.Popen([str(word) for word in command], cwd=directory, start_new_session=True,
                               env={**inherited, **(environment or {})}, **streams)
    started.append(process)
    return process


def kill(process):
    try:
        os.killpg(process.pid, signal.SIGKILL)
    except ProcessLookupError:
        pass


class Pool(ThreadPoolExecutor):
    """Ctrl-C does not reach other process groups, so leaving the pool kills what is still running."""

    def __exit__(self, *exception):
        self.shutdown(wait=False, cancel_futures=True)
        for process in started:
            if process.returncode is None:
                kill(process)


def start_piped(command, **options):
    return start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def finish(process, *, text=b"", seconds=60):
    """Gives a piped process its input and waits for its end. Past the limit, kills it and its children."""
    timed_out = False
    try:
        output, errors = process.communicate(text.encode() if isinstance(text, str) else text,
                                             timeout=seconds * patience)
    except subprocess.TimeoutExpired:
        timed_out = True
        kill(process)
        output, errors = process.communicate()
    return Outcome(process.returncode, decode(output), decode(errors), timed_out)


def run(command, *, text=b"", seconds=60, **options):
    return finish(start_piped(command, **options), text=text, seconds=seconds)

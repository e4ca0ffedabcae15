"""Runs the Windows build under Wine: liblapse's test host, the script tests, and the Profile module."""

import os
import subprocess
import sys
import tempfile
from functools import partial

import run as runner
from harness import process
from platforms import portable

BUILD = process.BUILD / "windows"
# Debian's Wine looks for its server under TMPDIR, and the runner gives each script a TMPDIR of its own. With it,
# every script would start another server and boot Wine again, in a prefix that the other servers are using.
WITHOUT_TMPDIR = ["env", "-u", "TMPDIR"]
WINE = [*WITHOUT_TMPDIR, "/usr/lib/wine/wine64"]
SERVER = [*WITHOUT_TMPDIR, "/usr/lib/wine/wineserver64"]
LAPSE = [*WINE, BUILD / "bin" / "lapse.exe"]

PROFILED = """
using Profile
function größe(n::Int)
    total = 0.0
    for i in 1:n
        total += sqrt(i)
    end
    return total
end
start = time()
@profile while time() < start + 1; größe(100_000); end
Profile.print()
Profile.save("{path}");
"""


def run_host():
    outcome = process.run([*WINE, BUILD / "test" / "host.exe", BUILD / "test" / "plugin.dll"], seconds=1200)
    print(outcome.output, end="")
    return runner.Result(failed=1, detail=outcome.ending() + outcome.errors) if outcome.status else runner.Result(passed=1)


def windows_path(path):
    return "Z:" + path.replace("/", "\\")


def profile_and_report(from_file):
    """Linux's lapse opens what lapse.exe saved, under a Windows path that is not ASCII."""
    with tempfile.TemporaryDirectory() as scratch:
        saved, program = f"{scratch}/größe.pb.gz", f"{scratch}/app.jl"
        text = PROFILED.format(path=windows_path(saved).replace("\\", "\\\\"))
        with open(program, "w", newline="\r\n") as file:
            file.write(text)
        printed = process.run([*LAPSE, windows_path(program)]) if from_file else process.run(LAPSE, text=text)
        reported = process.run([process.LAPSE, "report", saved])
    faults = [f"{outcome.ending()}\n{outcome.output}{outcome.errors}" for outcome in (printed, reported)
              if outcome.status or outcome.errors or "größe" not in outcome.output]
    return runner.Result(failed=1, detail="\n".join(faults)) if faults else runner.Result(passed=1)


def check_loader_callback():
    """Microsoft forbids the callback of LdrRegisterDllNotification to call any other module."""
    objects = [BUILD / "obj/runtime/process" / name for name in ("images-callback-win.o", "images-announced.o")]
    used, defined = (set(process.run(["x86_64-w64-mingw32-nm", "--just-symbols", which, *objects]).output.split())
                     for which in ("--undefined-only", "--defined-only"))
    if "images_note_unloaded" in used and used <= defined:
        return runner.Result(passed=1)
    return runner.Result(failed=1, detail=f"the callback uses {sorted(used)}")


def cases():
    yield runner.Case("the loader's callback", check_loader_callback)
    yield runner.Case("Profile from a file", partial(profile_and_report, True))
    yield runner.Case("Profile from the REPL", partial(profile_and_report, False))
    yield from portable.script_cases(LAPSE)


def main():
    os.environ.update(WINEPREFIX=str(BUILD / "wine"), WINEDEBUG="-all", LC_ALL="C.UTF-8",
                      WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=")
    (BUILD / "wine").mkdir(exist_ok=True)
    # The server and Wine's services stay for all the tests, and must not hold the first test's pipes.
    quietly = partial(subprocess.run, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    # The server stands in for Windows' kernel, which never waits for a CPU. If it did, a suspension would land
    # at Linux's next tick, in step with periodic work.
    promptly = ["chrt", "--fifo", "1"]
    quietly([*(promptly if quietly([*promptly, "true"]).returncode == 0 else []), *SERVER, "--persistent"])
    try:
        quietly([*WINE, "wineboot"], timeout=600, check=True)
        options = runner.parse_options()
        # The host runs first and alone, since it measures shares.
        host = run_host() if not options.only or "host" in options.only else runner.Result()
        all_cases = [runner.Case("host", lambda: host), *cases()]
        return portable.run_cases(all_cases, options, "Windows under Wine")
    finally:
        quietly([*SERVER, "--kill"])


if __name__ == "__main__":
    sys.exit(main())

"""For tests of programs that load the library but were not built with it."""

import unittest
from collections import Counter

from harness.process import BUILD

# What `make install` staged for the tests.
STAGE = BUILD / "test" / "install" / "stage"
PREFIX = STAGE / "opt" / "lapse"
SETTINGS = BUILD / "settings"
unless_sanitized = unittest.skipIf(SETTINGS.exists() and "-fsanitize" in SETTINGS.read_text(),
                                   "a sanitized library loads only into a sanitized program")
# Runs the rest of a command line with perf_event_open refused, as in a container.
WITHOUT_PERF = [BUILD / "test" / "record" / "without-perf"]


def staged_environment(directory):
    """For building and running hosts in the directory. pkg-config cannot give a root whose path has a space."""
    stage = directory / "stage"
    if not stage.exists():
        stage.symlink_to(STAGE)
    libraries = stage / PREFIX.relative_to(STAGE) / "lib"
    return {"PKG_CONFIG_SYSROOT_DIR": str(stage), "PKG_CONFIG_PATH": str(libraries / "pkgconfig"),
            "LD_LIBRARY_PATH": str(libraries)}


class Stacks:
    """The collapsed stacks in a file. With the default interval a count is a millisecond."""

    def __init__(self, path):
        self.counts = Counter()
        for line in path.read_text().splitlines():
            stack, count = line.rsplit(" ", 1)
            self.counts[tuple(stack.split(";"))] += int(count)

    def through(self, *starts):
        """The count of the stacks that have frames with these starts, in this order from the root."""
        def passes(stack):
            frames = iter(stack)
            return all(any(frame.startswith(start) for frame in frames) for start in starts)
        return sum(count for stack, count in self.counts.items() if passes(stack))

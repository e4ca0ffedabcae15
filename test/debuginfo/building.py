"""Builds the programs in programs/, and reads their names and stacks."""

import os
import shlex

from debuginfo.agreement import functions_of, look_up, output_of, random_addresses
from debuginfo.damage import count_changes
from harness.case import ScratchCase
from harness.native import Stacks
from harness.process import LAPSE, ROOT

PROGRAMS = ROOT / "test" / "debuginfo" / "programs"
CC, CXX = shlex.split(os.environ.get("CC", "cc")), shlex.split(os.environ.get("CXX", "c++"))


class Building(ScratchCase):
    maxDiff = 4000

    def tool(self, *command, **options):
        """A compiler's cache could give an object that names another directory."""
        return output_of(*command, **{"directory": self.scratch, "environment": {"CCACHE_DISABLE": "1"}, **options})

    def build(self, source, *flags, compiler=CC, name="program"):
        """The source is given by a relative path, which the debug data must make whole."""
        self.tool(*compiler, "-O2", "-g", os.path.relpath(PROGRAMS / source, self.scratch), *flags, "-o", name)
        return self.scratch / name

    def addresses_in(self, path, name):
        function = next(each for each in functions_of(path) if each.name == name or each.name.startswith(name + "."))
        return range(function.start, function.start + function.size)

    def names_in(self, path, start=""):
        """Those of the functions whose symbols have `start` in them, and of what is inlined there."""
        addresses = random_addresses([each for each in functions_of(path) if start in each.name], 3000)
        return {frame.function for chain in look_up(path, addresses) for frame in chain}

    def record(self, *command, launcher=(), options=(), **settings):
        self.tool(*launcher, LAPSE, "record", "--C", *options, "-o", "out.folded", "--", *command, **settings)
        return Stacks(self.scratch / "out.folded")

    def assert_whole(self, stacks, *chain, least=50):
        """Nearly every stack that has the last of these frames has the others too."""
        self.assertGreater(stacks.through(chain[-1]), least, stacks.counts)
        self.assertGreater(stacks.through(*chain), 0.9 * stacks.through(chain[-1]), stacks.counts)

    def assert_survives_damage(self, program, addresses, sections, path=None):
        self.assertGreater(count_changes(program, addresses, path or program, sections), 0)

"""A base for tests of the Lua module, on the system's own lua5.4."""

import shutil
import unittest

from harness.case import ScratchCase
from harness.native import Stacks, unless_sanitized
from harness.process import BUILD, run

MODULES = BUILD / "lib" / "lua" / "5.4"
FINDS_MODULES = {"LUA_CPATH_5_4": f"{MODULES}/?.so;{BUILD}/test/lua/?.so"}
SPIN = "local function spin(seconds) local stop = os.clock() + seconds while os.clock() < stop do end end\n"


@unless_sanitized
@unittest.skipUnless(shutil.which("lua5.4") and (MODULES / "lapse.so").exists(), "needs Lua 5.4 and its headers")
class LuaCase(ScratchCase):
    def lua(self, *arguments, launcher=(), directory=None, **environment):
        return run([*launcher, "lua5.4", *arguments], directory=directory or self.scratch,
                   environment={**FINDS_MODULES, **environment})

    def script(self, text, *options, **keywords):
        return self.lua(*options, self.program(SPIN + text, "app.lua").name, **keywords)

    def stacks(self, text, module="lapse.auto", **keywords):
        """The script's first line is line 2."""
        outcome = self.script(text, "-l", "host", "-l", module, LAPSE_OUTPUT="out.folded", **keywords)
        self.assertEqual((outcome.status, outcome.output), (0, ""), outcome.errors)
        return Stacks(self.scratch / "out.folded")

"""What the build says and does when something is missing. Stand-ins take the place of the installers."""

import os

from harness.case import ScratchCase
from harness.process import run


class Build(ScratchCase):
    def stand_in(self, name, script):
        path = self.program(f"#!/bin/sh\n{script}\n", f"bin/{name}")
        path.chmod(0o755)
        return path

    def setUp(self):
        super().setUp()
        self.log = self.program("", "log")
        self.stand_in("apt-get", f'echo "apt-get $*" >>"{self.log}"')
        self.stand_in("sudo", f'printf "sudo " >>"{self.log}"; exec "$@"')

    def make(self, *arguments):
        return run(["make", f"BUILD={self.scratch}/build", "USE_LLVM=1", *arguments],
                   environment={"PATH": f"{self.scratch}/bin:{os.environ['PATH']}"})

    def test_plain_make_names_what_is_missing_and_installs_nothing(self):
        outcome = self.make("LLVM_CONFIG=/absent/llvm-config-19")
        self.assert_fails(outcome, "apt-get install llvm-19-dev", "USE_LLVM=0", status=2)
        self.assertEqual((outcome.output, self.log.read_text()), ("", ""))

    def test_an_unsupported_llvm_stops_the_build(self):
        for version in ("15.0.7", "23.0.0git"):
            config = self.stand_in("llvm-config", f"echo {version}")
            outcome = self.make(f"LLVM_CONFIG={config}")
            self.assert_fails(outcome, f"LLVM {version}", "not supported", "16 to 22", status=2)
            self.assertEqual(outcome.output, "")

    def test_demo_installs_what_the_lua_module_needs(self):
        self.program("#error absent\n", "include/lua5.4/lua.h")
        outcome = self.make("demo", f"CPPFLAGS=-I{self.scratch}/include")
        self.assertRegex(self.log.read_text(), r"apt-get .*install .*liblua5.4-dev")
        self.assert_fails(outcome, "lua5.4/lua.h", status=2)

    def test_demo_says_what_it_installs_and_uses_sudo_unless_root(self):
        for user, prefix in ((0, ""), (1000, "sudo ")):
            self.log.write_text("")
            self.stand_in("id", f"echo {user}")
            outcome = self.make("demo", "LLVM_CONFIG=/absent/llvm-config-19")
            self.assertEqual(outcome.output, f"Installing missing packages with {prefix}apt-get: llvm-19-dev\n")
            self.assertRegex(self.log.read_text(), rf"\A{prefix}apt-get .*update\n{prefix}apt-get .*install .*llvm-19-dev\n\Z")
            # The stand-in installed nothing, which must not go unnoticed.
            self.assert_fails(outcome, "llvm-19-dev", status=2)

"""Installs the last commit in each way that the manual gives, each time on a new Debian system."""

import tempfile
import unittest
from pathlib import Path

from fresh.system import System, on_host
from harness.pages import find_pages, read_blocks
from harness.process import ROOT
from package.installed import FRAMES, PROGRAM

APT_INSTALL = "sudo apt-get -qq update; sudo apt-get -qq install --no-install-recommends >/dev/null"


class Fresh(unittest.TestCase):
    """The tests run in order of name, and the later ones install what the first one built."""

    @classmethod
    def setUpClass(cls):
        # /tmp is often in memory, or mounted so that sudo does not work.
        directory = tempfile.TemporaryDirectory(prefix="lapse-fresh-", dir="/var/tmp")
        cls.addClassCleanup(directory.cleanup)
        cls.scratch = Path(directory.name)
        cls.pristine = System(cls.scratch / "pristine")
        cls.addClassCleanup(cls.pristine.remove)
        cls.pristine.bootstrap()
        cls.pristine.receive(PROGRAM)

    def setUp(self):
        self.system = self.pristine.copy(self.scratch / "system")
        self.addCleanup(self.system.remove)

    def built(self, pattern, directory=None):
        (path,) = (directory or self.scratch).glob(pattern)
        return path

    def assert_profiles(self):
        frames = self.system.output_of(f"lapse {PROGRAM.name}")
        for frame in FRAMES:
            self.assertRegex(frames, frame)
        self.assertRegex(self.system.output_of(f"lapse profile {PROGRAM.name} 2>&1"), r"\(inlined\.jl:\d+\) takes")
        self.assertIn("Total snapshots", self.system.output_of("lapse record -- perl -e '1 for 1..9e6' 2>&1"))

    def test_1_from_a_clone(self):
        on_host("git", "clone", "--quiet", "--bare", ROOT, self.scratch / "lapse.git")
        self.system.receive(self.scratch / "lapse.git")
        self.system.run("git clone --quiet file://$HOME/lapse.git")
        for block in (block for page in find_pages() for block in read_blocks(page) if block.label == "sh fresh"):
            print(f"\n{block}\n{block.text}", flush=True)
            with self.subTest(block=str(block)):
                self.system.run(f"cd lapse\n{block.text}")
        for pattern in ("lapse-*.tar.gz", "lapse_*.deb"):
            on_host("cp", self.built(pattern, self.system.home / "lapse" / "build"), self.scratch)
        self.system.run("sudo dpkg --purge lapse; sudo make -C lapse install; rm -r lapse; rm -rf lapse.git")
        self.assert_profiles()

    def test_2_from_the_archive_without_git(self):
        self.system.receive(self.built("lapse-*.tar.gz"))
        self.system.run("sudo dpkg --purge git; mkdir lapse; cd lapse; tar -xf ../lapse-*.tar.gz --strip-components=1\n"
                        "make -s deb; sudo make install; mv build/*.deb ..; cd ..; rm -r lapse")
        self.assert_profiles()
        on_host("cmp", self.built("lapse_*.deb"), self.built("lapse_*.deb", self.system.home))

    def test_3_from_the_package(self):
        self.system.receive(self.built("lapse_*.deb"))
        self.system.run(f"{APT_INSTALL} ./lapse_*.deb")
        self.assert_profiles()
        self.system.run(f"{APT_INSTALL} lua5.4 lintian; man -w lapse; lintian --fail-on error,warning lapse_*.deb")
        self.assertRegex(self.system.output_of("echo 'for i = 1, 3e7 do end' >loop.lua; lua5.4 -l lapse.auto loop.lua 2>&1"),
                         r"loop\.lua:1\) takes")
        self.system.run("sudo dpkg --purge lapse; test -z \"$(find /usr -name '*lapse*' ! -name '*[a-z]lapse*')\"")


if __name__ == "__main__":
    unittest.main(verbosity=2)

"""The source archive and the Debian package. `make test-fresh` installs them on a new system."""

import re
import shutil
import tarfile
import unittest

from harness.case import ScratchCase
from harness.native import PREFIX, unless_sanitized
from harness.process import BUILD, HAS_LLVM, ROOT, run
from package.installed import FRAMES, PROGRAM


class Packaging(ScratchCase):
    def output_of(self, *command, directory=ROOT, **environment):
        outcome = run(command, directory=directory, environment=environment, seconds=120)
        self.assertEqual(outcome.status, 0, outcome.errors)
        return outcome.output


@unittest.skipUnless((ROOT / ".git").exists(), "needs a git checkout")
class Archive(Packaging):
    def make_archive(self, name, **environment):
        return self.output_of("make", "dist", f"BUILD={self.scratch}/{name}", **environment).strip()

    def test_it_is_the_same_each_time(self):
        first, second = self.make_archive("first"), self.make_archive("second", TZ="UTC-9", LC_ALL="C")
        self.output_of("cmp", first, second)
        with tarfile.open(first) as archive:
            commit_time = int(self.output_of("git", "log", "-1", "--format=%ct"))
            self.assertEqual({(entry.mtime, entry.uid, entry.mode & 0o022) for entry in archive if not entry.issym()},
                             {(commit_time, 0, 0)})

    def test_it_has_all_that_the_build_and_the_tests_ask_for(self):
        self.output_of("tar", "-xf", self.make_archive("build"), "--strip-components=1", directory=self.scratch)
        plan = self.output_of("make", "--dry-run", "BUILD=build", "all", "test-c", directory=self.scratch)
        self.assertIn("-o build/bin/lapse", plan)
        self.assertNotRegex(plan, r"(?m)^git |\(git ")


@unless_sanitized
@unittest.skipUnless(HAS_LLVM, "needs LLVM")
class Installed(Packaging):
    def test_it_has_lines_and_inlined_frames_wherever_it_is_moved(self):
        moved = shutil.copytree(PREFIX, self.scratch / "moved", symlinks=True)
        output = self.output_of("env", "-i", moved / "bin" / "lapse", PROGRAM, directory="/")
        for frame in FRAMES:
            self.assertRegex(output, frame)

    def test_it_never_looks_in_the_build_directory(self):
        for path in PREFIX.rglob("*"):
            self.assertFalse(path.is_file() and bytes(BUILD / "lib") in path.read_bytes(), path)

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_package_has_the_files_and_names_its_libraries(self):
        shutil.copytree(PREFIX, self.scratch / "stage" / "usr", symlinks=True)
        package = self.output_of("sh", "scripts/package.sh", "1.2.3", self.scratch / "stage", self.scratch,
                                 SOURCE_DATE_EPOCH="1000000000", DPKG_DEB_COMPRESSOR_TYPE="none").strip()
        files = set(re.findall(r"(?m)^[-l].* root/root .*? \./usr/(\S+)", self.output_of("dpkg-deb", "-c", package)))
        installed = {str(path.relative_to(PREFIX)) for path in PREFIX.rglob("*") if not path.is_dir()}
        self.assertEqual(installed - files, {"share/man/man1/lapse.1"})
        self.assertLess({"share/man/man1/lapse.1.gz", "share/doc/lapse/copyright", "share/doc/lapse/README.md",
                         "share/doc/lapse/docs/examples/orders.jl"}, files)
        depends = self.output_of("dpkg-deb", "--field", package, "Depends")
        for name in ("libc6", "libedit", "libelf", "libgc", "libisal", "libjansson", "libllvm", "libutf8proc", "zlib"):
            self.assertIn(name, depends)

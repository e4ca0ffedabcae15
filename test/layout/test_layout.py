"""Dependencies point one way between all folders, and the hosts use liblapse as any other runtime would."""

import re
import unittest
from pathlib import PurePosixPath

from harness.process import BUILD, ROOT, run

# Every folder of the product, from the lowest up. A folder may use only itself and those on earlier lines.
LIBRARY = (
    "runtime/api",
    "runtime/platform/win/sys",
    "runtime/platform/darwin runtime/platform/win",
    "runtime/support",
    "runtime/process",
    "runtime/objects",
    "runtime/unwind",
    "runtime/store",
    "runtime/weigh",
    "runtime/sampler",
    "runtime/sampler/attached runtime/sampler/adopted runtime/sampler/library",
    "runtime/readers",
    "runtime/recorder",
    "runtime/debuginfo",
    "runtime/debuginfo/shim",
    "stdlib-profile",
    "stdlib-profile/report",
    "stdlib-profile/writing",
    "stdlib-profile/html",
    "stdlib-profile/files stdlib-profile/diff",
)
HOSTS = (
    "runtime/vm/os",
    "runtime/vm",
    "runtime/vm/syntax",
    "runtime/vm/lower",
    "runtime/vm/services",
    "runtime/vm/intrinsics",
    "runtime/vm/start",
    "jit stdlib-profile/module",
    "integrations/lua docs/examples",
    "cli",
)
LEVELS = {folder: level for level, line in enumerate(LIBRARY + HOSTS) for folder in line.split()}

RECORDING_HEADER, PROFILE_HEADER = PUBLIC_HEADERS = ("runtime/api/lapse.h", "stdlib-profile/lapse_profile.h")
PRIVATE_HEADER, RECORDER_HEADER = "runtime/api/lapse_private.h", "runtime/api/lapse_recorder.h"
PRIVATE_PROFILE_HEADER = "stdlib-profile/lapse_profile_private.h"
API_HEADERS = (*PUBLIC_HEADERS, PRIVATE_HEADER, RECORDER_HEADER, PRIVATE_PROFILE_HEADER)
# Each host, and the only other hosts and single headers that it may use.
HOST_USES = {
    "runtime/vm/": (RECORDING_HEADER,),
    "jit/": ("runtime/vm/", RECORDING_HEADER),
    "stdlib-profile/module/": ("runtime/vm/", *PUBLIC_HEADERS, PRIVATE_HEADER, PRIVATE_PROFILE_HEADER),
    "integrations/lua/": (*PUBLIC_HEADERS, PRIVATE_HEADER),
    "docs/examples/": (),
    "cli/": ("stdlib-profile/module/", "jit/", "runtime/vm/", *PUBLIC_HEADERS,
             PRIVATE_HEADER, RECORDER_HEADER, PRIVATE_PROFILE_HEADER),
}
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)
SOURCE_ENDINGS = (".c", ".cpp", ".h", ".S", ".def")


def folder_of(path):
    return str(PurePosixPath(path).parent)


def host_of(path):
    return next((host for host in HOST_USES if path.startswith(host)), None)


def points_down(path, other):
    folder, target = folder_of(path), folder_of(other)
    return folder == target or (folder in LEVELS and target in LEVELS and LEVELS[target] < LEVELS[folder])


def host_may_use(path, other):
    return other.startswith((host_of(path), *HOST_USES[host_of(path)]))


def may_include(path, header):
    return points_down(path, header) and (not host_of(path) or host_may_use(path, header))


def files_under(root, endings):
    tops = {folder.split("/")[0] for folder in LEVELS}
    return {str(path.relative_to(root)): path for top in tops for path in (root / top).rglob("*") if path.suffix in endings}


def symbols(paths, which):
    """Each global symbol, with the objects that have it."""
    found = {}
    outcome = run(["nm", "--print-file-name", "--extern-only", which, *paths], directory=BUILD / "obj")
    for path, name in re.findall(r"(?m)^(\S+?):.* (\S+)$", outcome.output):
        found.setdefault(name, []).append(path)
    return found


class Includes(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.includes = {name: [header for mark, header in INCLUDE.findall(path.read_text())
                                if mark == '"' or (ROOT / header).exists()]
                         for name, path in files_under(ROOT, SOURCE_ENDINGS).items()}

    def test_the_listed_folders_are_those_that_have_sources(self):
        self.assertEqual({folder_of(name) for name in self.includes}, set(LEVELS))
        self.assertEqual({folder for folder in LEVELS if host_of(folder + "/")}, set(" ".join(HOSTS).split()))

    def test_they_point_one_way(self):
        self.assertEqual([f"{name} includes {header}" for name, headers in self.includes.items() for header in headers
                          if not may_include(name, header)], [])

    def test_the_rule_refuses_what_points_up_or_sideways_or_past_the_api(self):
        self.assertTrue(may_include("runtime/store/a.c", "runtime/process/b.h"))
        for path, header in (("runtime/process/a.c", "runtime/store/b.h"),
                             ("runtime/sampler/adopted/a.c", "runtime/sampler/attached/b.h"),
                             ("runtime/vm/a.c", "runtime/vm/lower/b.h"),
                             ("runtime/vm/a.c", PRIVATE_HEADER),
                             ("cli/a.c", "runtime/support/b.h"),
                             ("runtime/store/a.c", "runtime/unlisted/b.h")):
            self.assertFalse(may_include(path, header), f"{path} includes {header}")

    def test_they_are_written_from_the_root_and_name_no_c_file(self):
        self.assertEqual([f"{name} includes {header}" for name, headers in self.includes.items() for header in headers
                          if header not in self.includes or ".." in header or header.endswith(".c")], [])

    def test_the_headers_of_the_api_need_only_the_public_ones(self):
        self.assertLessEqual({header for name in API_HEADERS for header in self.includes[name]}, set(PUBLIC_HEADERS))


class Symbols(unittest.TestCase):
    """A declaration that is copied into a file, or that is in lapse.h, gets past the includes but not past these."""
    maxDiff = None

    def setUp(self):
        # An object may be left from a source that has since gone.
        sources = {name.rsplit(".", 1)[0] for name in files_under(ROOT, (".c", ".cpp", ".S"))}
        objects = [name for name in files_under(BUILD / "obj", (".o",)) if name.removesuffix(".o") in sources]
        self.defined, self.used = symbols(objects, "--defined-only"), symbols(objects, "--undefined-only")
        self.api = {name: header for header in API_HEADERS
                    for name in re.findall(r"(?m)^LAPSE_API [^(]*\b(\w+)\(", (ROOT / header).read_text())}
        self.assertLessEqual({"lapse_start", "lapse_report_sized"}, set(self.used) & set(self.defined) & set(self.api))

    def is_allowed(self, user, name):
        # The command's `exit` replaces that of libc, which everyone calls.
        homes = [path for path in self.defined.get(name, [])
                 if path != "cli/exit-linux.o"]
        if not host_of(user):
            return not homes or any(points_down(user, home) for home in homes)
        if name in self.api:
            homes = [self.api[name]]
        return not homes or any(host_may_use(user, home) for home in homes)

    def test_they_point_one_way(self):
        self.assertEqual([f"{user} uses {name}" for name, users in self.used.items() for user in users
                          if not self.is_allowed(user, name)], [])

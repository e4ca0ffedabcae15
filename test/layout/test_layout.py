"""Dependencies point one way, and the hosts use liblapse as any other runtime would."""

import re
import unittest

from harness.process import BUILD, ROOT, run

PUBLIC_HEADERS = ("runtime/api/lapse.h", "stdlib-profile/lapse_profile.h")
RECORDING_HEADER = PUBLIC_HEADERS[0]
# Each part, and the parts or single headers that it may use. A file belongs to the longest name that it starts with.
LIBRARY = {
    "runtime/sampler/": (),
    "runtime/debuginfo/": ("runtime/sampler/",),
    "runtime/recorder/": ("runtime/sampler/",),
    "stdlib-profile/": ("runtime/debuginfo/", "runtime/sampler/"),
}
HOSTS = {
    "runtime/vm/": (RECORDING_HEADER,),
    "jit/": ("runtime/vm/", RECORDING_HEADER),
    "stdlib-profile/module/": ("runtime/vm/", *PUBLIC_HEADERS),
    "integrations/lua/": PUBLIC_HEADERS,
    "integrations/preload/": PUBLIC_HEADERS,
    "cli/": ("stdlib-profile/module/", "jit/", "runtime/vm/", "integrations/preload/channel.h", *PUBLIC_HEADERS),
    "docs/examples/": (),
}
# What stands in for the system's headers.
PARTS = {**LIBRARY, **HOSTS, "runtime/platform/": ()}
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])([^">]+)', re.MULTILINE)
SOURCE_ENDINGS = (".c", ".cpp", ".h", ".S", ".def")


def part_of(path):
    return max((part for part in PARTS if path.startswith(part)), key=len, default=None)


def may_use(path, other):
    return part_of(other) == part_of(path) or {other, part_of(other)} & set(PARTS[part_of(path)])


def files_under(root, endings):
    tops = {part.split("/")[0] for part in PARTS}
    return {str(path.relative_to(root)): path for top in tops for path in (root / top).rglob("*") if path.suffix in endings}


def symbols(paths, which):
    """Each global symbol, with the objects that have it."""
    found = {}
    outcome = run(["nm", "--print-file-name", "--extern-only", which, *paths], directory=BUILD / "obj")
    for path, name in re.findall(r"(?m)^(\S+?):.* (\S+)$", outcome.output):
        found.setdefault(name, []).append(path)
    return found


class Includes(unittest.TestCase):
    def setUp(self):
        self.includes = {name: [header for mark, header in INCLUDE.findall(path.read_text())
                                if mark == '"' or (ROOT / header).exists()]
                         for name, path in files_under(ROOT, SOURCE_ENDINGS).items()}

    def test_every_source_is_in_a_part(self):
        self.assertEqual([name for name in self.includes if not part_of(name)], [])
        self.assertEqual({part_of(name) for name in self.includes}, set(PARTS))

    def test_they_point_one_way(self):
        self.assertEqual([f"{name} includes {header}" for name, headers in self.includes.items() for header in headers
                          if not may_use(name, header)], [])

    def test_they_are_written_from_the_root_and_name_no_c_file(self):
        self.assertEqual([f"{name} includes {header}" for name, headers in self.includes.items() for header in headers
                          if header not in self.includes or ".." in header or header.endswith(".c")], [])

    def test_the_public_headers_need_no_other(self):
        self.assertLessEqual({header for name in PUBLIC_HEADERS for header in self.includes[name]}, set(PUBLIC_HEADERS))


class Symbols(unittest.TestCase):
    """A declaration copied into a file gets past the includes, but not past these."""

    def setUp(self):
        # An object may be left from a source that has since gone.
        sources = {name.rsplit(".", 1)[0] for name in files_under(ROOT, SOURCE_ENDINGS)}
        objects = [name for name in files_under(BUILD / "obj", (".o",)) if name.removesuffix(".o") in sources]
        self.defined, self.used = symbols(objects, "--defined-only"), symbols(objects, "--undefined-only")
        self.public = {name: header for header in PUBLIC_HEADERS
                       for name in re.findall(r"(?m)^LAPSE_API [^(]*\b(\w+)\(", (ROOT / header).read_text())}
        self.assertLessEqual({"lapse_start", "lapse_report"}, set(self.used) & set(self.defined) & set(self.public))

    def is_allowed(self, user, name):
        # The preloaded library and the command's `exit` replace functions of libc, which everyone calls.
        homes = [path for path in self.defined.get(name, [])
                 if part_of(path) != "integrations/preload/" and path != "cli/exit-linux.o"]
        if name in self.public and part_of(user) in HOSTS:
            homes = [self.public[name]]
        return not homes or any(may_use(user, home) for home in homes)

    def test_they_point_one_way(self):
        self.assertEqual([f"{user} uses {name}" for name, users in self.used.items() for user in users
                          if not self.is_allowed(user, name)], [])

"""Debug data in each form in which compilers and distributions ship it."""

import ctypes.util
import http.server
import lzma
import os
import re
import shutil
import signal
import threading
import time
import unittest

from debuginfo.agreement import look_up
from debuginfo.building import PROGRAMS, Building
from harness.native import Stacks
from harness.process import HAS_LLVM, LAPSE, finish, start_piped

NO_UNWIND_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fomit-frame-pointer")


class Forms(Building):
    """However it is shipped, each address has the frames that plain DWARF gives."""

    def setUp(self):
        super().setUp()
        self.plain = self.build("hot.c", name="plain")
        self.addresses = self.addresses_in(self.plain, "grind")
        self.expected = look_up(self.plain, self.addresses)
        self.assertIn([("mix", str(PROGRAMS / "hot.c"), 7), ("grind", str(PROGRAMS / "hot.c"), 15)], self.expected)

    def assert_same(self, path, **options):
        self.assertEqual(look_up(path, self.addresses, **options), self.expected)

    def assert_only_lines(self, path):
        self.assertEqual(look_up(path, self.addresses), [[chain[0]._replace(function="grind")] for chain in self.expected])

    def separate(self, path):
        self.tool("objcopy", "--only-keep-debug", path, f"{path}.debug")
        self.tool("strip", "--remove-section=.debug_frame", path)


class Files(Forms):
    def test_each_version_of_dwarf(self):
        for flags in (["-gdwarf-2"], ["-gdwarf-3"], ["-gdwarf-4"], ["-gdwarf-5"], ["-gdwarf64"]):
            self.assert_same(self.build("hot.c", *flags))

    def test_each_compression(self):
        kinds = re.search(r"--compress-debug-sections\[=\{?(.*?)\}?\]", self.tool("objcopy", "--help"))[1].split("|")
        self.assertIn("zlib-gnu", kinds)
        for kind in kinds:
            self.tool("objcopy", f"--compress-debug-sections={kind}", self.plain, "packed")
            self.assert_same(self.scratch / "packed")
            self.assert_survives_damage(self.scratch / "packed", self.addresses, r"\.z?debug_(info|abbrev|line)")

    def test_without_the_list_of_addresses(self):
        self.tool("objcopy", "--remove-section=.debug_aranges", "--compress-debug-sections", self.plain, "unlisted")
        self.assert_same(self.scratch / "unlisted")

    def split(self, version, *flags):
        self.build("hot.c", "-c", "-gsplit-dwarf", f"-gdwarf-{version}", *flags, name="hot.o")
        self.build(self.program("int other(void) { return 1; }", "other.c"), "-c", "-gsplit-dwarf", f"-gdwarf-{version}", name="other.o")
        (self.scratch / "bin").mkdir(exist_ok=True)
        return self.build(self.scratch / "hot.o", "other.o", name="bin/split")

    def test_dwo_files_where_they_were_made_or_beside_the_program(self):
        for version in (4, 5):
            path = self.split(version)
            self.assert_same(path)
            (self.scratch / "hot.dwo").rename(self.scratch / "bin" / "hot.dwo")
            self.assert_same(path)
        self.assert_survives_damage(path, self.addresses, r"\.debug.*", self.scratch / "bin" / "hot.dwo")

    def test_a_dwo_file_of_another_build_or_none_leaves_the_lines(self):
        path = self.split(5)
        self.build("hot.c", "-c", "-gsplit-dwarf", "-Dmix=stir", name="hot.o")
        self.assert_only_lines(path)
        (self.scratch / "hot.dwo").unlink()
        self.assert_only_lines(path)

    def check_package(self, version, packer):
        path = self.split(version)
        self.tool(packer, "other.dwo", "hot.dwo", "-o", f"{path}.dwp")
        (self.scratch / "hot.dwo").unlink()
        self.assert_same(path)
        self.assert_survives_damage(path, self.addresses, r"\.debug.*", path.with_suffix(".dwp"))

    @unittest.skipUnless(shutil.which("dwp"), "needs dwp")
    def test_gnus_package(self):
        self.check_package(4, "dwp")

    @unittest.skipUnless(HAS_LLVM, "needs llvm-dwp")
    def test_a_package_of_dwarf_5(self):
        self.check_package(5, self.tool(os.environ["LLVM_CONFIG"], "--bindir").strip() + "/llvm-dwp")

    def test_mini_debug_info_adds_to_the_dynamic_symbols(self):
        path = self.build("hot.c", "-rdynamic")
        addresses = [self.addresses_in(path, name)[0] for name in ("grind", "stage")]
        self.separate(path)
        self.tool("objcopy", "--strip-all", "--keep-symbol=grind", f"{path}.debug")
        self.assertEqual(look_up(path, addresses)[0][0].function, f"(function at {addresses[0]:#x})")
        self.program(lzma.compress((self.scratch / "program.debug").read_bytes()), "mini.xz")
        self.tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", path)
        self.assertEqual([chain[0].function for chain in look_up(path, addresses)], ["grind", "stage"])
        self.assert_survives_damage(path, addresses, ".gnu_debugdata")


class Epilogues(Building):
    def test_a_register_that_was_popped_needs_no_copy_below_the_stack_pointer(self):
        """Many samples land on the `ret` of a short function, and perf copies the stack from there up."""
        source = self.program("""
            long step(long x) { return x + 1; }
            long twice(long x) { return step(step(x)); }
            int main(void) { for (long x = 0; x < 300000000;) x = twice(x); }""", "short.c")
        stacks = self.record(self.build(source, "-O0"))
        self.assertGreater(stacks.through("step"), 20)
        self.assertEqual(stacks.through("_start", "main", "twice", "step"), stacks.through("step"), stacks.counts)


class DebugFrame(Forms):
    def build_without_tables(self, *flags, **options):
        path = self.build("hot.c", *NO_UNWIND_TABLES, *flags, **options)
        self.assertIn(".debug_frame", self.tool("readelf", "--sections", "--wide", path))
        return path

    def assert_has_callers(self, path):
        self.assert_whole(self.record(path, 150), "_start", "main", "stage", "grind")

    def test_in_the_program(self):
        self.assert_has_callers(self.build_without_tables())

    def test_damaged(self):
        self.assert_survives_damage(self.build_without_tables(), self.addresses, ".debug_frame")

    def test_compressed_in_a_separate_file(self):
        path = self.build_without_tables("-gz", "-fno-dwarf2-cfi-asm", "-gdwarf64")
        self.separate(path)
        self.tool("objcopy", "--add-gnu-debuglink=program.debug", path)
        self.assert_has_callers(path)

    def test_in_a_library_of_our_own_process(self):
        library = self.build_without_tables("-shared", "-fPIC", name="hot.so")
        script = self.program(f'''
            function work()
                stop = time() + 0.3
                while time() < stop
                    ccall((:stage, "{library}"), UInt64, (Int64,), 1000000)
                end
            end
            work()''')
        self.tool(LAPSE, "profile", "--C", "-o", "out.folded", script)
        self.assert_whole(Stacks(self.scratch / "out.folded"), "work", "stage", "grind", least=5)


@unittest.skipUnless(ctypes.util.find_library("debuginfod"), "needs libdebuginfod")
class Debuginfod(Forms):
    def setUp(self):
        super().setUp()
        self.stripped = self.build("hot.c")
        build_id = re.search(r"Build ID: (\w+)", self.tool("readelf", "--notes", self.stripped))[1]
        self.separate(self.stripped)
        self.served, self.address = self.scratch / "program.debug", f"/buildid/{build_id}/debuginfo"
        self.asked, self.may_answer = [], threading.Event()
        self.may_answer.set()
        case = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                case.asked.append(self.path)
                case.may_answer.wait(60)
                body = case.served.read_bytes() if self.path == case.address else b""
                self.send_response(200 if body else 404)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *_: None  # a client may have given up
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        for cleanup in (server.server_close, server.shutdown, self.may_answer.set):
            self.addCleanup(cleanup)
        self.environment = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*",
                            "DEBUGINFOD_CACHE_PATH": str(self.scratch / "cache")}

    def assert_has_no_names(self, environment):
        self.assertRegex(look_up(self.stripped, self.addresses, environment=environment)[0][0].function, r"^\(function at")

    def test_a_file_is_fetched_once_and_only_when_asked_for(self):
        self.assert_has_no_names({**self.environment, "DEBUGINFOD_URLS": ""})
        self.assert_same(self.plain, environment=self.environment)
        self.assertEqual(self.asked, [])
        for _ in range(2):
            self.assert_same(self.stripped, environment=self.environment)
        self.assertEqual(self.asked, [self.address])

    def test_a_file_of_another_build_is_not_used(self):
        self.served = self.build("hot.c", "-Dmix=stir", name="other")
        self.assert_has_no_names(self.environment)
        self.assertEqual(self.asked, [self.address])

    def test_a_server_that_never_answers_is_asked_once(self):
        self.may_answer.clear()
        shutil.copy(self.stripped, self.scratch / "second")
        stacks = self.record("sh", "-c", "./program 100; ./second 100",
                             environment={**self.environment, "DEBUGINFOD_TIMEOUT": "1", "DEBUGINFOD_RETRY_LIMIT": "0"})
        self.assertGreater(stacks.through("(function at"), 100)
        self.assertEqual(len(self.asked), 1)

    def test_sampling_goes_on_while_the_server_is_slow(self):
        """The report so far waits for the server until the program has done all its work."""
        self.may_answer.clear()
        script = "./program 50; echo; read go; ./plain 200; echo"
        process = start_piped([LAPSE, "record", "--C", "-o", "out.folded", "--", "sh", "-c", script],
                              directory=self.scratch, environment=self.environment)
        process.stdout.readline()
        process.send_signal(signal.SIGUSR1)
        deadline = time.monotonic() + 60
        while not self.asked and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertTrue(self.asked)
        os.write(process.stdin.fileno(), b"\n")
        process.stdout.readline()
        self.may_answer.set()
        self.assertEqual(finish(process).status, 0)
        self.assertGreater(Stacks(self.scratch / "out.folded").through("main", "stage", "grind"), 170)

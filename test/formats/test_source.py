"""What a saved file gives away of the source, and when a report quotes a local file."""

import gzip
import hashlib
import os
import random

from formats.files import SAVED_HOSTED, SAVED_LUA, SAVED_NATIVE, SAVED_TIME, FilesCase, page_data
from formats.pprof import pprof
from harness.native import unless_sanitized

SECRET = "hunter2"
HOT = "while time() < stop"
PROGRAM = f"""above = "{SECRET}"
@noinline function busy(seconds)
    # Inside the function.
    stop = time() + seconds
    {HOT}
    end
end
below = "{SECRET}"
unused() = "{SECRET}"
busy(0.1)
"""


def source_hash(content):
    return hashlib.sha256(b"lapse source\n" + content).digest()


class Source(FilesCase):
    def setUp(self):
        super().setUp()
        self.app = self.write("app.jl", PROGRAM)
        self.app.chmod(0o600)

    def content(self, name):
        data = (self.scratch / name).read_bytes()
        return gzip.decompress(data) if name.endswith(".gz") else data

    def is_private(self, name):
        return (self.scratch / name).stat().st_mode & 0o077 == 0

    def profile(self, *words):
        return self.lapse("profile", "--wall", *words, self.app).errors

    def listing(self, *words):
        return self.lapse("report", "--format=source", *words).output

    def naming(self, path, digest):
        """A pprof file with one sample, at the first line of a local file."""
        return self.write("named.pprof", pprof([("samples", "count")], [("f", 5)], file=str(path), source_hash=digest))

    def test_a_pprof_file_has_a_hash_and_reports_quote_the_file_that_matches(self):
        self.app.write_bytes(b"\xef\xbb\xbf" + PROGRAM.replace("\n", "\r\n").encode())
        self.profile("-o", "run.pb.gz")
        self.assertTrue(source_hash(PROGRAM.encode()) in self.content("run.pb.gz"))
        self.assertNotIn(SECRET.encode(), self.content("run.pb.gz"))
        self.assertIn(HOT, self.listing("run.pb.gz"))
        self.assertNotIn(HOT, self.listing("run.pb.gz", "--no-source"))
        self.app.write_text(PROGRAM + "\n")
        for words in (["--format=source"], ["--format=summary"], ["--local-source"]):
            report = self.lapse("report", "run.pb.gz", *words).output
            self.assertIn("has changed since it was profiled: app.jl", report)
            self.assertNotIn("busy(", report)
        self.lapse("report", "run.pb.gz", "-o", "run.html")
        self.assertIn("has changed", " ".join(page_data(self.scratch / "run.html")["footer"]))
        self.app.unlink()
        self.lapse("report", "run.pb.gz", "-o", "again.pb.gz")
        self.assertIn("the profile has only its hash: app.jl", self.listing("again.pb.gz"))
        self.app.write_text(PROGRAM)
        self.assertIn(HOT, self.listing("again.pb.gz"))

    def test_the_library_is_quoted_from_a_hash_too(self):
        self.app.write_text("sleep(0.05)\n")
        live = self.profile("--C", "--format=source", "--mincount=1", "-o", "run.pb.gz")
        self.assertIn(self.listing("run.pb.gz", "--C", "--mincount=1"), live)

    def test_the_hash_is_sha_256_at_every_length_of_padding(self):
        generator = random.Random(1)
        for length in [*range(40, 54), 115, 5000]:
            content = b"quoted\n" + generator.randbytes(length - 7).replace(b"\r", b" ")
            self.assertIn("quoted", self.listing(self.naming(self.write("text", content), source_hash(content))))

    def test_each_writer_takes_both_options(self):
        self.profile("-o", "plain.pb.gz")
        digest = source_hash(PROGRAM.encode())
        for option, value, has_text, has_hash in [(["--source"], "true", True, False), ([], ":auto", False, True),
                                                  (["--no-source"], "false", False, False)]:
            directory = f"periods{value}"
            said = self.profile(*option, "-o", "run.pb.gz") + self.profile(*option, "--every=1h", "-o", directory)
            said += self.lapse("report", "plain.pb.gz", *option, "-o", "report.pb.gz").errors
            said += self.lapse("-e", f"""using Profile
                @profile_walltime include("{self.app}")
                Profile.save("store.pb.gz"; source = {value})
                Profile.save("held.pb.gz", Profile.snapshot(); source = {value})""").errors
            self.assertEqual(said.count("holds the whole text"), 5 * has_text, said)
            for name in ("run.pb.gz", "report.pb.gz", "store.pb.gz", "held.pb.gz", *map(str, self.scratch.glob(f"{directory}/*"))):
                self.assertEqual((SECRET.encode() in self.content(name), digest in self.content(name)), (has_text, has_hash), name)
                self.assertTrue(self.is_private(name) or not has_text)
            self.lapse("diff", "plain.pb.gz", "plain.pb.gz", *option, "-o", "diff.html")
            self.assertEqual(HOT.replace("<", "\\u003c").encode() in self.content("diff.html"), value != "false")

    @unless_sanitized
    def test_a_recording_takes_both_options(self):
        source = self.write("a.c", f"// {SECRET}\nint main(void) {{ for (volatile long i = 0; i < 1e8; i++); }}\n")
        self.command("cc", "-g", source)
        for option, has_text, has_hash in [(["--source"], True, False), ([], False, True), (["--no-source"], False, False)]:
            self.lapse("record", *option, "-o", "run.pb.gz", "./a.out")
            content = self.content("run.pb.gz")
            self.assertEqual((SECRET.encode() in content, source_hash(source.read_bytes()) in content), (has_text, has_hash))

    def test_a_page_holds_only_lines_of_sampled_functions(self):
        self.profile("--source", "-o", "run.pb.gz")
        for words in (["profile", "--wall", "-o", "run.html", self.app], ["report", "run.pb.gz", "-o", "run.html"],
                      ["diff", "run.pb.gz", "run.pb.gz", "-o", "run.html"]):
            self.write("run.html", "old").chmod(0o666)
            said = self.lapse(*words).errors
            lines = dict(dict(page_data(self.scratch / "run.html")["sources"])[str(self.app)])
            self.assertLessEqual({2, 3, 4, 5, 6, 7, 10}, set(lines))
            self.assertRegex(said, r"The page holds \d+ lines of source from app.jl.* Only you can read it")
            self.assertTrue(self.is_private("run.html"))
            # A line outside the function is there only if it has a sample of its own.
            self.assertEqual(set(lines) - set(range(2, 8)), self.sampled_lines("run.html") - set(range(2, 8)))

    def sampled_lines(self, name):
        data = page_data(self.scratch / name)
        return {line for function, line in zip(data["lines"][::3], data["lines"][1::3])
                if line and data["functions"][function]["file"] == str(self.app)}

    def test_a_page_is_as_readable_as_its_source_and_no_more(self):
        mask = os.umask(0)
        os.umask(mask)
        source = self.write("inner/text", "quoted\n")
        named = self.naming(source, source_hash(b"quoted\n"))
        for file_mode, directory_mode, page, private in [(0o644, 0o755, "a.html", False), (0o640, 0o755, "b.html", True),
                                                         (0o644, 0o700, "c.html", True), (0o644, 0o700, "inner/d.html", False),
                                                         (0o644, 0o700, "inner.html", True)]:
            source.chmod(file_mode)
            source.parent.chmod(directory_mode)
            self.lapse("report", named, "-o", page)
            self.assertEqual((self.scratch / page).stat().st_mode & 0o777, (0o600 if private else 0o666) & ~mask, page)

    def test_a_report_printed_to_a_path_is_as_readable_as_its_source(self):
        self.write("old.txt", "").chmod(0o644)
        self.app.write_text(PROGRAM + """using Profile
            @profile_walltime busy(0.1)
            Profile.print("new.txt"; format = :source)
            Profile.print("old.txt"; format = :summary)
            Profile.print("held.txt", Profile.snapshot(); format = :source)
            Profile.print("fetched.txt", Profile.retrieve()...; format = :source)
            Profile.print("tree.txt")
            Profile.print("bare.txt"; format = :summary, source = false)
            Profile.print("/dev/null"; format = :source)""")
        self.addCleanup(os.umask, os.umask(0o022))
        self.assertIn("Only you can read new.txt", self.lapse(self.app).errors)
        for name in ("new.txt", "old.txt", "held.txt", "fetched.txt", "tree.txt", "bare.txt"):
            quotes = name not in ("tree.txt", "bare.txt")
            self.assertEqual((HOT.encode() in self.content(name), self.is_private(name)), (quotes, quotes), name)

    def test_a_loaded_file_cannot_pull_in_a_local_one(self):
        content = self.app.read_bytes()
        for digest in (None, bytes(32), hashlib.sha256(content).digest(), source_hash(content)[:31]):
            named = self.naming(self.app, digest)
            self.assertNotIn(SECRET, self.listing(named))
            for name in ("out.html", "out.pb.gz"):
                self.lapse("report", named, "--source", "-o", name)
                self.assertNotIn(SECRET.encode(), self.content(name))
                self.assertNotIn(source_hash(content), self.content(name))
        self.lapse("report", self.naming(self.app, None), "--local-source", "-o", "out.pb.gz")
        self.assertNotIn(source_hash(content), self.content("out.pb.gz"))

    def test_merged_runs_of_two_versions_are_not_quoted(self):
        self.profile("-o", "one.pb.gz")
        self.assertIn(HOT, self.listing("one.pb.gz", "one.pb.gz"))
        self.app.write_text("\n" + PROGRAM)
        self.profile("-o", "two.pb.gz")
        self.lapse("report", "one.pb.gz", "two.pb.gz", "-o", "both.pb.gz")
        for files in (["one.pb.gz", "two.pb.gz"], ["two.pb.gz", "one.pb.gz", "two.pb.gz"], ["both.pb.gz", "two.pb.gz"]):
            self.assertNotIn(HOT, self.listing(*files))
            self.assertIn("differs between the merged profiles: app.jl", self.listing(*files))

    def test_older_files_keep_their_text_and_pass_it_on_only_on_request(self):
        for path, text in [(SAVED_TIME, "sleep(0.01)"), (SAVED_HOSTED, "total += sqrt(i)"),
                           (SAVED_NATIVE, "total += i % 7"), (SAVED_LUA, "total = total + i % 7")]:
            self.assertIn(text, self.listing(path))
            self.assertIn("a hash in place of the text", self.lapse("report", path, "-o", "new.pb.gz").errors)
            self.assertNotIn(text.encode(), self.content("new.pb.gz"))
            self.lapse("report", path, "--source", "-o", "new.pb.gz")
            self.assertEqual(self.listing("new.pb.gz"), self.listing(path))

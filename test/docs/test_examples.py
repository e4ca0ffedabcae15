"""Every example in the manual works, and every link in it leads somewhere."""

import re
import unittest

from docs.reader import Reader
from docs.shape import FIGURE, shape_fault
from harness.case import ScratchCase
from harness.native import unless_sanitized
from harness.pages import FENCE, find_pages, read_blocks
from harness.process import HAS_LLVM, ROOT

LINK = re.compile(r"\]\(([^)#:]*)(?:#([^)]*))?\)")


@unless_sanitized
@unittest.skipUnless(HAS_LLVM, "the examples are sized for the JIT")
class Examples(ScratchCase):
    """It has a test for each page with examples."""


def add_test(page):
    name = re.sub(r"\W", "_", str(page.relative_to(ROOT)))
    setattr(Examples, f"test_{name}", lambda self: Reader(read_blocks(page), self.scratch).follow())


for each_page in filter(read_blocks, find_pages()):
    add_test(each_page)


class Links(unittest.TestCase):
    def anchors(self, page):
        headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    def test_each_leads_to_a_file_and_a_heading(self):
        for page in find_pages():
            for path, anchor in LINK.findall(re.sub(r"`.*?`", "", FENCE.sub("", page.read_text()))):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in self.anchors(target))

    def test_the_readme_lists_every_page(self):
        listed = {ROOT / path for path, _ in LINK.findall((ROOT / "README.md").read_text())}
        self.assertEqual(set(ROOT.glob("docs/*.md")) - listed, set())


class Figures(unittest.TestCase):
    def test_those_in_the_readme_are_the_measured_ones(self):
        table = (ROOT / "README.md").read_text().split("## Figures")[1].split("\n## ")[0]
        cells = "|".join(re.findall(r"(?m)^\| [^|]+ \|(.*)", table))
        quoted = {figure.rstrip(",") for figure in FIGURE.findall(cells)}
        measured = {figure.rstrip(",") for figure in FIGURE.findall((ROOT / "docs" / "performance.md").read_text())}
        self.assertTrue(quoted)
        self.assertEqual(quoted - measured, set())


class WrongPages(ScratchCase):
    REPORT = "f (a.jl:3) takes 80.0% of 2.10 s\n  Share  Time  Function\n  80.0%  1.68 s  f  a.jl\n  20.0%  420 ms  g  a.jl\n"

    def test_each_kind_of_wrong_block_fails(self):
        for number, (label, text) in enumerate((
                ("", "true"), ("python", "pass"), ("sh", "false\ntrue"), ("console", "$ echo one\ntwo"),
                ("console", "only output"), ("julia", "absent()"), ("julia-repl", "lapse> absent()"),
                ("julia-repl", 'lapse> println("one")\ntwo'), ("lua", "absent()"), ("text", "$ false"),
                ("c", "int main(void) { return 1; }"), ("c docs/examples/vm.c", "absent();"))):
            page = self.program(f"Title\n```{label}\n{text}\n```\n", f"{number}/page.md")
            with self.subTest(label=label, text=text), self.assertRaisesRegex(AssertionError, "page.md:2"):
                Reader(read_blocks(page), page.parent).follow()

    def test_figures_may_differ_and_words_may_not(self):
        self.assertIsNone(shape_fault(self.REPORT.replace("2.10 s", "999 ms").replace("g  a", "h  a"), self.REPORT))
        for old, new in (("takes", "has"), ("Share  Time", "Time  Share"), ("a.jl\n", "b.jl\n")):
            self.assertIsNotNone(shape_fault(self.REPORT.replace(old, new), self.REPORT), old)

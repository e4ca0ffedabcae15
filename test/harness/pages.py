"""The manual's pages, and the examples in them."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.process import ROOT

FENCE = re.compile(r"^(?P<indent> *)```(?P<label>.*)\n(?P<text>(?s:.*?))^(?P=indent)```$", re.MULTILINE)
MANUAL_EXAMPLES = re.compile(r"^\.SH EXAMPLES\n\.nf\n(.*?)^\.fi$", re.MULTILINE | re.DOTALL)


@dataclass
class Block:
    page: Path
    line: int
    label: str  # what follows the opening fence
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def find_pages():
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "docs" / "lapse.1", ROOT / "test" / "README.md"]


def read_blocks(page):
    text = page.read_text()

    def block(found, label, body):
        return Block(page, text.count("\n", 0, found.start()) + 1, label, body)

    if page.suffix == ".1":
        return [block(found, "sh", found[1].replace("\\-", "-")) for found in MANUAL_EXAMPLES.finditer(text)]
    blocks = [block(found, found["label"].strip(), re.sub(f"(?m)^{found['indent']}", "", found["text"]))
              for found in FENCE.finditer(text)]
    if 2 * len(blocks) != text.count("```"):
        raise AssertionError(f"{page.name} has a fence that is not closed")
    return blocks

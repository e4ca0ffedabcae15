"""A base for test drivers."""

import tempfile
import unittest
from pathlib import Path

BUSY = """
@noinline function busy(seconds)
    stop = time() + seconds
    while time() < stop
    end
end
using Profile
"""


class ScratchCase(unittest.TestCase):
    """Each test has a directory of its own."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="lapse-test-")
        self.addCleanup(directory.cleanup)
        self.scratch = Path(directory.name)

    def program(self, text, name="app.jl"):
        path = self.scratch / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def assert_prints(self, outcome, output):
        self.assertEqual((outcome.status, outcome.output, outcome.errors), (0, output, ""))

    def assert_fails(self, outcome, *texts, status=1):
        self.assertEqual(outcome.status, status, outcome.errors)
        for text in texts:
            self.assertIn(text, outcome.errors)

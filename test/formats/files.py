"""What the tests of saved files share."""

import re
import tempfile
import unittest
from pathlib import Path

from harness.process import LAPSE, run

HERE = Path(__file__).parent
SAVED_TIME = HERE / "saved" / "time-0.1.pb.gz"
SAVED_ALLOCATIONS = HERE / "saved" / "allocations-0.1.pb.gz"


def snapshots(report):
    return int(re.search(r"Total snapshots: (\d+)", report)[1])


class FilesCase(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, name, text):
        path = self.directory / name
        path.write_text(text)
        return path

    def command(self, *words, status=0, **options):
        outcome = run(words, directory=self.directory, **options)
        self.assertEqual(outcome.status, status, outcome.output + outcome.errors)
        return outcome

    def lapse(self, *words, **options):
        return self.command(LAPSE, *words, **options)

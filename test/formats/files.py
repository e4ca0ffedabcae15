"""What the tests of saved files share."""

import re
from pathlib import Path

from harness.case import ScratchCase
from harness.process import LAPSE, run

HERE = Path(__file__).parent
SAVED_TIME = HERE / "saved" / "time-0.1.pb.gz"
SAVED_ALLOCATIONS = HERE / "saved" / "allocations-0.1.pb.gz"


def snapshots(report):
    return int(re.search(r"Total snapshots: (\d+)", report)[1])


class FilesCase(ScratchCase):
    """Commands run in the scratch directory."""

    def write(self, name, text):
        return self.program(text, name)

    def command(self, *words, status=0, **options):
        outcome = run(words, directory=self.scratch, **options)
        self.assertEqual(outcome.status, status, outcome.output + outcome.errors)
        return outcome

    def lapse(self, *words, **options):
        return self.command(LAPSE, *words, **options)

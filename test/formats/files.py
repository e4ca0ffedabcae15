"""What the tests of saved files share."""

import json
import re
from pathlib import Path

from harness.case import ScratchCase
from harness.process import LAPSE, run

HERE = Path(__file__).parent
SAVED_TIME = HERE / "saved" / "time-0.1.pb.gz"
SAVED_NATIVE = HERE / "saved" / "native-0.1.pb.gz"
SAVED_LUA = HERE / "saved" / "lua-0.1.pb.gz"
SAVED_HOSTED = HERE / "saved" / "hosted-0.1.pb.gz"
SAVED_ALLOCATIONS = HERE / "saved" / "allocations-0.1.pb.gz"


def snapshots(report):
    return int(re.search(r"Total snapshots: (\d+)", report)[1])


def page_data(path):
    return json.loads(re.search(r'(?s)<script id="data"[^>]*>(.*?)</script>', path.read_text())[1])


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

"""A few seeds of the generator. `make stress` runs many more."""

import unittest

from differential.compare import check_seed, lapse_command
from harness.process import HAS_LLVM


@unittest.skipUnless(HAS_LLVM, "there is no JIT")
class TiersAgree(unittest.TestCase):
    def check(self, seeds):
        for seed in seeds:
            fault = check_seed(seed, lapse_command("no"), [lapse_command("auto"), lapse_command("all")])
            if fault:
                self.fail(fault)

    def test_first_seeds(self):
        self.check(range(1, 4))

    def test_further_seeds(self):
        self.check(range(4, 7))

"""Damages files at random, from a seed, and looks addresses up in them."""

import os
import random
import re

from debuginfo.agreement import LOOKUP, as_lines, output_of
from harness.process import run

# LAPSE_DAMAGED=5000 makes the tests longer.
COPIES = int(os.environ.get("LAPSE_DAMAGED", 100))
SECTION = re.compile(r"(?m)^ *\[ *\d+\] (\S+) +\w+ +\w+ (\w+) (\w+) ")


def damage(data, places, chance):
    """Half of the damage is near a section's start, where its sizes and forms are declared."""
    start, size = chance.choice(places)
    size = min(size, chance.choice([96, size]))
    for _ in range(1 << chance.randrange(6)):
        at = start + chance.randrange(size)
        data[at] = chance.choice([0, 1, 0x7f, 0x80, 0xff, data[at] ^ 1, chance.randrange(0x2d), chance.randrange(256)])
    return data


def count_changes(program, addresses, path, sections):
    """Damages those sections of the file at `path` that match a pattern. Returns how often that changed the frames."""
    places = [(int(start, 16), int(size, 16)) for name, start, size in SECTION.findall(output_of("readelf", "-SW", path))
              if re.fullmatch(sections, name) and int(size, 16)]
    command, text = [LOOKUP, program, "--rules"], as_lines(addresses)
    whole, expected, changes = path.read_bytes(), output_of(*command, text=text), 0
    for seed in range(COPIES):
        path.write_bytes(damage(bytearray(whole), places, random.Random(seed)))
        outcome = run(command, text=text, seconds=20)
        assert (outcome.status, outcome.errors) == (0, ""), f"with seed {seed} it {outcome.ending()}:\n{outcome.errors}"
        changes += outcome.output != expected
    path.write_bytes(whole)
    return changes

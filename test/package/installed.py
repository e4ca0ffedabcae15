"""How to tell that an installed `lapse` is whole."""

from harness.process import ROOT

PROGRAM = ROOT / "test" / "package" / "inlined.jl"
# Compiled code, code inlined in it, and the runtime's C with its lines and inlined calls.
FRAMES = (r"(?m)^spin inlined\.jl:8$", r"(?m)^scramble inlined\.jl:2 inlined$", r"(?m)^\w+ interpreter\.c:\d+$",
          r"(?m)^\w+ thread\.c:\d+ inlined$")

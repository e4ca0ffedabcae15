"""Each name that real Julia exports either works in the reference runtime or is refused as outside the subset."""

import os

from harness.case import ScratchCase
from harness.process import LAPSE, run

MODULES = "using Profile, Random, Printf, Libdl\n"
# Of Profile, the private names too: people's scripts use them.
LIST = MODULES + """
for (label, home) in [(:Main, Base), (:Main, Core), (:Threads, Threads), (:Iterators, Iterators), (:GC, GC),
                      (:Profile, Profile), (:Random, Random), (:Printf, Printf), (:Libdl, Libdl)]
    for name in names(home; all = home === Profile)
        is_wanted = label !== :Main || Base.isexported(home, name)
        is_wanted && !startswith(string(name), '#') && println(label, ' ', name)
    end
end
"""
# Prints the names that give an error which does not say why.
CHECK = MODULES + """
function use(home, name)
    name in ("'", "//") && return include_string(Main, name == "'" ? "[1]'" : "1 // 2")
    name[1] == '@' ? include_string(Main, "f() = $name; f()") : getfield(getfield(Main, Symbol(home)), Symbol(name))
end
for line in eachline(stdin)
    try
        use(split(line)...)
    catch error
        message = sprint(showerror, error)
        known = ("outside the subset", "Lapse does not support", "wrong number of arguments", "it comes with `using")
        any(words -> occursin(words, message), known) || println(line, ": ", message)
    end
end
"""


class Names(ScratchCase):
    def test_no_name_gives_a_bare_error(self):
        julia = os.environ["LAPSE_JULIAS"].split(":")[-1]
        names = run([julia, "--startup-file=no", "-e", LIST]).output
        self.assertGreater(names.count("\n"), 1000)
        self.assert_prints(run([LAPSE, self.program(CHECK)], text=names), "")

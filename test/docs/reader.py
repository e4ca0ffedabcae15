"""Someone who follows one page from top to bottom, in a directory of their own."""

import os
import re
import shutil

from docs.shape import shape_fault
from harness.native import staged_environment
from harness.process import BUILD, ROOT, run

GIVEN = ROOT / "test" / "docs" / "given"
COMMAND = re.compile(r"^\$ (.*)\n", re.MULTILINE)
ENTRY = re.compile(r"^lapse> (.*\n(?: {7}.*\n)*)", re.MULTILINE)
END_OF_BLOCK = "\f"
COMPILE_C = '${CC:-cc} -O2 -g -Wall -Wextra -Werror "$0" $(pkg-config --cflags --libs lapse) -o example'


class Reader:
    """Its methods raise AssertionError where the page is wrong. test/README.md lists the labels."""

    def __init__(self, blocks, directory):
        self.blocks, self.directory = blocks, directory
        self.session = None
        shutil.copytree(GIVEN, directory, dirs_exist_ok=True)
        for name, target in (("build", BUILD), ("docs", ROOT / "docs"), ("test", ROOT / "test")):
            (directory / name).symlink_to(target)
        self.environment = {
            "PATH": f"{BUILD}/bin:{os.environ['PATH']}", "TMPDIR": str(directory),
            "LUA_CPATH": f"{BUILD}/lib/lua/5.4/?.so;;", **staged_environment(directory)}
        self.shell("tar -chf big.tar docs")

    def follow(self):
        ways = {"sh": self.shell, "console": self.console, "julia-repl": self.repl, "julia": self.julia,
                "lua": self.lua, "c": self.c_program, "text": self.prose, "sh fresh": lambda text: None}
        for block in self.blocks:
            try:
                if block.label.endswith(" real"):
                    self.with_real_julia(block)
                elif block.label.startswith("c "):
                    self.excerpt(block.text, ROOT / block.label.removeprefix("c "))
                else:
                    assert block.label in ways, f"nothing runs a block with the label {block.label!r}"
                    ways[block.label](block.text)
            except AssertionError as fault:
                raise AssertionError(f"{block}: {fault}") from None

    def with_real_julia(self, block):
        """Only `make test-jits` has a Julia."""
        if julia := os.environ.get("LAPSE_JULIAS", "").split(":")[-1]:
            self.environment["PATH"] += f":{os.path.dirname(julia)}"
            self.environment["JULIA_DEPOT_PATH"] = f"{self.directory}/depot:"
            ways = {"sh real": self.shell, "console real": self.console,
                    "julia real": lambda text: self.shell('julia "$0"', self.write("example.jl", text))}
            ways[block.label](block.text)

    def shell(self, script, *arguments, text=""):
        outcome = run(["sh", "-ec", f"exec 2>&1\n{script}", *arguments], text=text, directory=self.directory,
                      environment=self.environment, seconds=120)
        assert outcome.status == 0, f"{script}\n{outcome.ending()}\n{outcome.output}"
        return outcome.output

    def compare(self, shown, printed):
        fault = shape_fault(shown, printed)
        assert not fault, f"{fault}\nThe output was:\n{printed}"

    def console(self, text):
        before, *parts = COMMAND.split(text)
        assert parts and not before, "the block does not start with `$ `"
        for command, shown in zip(parts[::2], parts[1::2]):
            self.compare(shown, self.shell(command))

    def repl(self, text):
        assert ENTRY.match(text), "the block does not start with `lapse> `"
        if not self.session:
            entries = ["".join(ENTRY.findall(block.text)) for block in self.blocks if block.label == "julia-repl"]
            self.session = self.shell("lapse", text='print("\\f")\n'.join(entries)).split(END_OF_BLOCK)
        printed = self.session.pop(0)
        assert printed.count("ERROR") == text.count("ERROR"), printed
        self.compare(ENTRY.sub("", text), printed)

    def write(self, name, text):
        (self.directory / name).write_text(text)
        return name

    def julia(self, text):
        self.shell('lapse "$0"', self.write("example.jl", f'include("prelude.jl")\n{text}'))

    def lua(self, text):
        self.shell('lua5.4 -l prelude "$0"', self.write("example.lua", text))

    def c_program(self, text):
        self.shell(f"{COMPILE_C}\n./example", self.write("example.c", text))

    def excerpt(self, text, source):
        unread = iter(source.read_text().splitlines())
        for line in map(str.strip, text.splitlines()):
            assert line in ("", "...") or any(line in other for other in unread), f"{source.name} lacks: {line}"

    def prose(self, text):
        assert not COMMAND.search(text) and not ENTRY.search(text), "a command stands in a block of text"

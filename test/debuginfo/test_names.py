"""The names of symbols, stubs and labels, and of code that has none."""

import platform
import re
import string
import unittest

from debuginfo.agreement import functions_of, llvm_disagreements, look_up, random_addresses
from debuginfo.building import CC, CXX, PROGRAMS, Building
from harness.process import HAS_LLVM, LAPSE

on_x86_64 = unittest.skipUnless(platform.machine() == "x86_64", "the program is for x86-64")


def doubling(levels):
    """A short symbol for `f(p<int, int>, p<p<int, int>, p<int, int> >, ...)`."""
    return "_Z1f1pIiiE" + "".join(f"S_IS{last}_S{last}_E" for last in (string.digits + string.ascii_uppercase)[:levels])


class Symbols(Building):
    def names_of(self, *symbols):
        source = self.program("".join(f'.type "{symbol}", %function\n"{symbol}": .fill 16\n.size "{symbol}", 16\n'
                                      for symbol in symbols), "symbols.s")
        self.tool(*CC, "-shared", "-nostdlib", source, "-o", "symbols.so")
        starts = {function.name: function.start for function in functions_of(self.scratch / "symbols.so")}
        return [chain[0].function for chain in look_up(self.scratch / "symbols.so", [starts[each] for each in symbols])]

    def test_each_language_has_the_names_of_its_source(self):
        names = {
            "_Z6encodei": "encode(int)",
            "_Z6encoded.cold": "encode(double)",
            "_ZZ4mainENKUlvE0_clEv.isra.0": "main::{lambda()#2}::operator()() const",
            "_ZThn8_N5Shape4drawEv": "non-virtual thunk to Shape::draw()",
            "_Z4nameB5cxx11v._omp_fn.1": "name[abi:cxx11]()",
            "_ZN4core3ptr13drop_in_place17h0123456789abcdefE": "core::ptr::drop_in_place",
            "_ZN1r4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE": "r::main::{closure#cdef}",
            "_ZN39_$LT$r..$u5927$$u10400$..V$LT$T$GT$$GT$1f17h0123456789abcdefE": "<r::大𐐀::V<T>>::f",
            "_RNCNvCs1234_7mycrate4mains_0B3_": "mycrate::main::{closure#1}",
            "_D3std5stdio7writelnFiZv": "std.stdio.writeln(int)",
            "__heat_MOD_relax": "heat::relax",
            "__heat_flow_MOD_step_2._omp_fn.0": "heat_flow::step_2",
            "_QMheatPsettle": "heat::settle",
            "__IS_MOD_ODD": "__IS_MOD_ODD",
            "_Zebra": "_Zebra",
            "_DEBUG": "_DEBUG",
        }
        self.assertEqual(dict(zip(names, self.names_of(*names))), names)

    def test_a_long_symbol_is_demangled_and_one_without_end_is_left(self):
        deep = "_Z1f" + "P" * 900 + "i" + "N1a1bE" * 300
        self.assertEqual(self.names_of(deep, doubling(1), doubling(35)),
                         [f"f(int{'*' * 900}{', a::b' * 300})", "f(p<int, int>, p<p<int, int>, p<int, int> >)", doubling(35)])

    def test_of_several_names_the_best_known_is_chosen(self):
        text = ".globl __labs, labs, llabs\n.weak imax\n" + "".join(
            f".type {name}, %function\n.size {name}, 16\n{name}:\n" for name in ("__labs", "imax", "llabs", "labs", "own"))
        path = self.build(self.program(text + ".fill 16\n", "aliases.s"), "-g0", "-shared", "-nostdlib")
        self.assertEqual(look_up(path, self.addresses_in(path, "labs"))[0][0].function, "labs")

    @on_x86_64
    def test_a_label_names_only_the_code_up_to_the_next_function(self):
        path = self.build("labels.s", "-g0", "-shared")
        start = self.addresses_in(path, "sized").start - 16
        self.assertEqual([chain[0].function for chain in look_up(path, range(start + 12, start + 80, 16))],
                         ["bare", "sized", f"(code at {start + 44:#x})", "before_stripped", f"(function at {start + 64:#x})"])

    def test_stubs_have_the_names_that_objdump_gives(self):
        layouts = [[], ["-fno-pie", "-no-pie"], ["-Wl,-z,now"]]
        if platform.machine() == "x86_64":
            layouts.append(["-fcf-protection", "-Wl,-z,ibtplt"])
        for flags in layouts:
            path = self.build("hot.c", *flags)
            stubs = re.findall(r"(?m)^(\w+) <(\w+@plt)>:", self.tool("objdump", "--disassemble", path))
            self.assertIn("clock@plt", [name for _, name in stubs])
            for offset in (0, 4):
                chains = look_up(path, [int(address, 16) + offset for address, _ in stubs])
                self.assertEqual([chain[0].function for chain in chains], [name for _, name in stubs], flags)
        self.assert_survives_damage(path, [int(address, 16) for address, _ in stubs], r"\.(rela\..*|plt.*|dynsym|dynstr|shstrtab)")

    @on_x86_64
    def test_a_static_programs_stubs_are_named_too(self):
        path = self.build("hot.c", "-static")
        start, size = (int(word, 16) for word in re.search(r" \.plt +\w+ +(\w+) \w+ (\w+)", self.tool("readelf", "-SW", path)).groups())
        names = [chain[0].function for chain in look_up(path, range(start, start + size, 8))]
        self.assertIn("strlen@plt", names)
        self.assertTrue(all(name.endswith("@plt") for name in names), names)


class Programs(Building):
    def test_inlined_overloads_and_lambdas_stay_apart_and_agree_with_llvm(self):
        path = self.build("library.cpp", compiler=CXX)
        names = self.names_in(path)
        order = "(anonymous namespace)::Order const&"
        self.assertLessEqual({f"(anonymous namespace)::scaled({order}, unsigned long)",
                              "(anonymous namespace)::scaled(char const*, double)"}, names)
        self.assertEqual(len([name for name in names if re.fullmatch(r"main::[^:]+(:\d+\})?::operator\(\)\(.*\) const", name)]), 2)
        self.assertEqual(look_up(path, self.addresses_in(path, "main")[:1])[0][-1].file, str(PROGRAMS / "library.cpp"))
        if HAS_LLVM:
            self.assertEqual(llvm_disagreements(path)[:3], [])
        self.assert_survives_damage(path, random_addresses(functions_of(path), 100), r"\.debug_(?!loc).*|\.strtab|\.symtab")

    @unittest.skipUnless(HAS_LLVM, "needs llvm-symbolizer")
    def test_our_own_program_agrees_with_llvm(self):
        self.assertEqual(llvm_disagreements(LAPSE)[:3], [])

"""Random programs. Each case is one function, which is called with several sets of arguments."""

from dataclasses import dataclass
from random import Random

from differential.expressions import Expressions

PRELUDE = """\
struct Point
    x::Int
    y::Float64
end
mutable struct Cell
    count::Int
    loose
    optional::Union{Int,Nothing}
    point::Point
end
struct Wrapper{T}
    item::T
end
const NOTES = Any[]
const SLOT = Any[nothing]
note(x) = (push!(NOTES, x); x)
opaque(x) = (SLOT[1] = x; SLOT[1])
grow!(v, x) = length(v) < 9 && push!(v, x)
small() = length(NOTES) % 5
split_point(p) = (p.x, p.y)
scale(x; by = 2) = x * by
plus(x) = x
plus(x, rest...) = x + plus(rest...)
weight(x) = 1
weight(x::Integer) = 2
weight(x::Int) = 3
weight(x::Union{Nothing,Float64}) = 4
weight(x::Tuple{Any,Float64}) = 5
weight(x::Wrapper{T}) where {T<:Real} = 6
@enum Level low middle high
function simd_sum(v)
    total = 0
    @inbounds @simd for i in eachindex(v)
        total += v[i]
    end
    return total
end
function try_case(f, arguments...)
    empty!(NOTES)
    try
        print(f, " gives ", repr(f(arguments...)))
    catch e
        print(f, " throws ", typeof(e))
    end
    foreach(x -> print(" ", repr(x)), NOTES[1:min(end, 30)])
    println()
end
"""

KINDS = ["integer"] * 4 + ["float"] * 2 + ["number", "bool", "maybe", "tuple", "point", "cell", "vector",
                                           "vector", "single", "complex", "named"]
SIMPLE_STATEMENTS = [
    "note(<anything>)", "note(<integer>)", "note(<number>)", "note(<bool>)", "<vector>[<index>] = <number>",
    "<cell>.count <+=|-=|*=> <integer>", "<cell>.loose = <number>", "<cell>.optional = <maybe>",
    "<cell>.point = <point>", "note(<cell>.point)", "(<bool> && <bool>) && return <anything>",
    "(<bool> && <bool>) && error(\"raised\")", "<bool> && (late = <number>)", "<bool> && <bool> && note(late)",
    "grow!(<vector>, <index>)", "let w = <vector>; w <.=|.+=|.*=> <vector>; end",
    "<vector>[<index>:end] <.=|.-=> <index>",
    "let w = <vector>; @views w[2:end] .+= w[1:end-1]; note(copy(w)); end",
]
UPDATES = {"integer": ["+=", "-=", "*=", "⊻=", "÷=", ">>="], "float": ["+=", "*=", "/="], "number": ["+=", "*="],
           "single": ["+=", "/="], "complex": ["+=", "*="], "vector": [".+=", ".="]}
LOOPS = ["for {0} in 1:<index>", "for {0} in <index>:-1:0", "for {0} in 0:2:5, other in 1:2",
         "for {0} in copy(<vector>)", "for {0} in (<integer>, <integer>)", "for {0} in typemax(Int)-2:typemax(Int)",
         "for (other, {0}) in enumerate(copy(<vector>))"]
EXPRESSION_DEPTH = 3
BLOCK_DEPTH = 3
CALLS = 5


def indented(lines):
    return ["    " + line for line in lines]


@dataclass
class Place:
    depth: int = 0
    in_loop: bool = False

    def looping(self):
        return Place(self.depth, True)


class Case:
    def __init__(self, random):
        self.random = random
        self.expressions = Expressions(random)
        self.variables = self.expressions.variables
        self.name_count = 0

    def fill(self, form):
        return self.expressions.fill(form, self.random.randint(1, EXPRESSION_DEPTH))

    def new_name(self):
        self.name_count += 1
        return f"v{self.name_count}"

    def declaration(self, place):
        name, kind = self.new_name(), self.random.choice(KINDS + ["closure"])
        declared = {"integer": "Int", "float": "Float64"}.get(kind) if self.random.random() < 0.15 else None
        line = self.fill(f"{name}::{declared} = <{kind}>" if declared else f"{name} = <{kind}>")
        self.variables[name] = kind
        return [line]

    def assignment(self, place):
        """A closure is never reassigned, since it could then call itself for ever."""
        name = self.random.choice([name for name, kind in self.variables.items() if kind != "closure"])
        kind = self.variables[name]
        return [self.fill(f"{name} {self.random.choice(['='] * 2 + UPDATES.get(kind, []))} <{kind}>")]

    def simple(self, place):
        return [self.fill(self.random.choice(SIMPLE_STATEMENTS))]

    def destructuring(self, place):
        first, second = self.new_name(), self.new_name()
        line = self.fill(f"{first}, {second} = <tuple>")
        self.variables.update({first: "integer", second: "float"})
        return [line]

    def jump(self, place):
        return [self.fill("<bool> && <break|continue>")] if place.in_loop else self.simple(place)

    def choice(self, place):
        return [self.fill("if <bool>"), *self.block(place), "else", *self.block(place), "end"]

    def narrowing(self, place):
        name = self.new_name()
        kind, test = self.random.choice([("number", "!== nothing"), ("integer", "isa Integer"), ("float", "isa Float64")])
        return [self.fill(f"{name} = <maybe>"), f"if {name} {test}", *self.block(place, {name: kind}), "end"]

    def for_loop(self, place):
        name = self.new_name()
        head = self.fill(self.random.choice(LOOPS).format(name))
        return [head, *self.block(place.looping(), {name: "integer"}), "end"]

    def while_loop(self, place):
        """Some run long enough to become hot while they are running."""
        name = self.new_name()
        rounds = self.random.choice([3, 3, 5 if place.depth else 1500])
        return [f"{name} = 0", f"while ({name} += 1) <= {rounds}", *self.block(place.looping()), "end"]

    def guarded(self, place):
        body = ["try", *self.block(place)]
        catch = ["catch e", "    note(typeof(e))", *self.block(place)]
        if self.random.random() < 0.2:
            catch.append(self.fill("    <bool> && rethrow()"))
        final = ["finally", *self.block(Place(place.depth))]
        return body + self.random.choice([catch, catch, catch + final, final]) + ["end"]

    def do_block(self, place):
        name = self.new_name()
        head = self.fill(f"foreach((<number>, <number>)) do {name}")
        return [head, *self.block(Place(place.depth), {name: "number"}), "end"]

    def statement(self, place):
        makers = [self.declaration] * 2 + [self.assignment] * 4 + [self.simple] * 3 + [self.destructuring, self.jump]
        if place.depth < BLOCK_DEPTH:
            makers += [self.choice, self.narrowing, self.for_loop, self.while_loop, self.do_block] + [self.guarded] * 3
        return self.random.choice(makers)(place)

    def block(self, place, bound=None):
        outer = dict(self.variables)
        self.variables.update(bound or {})
        inner = Place(place.depth + 1, place.in_loop)
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(inner)]
        self.variables.clear()
        self.variables.update(outer)
        return indented(lines)

    def text(self, name):
        kinds = ["integer"] + self.random.choices(KINDS, k=3)
        calls = [self.expressions.fill(f"try_case({name}, <{'>, <'.join(kinds)}>)", 0) for _ in range(CALLS)]
        parameters = {self.new_name(): kind for kind in kinds}
        self.variables.update(parameters)
        body = [line for _ in range(self.random.randint(2, 6)) for line in self.statement(Place())]
        results = [name for name, kind in self.variables.items() if kind != "closure"]
        lines = [f"function {name}({', '.join(parameters)})", "    local late", *indented(body),
                 f"    return ({', '.join(results)},)", "end", *calls]
        return "\n".join(lines) + "\n"


def generate(seed, count=12):
    """The texts of a program's cases. Each runs by itself after the PRELUDE."""
    return [Case(Random(f"{seed}/{number}")).text(f"case{number}") for number in range(count)]

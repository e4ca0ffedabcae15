"""Random expressions of a given kind. Each has one result in Julia, on every platform."""

import re

HOLE = re.compile(r"<([^<> ]+)>")
INTEGER_RANGES = {"Int": (-2**63, 2**63 - 1), "Int32": (-2**31, 2**31 - 1), "UInt8": (0, 2**8 - 1),
                  "UInt16": (0, 2**16 - 1), "UInt32": (0, 2**32 - 1), "UInt64": (0, 2**64 - 1)}
FLOATS = ("0.0 (-0.0) 0.5 1.0 (-1.5) 2.5 3.0 0.1 255.5 256.0 (-7.25) 1.0e-310 1.0e308 NaN Inf (-Inf) "
          "2147483648.0 9007199254740993.0 9.223372036854776e18 (-9.223372036854776e18) "
          "1.8446744073709552e19").split()

# A form's <kind> is an expression of that kind, and <a|b> is one of the words. A number is an integer or a
# float, a single is a Float32, a maybe is a number or nothing, and an anything may be of any kind. Repeated forms are
# likelier.
FORMS = {
    "integer": [
        "(<integer> <+|-|*> <integer>)", "(<integer> <+|-|*> <integer>)", "(<integer> <&|⊻> <integer>)",
        "(<integer> | <integer>)", "<div|rem|mod|fld|cld>(<integer>, <integer>)", "(<integer> <shift> <integer>)",
        "(<integer> <shift> <0|1|7|8|31|32|63|64|-1>)", "(<-|~><integer>)", "<abs|sign|one>(<integer>)",
        "<count_ones|leading_zeros|trailing_zeros>(<integer>)", "<min|max>(<integer>, <integer>)",
        "(<integer>^<0|2|3|(small())>)", "(<integer> % <type>)", "<type>(<number>)", "Int(<bool>)",
        "<trunc|floor|ceil|round>(<type>, <float>)", "(<integer> <+|*> <bool>)", "length(<vector>)",
        "<vector>[<index>]", "<vector>[end]", "sum(<vector>)", "<point>.x", "<cell>.count", "<tuple>[1]",
        "(<integer>, <integer>, <integer>)[<index>]", "weight(<anything>)", "(opaque(<integer>)::<Integer|Signed>)",
        "<named>.count", "sum(<vector> .<compare> <number>)", "(@view <vector>[<index>:end])[<index>]",
        "simd_sum(<vector>)", "Int(Level(<index>))",
    ],
    "float": [
        "(<float> <+|-|*|/> <float>)", "(<float> <+|-|*> <number>)", "(<number> / <number>)", "(-<float>)",
        "<abs|floor|ceil|round|trunc|sqrt|sign>(<float>)", "<min|max|rem|mod>(<float>, <float>)",
        "Float64(<number>)", "(<float>^<2|3>)", "<point>.y", "<tuple>[2]", "(<bool> * <float>)",
        "Float64(<single>)", "(<single> <+|*> <float>)", "<real|imag|abs2>(<complex>)", "<named>[<:size|2>]",
        "((<float>, <float>) .<+|-|*> <float>)[<index>]",
    ],
    "bool": [
        "(<integer> <compare> <integer>)", "(<number> <compare> <number>)", "(<float> <compare> <float>)",
        "(<number> <compare> <number> <compare> <number>)", "(<bool> && <bool>)", "(<bool> || <bool>)", "(!<bool>)",
        "<isnan|isinf|isfinite>(<float>)", "<iseven|iszero>(<integer>)", "<isequal|isless>(<number>, <number>)",
        "(<integer> === <integer>)", "(<maybe> === nothing)", "(<tuple> == <tuple>)", "(<integer> in <vector>)",
        "(<anything> isa <Int|Integer|Unsigned|Real|Float64|Tuple|Point|Union{Nothing,Bool}>)",
        "(<cell> === <cell>)", "(<integer> in <index>:<index>)", "(<single> <compare> <number>)",
        "(<complex> == <complex>)", "<isequal|==>(<named>, <named>)",
    ],
    "number": [
        "<integer>", "<float>", "(<bool> ? <integer> : <float>)", "(<number> <+|-|*> <number>)", "<cell>.loose",
        "something(<maybe>, <number>)", "(<integer>, <float>)[<index>]", "<closure>(<number>)", "plus(<tuple>...)",
        "scale(<number>; by = <number>)", "scale(<number>)", "Wrapper(<number>).item", "plus(<number>, <number>, <number>)",
    ],
    "maybe": ["nothing", "<number>", "(<bool> ? <integer> : nothing)", "<cell>.optional", "findfirst(iseven, <vector>)"],
    "tuple": ["(<integer>, <float>)", "split_point(<point>)", "Wrapper(<tuple>).item"],
    "point": ["Point(<integer>, <number>)", "Point(<tuple>...)", "Wrapper(<point>).item"],
    "cell": ["Cell(<index>, <number>, <index|nothing>, <point>)"],
    "vector": ["Int[<index>, <integer>, <index>]", "Int[<index>]", "<vector>[<index>:<index>]", "copy(<vector>)",
               "Int[k * <index> for k in 1:<index>]", "Int[k for k in <vector> if k <compare> <number>]",
               "(<vector> .<+|-|*> <vector>)", "(<abs|sign>.(<vector>) .<+|*> <index>)", "(@. 2 * $(<vector>) - 1)",
               "ifelse.(<vector> .<compare> <number>, <index>, <vector>)"],
    "single": ["Float32(<number>)", "(<single> <+|-|*|/> <single>)", "(<single> <+|*> <integer>)", "(-<single>)",
               "<abs|floor|round|sqrt>(<single>)", "<min|max>(<single>, <single>)", "(<single>^<2|3>)"],
    "complex": ["Complex(<float>, <float>)", "(<complex> <+|-|*> <complex>)", "(<complex> <+|-|*> <float>)",
                "conj(<complex>)", "(<complex>^2)"],
    "named": ["(count = <integer>, size = <float>)", "merge(<named>, (size = <float>,))", "(; <named>..., count = <integer>)"],
    "closure": ["(z -> z <+|-|*> <number>)", "(z -> <bool> ? z : <number>)", "abs", "scale"],
    "anything": ["<integer>", "<float>", "<bool>", "<maybe>", "<tuple>", "<point>", "(<bool> ? <anything> : <anything>)",
                 "(<anything>, <anything>)", "Wrapper(<anything>)", "<single>", "<complex>", "<named>",
                 "(<vector> .<+|*|/> <number>)", "<:word|\"text\"|'c'>"],
}

LEAVES = {
    "bool": ["true", "false"], "number": ["<integer>", "<float>"], "maybe": ["nothing", "<integer>", "<float>"],
    "tuple": ["(<integer>, <float>)"], "point": ["Point(<index>, <float>)"], "closure": ["abs", "scale"],
    "cell": ["Cell(<index>, <number>, nothing, <point>)"], "vector": ["Int[<index>, <index>, 7, -3]"],
    "anything": ["<integer>", "<float>", "<maybe>"], "float": FLOATS,
    "single": ["0.0f0", "1.5f0", "(-0.1f0)", "3.0f38", "16777216.0f0", "1.0f-40", "NaN32", "Inf32"],
    "complex": ["Complex(<float>, <float>)"], "named": ["(count = <integer>, size = <float>)"],
}

WORDS = {"shift": ["<<", ">>", ">>>"], "compare": ["<", "<=", "==", "!=", ">", ">="]}


class Expressions:
    def __init__(self, random):
        self.random = random
        self.variables = {}  # name: kind
        # Most functions keep to a few types, so that the JIT can infer them.
        self.types = ["Int"] * 3 + random.sample(sorted(INTEGER_RANGES), random.choice([0, 1, 1, 3]))

    def variable(self, kind):
        names = [name for name, its_kind in self.variables.items() if its_kind == kind]
        return self.random.choice(names) if names else None

    def integer_literal(self):
        name = self.random.choice(self.types)
        least, most = INTEGER_RANGES[name]
        edges = [least, least + 1, most, most - 1, most // 2 + 1, self.random.randint(least, most), -1, 0, 64]
        value = max(least, self.random.choice(edges) if self.random.random() < 0.4 else self.random.randint(-4, 9))
        if value == least < 0:
            return f"typemin({name})"
        if name.startswith("U"):
            return f"0x{value:0{most.bit_length() // 4}x}"
        return f"{name.removesuffix('Int')}({value})" if value < 0 or name != "Int" else str(value)

    def index(self):
        if self.random.random() < 0.3 and (name := self.variable("integer")):
            return f"Int({name} & 0x03)"
        return self.random.choice(["1", "1", "1", "2", "2", "2", "3", "0", "5"])

    def make(self, kind, depth):
        if depth > 0 and self.random.random() < 0.75:
            if self.random.random() < 0.05:
                return self.fill(self.random.choice([f"(<bool> ? <{kind}> : <{kind}>)", f"opaque(<{kind}>)"]), depth)
            return self.fill(self.random.choice(FORMS[kind]), depth)
        if self.random.random() < 0.75 and (name := self.variable(kind)):
            return name
        return self.integer_literal() if kind == "integer" else self.fill(self.random.choice(LEAVES[kind]), 0)

    def fill_hole(self, hole, depth):
        hole = self.random.choice(hole.split("|"))
        if hole in FORMS:
            return self.make(hole, depth - 1)
        if hole == "index":
            return self.index()
        return self.random.choice(self.types if hole == "type" else WORDS.get(hole, [hole]))

    def fill(self, form, depth):
        return HOLE.sub(lambda match: self.fill_hole(match[1], depth), form)

# What compiled code does allocate is counted, in every mode.
using Printf

mutable struct Cell
    value::Float64
end
struct Loose
    value
end

const KEPT = Any[nothing]
untyped = 1.5

@noinline cell(x) = KEPT[1] = Cell(x)
@noinline loose(x) = Loose(x)

function reassigned(x)
    add = y -> x += y
    KEPT[1] = add
    return add(1.5)
end

function check(name, f::F, x) where {F}
    f(x)
    bytes = @allocated f(x)
    bytes > 0 || println(name, " allocates nothing")
end

check("vector", zeros, 10)
check("literal", x -> KEPT[1] = [x, x], 2.5)
check("comprehension", n -> [2i for i in 1:n], 10)
check("growth", n -> (v = Int[]; foreach(i -> push!(v, i), 1:n); v), 100)
check("mutable struct", cell, 2.5)
check("string", n -> "number $n", 5)
check("sprintf", x -> @sprintf("%.2f", x), 2.5)
check("split", split, "a b c")
check("sort", sort, [3, 1, 2])
check("Dict", n -> Dict(n => n), 5)
check("element of Any", x -> (KEPT[1] = x + 1; nothing), 2.5)
check("field without a type", x -> KEPT[1] = loose(x + 1), 2.5)
check("reading a global", x -> untyped * x + x, 2.5)
check("setting a global", x -> (global untyped = x + 1; nothing), 2.5)
check("dispatch", v -> v[1] * v[2] + v[1], Any[1.5, 2.5])
check("captured and reassigned", reassigned, 2.5)
check("another task", n -> fetch(Threads.@spawn zeros(n)), 10)
println("checked") # expect: checked

println(@allocated(zeros(1000)) >= 8000) # expect: true
println(@allocated(nothing)) # expect: 0

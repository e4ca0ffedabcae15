# modes: all
# ../test_measuring.py also runs this with the default options, if the build has the JIT.
# The count is the same wherever the macro is, and from its first use on.
mutable struct Cell
    value::Float64
end
const KEPT = Cell[Cell(0.0)]

@noinline small(a, b) = a * b + 1.5
@noinline cells(n) = foreach(i -> KEPT[1] = Cell(small(i, 0.5)), 1:n)
small(1.5, 2.5)
cells(1)

x = 1.5
println(@allocated small(1.5, 2.5)) # expect: 0
println(@allocated small(x, x)) # expect: 0
println(@allocated x * x * x) # expect: 0
println(@allocated x isa Int) # expect: 0
println(@allocated small(small(x, x), x)) # expect: 32
println(@allocated cells(3)) # expect: 48
println(@allocated cells(100_000)) # expect: 1600000

assigned = @allocated small(small(1.5, 2.5), 0.5)
const CONSTANT = @allocated small(small(1.5, 2.5), 0.5)
typed::Int = @allocated small(small(1.5, 2.5), 0.5)
println((assigned, CONSTANT, typed)) # expect: (0, 0, 0)

let total = 0.0
    bytes = @allocated for i in 1:3
        total += small(total, 0.5)
    end
    println(bytes) # expect: 0
end
println([@allocated(cells(n + 1)) for n in 1:3]) # expect: [32, 48, 64]

inside(a) = @allocated small(a, a) + small(a, 2a)
nested(a) = @allocated @allocated small(a, a) + a
println((inside(1.5), inside(1.5), nested(1.5))) # expect: (0, 0, 0)
println(fetch(Threads.@spawn inside(2.5))) # expect: 0

# The caller is compiled, and has not yet taken the branch to its callee.
@noinline rare(x) = (x, x + 0.5)
function sometimes(n)
    total = 0.0
    for i in 1:n
        total += i > 2 ? rare(total)[2] : 1.0
    end
    return total
end
sometimes(1)
println(@allocated sometimes(5)) # expect: 0

# Leaving the expression early
function early(x)
    for i in 1:3
        @allocated i == 1 ? continue : i == 2 && return x
    end
end
println(early(2.5)) # expect: 2.5
println(try @allocated(error("out")) catch e; e.msg end) # expect: out
println(@allocated small(x, x)) # expect: 0

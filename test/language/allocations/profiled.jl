# lapse only
# modes: all
# ../test_measuring.py also runs this with the default options, if the build has the JIT.
# The allocation profiler sees the program's objects, and none of the interpreter's or the compiler's.
using Profile

mutable struct Cell
    value::Float64
end

@noinline scale(x) = x * 2.5

function show_types()
    println(join(unique(alloc.type for alloc in Profile.Allocs.fetch().allocs), " "), ".")
    Profile.Allocs.clear()
end

fill_up(a) = for _ in 1:100; push!(a, 1); end
fill_up(Int[])
a = Int[]
Profile.Allocs.@profile sample_rate = 1 fill_up(a)
show_types() # expect: Vector{Int64}.

Profile.Allocs.@profile sample_rate = 1 scale(scale(1.5)) + sum((1.5, 2.5))
show_types() # expect: .

function between_calls(x)
    Profile.Allocs.start(sample_rate = 1)
    result = (scale(x) * x + 1.5, Cell(x))
    Profile.Allocs.stop()
    return result
end
between_calls(2.0)
show_types() # expect: Cell.

Profile.Allocs.start(sample_rate = 1)
defined(x::T; by = 2) where {T} = x * by
struct Declared{T}
    field::T
end
defined(1.5) + scale(2.5)
@allocated scale(3.5)
Profile.Allocs.stop()
show_types() # expect: .

untyped = 1.5
Profile.Allocs.@profile sample_rate = 1 scale(untyped)
show_types() # expect: Float64.

# Usage: shapes.jl SHAPE..., where a shape is SAMPLES,DEPTH,THREADS,STACKS,OBJECTS.
# Work that gives a profile each of those shapes.
include("timing.jl")

const ROUNDS_FOR_A_LEAF = 2000
const CALLS_FOR_A_SAMPLE = 5
const KEPT = Ref{Any}(nothing)

struct Shape
    samples::Int
    depth::Int
    threads::Int
    stacks::Int
    objects::Int
end

const SHAPES = [Shape([parse(Int, size) for size in split(label, ",")]...) for label in ARGS]

# Each leaf is compiled by itself, and so has an object of its own.
define_leaf(number::Int) = include_string(Main, """
    function leaf_$number(x::Int)
        for _ in 1:$ROUNDS_FOR_A_LEAF
            x = scramble(x) ⊻ (x >>> 7)
        end
        KEPT[] = Ref(x)
        return x
    end""")

const LEAVES = Any[define_leaf(number) for number in 1:maximum(shape -> shape.objects, SHAPES)]

# Each bit of `path` picks one of two calls.
@noinline function branch(leaf, depth::Int, path::Int)::Int
    depth == 0 && return leaf(path)
    isodd(path) && return branch(leaf, depth - 1, path >> 1) + 1
    return branch(leaf, depth - 1, path >> 1) + 2
end

function call_leaves(shape::Shape, calls::UnitRange{Int})
    for call in calls
        SINK[] += branch(LEAVES[call%shape.objects+1], shape.depth, call % shape.stacks)
    end
end

function work(shape::Shape, calls::Int = CALLS_FOR_A_SAMPLE * shape.samples)
    share = cld(calls, shape.threads)
    for first in 1:share:calls
        wait(Threads.@spawn call_leaves(shape, first:first+share-1))
    end
end

endswith(PROGRAM_FILE, "shapes.jl") && foreach(work, SHAPES)

# How much longer a whole program takes under @profile. Arguments: its file, and a small size for its `main`.
using Profile

include(popfirst!(ARGS))

function plain(size::Int)::Float64
    GC.gc(false) # so that each run meets as many collections
    return @elapsed main(size)
end

function profiled(size::Int)::Float64
    Profile.clear()
    return @profile plain(size)
end

"The order is random, so that neither a drift in the machine's speed nor a cycle of the heap's favours one side."
function slowdown(size::Int)::Float64
    if rand() < 0.5
        without, with = plain(size), profiled(size)
    else
        with, without = profiled(size), plain(size)
    end
    return 100 * (with / without - 1)
end

function measure(size::Int)
    warm = time() + 1.5
    while time() < warm
        slowdown(size)
    end
    # Runs are short, so that those with and without the profiler meet the same noise.
    while min(plain(size), plain(size)) < 0.05
        size += size ÷ 4
    end
    stop = time() + 8
    while time() < stop
        println("slowdown ", slowdown(size))
    end
end

measure(parse(Int, ARGS[1]))

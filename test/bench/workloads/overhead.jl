# How much longer a whole program takes under @profile. Arguments: its file, and a size for its `main`.
using Profile

const PROGRAM = popfirst!(ARGS)
const SIZE = parse(Int, ARGS[1])
include(PROGRAM)

function plain(runs::Int)::Float64
    GC.gc(false) # so that each run meets as many collections
    return @elapsed for _ in 1:runs
        main(SIZE)
    end
end

function profiled(runs::Int)::Float64
    Profile.clear()
    return @profile plain(runs)
end

"The order is random, so that neither a drift in the machine's speed nor a cycle of the heap's favours one side."
function slowdown(runs::Int)::Float64
    if rand() < 0.5
        without, with = plain(runs), profiled(runs)
    else
        with, without = profiled(runs), plain(runs)
    end
    return 100 * (with / without - 1)
end

warm = time() + 2
while time() < warm
    slowdown(1)
end
# Rounds are short, so that runs with and without the profiler meet the same noise.
const RUNS = ceil(Int, 0.04 / plain(1))
stop = time() + 6
while time() < stop
    println("slowdown ", slowdown(RUNS))
end

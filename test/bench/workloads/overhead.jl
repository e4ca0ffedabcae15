# How much longer a whole program takes under @profile. Arguments: its file, and a size for its `main`.
using Profile

const PROGRAM = popfirst!(ARGS)
const SIZE = parse(Int, ARGS[1])
include(PROGRAM)

function plain(runs::Int)::Float64
    return @elapsed for _ in 1:runs
        main(SIZE)
    end
end

function profiled(runs::Int)::Float64
    Profile.clear()
    return @profile plain(runs)
end

"The runs are in mirrored order, so that a drift in the machine's speed cancels."
function slowdown(runs::Int)::Float64
    first, second, third, fourth = plain(runs), profiled(runs), profiled(runs), plain(runs)
    return 100 * ((second + third) / (first + fourth) - 1)
end

warm = time() + 1
while time() < warm
    slowdown(1)
end
# Rounds are short, so that runs with and without the profiler meet the same noise.
const RUNS = ceil(Int, 0.04 / plain(1))
stop = time() + 6
while time() < stop
    println("slowdown ", slowdown(RUNS))
end

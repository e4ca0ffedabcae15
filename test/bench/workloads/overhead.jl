# How much longer a whole program takes under @profile. Arguments: its file, and a size for its `main`.
using Profile

const PROGRAM = popfirst!(ARGS)
const SIZE = parse(Int, ARGS[1])
include(PROGRAM)

plain()::Float64 = @elapsed main(SIZE)

function profiled()::Float64
    Profile.clear()
    return @profile plain()
end

"The runs are in mirrored order, so that a drift in the machine's speed cancels."
function slowdown()::Float64
    first, second, third, fourth = plain(), profiled(), profiled(), plain()
    return 100 * ((second + third) / (first + fourth) - 1)
end

slowdown()
stop = time() + 4
while time() < stop
    println("slowdown ", slowdown())
end

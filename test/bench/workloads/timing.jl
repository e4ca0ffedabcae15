# What the workloads share.

"Prints the best time of several warm calls, and the answer, which shows that the work was done."
function time_kernel(name::String, kernel::Function, arguments...)
    answer = kernel(arguments...)
    kernel(arguments...)
    hidden = Any[kernel] # so that no compiler can move the call out of the loop
    best = Inf
    for _ in 1:5
        start = time_ns()
        again = hidden[1](arguments...)
        best = min(best, (time_ns() - start) / 1e6)
        again == answer || error("$name gave two answers")
    end
    println(name, " ms ", round(best, digits = 2), " answer ", answer)
end

scramble(x::Int)::Int = x * 6364136223846793005 + 1442695040888963407

@noinline function compute(rounds::Int, x::Int = 1)::Int
    for _ in 1:rounds
        x = scramble(x) ⊻ (x >>> 7)
    end
    return x
end

const SINK = Ref(0)

function spin(seconds::Float64)
    stop = time() + seconds
    while time() < stop
        SINK[] = compute(10_000, SINK[])
    end
end

"Calls `f` under `depth` frames."
@noinline function descend(f::Function, depth::Int)
    depth == 0 && return f()
    result = descend(f, depth - 1)
    SINK[] += 1
    return result
end

"The seconds of the best of several calls of each function, taken in turn so that both meet the same noise."
function best_of_each(first::Function, second::Function, tries::Int)::Tuple{Float64,Float64}
    times = [(@elapsed(first()), @elapsed(second())) for _ in 1:tries]
    return minimum(pair -> pair[1], times), minimum(pair -> pair[2], times)
end

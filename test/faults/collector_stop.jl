# A task that collections stop keeps its whole lifetime and its whole stack.
# lapse only
# modes: auto
include("samples.jl")

const KEPT = [[i] for i in 1:300_000]
const STARTED = Channel{Int}(1)
const DONE = Ref(false)

@noinline function napper()
    put!(STARTED, 1)
    start = time()
    while !DONE[]
        sleep(0.005)
    end
    return 1000 * (time() - start)
end

function collect_meanwhile()
    task = Threads.@spawn napper()
    take!(STARTED)
    start = cpu_ns()
    while cpu_ns() - start < 200_000_000
        GC.gc()
    end
    DONE[] = true
    return fetch(task)
end

lived = @profile_walltime collect_meanwhile()
println(near(samples_in(:napper), lived, lived / 5)) # expect: near

# A task that collections stop keeps its whole lifetime and its whole stack.
# lapse only
# modes: auto
include("samples.jl")

const KEPT = [[i] for i in 1:300_000]
const STARTED = Channel{Int}(1)
const DONE = Ref(false)

@noinline function napper()
    put!(STARTED, 1)
    while !DONE[]
        sleep(0.005)
    end
end

function collect_often()
    start = cpu_ns()
    while cpu_ns() - start < 200_000_000
        GC.gc()
    end
end

task = Threads.@spawn napper()
take!(STARTED)
@profile_walltime collect_often()
DONE[] = true
wait(task)

counts = Profile.stats()
println(near(samples_in(:napper), 1000 * counts.elapsed_seconds, 10 + counts.no_stack)) # expect: near
report = IOBuffer()
Profile.print(report, tasks = task)
println(occursin("[collector pause]", String(take!(report)))) # expect: true

# Waiting tasks get no signal, so the signals that were sent are the busy task's samples.
using Profile
include("timing.jl")

gate = Channel{Int}(1)
tasks = [Threads.@spawn foreach(identity, gate) for _ in 1:1000]
spin(0.5)
@profile_walltime spin(3.0)
stats = Profile.stats()
close(gate)
foreach(wait, tasks)
println("wall busy_hz ", stats.signals_sent / stats.elapsed_seconds,
        " sampler_percent ", 100 * stats.sampler_cpu_seconds / stats.elapsed_seconds)

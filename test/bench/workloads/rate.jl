# The rate of stacks really walked, and what each costs the program and the sampler thread.
using Profile
include("timing.jl")

"The lengths of the gaps in a loop that reads the clock."
function gaps_ns(seconds::Float64)::Vector{Int}
    gaps = sizehint!(Int[], 100_000)
    last = Int(time_ns())
    stop = last + round(Int, seconds * 1e9)
    while last < stop
        now = Int(time_ns())
        now - last > 400 && push!(gaps, now - last)
        last = now
    end
    return gaps
end

# Longer gaps are the time slices of other processes.
stolen_ns(seconds::Float64)::Int = sum(filter(<(500_000), descend(() -> gaps_ns(seconds), 32)))

stolen_ns(0.2)
quiet = stolen_ns(1.5)
sampled = @profile stolen_ns(1.5)
stats = Profile.stats()
println("cpu walked_hz ", stats.stacks_walked / stats.elapsed_seconds,
        " sampler_us ", 1e6 * stats.sampler_cpu_seconds / stats.stacks_walked,
        " pause_us ", (sampled - quiet) / 1000 / stats.stacks_walked)

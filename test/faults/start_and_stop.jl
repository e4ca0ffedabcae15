# Regions nest, end when an exception leaves them, and add nothing once they have ended.
# lapse only
# modes: auto
include("samples.jl")

@noinline after_inner() = Profile.is_running() ? until_sampled(spin_briefly) + 1 : 0.0

@profile begin
    @profile spin(5)
    after_inner()
end
println(samples_in(:after_inner) > 0) # expect: true

try
    @profile error("inside")
catch
    println(Profile.is_running()) # expect: false
end

function additions_between_regions(cycles)
    added = 0
    for cycle in 1:cycles
        @profile cycle % 20 == 0 ? wait(Threads.@spawn churn(1000)) : churn(1000)
        before = Profile.stats()
        churn(5000)
        after = Profile.stats()
        added += (after.samples - before.samples) + (after.signals_sent - before.signals_sent)
    end
    return added
end

Profile.init(delay = 1e-4)
println(additions_between_regions(haskey(ENV, "LAPSE_TEST_LONG") ? 100_000 : 2000)) # expect: 0

@profile begin
    Threads.@spawn spin(10_000)
    spin(5)
    println("leaving") # expect: leaving
    exit(0)
end

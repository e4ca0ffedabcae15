# Counts times the interval equal the time spent, for short regions and for an absurd rate.
# lapse only
# modes: auto
include("samples.jl")

function short_regions()
    used = 0.0
    for _ in 1:1000
        used += @profile spin(0.5)
    end
    return used
end

spin(0.5)
used, at_most = with_cpu_time(short_regions)
println(between(Profile.stats().samples, used, at_most, 15)) # expect: near
# On a busy machine a region may end before the sampler has had a CPU. That time must go to no other stack.
seen = Profile.stats().samples - Profile.stats().no_stack
println(seen > used / 2, " ", between(samples_in(:spin) / seen, used / at_most, 1, 1 / 12)) # expect: true near

@noinline descend(depth) = depth == 0 ? spin(200) : descend(depth - 1) + 0.0

descend(500)
Profile.clear()
Profile.init(delay = 1e-6)
used, at_most = with_cpu_time(() -> @profile descend(500))
counts = Profile.stats()
println(between(counts.samples / 1000, used, at_most, 1)) # expect: near
println(counts.stacks_walked < counts.samples / 10) # expect: true

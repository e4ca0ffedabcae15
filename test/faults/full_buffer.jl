# Whatever the budget, the total is exact and the losses are counted.
# lapse only
# modes: auto
include("samples.jl")

@noinline function ragged(depth, x)
    depth == 0 && return churn(200)
    x = x * 6364136223846793005 + 1442695040888963407
    if x < 0
        return ragged(depth - 1, x) + 1
    end
    return ragged(depth - 1, x) ⊻ 2
end

function work(milliseconds)
    start = cpu_ns()
    while cpu_ns() - start < milliseconds * 1_000_000
        for _ in 1:20
            SINK[1] = ragged(200, SINK[1])
        end
    end
    return (cpu_ns() - start) / 1_000_000
end

@noinline first_half() = work(100) + 0.0
@noinline second_half() = work(100) + 0.0

function until_merged()
    used = 0.0
    while Profile.stats().merged == 0 && used < 5000
        used += work(10)
    end
    return used
end

work(50)
for budget in (0, 1, 200)
    Profile.clear()
    Profile.init(n = budget)
    used, at_most = with_cpu_time(() -> @profile work(60) + until_merged())
    counts = Profile.stats()
    println(between(counts.samples, used, at_most, 10), " ", counts.merged > 0, " ", length(stacks()) == counts.samples)
end
# expect: near true true
# expect: near true true
# expect: near true true

Profile.clear()
Profile.init(n = 10_000)
first_used, second_used = @profile (first_half(), second_half())
println(near(samples_in(:first_half), first_used, 25)) # expect: near
println(near(samples_in(:second_half), second_used, 25)) # expect: near
println(Profile.stats().memory_bytes <= 80_000) # expect: true

# Fetching and clearing while sampling goes on.
function seen_midway()
    spin(50)
    Profile.clear()
    until_sampled(() -> work(10))
    return stacks()
end

Profile.init(n = 1_000_000)
midway = @profile seen_midway()
println(samples_in(:spin, midway), " ", samples_in(:work, midway) > 0) # expect: 0 true

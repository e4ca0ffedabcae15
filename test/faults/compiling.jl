# Stacks taken while LLVM loads and compiles, and while the collector runs, reach their root.
# lapse only
# modes: auto
include("samples.jl")

const WANTED = haskey(ENV, "LAPSE_TEST_LONG") ? 1_000_000 : 3000

# One cut stack may weigh more than a short run allows, so a run that is over the limit goes on.
function is_decided(counts)
    is_within_limit = counts.cut <= counts.samples / 1000
    return counts.stacks_walked >= WANTED + (is_within_limit ? 0 : 50_000)
end

function compile_and_collect()
    while true
        counts = Profile.stats()
        is_decided(counts) && return counts
        include_string(Main, "made(n) = (s = 0.0; for i in 1:n; s += sqrt(i); end; s); made(50_000)")
        SINK[1] = length([string(i) for i in 1:2000])
        rand() < 0.1 && GC.gc()
    end
end

Profile.init(delay = 2e-4)
counts = @profile compile_and_collect()
println(near(counts.cut, 0, counts.samples / 1000)) # expect: near

# Stacks taken while LLVM loads and compiles, and while the collector runs, reach their root.
# lapse only
# modes: auto
include("samples.jl")

const WANTED = haskey(ENV, "LAPSE_TEST_LONG") ? 1_000_000 : 3000

function compile_and_collect()
    while Profile.stats().stacks_walked < WANTED
        include_string(Main, "made(n) = (s = 0.0; for i in 1:n; s += sqrt(i); end; s); made(50_000)")
        SINK[1] = length([string(i) for i in 1:2000])
        rand() < 0.1 && GC.gc()
    end
end

Profile.init(delay = 2e-4)
@profile compile_and_collect()
counts = Profile.stats()
println(near(counts.cut, 0, counts.samples / 1000)) # expect: near

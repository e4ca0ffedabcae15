# Several threads load libraries, allocate, throw, collect and compile while sampled every 100 µs.
# lapse only
# modes: auto
include("samples.jl")
using Libdl

const ROUNDS = haskey(ENV, "LAPSE_TEST_LONG") ? 1250 : 15

function risky(worker)
    total = 0
    for turn in 1:ROUNDS
        dlclose(dlopen("libcrypt.so.1"))
        ccall(:free, Nothing, (Ptr{Nothing},), ccall(:malloc, Ptr{Nothing}, (Int,), 1000 * turn))
        try
            error("thrown")
        catch
            total += 1
        end
        turn % 5 == 0 && GC.gc()
        name = "made_$(worker)_$turn"
        total += include_string(Main, "$name(n) = (s = 0; for i in 1:n; s += i; end; s); $name(100_000)")
    end
    return total ÷ ROUNDS
end

run_workers() = sum(fetch, [Threads.@spawn risky(worker) for worker in 1:4])

Profile.init(delay = 1e-4)
println(@profile run_workers()) # expect: 20000200004
println(@profile_walltime run_workers()) # expect: 20000200004
println(Profile.stats().stacks_walked > 0) # expect: true

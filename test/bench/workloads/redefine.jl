# Every fourth definition is called often enough to be compiled.

function resident_megabytes()::Float64
    GC.gc()
    return parse(Int, split(first(readlines("/proc/self/statm")))[2]) * ccall(:getpagesize, Cint, ()) / 2^20
end

function caller(rounds::Int)::Int
    total = 0
    for i in 1:rounds
        total += changing(i) - i
    end
    return total
end

for version in 1:10_000
    rounds = version % 4 == 0 ? 20_000 : 1
    total = include_string(Main, "changing(x::Int)::Int = x + $version; caller($rounds)")
    total == version * rounds || error("definition $version did not take effect")
    version % 2000 == 0 && println("after ", version, " megabytes ", resident_megabytes())
end

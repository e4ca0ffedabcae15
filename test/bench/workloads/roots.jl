# How many stacks reach their root where walking is hardest.
using Profile

function compile_one(index::Int)
    include_string(Main, """
        function made$index(n::Int)::Float64
            total = 0.0
            for i in 1:n
                total += sqrt(i + $index) * (i % 3 == 0 ? 1 : -1)
            end
            return total
        end
        made$index(20_000)""")
end

const KEPT = [[i] for i in 1:200_000]

function collect_once(::Int)
    foreach(i -> KEPT[i] = [i], 1:10_000)
    GC.gc()
end

function use_libc(index::Int)
    for size in 1:1000
        ccall(:strtod, Cdouble, (Cstring, Ptr{Nothing}), "$index.$(size)e-300", C_NULL)
        ccall(:free, Nothing, (Ptr{Nothing},), ccall(:calloc, Ptr{Nothing}, (Csize_t, Csize_t), size, 64))
    end
end

function repeat_for(work::Function, seconds::Float64)
    stop, index = time() + seconds, 0
    while time() < stop
        work(index += 1)
    end
end

Profile.init(delay = 0.0002)
for (name, work) in (("compiling", compile_one), ("collecting", collect_once), ("libc", use_libc))
    Profile.clear()
    @profile repeat_for(work, 2.0)
    stats = Profile.stats()
    println(name, " percent ", 100 - 100 * (stats.cut + stats.no_stack) / stats.samples)
end

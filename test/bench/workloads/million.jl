# Reports on made-up samples: ragged stacks, 16 frames deep.
using Profile
using Base.StackTraces: StackFrame
include("timing.jl")

const FRAMES = Dict{UInt64,Vector{StackFrame}}(
    word => [StackFrame(Symbol("f", word ÷ 2), Symbol("made_up.jl"), word)] for word in 1:32)

function made_up_samples(count::Int)::Vector{UInt64}
    data, x = UInt64[], 1
    for _ in 1:count
        for level in 16:-1:1
            x = scramble(x)
            push!(data, 2level - (x < 0))
        end
        push!(data, 0)
    end
    return Profile.add_fake_meta(data)
end

small, large = made_up_samples(100_000), made_up_samples(1_000_000)
for format in (:flat, :tree, :summary)
    times = best_of_each(() -> Profile.print(devnull, small, FRAMES; format),
                         () -> Profile.print(devnull, large, FRAMES; format), 2)
    println(format, " small_ms ", 1000times[1], " large_ms ", 1000times[2])
end

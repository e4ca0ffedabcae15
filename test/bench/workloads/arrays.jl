# Small arrays, sums along a dimension, channels and copies of a dictionary, warm.
include("timing.jl")

function row_slices(a::Matrix{Float64}, rounds::Int)
    total = 0.0
    for _ in 1:rounds, i in axes(a, 1)
        total += a[i, :][end]
    end
    return total
end

function temporaries(x::Vector{Float64}, rounds::Int)
    a = zero(x)
    for _ in 1:rounds
        a = a + 0.5 * x
    end
    return a[end]
end

sums(a::Matrix{Float64}, dims::Int, rounds::Int) = round(sum(_ -> sum(a; dims)[end], 1:rounds); sigdigits = 8)
range_sum(n::Int) = round(sum(x -> x * x + 1, range(0.0, 1.0; length = n)); sigdigits = 8)

function buffered(n::Int)
    channel = Channel{Int}(64) do out
        foreach(i -> put!(out, i), 1:n)
    end
    return sum(channel)
end

function async_buffered(n::Int)
    channel, total = Channel{Int}(64), Ref(0)
    @sync begin
        @async (foreach(i -> put!(channel, i), 1:n); close(channel))
        @async total[] = sum(channel)
    end
    return total[]
end

function branches(seen::Dict{Int,Int}, depth::Int)
    depth == 0 && return length(seen)
    return sum(1:3) do k
        mine = copy(seen)
        mine[1000k+depth] = depth
        branches(mine, depth - 1)
    end
end

const A = [(i + 2j) / 400 for i in 1:128, j in 1:128]

time_kernel("row_slices", row_slices, A, 1500)
time_kernel("temporaries", temporaries, A[:, 1], 200_000)
time_kernel("sum_columns", sums, A, 1, 10_000)
time_kernel("sum_rows", sums, A, 2, 10_000)
time_kernel("range_sum", range_sum, 20_000_000)
time_kernel("buffered", buffered, 500_000)
time_kernel("async_buffered", async_buffered, 500_000)
time_kernel("dict_copies", branches, Dict(i => i for i in 1:300), 8)

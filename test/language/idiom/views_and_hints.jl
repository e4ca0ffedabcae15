# `@view`, `@views`, `@simd`, `@fastmath`, `@boundscheck` and `@propagate_inbounds`.
A = reshape(collect(1.0:12.0), 3, 4)
column = @view A[:, end]
column[1] = 0
println(column, " ", A[1, 4], " ", typeof(@view(A[2, 2:3])), " ", sum(@view A[begin:2, :]))

@views function parts(x, table)
    x[1:2] = x[3:4]
    x[1] += 1
    return (x[2:3], x[1], table[:k], (1, 2, 3)[2:3], "abc"[1:2], Int[1, 2])
end
for part in parts([1, 2, 3, 4], Dict(:k => 1))
    println(part, " ", nameof(typeof(part)))
end

cube = reshape(collect(1:24), 2, 3, 4)
page = @view cube[:, 2, 2:3]
page[2, 1] = -1
println(page, " ", page[1, 2], " ", (@view cube[:, 2:3, 1:2])[2, 1, 2], " ", cube[2, 2, 2])

function dot(x, y)
    total = zero(eltype(x))
    @inbounds @simd for i in eachindex(x, y)
        total += x[i] * y[i]
    end
    return total
end
println(dot(collect(1.0:1000.0), ones(1000)), " ", dot(1:100, 1:100), " ", dot(Float32[1, 2], Float32[3, 4]), " ",
        dot([1.0im, 2], [1im, 2]))

function mixed(x)
    s, p, d, m, text = 0.0, 1.0, 0, 0.0, ""
    @simd ivdep for v in x
        s = s + v
        p *= v
        d -= v
        m = muladd(v, v, m)
        text *= "."
    end
    return (s, p, d, m, text)
end
println(mixed([1.0, 2.0, 4.0]), mixed(1:3))

@fastmath function spread(x)
    high, total = x[1], 0.0
    for v in x
        high = max(high, v)
        total += sqrt(v)^2
    end
    return high, total
end
println(spread([1.0, 16.0, 4.0]), " ", @fastmath(min(1, 2.5) + sqrt(4)), " ", isnan(@fastmath sqrt(-1.0)))

struct Ring <: AbstractVector{Int}
    items::Vector{Int}
end
Base.size(r::Ring) = size(r.items)
@inline function Base.getindex(r::Ring, i::Int)
    @boundscheck checkbounds(r, i)
    return @inbounds r.items[i]
end
Base.@propagate_inbounds second(r) = r[2]
@inline Base.@propagate_inbounds third(r) = r[3]
sum_unchecked(r) = @inbounds second(r) + third(r)
ring = Ring([1, 2, 3])
println(sum_unchecked(ring), " ", ring .+ 1, " ", try ring[4] catch e; typeof(e) end, " ",
        try second(Ring([1])) catch e; typeof(e) end)

stats = @timed sum(ones(1000))
println(stats.value, " ", stats.bytes >= 8000, " ", stats.time >= 0, " ", keys(stats))
value, seconds = @timed 1 + 1
println(value, " ", seconds isa Float64)
println(basename(@__FILE__), " ", basename(@__DIR__), " ", @__LINE__, " ", abspath(PROGRAM_FILE) == @__FILE__)
println(GC.enable(false), GC.enable(true), GC.enable(true), GC.safepoint())

B = similar(Array{Float64}, axes(A)...)
println(size(B), size(similar(Vector{Int}, 2)), " ", eachindex(IndexCartesian(), A), " ", eachindex(IndexLinear(), A))
println(unsafe_copyto!([1, 2, 3, 4], 2, [7, 8, 9], 2, 2))
display(Real[1, π])
display(Real[1 π; 2.5 ℯ])

# Running totals.
export accumulate, cumsum, cumsum!, cumprod

struct Accumulate{F,I,T}
    operator::F
    source::I
    init::T
end

shape(a::Accumulate) = shape(a.source)
inferred_eltype(a::Accumulate{F}) where {F} =
    Core.return_type(typeof(reduce_first), F, inferred_eltype(a.source))
iterate(a::Accumulate) = accumulated(a.operator, a.init, iterate(a.source))
iterate(a::Accumulate, state::Tuple) = accumulated(a.operator, state[1], iterate(a.source, state[2]))

@inline function accumulated(operator, total, next)
    next === nothing && return nothing
    value = total isa Absent ? reduce_first(operator, next[1]) : operator(total, next[1])
    return (value, (value, next[2]))
end

function accumulate(operator, iterable; init = absent, dims = nothing)
    if iterable isa AbstractMatrix && dims !== nothing
        lines = dims == 1 ? eachcol(iterable) : eachrow(iterable)
        return stack([accumulate(operator, line; init) for line in lines]; dims = 3 - dims)
    end
    dims === nothing || dims == 1 && ndims(iterable) == 1 ||
        throw_left_out("accumulating along that dimension")
    totals = collect_widening(Accumulate(operator, iterable, init))
    return iterable isa Tuple ? Tuple(totals) : totals
end

cumprod(iterable; dims = nothing) = accumulate(mul_prod, iterable; dims)
cumsum(iterable; dims = nothing) = accumulate(add_sum, iterable; dims)

function cumsum!(to::AbstractVector, from::AbstractVector)
    for (i, total) in enumerate(Accumulate(add_sum, from, absent))
        to[i] = total
    end
    return to
end

function cumsum!(to::Vector{F}, from::AbstractVector{F}) where {F<:BitFloat}
    copyto!(to, from)
    length(from) > 1 && cumsum_pairwise!(to, to[1], 2, length(from) - 1)
    return to
end

cumsum(a::AbstractVector{F}; dims::Integer = 1) where {F<:BitFloat} =
    dims == 1 ? cumsum!(Vector{F}(undef, length(a)), a) : collect(a)

# Gives the sum of the `count` elements from `start`, and replaces each with `before` plus the sum so far.
function cumsum_pairwise!(a::Vector{F}, before::F, start::Int, count::Int) where {F<:BitFloat}
    if count >= 128
        half = count >> 1
        left = cumsum_pairwise!(a, before, start, half)
        return left + cumsum_pairwise!(a, before + left, start + half, count - half)
    end
    total = -0.0
    for i in start:start+count-1
        total += a[i]
        a[i] = before + total
    end
    return total
end

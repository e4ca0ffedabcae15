# Reductions.
export reduce, mapreduce, foldl, foldr, mapfoldl, mapfoldr, sum, prod, maximum, minimum, extrema, count, any,
       all, allequal

# Sums and products of narrow integers are as wide as Int.
widen_small(x) = x
widen_small(x::Union{BitSigned,Bool}) = Core.cast(Int, x)
widen_small(x::BitUnsigned) = Core.cast(UInt, x)
add_sum(a, b) = a isa BitInteger && b isa BitInteger ? widen_small(a) + widen_small(b) : a + b
mul_prod(a, b) = a isa BitInteger && b isa BitInteger ? widen_small(a) * widen_small(b) : a * b

# The result for one element.
reduce_first(operator, x) = x
reduce_first(::typeof(+), x::Bool) = Int(x)
reduce_first(::typeof(add_sum), x) = widen_small(x)
reduce_first(::typeof(mul_prod), x::BitInteger) = widen_small(x)
reduce_first(::Union{typeof(*),typeof(mul_prod)}, c::Char) = string(c)

@noinline throw_empty() = throw_argument("an empty collection cannot be reduced without `init`")

# The result for none.
function reduce_empty(f, operator, iterable)
    if iterable isa Generator && iterable.f === identity
        return reduce_empty(f, operator, iterable.iter)
    end
    knows_eltype(iterable) && (f === identity || f === abs || f === abs2) || throw_empty()
    T = eltype(iterable)
    T === Union{} && throw_empty()
    (operator === (+) || operator === add_sum) && return reduce_first(operator, f(zero(T)))
    (operator === (*) || operator === mul_prod) && return reduce_first(operator, f(one(T)))
    operator === max && f !== identity && return f(zero(T))
    T === Bool && (operator === (&) || operator === (|)) && return operator === (&)
    throw_empty()
end

function fold_iterator(f, operator, init, iterable)
    next = iterate(iterable)
    next === nothing && return init isa Absent ? reduce_empty(f, operator, iterable) : init
    total = init isa Absent ? reduce_first(operator, f(next[1])) : operator(init, f(next[1]))
    while true
        next = iterate(iterable, next[2])
        next === nothing && return total
        total = operator(total, f(next[1]))
    end
end

# Halving keeps the rounding error of a long sum small.
function fold_pairwise(f, operator, a::AbstractArray, start::Int, stop::Int)
    if stop - start >= 1024
        middle = start + (stop - start) >> 1
        return operator(fold_pairwise(f, operator, a, start, middle),
                        fold_pairwise(f, operator, a, middle + 1, stop))
    end
    return fold_block(f, operator, a, start, stop)
end

fold_block(f, operator, a::AbstractArray, start::Int, stop::Int) = fold_in_order(f, operator, a, start, stop)

function fold_in_order(f, operator, a::AbstractArray, start::Int, stop::Int)
    total = operator(f(a[start]), f(a[start+1]))
    for i in start+2:stop
        total = operator(total, f(@inbounds a[i]))
    end
    return total
end

function fold_array(f, operator, a::AbstractArray)
    count = length(a)
    count == 0 && return reduce_empty(f, operator, a)
    return count == 1 ? reduce_first(operator, f(a[1])) : fold_several(f, operator, a)
end

# As in Julia, an array with no quick linear index is taken in order.
fold_several(f, operator, a::AbstractArray) =
    IndexStyle(typeof(a)) isa IndexLinear ? fold_pairwise(f, operator, a, 1, length(a)) :
        fold_in_order(f, operator, a, 1, length(a))

function fold_several(f, operator, v::SubArray{T,N,P,I,is_even}) where {T,N,P,I,is_even}
    source = checked_parent(v)
    if is_even && source isa DenseArray && v.indices[1] isa AbstractUnitRange
        start = linear_index(size(source), map(first, v.indices))
        return fold_pairwise(f, operator, source, start, start + length(v) - 1)
    end
    is_even && return fold_pairwise(f, operator, v, 1, length(v))
    return fold_positions(absent, v.indices, ()) do total, at
        element = f(@inbounds source[at...])
        total isa Absent ? element : operator(total, element)
    end
end

@inline function fold(f, operator, iterable, init, dims::Colon)
    if iterable isa Tuple && !(iterable isa LongTuple) && iterable !== ()
        return fold_short(operator, init, map(f, iterable))
    end
    return iterable isa AbstractArray && init isa Absent ? fold_array(f, operator, iterable) :
           fold_iterator(f, operator, init, iterable)
end

fold_short(operator, init, t::Tuple) =
    init isa Absent ? fold_tuple(operator, reduce_first(operator, t[1]), tail(t)) :
        fold_tuple(operator, init, t)

check_dimensions(dims::Union{Integer,Tuple}) =
    all(>=(1), dims) || throw_argument("region dimension(s) must be ≥ 1, got $dims")

@inline first_total(f, operator, init, x) = init isa Absent ? reduce_first(operator, f(x)) : operator(init, f(x))
@inline next_total(f, operator, total, x) = operator(total, f(x))

typeof_total(f, operator, init, ::Type{T}) where {T} =
    Core.return_type(typeof(first_total), typeof(f), typeof(operator), typeof(init), T)

function keeps_type(f, operator, init, ::Type{T}) where {T}
    R = typeof_total(f, operator, init, T)
    return isconcretetype(R) && Core.return_type(typeof(next_total), typeof(f), typeof(operator), R, T) === R
end

function fold_columns!(f, operator, init, results::Array, a::DenseArray, count::Int)
    for j in 1:length(results)
        start = (j - 1) * count + 1
        results[j] = init isa Absent ? fold_pairwise(f, operator, a, start, j * count) :
                     fold_iterator(f, operator, init, view(a, start:j*count))
    end
    return results
end

# Takes the elements in the order of memory: `gap` of them, one for each of as many results, `count` times over.
function fold_slabs!(f, operator, init, results::Array, a::DenseArray, count::Int, gap::Int)
    for done in 0:max(gap, 1):length(results)-1
        totals, slab = cell(results.data, done + 1), cell(a.data, done * count + 1)
        for i in 1:gap
            Core.store(totals, i, first_total(f, operator, init, Core.load(slab, i)))
        end
        for k in 1:count-1, i in 1:gap
            Core.store(totals, i, next_total(f, operator, Core.load(totals, i), Core.load(slab, k * gap + i)))
        end
    end
    return results
end

function fold(f, operator, a::AbstractArray{T,N}, init, along::Integer) where {T,N}
    check_dimensions(along)
    count, gap = size(a, along), prod(ntuple(d -> d < along ? size(a, d) : 1, Val(N)))
    kept = ntuple(d -> d == along ? 1 : size(a, d), Val(N))
    if a isa DenseArray && count > 1 && keeps_type(f, operator, init, T)
        results = new_array(typeof_total(f, operator, init, T), kept)
        return gap == 1 ? fold_columns!(f, operator, init, results, a, count) :
               fold_slabs!(f, operator, init, results, a, count, gap)
    end
    results = map(0:prod(kept)-1) do number
        start = rem(number, gap) + div(number, gap) * gap * count + 1
        gap == 1 && return fold(f, operator, view(a, start:start+count-1), init, :)
        fold_iterator(f, operator, init, view(a, start:gap:start+(count-1)*gap))
    end
    return reshape(results, kept)
end

function fold(f, operator, a::AbstractArray{T,N}, init, dims::Tuple) where {T,N}
    check_dimensions(dims)
    slice(at) = view(a, ntuple(d -> d in dims ? (1:size(a, d)) : (at[d]:at[d]), Val(N))...)
    kept = CartesianIndices(ntuple(d -> d in dims ? 1 : size(a, d), Val(N)))
    return [fold_iterator(f, operator, init, slice(at)) for at in kept]
end

mapreduce(f, operator, iterable; init = absent, dims = :) = fold(f, operator, iterable, init, dims)
mapreduce(f, operator, a, b, rest...; init = absent) = reduce(operator, map(f, a, b, rest...); init)
reduce(operator, iterable; init = absent, dims = :) = fold(identity, operator, iterable, init, dims)
mapfoldl(f, operator, iterable; init = absent) = fold_iterator(f, operator, init, iterable)
foldl(operator, iterable; init = absent) = fold_iterator(identity, operator, init, iterable)
mapfoldr(f, operator, iterable; init = absent) =
    fold_iterator(f, (a, b) -> operator(b, a), init, Iterators.reverse(iterable))
foldr(operator, iterable; init = absent) =
    init isa Absent && isempty(iterable) ? reduce_empty(identity, operator, iterable) :
    mapfoldr(identity, operator, iterable; init)

sum(iterable; init = absent, dims = :) = fold(identity, add_sum, iterable, init, dims)
sum(f, iterable; init = absent, dims = :) = fold(f, add_sum, iterable, init, dims)
prod(iterable; init = absent, dims = :) = fold(identity, mul_prod, iterable, init, dims)
prod(f, iterable; init = absent, dims = :) = fold(f, mul_prod, iterable, init, dims)
maximum(iterable; init = absent, dims = :) = fold(identity, max, iterable, init, dims)
maximum(f, iterable; init = absent, dims = :) = fold(f, max, iterable, init, dims)
minimum(iterable; init = absent, dims = :) = fold(identity, min, iterable, init, dims)
minimum(f, iterable; init = absent, dims = :) = fold(f, min, iterable, init, dims)
count(iterable; init = 0, dims = :) =
    iterable isa DenseArray{Bool} && init isa Int ? sum(iterable; init, dims) : count(identity, iterable; init, dims)
count(f, iterable; init = 0, dims = :) = fold(x -> f(x)::Bool, +, iterable, init, dims)

# Each element is a byte that is 0 or 1, so a word's set bits count eight of them.
function fold(::typeof(identity), ::typeof(add_sum), a::DenseArray{Bool}, init::Union{Absent,Int}, dims::Colon)
    total, words = init isa Int ? init : 0, Core.cast(Ptr{UInt64}, a.data)
    for i in 1:a.length>>3
        total += count_ones(Core.load(words, i))
    end
    for i in (a.length&~7)+1:a.length
        total += a[i]
    end
    return total
end

both_ends(x) = (x, x)
wider_ends(a::Tuple, b::Tuple) = (min(a[1], b[1]), max(a[2], b[2]))
extrema(iterable; init = absent, dims = :) = fold(both_ends, wider_ends, iterable, init, dims)
extrema(f, iterable; init = absent, dims = :) = fold(x -> both_ends(f(x)), wider_ends, iterable, init, dims)

function any(f, iterable; dims = :)
    dims isa Colon || return fold(f, |, iterable, false, dims)
    for x in iterable
        f(x) && return true
    end
    return false
end

function all(f, iterable; dims = :)
    dims isa Colon || return fold(f, &, iterable, true, dims)
    for x in iterable
        f(x) || return false
    end
    return true
end

any(iterable; dims = :) = dims isa Colon ? any(identity, iterable) : any(identity, iterable; dims)
all(iterable; dims = :) = dims isa Colon ? all(identity, iterable) : all(identity, iterable; dims)
allequal(iterable) = isempty(iterable) || all(isequal(first(iterable)), iterable)
allequal(f, iterable) = allequal(Generator(f, iterable))

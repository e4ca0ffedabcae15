# What any array can do, given `size` and its elements.
export ndims, axes, eachindex, keys, values, pairs, keytype, valtype, IndexStyle, IndexLinear, IndexCartesian,
       reverse!, permutedims, circshift, circshift!, repeat, dropdims, rotl90, rotr90, rot180, diff, clamp!,
       empty

abstract type IndexStyle end
struct IndexLinear <: IndexStyle end
struct IndexCartesian <: IndexStyle end
IndexStyle(a::AbstractArray) = IndexStyle(typeof(a))
IndexStyle(::Type) = IndexCartesian()
IndexStyle(::Type{<:Union{DenseArray,AbstractRange,CartesianIndices}}) = IndexLinear()

eltype(A::Type{<:AbstractArray{T}}) where {T} = A isa DataType ? T : partial_eltype(A)

# For a type such as Vector or Array{Int}, whose T may be left open.
function partial_eltype(::Type{<:Union{AbstractArray{T},AbstractSet{T}}}) where {T}
    try
        return T
    catch
        return Any
    end
end

keytype(a::AbstractArray) = eltype(keys(a))
valtype(a::AbstractArray) = eltype(a)
ndims(::AbstractArray{T,N}) where {T,N} = N
ndims(::Type{<:AbstractArray{T,N}}) where {T,N} = N
length(a::AbstractArray) = fold_tuple(*, 1, size(a))
isempty(a::AbstractArray) = length(a) == 0
@inline size(a::AbstractArray{T,N}, dimension::Integer) where {T,N} = dimension <= N ? size(a)[dimension] : 1
axes(a::AbstractArray) = map(as_axis, size(a))
axes(a::AbstractArray, dimension::Integer) = as_axis(size(a, dimension))
firstindex(a::AbstractArray) = 1
firstindex(a::AbstractArray, dimension::Integer) = 1
lastindex(a::AbstractArray) = length(a)
lastindex(a::AbstractArray, dimension::Integer) = size(a, dimension)
keys(a::AbstractVector) = Core.new(OneTo{Int}, length(a))
keys(a::AbstractArray) = CartesianIndices(a)
eachindex(a::AbstractArray) =
    IndexStyle(typeof(a)) isa IndexLinear ? Core.new(OneTo{Int}, length(a)) : keys(a)
eachindex(a::AbstractArray, b::AbstractArray, rest::AbstractArray...) =
    eachindex(a) == eachindex(b, rest...) ? eachindex(a) :
        throw(DimensionMismatch("the arrays' indices differ"))
eachindex(::IndexLinear, a::AbstractArray) = OneTo(length(a))
eachindex(::IndexCartesian, a::AbstractArray) = CartesianIndices(a)
first(a::AbstractArray) = a[1]
get(a::AbstractArray, i::Union{Integer,CartesianIndex}, default) = checkbounds(Bool, a, i) ? a[i] : default
get(a::AbstractArray, i::Dims, default) = get(a, CartesianIndex(i), default)
empty(a::AbstractVector{T}, ::Type{S} = T) where {T,S} = empty_vector(S)
zero(a::AbstractArray{T}) where {T} = fill!(similar(a), zero(T))
@inline iterate(a::AbstractArray, i = 1) = i > length(a) ? nothing : (a[i], i + 1)

function fill!(a::AbstractArray, value)
    for i in 1:length(a)
        a[i] = value
    end
    return a
end

function same_elements(same, a::AbstractArray, b::AbstractArray)
    size(a) == size(b) || return false
    for i in 1:length(a)
        same(a[i], b[i]) || return false
    end
    return true
end

==(a::AbstractArray, b::AbstractArray) = same_elements(==, a, b)
isequal(a::AbstractArray, b::AbstractArray) = same_elements(isequal, a, b)
==(a::AbstractUnitRange, b::AbstractUnitRange) =
    length(a) == length(b) && (isempty(a) || first(a) == first(b))
isless(a::AbstractVector, b::AbstractVector) = cmp(a, b) < 0
iszero(a::AbstractArray) = all(iszero, a)

function cmp(a::AbstractVector, b::AbstractVector)
    for i in 1:min(length(a), length(b))
        isequal(a[i], b[i]) || return isless(a[i], b[i]) ? -1 : 1
    end
    return cmp(length(a), length(b))
end

function isapprox(a::AbstractArray, b::AbstractArray; atol::Real = 0,
                  rtol::Real = default_tolerance(eltype(a), eltype(b), atol))
    norm(values) = sqrt(sum(abs2, values))
    return a == b || norm(a - b) <= max(atol, rtol * max(norm(a), norm(b)))
end

function check_same_size(a::AbstractArray, b::AbstractArray)
    size(a) == size(b) || throw(DimensionMismatch("a has size $(size(a)), b has size $(size(b))"))
    return nothing
end

function elementwise(operator, a::AbstractArray, b::AbstractArray)
    check_same_size(a, b)
    return broadcast(operator, a, b)
end

+(a::AbstractArray, b::AbstractArray) = elementwise(+, a, b)
-(a::AbstractArray, b::AbstractArray) = elementwise(-, a, b)
+(a::AbstractArray) = a
-(a::AbstractArray) = .-a
*(x::Number, a::AbstractArray) = x .* a
*(a::AbstractArray, x::Number) = a .* x
/(a::AbstractArray, x::Number) = a ./ x
*(a::AbstractMatrix, b::AbstractArray) = throw_left_out("linear algebra (a product of matrices)")
^(a::AbstractMatrix, n::Number) = throw_left_out("linear algebra (a power of a matrix)")
float(r::AbstractRange) = float(first(r)):float(step(r)):float(last(r))
float(a::AbstractArray) = eltype(a) <: AbstractFloat ? a : map(float, a)
clamp!(a::AbstractArray, low, high) = map!(x -> clamp(x, low, high), a, a)

function diff(a::AbstractArray; dims::Integer = ndims(a) == 1 ? 1 : throw(UndefKeywordError(:dims)))
    1 <= dims <= ndims(a) || throw_argument("dimension $dims out of range (1:$(ndims(a)))")
    part(start, stop) = view(a, ntuple(d -> d == dims ? (start:stop) : (1:size(a, d)), Val(ndims(a)))...)
    return part(2, size(a, dims)) .- part(1, size(a, dims) - 1)
end

function reverse!(a::AbstractArray, start::Integer, stop::Integer = length(a))
    while start < stop
        a[start], a[stop] = a[stop], a[start]
        start += 1
        stop -= 1
    end
    return a
end

reverse!(a::AbstractArray; dims = :) = dims isa Colon ? reverse!(a, 1) : copyto!(a, reverse(a; dims))
reverse(a::AbstractVector, start::Integer, stop::Integer = length(a)) = reverse!(mutable_copy(a), start, stop)
mutable_copy(a::AbstractArray) = a isa DenseArray ? copy(a) : collect(a)

function reverse(a::AbstractArray; dims = :)
    dims isa Colon && return reverse!(mutable_copy(a), 1)
    all(d -> 1 <= d <= ndims(a), dims) || throw_argument("invalid dimension $dims in reverse")
    return a[ntuple(d -> d in dims ? (size(a, d):-1:1) : (1:1:size(a, d)), ndims(a))...]
end

# An array like `a` of the given size, whose element at each position is a[source(position)...].
gather(source, a::AbstractArray, dims::Tuple) = tabulate(at -> a[source(at)...], a, dims, map(as_axis, dims))

permutedims(a::AbstractVector) = reshape(a, 1, length(a))
permutedims(a::AbstractMatrix) = gather(reverse, a, reverse(size(a)))
rotl90(a::AbstractMatrix) = reverse(permutedims(a); dims = 1)
rotr90(a::AbstractMatrix) = reverse(permutedims(a); dims = 2)
rot180(a::AbstractMatrix) = reverse(a)

function permutedims(a::AbstractArray{T,N}, order) where {T,N}
    length(order) == N || throw_argument("expected a permutation of size $N")
    inverse = invperm(collect(order))
    return gather(at -> ntuple(d -> at[inverse[d]], Val(N)), a, ntuple(d -> size(a, order[d]), Val(N)))
end

# One number for each of `count` dimensions.
padded(values, count::Val, filler::Int) = ntuple(d -> d <= length(values) ? Int(values[d]) : filler, count)

function circshift(a::AbstractArray{T,N}, shifts) where {T,N}
    offsets = map((shift, count) -> mod(shift, max(count, 1)), padded(shifts, Val(N), 0), size(a))
    wrapped(i::Int, count::Int) = i < 1 ? i + count : i
    return gather(at -> map(wrapped, map(-, at, offsets), size(a)), a, size(a))
end

circshift!(a::AbstractVector, shift::Integer) = copyto!(a, circshift(a, shift))

repeat(a::AbstractArray, count::Integer, counts::Integer...) = repeat(a; outer = (count, counts...))
repeat(a::AbstractVector, count::Integer) =
    tabulate(at -> a[at[1]], a, (length(a) * count,), (1:length(a), 1:count))

function repeat(a::AbstractArray; inner = (), outer = ())
    rank = Val(max(ndims(a), length(inner), length(outer)))
    dims, each = padded(size(a), rank, 1), padded(inner, rank, 1)
    return gather(at -> map(mod1, map(cld, at, each), dims), a,
                  map(*, map(*, dims, each), padded(outer, rank, 1)))
end

function dropdims(a::AbstractArray; dims)
    all(d -> size(a, d) == 1, dims) || throw_argument("dropped dims must all be size 1")
    return reshape(a, Tuple(size(a, d) for d in 1:ndims(a) if !(d in dims)))
end

# Indexing by ranges, arrays, masks and colons.
export checkbounds

# All of one dimension.
struct Slice{R} <: AbstractUnitRange{Int}
    stop::Int
end

first(::Slice) = 1

# Each index becomes an Int or an array of them.
to_index(i::Integer, count::Int) = Int(i)
to_index(i::Bool, count::Int) = throw_argument("invalid index: $i of type Bool")
to_index(::Colon, count::Int) = Slice{OneTo{Int}}(count)
to_index(indices::AbstractArray, count::Int) = indices
to_index(i, count::Int) = throw_argument("invalid index: $(repr(i)) of type $(typeof(i))")

function to_index(mask::AbstractArray{Bool}, count::Int)
    length(mask) == count || throw_bounds(1:count, mask)
    return [i for i in 1:count if mask[i]]
end

to_indices(a::AbstractArray, indices::Tuple{CartesianIndex}) = indices[1].I
to_indices(a::AbstractArray, indices::Tuple{Any}) = (to_index(indices[1], length(a)),)
to_indices(a::AbstractArray, indices::Tuple) = map(to_index, indices, extents_for(size(a), indices))

# The extent against which each index is checked. Dimensions past the last have extent 1.
extents_for(dims::Tuple, ::Tuple{}) = ()
extents_for(dims::Tuple, indices::Tuple) =
    dims === () ? map(_ -> 1, indices) : (dims[1], extents_for(tail(dims), tail(indices))...)

is_within(i::Int, count::Int) = !is_outside(i, count)
is_within(r::AbstractRange, count::Int) = isempty(r) || 1 <= first(r) <= count && 1 <= last(r) <= count
is_within(indices::AbstractArray, count::Int) = all(i -> i isa CartesianIndex || 1 <= i <= count, indices)

are_within(a::AbstractArray, indices::Tuple{Any}) = is_within(indices[1], length(a))

@inline function are_within(a::AbstractArray, indices::Tuple)
    extents = extents_for(size(a), indices)
    return all_pairs_from(is_within, indices, extents) &&
        (length(indices) >= ndims(a) || prod(extents) == length(a))
end

checkbounds(::Type{Bool}, a::AbstractArray, indices...) = are_within(a, to_indices(a, indices))
checkbounds(a::AbstractArray, indices...) = (checked_indices(a, indices); nothing)

@inline function checked_indices(a::AbstractArray, given::Tuple)
    indices = to_indices(a, given)
    are_within(a, indices) || throw_bounds(a, indices)
    return indices
end

# The indices that the array's own methods take: one, or one for each dimension.
@inline function native_indices(accessor, a::AbstractArray, given::Tuple, indices::Dims)
    i = indices isa Tuple{Int} ? indices[1] : linear_index(size(a), indices)
    native = a isa SubArray || IndexStyle(typeof(a)) isa IndexLinear ? (i,) : subscripts(size(a), i)
    typeof(native) === typeof(given) && error(accessor, " not defined for ", typeof(a))
    return native
end

@inline function getindex(a::AbstractArray, given...)
    indices = checked_indices(a, given)
    return indices isa Dims ? a[native_indices(getindex, a, given, indices)...] : copy(view_of(a, indices))
end

@inline function setindex!(a::AbstractArray, value, given...)
    indices = checked_indices(a, given)
    if indices isa Dims
        a[native_indices(setindex!, a, given, indices)...] = value
    else
        assign_each!(view_of(a, indices), value)
    end
    return a
end

function getindex(a::DenseArray, range::UnitRange{Int})
    count = length(range)
    count != 0 && (range.start < 1 || range.stop > a.length) && throw_bounds(a, (range,))
    result = similar(a, eltype(a), (count,))
    move_cells(result.data, cell(a.data, range.start), count)
    return result
end

# Indexing by ranges, arrays, masks and colons, and views.
export checkbounds, view, SubArray, parent, eachrow, eachcol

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

# L says whether the elements are evenly spaced in the parent. It is there for the name of the type.
struct SubArray{T,N,P,I,L} <: AbstractArray{T,N}
    parent::P
    indices::I
    dims::NTuple{N,Int}
end

selected_size(::Tuple{}) = ()
selected_size(indices::Tuple) = (size(indices[1])..., selected_size(tail(indices))...)

view_of(a::AbstractArray, indices::Tuple) =
    new_view(a, indices, selected_size(indices), evenly_spaced(indices...))

new_view(a::AbstractArray{T}, indices::I, dims::Dims{N}, ::Val{L}) where {T,I,N,L} =
    SubArray{T,N,typeof(a),I,L}(a, indices, dims)

evenly_spaced(indices...) = Val{false}()
evenly_spaced(::Int, rest...) = rest === () ? Val{true}() : evenly_spaced(rest...)
evenly_spaced(::AbstractRange, ::Int...) = Val{true}()
evenly_spaced(::Slice, next::AbstractUnitRange, rest...) = evenly_spaced(next, rest...)

view(a::AbstractArray, indices...) = view_of(a, checked_indices(a, indices))
size(v::SubArray) = v.dims
parent(v::SubArray) = v.parent
parent(a::AbstractArray) = a
similar(v::SubArray, ::Type{T}, dims::Tuple) where {T} = similar(v.parent, T, dims)
eachrow(a::AbstractMatrix) = [view(a, i, :) for i in 1:size(a, 1)]
eachcol(a::AbstractMatrix) = [view(a, :, j) for j in 1:size(a, 2)]

# The parent's indices for element i of a view.
parent_indices(::Tuple{}, i::Int) = ()

@inline function parent_indices(indices::Tuple, i::Int)
    index, rest = indices[1], tail(indices)
    index isa Int && return (index, parent_indices(rest, i)...)
    rest isa Dims && return (index[i], rest...)
    return (index[rem(i-1, length(index))+1], parent_indices(rest, div(i - 1, length(index)) + 1)...)
end

@inline function getindex(v::SubArray, i::Int)
    Core.checks_bounds() && is_outside(i, length(v)) && throw_bounds(v, i)
    return v.parent[parent_indices(v.indices, i)...]
end

@inline function setindex!(v::SubArray, value, i::Int)
    Core.checks_bounds() && is_outside(i, length(v)) && throw_bounds(v, i)
    v.parent[parent_indices(v.indices, i)...] = value
    return v
end

const Block = SubArray{T,2,P,<:Tuple{AbstractVector,AbstractVector}} where {T,P}
@inline getindex(v::Block, i::Int, j::Int) = v.parent[v.indices[1][i], v.indices[2][j]]
@inline setindex!(v::Block, value, i::Int, j::Int) = (v.parent[v.indices[1][i], v.indices[2][j]] = value; v)

# Folds `step(state, position)` over each combination of the indices, the first of which moves fastest.
@inline fold_positions(step, state, ::Tuple{}, chosen::Tuple) = step(state, chosen)

@inline function fold_positions(step, state, indices::Tuple, chosen::Tuple)
    for i in last(indices)
        state = fold_positions(step, state, front(indices), (i, chosen...))
    end
    return state
end

# The parent may have shrunk since the view was made.
@inline function checked_parent(v::SubArray)
    source = v.parent
    source isa DenseArray && !are_within(source, v.indices) && throw_bounds(source, v.indices)
    return source
end

# An array like `a` of the given size, with `element(position)` for each combination of the indices.
@inline function tabulate(element, a::AbstractArray, dims::Tuple, indices::Tuple)
    result = similar(a, dims)
    fold_positions((n, at) -> (@inbounds result[n] = element(at); n + 1), 1, indices, ())
    return result
end

function copy(v::SubArray)
    source = checked_parent(v)
    return tabulate(at -> @inbounds(source[at...]), v, size(v), v.indices)
end

storage(a::AbstractArray) = a isa SubArray ? storage(a.parent) : a
unaliased(to::AbstractArray, from::AbstractArray) = storage(to) === storage(from) ? copy(from) : from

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

assign_each!(v::SubArray, value) =
    throw_argument("several elements can be assigned only from an array")

function assign_each!(v::SubArray, values::AbstractArray)
    if length(v) != length(values) ||
       (ndims(v) > 1 && ndims(values) > 1 && filter(!isone, size(v)) != filter(!isone, size(values)))
        throw(DimensionMismatch("tried to assign $(length(values)) elements to $(length(v)) destinations"))
    end
    target, elements = v.parent, unaliased(v, values)
    fold_positions((n, at) -> (target[at...] = @inbounds elements[n]; n + 1), 1, v.indices, ())
    return v
end

function getindex(a::DenseArray, range::UnitRange{Int})
    count = length(range)
    count != 0 && (range.start < 1 || range.stop > a.length) && throw_bounds(a, (range,))
    result = similar(a, eltype(a), (count,))
    move_cells(result.data, cell(a.data, range.start), count)
    return result
end

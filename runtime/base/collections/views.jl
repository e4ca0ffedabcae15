# Views of part of an array, through which slices are also copied and assigned.
export view, SubArray, parent, eachrow, eachcol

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

view(a::AbstractArray, indices...) = view_of(a, map(index -> unaliased(a, index), checked_indices(a, indices)))
view(r::AbstractRange, indices::OrdinalRange{Int}) = r[indices]
# For `@views`, and for the left side of `.=`.
@inline maybe_view(collection, indices...) =
    collection isa AbstractArray && !(indices isa Tuple{Vararg{Union{Integer,CartesianIndex}}}) ?
    view(collection, indices...) : collection[indices...]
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

# The parent's indices for a position in a view, all of whose indices are numbers or vectors.
@inline position_in(indices::Tuple, at::Tuple) =
    indices === () ? () :
    indices[1] isa Int ? (indices[1], position_in(tail(indices), at)...) :
    (@inbounds(indices[1][at[1]]), position_in(tail(indices), tail(at))...)

const Block = SubArray{T,N,P,<:Tuple{Vararg{Union{Int,AbstractVector}}}} where {T,N,P}

@inline function checked_position(v::Block, at::Tuple)
    Core.checks_bounds() && !all_pairs_from(is_within, at, v.dims) && throw_bounds(v, at)
    return position_in(v.indices, at)
end

@inline getindex(v::Block{T,2}, i::Int, j::Int) where {T} = v.parent[checked_position(v, (i, j))...]
@inline getindex(v::Block{T,3}, i::Int, j::Int, k::Int) where {T} = v.parent[checked_position(v, (i, j, k))...]
@inline setindex!(v::Block{T,2}, value, i::Int, j::Int) where {T} = (v.parent[checked_position(v, (i, j))...] = value; v)
@inline setindex!(v::Block{T,3}, value, i::Int, j::Int, k::Int) where {T} =
    (v.parent[checked_position(v, (i, j, k))...] = value; v)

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
unaliased(to::AbstractArray, index::Union{Int,AbstractRange}) = index

assign_each!(v::SubArray, value) =
    throw_argument("several elements can be assigned only from an array")

function assign_each!(v::SubArray, values::AbstractArray)
    if length(v) != length(values) ||
       (ndims(v) > 1 && ndims(values) > 1 && filter(!isone, size(v)) != filter(!isone, size(values)))
        throw(DimensionMismatch("tried to assign $(length(values)) elements to $(length(v)) destinations"))
    end
    target, elements, indices = v.parent, unaliased(v, values), map(i -> unaliased(v, i), v.indices)
    fold_positions((n, at) -> (target[at...] = @inbounds elements[n]; n + 1), 1, indices, ())
    return v
end

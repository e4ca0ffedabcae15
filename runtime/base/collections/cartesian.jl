# Positions in arrays of several dimensions.
export CartesianIndex, CartesianIndices

struct CartesianIndex{N}
    I::NTuple{N,Int}
end

CartesianIndex(indices::Integer...) = CartesianIndex(map(Int, indices))
Tuple(index::CartesianIndex) = index.I
getindex(index::CartesianIndex, dimension::Integer) = index.I[dimension]
length(index::CartesianIndex) = length(index.I)
+(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndex{N}(map(+, a.I, b.I))
-(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndex{N}(map(-, a.I, b.I))
*(k::Integer, a::CartesianIndex{N}) where {N} = CartesianIndex{N}(map(i -> k * i, a.I))
*(a::CartesianIndex, k::Integer) = k * a
isless(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = isless(reverse(a.I), reverse(b.I))

struct CartesianIndices{N,R} <: AbstractArray{CartesianIndex{N},N}
    indices::R
end

as_axis(extent::Integer) = OneTo(Int(extent))
as_axis(range::OrdinalRange) = range
CartesianIndices(a::AbstractArray) = CartesianIndices(size(a))

function CartesianIndices(extents::Tuple)
    ranges = map(as_axis, extents)
    return CartesianIndices{length(ranges),typeof(ranges)}(ranges)
end

(:)(a::CartesianIndex{N}, b::CartesianIndex{N}) where {N} = CartesianIndices(map(:, a.I, b.I))
size(indices::CartesianIndices) = map(length, indices.indices)
(in)(index::CartesianIndex{N}, all::CartesianIndices{N}) where {N} = all_pairs(in, index.I, all.indices)

function getindex(all::CartesianIndices{N}, i::Int) where {N}
    checkbounds(all, i)
    return CartesianIndex{N}(map(getindex, all.indices, subscripts(size(all), i)))
end

# From a position counted down the columns to one index for each dimension, and back.
subscripts(dims::Tuple{Int}, i::Int) = (i,)
@inline subscripts(dims::Tuple, i::Int) =
    (rem(i - 1, dims[1]) + 1, subscripts(tail(dims), div(i - 1, dims[1]) + 1)...)

linear_index(dims::Tuple, indices::Tuple{}) = 1
@inline linear_index(dims::Tuple, indices::Tuple) =
    dims === () ? 1 : indices[1] + dims[1] * (linear_index(tail(dims), tail(indices)) - 1)
